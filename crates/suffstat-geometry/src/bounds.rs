//! Axis-aligned boxes.

use std::array::from_fn;

use crate::vector::{add_scaled, norm, sub};
use crate::{Line, Ray, Stretch};

/// For each axis, a bit for each corner of a box that lies at its high end. Bit `axis` of a corner's number
/// says whether it does.
pub const HIGH_CORNERS: [u8; 3] = [0b1010_1010, 0b1100_1100, 0b1111_0000];

/// An axis-aligned box.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bounds<const D: usize> {
    /// The corner of least coordinates.
    pub low: [f64; D],
    /// The opposite one.
    pub high: [f64; D],
}

impl<const D: usize> Bounds<D> {
    /// The box that holds only this point.
    pub fn point(point: [f64; D]) -> Self {
        Self { low: point, high: point }
    }

    /// The least box that holds the points, if there are any.
    pub fn around(points: impl IntoIterator<Item = [f64; D]>) -> Option<Self> {
        points.into_iter().map(Self::point).reduce(Self::join)
    }

    pub(crate) fn join(self, other: Self) -> Self {
        Self {
            low: from_fn(|axis| self.low[axis].min(other.low[axis])),
            high: from_fn(|axis| self.high[axis].max(other.high[axis])),
        }
    }

    /// Its length along each axis.
    pub fn sides(&self) -> [f64; D] {
        sub(self.high, self.low)
    }

    /// The greatest of those.
    pub fn longest_side(&self) -> f64 {
        self.sides().into_iter().fold(f64::MIN, f64::max)
    }

    /// Its middle.
    pub fn centre(&self) -> [f64; D] {
        add_scaled(self.low, 0.5, self.sides())
    }

    /// The distance between its corners.
    pub fn diagonal(&self) -> f64 {
        norm(self.sides())
    }

    /// With each face moved outward.
    pub fn grown(&self, margin: f64) -> Self {
        Self { low: self.low.map(|x| x - margin), high: self.high.map(|x| x + margin) }
    }

    /// Whether a point lies in it or on it.
    pub fn contains(&self, point: [f64; D]) -> bool {
        (0..D).all(|axis| (self.low[axis]..=self.high[axis]).contains(&point[axis]))
    }

    /// Its nearest point to any other.
    #[inline(always)]
    pub fn nearest(&self, to: [f64; D]) -> [f64; D] {
        from_fn(|axis| to[axis].max(self.low[axis]).min(self.high[axis]))
    }

    /// The part of a line that lies in it, from the range `start` on.
    pub fn stretch(&self, line: Line<D>, start: f64) -> Option<Stretch> {
        let (mut entry, mut exit) = (start, f64::INFINITY);
        for axis in 0..D {
            let [a, b] = [self.low[axis], self.high[axis]]
                .map(|face| (face - line.origin[axis]) / line.direction[axis]);
            (entry, exit) = (entry.max(a.min(b)), exit.min(a.max(b)));
        }
        (entry <= exit && entry.is_finite()).then_some(Stretch { entry, exit })
    }

    /// The part of a ray that lies in it.
    pub fn clip(&self, ray: Ray<D>) -> Option<Ray<D>> {
        let line = ray.line()?;
        let Stretch { entry, exit } = self.stretch(line, 0.0)?;
        let exit = exit.min(ray.length());
        // From very far away, rounding can leave an end outside.
        (entry < exit).then(|| Ray::new(self.nearest(line.at(entry)), self.nearest(line.at(exit))))
    }
}
