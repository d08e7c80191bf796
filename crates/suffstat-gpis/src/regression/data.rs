//! The measurements that a regression is fitted to.

use faer::Mat;
use suffstat_numeric::{BadPivot, Cholesky, dense::column_blocks, parallel};

use crate::{Batch, Error, Kernel};

/// The columns of the covariance that one task fills.
const COLUMN_BLOCK: usize = 32;

#[derive(Clone, Debug)]
pub(super) struct Data {
    pub(super) dimension: usize,
    /// Point by point.
    pub(super) points: Vec<f64>,
    by_axis: Vec<f64>,
    pub(super) values: Vec<f64>,
    /// Each point's own noise std; zeros where the noise is common.
    pub(super) own_noise: Vec<f64>,
    /// Each point's noise variance is multiplied by this, which discounts a wild value.
    pub(super) inflation: Vec<f64>,
}

impl Data {
    pub(super) fn new(
        dimension: usize,
        points: Vec<f64>,
        values: Vec<f64>,
        own_noise: Vec<f64>,
    ) -> Self {
        let by_axis = by_axis(dimension, &points);
        let inflation = vec![1.0; values.len()];
        Self { dimension, points, by_axis, values, own_noise, inflation }
    }

    pub(super) fn subset(&self, indices: &[usize]) -> Self {
        let points = indices.iter().flat_map(|&index| self.point(index)).copied().collect();
        let pick = |list: &[f64]| indices.iter().map(|&index| list[index]).collect();
        Self {
            inflation: pick(&self.inflation),
            ..Self::new(self.dimension, points, pick(&self.values), pick(&self.own_noise))
        }
    }

    pub(super) fn count(&self) -> usize {
        self.values.len()
    }

    pub(super) fn point(&self, index: usize) -> &[f64] {
        &self.points[index * self.dimension..][..self.dimension]
    }

    pub(super) fn batch(&self) -> Batch<'_> {
        Batch::of(self.dimension, &self.by_axis)
    }

    pub(super) fn noise_variance(&self, index: usize, common_variance: f64) -> f64 {
        (common_variance + self.own_noise[index].powi(2)) * self.inflation[index]
    }

    /// The root mean square of the values about a level, or else their mean, unless they do not vary.
    /// Discounted values count for less.
    pub(super) fn spread(&self, level: Option<f64>) -> Option<f64> {
        let total: f64 = self.inflation.iter().map(|inflation| inflation.recip()).sum();
        let mean = |term: &dyn Fn(f64) -> f64| {
            self.values
                .iter()
                .zip(&self.inflation)
                .map(|(&value, inflation)| term(value) / inflation)
                .sum::<f64>()
                / total
        };
        let level = level.unwrap_or_else(|| self.values[0] + mean(&|value| value - self.values[0]));
        Some(mean(&|value| (value - level).powi(2)).sqrt()).filter(|&spread| spread > 0.0)
    }

    /// The factor of K + R.
    pub(super) fn factor(
        &self,
        kernel: &impl Kernel,
        common_variance: f64,
    ) -> Result<Cholesky, Error> {
        let count = self.count();
        let mut matrix = Mat::zeros(count, count);
        parallel::tasks(column_blocks(matrix.as_mut(), COLUMN_BLOCK), |block, columns| {
            for (index, column) in (block * COLUMN_BLOCK..).zip(columns.col_iter_mut()) {
                if let Some(column) = column.try_as_col_major_mut() {
                    let below = &mut column.as_slice_mut()[index..];
                    kernel.row(self.point(index), self.batch().slice(index..count), below);
                    below[0] += self.noise_variance(index, common_variance);
                }
            }
        });
        let diagonal: Vec<f64> = matrix.diagonal().column_vector().iter().copied().collect();
        let factor = Cholesky::new(matrix).map_err(|BadPivot(index)| Error::Singular { index })?;
        // A repeated point without noise can leave a pivot that is positive only by rounding.
        let is_sound = |i: usize| factor.lower()[(i, i)].powi(2) > 8.0 * f64::EPSILON * diagonal[i];
        match (0..count).find(|&index| !is_sound(index)) {
            Some(index) => Err(Error::Singular { index }),
            None => Ok(factor),
        }
    }
}

pub(super) fn by_axis(dimension: usize, points: &[f64]) -> Vec<f64> {
    let axis = |axis| points.iter().skip(axis).step_by(dimension).copied();
    (0..dimension).flat_map(axis).collect()
}

/// The mean, exact where the numbers are all equal.
pub(super) fn average(numbers: &[f64]) -> f64 {
    numbers[0] + numbers.iter().map(|x| x - numbers[0]).sum::<f64>() / numbers.len() as f64
}

pub(super) fn check_domain(
    kernel: &impl Kernel,
    dimension: usize,
    points: &[f64],
) -> Result<(), Error> {
    match points.chunks_exact(dimension).position(|point| !kernel.contains(point)) {
        Some(index) => Err(Error::OutsideDomain { index }),
        None => Ok(()),
    }
}
