//! What the paper's two methods ask of a Gaussian field.

use suffstat_info::{Cavity, Curvature, Model, ModelError};
use suffstat_numeric::parallel::join;

use super::{field::GaussianField, posterior::FieldPosterior};

/// H = T (½ Σ∘Σ + (d dᵀ)∘Σ) T, summed over channels, with T = diag(1/σᵢ²) and d the residual.
impl Curvature for GaussianField {
    fn hessian_product(
        &self,
        posterior: &FieldPosterior,
        direction: &[f64],
    ) -> Result<Vec<f64>, ModelError> {
        let (precisions, residuals) = (&posterior.field.0.precisions, &posterior.mode.residuals);
        ModelError::check_length(precisions.len(), direction.len())?;
        let filling: Vec<f64> =
            direction.iter().zip(precisions).map(|(x, precision)| x * precision).collect();
        let mut shifts: Vec<f64> =
            residuals.iter().zip(filling.iter().cycle()).map(|(d, x)| d * x).collect();
        let factor = posterior.factor()?;
        let (mut product, ()) = join(|| factor.sandwich(&filling), || factor.solve(&mut shifts));
        for (i, (entry, precision)) in product.iter_mut().zip(precisions).enumerate() {
            let through_mean: f64 = (i..shifts.len())
                .step_by(precisions.len())
                .map(|at| residuals[at] * shifts[at])
                .sum();
            *entry = precision * (0.5 * posterior.channel_count() * *entry + through_mean);
        }
        Ok(product)
    }

    fn hessian_diagonal(&self, posterior: &FieldPosterior) -> Vec<f64> {
        let terms =
            posterior.field.0.precisions.iter().zip(&posterior.marginals.variances).enumerate();
        terms
            .map(|(i, (precision, v))| {
                precision
                    * precision
                    * v
                    * (0.5 * posterior.channel_count() * v + posterior.squared_residual(i))
            })
            .collect()
    }
}

impl Cavity for GaussianField {
    fn effective_entropies(&self) -> Result<Vec<f64>, ModelError> {
        let (data, variances) = (&self.0.data, self.effective_variances()?);
        let ratios = variances
            .iter()
            .zip(&self.0.precisions)
            .map(|(variance, precision)| variance / data.unit().powi(2) * precision);
        Ok(ratios.map(|ratio| 0.5 * data.channel_count() as f64 * ratio.ln()).collect())
    }
}

impl GaussianField {
    /// The variance of the field at each sample given all the other samples, 1/(1/vᵢ − 1/σᵢ²), in the
    /// first channel's units squared. The paper's direct method ranks by it.
    ///
    /// # Errors
    /// The field is numerically singular.
    pub fn effective_variances(&self) -> Result<Vec<f64>, ModelError> {
        let (full, unit) = (self.condition(&self.full_weights())?, self.0.data.unit());
        Ok(full
            .marginals
            .variances
            .iter()
            .enumerate()
            .map(|(i, variance)| unit * unit * variance / full.cavity_share(i).max(0.0))
            .collect())
    }
}
