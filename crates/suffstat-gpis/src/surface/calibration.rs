//! Scaling a process's std to the errors that it really makes.
//!
//! The kernel is the same everywhere, so the process's own std depends only on where the contacts lie:
//! it is too small on a ridge and too large on a plain. Contacts that are held out show by how much.

use std::sync::Arc;

use faer::Mat;
use suffstat_numeric::{Cholesky, dense::inner_product, parallel, quantile};

use super::{
    engine::Engine,
    process::Process,
    site::{Normal, Site},
    unknown_normals::refitted,
    z_order::z_order,
};
use crate::{neighbours::Neighbours, sample::sample};

/// The witnesses that speak for a place: about one ring of neighbours on a surface.
const RING: usize = 6;
/// The share of the variance that follows the local misfit. The rest keeps smooth parts in view, as a
/// feature can hide between contacts that agree.
const LOCAL_SHARE: f64 = 0.5;
/// The share of held-out contacts that must lie within `BAND` standard deviations.
const COVERAGE: f64 = 0.95;
const BAND: f64 = 1.96;
/// Fewer held-out contacts say nothing about the edge of that band.
const MIN_WITNESSES: usize = 20;
/// More patched sites than this are not worth a second fit: their noise is most of their error.
const MAX_REFITTED: usize = 20_000;
const FOLDS: usize = 8;
/// Folds are held out until about so many contacts have been.
const CROSS_VALIDATED: usize = 500;
/// Touches miss the hollows of an object, so held-out ones are easier to predict than its whole surface,
/// and without measured normals nothing hints at one. On simulated probing of five objects the std
/// was short by this factor.
const UNREACHED: f64 = 1.2;
/// No data can say how much of an estimated noise is the surface's own. This share of its std is allowed.
const ROUGHNESS: f64 = 0.4;
const MAX_DROPPED_WITNESSES: usize = 2000;
/// A signed distance lies between −d and d at a distance d from the surface. This is the std of such
/// a uniform law, over d.
pub(super) const DRIFT: f64 = 0.577;

/// How well a contact was predicted without it.
#[derive(Clone, Copy, Debug)]
struct HeldOut<const D: usize> {
    witness: Witness<D>,
    /// Of the field's value.
    residual: f64,
    field_variance: f64,
    noise_variance: f64,
}

/// A place at which the error was measured.
#[derive(Clone, Copy, Debug)]
pub(super) struct Witness<const D: usize> {
    pub(super) point: [f64; D],
    /// The squared error over its predicted variance, averaged over what was observed there.
    pub(super) misfit: f64,
}

#[derive(Clone)]
pub(super) struct Calibration<const D: usize> {
    pub(super) witnesses: Vec<Witness<D>>,
    /// It multiplies the variance everywhere.
    pub(super) scale: f64,
    /// The std gained for each unit of distance from the contacts, where they enclose nothing.
    pub(super) drift: f64,
    /// The std of detail that is finer than the contacts' spacing, and so was taken for noise.
    pub(super) roughness: f64,
    tree: Arc<Neighbours<D>>,
}

impl<const D: usize> Calibration<D> {
    pub(super) fn new(witnesses: Vec<Witness<D>>, scale: f64, drift: f64) -> Self {
        let points: Vec<_> = witnesses.iter().map(|witness| witness.point).collect();
        Self { tree: Arc::new(Neighbours::new(&points)), witnesses, scale, drift, roughness: 0.0 }
    }

    /// From contacts that the engine was not given or, failing enough of those, by leaving out each of
    /// its own.
    pub(super) fn of(engine: &Engine<D>, dropped: &[Site<D>]) -> Self {
        let held_out = match engine {
            _ if dropped.len() >= MIN_WITNESSES => {
                predicted(engine, &sample(dropped, MAX_DROPPED_WITNESSES))
            }
            Engine::Exact(process) if has_estimated_normals(&process.sites) => {
                cross_validated(process)
            }
            Engine::Exact(process) => left_out(process),
            Engine::Patched { .. } | Engine::Live(_) => held_out_of_patches(engine),
        };
        let mut calibration =
            Self::new(held_out.iter().map(|one| one.witness).collect(), 1.0, DRIFT);
        if held_out.len() >= MIN_WITNESSES {
            let needed = parallel::map(&held_out, |one| {
                let local = calibration.local_factor(one.witness.point, 1);
                ((one.residual / BAND).powi(2) - one.noise_variance) / (local * one.field_variance)
            });
            calibration.scale =
                quantile(needed.into_iter().filter(|x| x.is_finite()), COVERAGE).max(1.0);
        }
        if !held_out.is_empty() && has_estimated_normals(engine.sites()) {
            calibration.scale *= UNREACHED.powi(2);
        }
        calibration
    }

    /// Allows for a noise that was estimated, and not stated.
    pub(super) fn doubting_noise(self, noise_std: f64) -> Self {
        self.with_roughness(ROUGHNESS * noise_std)
    }

    pub(super) fn with_roughness(self, roughness: f64) -> Self {
        Self { roughness, ..self }
    }

    /// What multiplies the process's variance at a point.
    pub(super) fn variance_factor(&self, point: [f64; D]) -> f64 {
        self.scale * self.local_factor(point, 0)
    }

    /// The misfit of the witnesses around a point, less the `skipped` nearest, with weights that fall to
    /// nothing at the edge of the ring, so that it is continuous.
    fn local_factor(&self, point: [f64; D], skipped: usize) -> f64 {
        let near = self.tree.k_nearest(point, skipped + RING + 1);
        let Some((edge, ring)) = near.get(skipped..).and_then(<[_]>::split_last) else {
            return 1.0;
        };
        // A witness of misfit 1 with a little weight decides among equally distant ones.
        let (mut sum, mut total_weight) = (1e-3, 1e-3);
        for near in ring.iter().filter(|near| near.squared_distance < edge.squared_distance) {
            let weight = 1.0 - (near.squared_distance / edge.squared_distance).sqrt();
            sum += weight * self.witnesses[near.index].misfit;
            total_weight += weight;
        }
        1.0 - LOCAL_SHARE + LOCAL_SHARE * sum / total_weight
    }
}

fn has_estimated_normals<const D: usize>(sites: &[Site<D>]) -> bool {
    sites.iter().any(|site| matches!(site.normal, Normal::Estimated(_)))
}

fn predicted<const D: usize>(engine: &Engine<D>, sites: &[Site<D>]) -> Vec<HeldOut<D>> {
    let stds = engine.stds(&sites.iter().map(|site| site.point).collect::<Vec<_>>());
    parallel::tabulate(sites.len(), |index| {
        let (site, field_variance) = (&sites[index], stds[index].powi(2));
        let residual = site.value - engine.mean(site.point);
        let noise_variance = engine.prior().value_noise_variance(site);
        let misfit = residual * residual / (field_variance + noise_variance);
        HeldOut {
            witness: Witness { point: site.point, misfit },
            residual,
            field_variance,
            noise_variance,
        }
    })
}

/// Estimated normals were fitted to their neighbours, so leaving out one site would not hide it.
fn cross_validated<const D: usize>(process: &Process<D>) -> Vec<HeldOut<D>> {
    let ordered = z_order(&process.sites);
    let predict = |_, fold: usize| {
        let (hidden, shown) = split(&ordered, fold);
        // Only rounding makes a part singular where the whole was not.
        refitted(process.prior, &shown)
            .map_or(Vec::new(), |rest| predicted(&Engine::Exact(rest), &hidden))
    };
    let folds = (FOLDS * CROSS_VALIDATED).div_ceil(ordered.len().max(1)).min(FOLDS);
    parallel::tasks(0..folds, predict).concat()
}

/// Patches summarise their sites, so they are fitted once more without some.
fn held_out_of_patches<const D: usize>(engine: &Engine<D>) -> Vec<HeldOut<D>> {
    let Engine::Patched { patches, .. } = engine else { return Vec::new() };
    if engine.sites().len() > MAX_REFITTED {
        return Vec::new();
    }
    let (hidden, shown) = split(&z_order(engine.sites()), 0);
    Engine::patched(patches.prior, patches.layout, shown)
        .map_or(Vec::new(), |rest| predicted(&rest, &hidden))
}

/// One fold, spread evenly through sites that are in spatial order, and the others.
fn split<const D: usize>(ordered: &[&Site<D>], fold: usize) -> (Vec<Site<D>>, Vec<Site<D>>) {
    let (mut hidden, mut shown) = (Vec::new(), Vec::new());
    for (rank, &&site) in ordered.iter().enumerate() {
        if rank % FOLDS == fold && !site.is_anchor { &mut hidden } else { &mut shown }.push(site);
    }
    (hidden, shown)
}

/// With P a site's block of (K + R)⁻¹, its residual is P⁻¹ α and the covariance of that is P⁻¹.
fn left_out<const D: usize>(process: &Process<D>) -> Vec<HeldOut<D>> {
    let (root, unit) = (process.factor.inverse_root(), process.prior.parameters.signal_std);
    let leave_out = |(index, site): (usize, &Site<D>)| {
        let rows = process.basis.rows(index);
        let (columns, weights) = (root.get(rows.start.., rows.clone()), &process.weights[rows]);
        let block = Mat::from_fn(weights.len(), weights.len(), |i, j| {
            inner_product(columns.col(i), columns.col(j))
        });
        // Only rounding makes the block singular.
        let precision = Cholesky::new(block).ok().filter(|_| !site.is_anchor)?;
        let residuals = precision.solved(weights.to_vec());
        let misfit =
            residuals.iter().zip(weights).map(|(a, b)| a * b).sum::<f64>() / weights.len() as f64;
        let variance =
            precision.solved((0..weights.len()).map(|row| f64::from(row == 0)).collect())[0];
        let noise_variance = process.prior.value_noise_variance(site);
        Some(HeldOut {
            witness: Witness { point: site.point, misfit: misfit.max(0.0) },
            residual: unit * residuals[0],
            field_variance: (unit * unit * variance - noise_variance).max(0.0),
            noise_variance,
        })
    };
    process.sites.iter().enumerate().filter_map(leave_out).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::surface::{Surface, tests::sphere};

    #[test]
    fn leaving_out_matches_refitting_without_each_site() {
        let surface = Surface::fit(&sphere(15, 2)).unwrap();
        let Engine::Exact(process) = &surface.engine else { panic!("15 contacts are patched") };
        let close = |ours: f64, twin: f64| {
            assert!((ours - twin).abs() < 1e-6 * (1.0 + twin.abs()), "{ours} against {twin}")
        };
        for (index, ours) in left_out(process).into_iter().enumerate() {
            let mut others = process.sites.clone();
            let site = others.remove(index);
            let without = Process::new(process.prior, others).unwrap();
            close(
                ours.witness.misfit,
                (process.misfit() - without.misfit()) / site.row_count() as f64,
            );
            close(ours.residual, -without.mean(site.point));
            close(ours.field_variance.sqrt(), without.stds(&[site.point])[0]);
        }
    }
}
