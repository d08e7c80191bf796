//! Point obstacles: the hits that stand, but that the field passes over, as it may a thin rod's.

use suffstat_geometry::{
    Foot, ImplicitField, Item, Key, Ray, Tree, project, sample,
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

impl<const D: usize> Obstacle<D> {
    /// Surface within this distance explains the hit.
    pub(crate) fn slack(&self) -> f64 {
        UNEXPLAINED * self.noise_std
    }

    fn is_at(&self, foot: &Foot<D>) -> bool {
        distance(foot.point, self.point) <= self.slack()
    }

    /// The zero of a field that explains it.
    pub(crate) fn foot(&self, field: &dyn ImplicitField<D>) -> Option<Foot<D>> {
        project(field, self.point, self.slack(), NOISE_TOLERANCE * self.noise_std)
            .filter(|foot| self.is_at(foot))
    }

    /// Whether it is so much nearer to a point than the `surface` is that it cannot be explained.
    pub(crate) fn stands_out(&self, from: [f64; D], surface: f64) -> bool {
        surface.is_finite() && distance(self.point, from) + self.slack() < surface
    }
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
    let mut obstacles = Vec::with_capacity(field.sites().len());
    obstacles.extend(
        hits.map(|site| Obstacle {
            point: site.point,
            noise_std: site.noise_std.unwrap_or(common),
        }),
    );
    obstacles
}

/// Raises each hit's noise to the field's usual error, and to the relief between contacts at this `spacing`. So
/// neither a coarse surface nor exact data make an obstacle of every hit.
pub(crate) fn allow_for_error<const D: usize>(
    hits: &mut [Obstacle<D>],
    field: &dyn ImplicitField<D>,
    spacing: f64,
) {
    let errors = parallel::map(&sample(hits, PROBES), |hit| {
        let jet = field.jet(hit.point);
        jet.value.abs() / norm(jet.gradient)
    });
    let usual = STD_PER_MEDIAN * upper_median(errors.into_iter().filter(|error| error.is_finite()));
    let least = usual.max(PATCH_SLOPE * spacing / UNEXPLAINED);
    hits.iter_mut().for_each(|hit| hit.noise_std = hit.noise_std.max(least));
}

/// The hits that are not explained by the point of the surface that is found for each.
pub(crate) fn unexplained<const D: usize>(
    hits: &[Obstacle<D>],
    find: &(dyn Fn(&Obstacle<D>) -> Option<Foot<D>> + Sync),
) -> Vec<Obstacle<D>> {
    let order = z_order(hits, |hit| hit.point);
    let of_run = |run: std::ops::Range<usize>| {
        // In a dense scan, one point serves many neighbours.
        let mut last = None;
        let is_unexplained = |hit: &Obstacle<D>| {
            last = last.filter(|foot| hit.is_at(foot)).or_else(|| find(hit));
            !last.is_some_and(|foot| hit.is_at(&foot))
        };
        order[run].iter().map(|&&hit| hit).filter(is_unexplained).collect::<Vec<_>>()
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
    hits.along(ray, radius, |hit| {
        let range = dot(sub(hit.key().point, line.origin), line.direction);
        let place = line.at(range);
        if (0.0..first).contains(&range) && counts(place) && is_surrounded(place) {
            first = range;
        }
    });
    (first < ray.length()).then(|| line.at(first))
}
