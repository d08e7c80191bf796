//! The posterior at new points. Threads take blocks of fixed size, so their number changes nothing.

use faer::{Mat, MatRef};
use rand::RngExt;
use rand_distr::StandardNormal;
use rand_pcg::Pcg64;
use suffstat_numeric::{
    dense::{add_product, dot, eigenvectors},
    parallel,
};

use super::{
    Regression,
    data::{by_axis, check_domain},
};
use crate::{
    Batch, Error, Kernel, error,
    kernel::{point_count, prior_variance},
};

/// The most numbers that one call draws.
const MAX_DRAWN: usize = 1 << 27;
/// Queries that share one pass over the factor.
const QUERY_BLOCK: usize = 384;
/// Kernel entries made at a time for the mean: few enough to stay in the first cache.
const ROW_RUN: usize = 512;
/// The means that one task finds.
const MEAN_BLOCK: usize = 64;

impl<K: Kernel> Regression<K> {
    /// The posterior mean at each point, in the values' units and in time linear in the data.
    ///
    /// # Errors
    /// If the coordinates do not make whole points, are not finite, or leave the kernel's domain.
    pub fn mean(&self, points: &[f64]) -> Result<Vec<f64>, Error> {
        self.check(points, usize::MAX)?;
        let means = parallel::tasks(points.chunks(MEAN_BLOCK * self.dimension()), |_, points| {
            let mut row = [0.0; ROW_RUN];
            let mean = |point| {
                let parts = self.weights.chunks(ROW_RUN).enumerate().map(|(part, weights)| {
                    let (first, row) = (part * ROW_RUN, &mut row[..weights.len()]);
                    self.kernel.row(point, self.data.batch().slice(first..first + row.len()), row);
                    dot(row, weights)
                });
                self.prior_mean + parts.sum::<f64>()
            };
            points.chunks_exact(self.dimension()).map(mean).collect::<Vec<_>>()
        });
        finite("mean", means.concat(), 1)
    }

    /// The posterior variance at each point, without noise. Where rounding leaves it negative, it is 0.
    ///
    /// # Errors
    /// As for [`mean`](Self::mean).
    pub fn variance(&self, points: &[f64]) -> Result<Vec<f64>, Error> {
        let mut variances = vec![0.0; self.check(points, usize::MAX)?];
        let blocks = points.chunks(QUERY_BLOCK * self.dimension());
        parallel::tasks(blocks.zip(variances.chunks_mut(QUERY_BLOCK)), |_, (points, variances)| {
            let whitened = self.whitened(points);
            for (index, point) in points.chunks_exact(self.dimension()).enumerate() {
                let column = whitened.col_as_slice(index);
                variances[index] = prior_variance(&self.kernel, point) - dot(column, column)
                    + self.mean_loading(column).powi(2);
            }
        });
        Ok(finite("variance", variances, 1)?
            .into_iter()
            .map(|variance| variance.max(0.0))
            .collect())
    }

    /// The square root of [`variance`](Self::variance), in the values' units.
    ///
    /// # Errors
    /// As for [`mean`](Self::mean).
    pub fn std(&self, points: &[f64]) -> Result<Vec<f64>, Error> {
        Ok(self.variance(points)?.into_iter().map(f64::sqrt).collect())
    }

    /// The posterior covariance of every pair of points, without noise, row by row.
    ///
    /// # Errors
    /// As for [`mean`](Self::mean), and on more than [`Regression::MAX_JOINT_POINTS`].
    pub fn covariance(&self, points: &[f64]) -> Result<Vec<f64>, Error> {
        let (count, dimension) =
            (self.check(points, Regression::MAX_JOINT_POINTS)?, self.dimension());
        let blocks: Vec<_> = parallel::tasks(points.chunks(QUERY_BLOCK * dimension), |_, block| {
            self.whitened(block)
        });
        let (axes, mut covariance) = (by_axis(dimension, points), vec![0.0; count * count]);
        parallel::tasks(covariance.chunks_mut(QUERY_BLOCK * count.max(1)), |block, rows| {
            let own = points.chunks_exact(dimension).skip(block * QUERY_BLOCK);
            for (row, point) in rows.chunks_exact_mut(count).zip(own) {
                self.kernel.row(point, Batch::of(dimension, &axes), row);
            }
            let mut columns =
                faer::MatMut::from_column_major_slice_mut(rows, count, blocks[block].ncols());
            for (other, whitened) in blocks.iter().enumerate().skip(block) {
                let part = columns.as_mut().subrows_mut(other * QUERY_BLOCK, whitened.ncols());
                add_product(part, -1.0, whitened.transpose(), blocks[block].as_ref());
            }
        });
        let columns = blocks
            .iter()
            .flat_map(|block| (0..block.ncols()).map(|index| block.col_as_slice(index)));
        let loadings: Vec<f64> = columns.map(|column| self.mean_loading(column)).collect();
        for row in 0..count {
            (row..count).for_each(|column| {
                covariance[row * count + column] += loadings[row] * loadings[column]
            });
            (0..row).for_each(|column| {
                covariance[row * count + column] = covariance[column * count + row]
            });
        }
        finite("covariance", covariance, count)
    }

    /// `count` joint draws of the posterior at the points, without noise. A greater count extends the list.
    ///
    /// No jitter is added: directions whose variance rounding leaves negative do not vary.
    ///
    /// # Errors
    /// As for [`covariance`](Self::covariance), and on more than 2²⁷ numbers in all.
    pub fn draws(&self, points: &[f64], count: usize, seed: u64) -> Result<Vec<Vec<f64>>, Error> {
        let size = self.check(points, Regression::MAX_JOINT_POINTS)?;
        if count > MAX_DRAWN / size.max(1) {
            let (name, range) = ("the number of draws", "at most 2²⁷ over the number of points");
            return Err(Error::BadParameter { name, range, value: count as f64 });
        }
        let (mean, root) = (self.mean(points)?, square_root(&self.covariance(points)?, size)?);
        let draw = |stream: usize| {
            // The multiplier spreads neighbouring seeds and streams over the generator's states.
            let state = (u128::from(seed) << 64 | stream as u128)
                .wrapping_mul(0x9e37_79b9_7f4a_7c15_f39c_c060_5ced_c835);
            let (mut rng, mut drawn) = (Pcg64::new(state, stream as u128), mean.clone());
            for direction in 0..size {
                let step: f64 = rng.sample(StandardNormal);
                drawn
                    .iter_mut()
                    .zip(root.col_as_slice(direction))
                    .for_each(|(value, x)| *value += step * x);
            }
            drawn
        };
        Ok(parallel::tasks(0..count, |stream, _| draw(stream)))
    }

    /// The number of points, if they may be queried.
    fn check(&self, points: &[f64], limit: usize) -> Result<usize, Error> {
        let count = point_count(self.dimension(), points)?;
        if count > limit {
            return Err(Error::TooManyPoints { count, limit });
        }
        error::all_finite("coordinate", points, self.dimension())?;
        check_domain(&self.kernel, self.dimension(), points).map(|()| count)
    }

    /// What the uncertainty of the prior mean adds to the std at a point, given its column of L⁻¹K*.
    fn mean_loading(&self, whitened: &[f64]) -> f64 {
        self.prior_mean_std * (1.0 - dot(&self.whitened_ones, whitened))
    }

    /// K*, with a column for each point.
    pub(super) fn cross_covariance(&self, points: &[f64]) -> Mat<f64> {
        let mut cross = Mat::zeros(self.data.count(), points.len() / self.dimension());
        for (index, point) in points.chunks_exact(self.dimension()).enumerate() {
            self.kernel.row(point, self.data.batch(), cross.col_as_slice_mut(index));
        }
        cross
    }

    /// L⁻¹K*.
    fn whitened(&self, points: &[f64]) -> Mat<f64> {
        let mut cross = self.cross_covariance(points);
        self.factor.whiten(cross.as_mut());
        cross
    }
}

/// Refuses results that overflowed, or that a kernel made NaN.
fn finite(what: &'static str, results: Vec<f64>, stride: usize) -> Result<Vec<f64>, Error> {
    match results.iter().position(|value| !value.is_finite()) {
        Some(place) => Err(Error::BadPoint { index: place / stride, what, value: results[place] }),
        None => Ok(results),
    }
}

/// S with S Sᵀ = `covariance`. Nearby points make that singular, so it comes from eigenvectors.
fn square_root(covariance: &[f64], size: usize) -> Result<Mat<f64>, Error> {
    let matrix = MatRef::from_column_major_slice(covariance, size, size);
    let (variances, mut root) = eigenvectors(matrix).ok_or(Error::Singular { index: 0 })?;
    for (direction, variance) in variances.iter().enumerate() {
        let std = variance.max(0.0).sqrt();
        root.col_as_slice_mut(direction).iter_mut().for_each(|entry| *entry *= std);
    }
    Ok(root)
}
