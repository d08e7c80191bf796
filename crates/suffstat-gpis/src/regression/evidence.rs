//! The log evidence and its gradient, and the search for its maximum.

use std::{cmp::Ordering, f64::consts::TAU};

use suffstat_info::Observer;

use super::data::{Data, average, dot};
use crate::{
    Batch, Error, Kernel, cholesky::Cholesky, kernel::prior_variance, median::median_split,
    optimise::minimise, parallel,
};

/// Up to this many points, the search uses the evidence itself.
const WHOLE_POINTS: usize = 1500;
const BLOCK_POINTS: usize = 750;
const MAX_EVALUATIONS: usize = 80;
/// The noises to start from, as shares of the values' spread. The evidence often has one maximum that
/// calls the scatter noise, and another that follows it with a short length scale.
const NOISE_STARTS: [f64; 3] = [0.7, 0.2, 0.03];
/// Up to this many points, the search runs from each of those noises, and not only from the best.
const FEW_POINTS: usize = 500;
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

/// What a search may vary, and what it must hold.
pub(super) struct Search<'a, K> {
    /// Kernels to start from, of which there is at least one. The most probable is refined.
    pub(super) starts: Vec<K>,
    /// For each of their log parameters. Equal bounds hold one fixed.
    pub(super) bounds: Vec<[f64; 2]>,
    /// The common noise std, unless it is to be estimated.
    pub(super) noise_std: Option<f64>,
    pub(super) prior_mean: Option<f64>,
    /// The size of the values, or `None` if they do not vary and so the evidence has no maximum.
    pub(super) spread: Option<f64>,
    pub(super) observer: &'a Observer,
}

/// A kernel and a common noise std.
pub(super) struct Estimate<K> {
    pub(super) kernel: K,
    pub(super) noise_std: f64,
}

impl<K: Kernel> Search<'_, K> {
    pub(super) fn run(&self, data: &Data) -> Result<Estimate<K>, Error> {
        let first = &self.starts[0];
        let free: Vec<usize> =
            (0..self.bounds.len()).filter(|&i| self.bounds[i][0] < self.bounds[i][1]).collect();
        let variance_at = |index: usize| prior_variance(first, data.point(index));
        let loudest = (0..data.count())
            .max_by(|&a, &b| variance_at(a).total_cmp(&variance_at(b)))
            .unwrap_or(0);
        let Some(spread) = self.spread.filter(|_| !free.is_empty() || self.noise_std.is_none())
        else {
            let noise_std = self.noise_std.unwrap_or(0.01 * variance_at(loudest).sqrt());
            return Ok(Estimate { kernel: first.clone(), noise_std });
        };
        let mut bounds: Vec<_> = free.iter().map(|&index| self.bounds[index]).collect();
        let mut noises = vec![None];
        if self.noise_std.is_none() {
            bounds.push([1e-6, 10.0].map(|share| (share * spread).ln()));
            noises = NOISE_STARTS.map(|share| Some((share * spread).ln())).into();
        }
        let objective =
            Objective { search: self, blocks: blocks(data), free, loudest: data.point(loudest) };

        let mut starts = Vec::new();
        for noise in noises {
            self.observer.report("estimating", 0.0)?;
            let start = |kernel: &K| {
                let all = kernel.log_parameters();
                objective
                    .trial(objective.free.iter().map(|&index| all[index]).chain(noise).collect())
            };
            starts.extend(self.starts.iter().map(start).min_by(Trial::by_cost));
        }
        starts.sort_by(Trial::by_cost);
        starts.truncate(if data.count() <= FEW_POINTS { NOISE_STARTS.len() } else { 1 });

        let (mut calls, mut watched) = (0.0, Ok(()));
        let mut watched_cost = |point: &[f64], gradient: &mut [f64]| {
            calls += 1.0;
            if watched.is_ok() {
                watched = self.observer.report("estimating", calls / (calls + 10.0));
            }
            watched.as_ref().ok().and_then(|()| objective.cost(point, Some(gradient)))
        };
        // Where not even the start has a value, the fit itself names the singular point.
        let refine = |start: Trial| {
            minimise(&start.point, &bounds, MAX_EVALUATIONS, &mut watched_cost)
                .map_or(start, |found| objective.trial(found))
        };
        let best = starts.into_iter().map(refine).min_by(Trial::by_cost);
        watched?;
        Ok(objective.estimate(&best.map(|best| best.point).unwrap_or_default()))
    }
}

/// A point of the [`Objective`]; its cost is infinite where it has none.
struct Trial {
    point: Vec<f64>,
    cost: f64,
}

impl Trial {
    fn by_cost(&self, other: &Self) -> Ordering {
        self.cost.total_cmp(&other.cost)
    }
}

/// The negative log evidence, over the free log parameters and then the log noise.
struct Objective<'a, K> {
    search: &'a Search<'a, K>,
    blocks: Vec<Data>,
    free: Vec<usize>,
    /// The point whose prior variance sets the noise floor.
    loudest: &'a [f64],
}

impl<K: Kernel> Objective<'_, K> {
    fn estimate(&self, point: &[f64]) -> Estimate<K> {
        let mut kernel = self.search.starts[0].clone();
        let mut all = kernel.log_parameters();
        self.free.iter().zip(point).for_each(|(&index, &value)| all[index] = value);
        kernel.set_log_parameters(&all);
        let noise_std = self.search.noise_std.unwrap_or_else(|| {
            let floor = NOISE_FLOOR * prior_variance(&kernel, self.loudest);
            ((2.0 * point[self.free.len()]).exp() + floor).sqrt()
        });
        Estimate { kernel, noise_std }
    }

    fn trial(&self, point: Vec<f64>) -> Trial {
        Trial { cost: self.cost(&point, None).unwrap_or(f64::INFINITY), point }
    }

    fn cost(&self, point: &[f64], gradient: Option<&mut [f64]>) -> Option<f64> {
        let Estimate { kernel, noise_std } = self.estimate(point);
        let factors =
            parallel::tasks(&self.blocks, |_, block| block.factor(&kernel, noise_std.powi(2)).ok());
        let factors: Vec<_> = factors.into_iter().collect::<Option<_>>()?;
        let solved = Solved::new(&self.blocks, &factors, self.search.prior_mean);
        if let Some(gradient) = gradient {
            // A fitted prior mean is at its optimum, so its movement adds nothing.
            let columns = parallel::tasks(&self.blocks, |index, block| {
                self.column_slopes(&kernel, block, &factors[index], &solved.weights[index])
            })
            .concat();
            let total = |index: usize| columns.iter().map(|slopes| slopes[index]).sum::<f64>();
            let by_variance = total(self.free.len());
            for (index, slope) in gradient.iter_mut().enumerate() {
                *slope = match self.free.get(index) {
                    Some(_) if self.search.noise_std.is_some() => total(index),
                    Some(&parameter) => {
                        let (at, mut rise) = (self.loudest, [0.0]);
                        kernel.row_derivative(parameter, at, Batch::of(at.len(), at), &mut rise);
                        total(index) + by_variance * NOISE_FLOOR * rise[0]
                    }
                    None => by_variance * 2.0 * (2.0 * point[index]).exp(),
                };
            }
        }
        Some(-solved.log_evidence).filter(|cost| cost.is_finite())
    }

    /// Each column's share of ½ tr((A⁻¹ − ααᵀ) ∂A), by each free parameter and then the noise variance.
    fn column_slopes(
        &self,
        kernel: &K,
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
            let mut row = vec![0.0; count - column];
            let slopes = self.free.iter().map(|&parameter| {
                kernel.row_derivative(
                    parameter,
                    block.point(column),
                    block.batch().part(column..count),
                    &mut row,
                );
                dot(&row, &excess)
            });
            slopes.chain([excess[0]]).collect()
        };
        parallel::tabulate(count, slopes_of)
    }
}

/// Compact blocks, which show the noise and the short range, and one scattered block for the long range.
fn blocks(data: &Data) -> Vec<Data> {
    if data.count() <= WHOLE_POINTS {
        return vec![data.clone()];
    }
    let (mut order, mut leaves): (Vec<usize>, _) = ((0..data.count()).collect(), Vec::new());
    halve(data, &mut order, &mut leaves);
    let (step, mut scattered) = (data.count().div_ceil(BLOCK_POINTS / 2), Vec::new());
    for leaf in &mut leaves {
        let mut places = 0..;
        scattered
            .extend(leaf.extract_if(.., |_| places.next().is_some_and(|place| place % step == 0)));
    }
    leaves.iter().chain([&scattered]).map(|indices| data.subset(indices)).collect()
}

/// Splits until the parts are small enough. Each is sorted along its last cut, so a stride spreads over it.
fn halve(data: &Data, indices: &mut [usize], leaves: &mut Vec<Vec<usize>>) {
    let coordinate = |&index: &usize, axis| data.points[index * data.dimension + axis];
    let axis = median_split(indices, data.dimension, coordinate);
    let (low, high) = indices.split_at_mut(indices.len() / 2);
    for half in [low, high] {
        if half.len() > BLOCK_POINTS {
            halve(data, half, leaves);
        } else {
            half.sort_by(|a, b| coordinate(a, axis).total_cmp(&coordinate(b, axis)));
            leaves.push(half.to_vec());
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{KernelKind, StandardKernel};

    #[test]
    fn the_gradient_is_the_slope_of_the_cost() {
        let points: Vec<f64> = (0..60).map(|i| (f64::from(i * i) * 0.7).sin()).collect();
        let values = points.chunks(2).map(|p| 5.0 + (3.0 * p[0]).sin() + p[1]).collect();
        let data = Data::new(2, points, values, vec![0.0; 30]);
        let search = Search {
            starts: vec![StandardKernel::new(KernelKind::Matern52, 1.0, 1.0, &[0.0; 2]).unwrap()],
            bounds: Vec::new(),
            noise_std: None,
            prior_mean: None,
            spread: Some(1.0),
            observer: &Observer::default(),
        };
        let blocks = [0..12, 12..30].map(|part| data.subset(&part.collect::<Vec<_>>())).into();
        let objective =
            Objective { search: &search, blocks, free: vec![0, 1], loudest: data.point(0) };
        let (point, mut gradient) = ([-0.4, 0.3, -2.0], [0.0; 3]);
        objective.cost(&point, Some(&mut gradient)).unwrap();
        for (index, slope) in gradient.into_iter().enumerate() {
            let [below, above] = [-1e-5, 1e-5].map(|step| {
                let mut moved = point;
                moved[index] += step;
                objective.cost(&moved, None).unwrap()
            });
            assert!((slope - (above - below) / 2e-5).abs() < 1e-6, "parameter {index}");
        }
    }
}
