//! The table that an object stands on.

use suffstat_geometry::{
    Jet, OrientedPoint,
    vector::{add_scaled, dot, norm},
};

use crate::{Error, error};

/// A plane, or in 2-D a line, below which nothing lies.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Floor<const D: usize> {
    /// Of unit length.
    pub(crate) up: [f64; D],
    pub(crate) height: f64,
}

impl<const D: usize> Floor<D> {
    /// At this height along `up`, which may have any length.
    ///
    /// # Errors
    /// A number that is not finite, or a direction of no length.
    pub fn new(up: [f64; D], height: f64) -> Result<Self, Error> {
        let length = error::positive("the length of the up direction", norm(up))?;
        Ok(Self {
            up: up.map(|x| x / length),
            height: error::finite("the floor's height", height)?,
        })
    }

    /// How far a point lies above it.
    pub(crate) fn clearance(&self, point: [f64; D]) -> f64 {
        dot(point, self.up) - self.height
    }

    /// The field of all that is above it, as a solid.
    pub(crate) fn depth(&self, point: [f64; D]) -> Jet<D> {
        Jet { value: self.clearance(point), gradient: self.up }.scaled(-1.0)
    }

    pub(crate) fn mirrored(&self, one: &OrientedPoint<D>) -> OrientedPoint<D> {
        OrientedPoint {
            point: add_scaled(one.point, -2.0 * self.clearance(one.point), self.up),
            normal: one
                .normal
                .map(|normal| add_scaled(normal, -2.0 * dot(normal, self.up), self.up)),
        }
    }
}
