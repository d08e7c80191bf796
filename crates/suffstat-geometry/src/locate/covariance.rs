//! How well a fit fixes its pose.
//!
//! The Hessian alone would flatter it twice. Neighbouring points share their errors. And the map's own roughness
//! seems to hold points in place along a wall or around a can, though any other place would fit as well. So
//! errors are summed by region, and each weak direction is tried by really moving along it.

use std::f64::consts::PI;

use suffstat_numeric::upper_median;

use super::{
    fit::{Fit, Problem, in_radians},
    points::Points,
    target::MapError,
};
use crate::pose::{Twist, halves, twist};
use crate::symmetric::{Axis, Symmetric};
use crate::tuning::{
    FIRST_STRIDE, LONGEST_STEP, NEGLIGIBLE, REGIONS, STRAIGHT, STRIDE_GROWTH, TRIAL_POINTS, WEAK,
};
use crate::vector::{add_scaled, dot, norm, resized, squared_distance};
use crate::{Pose, sample};

/// The map's error in one region of the points.
#[derive(Clone, Copy)]
pub(super) struct RegionError<const D: usize> {
    pub(super) place: [f64; D],
    pub(super) error: MapError,
}

pub(super) struct Uncertainty {
    /// With turns as lengths.
    pub(super) covariance: Symmetric<6>,
    /// Motions to other poses, each with its chance.
    pub(super) others: Vec<(f64, Twist)>,
    pub(super) free_directions: usize,
}

impl Uncertainty {
    /// The rows of the covariance of a translation and a rotation vector, at the points' own origin. A wide turn about their
    /// middle swings that along an arc, so each axis is followed to a few places, as the unscented transform does.
    pub(super) fn about_origin<const D: usize>(&self, points: &Points<D>) -> Vec<Vec<f64>> {
        // The mean of their squares is 1.
        let steps = [0.5, -0.5, 1.75f64.sqrt(), -1.75f64.sqrt()];
        let along = |axis: Axis<6>| {
            steps.map(|step| (0.25, axis.direction.map(|x| x * step * axis.value.sqrt())))
        };
        let mut within = Symmetric::ZERO;
        for &i in Pose::<D>::FREEDOMS {
            Pose::<D>::FREEDOMS.iter().for_each(|&j| within.0[i][j] = self.covariance.0[i][j]);
        }
        let (middle, mut sum) = (Pose::shift(points.middle), Symmetric::ZERO);
        for (weight, motion) in
            within.axes().into_iter().flat_map(along).chain(self.others.iter().copied())
        {
            let motion = in_radians(motion, points.radius);
            let moved = middle.after(&Pose::screw(motion)).after(&middle.inverse());
            sum.add_square(weight, twist(resized(moved.translation()), halves(motion)[1]));
        }
        Pose::<D>::FREEDOMS
            .iter()
            .map(|&i| Pose::<D>::FREEDOMS.iter().map(|&j| sum.0[i][j]).collect())
            .collect()
    }
}

/// A fit, and what bounds its pose if its points do not.
pub(super) struct Assessment<'a, const D: usize> {
    pub(super) problem: Problem<'a, D>,
    pub(super) fit: &'a Fit<D>,
    /// For each region.
    pub(super) errors: &'a [RegionError<D>],
    /// The furthest that the points could be shifted and still meet the map.
    pub(super) extent: f64,
}

/// The sums over one region, in which each point has the weight of its height.
#[derive(Clone, Copy, Default)]
struct Pull {
    weight: f64,
    row: Twist,
    height: f64,
}

impl<const D: usize> Assessment<'_, D> {
    pub(super) fn uncertainty(&self) -> Uncertainty {
        let (mut covariance, mut free_directions) = (self.linear_covariance(), 0);
        let (mut heights, mut total) = (Symmetric::ZERO, f64::MIN_POSITIVE);
        for (residual, weights) in self.fit.matched() {
            heights.add_square(weights.height, residual.row);
            total += weights.height;
        }
        // The directions that leave the plane are not weak ones.
        (0..6).filter(|i| !Pose::<D>::FREEDOMS.contains(i)).for_each(|i| heights.0[i][i] = total);
        for axis in heights.axes().into_iter().filter(|axis| axis.value < WEAK * total) {
            covariance = covariance.plus(1.0, &self.try_moving(axis.direction));
            let std = covariance.along(axis.direction).sqrt();
            free_directions += usize::from(std > LONGEST_STEP * self.problem.radius);
        }
        Uncertainty { covariance, others: Vec::new(), free_directions }
    }

    /// The sandwich of Huber and White, with each region as a cluster.
    fn linear_covariance(&self) -> Symmetric<6> {
        let (Problem { probes, radius, .. }, fit) = (self.problem, self.fit);
        let prior = twist([self.extent; 3], [PI * radius; 3]).map(|most| 3.0 / most.powi(2));
        let (mut precision, mut pulls) = (Symmetric::diagonal(prior), [Pull::default(); REGIONS]);
        let matched = || {
            let all = probes.iter().zip(&fit.residuals).zip(&fit.weights);
            all.filter_map(|((probe, residual), weights)| {
                Some((probe.region, residual.as_ref()?, weights))
            })
        };
        let normal_share = (REGIONS as f64 / probes.len().min(TRIAL_POINTS) as f64).min(1.0);
        for (region, residual, weights) in matched() {
            let (pull, weight) = (&mut pulls[region], weights.on_map / weights.variance);
            pull.weight += weight;
            pull.row = add_scaled(pull.row, weight, residual.row);
            pull.height += weights.height * residual.height;
            if let Some(normals) = residual.normals {
                let weight = normal_share * weights.on_face / (2.0 * fit.scatter.tilt);
                normals.rows.into_iter().for_each(|row| precision.add_square(weight, row));
            }
        }
        let (shared, mut spread) = (self.shared_stds(&pulls), precision);
        for (region, residual, weights) in matched() {
            let weight = weights.on_map / weights.variance;
            precision.add_square(weight, residual.row);
            let own = (weights.variance - shared[region].powi(2)).max(0.0);
            spread.add_square(weight * own / weights.variance, residual.row);
        }
        for (i, j) in (0..REGIONS).flat_map(|i| (0..REGIONS).map(move |j| (i, j))) {
            let [a, b] = [self.errors[i], self.errors[j]];
            let reach = a.error.reach.powi(2) + b.error.reach.powi(2) + f64::MIN_POSITIVE;
            let alike = (-squared_distance(a.place, b.place) / reach).exp();
            let covariance =
                if i == j { shared[i].powi(2) } else { alike * a.error.std * b.error.std };
            spread.add_product(covariance, pulls[i].row, pulls[j].row);
        }
        let inverse = precision.inverse(prior.into_iter().fold(f64::MAX, f64::min));
        Symmetric::ZERO.plus(self.few_points_factor(), &spread.through(|row| inverse.times(row)))
    }

    /// Of the error that each region's points share: the map's, or more if their mean heights show more.
    fn shared_stds(&self, pulls: &[Pull; REGIONS]) -> [f64; REGIONS] {
        let pulls = pulls.iter().filter(|pull| pull.weight > 0.0);
        let (mut between, mut weight, mut count) = (0.0, f64::MIN_POSITIVE, 0.0);
        for pull in pulls {
            between += pull.height.powi(2) / pull.weight;
            (weight, count) = (weight + pull.weight, count + 1.0);
        }
        let spare = (count - Pose::<D>::FREEDOMS.len() as f64).max(1.0);
        let seen = ((between / spare - 1.0) * count / weight).max(0.0).sqrt();
        std::array::from_fn(|region| self.errors[region].error.std.max(seen))
    }

    /// A scatter that few points gave may be far too small, as Student's law says.
    fn few_points_factor(&self) -> f64 {
        let variance = upper_median(self.fit.weights.iter().map(|weights| weights.variance));
        let estimated = self.fit.scatter.excess / variance;
        1.0 + estimated * 2.0 / (self.fit.spare_count() - 2.0).max(0.1)
    }

    /// The covariance that is added by the poses along a unit direction that fit nearly as well.
    fn try_moving(&self, direction: Twist) -> Symmetric<6> {
        let (fit, radius) = (self.fit, self.problem.radius);
        // The points that resist the motion most, and others that hold the pose in the remaining directions.
        let resistance = |&index: &usize| {
            fit.residuals[index]
                .map_or(0.0, |one| fit.weights[index].height * dot(one.row, direction).powi(2))
        };
        let mut chosen: Vec<_> = (0..fit.weights.len()).collect();
        chosen.sort_by_cached_key(|index| std::cmp::Reverse(resistance(index).to_bits()));
        let others = chosen.split_off(chosen.len().min(TRIAL_POINTS / 2));
        chosen.extend(sample(&others, TRIAL_POINTS / 2));
        let probes: Vec<_> = chosen.iter().map(|&index| self.problem.probes[index]).collect();
        let trial = Problem { probes: &probes, ..self.problem };
        let here = Fit {
            residuals: chosen.iter().map(|&index| fit.residuals[index]).collect(),
            weights: chosen.iter().map(|&index| fit.weights[index]).collect(),
            ..*fit
        };
        let [shift, turn] = halves(direction).map(norm);
        let furthest = (self.extent / shift).min(0.9 * PI * radius / turn);
        let tilts: f64 =
            here.weights.iter().map(|weights| weights.normal * (turn / radius).powi(2)).sum();
        let first = FIRST_STRIDE
            / (chosen.iter().map(resistance).sum::<f64>() + tilts + NEGLIGIBLE / radius.powi(2))
                .sqrt();
        let mut added = Symmetric::ZERO;
        for sign in [1.0, -1.0] {
            added.add_square(
                0.5,
                walk(trial, &here, direction.map(|x| sign * x), first.min(furthest), furthest),
            );
        }
        added
    }
}

/// Strides along a direction until the fit is clearly worse, and returns the motion of one std that this shows.
fn walk<const D: usize>(
    problem: Problem<'_, D>,
    start: &Fit<D>,
    direction: Twist,
    first: f64,
    furthest: f64,
) -> Twist {
    let (mut motion, mut length, mut widest) = (direction.map(|x| first * x), first, [0.0; 6]);
    let (radius, mut doubt) = (problem.radius, 0.0);
    loop {
        let pose = start.pose.after(&Pose::screw(in_radians(motion, radius)));
        let fit = match length < STRAIGHT * radius {
            true => problem.at(pose, start.scatter),
            false => problem.refine_across(pose, start.scatter, direction),
        };
        // Where the map ends, it says nothing against a pose.
        let shortfall = problem
            .shortfall(&fit, start, |index| fit.is_charted(index) && start.is_charted(index));
        // One poor place may be a flaw of the map, so it takes two in a row, or one beyond all doubt.
        doubt = if shortfall.clarity() > 1.0 { doubt + shortfall.clarity() } else { 0.0 };
        if doubt > 2.0 {
            return widest;
        }
        motion = in_radians(start.pose.inverse().after(&fit.pose).twist(), radius.recip());
        let stds = (1.0 + 2.0 * (shortfall.nats - 2.0 * shortfall.std).max(0.0)).sqrt();
        if doubt == 0.0 && norm(motion) / stds > norm(widest) {
            widest = motion.map(|x| x / stds);
        }
        if length >= furthest {
            return widest;
        }
        let next = furthest.min(STRIDE_GROWTH * length);
        (motion, length) = (motion.map(|x| x * next / length), next);
    }
}
