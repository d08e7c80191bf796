//! Autocovariances at every lag in O(n log n); chains that mix badly need all of them.

use std::f64::consts::TAU;

use faer::c64;

/// The mean over chains of Σₜ (xₜ − x̄)(xₜ₊ₖ − x̄) / n, for each lag k below the chains' `length` n.
pub(super) fn mean_autocovariances(draws: &[f64], length: usize) -> Vec<f64> {
    // Padding to twice the length keeps the correlation from wrapping round.
    let size = (2 * length).next_power_of_two();
    let roots: Vec<c64> = (0..size / 2).map(|k| c64::cis(-TAU * k as f64 / size as f64)).collect();
    let mut power = vec![c64::ZERO; size];
    for chain in draws.chunks_exact(length) {
        let centre = mean(chain);
        let mut spectrum: Vec<c64> = chain.iter().map(|x| c64::from(x - centre)).collect();
        spectrum.resize(size, c64::ZERO);
        fourier_transform(&mut spectrum, &roots);
        power.iter_mut().zip(spectrum).for_each(|(sum, term)| sum.re += term.norm_sqr());
    }
    // The power is real and even, so the forward transform also inverts it.
    fourier_transform(&mut power, &roots);
    power[..length].iter().map(|sum| sum.re / (size as f64 * draws.len() as f64)).collect()
}

pub(super) fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}

/// Radix 2, in place. `roots` holds the first half of the roots of unity.
fn fourier_transform(values: &mut [c64], roots: &[c64]) {
    let levels = values.len().ilog2();
    for i in 0..values.len() {
        let mirror = i.reverse_bits() >> (usize::BITS - levels);
        if i < mirror {
            values.swap(i, mirror);
        }
    }
    for half in (0..levels).map(|level| 1 << level) {
        for block in values.chunks_exact_mut(2 * half) {
            let (evens, odds) = block.split_at_mut(half);
            let turns = roots.iter().step_by(roots.len() / half);
            for ((even, odd), turn) in evens.iter_mut().zip(odds).zip(turns) {
                let turned = *odd * turn;
                (*even, *odd) = (*even + turned, *even - turned);
            }
        }
    }
}
