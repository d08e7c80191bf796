//! The solver for any kernel: a Cholesky factor of all rows. Threads take blocks of fixed size, so their
//! number changes nothing.

use faer::{Mat, MatMut};
use suffstat_numeric::{
    BadPivot, Cholesky,
    dense::{column_blocks, dot, solve_lower},
    parallel,
};

use super::sums::{Cavity, Inverse, Level, Moments, Prior, Slopes, Sums};
use crate::{Error, Kernel, kernel::prior_variance, regression::data::Data};

/// The columns of the covariance, or of its inverse, that one task makes.
const COLUMN_BLOCK: usize = 32;
/// Fewer are made on one thread.
const SHARED: usize = 384;
/// Queries that share one pass over the factor.
pub(super) const QUERY_BLOCK: usize = 384;
/// Kernel entries made at a time for the mean: few enough to stay in the first cache.
const ROW_RUN: usize = 512;
/// The means that one task finds.
const MEAN_BLOCK: usize = 64;

#[derive(Clone, Debug)]
pub(in crate::regression) struct Dense {
    /// L, with L Lᵀ = A.
    pub(in crate::regression) factor: Cholesky,
    pub(in crate::regression) sums: Sums,
    /// A⁻¹y and A⁻¹1.
    solved: [Vec<f64>; 2],
    /// L⁻¹1.
    whitened_ones: Vec<f64>,
}

impl Dense {
    /// The most rows. Their factor fills 3.2 GB.
    pub(in crate::regression) const MAX_ROWS: usize = 20_000;

    pub(in crate::regression) fn new(prior: &Prior<'_, impl Kernel>) -> Result<Self, Error> {
        let (&Prior { data, kernel, noise_variance, origin }, count) = (prior, prior.data.count());
        if count > Self::MAX_ROWS {
            return Err(Error::TooManyPoints { count, limit: Self::MAX_ROWS });
        }
        let matrix = covariance(data, kernel, |row| data.noise_variance(row, noise_variance));
        let diagonal: Vec<f64> = matrix.diagonal().column_vector().iter().copied().collect();
        let factor = factor(matrix, &diagonal).map_err(|index| Error::Singular { index })?;
        let sides = [data.values.iter().map(|y| y - origin).collect(), vec![1.0; count]];
        let [values, ones] = sides.clone().map(|mut side: Vec<f64>| {
            factor.whiten(MatMut::from_column_major_slice_mut(&mut side, count, 1));
            side
        });
        let sums = Sums {
            origin,
            values: dot(&values, &values),
            mixed: dot(&values, &ones),
            ones: dot(&ones, &ones),
            log_det: factor.log_det(),
            count,
        };
        Ok(Self {
            solved: sides.map(|side| factor.solved(side)),
            whitened_ones: ones,
            sums,
            factor,
        })
    }

    /// A⁻¹ times the values less the prior mean.
    pub(in crate::regression) fn weights(&self, level: &Level) -> Vec<f64> {
        let [values, ones] = &self.solved;
        values.iter().zip(ones).map(|(value, one)| value - level.shift * one).collect()
    }

    fn inverse(&self, row: usize, diagonal: f64) -> Inverse {
        Inverse { values: self.solved[0][row], ones: self.solved[1][row], diagonal }
    }

    /// Of these rows, which ascend.
    pub(in crate::regression) fn cavities(&self, level: &Level, rows: &[usize]) -> Vec<Cavity> {
        let of_run = |_, rows: &[usize]| {
            let trailing = self.factor.lower().get(rows[0].., rows[0]..);
            let mut columns = Mat::from_fn(trailing.nrows(), rows.len(), |row, column| {
                f64::from(rows[0] + row == rows[column])
            });
            solve_lower(trailing, columns.as_mut());
            let cavity = |(index, &row)| {
                let column = columns.col_as_slice(index);
                self.inverse(row, dot(column, column)).cavity(level)
            };
            rows.iter().enumerate().map(cavity).collect::<Vec<_>>()
        };
        parallel::tasks(rows.chunks(2 * COLUMN_BLOCK), of_run).concat()
    }

    /// ½ tr((ααᵀ − A⁻¹) ∂A), with the part that an estimated mean adds.
    pub(in crate::regression) fn slopes(
        &self,
        data: &Data,
        kernel: &impl Kernel,
        level: &Level,
    ) -> Slopes {
        let (inverse, weights, ones) =
            (self.factor.inverse(), self.weights(level), &self.solved[1]);
        let (count, parameters) = (data.count(), kernel.log_parameters().len());
        let columns = parallel::tabulate(count, |column| {
            let below = inverse.col_as_slice(column).iter().zip(&weights).zip(ones).skip(column);
            let (own_weight, own_one) = (weights[column], level.estimated_variance * ones[column]);
            let mut excess: Vec<f64> = below
                .map(|((entry, weight), one)| weight * own_weight + one * own_one - entry)
                .collect();
            Slopes::of_column(data, kernel, parameters, column, &mut excess)
        });
        Slopes::total(parameters, &columns)
    }

    pub(super) fn means(
        &self,
        data: &Data,
        kernel: &impl Kernel,
        level: &Level,
        points: &[f64],
    ) -> Vec<f64> {
        let weights = self.weights(level);
        let means = parallel::tasks(points.chunks(MEAN_BLOCK * data.dimension), |_, points| {
            let mut row = [0.0; ROW_RUN];
            let mean = |point| {
                let parts = weights.chunks(ROW_RUN).enumerate().map(|(part, weights)| {
                    let (first, row) = (part * ROW_RUN, &mut row[..weights.len()]);
                    kernel.row(point, data.batch().slice(first..first + row.len()), row);
                    dot(row, weights)
                });
                level.mean + parts.sum::<f64>()
            };
            points.chunks_exact(data.dimension).map(mean).collect::<Vec<_>>()
        });
        means.concat()
    }

    pub(super) fn moments(
        &self,
        data: &Data,
        kernel: &impl Kernel,
        level: &Level,
        points: &[f64],
    ) -> Vec<Moments> {
        let weights = self.weights(level);
        let blocks = parallel::tasks(points.chunks(QUERY_BLOCK * data.dimension), |_, points| {
            let mut cross = data.cross_covariance(kernel, points);
            let means: Vec<f64> = (0..cross.ncols())
                .map(|index| level.mean + dot(cross.col_as_slice(index), &weights))
                .collect();
            self.factor.whiten(cross.as_mut());
            let moments = |(index, point)| {
                let column = cross.col_as_slice(index);
                let variance = prior_variance(kernel, point) - dot(column, column)
                    + self.mean_loading(level, column).powi(2);
                Moments { mean: means[index], variance }
            };
            points.chunks_exact(data.dimension).enumerate().map(moments).collect::<Vec<_>>()
        });
        blocks.concat()
    }

    /// What the uncertainty of the prior mean adds to the std at a point, given its column of L⁻¹K*.
    pub(super) fn mean_loading(&self, level: &Level, whitened: &[f64]) -> f64 {
        level.std * (1.0 - dot(&self.whitened_ones, whitened))
    }
}

/// The lower triangle of K, with each row's `noise` variance on its diagonal.
pub(super) fn covariance(
    data: &Data,
    kernel: &impl Kernel,
    noise: impl Fn(usize) -> f64 + Sync,
) -> Mat<f64> {
    let count = data.count();
    let mut matrix = Mat::zeros(count, count);
    let width = if count > SHARED { COLUMN_BLOCK } else { SHARED };
    parallel::tasks(column_blocks(matrix.as_mut(), width), |block, columns| {
        for (index, column) in (block * width..).zip(columns.col_iter_mut()) {
            if let Some(column) = column.try_as_col_major_mut() {
                let below = &mut column.as_slice_mut()[index..];
                kernel.row(data.point(index), data.batch().slice(index..count), below);
                below[0] += noise(index);
            }
        }
    });
    matrix
}

/// The factor of a covariance, or the row at which it is singular. Rounding is judged by these `variances`.
pub(super) fn factor(matrix: Mat<f64>, variances: &[f64]) -> Result<Cholesky, usize> {
    let factor = Cholesky::new(matrix).map_err(|BadPivot(index)| index)?;
    // A repeated point without noise can leave a pivot that is positive only by rounding.
    let is_sound = |i: usize| factor.lower()[(i, i)].powi(2) > 8.0 * f64::EPSILON * variances[i];
    (0..variances.len()).find(|&index| !is_sound(index)).map_or(Ok(factor), Err)
}
