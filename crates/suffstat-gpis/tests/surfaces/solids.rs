//! Solids whose distances are known, in either dimension, and simulated touches of them.

use std::array::from_fn;

use rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal;
use rand_pcg::Pcg64;
use suffstat_gpis::{
    Contact, Surface,
    geometry::vector::{add_scaled, norm, unit},
};

pub(crate) const NOISE: f64 = 0.003;

pub(crate) const HALF_SIDES: [f64; 3] = [0.7, 0.5, 0.35];
pub(crate) const THICKNESS: f64 = 0.03;

/// Each lies within 1.1 of the origin.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Solid {
    /// Two balls of unlike size, apart.
    Balls,
    Box,
    /// The box, with one face running on as a thin flange.
    Flanged,
    /// Two slabs at a right angle, which fill the unit square but for the part beyond (0.4, 0.4).
    Ell,
    /// The lower half of a shell around the unit sphere.
    Bowl,
}

impl Solid {
    pub(crate) fn distance<const D: usize>(self, point: [f64; D]) -> f64 {
        let shifted =
            |by: f64| from_fn::<_, D, _>(|axis| point[axis] + if axis == 0 { by } else { 0.0 });
        let cuboid = |centre: [f64; 3], half_sides: [f64; 3]| {
            let beyond: [f64; D] =
                from_fn(|axis| (point[axis] - centre[axis]).abs() - half_sides[axis]);
            norm(beyond.map(|x| x.max(0.0))) + beyond.into_iter().fold(f64::MIN, f64::max).min(0.0)
        };
        let slab = |sides| cuboid(sides, sides);
        match self {
            Self::Balls => (norm(shifted(0.45)) - 0.6).min(norm(shifted(-0.7)) - 0.35),
            Self::Box => cuboid([0.0; 3], HALF_SIDES),
            Self::Flanged => {
                Self::Box.distance(point).min(cuboid([0.7, 0.485, 0.0], [0.35, 0.015, 0.35]))
            }
            Self::Ell => slab([0.5, 0.2, 0.5]).min(slab([0.2, 0.5, 0.5])),
            Self::Bowl => {
                let mut lowered = point;
                lowered[D - 1] = point[D - 1].min(0.0);
                (norm(lowered) - 1.0).hypot(point[D - 1].max(0.0)) - 0.5 * THICKNESS
            }
        }
    }

    /// Exact contacts, spread evenly by area.
    pub(crate) fn truth<const D: usize>(self, count: usize, seed: u64) -> Vec<Contact<D>> {
        let mut rng = Pcg64::seed_from_u64(seed);
        let places = std::iter::repeat_with(|| from_fn(|_| rng.random_range(-1.1..1.1)));
        let near = places.filter(|&place| (0.0..0.01).contains(&self.distance(place)));
        near.filter_map(|place| self.foot(place)).take(count).collect()
    }

    /// The exact contact that is nearest to a place outside.
    pub(crate) fn foot<const D: usize>(self, place: [f64; D]) -> Option<Contact<D>> {
        let height = self.distance(place);
        let rise = |axis| {
            self.distance(add_scaled(place, 1e-7, from_fn(|i| f64::from(i == axis)))) - height
        };
        let normal = unit(from_fn(rise))?;
        Some(Contact::new(add_scaled(place, -height, normal), normal))
    }

    /// Over true points: the mean size of the field, and the share within its 95% band.
    pub(crate) fn error_and_coverage<const D: usize>(self, surface: &Surface<D>) -> [f64; 2] {
        let truth: Vec<_> = self.truth(500, 5).iter().map(|on| on.point).collect();
        let readings = surface.query_all(&truth).unwrap();
        let covered = readings.iter().filter(|at| at.mean.abs() < 1.96 * at.std).count();
        [readings.iter().map(|at| at.mean.abs()).sum(), covered as f64].map(|sum| sum / 500.0)
    }

    /// Noisy contacts, each at the end of a short move along its normal.
    pub(crate) fn touches<const D: usize>(self, count: usize) -> Vec<Contact<D>> {
        let mut rng = Pcg64::seed_from_u64(1);
        let mut noisy =
            |x: [f64; D], std: f64| x.map(|x| x + std * rng.sample::<f64, _>(StandardNormal));
        let touch = |exact: Contact<D>| {
            let (point, normal) = (exact.point, exact.normal.unwrap());
            Contact::new(noisy(point, NOISE), noisy(normal, 0.04))
                .with_origin(add_scaled(point, 0.15, normal))
        };
        self.truth(count, 2).into_iter().map(touch).collect()
    }
}
