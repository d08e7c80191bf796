//! The solver for many rows under any kernel, in time linear in their number. It is approximate.
//!
//! A [`Basis`] carries what is smooth, and the rest is predicted from neighbours. A model is ready once the weights of
//! the basis are known. Those come from a bounded sample of the rows, so that a stored model opens at once.

use faer::{Mat, MatRef};
use suffstat_numeric::{
    Cholesky,
    dense::{add_product, dot, product, solve_upper, squared_norm, subtract_symmetric},
    parallel,
};

use super::{
    basis::Basis,
    conditional::Conditional,
    sums::{Cavity, Inverse, Level, Moments, Prior, Sums},
};
use crate::{
    Error, Kernel,
    kernel::prior_variance,
    regression::{
        data::{Data, gather},
        neighbours::{Counts, Leaf, Levels, Space, shuffled},
    },
};

/// The most rows that the weights of the basis come from.
const SAMPLE: usize = 32_768;
/// The rows times the size of the basis, so that a model just past the exact ones is close to them. A smooth, noisy
/// field may have the second size however many rows there are.
const FEATURES: f64 = 5e6;
const NOISY_BASIS: f64 = 256.0;
const LARGEST_BASIS: usize = 1024;
/// The square of the nearest rows, over the size of the basis.
const BALANCE: f64 = 64.0;
/// The nearest rows for each axis, counting from two to four of those. Noise calls for more, up to a limit.
const NEAREST_PER_AXIS: usize = 32;
const MOST_NEAREST: f64 = 384.0;
/// The rows of each sparser level that a point is predicted from. A block is conditioned on half as many.
const PER_LEVEL: usize = 20;
/// The blocks of one task, and the tasks whose results are held at once.
const TASK: usize = 16;
const ROUND: usize = 8;
/// The points that are answered at a time.
const RUN: usize = 256;

#[derive(Clone, Debug)]
pub(in crate::regression) struct Vecchia {
    levels: Levels,
    pub(super) nearest: usize,
    basis: Basis,
    /// The factor of the posterior precision of the basis' weights.
    precision: Cholesky,
    /// Their posterior means, for y and for 1.
    weights: Mat<f64>,
    /// Those of the sample.
    pub(super) sums: Sums,
}

/// What some blocks say, with the weights of the basis integrated out.
struct Pass {
    precision: Cholesky,
    weights: Mat<f64>,
    sums: Sums,
}

/// The neighbours of a cell.
struct Neighbourhood {
    part: Data,
    features: Mat<f64>,
    factor: Cholesky,
    /// L⁻¹ times what the basis leaves of y and of 1.
    whitened: Mat<f64>,
}

impl Vecchia {
    /// The number of `nearest` rows is chosen, unless it is given.
    pub(super) fn new(
        prior: &Prior<'_, impl Kernel>,
        nearest: Option<usize>,
    ) -> Result<Self, Error> {
        let Prior { data, kernel, noise_variance, .. } = *prior;
        let (space, first) = (Space::of(data, kernel), shuffled(data.count(), LARGEST_BASIS));
        let noise = suffstat_numeric::upper_median(
            first.iter().map(|&row| data.noise_variance(row, noise_variance)),
        );
        let noisiness = noise / space.semivariance.max(f64::MIN_POSITIVE);
        let affordable = FEATURES / data.count() as f64;
        let nearest = nearest.unwrap_or_else(|| {
            let quiet = (NEAREST_PER_AXIS * space.width().clamp(2, 4)) as f64;
            (quiet * (1.0 + noisiness).sqrt()).max((BALANCE * affordable).sqrt()).min(MOST_NEAREST)
                as usize
        });
        let size = ((nearest as f64).powi(2) / BALANCE).min(affordable.max(NOISY_BASIS)) as usize;
        let levels = Levels::new(data, space);
        let sampled = levels.count_within(SAMPLE);
        let basis = Basis::new(data.subset(&first[..size.min(first.len())]), kernel, noise)
            .knowing(data, kernel, levels.rows(sampled).collect());
        let mut leaves = levels.leaves();
        leaves.retain(|leaf| leaf.level < sampled);
        let Pass { precision, weights, sums } =
            Pass::over(prior, &levels, &leaves, &basis, nearest)?;
        Ok(Self { levels, nearest, basis, precision, weights, sums })
    }

    /// Those of all rows.
    pub(super) fn all_sums(&self, prior: &Prior<'_, impl Kernel>) -> Result<Sums, Error> {
        Ok(Pass::over(prior, &self.levels, &self.levels.leaves(), &self.basis, self.nearest)?.sums)
    }

    fn counts(&self) -> Counts {
        Counts { nearest: self.nearest, per_level: PER_LEVEL }
    }

    /// About `count` rows that tell most of some points.
    pub(super) fn rows_for<'a>(
        &self,
        points: impl ExactSizeIterator<Item = &'a [f64]>,
        count: usize,
    ) -> Vec<usize> {
        let each = count.div_ceil(2 * points.len().max(1));
        let counts = Counts { nearest: each, per_level: 0 };
        let mut rows: Vec<usize> =
            points.flat_map(|point| self.levels.near(point, counts)).collect();
        rows.extend(self.levels.rows(self.levels.count_within(count / 2)));
        rows.sort_unstable();
        rows.dedup();
        rows
    }

    fn neighbourhood(
        &self,
        prior: &Prior<'_, impl Kernel>,
        rows: &[usize],
    ) -> Result<Neighbourhood, Error> {
        let features = self.basis.of_rows(prior.data, prior.kernel, rows);
        let (part, factor) = prior.factor(rows, Some(features.as_ref()))?;
        let mut whitened = prior.sides(&part);
        add_product(whitened.as_mut(), -1.0, features.transpose(), self.weights.as_ref());
        factor.whiten(whitened.as_mut());
        Ok(Neighbourhood { part, features, factor, whitened })
    }

    /// They are NaN where the neighbours' covariance is singular.
    pub(super) fn moments(
        &self,
        prior: &Prior<'_, impl Kernel>,
        level: &Level,
        points: &[f64],
    ) -> Vec<Moments> {
        let dimension = prior.data.dimension;
        let cells = self.levels.cells(points.chunks_exact(dimension), self.nearest);
        let answers = parallel::tasks(&cells, |_, cell| {
            let Ok(near) = self.neighbourhood(prior, &self.levels.for_cell(cell, self.counts()))
            else {
                return Vec::new();
            };
            let answer =
                |_, run| self.answer(prior.kernel, level, &near, &gather(points, dimension, run));
            parallel::tasks(cell.points.chunks(RUN), answer).concat()
        });
        let mut moments =
            vec![Moments { mean: f64::NAN, variance: f64::NAN }; points.len() / dimension];
        for (cell, answers) in cells.iter().zip(answers) {
            cell.points.iter().zip(answers).for_each(|(&point, answer)| moments[point] = answer);
        }
        moments
    }

    fn answer(
        &self,
        kernel: &impl Kernel,
        level: &Level,
        near: &Neighbourhood,
        points: &[f64],
    ) -> Vec<Moments> {
        let (mut features, mut cross) =
            (self.basis.at(kernel, points), near.part.cross_covariance(kernel, points));
        add_product(cross.as_mut(), -1.0, near.features.transpose(), features.as_ref());
        near.factor.whiten(cross.as_mut());
        let mut means = product(features.transpose(), self.weights.as_ref());
        add_product(means.as_mut(), 1.0, cross.transpose(), near.whitened.as_ref());
        let explained: Vec<f64> = (0..cross.ncols())
            .map(|point| squared_norm(features.col(point)) + squared_norm(cross.col(point)))
            .collect();
        // The features that the neighbours do not account for carry the uncertainty of their weights.
        solve_upper(near.factor.lower().transpose(), cross.as_mut());
        add_product(features.as_mut(), -1.0, near.features.as_ref(), cross.as_ref());
        self.precision.whiten(features.as_mut());
        let moments = |(index, point): (usize, &[f64])| {
            let (value, one) = (means[(index, 0)], means[(index, 1)]);
            Moments {
                mean: level.mean + value - level.shift * one,
                variance: prior_variance(kernel, point) - explained[index]
                    + squared_norm(features.col(index))
                    + (level.std * (1.0 - one)).powi(2),
            }
        };
        points.chunks_exact(near.part.dimension).enumerate().map(moments).collect()
    }

    /// Each from the neighbours that would predict it.
    pub(super) fn cavities(
        &self,
        prior: &Prior<'_, impl Kernel>,
        level: &Level,
        rows: &[usize],
    ) -> Vec<Cavity> {
        let cells = self.levels.cells(rows.iter().map(|&row| prior.data.point(row)), self.nearest);
        let runs = Vec::from_iter(
            cells.iter().flat_map(|cell| cell.points.chunks(RUN).map(move |run| (cell, run))),
        );
        let inverses = parallel::tasks(&runs, |_, (cell, run)| {
            let (own, mut all) = (
                Vec::from_iter(run.iter().map(|&index| rows[index])),
                self.levels.for_cell(cell, self.counts()),
            );
            all.retain(|row| !own.contains(row));
            all.extend(&own);
            self.neighbourhood(prior, &all).map_or(Vec::new(), |near| self.inverses(&near, &own))
        });
        let mut cavities = vec![Cavity { residual: f64::NAN, variance: f64::NAN }; rows.len()];
        for ((_, run), inverses) in runs.iter().zip(inverses) {
            run.iter()
                .zip(inverses)
                .for_each(|(&index, inverse)| cavities[index] = inverse.cavity(level));
        }
        cavities
    }

    /// Of the rows `own`, which come last among the neighbours.
    fn inverses(&self, near: &Neighbourhood, own: &[usize]) -> Vec<Inverse> {
        let count = near.part.count();
        let mut columns = Mat::from_fn(count, own.len(), |row, index| {
            f64::from(row + own.len() == count + index)
        });
        near.factor.solve(columns.as_mut());
        let mut solved = near.whitened.clone();
        solve_upper(near.factor.lower().transpose(), solved.as_mut());
        let mut features = product(near.features.as_ref(), columns.as_ref());
        self.precision.whiten(features.as_mut());
        let inverse = |(index, &row): (usize, &usize)| {
            let place = count - own.len() + index;
            let (diagonal, column) = (columns[(place, index)], features.col_as_slice(index));
            let leverage = dot(column, column) / diagonal;
            // A row of the sample had a say in the weights, which it loses when it is left out.
            let (gain, rest) = match self.basis.knows(row) {
                true => (1.0, (1.0 - leverage).max(f64::EPSILON.sqrt())),
                false => ((1.0 + leverage).recip(), (1.0 + leverage).recip()),
            };
            Inverse {
                values: gain * solved[(place, 0)],
                ones: gain * solved[(place, 1)],
                diagonal: rest * diagonal,
            }
        };
        own.iter().enumerate().map(inverse).collect()
    }
}

impl Pass {
    fn over(
        prior: &Prior<'_, impl Kernel>,
        levels: &Levels,
        leaves: &[Leaf],
        basis: &Basis,
        nearest: usize,
    ) -> Result<Self, Error> {
        let (size, counts) = (basis.size(), Counts { nearest, per_level: PER_LEVEL / 2 });
        // Measured from a first guess at the weights, y and 1 are small, and their sums of squares do not cancel.
        let guess = basis.weights_through(prior);
        // The innovations of the features and of those two have these products, negated.
        let of_task = |_, leaves: &[Leaf]| {
            let (mut products, mut sums) =
                (Mat::zeros(size + 2, size + 2), Sums::none(prior.origin));
            for leaf in leaves {
                let block = levels.block(leaf, counts);
                let features = basis.of_rows(prior.data, prior.kernel, &block.rows);
                let conditional = Conditional::new(prior, &block, Some(features.as_ref()))?;
                let mut all = Mat::zeros(size + 2, block.rows.len() - block.given);
                add_product(
                    all.get_mut(..size, ..),
                    1.0,
                    features.as_ref(),
                    conditional.innovations().as_ref(),
                );
                let (of_features, mut of_sides) = all.as_mut().split_at_row_mut(size);
                of_sides.copy_from(conditional.whitened().transpose());
                add_product(of_sides, -1.0, guess.transpose(), of_features.as_ref());
                subtract_symmetric(products.as_mut(), all.as_ref(), all.transpose());
                sums = sums + conditional.sums;
            }
            Ok::<_, Error>((products, sums))
        };
        let (mut products, mut sums) =
            (Mat::<f64>::zeros(size + 2, size + 2), Sums::none(prior.origin));
        for round in leaves.chunks(TASK * ROUND) {
            for part in parallel::tasks(round.chunks(TASK), of_task) {
                let (more, more_sums) = part?;
                products -= more;
                sums = sums + more_sums;
            }
        }
        Self::integrating(products.as_ref(), guess, sums)
    }

    fn integrating(products: MatRef<'_, f64>, guess: Mat<f64>, sums: Sums) -> Result<Self, Error> {
        let size = products.nrows() - 2;
        let precision = Mat::from_fn(size, size, |i, j| products[(i, j)] + f64::from(i == j));
        let precision = Cholesky::new(precision).map_err(|_| Error::Singular { index: 0 })?;
        let mut weights = products.get(size.., ..size).transpose() - &guess;
        precision.whiten(weights.as_mut());
        let form = |i: usize, j: usize| {
            let inner = |columns: &Mat<f64>| dot(columns.col_as_slice(i), columns.col_as_slice(j));
            products[(size + i, size + j)] + inner(&guess) - inner(&weights)
        };
        let sums = Sums {
            values: form(0, 0),
            mixed: form(1, 0),
            ones: form(1, 1),
            log_det: sums.log_det + precision.log_det(),
            ..sums
        };
        solve_upper(precision.lower().transpose(), weights.as_mut());
        Ok(Self { precision, weights: weights + guess, sums })
    }
}
