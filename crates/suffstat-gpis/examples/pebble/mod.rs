//! A simulated object to touch: a ball with bumps and dents, about 100 mm across.

use std::array::from_fn;

use rand::{RngExt, SeedableRng};
use rand_distr::{StandardNormal, UnitSphere};
use rand_pcg::Pcg64;
use suffstat_gpis::Contact;
use suffstat_gpis::geometry::vector::{dot, norm};

/// In millimetres.
pub(crate) const NOISE_STD: f64 = 0.2;
/// In square millimetres: more than even all the bumps of a pebble reach, unless most coincide.
const MAX_AREA_PER_STERADIAN: f64 = 1e5;

pub(crate) struct Pebble {
    bumps: Vec<Bump>,
}

struct Bump {
    direction: [f64; 3],
    height: f64,
    sharpness: f64,
}

impl Pebble {
    pub(crate) fn new(seed: u64) -> Self {
        let mut rng = Pcg64::seed_from_u64(seed);
        let bump = |_| Bump {
            direction: rng.sample(UnitSphere),
            height: rng.random_range(-0.25..0.5),
            sharpness: rng.random_range(4.0..25.0),
        };
        Self { bumps: (0..12).map(bump).collect() }
    }

    /// How far a point lies beyond the surface, along the ray from the centre.
    fn excess(&self, point: [f64; 3]) -> f64 {
        let cosine = |bump: &Bump| dot(bump.direction, point) / norm(point);
        let relief: f64 = self
            .bumps
            .iter()
            .map(|bump| bump.height * (bump.sharpness * (cosine(bump) - 1.0)).exp())
            .sum();
        norm(point) - 40.0 * relief.exp()
    }

    /// Where the ray from the centre through `target` meets the surface.
    pub(crate) fn surface_point(&self, target: [f64; 3]) -> [f64; 3] {
        target.map(|x| x * (1.0 - self.excess(target) / norm(target)))
    }

    /// The gradient of the excess at a point of the surface. Its radial part is 1.
    fn gradient(&self, point: [f64; 3]) -> [f64; 3] {
        from_fn(|axis| self.excess(from_fn(|i| point[i] + 1e-5 * f64::from(i == axis))) / 1e-5)
    }

    /// A point of the surface, uniform by area.
    pub(crate) fn random_point(&self, rng: &mut Pcg64) -> [f64; 3] {
        loop {
            let point = self.surface_point(rng.sample(UnitSphere));
            let area_per_steradian = norm(point).powi(2) * norm(self.gradient(point));
            if rng.random_range(0.0..MAX_AREA_PER_STERADIAN) < area_per_steradian {
                return point;
            }
        }
    }

    /// A noisy contact near `target`.
    pub(crate) fn touch(&self, target: [f64; 3], rng: &mut Pcg64) -> Contact<3> {
        let point = self.surface_point(target);
        let gradient = self.gradient(point);
        Contact::new(
            point.map(|x| x + NOISE_STD * rng.sample::<f64, _>(StandardNormal)),
            gradient.map(|x| x / norm(gradient)),
        )
    }

    pub(crate) fn touch_at_random(&self, rng: &mut Pcg64) -> Contact<3> {
        self.touch(self.random_point(rng), rng)
    }
}
