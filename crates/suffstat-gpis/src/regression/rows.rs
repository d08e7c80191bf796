//! A regression as a model whose rows can be weighted and chosen.

use std::ops::Range;

use faer::{Mat, MatMut};
use suffstat_info::{Accuracy, Cavity, Curvature, Model, ModelError, Search};
use suffstat_numeric::dense::dot;

use super::Regression;
use crate::{
    Error, Kernel, SurfacePosterior,
    exact::{Conditioning, Growth, Sites, Whole, model_error, row_misfits},
    kernel::prior_variance,
};

/// A [`Regression`] conditioned on weighted rows, at the rows themselves.
pub type RegressionPosterior = SurfacePosterior;

impl<K: Kernel> Regression<K> {
    /// The sufficiency loss over its rows, for a solver. It starts with none kept.
    ///
    /// The parameters, the prior mean and each row's noise stay as all the rows gave them.
    ///
    /// # Errors
    /// A row without noise, whose loss is infinite.
    pub fn search(&self) -> Result<Box<dyn Search + Send + '_>, ModelError> {
        let noise_variances = self.noisy_variances()?;
        let whole = Whole {
            targets: self.excesses(),
            is_anchor: vec![false; self.data.count()],
            log_partition: self.log_partition(),
            misfits: row_misfits(&self.factor, &self.weights, &noise_variances),
            noise_variances,
        };
        Ok(Box::new(Growth::new(Box::new(self), whole, Accuracy::Exact)?))
    }

    /// The model given only these rows, with all that was estimated held.
    ///
    /// # Errors
    /// No row, or one that is out of range.
    pub fn keeping(&self, rows: &[usize]) -> Result<Self, Error> {
        let weights = self.subset_weights(rows)?;
        if rows.is_empty() { Err(Error::NoPoints) } else { self.weighted(&weights) }
    }

    fn weighted(&self, weights: &[f64]) -> Result<Self, Error> {
        let rows: Vec<usize> = (0..weights.len()).filter(|&row| weights[row] > 0.0).collect();
        let mut data = self.data.subset(&rows);
        data.inflation
            .iter_mut()
            .zip(&rows)
            .for_each(|(inflation, &row)| *inflation /= weights[row]);
        let mut kept =
            Self::conditioned(data, self.kernel.clone(), self.noise_std, Some(self.prior_mean))?;
        (kept.prior_mean_std, kept.names) = (self.prior_mean_std, self.names.clone());
        Ok(kept)
    }

    fn noisy_variances(&self) -> Result<Vec<f64>, ModelError> {
        let variances = self.noise_variances();
        match variances.iter().position(|&variance| variance <= 0.0) {
            Some(sample) => Err(ModelError::Singular { sample }),
            None => Ok(variances),
        }
    }

    fn excesses(&self) -> Vec<f64> {
        self.values().iter().map(|value| value - self.prior_mean).collect()
    }

    fn log_partition(&self) -> f64 {
        let log_noise: f64 = self.noise_variances().iter().map(|variance| variance.ln()).sum();
        -0.5 * (dot(&self.excesses(), &self.weights) + self.factor.log_det() - log_noise)
    }
}

impl<K: Kernel> Sites for &Regression<K> {
    fn site_count(&self) -> usize {
        self.data.count()
    }

    fn rows(&self, site: usize) -> Range<usize> {
        site..site + 1
    }

    fn prior_variance(&self, site: usize, _row: usize) -> f64 {
        prior_variance(&self.kernel, self.data.point(site))
    }

    fn columns(&self, site: usize, columns: MatMut<'_, f64>) {
        if let Some(column) = columns.col_mut(0).try_as_col_major_mut() {
            self.kernel.row(self.data.point(site), self.data.batch(), column.as_slice_mut());
        }
    }
}

/// Conditioning takes up to [`Regression::MAX_JOINT_POINTS`] rows. [`Regression::search`] takes any number.
impl<K: Kernel> Model for Regression<K> {
    type Posterior = RegressionPosterior;

    fn sample_count(&self) -> usize {
        self.data.count()
    }

    fn condition(&self, weights: &[f64]) -> Result<RegressionPosterior, ModelError> {
        self.check_weights(weights)?;
        let (count, limit) = (self.data.count(), Regression::MAX_JOINT_POINTS);
        if count > limit {
            return Err(ModelError::TooLarge { count, limit });
        }
        let noise_variances = self.noisy_variances()?;
        let given = self.weighted(weights).map_err(model_error)?;
        let with_all = |model: &Self| -> Mat<f64> { model.cross_covariance(self.points()) };
        let conditioning = Conditioning {
            factor: &given.factor,
            solved: &given.weights,
            log_partition: given.log_partition(),
            cross: with_all(&given),
            gram: with_all(self),
            targets: self.excesses(),
            noise_variances,
        };
        Ok(conditioning.posterior((0..count).map(|row| row..row + 1).collect(), weights))
    }
}

impl<K: Kernel> Curvature for Regression<K> {
    fn hessian_product(
        &self,
        posterior: &RegressionPosterior,
        direction: &[f64],
    ) -> Result<Vec<f64>, ModelError> {
        posterior.hessian_product(direction)
    }

    fn hessian_diagonal(&self, posterior: &RegressionPosterior) -> Vec<f64> {
        posterior.hessian_diagonal()
    }
}

impl<K: Kernel> Cavity for Regression<K> {
    fn effective_entropies(&self) -> Result<Vec<f64>, ModelError> {
        Ok(self.condition(&self.full_weights())?.effective_entropies())
    }
}
