//! Whether a body can stand or move somewhere.

use std::array::from_fn;

use crate::tuning::SLIVER;
use crate::vector::{add_scaled, distance, dot, norm, sub, unit};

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

    /// Of the segment.
    pub fn length(&self) -> f64 {
        distance(self.end, self.start)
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

    /// Whether all of it lies in a region that is known in cells of this side.
    pub fn lies_within(&self, cell: f64, contains: impl Fn([f64; D]) -> bool) -> bool {
        // Points half a cell apart leave out no cell that the body fills.
        contains(self.start) && self.holds_throughout(0.5 * cell, contains)
    }

    /// Whether it fits in the `room` around each point of its axis: the radius of a ball that is empty. A move
    /// that can be followed only in steps far shorter than a `cell` is taken to touch.
    pub fn fits(&self, cell: f64, room: impl Fn([f64; D]) -> f64) -> bool {
        let (axis, length, mut along) = (self.axis(), self.length(), 0.0);
        loop {
            let room = room(add_scaled(self.start, along, axis));
            let has_room = room > self.radius;
            if !has_room || along >= length {
                return has_room;
            }
            // The empty ball holds the body's cross-sections for twice this far. The rest is left in
            // hand, as the next surface may need more margin than this one.
            let step = 0.5 * (room * room - self.radius * self.radius).sqrt();
            if step < SLIVER * cell {
                return false;
            }
            along = (along + step).min(length);
        }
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
