//! Points of an atlas's surface: the nearest to a point, and the first along a line.
//!
//! Only surface among the contacts counts, and not the edge of what is unseen.

use super::{Atlas, field::Around, tree::Hull};
use crate::{
    surface::distance::Foot,
    vector::{add_scaled, dot, norm, squared_distance, sub, unit},
};

/// A point is on the surface within this share of the noise.
const ON_SURFACE: f64 = 0.02;
const NEWTON_STEPS: usize = 6;
const SLIDES: usize = 5;
/// The most steps along a line.
const MAX_STEPS: usize = 10_000;

impl<const D: usize> Atlas<D> {
    /// Whether contacts vouch for this point of the level set: it lies at one, or between some and no
    /// ray has passed just behind it.
    fn vouches_for(&self, foot: &Foot<D>, around: &Around<'_, D>) -> bool {
        let mut near = around.iter().flatten();
        let behind = || add_scaled(foot.point, -self.cell(), foot.normal);
        near.clone().any(|near| near.squared_distance <= self.cluster_radius().powi(2))
            || near.any(|near| near.squared_distance <= near.entry.marks.reach.powi(2))
                && !self.swept.contains(behind())
    }

    /// Newton's method along the gradient, in steps of at most `stride`.
    fn project(&self, mut point: [f64; D], stride: f64) -> Option<Foot<D>> {
        for _ in 0..NEWTON_STEPS {
            let around = self.around(point);
            let jet = self.jet_among(point, &around);
            let (normal, slope) = (unit(jet.gradient)?, norm(jet.gradient));
            let height = (jet.value / slope).clamp(-stride, stride);
            point = add_scaled(point, -height, normal);
            // The error of a step is of the order of its square over the size of the features.
            if height * height <= ON_SURFACE * self.noise_std() * stride {
                let foot = Foot { point, normal, slope };
                return self.vouches_for(&foot, &around).then_some(foot);
            }
        }
        None
    }

    fn foot_among(&self, to: [f64; D], around: &Around<'_, D>) -> Option<Foot<D>> {
        let distance = |foot: &Foot<D>| squared_distance(foot.point, to).sqrt();
        let mut best: Option<Foot<D>> = None;
        for entry in around.iter().flatten().map(|near| near.entry) {
            let (Some(chart), reach) = (&entry.item.chart, entry.marks.reach) else { continue };
            let mut foot = Foot { point: chart.point, normal: chart.normal, slope: 1.0 };
            if let Some(best) = &best {
                let is_searched = dot(best.normal, foot.normal) > 0.9
                    && squared_distance(best.point, foot.point) < reach * reach;
                if is_searched || distance(&foot) - 0.5 * reach > distance(best) {
                    continue;
                }
            }
            let projected = self.project(foot.point, reach).unwrap_or(foot);
            // The field may pass over a small thing, which several contacts have nevertheless found.
            let stands_out = entry.item.cluster.site.weight >= 2.0
                && squared_distance(projected.point, foot.point) > self.cluster_radius().powi(2);
            if stands_out && best.is_none_or(|best| distance(&foot) < distance(&best)) {
                best = Some(foot);
            }
            foot = projected;
            let mut stride = 0.5 * reach;
            for _ in 0..SLIDES {
                let way = sub(to, foot.point);
                let pull = add_scaled(way, -dot(way, foot.normal), foot.normal);
                let step = norm(pull).min(stride);
                // The most that a step can gain, which it does on a plane.
                if step * norm(pull) <= 10.0 * ON_SURFACE * self.noise_std() * norm(way) {
                    break;
                }
                let next = self.project(add_scaled(foot.point, step / norm(pull), pull), reach);
                match next.filter(|next| distance(next) < distance(&foot)) {
                    Some(next) => foot = next,
                    None => stride = 0.35 * step,
                }
            }
            if best.is_none_or(|best| distance(&foot) < distance(&best)) {
                best = Some(foot);
            }
        }
        best
    }

    pub(in crate::surface) fn nearest_foot(&self, to: [f64; D]) -> Option<Foot<D>> {
        self.foot_among(to, &self.around(to))
    }

    /// Negative inside. Far from the contacts the field is a guess, which a ray overrules if the point is
    /// also in front of the nearest surface.
    fn side(&self, point: [f64; D], foot: &Foot<D>, around: &Around<'_, D>) -> f64 {
        let height = dot(sub(point, foot.point), foot.normal);
        let value = self.jet_among(point, around).value;
        if value < 0.0 && height > 0.0 && self.swept.contains(point) { height } else { value }
    }

    /// Infinite if there is no surface.
    pub(in crate::surface) fn signed_distance(&self, point: [f64; D]) -> f64 {
        let around = self.around(point);
        self.foot_among(point, &around).map_or(f64::INFINITY, |foot| {
            squared_distance(foot.point, point).sqrt().copysign(self.side(point, &foot, &around))
        })
    }

    /// The first range from `start` on at which the line is within a cluster's reach, and that reach.
    fn next_reached(&self, origin: [f64; D], ahead: [f64; D], start: f64) -> Option<[f64; 2]> {
        let mut first: Option<[f64; 2]> = None;
        let bound =
            |hull: &Hull<D>| hull.entry_of_line(origin, ahead, start).unwrap_or(f64::INFINITY);
        self.pages.search(f64::MAX, bound, |entry, cutoff| {
            let (way, reach) = (sub(entry.key.point, origin), entry.marks.reach);
            let along = dot(way, ahead);
            let aside = add_scaled(way, -along, ahead);
            let half_chord = (reach * reach - dot(aside, aside)).sqrt();
            let found = [start.max(along - half_chord), reach];
            if along + half_chord > start && first.is_none_or(|first| found < first) {
                (first, *cutoff) = (Some(found), found[0]);
            }
        });
        first
    }

    /// Where the line from `origin` along the unit vector `ahead` first meets surface, from either side.
    pub(in crate::surface) fn first_crossing(
        &self,
        origin: [f64; D],
        ahead: [f64; D],
    ) -> Option<Foot<D>> {
        let value = |range: f64| self.jet(add_scaled(origin, range, ahead)).value;
        let mut last = [0.0, value(0.0)];
        for _ in 0..MAX_STEPS {
            let [range, reach] = self.next_reached(origin, ahead, last[0])?;
            if range > last[0] {
                last = [range, value(range)];
            }
            let range = range + last[1].abs().min(0.5 * reach).max(self.noise_std());
            let next = [range, value(range)];
            if (last[1] > 0.0) != (next[1] > 0.0) {
                let mut ends = [last, next];
                let between = |[a, b]: [[f64; 2]; 2]| a[0] + (b[0] - a[0]) * a[1] / (a[1] - b[1]);
                for _ in 0..3 {
                    let inner = [between(ends), value(between(ends))];
                    ends[usize::from((inner[1] > 0.0) != (last[1] > 0.0))] = inner;
                }
                let point = add_scaled(origin, between(ends), ahead);
                let around = self.around(point);
                let gradient = self.jet_among(point, &around).gradient;
                let foot =
                    unit(gradient).map(|normal| Foot { point, normal, slope: norm(gradient) });
                if let Some(foot) = foot.filter(|foot| self.vouches_for(foot, &around)) {
                    return Some(foot);
                }
            }
            last = next;
        }
        None
    }
}
