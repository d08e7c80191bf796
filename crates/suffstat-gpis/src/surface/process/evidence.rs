//! The evidence for a process, with its slopes in the parameters.

use suffstat_geometry::vector::dot;

use super::{conditioned::Process, prior::SurfaceParameters};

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
    let w = |row: usize, column: usize| inverse[(row, column)] - weights[row] * weights[column];
    let mut slopes = [0.0; 4];
    let mut all_noise = 0.0;
    for (index, site) in sites.iter().enumerate() {
        let own = basis.rows(index);
        for row in own.clone() {
            let term = w(row, row) * noises[row];
            all_noise += term;
            if row > own.start {
                slopes[3] += term;
                slopes[0] -= w(row, row) * basis.prior_variance(1);
            } else if site.noise_std.is_none() {
                slopes[2] += term;
            }
        }
        basis.for_each_site(
            basis.place_of(index),
            index + 1..sites.len(),
            #[inline(always)]
            |other, gap, terms| {
                let (square, first) = (dot(gap, gap), basis.rows(other).start);
                let (slope, curvature) = (
                    terms.curvature * square - 2.0 * terms.slope,
                    terms.bend - 4.0 * terms.curvature,
                );
                let rows = || (first + 1..).zip(basis.directions(other));
                let mut sum = w(first, own.start) * terms.slope * square;
                for (row, &u) in rows() {
                    sum -= w(row, own.start) * slope * dot(u, gap);
                }
                for (column, &v) in (own.start + 1..).zip(basis.directions(index)) {
                    sum += w(first, column) * slope * dot(v, gap);
                    for (row, &u) in rows() {
                        sum += w(row, column)
                            * (slope * dot(u, v) - curvature * dot(u, gap) * dot(v, gap));
                    }
                }
                slopes[0] += sum;
            },
        );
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
