//! The search that serves any model.

use crate::{Cost, Flip, Loss, Model, ModelError, Scope, Search, Stale};

/// What conditioning is assumed to cost for each sample, in the steps of [`Search::work`].
const WORK_PER_SAMPLE: u64 = 1000;

/// A [`Search`] of the sufficiency loss that conditions the model again after each batch of flips.
///
/// It starts with every sample kept.
pub struct Recondition<'a, M: Model> {
    loss: Loss<'a, M>,
    weights: Vec<f64>,
    posterior: Option<M::Posterior>,
    passes: u64,
    work_per_pass: u64,
}

impl<'a, M: Model> Recondition<'a, M> {
    /// Conditions the model on all its samples.
    ///
    /// # Errors
    /// Those of [`Model::condition`].
    pub fn new(model: &'a M) -> Result<Self, ModelError> {
        Ok(Self {
            loss: Loss::new(model)?,
            weights: model.full_weights(),
            posterior: None,
            passes: 1,
            work_per_pass: model.sample_count() as u64 * WORK_PER_SAMPLE,
        })
    }

    /// What conditioning the model once really costs, in the steps of [`Search::work`].
    #[must_use]
    pub fn work_per_pass(self, work_per_pass: u64) -> Self {
        Self { work_per_pass, ..self }
    }

    fn with_posterior<T>(
        &mut self,
        read: impl FnOnce(&Self, &M::Posterior) -> T,
    ) -> Result<T, ModelError> {
        let posterior = match self.posterior.take() {
            Some(posterior) => posterior,
            None => {
                self.passes += 1;
                self.loss.model().condition(&self.weights)?
            }
        };
        let answer = read(self, &posterior);
        self.posterior = Some(posterior);
        Ok(answer)
    }
}

impl<M: Model> std::fmt::Debug for Recondition<'_, M> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Recondition").field("samples", &self.weights.len()).finish_non_exhaustive()
    }
}

impl<M: Model> Search for Recondition<'_, M> {
    fn sample_count(&self) -> usize {
        self.weights.len()
    }

    fn observed_count(&self) -> usize {
        (0..self.weights.len()).filter(|&sample| self.loss.model().is_observed(sample)).count()
    }

    fn min_kept(&self) -> usize {
        self.loss.model().min_kept()
    }

    fn kept(&self) -> Vec<usize> {
        (0..self.weights.len()).filter(|&sample| self.weights[sample] > 0.0).collect()
    }

    fn cost(&mut self) -> Result<Cost, ModelError> {
        self.with_posterior(|this, posterior| this.loss.of_posterior(&this.weights, posterior))?
    }

    fn prices(&mut self, scope: Scope, flips: &mut Vec<Flip>) -> Result<(), ModelError> {
        let prices =
            self.with_posterior(|this, posterior| this.loss.flip_prices(&this.weights, posterior))?;
        let in_scope = |sample: usize| {
            self.loss.model().is_observed(sample)
                && (self.weights[sample] > 0.0) == (scope == Scope::Drops)
        };
        let all = prices.into_iter().enumerate().map(|(sample, price)| Flip { sample, price });
        flips.extend(all.filter(|flip| in_scope(flip.sample)));
        Ok(())
    }

    fn flip(&mut self, samples: &[usize]) -> Result<(), ModelError> {
        self.loss.model().subset_weights(samples)?;
        for &sample in samples {
            self.weights[sample] = 1.0 - self.weights[sample];
            self.posterior = None;
        }
        Ok(())
    }

    fn stale(&self, sample: usize, stale: &mut Vec<usize>) -> Stale {
        self.loss.model().stale(sample, &self.weights, stale)
    }

    fn work(&self) -> u64 {
        self.passes * self.work_per_pass
    }
}
