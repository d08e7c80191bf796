//! The evidence for a process, with its slopes in the parameters.

use suffstat_numeric::{
    strips::{Column, STRIP},
    with_simd,
};

use super::{conditioned::Process, prior::SurfaceParameters, rows::Rows};

/// Minus the log evidence, and its slopes in the logarithms of the length scale, the signal's std, the
/// noise and the normals' noise.
pub(crate) struct NegativeLogEvidence {
    pub(crate) nats: f64,
    pub(crate) slopes: [f64; 4],
    /// Its slope in the logarithm of the prior mean.
    pub(super) mean_slope: f64,
}

/// Each slope is ½ tr(W ∂(K + R)), with W = (K + R)⁻¹ − α αᵀ.
pub(super) fn negative_log_evidence<const D: usize>(process: &Process<D>) -> NegativeLogEvidence {
    let Process { basis, weights, sites, .. } = process;
    let (inverse, noises) = (process.factor.inverse(), process.noises());
    let w = |row: usize| inverse[(row, row)] - weights[row] * weights[row];
    let mut slopes = [0.0; 4];
    let mut all_noise = 0.0;
    for (index, site) in sites.iter().enumerate() {
        let own = basis.rows(index);
        for row in own.clone() {
            let term = w(row) * noises[row];
            all_noise += term;
            if row > own.start {
                slopes[3] += term;
                slopes[0] -= w(row) * basis.prior_variance(1);
            } else if site.noise_std.is_none() {
                slopes[2] += term;
            }
        }
    }
    let mut strip = vec![Column::default(); basis.row_count()];
    for first in (0..basis.row_count()).step_by(STRIP) {
        let end = basis.row_count().min(first + STRIP);
        Rows::of(basis, first).length_slopes(basis, &mut strip[..end]);
        let mut sums = [0.0; STRIP];
        with_simd(
            #[inline(always)]
            || {
                for (column, own) in strip[..end].iter().enumerate() {
                    let (below, weight) = (first.max(column + 1)..end, weights[column]);
                    let entries = inverse.col_as_slice(column)[below.clone()]
                        .iter()
                        .zip(&weights[below.clone()]);
                    for ((sum, slope), (entry, other)) in
                        sums.iter_mut().zip(&own.0[below.start - first..]).zip(entries)
                    {
                        *sum += (entry - other * weight) * slope;
                    }
                }
            },
        );
        slopes[0] += sums.iter().sum::<f64>();
    }
    slopes[1] = basis.row_count() as f64 - process.misfit() - all_noise;
    let SurfaceParameters { prior_mean, signal_std, .. } = process.prior.parameters;
    let pull: f64 = (0..sites.len()).map(|site| weights[basis.rows(site).start]).sum();
    NegativeLogEvidence {
        nats: -process.log_evidence(),
        slopes,
        mean_slope: -pull * prior_mean / signal_std,
    }
}
