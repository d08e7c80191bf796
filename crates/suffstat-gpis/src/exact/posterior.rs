//! A process conditioned on weighted samples, at the samples themselves.

use std::ops::Range;

use faer::{ColRef, Mat};
use suffstat_info::{ModelError, Posterior};
use suffstat_numeric::{
    Cholesky,
    dense::{add_product, column_blocks, inner_product},
    parallel,
};

use super::block::Block;
use crate::Error;

/// Columns of the covariance that one thread takes at a time.
const COLUMN_BLOCK: usize = 128;

/// A [`Surface`](crate::Surface), or a [`Regression`](crate::Regression), conditioned on weighted samples, at the samples themselves.
///
/// Solvers read it through [`Posterior`]. For a model to query, use its `keeping`.
#[derive(Clone, Debug)]
pub struct SurfacePosterior {
    log_partition: f64,
    /// Each sample's rows.
    rows: Vec<Range<usize>>,
    weights: Vec<f64>,
    /// Of all rows, each over its noise's standard deviation.
    covariance: Mat<f64>,
    residuals: Vec<f64>,
}

pub(crate) fn model_error(error: Error) -> ModelError {
    match error {
        Error::Singular { index } => ModelError::Singular { sample: index },
        Error::Model(error) => error,
        other => ModelError::Other(other.into()),
    }
}

/// A process given its weighted rows, and all the rows that it could have been given.
pub(crate) struct Conditioning<'a> {
    /// Of K + R over the given rows, with α and log Z.
    pub(crate) factor: &'a Cholesky,
    pub(crate) solved: &'a [f64],
    pub(crate) log_partition: f64,
    /// The prior covariance of the given rows with all, and the lower triangle of that of all.
    pub(crate) cross: Mat<f64>,
    pub(crate) gram: Mat<f64>,
    pub(crate) targets: Vec<f64>,
    pub(crate) noise_variances: Vec<f64>,
}

impl Conditioning<'_> {
    /// `rows` and `weights` are those of each sample.
    pub(crate) fn posterior(self, rows: Vec<Range<usize>>, weights: &[f64]) -> SurfacePosterior {
        let Self {
            factor,
            solved,
            log_partition,
            cross: mut whitened,
            gram: mut covariance,
            targets,
            ..
        } = self;
        let (size, stds): (_, Vec<_>) =
            (targets.len(), self.noise_variances.into_iter().map(f64::sqrt).collect());
        let explained =
            whitened.col_iter().map(|column| inner_product(column, ColRef::from_slice(solved)));
        let residuals = targets
            .iter()
            .zip(explained)
            .zip(&stds)
            .map(|((target, mean), std)| (mean - target) / std)
            .collect();
        parallel::tasks(column_blocks(whitened.as_mut(), COLUMN_BLOCK), |_, columns| {
            factor.whiten(columns)
        });

        parallel::tasks(column_blocks(covariance.as_mut(), COLUMN_BLOCK), |block, columns| {
            let (later, count) = (whitened.get(.., block * COLUMN_BLOCK..), columns.ncols());
            add_product(
                columns.get_mut(block * COLUMN_BLOCK.., ..),
                -1.0,
                later.transpose(),
                later.get(.., ..count),
            );
        });
        for column in 0..size {
            (column..size).for_each(|row| covariance[(row, column)] /= stds[row] * stds[column]);
        }
        SurfacePosterior { log_partition, rows, weights: weights.to_vec(), covariance, residuals }
    }
}

impl SurfacePosterior {
    /// Between rows, H = ½ Σ∘Σ + (d dᵀ)∘Σ; a sample's entry is the sum over its rows.
    pub(crate) fn hessian_product(&self, direction: &[f64]) -> Result<Vec<f64>, ModelError> {
        ModelError::check_length(self.rows.len(), direction.len())?;
        let size = self.residuals.len();
        let (mut along, mut product) = (vec![0.0; size], vec![0.0; size]);
        self.rows.iter().zip(direction).for_each(|(rows, &x)| along[rows.clone()].fill(x));
        for column in 0..size {
            product[column] += self.curvature(column, column) * along[column];
            for row in column + 1..size {
                let entry = self.curvature(row, column);
                product[row] += entry * along[column];
                product[column] += entry * along[row];
            }
        }
        Ok(self.rows.iter().map(|rows| product[rows.clone()].iter().sum()).collect())
    }

    pub(crate) fn hessian_diagonal(&self) -> Vec<f64> {
        let with_own = |row: usize, rows: &Range<usize>| {
            rows.clone().map(|other| self.curvature(row.max(other), row.min(other))).sum::<f64>()
        };
        self.rows.iter().map(|rows| rows.clone().map(|row| with_own(row, rows)).sum()).collect()
    }

    /// Of the posterior given all samples. Over the noise, the covariance given the others is
    /// C (I − C)⁻¹, where C is that given all.
    pub(crate) fn effective_entropies(&self) -> Vec<f64> {
        let entropy = |rows: &Range<usize>| {
            let mut block = self.block(rows);
            block.vector.fill(0.0);
            block
                .forms()
                .map_or(f64::NEG_INFINITY, |forms| 0.5 * forms.log_det + block.log_flip_ratio(-1.0))
        };
        self.rows.iter().map(entropy).collect()
    }

    /// The covariance of two rows' misfits, for `row` ≥ `column`.
    #[inline]
    fn curvature(&self, row: usize, column: usize) -> f64 {
        let covariance = self.covariance[(row, column)];
        covariance * (0.5 * covariance + self.residuals[row] * self.residuals[column])
    }

    fn block(&self, rows: &Range<usize>) -> Block {
        Block::new(
            rows.len(),
            |i, j| self.covariance[(rows.start + i, rows.start + j)],
            |i| self.residuals[rows.start + i],
        )
    }
}

impl Posterior for SurfacePosterior {
    fn log_evidence(&self) -> f64 {
        self.log_partition
    }

    fn expected_misfits(&self) -> Vec<f64> {
        let misfit = |row: usize| 0.5 * (self.residuals[row].powi(2) + self.covariance[(row, row)]);
        self.rows.iter().map(|rows| rows.clone().map(misfit).sum()).collect()
    }

    fn log_flip_ratios(&self) -> Vec<f64> {
        self.rows
            .iter()
            .zip(&self.weights)
            .map(|(rows, &weight)| {
                self.block(rows).log_flip_ratio(if weight > 0.0 { -1.0 } else { 1.0 })
            })
            .collect()
    }
}
