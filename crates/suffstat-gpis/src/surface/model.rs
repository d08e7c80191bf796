//! A surface as a model whose samples can be weighted.

use std::ops::Range;

use faer::{ColRef, Mat};
use suffstat_info::{Cavity, Curvature, Model, ModelError, Posterior};

use super::{Surface, block::Block, engine::Engine, process::Process};
use crate::{
    Error,
    dense::{add_product, column_blocks, inner_product},
    parallel,
};

/// Columns of the covariance that one thread takes at a time.
const COLUMN_BLOCK: usize = 128;

/// A [`Surface`] conditioned on weighted samples, at the samples themselves.
///
/// Solvers read it through [`Posterior`]. For a surface to query, use [`Surface::keeping`].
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

pub(super) fn model_error(error: Error) -> ModelError {
    match error {
        Error::Singular { index } => ModelError::Singular { sample: index },
        Error::Model(error) => error,
        other => ModelError::Other(other.into()),
    }
}

impl<const D: usize> Model for Surface<D> {
    type Posterior = SurfacePosterior;

    fn sample_count(&self) -> usize {
        self.samples().count()
    }

    #[inline(never)]
    fn condition(&self, weights: &[f64]) -> Result<SurfacePosterior, ModelError> {
        self.check_weights(weights)?;
        if let Some(stacked) = self.stacked()? {
            return stacked.condition(weights);
        }
        let Engine::Exact(all) = &self.engine else {
            return Err(model_error(Error::Patched));
        };
        let given = Process::new(all.prior, self.weighted_sites(weights)).map_err(model_error)?;
        let (size, stds) =
            (all.basis.row_count(), all.noises().into_iter().map(f64::sqrt).collect::<Vec<_>>());

        let mut whitened = Mat::zeros(given.basis.row_count(), size);
        for (index, site) in all.sites.iter().enumerate() {
            given.basis.columns_of(site, whitened.get_mut(.., all.basis.rows(index)));
        }
        let explained = whitened
            .col_iter()
            .map(|column| inner_product(column, ColRef::from_slice(&given.weights)));
        let residuals = all
            .targets()
            .iter()
            .zip(explained)
            .zip(&stds)
            .map(|((target, mean), std)| (mean - target) / std)
            .collect();
        parallel::tasks(column_blocks(whitened.as_mut(), COLUMN_BLOCK), |_, columns| {
            given.factor.whiten(columns)
        });

        let mut covariance = all.basis.gram();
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
        let rows = self.sample_sites().into_iter().map(|site| all.basis.rows(site)).collect();
        Ok(SurfacePosterior {
            log_partition: given.log_partition(),
            rows,
            weights: weights.to_vec(),
            covariance,
            residuals,
        })
    }
}

/// Between rows, H = ½ Σ∘Σ + (d dᵀ)∘Σ; a sample's entry is the sum over its rows.
impl<const D: usize> Curvature for Surface<D> {
    #[inline(never)]
    fn hessian_product(
        &self,
        posterior: &SurfacePosterior,
        direction: &[f64],
    ) -> Result<Vec<f64>, ModelError> {
        if direction.len() != posterior.rows.len() {
            return Err(ModelError::WrongLength {
                expected: posterior.rows.len(),
                found: direction.len(),
            });
        }
        let size = posterior.residuals.len();
        let (mut along, mut product) = (vec![0.0; size], vec![0.0; size]);
        posterior.rows.iter().zip(direction).for_each(|(rows, &x)| along[rows.clone()].fill(x));
        for column in 0..size {
            product[column] += posterior.curvature(column, column) * along[column];
            for row in column + 1..size {
                let entry = posterior.curvature(row, column);
                product[row] += entry * along[column];
                product[column] += entry * along[row];
            }
        }
        Ok(posterior.rows.iter().map(|rows| product[rows.clone()].iter().sum()).collect())
    }

    fn hessian_diagonal(&self, posterior: &SurfacePosterior) -> Vec<f64> {
        let with_own = |row: usize, rows: &Range<usize>| {
            rows.clone()
                .map(|other| posterior.curvature(row.max(other), row.min(other)))
                .sum::<f64>()
        };
        posterior
            .rows
            .iter()
            .map(|rows| rows.clone().map(|row| with_own(row, rows)).sum())
            .collect()
    }
}

impl<const D: usize> Cavity for Surface<D> {
    /// Over the noise, the covariance given the others is C (I − C)⁻¹, where C is that given all.
    #[inline(never)]
    fn effective_entropies(&self) -> Result<Vec<f64>, ModelError> {
        let full = self.condition(&self.full_weights())?;
        let entropy = |rows: &Range<usize>| {
            let block = Block::new(
                rows.len(),
                |i, j| full.covariance[(rows.start + i, rows.start + j)],
                |_| 0.0,
            );
            block
                .forms()
                .map_or(f64::NEG_INFINITY, |forms| 0.5 * forms.log_det + block.log_flip_ratio(-1.0))
        };
        Ok(full.rows.iter().map(entropy).collect())
    }
}

impl SurfacePosterior {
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
