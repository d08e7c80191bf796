//! A Gaussian field conditioned on weighted samples.

use suffstat_info::{Accuracy, Model, ModelError, Posterior, Stale};

use super::{field::GaussianField, group::GroupPosterior};
use crate::data::nearby;

impl Model for GaussianField {
    type Posterior = FieldPosterior;

    fn sample_count(&self) -> usize {
        self.0.data.sample_count()
    }

    fn condition(&self, weights: &[f64]) -> Result<FieldPosterior, ModelError> {
        self.check_weights(weights)?;
        let of_group = |group: &Self| {
            let mut pairs = weights.iter().zip(&group.0.data.observed);
            match pairs.any(|(&weight, &observed)| observed && weight > 0.0) {
                true => GroupPosterior::new(group, weights),
                false => Err(ModelError::NothingKept),
            }
        };
        let groups = self.groups().iter().map(of_group).collect::<Result<_, _>>()?;
        Ok(FieldPosterior { field: self.clone(), groups })
    }

    fn full_weights(&self) -> Vec<f64> {
        self.0.data.full_weights()
    }

    fn is_observed(&self, sample: usize) -> bool {
        self.0.data.observed.get(sample) == Some(&true)
    }

    fn min_kept(&self) -> usize {
        self.covering_samples().len()
    }

    fn stale(&self, sample: usize, weights: &[f64], stale: &mut Vec<usize>) -> Stale {
        nearby(
            &self.0.data.grid,
            sample,
            |other| weights.get(other).is_some_and(|&weight| weight > 0.0),
            stale,
        )
    }
}

/// The posterior of a [`GaussianField`] under some weights.
pub struct FieldPosterior {
    field: GaussianField,
    pub(crate) groups: Vec<GroupPosterior>,
}

impl FieldPosterior {
    /// The mean of each sample, missing ones included, in its own units; channel after channel.
    pub fn mean(&self) -> Vec<f64> {
        self.by_channel(self.groups.iter().map(GroupPosterior::mean).collect())
    }

    /// The standard deviation of each sample, laid out like [`mean`](Self::mean).
    pub fn std(&self) -> Vec<f64> {
        self.by_channel(self.groups.iter().map(GroupPosterior::std).collect())
    }

    /// Each group's values, put in the order of the channels.
    pub(crate) fn by_channel(&self, of_groups: Vec<Vec<f64>>) -> Vec<f64> {
        self.field.samples().ungrouped(of_groups)
    }
}

/// The sum of the groups' numbers for each sample.
pub(crate) fn summed(of_groups: impl IntoIterator<Item = Vec<f64>>) -> Vec<f64> {
    let add = |mut sums: Vec<f64>, more: Vec<f64>| {
        sums.iter_mut().zip(more).for_each(|(sum, term)| *sum += term);
        sums
    };
    of_groups.into_iter().reduce(add).unwrap_or_default()
}

impl std::fmt::Debug for FieldPosterior {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("FieldPosterior")
            .field("log_evidence", &self.log_evidence())
            .finish_non_exhaustive()
    }
}

impl Posterior for FieldPosterior {
    fn log_evidence(&self) -> f64 {
        self.groups.iter().map(Posterior::log_evidence).sum()
    }

    fn accuracy(&self) -> Accuracy {
        self.groups.iter().map(Posterior::accuracy).fold(Accuracy::Exact, Accuracy::max)
    }

    fn expected_misfits(&self) -> Vec<f64> {
        summed(self.groups.iter().map(Posterior::expected_misfits))
    }

    fn log_flip_ratios(&self) -> Vec<f64> {
        summed(self.groups.iter().map(Posterior::log_flip_ratios))
    }
}
