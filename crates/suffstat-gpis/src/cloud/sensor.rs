//! Where each point was seen from.

use super::site::Site;
use crate::vector::{dot, norm, sub, unit};

/// A plane seen at a cosine below this, about 1°, is edge-on. Noise along the beam spreads one scan
/// line into just such a plane.
pub(super) const EDGE_ON: f64 = 0.02;

#[derive(Clone, Copy, Debug)]
pub(super) enum Sensor<'a, const D: usize> {
    Unknown,
    /// A place on the outer side of every point, which only guides estimated normals.
    Viewpoint([f64; D]),
    /// The start of each input point's ray.
    Origins(&'a [[f64; D]]),
}

impl<const D: usize> Sensor<'_, D> {
    pub(super) fn is_known(&self) -> bool {
        !matches!(self, Self::Unknown)
    }

    pub(super) fn has_rays(&self) -> bool {
        matches!(self, Self::Origins(_))
    }

    /// The direction from the site back to the sensor.
    pub(super) fn sight(&self, site: &Site<D>) -> Option<[f64; D]> {
        unit(self.offset(site)?)
    }

    pub(super) fn range(&self, site: &Site<D>) -> Option<f64> {
        self.offset(site).map(norm)
    }

    pub(super) fn sees_edge_on(&self, site: &Site<D>, normal: [f64; D]) -> bool {
        self.sight(site).is_some_and(|sight| dot(sight, normal).abs() < EDGE_ON)
    }

    fn offset(&self, site: &Site<D>) -> Option<[f64; D]> {
        match *self {
            Self::Unknown => None,
            Self::Viewpoint(viewpoint) => Some(sub(viewpoint, site.point)),
            Self::Origins(origins) => Some(sub(origins[site.index], site.point)),
        }
    }
}
