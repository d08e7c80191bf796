//! The table that an object stands on.

use suffstat_geometry::{
    Jet, OrientedPoint,
    vector::{add_scaled, dot, norm, sub},
};

use super::site::{Normal, Site};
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

    /// The place on it beneath a point, or else the one at this `depth`.
    pub(crate) fn beneath(&self, point: [f64; D], depth: f64) -> [f64; D] {
        add_scaled(point, -self.clearance(point).min(depth), self.up)
    }

    /// Normals that were guessed along with a table's may have taken its underside for the outside. Those of an
    /// object lead away from the middle of its base.
    pub(crate) fn turn_guesses_outward(&self, sites: &mut [Site<D>]) {
        let share = (sites.len() as f64).recip();
        let middle = self.beneath(
            sites.iter().fold([0.0; D], |sum, site| add_scaled(sum, share, site.point)),
            f64::INFINITY,
        );
        let outward = |site: &Site<D>| {
            site.normal.direction().map_or(0.0, |normal| dot(normal, sub(site.point, middle)))
        };
        if sites.iter().all(Site::has_estimated_normal)
            && sites.iter().map(outward).sum::<f64>() < 0.0
        {
            for site in sites {
                if let Normal::Estimated(direction) = &mut site.normal {
                    *direction = direction.map(|x| -x);
                }
            }
        }
    }

    /// The point of a solid's base that lies beneath one of its top, if that is lower than `height`.
    pub(crate) fn base_under(
        &self,
        top: &OrientedPoint<D>,
        height: f64,
    ) -> Option<OrientedPoint<D>> {
        let is_low_top = self.clearance(top.point) < height && dot(top.normal?, self.up) > 0.5;
        is_low_top.then(|| OrientedPoint {
            point: self.beneath(top.point, height),
            normal: Some(self.up.map(|x| -x)),
        })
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
