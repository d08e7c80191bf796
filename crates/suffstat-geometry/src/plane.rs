//! The least-squares plane (in 2-D, line) through a few points.

use crate::symmetric::Symmetric;
use crate::tuning::{EDGE_ON, NEGLIGIBLE};
use crate::vector::{add_scaled, dot, sub};

/// A plane, with how the points that it was fitted to spread.
#[derive(Clone, Copy, Debug)]
pub struct Plane<const D: usize> {
    /// The points' mean.
    pub centre: [f64; D],
    /// Of unit length and either sign.
    pub normal: [f64; D],
    /// Along the principal axes, ascending: the first is along the normal.
    pub variances: [f64; D],
}

impl<const D: usize> Plane<D> {
    /// `None` if the points span no plane.
    pub fn through(points: impl Iterator<Item = [f64; D]> + Clone) -> Option<Self> {
        let origin = points.clone().next()?;
        let share = (points.clone().count() as f64).recip();
        let mean = points.clone().fold([0.0; D], |sum, p| add_scaled(sum, share, sub(p, origin)));
        let mut covariance = Symmetric::ZERO;
        for offset in points.map(|point| sub(sub(point, origin), mean)) {
            covariance.add_square(share, offset);
        }
        let axes = covariance.axes();
        let (variances, normal) = (axes.map(|axis| axis.value), axes[0].direction);
        let centre = add_scaled(origin, 1.0, mean);
        (variances[1] > NEGLIGIBLE * variances[D - 1]).then_some(Self { centre, normal, variances })
    }

    /// How far a point lies off it, to either side.
    pub fn distance(&self, point: [f64; D]) -> f64 {
        dot(sub(point, self.centre), self.normal).abs()
    }

    /// From 0 for points along a line in space to 1 for points that spread evenly over the plane.
    pub fn breadth(&self) -> f64 {
        self.variances[1] / self.variances[D - 1]
    }

    /// From 0 for points exactly on the plane to 1 for points that prefer no normal.
    pub fn roughness(&self) -> f64 {
        (self.variances[0] / self.variances[1]).max(NEGLIGIBLE)
    }

    /// The cosine between its normal and a ray below which the ray does not show its side: two standard
    /// errors of the slope of a plane through `count` points.
    pub(crate) fn edge_on_cosine(&self, count: usize) -> f64 {
        (2.0 * (self.roughness() / count as f64).sqrt()).max(EDGE_ON)
    }
}
