//! Where a surface is harder to predict than elsewhere.
//!
//! The kernel is the same everywhere, so the field's std depends only on where the samples lie: it is
//! too small on a ridge and too large on a plain. How well each sample is predicted by the others tells
//! the two apart.

use faer::Mat;

use crate::{
    cholesky::Cholesky,
    dense::inner_product,
    neighbours::Neighbours,
    surface::{Surface, engine::Engine, process::Process},
};

/// The samples that speak for a place: about one ring of neighbours on a surface.
const RING: usize = 6;
/// The share of the variance that follows the local misfit. The rest keeps smooth parts in view, as a
/// feature can hide between samples that agree.
const LOCAL_SHARE: f64 = 0.5;

/// For each site, the squared Mahalanobis distance, per row, from what the other sites predict for it.
///
/// With P the site's block of (K + R)⁻¹, the residual is P⁻¹ α and its covariance P⁻¹.
fn left_out_misfits<const D: usize>(process: &Process<D>) -> Vec<f64> {
    let root = process.factor.inverse_root();
    let misfit = |site| {
        let rows = process.basis.rows(site);
        let columns = root.get(rows.start.., rows.clone());
        let weights = &process.weights[rows];
        let block = Mat::from_fn(weights.len(), weights.len(), |i, j| {
            inner_product(columns.col(i), columns.col(j))
        });
        // Only rounding makes the block singular; the site then counts as an ordinary one.
        Cholesky::new(block).map_or(1.0, |precision| {
            let residual = precision.solved(weights.to_vec());
            residual.iter().zip(weights).map(|(a, b)| a * b).sum::<f64>() / weights.len() as f64
        })
    };
    (0..process.sites.len()).map(misfit).collect()
}

/// A factor for the field's variance at each point; their mean is 1. `None` for a patched surface, or
/// if nothing is misfitted.
pub(super) fn variance_factors<const D: usize>(
    surface: &Surface<D>,
    points: &[[f64; D]],
) -> Option<Vec<f64>> {
    let Engine::Exact(process) = &surface.engine else { return None };
    let sites = process.sites.iter().zip(left_out_misfits(process));
    let (samples, misfits): (Vec<_>, Vec<_>) = sites
        .filter(|(site, _)| !site.is_anchor)
        .map(|(site, misfit)| (site.point, misfit))
        .unzip();
    let neighbours = Neighbours::new(&samples);
    // It keeps the weight of a sample finite at the sample itself.
    let blur = surface.parameters().noise_std.powi(2);
    let interpolate = |&point: &[f64; D]| {
        let (mut sum, mut total_weight) = (0.0, 0.0);
        for near in neighbours.k_nearest(point, RING) {
            let weight = (near.squared_distance + blur).recip();
            sum += weight * misfits[near.index];
            total_weight += weight;
        }
        sum / total_weight
    };
    let local: Vec<f64> = points.iter().map(interpolate).collect();
    let mean = local.iter().sum::<f64>() / local.len() as f64;
    let factor = |misfit| 1.0 - LOCAL_SHARE + LOCAL_SHARE * misfit / mean;
    mean.is_normal().then(|| local.into_iter().map(factor).collect())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::surface::tests::sphere;

    #[test]
    fn misfits_match_refitting_without_each_site() {
        let surface = Surface::fit(&sphere(15, 2)).unwrap();
        let Engine::Exact(process) = &surface.engine else { panic!("15 contacts are patched") };
        for (site, ours) in left_out_misfits(process).into_iter().enumerate() {
            let mut others = process.sites.clone();
            let rows = others.remove(site).row_count() as f64;
            let without = Process::new(process.prior, others).unwrap();
            let twin = (process.misfit() - without.misfit()) / rows;
            assert!((ours - twin).abs() < 1e-6 * (1.0 + twin), "{ours} against {twin}");
        }
    }
}
