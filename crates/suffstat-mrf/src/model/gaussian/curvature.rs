//! What the paper's two methods ask of a Gaussian field.

use suffstat_info::{Cavity, Curvature, Model, ModelError};
use suffstat_numeric::parallel::join;

use super::{
    field::GaussianField,
    group::GroupPosterior,
    posterior::{FieldPosterior, summed},
};

impl Curvature for GaussianField {
    fn hessian_product(
        &self,
        posterior: &FieldPosterior,
        direction: &[f64],
    ) -> Result<Vec<f64>, ModelError> {
        let products = posterior.groups.iter().map(|group| group.hessian_product(direction));
        Ok(summed(products.collect::<Result<Vec<_>, _>>()?))
    }

    fn hessian_diagonal(&self, posterior: &FieldPosterior) -> Vec<f64> {
        summed(posterior.groups.iter().map(GroupPosterior::hessian_diagonal))
    }
}

/// H = T (½ Σ∘Σ + (d dᵀ)∘Σ) T, summed over channels, with T = diag(1/σᵢ²) and d the residual.
impl GroupPosterior {
    fn hessian_product(&self, direction: &[f64]) -> Result<Vec<f64>, ModelError> {
        let (precisions, residuals) = (&self.field.0.precisions, &self.mode.residuals);
        ModelError::check_length(precisions.len(), direction.len())?;
        let filling: Vec<f64> =
            direction.iter().zip(precisions.iter()).map(|(x, precision)| x * precision).collect();
        let mut shifts: Vec<f64> =
            residuals.iter().zip(filling.iter().cycle()).map(|(d, x)| d * x).collect();
        let factor = self.factor()?;
        let (mut product, ()) = join(|| factor.sandwich(&filling), || factor.solve(&mut shifts));
        for (i, (entry, precision)) in product.iter_mut().zip(precisions.iter()).enumerate() {
            let through_mean: f64 = (i..shifts.len())
                .step_by(precisions.len())
                .map(|at| residuals[at] * shifts[at])
                .sum();
            *entry = precision * (0.5 * self.channel_count() * *entry + through_mean);
        }
        Ok(product)
    }

    fn hessian_diagonal(&self) -> Vec<f64> {
        let terms = self.field.0.precisions.iter().zip(&self.marginals.variances).enumerate();
        terms
            .map(|(i, (precision, v))| {
                precision
                    * precision
                    * v
                    * (0.5 * self.channel_count() * v + self.squared_residual(i))
            })
            .collect()
    }

    /// In standard units, if it is conditioned on all samples.
    fn effective_variance(&self, sample: usize) -> f64 {
        self.marginals.variances[sample] / self.cavity_share(sample).max(0.0)
    }

    fn effective_entropies(&self) -> Vec<f64> {
        let entropy = |(sample, &precision): (usize, &f64)| match precision > 0.0 {
            true => 0.5 * self.channel_count() * (self.effective_variance(sample) * precision).ln(),
            false => 0.0,
        };
        self.precisions.iter().enumerate().map(entropy).collect()
    }
}

impl Cavity for GaussianField {
    fn effective_entropies(&self) -> Result<Vec<f64>, ModelError> {
        let full = self.condition(&self.full_weights())?;
        let mut entropies = summed(full.groups.iter().map(GroupPosterior::effective_entropies));
        if self.samples().is_ragged() {
            // These rank first, since a channel with no kept value has no posterior.
            self.covering_samples().into_iter().for_each(|one| entropies[one] = f64::INFINITY);
        }
        Ok(entropies)
    }
}

impl GaussianField {
    /// The variance of the first channel at each sample given all the other samples, 1/(1/vᵢ − 1/σᵢ²), in
    /// its units squared. The paper's direct method ranks by it.
    ///
    /// # Errors
    /// The field is numerically singular.
    pub fn effective_variances(&self) -> Result<Vec<f64>, ModelError> {
        let full = GroupPosterior::new(&self.groups()[0], &self.full_weights())?;
        let unit = self.0.data.unit();
        Ok((0..self.sample_count()).map(|i| unit * unit * full.effective_variance(i)).collect())
    }
}
