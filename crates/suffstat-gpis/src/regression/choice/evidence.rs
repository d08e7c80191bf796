//! The log evidence and its gradient, and the search for its maximum.

use std::{
    ops::Add,
    sync::{Mutex, PoisonError},
};

use suffstat_info::Observer;
use suffstat_numeric::parallel;

use super::{climb::Climb, sample::Blocks};
use crate::{
    Batch, Error, Kernel,
    kernel::prior_variance,
    optimise::minimise,
    regression::{
        data::Data,
        neighbours::Block,
        process::{
            Cavity, Conditional, Dense, GivenMean, Inverse, Kalman, Level, Prior, Slopes, Smoothed,
            Sums,
        },
    },
};

const MAX_EVALUATIONS: usize = 80;
/// The stds of the noise and of a walk have priors in proportion to this power of them. Where the evidence cannot
/// tell a small one from none, that keeps it off 0 (Chung et al., Psychometrika, 2013).
pub(super) const PULL: f64 = 1.0;
/// The noises to start from, as shares of the values' spread. The evidence often has one maximum that
/// calls the scatter noise, and another that follows it with a short length scale.
const NOISE_STARTS: [f64; 3] = [0.7, 0.2, 0.03];
/// While coordinates times parameters are no more than this, the search runs from each of those noises, and
/// not only from the best.
const SMALL_PROBLEM: usize = 1000;
/// With no more rows, every climb is finished.
const CHEAP_ROWS: usize = 250;
/// An estimated noise variance is at least this share of the prior's, so that K + R can be factored.
const NOISE_FLOOR: f64 = 1e-11;
/// The blocks whose residuals are found at a time.
const ROUND: usize = 1024;

/// Where a log parameter may lie. Equal ends hold it fixed.
#[derive(Clone, Copy, Debug)]
pub(super) struct Limits {
    pub(super) low: f64,
    pub(super) high: f64,
    /// A moderate change in it.
    pub(super) step: f64,
    /// The slope of its log prior.
    pub(super) pull: f64,
}

impl Limits {
    /// From the ends of the parameter itself.
    pub(super) fn of(low: f64, high: f64) -> Self {
        Self { low: low.ln(), high: high.ln(), step: 1.0, pull: 0.0 }
    }

    pub(super) fn is_free(&self) -> bool {
        self.low < self.high
    }
}

/// A kernel and a common noise std, before its floor.
#[derive(Clone)]
pub(super) struct Estimate<K> {
    pub(super) kernel: K,
    pub(super) noise_std: f64,
    /// With a prior mean that is not given integrated out. It is −∞ where it has no value.
    pub(super) log_evidence: f64,
}

/// What every search for one regression holds fixed, and who watches.
pub(super) struct Given<'a> {
    /// The common noise std, unless it is to be estimated.
    pub(super) noise_std: Option<f64>,
    pub(super) prior_mean: Option<f64>,
    /// Whether many kernels are compared.
    pub(super) is_open: bool,

    pub(super) observer: &'a Observer,
    pub(super) evaluations: Mutex<f64>,
}

/// The evidence of some data, as a function of the kernel and the noise.
#[derive(Clone)]
pub(super) struct Evidence<'a> {
    pub(super) given: &'a Given<'a>,
    pub(super) data: Data,
    /// The size of the values, about their own label's level if there is an axis `of_levels`.
    pub(super) spread: f64,
    of_levels: Option<usize>,
    pub(super) blocks: Blocks,
    /// The rows at the ends of each axis, where the prior variance is greatest.
    ends: Vec<usize>,
}

/// All rows by a Kalman filter or by their factor, or else each block given its neighbours.
enum Solved {
    Series(Box<Kalman>),
    Whole(Box<Dense>),
    Blocks(Vec<Conditional>),
}

impl<'a> Evidence<'a> {
    pub(super) fn new(given: &'a Given<'a>, data: Data, blocks: Blocks) -> Self {
        let ends_of = |places: &[f64]| {
            let by_place = |a: &usize, b: &usize| places[*a].total_cmp(&places[*b]);
            (0..places.len()).min_by(by_place).into_iter().chain((0..places.len()).max_by(by_place))
        };
        let (ends, spread) =
            (data.batch().axes().flat_map(ends_of).collect(), data.spread(given.prior_mean));
        Self { given, spread: spread.unwrap_or(1.0), of_levels: None, data, blocks, ends }
    }

    /// For kernels that give each label along `axis` a level.
    pub(super) fn within(&self, axis: usize) -> Self {
        Self { of_levels: Some(axis), ..self.clone() }.with(|_| ())
    }

    /// Of other rows, for kernels of the same kind.
    pub(super) fn of(&self, data: Data, blocks: Blocks) -> Self {
        let (plain, of_levels) = (Self::new(self.given, data, blocks), self.of_levels);
        let spread = of_levels.and_then(|axis| plain.data.spread_within(axis));
        Self { spread: spread.unwrap_or(plain.spread), of_levels, ..plain }
    }

    /// The same rows, changed.
    pub(super) fn with(&self, change: impl FnOnce(&mut Data)) -> Self {
        let mut data = self.data.clone();
        change(&mut data);
        self.of(data, self.blocks.clone())
    }

    /// The point whose prior variance sets the noise floor.
    fn most_variable(&self, kernel: &impl Kernel) -> &[f64] {
        let points = self.ends.iter().map(|&row| self.data.point(row));
        let variances = points.map(|point| (prior_variance(kernel, point), point));
        variances.max_by(|a, b| a.0.total_cmp(&b.0)).map_or(&[], |most_variable| most_variable.1)
    }

    /// The common noise variance, floor and all.
    pub(super) fn noise_variance(&self, kernel: &impl Kernel, noise_std: f64) -> f64 {
        match self.given.noise_std {
            Some(given) => given * given,
            None => {
                noise_std * noise_std
                    + NOISE_FLOOR * prior_variance(kernel, self.most_variable(kernel))
            }
        }
    }

    fn level(&self, sums: Sums) -> Level {
        sums.level(GivenMean { mean: self.given.prior_mean, std: None })
    }

    fn prior<'b, K: Kernel>(&'b self, kernel: &'b K, noise_std: f64) -> Prior<'b, K> {
        let origin = self.given.prior_mean.unwrap_or_else(|| self.data.centre());
        Prior {
            data: &self.data,
            kernel,
            noise_variance: self.noise_variance(kernel, noise_std),
            origin,
        }
    }

    fn solve(&self, kernel: &impl Kernel, noise_std: f64) -> Option<(Solved, Level)> {
        let prior = self.prior(kernel, noise_std);
        let (sums, solved) =
            match (Kalman::system(&self.data, kernel, prior.noise_variance), &self.blocks) {
                (Some(system), _) => {
                    let kalman =
                        Kalman::new(&self.data, system, prior.noise_variance, prior.origin).ok()?;
                    (kalman.sums, Solved::Series(kalman.into()))
                }
                (None, None) => {
                    let dense = Dense::new(&prior).ok()?;
                    (dense.sums, Solved::Whole(dense.into()))
                }
                (None, Some(blocks)) => {
                    let solve = |_, block: &Block| Conditional::new(&prior, block, None).ok();
                    let all: Vec<_> =
                        parallel::tasks(&**blocks, solve).into_iter().collect::<Option<_>>()?;
                    (all.iter().map(|one| one.sums).reduce(Add::add)?, Solved::Blocks(all))
                }
            };
        Some((solved, self.level(sums))).filter(|(_, level)| level.restricted_evidence.is_finite())
    }

    /// What the other rows say at each.
    pub(super) fn residuals<K: Kernel>(&self, estimate: &Estimate<K>) -> Option<Vec<Smoothed>> {
        let prior = self.prior(&estimate.kernel, estimate.noise_std);
        let cavities =
            match (Kalman::system(&self.data, prior.kernel, prior.noise_variance), &self.blocks) {
                (Some(system), _) => {
                    let kalman =
                        Kalman::new(&self.data, system, prior.noise_variance, prior.origin).ok()?;
                    return Some(kalman.residuals(&self.data, &self.level(kalman.sums)));
                }
                (None, None) => {
                    let dense = Dense::new(&prior).ok()?;
                    dense.cavities(&self.level(dense.sums), &Vec::from_iter(0..self.data.count()))
                }
                (None, Some(blocks)) => self.block_cavities(&prior, blocks)?,
            };
        Some(cavities.into_iter().map(|cavity| Smoothed { cavity, jump: None }).collect())
    }

    /// No factor is kept, since there may be millions of rows.
    fn block_cavities(
        &self,
        prior: &Prior<'_, impl Kernel>,
        blocks: &[Block],
    ) -> Option<Vec<Cavity>> {
        let (mut inverses, mut sums) =
            (vec![Inverse::default(); self.data.count()], Sums::none(prior.origin));
        for round in blocks.chunks(ROUND) {
            self.report().ok()?;
            let solve = |_, block| {
                Conditional::new(prior, block, None).map(|one| (one.sums, one.inverses()))
            };
            for (block, solved) in round.iter().zip(parallel::tasks(round, solve)) {
                let (own, shares) = solved.ok()?;
                sums = sums + own;
                // Blocks share some error of the long range. Summed over all that a far row serves, it would seem wild.
                let near = block.rows.iter().zip(shares).skip(block.far);
                near.for_each(|(&row, share)| inverses[row] += share);
            }
        }
        let level = self.level(sums);
        Some(inverses.into_iter().map(|inverse| inverse.cavity(&level)).collect())
    }

    pub(super) fn cavities<K: Kernel>(&self, estimate: &Estimate<K>) -> Option<Vec<Cavity>> {
        Some(self.residuals(estimate)?.iter().map(|one| one.cavity).collect())
    }

    fn report(&self) -> Result<(), Error> {
        // The lock keeps the reports of several searches in order.
        let mut count = self.given.evaluations.lock().unwrap_or_else(PoisonError::into_inner);
        *count += 1.0;
        Ok(self.given.observer.report("estimating", *count / (*count + 200.0))?)
    }

    pub(super) fn at<K: Kernel>(&self, kernel: K, noise_std: f64) -> Result<Estimate<K>, Error> {
        self.report()?;
        let log_evidence = self
            .solve(&kernel, noise_std)
            .map_or(f64::NEG_INFINITY, |(_, level)| level.restricted_evidence);
        Ok(Estimate { kernel, noise_std, log_evidence })
    }

    /// The best maximum found from `starts`, which gives at least one kernel for a noise's share of the spread.
    pub(super) fn maximise<K: Kernel>(
        &self,
        starts: &dyn Fn(f64) -> Vec<K>,
        limits: &dyn Fn(&K) -> Vec<Limits>,
        bar: f64,
    ) -> Result<Estimate<K>, Error> {
        let by_evidence =
            |a: &Estimate<K>, b: &Estimate<K>| b.log_evidence.total_cmp(&a.log_evidence);
        let mut best = Vec::new();
        for share in &NOISE_STARTS[if self.given.noise_std.is_some() { 1..2 } else { 0..3 }] {
            let tried =
                starts(*share).into_iter().map(|kernel| self.at(kernel, share * self.spread));
            best.extend(tried.collect::<Result<Vec<_>, _>>()?.into_iter().min_by(by_evidence));
        }
        best.sort_by(by_evidence);
        if !self.is_small(&best[0].kernel) {
            best.truncate(1);
        }
        let refined = best.iter().map(|start| self.refine(start, &limits(&start.kernel), bar));
        let mut refined = refined.collect::<Result<Vec<_>, _>>()?;
        refined.sort_by(by_evidence);
        Ok(refined.swap_remove(0))
    }

    pub(super) fn is_small(&self, kernel: &impl Kernel) -> bool {
        self.data.points.len() * kernel.log_parameters().len() <= SMALL_PROBLEM
    }

    /// Climbs from a start, but not for long while it is below `bar`. Where the start has no value it stays, and
    /// the fit itself names the singular point.
    pub(super) fn refine<K: Kernel>(
        &self,
        start: &Estimate<K>,
        limits: &[Limits],
        bar: f64,
    ) -> Result<Estimate<K>, Error> {
        let noise_limits = match self.given.noise_std {
            Some(_) => Limits::of(1.0, 1.0),
            None => Limits { pull: PULL, ..Limits::of(1e-6 * self.spread, 10.0 * self.spread) },
        };
        let (mut limits, mut origin) =
            ([limits, &[noise_limits]].concat(), start.kernel.log_parameters());
        // A prior must not outweigh a few rows.
        let weight = (self.data.count() as f64 / 10.0).min(1.0);
        limits.iter_mut().for_each(|limits| limits.pull *= weight);
        origin.push(start.noise_std.ln());
        // The search's coordinates count steps from the start, along the free parameters.
        let free: Vec<usize> = (0..limits.len()).filter(|&index| limits[index].is_free()).collect();
        let bounds = free.iter().map(|&i| {
            [limits[i].low, limits[i].high].map(|end| (end - origin[i]) / limits[i].step)
        });
        let moved = |steps: &[f64]| {
            let (mut kernel, mut logs) = (start.kernel.clone(), origin.clone());
            free.iter()
                .zip(steps)
                .for_each(|(&index, steps)| logs[index] += steps * limits[index].step);
            kernel.set_log_parameters(&logs[..logs.len() - 1]);
            (kernel, logs[logs.len() - 1].exp())
        };
        let (mut watched, mut climb) = (Ok(()), Climb::new(bar, free.len(), self.slow_gain()));
        let mut tried = Vec::new();
        let cost = |steps: &[f64], gradient: &mut [f64]| {
            if watched.is_ok() {
                watched = self.report();
            }
            if watched.is_err() || climb.is_over() {
                return None;
            }
            let (kernel, noise_std) = moved(steps);
            let found = self.with_gradient(&kernel, noise_std, &free);
            climb.record(found.as_ref().map_or(f64::MIN, |(height, _)| *height));
            let (mut height, slopes) = found?;
            tried.push((steps.to_vec(), height));
            for ((slope, &index), steps) in gradient.iter_mut().zip(&free).zip(steps) {
                let Limits { step, pull, .. } = limits[index];
                *slope = -(slopes[index] + pull) * step;
                height += pull * step * steps;
            }
            Some(-height)
        };
        let found =
            minimise(&vec![0.0; free.len()], &bounds.collect::<Vec<_>>(), MAX_EVALUATIONS, cost);
        watched?;
        let (steps, log_evidence) = tried
            .into_iter()
            .find(|(steps, _)| Some(steps) == found.as_ref())
            .unwrap_or((Vec::new(), f64::NEG_INFINITY));
        let (kernel, noise_std) = moved(&steps);
        Ok(Estimate { kernel, noise_std, log_evidence })
    }

    /// If many models are compared, and each evaluation takes a while, the nats for which a few more are not spent.
    fn slow_gain(&self) -> Option<f64> {
        let count = self.data.count();
        (self.given.is_open && count > CHEAP_ROWS).then(|| (count as f64 / 4000.0).clamp(0.2, 1.0))
    }

    /// The log evidence, and its slopes by the log parameters and then the log noise. Only the `wanted` ones
    /// need be right.
    fn with_gradient(
        &self,
        kernel: &impl Kernel,
        noise_std: f64,
        wanted: &[usize],
    ) -> Option<(f64, Vec<f64>)> {
        let ((solved, level), count) =
            (self.solve(kernel, noise_std)?, kernel.log_parameters().len());
        let Slopes { kernel: mut slopes, noise } = match solved {
            Solved::Series(kalman) => {
                let wanted = &wanted[..wanted.partition_point(|&index| index < count)];
                let evidence = |sums| self.level(sums).restricted_evidence;
                kalman.slopes(&self.data, kernel.built_in()?, wanted, (&level, &evidence))?
            }
            Solved::Whole(dense) => dense.slopes(&self.data, kernel, &level),
            Solved::Blocks(all) => {
                Slopes::total(count, &parallel::tasks(&all, |_, one| one.slopes(kernel, &level)))
            }
        };
        if self.given.noise_std.is_none() {
            let (at, mut rises) = (self.most_variable(kernel), vec![0.0; count]);
            kernel.row_gradient(at, Batch::of(at.len(), at), &[NOISE_FLOOR * noise], &mut rises);
            slopes.iter_mut().zip(rises).for_each(|(slope, rise)| *slope += rise);
        }
        slopes.push(2.0 * noise_std * noise_std * noise);
        Some((level.restricted_evidence, slopes))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{
        KernelKind, StandardKernel,
        regression::{
            choice::sample::Effort,
            process::tests::{log, wandering},
        },
    };

    fn assert_has_its_gradient(data: Data, kernel: &StandardKernel) {
        let blocks = Effort::QUICK.blocks(&data, kernel);
        let observer = &Observer::default();
        let given = Given {
            noise_std: None,
            prior_mean: None,
            is_open: false,

            observer,
            evaluations: 0.0.into(),
        };
        let (evidence, logs) =
            (Evidence::new(&given, data, blocks), [kernel.log_parameters(), vec![-1.0]].concat());
        let at = |index: usize, step: f64| {
            let (mut kernel, mut logs) = (kernel.clone(), logs.clone());
            logs[index] += step;
            kernel.set_log_parameters(&logs);
            evidence
                .with_gradient(&kernel, logs[logs.len() - 1].exp(), &Vec::from_iter(0..logs.len()))
                .unwrap()
        };
        for (index, slope) in at(0, 0.0).1.into_iter().enumerate() {
            let twin = (at(index, 1e-5).0 - at(index, -1e-5).0) / 2e-5;
            assert!(
                (slope - twin).abs() < 1e-3 * (0.1 + twin.abs()),
                "{index}: {slope} against {twin}"
            );
        }
    }

    #[test]
    fn the_gradient_is_the_slope_of_the_evidence() {
        assert_has_its_gradient(log(60), &wandering());
        let dense = StandardKernel::new(KernelKind::SquaredExponential, 2.0, 1.0, &[0.0]).unwrap();
        assert_has_its_gradient(log(60), &(wandering() + dense.clone()));
        assert_has_its_gradient(log(700), &dense);
    }
}
