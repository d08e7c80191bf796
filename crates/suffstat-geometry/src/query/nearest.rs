//! The nearest point of a surface.

use super::zero_set::ZeroSet;
use crate::tuning::{MAX_STEPS, PARALLEL};
use crate::vector::{add_scaled, distance, dot, norm, sub, unit};
use crate::{Foot, Surfel};

/// The point of a surface that is nearest to some other.
#[derive(Clone, Copy, Debug)]
pub struct Nearest<const D: usize> {
    /// That point.
    pub foot: Foot<D>,
    /// Not negative.
    pub distance: f64,
    /// The direction from the foot to the other point, unless the normal gives that line better, as it
    /// does close to a smooth surface.
    pub away: Option<[f64; D]>,
}

impl<const D: usize> ZeroSet<'_, D> {
    /// Slides toward the point from each near surfel that could lead to a nearer part than the best so
    /// far. `None` if there is no surface.
    pub fn nearest(&self, to: [f64; D]) -> Option<Nearest<D>> {
        let mut best: Option<Nearest<D>> = None;
        for surfel in self.surfels.nearest(to).into_iter().flatten() {
            let Surfel { foot: centre, reach } = surfel;
            let is_searched = |foot: &Foot<D>| {
                dot(foot.normal, centre.normal) > PARALLEL
                    && distance(foot.point, centre.point) < reach
            };
            if best
                .is_some_and(|best| is_searched(&best.foot) || surfel.distance(to) >= best.distance)
            {
                continue;
            }
            let start = self.project(centre.point, reach).unwrap_or(centre);
            let foot = self.slide(start, to, reach);
            let (distance, along) = (distance(foot.point, to), foot.along(to));
            if best.is_none_or(|best| distance < best.distance) {
                let is_square = dot(along, along) <= 4.0 * self.surfels.tolerance() * distance;
                let away = unit(sub(to, foot.point)).filter(|_| distance > reach || !is_square);
                best = Some(Nearest { foot, distance, away });
            }
        }
        best
    }

    /// Gradient descent of the distance along the surface, with secant steps in a trust region.
    fn slide(&self, mut foot: Foot<D>, to: [f64; D], reach: f64) -> Foot<D> {
        let (mut rate, mut stride) = (1.0, 0.5 * reach);
        for _ in 0..MAX_STEPS {
            let (along, gap) = (foot.along(to), distance(foot.point, to));
            let step = stride.min(rate * norm(along));
            // On a plane, the full step gains its square over twice the distance.
            if step * norm(along) <= 2.0 * self.surfels.tolerance() * gap {
                break;
            }
            let next =
                self.project(add_scaled(foot.point, step / norm(along), along), reach.max(step));
            let Some(next) = next.filter(|next| distance(next.point, to) < gap) else {
                stride = 0.25 * step;
                continue;
            };
            let moved = sub(next.point, foot.point);
            let bend = dot(moved, sub(along, next.along(to)));
            rate = if bend > 0.0 { dot(moved, moved) / bend } else { 4.0 * rate };
            (foot, stride) = (next, stride.max(2.0 * step));
        }
        foot
    }
}
