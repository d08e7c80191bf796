//! Straight paths.

use crate::tuning::ONE_ORIGIN;
use crate::vector::{add_scaled, distance, dot, norm, rejection, sub, unit};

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

    /// The distance between its ends.
    pub fn length(&self) -> f64 {
        distance(self.origin, self.end)
    }

    /// Whether both began in about one place, as the beams of a scan do.
    pub fn shares_origin(&self, other: &Self) -> bool {
        distance(self.origin, other.origin) < ONE_ORIGIN * self.length().max(other.length())
    }

    /// The line that it lies on, unless it has no length.
    pub fn line(&self) -> Option<Line<D>> {
        Some(Line { origin: self.origin, direction: unit(sub(self.end, self.origin))? })
    }

    /// The distance from a point to the nearest of its own.
    pub fn distance(&self, point: [f64; D]) -> f64 {
        let (way, offset) = (sub(self.end, self.origin), sub(point, self.origin));
        let share = dot(offset, way) / dot(way, way).max(f64::MIN_POSITIVE);
        norm(add_scaled(offset, -share.clamp(0.0, 1.0), way))
    }
}

/// A straight line without an end. A *range* is a distance along it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Line<const D: usize> {
    /// Where the range is 0.
    pub origin: [f64; D],
    /// Of unit length.
    pub direction: [f64; D],
}

impl<const D: usize> Line<D> {
    /// The point at a range.
    pub fn at(&self, range: f64) -> [f64; D] {
        add_scaled(self.origin, range, self.direction)
    }

    /// The same line, from a range on.
    pub fn beyond(&self, range: f64) -> Self {
        Self { origin: self.at(range), ..*self }
    }

    /// How far a point lies to its side.
    pub fn aside(&self, point: [f64; D]) -> f64 {
        norm(rejection(sub(point, self.origin), self.direction))
    }
}

/// A part of a [`Line`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Stretch {
    /// The range at which it begins.
    pub entry: f64,
    /// The range at which it ends.
    pub exit: f64,
}
