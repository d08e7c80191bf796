//! Whether a body can stand or move somewhere.

use std::array::from_fn;

use statrs::distribution::{ContinuousCDF, Normal};

use super::{Surface, finder::Finder};
use crate::{
    Error, error,
    vector::{add_scaled, dot, norm, sub, unit},
};

/// The spacing, in cells, of the places in a body that must have been seen.
const SEEN_SPACING: f64 = 0.5;
/// A move that can be followed only in steps shorter than this, in cells, is taken to touch.
const SHORTEST_STEP: f64 = 1e-3;

/// All that lies within `radius` of a segment: a sphere, or the room that one needs for a straight move.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Capsule<const D: usize> {
    /// One end of the segment.
    pub start: [f64; D],
    /// The other.
    pub end: [f64; D],
    /// In the units of the coordinates; it may be 0.
    pub radius: f64,
}

impl<const D: usize> Capsule<D> {
    /// A sphere, or in 2-D a disc.
    pub fn sphere(centre: [f64; D], radius: f64) -> Self {
        Self::segment(centre, centre, radius)
    }

    /// A sphere's straight move.
    pub fn segment(start: [f64; D], end: [f64; D], radius: f64) -> Self {
        Self { start, end, radius }
    }

    /// The segment's direction; any, if it has none.
    fn axis(&self) -> [f64; D] {
        unit(sub(self.end, self.start)).unwrap_or(from_fn(|axis| f64::from(axis == 0)))
    }

    fn length(&self) -> f64 {
        norm(sub(self.end, self.start))
    }

    /// Whether `test` holds on a lattice along the axis, no coarser than `spacing`, whose outer points
    /// are drawn in to the capsule's boundary. It stops at the first failure.
    fn holds_throughout(&self, spacing: f64, test: impl Fn([f64; D]) -> bool) -> bool {
        let (axis, length) = (self.axis(), self.length());
        // Householder's reflection in this takes the first coordinate axis to ± the capsule's.
        let mirror: [f64; D] = from_fn(|i| axis[i] + f64::from(i == 0) * 1f64.copysign(axis[0]));
        let sides: [f64; D] = from_fn(|i| 2.0 * self.radius + if i == 0 { length } else { 0.0 });
        let counts = sides.map(|side| (side / spacing).ceil() as u64);
        let mut steps = [0; D];
        loop {
            let mut offset: [f64; D] =
                from_fn(|i| sides[i] * steps[i] as f64 / counts[i].max(1) as f64 - self.radius);
            let along = offset[0].clamp(0.0, length);
            offset[0] -= along;
            let share = (self.radius / norm(offset)).min(1.0);
            offset[0] *= -1f64.copysign(axis[0]);
            let offset =
                add_scaled(offset, -2.0 * dot(offset, mirror) / dot(mirror, mirror), mirror);
            if !test(add_scaled(add_scaled(self.start, along, axis), share, offset)) {
                return false;
            }
            let Some(turning) = (0..D).find(|&i| steps[i] < counts[i]) else { return true };
            steps[..turning].fill(0);
            steps[turning] += 1;
        }
    }
}

impl<const D: usize> Surface<D> {
    /// Whether a sphere or its straight move is clear: all of it was [seen](Self::seen), and nowhere
    /// along it is the chance more than `risk` that the nearest surface reaches into it.
    ///
    /// The chance is that of a normal law with the mean and std of [`distance`](Self::distance). It holds
    /// for each place, and is not summed over a move. Without rays, only space near contacts was seen.
    ///
    /// # Errors
    /// A negative radius, a risk that is not above 0 and at most ½, or those of [`query`](Self::query).
    pub fn is_clear(&self, body: Capsule<D>, risk: f64) -> Result<bool, Error> {
        let mut is_clear = [false];
        self.clear_into(&[body], risk, &mut is_clear).map(|()| is_clear[0])
    }

    /// Whether each of many bodies [is clear](Self::is_clear), on threads.
    ///
    /// # Errors
    /// Those of [`is_clear`](Self::is_clear).
    pub fn clear_all(&self, bodies: &[Capsule<D>], risk: f64) -> Result<Vec<bool>, Error> {
        let mut are_clear = vec![false; bodies.len()];
        self.clear_into(bodies, risk, &mut are_clear).map(|()| are_clear)
    }

    /// [`clear_all`](Self::clear_all) into a given list. It allocates as [`distance_into`](Self::distance_into) does.
    ///
    /// # Errors
    /// Those of [`is_clear`](Self::is_clear), or lists of different lengths.
    #[inline(never)]
    pub fn clear_into(
        &self,
        bodies: &[Capsule<D>],
        risk: f64,
        are_clear: &mut [bool],
    ) -> Result<(), Error> {
        error::length("places for answers", bodies.len(), are_clear.len())?;
        if !(risk > 0.0 && risk <= 0.5) {
            let (name, range) = ("the risk", "above 0 and at most 0.5");
            return Err(Error::BadParameter { name, range, value: risk });
        }
        for (index, body) in bodies.iter().enumerate() {
            self.check(body.start, index)?;
            self.check(body.end, index)?;
            if !(0.0..=1e100).contains(&body.radius) {
                return Err(Error::BadPoint { index, what: "radius", value: body.radius });
            }
        }
        let (finder, is_seen) = (self.finder()?, self.sight());
        let deviations = -Normal::standard().inverse_cdf(risk);
        finder.fill(are_clear, |index| {
            let body = &bodies[index];
            is_seen(body.start)
                && body.holds_throughout(SEEN_SPACING * finder.cell(), &is_seen)
                && keeps_off(finder, body, deviations)
        });
        Ok(())
    }
}

/// Whether the surface stays this many of its stds away from the body.
fn keeps_off<const D: usize>(finder: Finder<'_, D>, body: &Capsule<D>, deviations: f64) -> bool {
    let (axis, length, mut along) = (body.axis(), body.length(), 0.0);
    loop {
        let centre = add_scaled(body.start, along, axis);
        let foot = finder.nearest_foot(centre);
        let distance = finder.signed_distance(centre, || foot);
        let needed = body.radius + foot.map_or(0.0, |foot| deviations * finder.with_std(foot).std);
        let has_room = distance > needed;
        if !has_room || along >= length {
            return has_room;
        }
        // The empty ball around the centre holds the body's cross-sections for twice this far. The rest
        // is left in hand, as the next surface may be less certain than this one.
        let step = 0.5 * (distance * distance - needed * needed).sqrt();
        if step < SHORTEST_STEP * finder.cell() {
            return false;
        }
        along = (along + step).min(length);
    }
}

#[cfg(test)]
mod tests {
    use std::cell::RefCell;

    use rand::{RngExt, SeedableRng};
    use rand_pcg::Pcg64;

    use super::*;

    #[test]
    fn the_lattice_stays_in_the_capsule_and_comes_near_all_of_it() {
        let mut rng = Pcg64::seed_from_u64(1);
        let mut draw = || -> [f64; 3] { from_fn(|_| rng.random_range(-1.0..1.0)) };
        for _ in 0..20 {
            let (body, tested) = (Capsule::segment(draw(), draw(), 0.4), RefCell::new(Vec::new()));
            assert!(body.holds_throughout(0.1, |point| {
                tested.borrow_mut().push(point);
                true
            }));
            let is_within = |&point: &[f64; 3]| {
                let along = dot(sub(point, body.start), body.axis()).clamp(0.0, body.length());
                norm(sub(point, add_scaled(body.start, along, body.axis()))) < 0.4 + 1e-9
            };
            let tested = tested.into_inner();
            assert!(tested.iter().all(is_within));
            for point in (0..300).map(|_| draw()).filter(is_within) {
                assert!(tested.iter().any(|&near| norm(sub(near, point)) < 0.087));
            }
        }
    }
}
