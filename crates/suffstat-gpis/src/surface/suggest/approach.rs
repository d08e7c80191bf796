//! A straight way to a place on the surface, through no solid.

use super::{
    access::{Access, exit},
    candidate::Candidate,
};
use crate::{
    Surface,
    vector::{add_scaled, dot, norm, squared_distance, sub, unit},
};

/// The shortest and longest steps along a way, as shares of the domain's diagonal.
const STEPS: [f64; 2] = [0.002, 0.03];
/// The shortest approach, as a share of the domain's diagonal.
const SHORTEST: f64 = 0.01;
/// A contact is in the way within this many noise deviations of it.
const GRAZE: f64 = 3.0;
/// Directions at a greater cosine than this, 25° apart, meet the same obstacles.
const SAME_WAY: f64 = 0.9;
/// A line within this share of a place's reach was aimed at it.
const AIMED: f64 = 0.5;
/// The candidates that are asked whether they lie in a room.
const POLLED: usize = 15;

pub(super) struct Approach<const D: usize> {
    pub(super) start: [f64; D],
    pub(super) direction: [f64; D],
}

/// Finds approaches to one surface.
pub(super) struct Planner<'a, const D: usize> {
    surface: &'a Surface<D>,
    access: &'a Access<D>,
    /// Most of the surface cannot be reached from outside, so the probe must be within it.
    is_indoors: bool,
}

impl<'a, const D: usize> Planner<'a, D> {
    pub(super) fn new(
        surface: &'a Surface<D>,
        access: &'a Access<D>,
        candidates: &[Candidate<D>],
    ) -> Self {
        let outdoors = Planner { surface, access: &Access::default(), is_indoors: false };
        let polled = candidates.iter().step_by(candidates.len().div_ceil(POLLED).max(1));
        let half = polled.len().div_ceil(2);
        let open = polled.filter(|candidate| outdoors.approach(candidate).is_some()).take(half);
        Self { surface, access, is_indoors: open.count() < half }
    }

    /// The most nearly head-on approach that is clear.
    pub(super) fn approach(&self, to: &Candidate<D>) -> Option<Approach<D>> {
        let domain = &self.surface.domain;
        let shortest = SHORTEST * domain.diagonal();
        let mut untried =
            self.access.directions(to.normal).filter(|&way| !self.surface.was_tried(to, way));
        untried.find_map(|direction| {
            let back = direction.map(|x| -x);
            let way_out = exit(domain, to.point, back).max(shortest);
            let length = match self.surface.first_obstacle(to, back, way_out) {
                None => way_out,
                Some(range) if self.is_indoors && range > 2.0 * shortest => 0.5 * range,
                Some(_) => return None,
            };
            let start = add_scaled(to.point, length.min(self.access.room(to.point, back)), back);
            Some(Approach { start, direction })
        })
    }
}

impl<const D: usize> Surface<D> {
    /// Whether a live map's probe has lately aimed this way at a candidate. It was stopped short, or missed.
    fn was_tried(&self, at: &Candidate<D>, direction: [f64; D]) -> bool {
        let mut trials = self.engine.atlas().into_iter().flat_map(|atlas| atlas.recent_trials());
        trials.any(|trial| {
            let way = sub(at.point, trial.ray.end);
            unit(sub(trial.ray.end, trial.ray.origin)).is_some_and(|ahead| {
                let aside = add_scaled(way, -dot(way, ahead), ahead);
                dot(ahead, direction) > SAME_WAY && norm(aside) < AIMED * at.reach
            })
        })
    }

    /// The range of the first thing met in backing away from a candidate, up to `length`.
    fn first_obstacle(&self, from: &Candidate<D>, back: [f64; D], length: f64) -> Option<f64> {
        let [shortest, longest] = STEPS.map(|share| share * self.domain.diagonal());
        if let Some(atlas) = self.engine.atlas() {
            let origin = add_scaled(from.point, GRAZE * self.parameters().noise_std, back);
            return atlas
                .first_crossing(origin, back)
                .map(|foot| norm(sub(foot.point, from.point)));
        }
        let mut range = shortest;
        while range < length {
            let place = add_scaled(from.point, range, back);
            if self.check(place, 0).is_err() {
                break;
            }
            let height = self.value(place) / from.slope;
            if height < 0.0 {
                return Some(range);
            }
            // The field is only roughly a distance.
            range += (0.5 * height).clamp(shortest, longest);
        }
        self.first_contact(from, back)
    }

    /// A contact stops a probe even if the fit passed over it.
    fn first_contact(&self, from: &Candidate<D>, back: [f64; D]) -> Option<f64> {
        let graze = GRAZE * self.parameters().noise_std / from.slope;
        let range = |point| {
            let way = sub(point, from.point);
            let along = dot(way, back);
            let is_raised = dot(way, from.normal) > 2.0 * graze + from.std / from.slope;
            let is_on_way = squared_distance(way, back.map(|x| along * x)) < graze * graze;
            (is_raised && is_on_way).then(|| norm(way))
        };
        let contacts = self.samples().filter(|site| site.value == 0.0);
        contacts.filter_map(|site| range(site.point)).min_by(f64::total_cmp)
    }
}
