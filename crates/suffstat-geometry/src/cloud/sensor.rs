//! Where each point was seen from.

use super::point::CloudPoint;
use crate::tuning::EDGE_ON;
use crate::vector::{dot, norm, sub, unit};

/// The start of each input point's ray, if those are known.
#[derive(Clone, Copy, Debug)]
pub(super) struct Sensor<'a, const D: usize>(pub(super) Option<&'a [[f64; D]]>);

impl<const D: usize> Sensor<'_, D> {
    pub(super) fn has_rays(&self) -> bool {
        self.0.is_some()
    }

    /// The direction from the site back to the sensor.
    pub(super) fn sight(&self, site: &CloudPoint<D>) -> Option<[f64; D]> {
        unit(self.offset(site)?)
    }

    pub(super) fn range(&self, site: &CloudPoint<D>) -> Option<f64> {
        self.offset(site).map(norm)
    }

    pub(super) fn sees_edge_on(&self, site: &CloudPoint<D>, normal: [f64; D]) -> bool {
        self.sight(site).is_some_and(|sight| dot(sight, normal).abs() < EDGE_ON)
    }

    fn offset(&self, site: &CloudPoint<D>) -> Option<[f64; D]> {
        Some(sub(self.0?[site.index], site.point))
    }
}
