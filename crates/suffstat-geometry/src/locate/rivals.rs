//! The other poses that fit nearly as well as the best, and what they add to its covariance.

use super::{
    covariance::Uncertainty,
    fit::{Fit, Problem, in_radians},
    search::Search,
    target::Target,
};
use crate::pose::Twist;
use crate::tuning::{CLEAR_NATS, CLEAR_STDS, GOLDEN_SECTION, LEAST_PART, SAMPLE};
use crate::vector::{dot, norm};
use crate::{Pose, sample};

pub(super) struct Rivals<'a, const D: usize> {
    pub(super) target: &'a dyn Target<D>,
    pub(super) search: &'a Search<D>,
    /// All the points, to which each rival was fitted,
    pub(super) all: Problem<'a, D>,
    /// and a sample of them.
    pub(super) few: Problem<'a, D>,
    pub(super) best: &'a Fit<D>,
}

/// A rival that is a pose of its own.
pub(super) struct Rival<'a, const D: usize> {
    pub(super) fit: &'a Fit<D>,
    pub(super) nats: f64,
    pub(super) is_symmetry: bool,
}

impl<const D: usize> Rivals<'_, D> {
    /// Each of the `fits` widens the uncertainty, unless the map is symmetric, and so the same from both poses.
    pub(super) fn sort_out<'b>(
        &self,
        fits: &[&'b Fit<D>],
        uncertainty: &mut Uncertainty,
    ) -> Vec<Rival<'b, D>> {
        let (best, radius, mut listed) = (self.best, self.all.radius, Vec::<Rival<'b, D>>::new());
        let (mut others, mut total) = (Vec::new(), 1.0);
        for &fit in fits {
            let (way, shortfall) =
                (motion(best, fit, radius), self.all.shortfall(fit, best, |_| true));
            let is_symmetry = self.is_symmetry(&fit.pose);
            // A can is symmetric at every angle, and its spin is then unknown.
            let is_continuous = is_symmetry && self.is_symmetry(&part_way(best, way, radius));
            let weight = (-CLEAR_NATS * shortfall.clarity().max(0.0)).exp();
            total += weight;
            others.extend((!is_symmetry || is_continuous).then_some((weight, way)));
            let is_same = |old: &Fit<D>| {
                old.pose.gap(&fit.pose, radius) <= 0.5 * self.search.resolution()
                    || uncertainty.free_directions > 0 && self.are_joined(old, fit)
            };
            if !is_continuous && !is_same(best) && !listed.iter().any(|old| is_same(old.fit)) {
                listed.push(Rival { fit, nats: shortfall.nats, is_symmetry });
            }
        }
        // So few points fit more poses than a search can list.
        let is_sparse = best.spare_count() < Pose::<D>::FREEDOMS.len() as f64;
        for (weight, way) in others {
            uncertainty.others.push((weight / total, way));
            let size = if is_sparse { weight / total * dot(way, way) / D as f64 } else { 0.0 };
            Pose::<D>::FREEDOMS.iter().for_each(|&i| uncertainty.covariance.0[i][i] += size);
        }
        listed
    }

    /// Whether a pose on the way between two fits as well as they do.
    fn are_joined(&self, from: &Fit<D>, to: &Fit<D>) -> bool {
        let (few, way) = (self.few, motion(from, to, self.few.radius));
        let between = few.refine_across(
            part_way(from, way, few.radius),
            to.scatter,
            way.map(|x| x / norm(way)),
        );
        few.shortfall(&between, &few.at(to.pose, to.scatter), |_| true).clarity() <= 1.0
    }

    /// Whether the motion from the best pose to this one takes the map onto itself, to within the points' scatter.
    fn is_symmetry(&self, pose: &Pose<D>) -> bool {
        let (motion, tolerance) =
            (pose.after(&self.best.pose.inverse()), CLEAR_STDS * self.best.scatter_std());
        let seats = sample(&self.search.seats, SAMPLE);
        let mut strays = seats.iter().filter(|seat| {
            let found = self.target.fine(motion.apply(seat.surfel.foot.point), None);
            found.is_none_or(|found| found.height.hypot(found.doubt) - seat.beyond > tolerance)
        });
        // On an exact part, one small hole is a key. A measured map has flaws of that size.
        let flaws =
            if self.target.noise_std() > 0.0 { LEAST_PART * seats.len() as f64 } else { 0.0 };
        strays.nth(flaws as usize).is_none()
    }
}

/// With its turn as a length.
fn motion<const D: usize>(from: &Fit<D>, to: &Fit<D>, radius: f64) -> Twist {
    in_radians(from.pose.inverse().after(&to.pose).twist(), radius.recip())
}

fn part_way<const D: usize>(from: &Fit<D>, way: Twist, radius: f64) -> Pose<D> {
    from.pose.after(&Pose::screw(in_radians(way.map(|x| GOLDEN_SECTION * x), radius)))
}
