//! What a model must answer so that its samples can be scored and chosen.

use crate::{Accuracy, ModelError, Stale};

/// A prior P(f) and a list of samples, each with a misfit ℓᵢ(f): its negative log-likelihood up to
/// a constant.
///
/// A weight wᵢ in [0, 1] says how much of sample i is kept (the paper's 1 − sᵢ), which gives the
/// posterior P_w(f) = P(f) exp(−Σ wᵢ ℓᵢ(f)) / Z(w).
///
/// # A model of your own
///
/// One unknown level with a standard normal prior, read several times with unit noise:
///
/// ```
/// use suffstat_info::{Loss, Model, ModelError, Posterior, check_model};
///
/// struct Readings(Vec<f64>);
/// struct Level { mean: f64, variance: f64, readings: Vec<f64>, weights: Vec<f64> }
///
/// impl Model for Readings {
///     type Posterior = Level;
///     fn sample_count(&self) -> usize {
///         self.0.len()
///     }
///     fn condition(&self, weights: &[f64]) -> Result<Level, ModelError> {
///         self.check_weights(weights)?;
///         let variance = 1.0 / (1.0 + weights.iter().sum::<f64>());
///         let mean = variance * self.0.iter().zip(weights).map(|(y, w)| w * y).sum::<f64>();
///         Ok(Level { mean, variance, readings: self.0.clone(), weights: weights.to_vec() })
///     }
/// }
///
/// impl Posterior for Level {
///     fn log_evidence(&self) -> f64 {
///         let squares: f64 = self.readings.iter().zip(&self.weights).map(|(y, w)| w * y * y).sum();
///         0.5 * (self.variance.ln() + self.mean.powi(2) / self.variance - squares)
///     }
///     fn expected_misfits(&self) -> Vec<f64> {
///         self.readings.iter().map(|y| 0.5 * ((y - self.mean).powi(2) + self.variance)).collect()
///     }
///     fn log_flip_ratios(&self) -> Vec<f64> {
///         let ratio = |(y, weight): (&f64, &f64)| {
///             let change = 1.0 - 2.0 * weight;
///             let scale = 1.0 + change * self.variance;
///             -0.5 * (scale.ln() + change * (y - self.mean).powi(2) / scale)
///         };
///         self.readings.iter().zip(&self.weights).map(ratio).collect()
///     }
/// }
///
/// let model = Readings(vec![0.9, 1.1, 4.0]);
/// check_model(&model)?; // The misfits and the ratios follow from the evidence.
/// let (loss, all) = (Loss::new(&model)?, model.full_weights());
/// let prices = loss.flip_prices(&all, &model.condition(&all)?);
/// assert!((prices[2] - loss.of_subset(&[0, 1])?.value).abs() < 1e-12);
/// assert!(prices[2] > prices[0]); // The surprising reading is the dearest to drop.
/// # Ok::<(), ModelError>(())
/// ```
pub trait Model: Sync {
    /// What [`condition`](Self::condition) returns.
    type Posterior: Posterior;

    /// The number of samples, missing ones included.
    fn sample_count(&self) -> usize;

    /// The posterior P_w, given one weight for each sample.
    ///
    /// # Errors
    /// Whatever [`check_weights`](Self::check_weights) refuses, or a numerical failure.
    fn condition(&self, weights: &[f64]) -> Result<Self::Posterior, ModelError>;

    /// Whether the sample has a value. A missing one always has weight 0 and cannot be kept.
    fn is_observed(&self, _sample: usize) -> bool {
        true
    }

    /// The fewest samples that make the posterior proper: 1 for a prior that only sees differences.
    fn min_kept(&self) -> usize {
        0
    }

    /// Appends to `stale` the samples whose price changes much when `sample` is flipped, given the
    /// current weights. Solvers flip samples together if neither is on the other's list.
    fn stale(&self, _sample: usize, _weights: &[f64], _stale: &mut Vec<usize>) -> Stale {
        Stale::All
    }

    /// Weight 1 on every observed sample and 0 on every missing one.
    fn full_weights(&self) -> Vec<f64> {
        (0..self.sample_count()).map(|sample| f64::from(self.is_observed(sample))).collect()
    }

    /// Weight 1 on the listed samples and 0 elsewhere.
    ///
    /// # Errors
    /// A sample that is out of range or missing.
    fn subset_weights(&self, kept: &[usize]) -> Result<Vec<f64>, ModelError> {
        let count = self.sample_count();
        let mut weights = vec![0.0; count];
        for &sample in kept {
            *weights.get_mut(sample).ok_or(ModelError::NoSuchSample { sample, count })? = 1.0;
            if !self.is_observed(sample) {
                return Err(ModelError::MissingSample { sample });
            }
        }
        Ok(weights)
    }

    /// The checks with which [`condition`](Self::condition) should begin.
    ///
    /// # Errors
    /// The wrong number of weights, one outside [0, 1], weight on a missing sample, or no weight at
    /// all under an improper prior.
    fn check_weights(&self, weights: &[f64]) -> Result<(), ModelError> {
        ModelError::check_length(self.sample_count(), weights.len())?;
        for (sample, &weight) in weights.iter().enumerate() {
            if !(0.0..=1.0).contains(&weight) {
                return Err(ModelError::BadWeight { sample, weight });
            }
            if weight > 0.0 && !self.is_observed(sample) {
                return Err(ModelError::MissingSample { sample });
            }
        }
        if self.min_kept() > 0 && weights.iter().all(|&weight| weight == 0.0) {
            return Err(ModelError::NothingKept);
        }
        Ok(())
    }
}

/// A model conditioned on weighted samples. All figures are in nats.
///
/// The lists have one entry for each sample; those of missing samples are ignored.
pub trait Posterior: Send {
    /// log Z(w), up to a constant that does not depend on the weights.
    fn log_evidence(&self) -> f64;

    /// E_w\[ℓᵢ\] for each sample.
    fn expected_misfits(&self) -> Vec<f64>;

    /// The change in log Z if a sample alone were flipped: log E_w\[exp(ℓᵢ)\] where its weight is
    /// 1, and log E_w\[exp(−ℓᵢ)\] where it is 0. Entries for other weights are ignored.
    fn log_flip_ratios(&self) -> Vec<f64>;

    /// How these figures were obtained.
    fn accuracy(&self) -> Accuracy {
        Accuracy::Exact
    }
}

/// A model that knows the Hessian of the loss, Hᵢⱼ = Cov_w(ℓᵢ, ℓⱼ) (the paper's eq. 5), without forming it.
pub trait Curvature: Model {
    /// H times `direction`: minus the derivative of the expected misfits along it.
    ///
    /// # Errors
    /// A direction without one entry for each sample, or a numerical failure.
    fn hessian_product(
        &self,
        posterior: &Self::Posterior,
        direction: &[f64],
    ) -> Result<Vec<f64>, ModelError>;

    /// Hᵢᵢ, the variance of each misfit; 0 for a missing sample.
    fn hessian_diagonal(&self, posterior: &Self::Posterior) -> Vec<f64>;
}

/// A model that knows what each sample's value would be without that sample.
pub trait Cavity: Model {
    /// H_eff − H_data for each sample, in nats: the entropy of the field there given all other samples,
    /// less that given this sample alone. The paper's direct method keeps the greatest. Entries for
    /// missing samples are ignored.
    ///
    /// # Errors
    /// A numerical failure.
    fn effective_entropies(&self) -> Result<Vec<f64>, ModelError>;
}
