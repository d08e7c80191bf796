//! Where a surface is traced, and where its kernel has a meaning.

use suffstat_geometry::{Bounds, tuning::COINCIDENT, vector::distance};

use super::{floor::Floor, prior::Prior};
use crate::{
    Error,
    error::check_point,
    radial::{Radial, THIN_PLATE_SCALE},
};

#[derive(Clone, Copy, Debug)]
pub(crate) struct Domain<const D: usize> {
    /// The surface is traced in it.
    pub(crate) bounds: Bounds<D>,
    pub(crate) floor: Option<Floor<D>>,
    /// The kernel is a covariance this far from the centre of that.
    radius: f64,
}

impl<const D: usize> Domain<D> {
    pub(crate) fn new(bounds: Bounds<D>, prior: &Prior) -> Self {
        // The allowance is for rounding at the corners of a box that just fits.
        let radius = (0.5 + COINCIDENT) * prior.parameters.length_scale / THIN_PLATE_SCALE;
        Self {
            bounds,
            floor: None,
            radius: if prior.radial == Radial::ThinPlate { radius } else { f64::INFINITY },
        }
    }

    pub(crate) fn above(self, floor: Option<Floor<D>>) -> Self {
        Self { floor, ..self }
    }

    pub(crate) fn is_above_floor(&self, point: [f64; D]) -> bool {
        self.floor.is_none_or(|floor| floor.clearance(point) >= 0.0)
    }

    pub(crate) fn is_defined(&self, point: [f64; D]) -> bool {
        self.radius == f64::INFINITY || distance(point, self.bounds.centre()) <= self.radius
    }

    /// Refuses a point that is not finite, or at which the kernel has no meaning.
    pub(crate) fn check(&self, points: impl IntoIterator<Item = [f64; D]>) -> Result<(), Error> {
        points.into_iter().enumerate().try_for_each(|(index, point)| {
            check_point("coordinate", point, index)?;
            self.is_defined(point).then_some(()).ok_or(Error::OutsideDomain { index })
        })
    }
}
