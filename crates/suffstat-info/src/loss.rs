//! The information lost by keeping only some samples.

use crate::{Accuracy, Cost, Model, ModelError, Posterior};

/// The share of an exact model's figures that rounding may take. A stiff one loses half its digits.
const ROUNDING: f64 = 1e-7;

/// The sufficiency loss KL(P₁ ‖ P_w) of one data set, in nats: the first term of the paper's eq. 3.
///
/// It rests on one identity, with eᵢ(w) = E_w\[ℓᵢ\]:
///
/// ```text
/// loss(w) = log Z(w) − log Z(1) − Σ (1 − wᵢ) eᵢ(1)
/// ```
///
/// so the model is conditioned on all its samples once, here, and once more for each subset.
#[derive(Debug)]
pub struct Loss<'a, M> {
    model: &'a M,
    full_log_evidence: f64,
    full_misfits: Vec<f64>,
    full_accuracy: Accuracy,
}

impl<'a, M: Model> Loss<'a, M> {
    /// Conditions the model on all its samples.
    ///
    /// # Errors
    /// Those of [`Model::condition`].
    pub fn new(model: &'a M) -> Result<Self, ModelError> {
        let weights = model.full_weights();
        let full = model.condition(&weights)?;
        let mut full_misfits = full.expected_misfits();
        ModelError::check_length(weights.len(), full_misfits.len())?;
        for (misfit, _) in
            full_misfits.iter_mut().zip(&weights).filter(|(_, weight)| **weight == 0.0)
        {
            *misfit = 0.0;
        }
        Ok(Self {
            model,
            full_log_evidence: full.log_evidence(),
            full_misfits,
            full_accuracy: full.accuracy(),
        })
    }

    /// The model whose loss this is.
    pub fn model(&self) -> &'a M {
        self.model
    }

    /// eᵢ(1): each sample's expected misfit given all the data; 0 for a missing sample.
    pub fn full_misfits(&self) -> &[f64] {
        &self.full_misfits
    }

    /// The loss of keeping only the listed samples.
    ///
    /// # Errors
    /// Those of [`Model::subset_weights`] and [`of_weights`](Self::of_weights).
    pub fn of_subset(&self, kept: &[usize]) -> Result<Cost, ModelError> {
        self.of_weights(&self.model.subset_weights(kept)?)
    }

    /// The loss under the given weights.
    ///
    /// # Errors
    /// Those of [`Model::condition`] and [`of_posterior`](Self::of_posterior).
    pub fn of_weights(&self, weights: &[f64]) -> Result<Cost, ModelError> {
        self.of_posterior(weights, &self.model.condition(weights)?)
    }

    /// The loss of a posterior that was conditioned on `weights`.
    ///
    /// A divergence cannot be negative, so a rounding error below zero is reported as zero. So is any figure below
    /// zero from a model that is not exact.
    ///
    /// # Errors
    /// An exact model's loss is negative beyond rounding: its evidence and its misfits disagree.
    pub fn of_posterior(
        &self,
        weights: &[f64],
        posterior: &M::Posterior,
    ) -> Result<Cost, ModelError> {
        let dropped: f64 =
            weights.iter().zip(&self.full_misfits).map(|(w, misfit)| (1.0 - w) * misfit).sum();
        let nats = posterior.log_evidence() - self.full_log_evidence - dropped;
        let accuracy = self.full_accuracy.max(posterior.accuracy());
        if nats < 0.0 && accuracy == Accuracy::Exact && -nats > ROUNDING * self.size(posterior) {
            return Err(ModelError::NegativeLoss { nats });
        }
        Ok(Cost::new(if nats < 0.0 { 0.0 } else { nats }, accuracy))
    }

    /// The size of the figures whose difference a loss is.
    pub(crate) fn size(&self, posterior: &M::Posterior) -> f64 {
        let misfits: f64 = self.full_misfits.iter().map(|misfit| 1.0 + misfit.abs()).sum();
        posterior.log_evidence().abs() + self.full_log_evidence.abs() + misfits
    }

    /// ∂loss/∂wᵢ = eᵢ(1) − eᵢ(w), the paper's eq. 4; 0 for a missing sample.
    pub fn gradient(&self, posterior: &M::Posterior) -> Vec<f64> {
        let misfits = self.full_misfits.iter().zip(posterior.expected_misfits()).enumerate();
        misfits
            .map(|(i, (full, now))| if self.model.is_observed(i) { full - now } else { 0.0 })
            .collect()
    }

    /// The exact change in the loss if each sample alone were dropped (weight 1) or added (weight 0).
    pub fn flip_prices(&self, weights: &[f64], posterior: &M::Posterior) -> Vec<f64> {
        let terms = posterior.log_flip_ratios().into_iter().zip(&self.full_misfits).zip(weights);
        terms
            .map(|((ratio, full), &weight)| if weight > 0.0 { ratio - full } else { ratio + full })
            .collect()
    }
}
