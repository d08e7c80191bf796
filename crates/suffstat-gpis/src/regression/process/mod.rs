//! A plain Gaussian process: points as the kernel sees them, Gaussian noise, and a solver.

mod basis;
mod belief;
mod conditional;
mod dense;
mod kalman;
mod sums;
mod system;
#[cfg(test)]
pub(super) mod tests;
mod vecchia;

use std::borrow::Cow;

use faer::MatMut;
use suffstat_numeric::{dense::add_product, parallel};

use self::{dense::QUERY_BLOCK, vecchia::Vecchia};
use super::data::{Data, by_axis};
use crate::{Batch, Error, Kernel, error};

pub(super) use self::{
    conditional::Conditional,
    dense::Dense,
    kalman::{Kalman, Smoothed},
    sums::{Cavity, GivenMean, Inverse, Level, Moments, Prior, Slopes, Sums},
};

/// Up to so many rows, a process is exact unless it is told otherwise. Their factor takes under half a second.
pub(super) const EXACT_ROWS: usize = 4096;
/// The rows from which an approximate process finds the correlations of some points.
const JOINT_ROWS: usize = 6000;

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
    Vecchia(Box<Vecchia>),
}

impl<K: Kernel> Process<K> {
    /// Each point is predicted from so many `neighbours`, unless that is all rows or the kernel has a state-space form.
    pub(super) fn new(
        data: Data,
        kernel: K,
        noise_std: f64,
        given: GivenMean,
        neighbours: Option<usize>,
    ) -> Result<Self, Error> {
        // The origin does not depend on what is given, so a stored model answers the same to the last digit.
        let (variance, origin) =
            (noise_std * noise_std, if data.count() == 0 { 0.0 } else { data.centre() });
        let prior = Prior { data: &data, kernel: &kernel, noise_variance: variance, origin };
        let solver = match Kalman::system(&data, &kernel, variance) {
            Some(system) => Solver::Kalman(Kalman::new(&data, system, variance, origin)?),
            None if data.count() <= neighbours.unwrap_or(EXACT_ROWS) => {
                Solver::Dense(Dense::new(&prior)?)
            }
            None => Solver::Vecchia(Vecchia::new(&prior, neighbours)?.into()),
        };
        let level = solver.sums().level(given);
        error::finite("the log evidence", level.log_evidence)?;
        Ok(Self { data, kernel, noise_std, level, solver })
    }

    /// The same noise and way of solving, for other rows or another kernel. A few rows are solved exactly.
    pub(super) fn like<Other: Kernel>(
        &self,
        data: Data,
        kernel: Other,
        given: GivenMean,
    ) -> Result<Process<Other>, Error> {
        let neighbours = match &self.solver {
            _ if data.count() <= EXACT_ROWS => None,
            Solver::Dense(_) if self.data.count() > EXACT_ROWS => Some(usize::MAX),
            _ => self.neighbours(),
        };
        Process::new(data, kernel, self.noise_std, given, neighbours)
    }

    /// The nearest rows that a point is predicted from, unless it is exact.
    pub(super) fn neighbours(&self) -> Option<usize> {
        if let Solver::Vecchia(vecchia) = &self.solver { Some(vecchia.nearest) } else { None }
    }

    fn prior(&self) -> Prior<'_, K> {
        Prior {
            data: &self.data,
            kernel: &self.kernel,
            noise_variance: self.noise_std.powi(2),
            origin: self.solver.sums().origin,
        }
    }

    /// Of all rows, at the prior mean. An approximate process may take a pass over them for it.
    pub(super) fn log_evidence(&self) -> Result<f64, Error> {
        match self.solver.sums().count == self.data.count() {
            true => Ok(self.level.log_evidence),
            false => self.log_evidence_of(&self.data),
        }
    }

    /// The same, for its rows with other noises.
    pub(super) fn log_evidence_of(&self, data: &Data) -> Result<f64, Error> {
        let given = GivenMean { mean: Some(self.level.mean), std: None };
        Ok(match &self.solver {
            Solver::Vecchia(vecchia) => {
                vecchia.all_sums(&Prior { data, ..self.prior() })?.level(given).log_evidence
            }
            _ => self.like(data.clone(), self.kernel.clone(), given)?.level.log_evidence,
        })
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
            _ => Dense::new(&self.prior()).map(Cow::Owned),
        }
    }

    pub(super) fn means(&self, points: &[f64]) -> Vec<f64> {
        match &self.solver {
            Solver::Dense(dense) => dense.means(&self.data, &self.kernel, &self.level, points),
            _ => self.moments(points).iter().map(|one| one.mean).collect(),
        }
    }

    /// Where rounding leaves a variance negative, it is 0.
    pub(super) fn moments(&self, points: &[f64]) -> Vec<Moments> {
        let mut moments = match &self.solver {
            Solver::Dense(dense) => dense.moments(&self.data, &self.kernel, &self.level, points),
            Solver::Kalman(kalman) => kalman.moments(&self.data, &self.level, points),
            Solver::Vecchia(vecchia) => vecchia.moments(&self.prior(), &self.level, points),
        };
        moments.iter_mut().filter(|one| one.variance < 0.0).for_each(|one| one.variance = 0.0);
        moments
    }

    /// Of these rows, which ascend.
    pub(super) fn cavities(&self, rows: &[usize]) -> Vec<Cavity> {
        match &self.solver {
            Solver::Dense(dense) => dense.cavities(&self.level, rows),
            Solver::Vecchia(vecchia) => vecchia.cavities(&self.prior(), &self.level, rows),
            Solver::Kalman(kalman) => {
                let all = kalman.residuals(&self.data, &self.level);
                rows.iter().map(|&row| all[row].cavity).collect()
            }
        }
    }

    /// Of every pair of points, row by row. An approximate process gives it from the rows that tell most of them.
    pub(super) fn covariance(&self, points: &[f64]) -> Result<Vec<f64>, Error> {
        if let Solver::Vecchia(vecchia) = &self.solver {
            let part = self
                .data
                .subset(&vecchia.rows_for(points.chunks_exact(self.data.dimension), JOINT_ROWS));
            let given = GivenMean { mean: Some(self.level.mean), std: Some(self.level.std) };
            return Process::new(
                part,
                self.kernel.clone(),
                self.noise_std,
                given,
                Some(usize::MAX),
            )?
            .covariance(points);
        }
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
            Self::Vecchia(vecchia) => vecchia.sums,
        }
    }
}
