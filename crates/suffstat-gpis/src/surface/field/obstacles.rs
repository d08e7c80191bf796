//! Point obstacles: the hits that stand, but that the field passes over, as it may a thin rod's.

use suffstat_geometry::{
    ImplicitField, Item, Key, project, sample,
    tuning::{NOISE_BAND, PROBES, STD_PER_MEDIAN},
    vector::{distance, norm},
    z_order,
};
use suffstat_numeric::{parallel, upper_median};

use super::interface::SurfaceField;
use crate::surface::{
    process::{Normal, are_contacts, samples_of},
    tuning::{NOISE_TOLERANCE, UNEXPLAINED},
};

/// The neighbouring hits that one task looks at.
const RUN: usize = 1024;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Obstacle<const D: usize> {
    pub(crate) point: [f64; D],
    pub(crate) noise_std: f64,
}

impl<const D: usize> Item<D> for Obstacle<D> {
    type Summary = ();

    fn key(&self) -> Key<D> {
        Key::at(self.point)
    }

    /// It stops the rays that come this near.
    fn reach(&self) -> f64 {
        NOISE_BAND * self.noise_std
    }

    fn summary(&self) {}
}

/// The samples of a field that were hit, each as the obstacle that it would be.
pub(crate) fn hits_of<const D: usize>(field: &dyn SurfaceField<D>) -> Vec<Obstacle<D>> {
    let (all_are, common) = (are_contacts(field.sites()), field.prior().parameters.noise_std);
    let hits = samples_of(field.sites())
        .filter(|site| all_are || site.value == 0.0 && site.normal != Normal::Unknown);
    hits.map(|site| Obstacle { point: site.point, noise_std: site.noise_std.unwrap_or(common) })
        .collect()
}

/// Those hits that have no zero of the field near by. "Near" goes by their noise or, if that is more, by the
/// field's usual error, so that a coarse surface does not make an obstacle of each.
pub(crate) fn unexplained<const D: usize>(
    field: &dyn ImplicitField<D>,
    hits: &[Obstacle<D>],
) -> Vec<Obstacle<D>> {
    let errors = parallel::map(&sample(hits, PROBES), |hit| {
        let jet = field.jet(hit.point);
        jet.value.abs() / norm(jet.gradient)
    });
    let usual = STD_PER_MEDIAN * upper_median(errors.into_iter().filter(|error| error.is_finite()));
    let order = z_order(hits, |hit| hit.point);
    let of_run = |run: std::ops::Range<usize>| {
        // In a dense scan, one zero serves many neighbours.
        let mut zero = None;
        let is_unexplained = |hit: &Obstacle<D>| {
            let std = hit.noise_std.max(usual);
            let is_near = |zero: [f64; D]| distance(zero, hit.point) <= UNEXPLAINED * std;
            if !zero.is_some_and(is_near) {
                let foot = project(field, hit.point, UNEXPLAINED * std, NOISE_TOLERANCE * std);
                zero = foot.map(|foot| foot.point);
            }
            !zero.is_some_and(is_near)
        };
        order[run].iter().map(|&&hit| hit).filter(is_unexplained).collect::<Vec<_>>()
    };
    parallel::by_ranges(hits.len(), RUN, &of_run).flatten().collect()
}
