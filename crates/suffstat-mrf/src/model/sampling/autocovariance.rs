//! Autocovariances at every lag in O(n log n); chains that mix badly need all of them.

use crate::numeric::fourier;

/// The mean over chains of Σₜ (xₜ − x̄)(xₜ₊ₖ − x̄) / n, for each lag k below the chains' `length` n.
pub(super) fn mean_autocovariances(draws: &[f64], length: usize) -> Vec<f64> {
    // Padding to twice the length keeps the correlation from wrapping round.
    let size = (2 * length).next_power_of_two();
    let mut powers = vec![0.0; size];
    for chain in draws.chunks_exact(length) {
        let centre = mean(chain);
        let centred: Vec<f64> = chain.iter().map(|x| x - centre).collect();
        powers.iter_mut().zip(fourier::powers(&centred, size)).for_each(|(sum, own)| *sum += own);
    }
    let sums = fourier::cosine_sums(&powers);
    sums[..length].iter().map(|sum| sum / (size as f64 * draws.len() as f64)).collect()
}

pub(super) fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}
