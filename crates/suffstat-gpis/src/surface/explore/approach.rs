//! A straight way to a place on the surface, through no solid.

use suffstat_geometry::{
    Line, Ray,
    tuning::{NOISE_BAND, PARALLEL, POLL},
    vector::{distance, dot},
};

use super::{access::Access, candidate::Candidate};
use crate::surface::{
    posterior::Surface,
    tuning::{BALL_STEP, BAND, LEAVING, SAME_PLACE, SHORTEST_APPROACH},
};

pub(crate) struct Approach<const D: usize> {
    pub(crate) start: [f64; D],
    pub(crate) direction: [f64; D],
}

/// Finds approaches to one surface.
pub(crate) struct Planner<'a, const D: usize> {
    surface: &'a Surface<D>,
    access: &'a Access<D>,
    /// Most of the surface cannot be reached from outside, so the probe must be within it.
    is_indoors: bool,
}

impl<'a, const D: usize> Planner<'a, D> {
    pub(crate) fn new(
        surface: &'a Surface<D>,
        access: &'a Access<D>,
        candidates: &[Candidate<D>],
    ) -> Self {
        let outdoors = Planner { surface, access: &Access::default(), is_indoors: false };
        let polled = candidates.iter().step_by(candidates.len().div_ceil(POLL).max(1));
        let half = polled.len().div_ceil(2);
        let open = polled.filter(|candidate| outdoors.approach(candidate).is_some()).take(half);
        Self { surface, access, is_indoors: open.count() < half }
    }

    /// The most nearly head-on approach that is clear, and has not been tried.
    pub(crate) fn approach(&self, to: &Candidate<D>) -> Option<Approach<D>> {
        let (point, domain) = (to.foot.point, self.surface.domain.bounds);
        let (shortest, near) =
            (SHORTEST_APPROACH * domain.diagonal(), SAME_PLACE * to.correlation_length);
        // A ray that was aimed at the place was stopped short, missed, or left its clearance as it was.
        let rays = self.surface.free_space.beams.iter().map(|beam| beam.ray);
        let failed = rays.filter(|ray| !to.follows_std || distance(ray.end, point) > near);
        let failed: Vec<_> =
            failed.filter_map(|ray| ray.line()).filter(|line| line.aside(point) < near).collect();
        let is_untried =
            |&way: &[f64; D]| failed.iter().all(|line| dot(line.direction, way) <= PARALLEL);
        self.access.directions(to.foot.normal).filter(is_untried).find_map(|direction| {
            let back = Line { origin: point, direction: direction.map(|x| -x) };
            let way_out = domain
                .stretch(back, 0.0)
                .map_or(0.0, |inside| inside.exit)
                .max(shortest)
                .max(4.0 * self.access.ball_radius());
            let length = match self.first_obstacle(to, back, way_out) {
                None => way_out,
                Some(range) if self.is_indoors && range > 2.0 * shortest => 0.5 * range,
                Some(_) => return None,
            };
            let length = length.min(self.access.room(back));
            self.has_room(to, back, length).then(|| Approach { start: back.at(length), direction })
        })
    }

    /// Whether the probe's ball can back away so far. Once it has left the surface, it also keeps clear by as
    /// much as that surface is in doubt.
    fn has_room(&self, from: &Candidate<D>, back: Line<D>, length: f64) -> bool {
        let (radius, cosine) = (self.access.ball_radius(), dot(back.direction, from.foot.normal));
        if radius == 0.0 {
            return true;
        }
        let (touching, doubt) = (radius / cosine, BAND * from.std / from.foot.slope);
        let mut range = touching;
        while range < length {
            let margin = doubt.min(LEAVING * cosine * (range - touching));
            let spare =
                self.surface.clearance(back.at(range)) - radius - margin + BALL_STEP * radius;
            if spare < 0.0 {
                return false;
            }
            range += (0.5 * spare).max(BALL_STEP * radius);
        }
        touching < length && self.access.is_above_floor(back.at(touching))
    }

    /// The range of the first thing met in backing away from a candidate. A contact stops a probe even
    /// if the field passed over it.
    fn first_obstacle(&self, from: &Candidate<D>, back: Line<D>, length: f64) -> Option<f64> {
        let (surface, foot) = (self.surface, from.foot);
        let (zero_set, graze) =
            (surface.zero_set(), NOISE_BAND * surface.parameters().noise_std / foot.slope);
        // The way begins clear of the surface itself, however exact the contacts.
        let start = back.beyond(graze.max(NOISE_BAND * zero_set.surfels.tolerance()));
        if let Some(met) = surface.support.first_barrier(zero_set.field, start) {
            return Some(distance(met.point, foot.point));
        }
        let mut ranges = Vec::new();
        surface.support.contacts_along(Ray::new(back.origin, back.at(length)), &mut |contact| {
            let is_raised = foot.height(contact) > 2.0 * graze + from.std / foot.slope;
            ranges.extend(
                (is_raised && back.aside(contact) < graze).then(|| distance(contact, foot.point)),
            );
        });
        ranges.into_iter().reduce(f64::min)
    }
}
