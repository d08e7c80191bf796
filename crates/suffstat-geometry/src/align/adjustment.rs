//! The likeliest poses of all groups together, by Gauss–Newton steps on gaps that are measured again and again.

use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;
use suffstat_numeric::{parallel, quantile, upper_median};

use super::{
    links::{Gap, Link},
    system::{System, inner},
    view::View,
};
use crate::Pose;
use crate::pose::{Twist, leverage, twist};
use crate::symmetric::Symmetric;
use crate::tuning::{
    ANNEALING, COINCIDENT, MAX_STEPS, NOISE_BAND, OFF_MAP, PARTNERS, PROBES, SETTLED,
    STD_PER_MEDIAN, STILL_OPEN, TAILS,
};
use crate::vector::{add_scaled, dot, rejection};

/// How far each group's pose may be off: the std of each component of its error.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct PoseNoise {
    /// Of the sensor's position.
    pub shift: f64,
    /// Of its angle, in radians.
    pub turn: f64,
}

pub(super) struct Adjustment<'a, const D: usize> {
    views: &'a [View<D>],
    /// From each view's frame to the world's.
    pub(super) poses: Vec<Pose<D>>,
    pub(super) noise: PoseNoise,
    /// Whether each group may move.
    pub(super) is_free: Vec<bool>,
    /// The usual distance of a point from its pivot.
    pub(super) lever: f64,
}

/// The problem, linearised at some poses.
struct Linearised {
    gaps: Vec<Gap>,
    weights: Vec<f64>,
    /// Each group's motion so far, and the precision of its prior.
    motions: Vec<Twist>,
    priors: Vec<Twist>,
    system: System,
    is_annealed: bool,
}

impl<'a, const D: usize> Adjustment<'a, D> {
    /// At the given poses.
    pub(super) fn new(views: &'a [View<D>], lever: f64) -> Self {
        Self {
            views,
            poses: views.iter().map(|view| Pose::shift(view.pivot)).collect(),
            noise: PoseNoise::default(),
            is_free: vec![true; views.len()],
            lever,
        }
    }

    pub(super) fn gaps(&self, links: &[Link]) -> Vec<Option<Gap>> {
        parallel::map(links, |link| link.gap(self.views, &self.poses))
    }

    /// With `is_estimating`, the noise is found too, by MacKay's rule.
    pub(super) fn settle(&mut self, links: &[Link], is_estimating: bool) {
        // The first steps heed wide gaps, so that a floor which fits does not hold a wall that is far off.
        let mut breadths: Vec<_> = self
            .each_group(&self.gaps(links).into_iter().flatten().collect::<Vec<_>>(), |gaps| {
                quantile(gaps.iter().map(|gap| gap.height.powi(2)), 1.0 - OFF_MAP)
            });
        for _ in 0..MAX_STEPS {
            let linear = self.linearised(links, &breadths);
            breadths.iter_mut().for_each(|breadth| *breadth *= ANNEALING);
            let pull =
                |(motion, prior): (&Twist, &Twist)| std::array::from_fn(|i| -prior[i] * motion[i]);
            let mut forces: Vec<Twist> =
                linear.motions.iter().zip(&linear.priors).map(pull).collect();
            for (gap, weight) in linear.gaps.iter().zip(&linear.weights) {
                for (group, row) in gap.groups.into_iter().zip(gap.rows) {
                    forces[group] = add_scaled(forces[group], -weight * gap.height, row);
                }
            }
            let steps = linear.system.solve(forces.clone());
            for (pose, &step) in self.poses.iter_mut().zip(&steps) {
                *pose = pose.after(&Pose::screw(step));
            }
            if is_estimating {
                self.estimate_noise(&linear);
            }
            if linear.is_annealed
                && inner(&steps, &forces)
                    < SETTLED * (Pose::<D>::FREEDOMS.len() * steps.len()) as f64
            {
                break;
            }
        }
    }

    fn motions(&self) -> Vec<Twist> {
        let motion =
            |(view, pose): (&View<D>, _)| Pose::shift(view.pivot).inverse().after(pose).twist();
        self.views.iter().zip(&self.poses).map(motion).collect()
    }

    fn precisions(&self, PoseNoise { shift, turn }: PoseNoise) -> Twist {
        twist([shift.max(COINCIDENT * self.lever); 3], [turn.max(COINCIDENT); 3])
            .map(|std| std.powi(-2))
    }

    fn each_group<T: Send>(&self, gaps: &[Gap], summary: impl Fn(&[&Gap]) -> T + Sync) -> Vec<T> {
        let mut own = vec![Vec::new(); self.views.len()];
        gaps.iter().for_each(|gap| gap.groups.iter().for_each(|&group| own[group].push(gap)));
        parallel::tasks(&own, |_, gaps| summary(gaps))
    }

    /// The groups that have many more gaps open than most.
    pub(super) fn misfits(&self, links: &[Link]) -> Vec<usize> {
        let gaps: Vec<_> = self.gaps(links).into_iter().flatten().collect();
        let shares = self.each_group(&gaps, |gaps| {
            let open =
                gaps.iter().filter(|gap| gap.height.powi(2) > NOISE_BAND.powi(2) * gap.variance);
            open.count() as f64 / gaps.len().max(PROBES / 10) as f64
        });
        let usual = quantile(shares.iter().copied(), 0.25);
        (0..shares.len()).filter(|&group| shares[group] > usual + STILL_OPEN).collect()
    }

    /// No group's gaps are taken to have less variance than its breadth.
    fn linearised(&self, links: &[Link], breadths: &[f64]) -> Linearised {
        let mut gaps: Vec<_> = self.gaps(links).into_iter().flatten().collect();
        // A group that is far off has wide gaps everywhere, which are no outliers.
        let variances = self.each_group(&gaps, |gaps| {
            let size = STD_PER_MEDIAN * upper_median(gaps.iter().map(|gap| gap.height.abs()));
            let known = upper_median(gaps.iter().map(|gap| gap.variance));
            [known, known.max(size * size)]
        });
        let is_annealed = variances
            .iter()
            .zip(breadths)
            .all(|([_, seen], breadth)| breadth <= seen || *seen == 0.0);
        let excesses: Vec<_> = variances
            .iter()
            .zip(breadths)
            .map(|([known, seen], &breadth)| seen.max(breadth) - known)
            .collect();
        // Each point's noise is in several gaps.
        let weight = |gap: &Gap| {
            let variance = gap.variance + excesses[gap.groups[0]].max(excesses[gap.groups[1]]);
            (TAILS + 1.0) / (TAILS * variance + gap.height.powi(2)) / PARTNERS as f64
        };
        let weights: Vec<_> = gaps.iter().map(weight).collect();
        self.drop_free_directions(&mut gaps, &weights);
        let prior = |&is_free: &bool| {
            self.precisions(if is_free { self.noise } else { PoseNoise::default() })
        };
        let (motions, priors): (_, Vec<_>) =
            (self.motions(), self.is_free.iter().map(prior).collect());
        Linearised {
            system: System::new(&priors, &gaps, &weights),
            gaps,
            weights,
            motions,
            priors,
            is_annealed,
        }
    }

    /// Along a corridor, the errors of the normals alone would push a scan about. So a direction has no say for a group unless
    /// its gaps change with it by more than those errors explain.
    fn drop_free_directions(&self, gaps: &mut [Gap], weights: &[f64]) {
        let scaled = |row: Twist, factor: f64| {
            std::array::from_fn(|i| if i < 3 { row[i] } else { factor * row[i] })
        };
        let mut sums = vec![[Symmetric::<6>::ZERO; 2]; self.views.len()];
        for (gap, &weight) in gaps.iter().zip(weights) {
            for side in 0..2 {
                for (sum, row) in
                    sums[gap.groups[side]].iter_mut().zip([gap.rows[side], gap.row_errors[side]])
                {
                    sum.add_square(weight, scaled(row, self.lever.recip()));
                }
            }
        }
        let free = parallel::map(&sums, |[all, errors]| {
            let axes = all
                .axes()
                .into_iter()
                .filter(|axis| axis.value < NOISE_BAND * errors.along(axis.direction));
            axes.map(|axis| axis.direction).collect::<Vec<_>>()
        });
        for gap in gaps {
            for (group, row) in gap.groups.into_iter().zip(&mut gap.rows) {
                *row = scaled(
                    free[group]
                        .iter()
                        .fold(scaled(*row, self.lever.recip()), |row, &axis| rejection(row, axis)),
                    self.lever,
                );
            }
        }
    }

    /// Each variance is the sum of the squared motions, over the number of them that the gaps have fixed.
    fn estimate_noise(&mut self, linear: &Linearised) {
        let (mut squares, mut fixed) = ([0.0; 2], [SETTLED; 2]);
        for (group, motion) in self.motions().into_iter().enumerate() {
            for &i in Pose::<D>::FREEDOMS {
                squares[i / 3] += motion[i].powi(2);
                fixed[i / 3] +=
                    1.0 - linear.priors[group][i] * linear.system.covariances[group].0[i][i];
            }
        }
        // It falls slowly, as the first steps go only part of the way.
        let [shift, turn] = [0, 1].map(|kind| (squares[kind] / fixed[kind]).sqrt());
        self.noise = PoseNoise {
            shift: shift.max(0.7 * self.noise.shift),
            turn: turn.max(0.7 * self.noise.turn),
        };
    }

    /// How far groups that overlap were moved together, as a std along their normals.
    ///
    /// Errors that are each group's own leave none of that. So either the poses had drifted, or small biases of the sensor
    /// have added up and bent the map, and no overlap tells which.
    pub(super) fn bend(&self, links: &[Link]) -> f64 {
        let (motions, gaps) = (self.motions(), self.gaps(links));
        // The rows of a gap have opposite signs.
        let shared = |gap: &Gap| {
            -[0, 1]
                .map(|side| dot(gap.rows[side], motions[gap.groups[side]]))
                .iter()
                .product::<f64>()
        };
        let products: Vec<f64> = gaps.iter().flatten().map(shared).collect();
        (products.iter().sum::<f64>() / products.len().max(1) as f64).max(0.0).sqrt()
    }

    /// The std by which the poses that are still possible move the surface, from draws of them. It includes the
    /// error of all the groups together, which no overlap shows.
    pub(super) fn remaining_std(&self, links: &[Link]) -> f64 {
        let Linearised { gaps, weights, priors, system, .. } =
            self.linearised(links, &vec![0.0; self.views.len()]);
        let draws = (PROBES / self.views.len()).clamp(2, MAX_STEPS);
        let variances = parallel::tasks(0..draws, |_, draw| {
            let mut rng = Pcg64Mcg::seed_from_u64(draw as u64);
            let mut kick =
                |precision: f64| if rng.random() { precision.sqrt() } else { -precision.sqrt() };
            let mut forces: Vec<Twist> = priors.iter().map(|prior| prior.map(&mut kick)).collect();
            for (gap, &weight) in gaps.iter().zip(&weights) {
                let size = kick(weight);
                (0..2).for_each(|i| {
                    forces[gap.groups[i]] = add_scaled(forces[gap.groups[i]], size, gap.rows[i])
                });
            }
            let motions = system.solve(forces);
            let heights = self.views.iter().zip(&motions).flat_map(|(view, &motion)| {
                view.facets
                    .iter()
                    .map(move |facet| dot(leverage(facet.point, facet.normal), motion))
            });
            heights.clone().map(|height| height * height).sum::<f64>()
                / heights.count().max(1) as f64
        });
        (variances.iter().sum::<f64>() / draws as f64).sqrt()
    }
}
