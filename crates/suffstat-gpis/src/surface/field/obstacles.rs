//! Point obstacles: the hits that stand, but that the field passes over, as it may a thin rod's.

use suffstat_geometry::{
    Foot, ImplicitField, Item, Key, Ray, Tree, ZeroSet, project, sample,
    tuning::{NOISE_BAND, PROBES, STD_PER_MEDIAN},
    vector::{add_scaled, distance, dot, norm, rejection, sub, unit},
    z_order,
};
use suffstat_numeric::{parallel, upper_median};

use super::interface::SurfaceField;
use crate::surface::{
    process::{Normal, are_contacts, samples_of},
    tuning::{NOISE_TOLERANCE, PATCH_SLOPE, UNEXPLAINED},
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

/// Those hits that have no zero of the field near by.
///
/// No hit's noise is taken to be less than the field's usual error, or than the relief between contacts at
/// this `spacing`. So neither a coarse surface nor exact data make an obstacle of every hit.
pub(crate) fn unexplained<const D: usize>(
    field: &dyn ImplicitField<D>,
    hits: &[Obstacle<D>],
    spacing: f64,
) -> Vec<Obstacle<D>> {
    let zero_near = |Obstacle { point, noise_std }| {
        project(field, point, UNEXPLAINED * noise_std, NOISE_TOLERANCE * noise_std)
    };
    far_from_zeros(field, hits, spacing, &zero_near)
}

/// [`unexplained`], for hits that are no samples. A small piece of surface that no sample lies on is not
/// traced, and so explains nothing.
pub(crate) fn unexplained_by_traced<const D: usize>(
    zero_set: ZeroSet<'_, D>,
    hits: &[Obstacle<D>],
    spacing: f64,
) -> Vec<Obstacle<D>> {
    far_from_zeros(zero_set.field, hits, spacing, &|hit| Some(zero_set.nearest(hit.point)?.foot))
}

fn far_from_zeros<const D: usize>(
    field: &dyn ImplicitField<D>,
    hits: &[Obstacle<D>],
    spacing: f64,
    zero_near: &(dyn Fn(Obstacle<D>) -> Option<Foot<D>> + Sync),
) -> Vec<Obstacle<D>> {
    let errors = parallel::map(&sample(hits, PROBES), |hit| {
        let jet = field.jet(hit.point);
        jet.value.abs() / norm(jet.gradient)
    });
    let usual = STD_PER_MEDIAN * upper_median(errors.into_iter().filter(|error| error.is_finite()));
    let least = usual.max(PATCH_SLOPE * spacing / UNEXPLAINED);
    let order = z_order(hits, |hit| hit.point);
    let of_run = |run: std::ops::Range<usize>| {
        // In a dense scan, one zero serves many neighbours.
        let mut zero = None;
        let is_unexplained = |hit: &Obstacle<D>| {
            let is_near = |zero: [f64; D]| distance(zero, hit.point) <= UNEXPLAINED * hit.noise_std;
            if !zero.is_some_and(is_near) {
                zero = zero_near(*hit).map(|foot| foot.point);
            }
            !zero.is_some_and(is_near)
        };
        let hits =
            order[run].iter().map(|&&hit| Obstacle { noise_std: hit.noise_std.max(least), ..hit });
        hits.filter(is_unexplained).collect::<Vec<_>>()
    };
    parallel::by_ranges(hits.len(), RUN, &of_run).flatten().collect()
}

/// The first place at which a ray has hits within `radius` all around it, of those that count. So small a gap
/// among hits is no hole, whatever the field makes of it.
pub(crate) fn first_fence<T: Item<D>, const D: usize>(
    hits: &Tree<T, D>,
    ray: Ray<D>,
    radius: f64,
    counts: &dyn Fn([f64; D]) -> bool,
) -> Option<[f64; D]> {
    let (line, mut first) = (ray.line()?, ray.length());
    let is_surrounded = |place: [f64; D]| {
        let (mut sum, mut count) = ([0.0; D], 0.0);
        hits.covering(
            place,
            |_| radius,
            |hit| {
                let aside = unit(rejection(sub(hit.key().point, place), line.direction));
                (sum, count) = (add_scaled(sum, 1.0, aside.unwrap_or([0.0; D])), count + 1.0);
            },
        );
        // The mean of directions that fill only a half plane is at least 2/π long.
        norm(sum) < 0.5 * count
    };
    hits.along(ray, |hit| {
        let range = dot(sub(hit.key().point, line.origin), line.direction);
        let place = line.at(range);
        let is_beside = (0.0..first).contains(&range) && distance(place, hit.key().point) <= radius;
        if is_beside && counts(place) && is_surrounded(place) {
            first = range;
        }
    });
    (first < ray.length()).then(|| line.at(first))
}
