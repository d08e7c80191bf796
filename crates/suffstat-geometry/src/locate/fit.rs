//! The likeliest pose near a start, by Gauss–Newton steps on matches that are found again and again.

use suffstat_numeric::{parallel, upper_median};

use super::{
    likelihood::{Normals, Residual, Scatter, Weights, off_map},
    points::Probe,
    target::Match,
};
use crate::Pose;
use crate::pose::{Twist, halves, twist};
use crate::symmetric::Symmetric;
use crate::tuning::{
    ANNEALING, CLEAR_NATS, CLEAR_STDS, LEAST_TILT, LONGEST_STEP, NEGLIGIBLE, REGIONS, ROUNDS,
    SETTLED,
};
use crate::vector::{add_scaled, dot, norm, squared_distance};

/// The points that one task matches.
const RUN: usize = 64;

/// Finds the match of a point, given a direction on its outer side.
pub(super) type Matcher<'a, const D: usize> =
    &'a (dyn Fn([f64; D], Option<[f64; D]>) -> Option<Match<D>> + Sync);

/// Some of the points, and a way to match them.
#[derive(Clone, Copy)]
pub(super) struct Problem<'a, const D: usize> {
    pub(super) probes: &'a [Probe<D>],
    pub(super) radius: f64,
    pub(super) matcher: Matcher<'a, D>,
}

#[derive(Clone)]
pub(super) struct Fit<const D: usize> {
    pub(super) pose: Pose<D>,
    pub(super) scatter: Scatter,
    /// One for each probe, if anything matched it,
    pub(super) residuals: Vec<Option<Residual>>,
    /// and what it counts for.
    pub(super) weights: Vec<Weights>,
}

/// By how much one fit is worse than another.
#[derive(Clone, Copy)]
pub(super) struct Shortfall {
    pub(super) nats: f64,
    /// The std of that, were they equally good. Errors of the map make even a true symmetry fit better here and worse there.
    pub(super) std: f64,
}

impl Shortfall {
    /// Beyond 1 it is clearly worse.
    pub(super) fn clarity(self) -> f64 {
        self.nats / (CLEAR_NATS + CLEAR_STDS * self.std)
    }
}

/// A twist whose turn is a length, as a twist in radians.
pub(super) fn in_radians(step: Twist, radius: f64) -> Twist {
    let [shift, turn] = halves(step);
    twist(shift, turn.map(|x| x / radius))
}

impl<const D: usize> Problem<'_, D> {
    pub(super) fn at(&self, pose: Pose<D>, scatter: Scatter) -> Fit<D> {
        let mut residuals = vec![None; self.probes.len()];
        parallel::fill(&mut residuals, RUN, |index| {
            let probe = &self.probes[index];
            let facing = probe.measured.facing().map(|way| pose.rotate(way));
            let found = (self.matcher)(pose.apply(probe.measured.point), facing)?;
            Some(Residual::new(probe, &pose, found, self.radius))
        });
        let mut fit = Fit { pose, scatter, residuals, weights: Vec::new() };
        self.weigh(&mut fit);
        fit
    }

    fn weigh(&self, fit: &mut Fit<D>) {
        let (scatter, radius) = (fit.scatter, self.radius);
        let weights = |(residual, probe): (&Option<Residual>, &Probe<D>)| match residual {
            Some(residual) => residual.weights::<D>(scatter, radius),
            None => {
                let variance = probe.variance + scatter.excess;
                Weights { likelihood: off_map(variance, radius), variance, ..Weights::default() }
            }
        };
        fit.weights.clear();
        fit.weights.extend(fit.residuals.iter().zip(self.probes).map(weights));
    }

    /// Of the pose and the scatter, with the points matched at most so many times. A wide scatter at the start
    /// draws the pose from further off.
    pub(super) fn refine(&self, pose: Pose<D>, scatter: Scatter, rounds: usize) -> Fit<D> {
        let mut fit = self.at(pose, scatter);
        for round in 1..=rounds {
            // Matching costs far more than a step, so each round takes two.
            let mut has_settled = true;
            for _ in 0..2 {
                has_settled &= self.step(&mut fit, None) & self.rescale(&mut fit);
            }
            if has_settled || round == rounds {
                break;
            }
            fit = self.at(fit.pose, fit.scatter);
        }
        fit
    }

    /// The same, but that the scatter stays, and the pose does not move along a unit direction.
    pub(super) fn refine_across(&self, pose: Pose<D>, scatter: Scatter, held: Twist) -> Fit<D> {
        let mut fit = self.at(pose, scatter);
        for _ in 0..ROUNDS {
            if self.step(&mut fit, Some(held)) {
                break;
            }
            fit = self.at(fit.pose, scatter);
        }
        fit
    }

    /// Returns whether the step was too small to matter.
    fn step(&self, fit: &mut Fit<D>, held: Option<Twist>) -> bool {
        // Along a direction that nothing fixes, the pose stays where it is.
        let damping = self.radius.powi(-2);
        let (mut precision, mut slope) = (Symmetric::diagonal([damping; 6]), [0.0; 6]);
        for (residual, weights) in fit.matched() {
            precision.add_square(weights.height, residual.row);
            slope = add_scaled(slope, weights.height * residual.height, residual.row);
            if let Some(Normals { measured, of_map, rows }) = residual.normals {
                for (k, row) in rows.into_iter().enumerate() {
                    precision.add_square(weights.normal, row);
                    slope = add_scaled(slope, weights.normal * (of_map[k] - measured[k]), row);
                }
            }
        }
        let covariance = precision.inverse(damping);
        let mut step = covariance.times(slope).map(|x| -x);
        if let Some(held) = held {
            let excess = dot(step, held) / covariance.along(held);
            step = add_scaled(step, -excess, covariance.times(held));
        }
        let step = step.map(|x| x * (LONGEST_STEP * self.radius / norm(step)).min(1.0));
        fit.pose = fit.pose.after(&Pose::screw(in_radians(step, self.radius)));
        fit.residuals.iter_mut().flatten().for_each(|residual| residual.advance(step));
        self.weigh(fit);
        // The pose is known no better than by one point of each region.
        precision.along(step) < SETTLED * (self.probes.len() as f64 / REGIONS as f64).max(1.0)
    }

    /// A step of Fisher's scoring for the scatter. Returns whether it was too small to matter.
    fn rescale(&self, fit: &mut Fit<D>) -> bool {
        let spare = fit.spare_share();
        let (mut score, mut information) = (0.0, f64::MIN_POSITIVE);
        let (mut tilts, mut components) = (0.0, NEGLIGIBLE);
        for (residual, weights) in fit.matched() {
            let misfit = weights.height * residual.height.powi(2) / spare;
            score += (misfit - weights.on_map) / weights.variance;
            information += weights.on_map / weights.variance.powi(2);
            if let Some(Normals { measured, of_map, .. }) = residual.normals {
                tilts += weights.normal * squared_distance(measured, of_map);
                components += weights.on_face * (D - 1) as f64;
            }
        }
        let (old, least) = (fit.scatter, fit.least_variance());
        // A scatter that shrank at once would drop the few points that are still on their way.
        let slowest = ANNEALING * (least + old.excess) - least;
        let excess =
            (old.excess + score / information).max(slowest).clamp(0.0, self.radius.powi(2));
        let tilt = (old.tilt * tilts
            / (components + fit.spare_count().min(0.0)).max(0.5 * components))
        .max(ANNEALING * old.tilt);
        fit.scatter = Scatter { excess, tilt: tilt.clamp(LEAST_TILT.powi(2), 1.0) };
        self.weigh(fit);
        (excess - old.excess).abs() < SETTLED * (least + old.excess)
    }

    /// Of a fit against a `better` one, over the points that `count`.
    pub(super) fn shortfall(
        &self,
        fit: &Fit<D>,
        better: &Fit<D>,
        counts: impl Fn(usize) -> bool,
    ) -> Shortfall {
        let mut regions = [0.0; REGIONS];
        for (index, probe) in self.probes.iter().enumerate().filter(|&(index, _)| counts(index)) {
            regions[probe.region] +=
                (better.weights[index].likelihood / fit.weights[index].likelihood).ln();
        }
        // The regions that fit worse may hold the real difference, so those that fit better speak for both.
        let variance: f64 = regions.iter().map(|nats| 2.0 * nats.min(0.0).powi(2)).sum();
        Shortfall {
            nats: regions.iter().sum::<f64>() + fit.sharpness() - better.sharpness(),
            std: variance.sqrt(),
        }
    }
}

impl<const D: usize> Fit<D> {
    pub(super) fn matched(&self) -> impl Iterator<Item = (&Residual, &Weights)> {
        let pairs = self.residuals.iter().zip(&self.weights);
        pairs.filter_map(|(residual, weights)| Some((residual.as_ref()?, weights)))
    }

    /// The negative log likelihood, with the pose integrated out.
    pub(super) fn cost(&self) -> f64 {
        -self.weights.iter().map(|weights| weights.likelihood.ln()).sum::<f64>() + self.sharpness()
    }

    /// Any pose can meet a few points exactly. The less the scatter, the smaller the share of all poses that do.
    fn sharpness(&self) -> f64 {
        -0.5 * Pose::<D>::FREEDOMS.len().min(self.weights.len() - 1) as f64
            * (self.least_variance() + self.scatter.excess).ln()
    }

    pub(super) fn is_on_map(&self, index: usize) -> bool {
        self.weights[index].on_map > 0.5 && self.is_charted(index)
    }

    pub(super) fn is_charted(&self, index: usize) -> bool {
        self.residuals[index].is_some_and(|residual| residual.is_charted(self.scatter))
    }

    pub(super) fn on_map(&self) -> impl Iterator<Item = usize> + Clone {
        (0..self.weights.len()).filter(|&index| self.is_on_map(index))
    }

    pub(super) fn share_on_map(&self) -> f64 {
        self.on_map().count() as f64 / self.weights.len() as f64
    }

    /// The typical std of a height on the map.
    pub(super) fn scatter_std(&self) -> f64 {
        upper_median(self.on_map().map(|index| self.weights[index].variance)).sqrt()
    }

    /// The heights on the map, less those that the pose uses up.
    pub(super) fn spare_count(&self) -> f64 {
        self.weights.iter().map(|weights| weights.on_map).sum::<f64>()
            - Pose::<D>::FREEDOMS.len() as f64
    }

    fn spare_share(&self) -> f64 {
        // Normals use up some of the pose too.
        let spare = self
            .spare_count()
            .max(self.weights.iter().map(|weights| weights.on_face).sum())
            .max(1.0);
        spare / (spare + Pose::<D>::FREEDOMS.len() as f64)
    }

    /// The least that is known beforehand of any height.
    fn least_variance(&self) -> f64 {
        let least = self.weights.iter().map(|weights| weights.variance).fold(f64::MAX, f64::min);
        (least - self.scatter.excess).max(f64::MIN_POSITIVE)
    }
}
