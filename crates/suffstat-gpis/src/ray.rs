//! A straight path through free space.

use crate::vector::{add_scaled, dot, norm, sub};

/// The way that a probe or a beam went, from `origin` to `end`, and found free.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Ray<const D: usize> {
    /// Where it began.
    pub origin: [f64; D],
    /// Where it ended.
    pub end: [f64; D],
}

impl<const D: usize> Ray<D> {
    /// The path between two points, in the units of the contacts.
    pub fn new(origin: [f64; D], end: [f64; D]) -> Self {
        Self { origin, end }
    }

    /// The distance from a point to the nearest of its own.
    pub(crate) fn distance(&self, point: [f64; D]) -> f64 {
        let (way, offset) = (sub(self.end, self.origin), sub(point, self.origin));
        let share = dot(offset, way) / dot(way, way).max(f64::MIN_POSITIVE);
        norm(add_scaled(offset, -share.clamp(0.0, 1.0), way))
    }
}
