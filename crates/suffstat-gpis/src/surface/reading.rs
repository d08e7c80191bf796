//! What a surface says about one point.

use super::sidedness::probability_inside;
use crate::vector::unit;

/// The field at a point: negative inside, positive outside, and close to a distance only near contacts.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Reading<const D: usize> {
    /// The posterior mean, in the units of the coordinates, or of the values if they were measured.
    pub mean: f64,
    /// The posterior standard deviation, in the same units, without observation noise.
    pub std: f64,
    /// The gradient of the mean.
    pub gradient: [f64; D],
}

impl<const D: usize> Reading<D> {
    /// The outward unit normal of the level set through the point, unless the field is flat there.
    pub fn normal(&self) -> Option<[f64; D]> {
        unit(self.gradient)
    }

    /// The probability that the point is inside: Φ(−mean/std).
    pub fn p_inside(&self) -> f64 {
        probability_inside(self.mean, self.std)
    }
}
