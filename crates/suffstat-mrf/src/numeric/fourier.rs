//! Spectra of real values, by the fast Fourier transform.

use std::f64::consts::TAU;

use faer::c64;

/// The squared size of each term of the transform, after padding with zeros to `size`, a power of two.
pub(crate) fn powers(values: &[f64], size: usize) -> Vec<f64> {
    transform(values, size).iter().map(c64::norm_sqr).collect()
}

/// For each lag k, Σ pⱼ cos(2π j k / n): n times the correlation whose powers these are. n is a power of two.
pub(crate) fn cosine_sums(powers: &[f64]) -> Vec<f64> {
    transform(powers, powers.len()).iter().map(|sum| sum.re).collect()
}

/// Radix 2.
fn transform(real: &[f64], size: usize) -> Vec<c64> {
    let roots: Vec<c64> = (0..size / 2).map(|k| c64::cis(-TAU * k as f64 / size as f64)).collect();
    let (mut values, levels) = (vec![c64::ZERO; size], size.ilog2());
    for (place, &value) in real.iter().enumerate() {
        values[place.reverse_bits() >> (usize::BITS - levels)] = value.into();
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
    values
}
