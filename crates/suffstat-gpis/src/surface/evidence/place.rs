//! Where a hit lies, and how a later reading lies to it.

use suffstat_geometry::{
    Foot, Ray,
    tuning::{GRAZING, NOISE_BAND, SAME_FACE, WIDEST_GAP},
    vector::{add_scaled, distance, dot, norm, rejection, sub, unit},
};

use super::log::Measurement;
use crate::surface::{
    process::Normal,
    tuning::{PASS_DEPTH, PATCH_GAPS, PATCH_SLOPE},
};

#[derive(Clone, Copy, Debug)]
pub(crate) struct Place<const D: usize> {
    /// The mean of the contacts that are taken as one hit.
    pub(crate) point: [f64; D],
    pub(crate) normal: Normal<D>,
    pub(crate) noise_std: f64,
    /// The spacing of the hits around it.
    pub(crate) gap: f64,
}

/// What one move of a probe says of a hit's patch.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum PatchVote {
    Match,
    Cross,
}

/// Where a point lies from a hit that faces as it does.
pub(super) struct Offset {
    height: f64,
    aside: f64,
    pub(super) is_on_sheet: bool,
}

impl<const D: usize> Place<D> {
    pub(super) fn patch_radius(&self) -> f64 {
        PATCH_GAPS * self.gap
    }

    /// Whether a ray went through the place of one of its contacts, and on. A ray that skims a wall goes on
    /// too, but ends in the same plane, and not very far off.
    pub(super) fn is_passed(&self, contact: [f64; D], ray: &Ray<D>) -> bool {
        let beyond = sub(ray.end, contact);
        let depth = self
            .normal
            .direction()
            .map_or(norm(beyond), |normal| dot(beyond, normal).hypot(PATCH_SLOPE * norm(beyond)));
        depth > PASS_DEPTH * self.noise_std && ray.distance(contact) <= self.noise_std
    }

    /// How far a point of its own sheet can lie off their common tangent plane. Half as much is known of that
    /// plane with one normal as with two.
    fn allowance(&self, aside: f64, normals: u8) -> f64 {
        let relief = PATCH_SLOPE * aside * 2.0 / f64::from(normals);
        NOISE_BAND * relief.hypot(2f64.sqrt() * self.noise_std)
    }

    pub(super) fn offset(&self, point: [f64; D], normal: Normal<D>) -> Option<Offset> {
        let own = self.normal.direction()?;
        let (normal, normals) = match normal {
            // On any circle, a chord is at right angles to the mean of the normals at its ends.
            Normal::Measured(new) if dot(new, own) > SAME_FACE => {
                (unit(add_scaled(own, 1.0, new))?, 2)
            }
            Normal::Estimated(side) if dot(side, own) > GRAZING => (own, 1),
            _ => return None,
        };
        let way = sub(point, self.point);
        let (height, aside) = (dot(way, normal).abs(), norm(rejection(way, normal)));
        Some(Offset { height, aside, is_on_sheet: height <= self.allowance(aside, normals) })
    }

    /// Whether another hit is on the same sheet, or round a convex edge from it. The floor under a thing is neither.
    pub(super) fn is_joined_to(&self, other: &Self) -> bool {
        let is_behind = |one: &Self, point| {
            one.normal.direction().is_some_and(|normal| dot(sub(point, one.point), normal) <= 0.0)
        };
        match self.offset(other.point, other.normal) {
            Some(offset) if offset.is_on_sheet => true,
            _ => is_behind(self, other.point) && is_behind(other, self.point),
        }
    }

    pub(super) fn patch_vote(&self, reading: &Measurement<D>) -> Option<PatchVote> {
        let radius = self.patch_radius();
        match reading.contact.and_then(|site| self.offset(site.point, site.normal)) {
            Some(Offset { is_on_sheet: true, aside, .. }) => {
                (aside <= radius).then_some(PatchVote::Match)
            }
            Some(Offset { height, aside, .. })
                if aside <= radius && height <= WIDEST_GAP * radius =>
            {
                Some(PatchVote::Cross)
            }
            _ => self.is_pierced(&reading.ray).then_some(PatchVote::Cross),
        }
    }

    fn is_pierced(&self, ray: &Ray<D>) -> bool {
        let Some(normal) = self.normal.direction() else { return false };
        let plane = Foot { point: self.point, normal, slope: 1.0 };
        let [start, end] = [ray.origin, ray.end].map(|point| plane.height(point).abs());
        plane.crossing(ray).map(|crossing| distance(crossing, self.point)).is_some_and(|aside| {
            start + end >= GRAZING * ray.length()
                && aside <= self.patch_radius()
                && start.min(end) > self.allowance(aside, 1)
        })
    }
}
