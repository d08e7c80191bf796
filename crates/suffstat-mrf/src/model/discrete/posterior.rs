//! A discrete chain conditioned on weighted samples.

use suffstat_info::{Model, ModelError, Posterior, Stale};
use suffstat_numeric::dense::dot;
use suffstat_numeric::parallel::{for_each_run, join};

use super::{
    chain::DiscreteChain,
    sweep::{Heading, Sweep, multiply, normalise},
    transition::sum,
};

/// The samples that one thread reads at a time.
const SAMPLES_PER_TASK: usize = 64;

impl Model for DiscreteChain {
    type Posterior = DiscretePosterior;

    fn sample_count(&self) -> usize {
        self.0.field.sample_count()
    }

    fn condition(&self, weights: &[f64]) -> Result<DiscretePosterior, ModelError> {
        self.check_weights(weights)?;
        Ok(DiscretePosterior::new(self, weights))
    }

    fn is_observed(&self, sample: usize) -> bool {
        self.0.field.is_observed(sample)
    }

    /// With no sample, only the arbitrary ends of the levels would make the posterior proper.
    fn min_kept(&self) -> usize {
        1
    }

    fn stale(&self, sample: usize, weights: &[f64], stale: &mut Vec<usize>) -> Stale {
        self.0.field.stale(sample, weights, stale)
    }
}

/// The posterior of a [`DiscreteChain`] under some weights, exact for the quantised model.
pub struct DiscretePosterior {
    pub(super) chain: DiscreteChain,
    pub(super) weights: Vec<f64>,
    pub(super) forward: Sweep,
    pub(super) backward: Sweep,
}

impl DiscretePosterior {
    fn new(chain: &DiscreteChain, weights: &[f64]) -> Self {
        let sweep = |heading| Sweep::new(chain, weights, heading);
        let (forward, backward) = join(|| sweep(Heading::Forward), || sweep(Heading::Backward));
        Self { chain: chain.clone(), weights: weights.to_vec(), forward, backward }
    }

    /// The mean of each sample, missing ones included, in the samples' units.
    pub fn mean(&self) -> Vec<f64> {
        let levels = self.chain.levels();
        self.map_marginals(|_, marginal| mean(marginal, levels))
    }

    /// The standard deviation of each sample, in the samples' units.
    pub fn std(&self) -> Vec<f64> {
        let levels = self.chain.levels();
        self.map_marginals(|_, marginal| variance(marginal, levels).sqrt())
    }

    /// Reads each sample's cavity: its distribution given the other samples, not normalised.
    pub(super) fn map_cavities(&self, read: impl Fn(usize, &mut [f64]) -> f64 + Sync) -> Vec<f64> {
        let mut readings = vec![0.0; self.weights.len()];
        for_each_run(&mut readings, SAMPLES_PER_TASK, &|place, readings| {
            let mut cavity = vec![0.0; self.chain.state_count()];
            for (reading, sample) in readings.iter_mut().zip(place * SAMPLES_PER_TASK..) {
                cavity.copy_from_slice(self.chain.row(&self.forward.messages, sample));
                multiply(&mut cavity, self.chain.row(&self.backward.messages, sample));
                *reading = read(sample, &mut cavity);
            }
        });
        readings
    }

    pub(super) fn map_marginals(&self, read: impl Fn(usize, &[f64]) -> f64 + Sync) -> Vec<f64> {
        self.map_cavities(|sample, belief| {
            multiply(belief, &self.likelihood(sample));
            normalise(belief);
            read(sample, belief)
        })
    }

    pub(super) fn likelihood(&self, sample: usize) -> std::borrow::Cow<'_, [f64]> {
        self.chain.likelihood(sample, self.weights[sample])
    }
}

/// Summed about the first value, so that a large offset costs no digits.
pub(super) fn mean(probabilities: &[f64], values: &[f64]) -> f64 {
    let origin = values[0];
    origin + probabilities.iter().zip(values).map(|(p, value)| p * (value - origin)).sum::<f64>()
}

pub(super) fn variance(probabilities: &[f64], values: &[f64]) -> f64 {
    let mean = mean(probabilities, values);
    probabilities.iter().zip(values).map(|(p, value)| p * (value - mean).powi(2)).sum()
}

impl std::fmt::Debug for DiscretePosterior {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("DiscretePosterior")
            .field("log_evidence", &self.log_evidence())
            .finish_non_exhaustive()
    }
}

impl Posterior for DiscretePosterior {
    fn log_evidence(&self) -> f64 {
        let last = self.weights.len() - 1;
        let mut belief = self.chain.row(&self.forward.messages, last).to_vec();
        multiply(&mut belief, &self.likelihood(last));
        let terms = self.forward.scales.iter().zip(&self.weights).zip(&self.chain.0.least_misfits);
        sum(&belief).ln() + terms.map(|((scale, w), least)| scale.ln() - w * least).sum::<f64>()
    }

    fn expected_misfits(&self) -> Vec<f64> {
        self.map_marginals(|sample, marginal| {
            self.chain.0.least_misfits[sample] + dot(marginal, self.chain.excesses(sample))
        })
    }

    fn log_flip_ratios(&self) -> Vec<f64> {
        self.map_cavities(|sample, cavity| {
            let without = sum(cavity);
            multiply(cavity, &self.chain.likelihood(sample, 1.0));
            let on_adding = (sum(cavity) / without).ln() - self.chain.0.least_misfits[sample];
            if self.weights[sample] > 0.0 { -on_adding } else { on_adding }
        })
    }
}
