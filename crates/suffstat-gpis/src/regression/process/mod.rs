//! A plain Gaussian process: points as the kernel sees them, Gaussian noise, and a solver.

mod belief;
mod dense;
mod kalman;
mod sums;
mod system;
#[cfg(test)]
pub(super) mod tests;

use std::borrow::Cow;

use faer::MatMut;
use suffstat_numeric::{dense::add_product, parallel};

use self::dense::QUERY_BLOCK;
use super::data::{Data, by_axis};
use crate::{Batch, Error, Kernel, error};

pub(super) use self::{
    dense::Dense,
    kalman::{Kalman, Smoothed},
    sums::{Cavity, GivenMean, Level, Moments, Slopes, Sums},
};

#[derive(Clone, Debug)]
pub(super) struct Process<K> {
    pub(super) data: Data,
    pub(super) kernel: K,
    /// What all rows have in common.
    pub(super) noise_std: f64,
    pub(super) level: Level,
    solver: Solver,
}

#[derive(Clone, Debug)]
enum Solver {
    Dense(Dense),
    Kalman(Kalman),
}

impl<K: Kernel> Process<K> {
    pub(super) fn new(
        data: Data,
        kernel: K,
        noise_std: f64,
        given: GivenMean,
    ) -> Result<Self, Error> {
        // The origin does not depend on what is given, so a stored model answers the same to the last digit.
        let (variance, origin) =
            (noise_std * noise_std, if data.count() == 0 { 0.0 } else { data.centre() });
        let solver = match Kalman::system(&data, &kernel, variance) {
            Some(system) => Solver::Kalman(Kalman::new(&data, system, variance, origin)?),
            None => Solver::Dense(Dense::new(&data, &kernel, variance, origin)?),
        };
        let level = solver.sums().level(given);
        error::finite("the log evidence", level.log_evidence)?;
        Ok(Self { data, kernel, noise_std, level, solver })
    }

    pub(super) fn noise_variance(&self, row: usize) -> f64 {
        self.data.noise_variance(row, self.noise_std * self.noise_std)
    }

    /// Whether its cost is linear in the rows.
    pub(super) fn is_state_space(&self) -> bool {
        matches!(self.solver, Solver::Kalman(_))
    }

    /// Its Cholesky factor, which is made if the solver has none.
    pub(super) fn dense(&self) -> Result<Cow<'_, Dense>, Error> {
        match &self.solver {
            Solver::Dense(dense) => Ok(Cow::Borrowed(dense)),
            Solver::Kalman(kalman) => {
                let variance = self.noise_std * self.noise_std;
                Dense::new(&self.data, &self.kernel, variance, kalman.sums.origin).map(Cow::Owned)
            }
        }
    }

    pub(super) fn means(&self, points: &[f64]) -> Vec<f64> {
        match &self.solver {
            Solver::Dense(dense) => dense.means(&self.data, &self.kernel, &self.level, points),
            Solver::Kalman(_) => self.moments(points).iter().map(|one| one.mean).collect(),
        }
    }

    /// Where rounding leaves a variance negative, it is 0.
    pub(super) fn moments(&self, points: &[f64]) -> Vec<Moments> {
        let mut moments = match &self.solver {
            Solver::Dense(dense) => dense.moments(&self.data, &self.kernel, &self.level, points),
            Solver::Kalman(kalman) => kalman.moments(&self.data, &self.level, points),
        };
        moments.iter_mut().filter(|one| one.variance < 0.0).for_each(|one| one.variance = 0.0);
        moments
    }

    /// Of these rows, which ascend.
    pub(super) fn cavities(&self, rows: &[usize]) -> Vec<Cavity> {
        match &self.solver {
            Solver::Dense(dense) => dense.cavities(&self.level, rows),
            Solver::Kalman(kalman) => {
                let all = kalman.residuals(&self.data, &self.level);
                rows.iter().map(|&row| all[row].cavity).collect()
            }
        }
    }

    /// Of every pair of points, row by row.
    pub(super) fn covariance(&self, points: &[f64]) -> Result<Vec<f64>, Error> {
        let (dense, dimension) = (self.dense()?, self.data.dimension);
        let count = points.len() / dimension;
        let blocks: Vec<_> = parallel::tasks(points.chunks(QUERY_BLOCK * dimension), |_, block| {
            let mut cross = self.data.cross_covariance(&self.kernel, block);
            dense.factor.whiten(cross.as_mut());
            cross
        });
        let (axes, mut covariance) = (by_axis(dimension, points), vec![0.0; count * count]);
        parallel::tasks(covariance.chunks_mut(QUERY_BLOCK * count.max(1)), |block, rows| {
            let own = points.chunks_exact(dimension).skip(block * QUERY_BLOCK);
            for (row, point) in rows.chunks_exact_mut(count).zip(own) {
                self.kernel.row(point, Batch::of(dimension, &axes), row);
            }
            let mut columns =
                MatMut::from_column_major_slice_mut(rows, count, blocks[block].ncols());
            for (other, whitened) in blocks.iter().enumerate().skip(block) {
                let part = columns.as_mut().subrows_mut(other * QUERY_BLOCK, whitened.ncols());
                add_product(part, -1.0, whitened.transpose(), blocks[block].as_ref());
            }
        });
        let columns = blocks
            .iter()
            .flat_map(|block| (0..block.ncols()).map(|index| block.col_as_slice(index)));
        let loadings: Vec<f64> =
            columns.map(|column| dense.mean_loading(&self.level, column)).collect();
        for row in 0..count {
            (row..count).for_each(|column| {
                covariance[row * count + column] += loadings[row] * loadings[column]
            });
            (0..row).for_each(|column| {
                covariance[row * count + column] = covariance[column * count + row]
            });
        }
        Ok(covariance)
    }
}

impl Solver {
    fn sums(&self) -> Sums {
        match self {
            Self::Dense(dense) => dense.sums,
            Self::Kalman(kalman) => kalman.sums,
        }
    }
}
