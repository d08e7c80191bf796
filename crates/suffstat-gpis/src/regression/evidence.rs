//! The log evidence and its gradient, and the search for its maximum.

use std::{cell::Cell, f64::consts::TAU};

use suffstat_info::Observer;
use suffstat_numeric::{Cholesky, dense::dot, parallel};

use super::{
    blocks::Blocking,
    data::{Data, average},
};
use crate::{Batch, Error, Kernel, kernel::prior_variance, optimise::minimise};

const MAX_EVALUATIONS: usize = 80;
/// The noises to start from, as shares of the values' spread. The evidence often has one maximum that
/// calls the scatter noise, and another that follows it with a short length scale.
const NOISE_STARTS: [f64; 3] = [0.7, 0.2, 0.03];
/// While coordinates times parameters are no more than this, the search runs from each of those noises, and
/// not only from the best.
const SMALL_PROBLEM: usize = 1000;
/// An estimated noise variance is at least this share of the prior's, so that K + R can be factored.
const NOISE_FLOOR: f64 = 1e-11;

/// The data's side of Bayes' rule, under one factor.
pub(super) struct Solved {
    pub(super) prior_mean: f64,
    /// (K + R)⁻¹ (y − c), for each block.
    pub(super) weights: Vec<Vec<f64>>,
    pub(super) log_evidence: f64,
}

impl Solved {
    /// Takes the blocks as independent. A prior mean not given has its best value, in closed form.
    pub(super) fn new(blocks: &[Data], factors: &[Cholesky], prior_mean: Option<f64>) -> Self {
        let less =
            |block: &Data, level: f64| block.values.iter().map(|y| y - level).collect::<Vec<_>>();
        let prior_mean = prior_mean.unwrap_or_else(|| {
            let (level, mut excess, mut total) = (average(&blocks[0].values), 0.0, 0.0);
            for (block, factor) in blocks.iter().zip(factors) {
                let shares = factor.solved(vec![1.0; block.count()]);
                excess += dot(&shares, &less(block, level));
                total += shares.iter().sum::<f64>();
            }
            level + excess / total
        });
        let (mut weights, mut log_evidence) = (Vec::new(), 0.0);
        for (block, factor) in blocks.iter().zip(factors) {
            let residuals = less(block, prior_mean);
            let solved = factor.solved(residuals.clone());
            log_evidence -= 0.5
                * (dot(&solved, &residuals) + factor.log_det() + block.count() as f64 * TAU.ln());
            weights.push(solved);
        }
        Self { prior_mean, weights, log_evidence }
    }
}

/// Where a log parameter may lie. Equal ends hold it fixed.
#[derive(Clone, Copy, Debug)]
pub(super) struct Limits {
    pub(super) low: f64,
    pub(super) high: f64,
    /// A moderate change in it.
    pub(super) step: f64,
}

impl Limits {
    /// From the ends of the parameter itself.
    pub(super) fn of(low: f64, high: f64) -> Self {
        Self { low: low.ln(), high: high.ln(), step: 1.0 }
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
    /// −∞ where it has no value.
    pub(super) log_evidence: f64,
}

/// What every search for one regression holds fixed, and who watches.
pub(super) struct Given<'a> {
    /// The common noise std, unless it is to be estimated.
    pub(super) noise_std: Option<f64>,
    pub(super) prior_mean: Option<f64>,
    pub(super) observer: &'a Observer,
    pub(super) evaluations: Cell<f64>,
}

/// The evidence of some data, as a function of the kernel and the noise.
pub(super) struct Evidence<'a> {
    pub(super) given: &'a Given<'a>,
    pub(super) data: Data,
    /// The size of the values.
    pub(super) spread: f64,
    /// The rows of each block.
    pub(super) rows: Vec<Vec<usize>>,
    pub(super) blocks: Vec<Data>,
}

impl<'a> Evidence<'a> {
    pub(super) fn new(given: &'a Given<'a>, data: Data, blocking: Blocking) -> Self {
        let rows = blocking.divide(&data);
        let blocks = rows.iter().map(|rows| data.subset(rows)).collect();
        Self { given, spread: data.spread(given.prior_mean).unwrap_or(1.0), data, rows, blocks }
    }

    /// The point whose prior variance sets the noise floor.
    fn most_variable(&self, kernel: &impl Kernel) -> &[f64] {
        let points = self.data.points.chunks_exact(self.data.dimension);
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

    /// Each block's factor, and the solution under them.
    pub(super) fn solve(
        &self,
        kernel: &impl Kernel,
        noise_std: f64,
    ) -> Option<(Vec<Cholesky>, Solved)> {
        let variance = self.noise_variance(kernel, noise_std);
        let factors = parallel::tasks(&self.blocks, |_, block| block.factor(kernel, variance).ok());
        let factors: Vec<_> = factors.into_iter().collect::<Option<_>>()?;
        let solved = Solved::new(&self.blocks, &factors, self.given.prior_mean);
        solved.log_evidence.is_finite().then_some((factors, solved))
    }

    fn report(&self) -> Result<(), Error> {
        let count = self.given.evaluations.replace(self.given.evaluations.get() + 1.0);
        Ok(self.given.observer.report("estimating", count / (count + 100.0))?)
    }

    pub(super) fn at<K: Kernel>(&self, kernel: K, noise_std: f64) -> Result<Estimate<K>, Error> {
        self.report()?;
        let log_evidence = self
            .solve(&kernel, noise_std)
            .map_or(f64::NEG_INFINITY, |(_, solved)| solved.log_evidence);
        Ok(Estimate { kernel, noise_std, log_evidence })
    }

    /// The best maximum found from `starts`, which gives at least one kernel for a noise's share of the spread.
    pub(super) fn maximise<K: Kernel>(
        &self,
        starts: &dyn Fn(f64) -> Vec<K>,
        limits: &dyn Fn(&K) -> Vec<Limits>,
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
        if self.data.points.len() * best[0].kernel.log_parameters().len() > SMALL_PROBLEM {
            best.truncate(1);
        }
        let refined = best.iter().map(|start| self.refine(start, &limits(&start.kernel)));
        let mut refined = refined.collect::<Result<Vec<_>, _>>()?;
        refined.sort_by(by_evidence);
        Ok(refined.swap_remove(0))
    }

    /// Climbs from a start. Where that has no value it stays, and the fit itself names the singular point.
    pub(super) fn refine<K: Kernel>(
        &self,
        start: &Estimate<K>,
        limits: &[Limits],
    ) -> Result<Estimate<K>, Error> {
        let noise_limits = match self.given.noise_std {
            Some(_) => Limits::of(1.0, 1.0),
            None => Limits::of(1e-6 * self.spread, 10.0 * self.spread),
        };
        let (limits, mut origin) =
            ([limits, &[noise_limits]].concat(), start.kernel.log_parameters());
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
        let mut watched = Ok(());
        let cost = |steps: &[f64], gradient: &mut [f64]| {
            if watched.is_ok() {
                watched = self.report();
            }
            watched.as_ref().ok()?;
            let (kernel, noise_std) = moved(steps);
            let (cost, slopes) = self.cost_and_gradient(&kernel, noise_std)?;
            gradient
                .iter_mut()
                .zip(&free)
                .for_each(|(slope, &index)| *slope = slopes[index] * limits[index].step);
            Some(cost)
        };
        let found =
            minimise(&vec![0.0; free.len()], &bounds.collect::<Vec<_>>(), MAX_EVALUATIONS, cost);
        watched?;
        let (kernel, noise_std) = moved(&found.unwrap_or_default());
        self.at(kernel, noise_std)
    }

    /// The negative log evidence, and its slopes by the log parameters and then the log noise.
    fn cost_and_gradient(&self, kernel: &impl Kernel, noise_std: f64) -> Option<(f64, Vec<f64>)> {
        let ((factors, solved), count) =
            (self.solve(kernel, noise_std)?, kernel.log_parameters().len());
        // A fitted prior mean is at its optimum, so its movement adds nothing.
        let columns = parallel::tasks(&self.blocks, |index, block| {
            column_slopes(kernel, count, block, &factors[index], &solved.weights[index])
        })
        .concat();
        let mut gradient: Vec<f64> =
            (0..=count).map(|index| columns.iter().map(|slopes| slopes[index]).sum()).collect();
        if self.given.noise_std.is_none() {
            let (by_variance, at, mut rises) =
                (gradient[count], self.most_variable(kernel), vec![0.0; count]);
            kernel.row_gradient(
                at,
                Batch::of(at.len(), at),
                &[NOISE_FLOOR * by_variance],
                &mut rises,
            );
            gradient.iter_mut().zip(rises).for_each(|(slope, rise)| *slope += rise);
            gradient[count] = 2.0 * noise_std * noise_std * by_variance;
        }
        Some((-solved.log_evidence, gradient))
    }
}

/// Each column's share of ½ tr((A⁻¹ − ααᵀ) ∂A), by each log parameter and then the common noise variance.
fn column_slopes(
    kernel: &impl Kernel,
    parameters: usize,
    block: &Data,
    factor: &Cholesky,
    weights: &[f64],
) -> Vec<Vec<f64>> {
    let (inverse, count) = (factor.inverse(), block.count());
    let slopes_of = |column: usize| {
        let below = inverse.col_as_slice(column).iter().zip(weights).skip(column);
        let mut excess: Vec<f64> =
            below.map(|(entry, weight)| entry - weight * weights[column]).collect();
        // What lies below the diagonal stands for its mirror image too.
        excess[0] *= 0.5;
        let mut slopes = vec![excess[0] * block.inflation[column]; parameters + 1];
        kernel.row_gradient(
            block.point(column),
            block.batch().slice(column..count),
            &excess,
            &mut slopes[..parameters],
        );
        slopes
    };
    parallel::tabulate(count, slopes_of)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{KernelKind, StandardKernel};

    #[test]
    fn the_gradient_is_the_slope_of_the_cost() {
        let points: Vec<f64> = (0..60).map(|i| (f64::from(i * i) * 0.7).sin()).collect();
        let values = points.chunks(2).map(|p| 5.0 + (3.0 * p[0]).sin() + p[1]).collect();
        let mut data = Data::new(2, points, values, vec![0.0; 30]);
        data.inflation[4] = 9.0;
        let observer = &Observer::default();
        let given =
            Given { noise_std: None, prior_mean: None, observer, evaluations: Cell::default() };
        let blocks = [0..12, 12..30].map(|part| data.subset(&part.collect::<Vec<_>>())).into();
        let evidence = Evidence { blocks, ..Evidence::new(&given, data, Blocking::FINE) };
        let at = |[length, signal, noise]: [f64; 3]| {
            let kernel =
                StandardKernel::new(KernelKind::Matern52, length.exp(), signal.exp(), &[0.0; 2]);
            evidence.cost_and_gradient(&kernel.unwrap(), noise.exp()).unwrap()
        };
        let point = [-0.4, 0.3, -2.0];
        for (index, slope) in at(point).1.into_iter().enumerate() {
            let [below, above] = [-1e-5, 1e-5].map(|step| {
                let mut moved = point;
                moved[index] += step;
                at(moved).0
            });
            assert!((slope - (above - below) / 2e-5).abs() < 1e-6, "parameter {index}");
        }
    }
}
