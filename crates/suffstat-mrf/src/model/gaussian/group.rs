//! The posterior of channels that have the same holes, and so one precision matrix.

use std::sync::{Arc, OnceLock};

use suffstat_info::{Accuracy, ModelError, Posterior};
use suffstat_numeric::dense::dot;

use super::{
    field::GaussianField,
    mode::{Mode, Solution},
};
use crate::{
    data::per_channel,
    linalg::{Factor, Marginals},
    numeric::{UNWATCHED, tabulate, tabulate_in_runs},
};

/// The samples that one thread prices at a time.
const SAMPLES_PER_TASK: usize = 1 << 12;

/// The rounding error, in nats, up to which a loss is called exact.
const MAX_ROUNDING: f64 = 1e-5;

pub(crate) struct GroupPosterior {
    pub(crate) field: GaussianField,
    factor: Option<Factor>,
    /// Of a chain, once they are asked for.
    swept: OnceLock<Option<Swept>>,
    /// wᵢ/σᵢ².
    pub(crate) precisions: Arc<Vec<f64>>,
    pub(crate) mode: Mode,
    pub(crate) marginals: Marginals,
}

/// What only prices and curvatures need.
struct Swept {
    factor: Factor,
    prior_shares: Vec<f64>,
}

impl GroupPosterior {
    /// The weights must have been checked.
    pub(crate) fn new(field: &GaussianField, weights: &[f64]) -> Result<Self, ModelError> {
        let full = &field.0.precisions;
        let is_full = |run: &[f64], own: &[f64]| {
            run.iter().zip(own).fold(true, |all, (weight, own)| all & (weight * own == *own))
        };
        let precisions = match weights
            .chunks(SAMPLES_PER_TASK)
            .zip(full.chunks(SAMPLES_PER_TASK))
            .all(|(run, own)| is_full(run, own))
        {
            true => full.clone(),
            false => tabulate(weights.len(), |i| weights[i] * full[i]).into(),
        };
        let (data, couplings) = (&field.0.data, &field.0.couplings);
        let Solution { mode, marginals, factor } =
            Solution::new(data, couplings, &precisions, Factor::marginals, UNWATCHED)?;
        Ok(Self {
            field: field.clone(),
            factor,
            swept: OnceLock::new(),
            precisions,
            mode,
            marginals,
        })
    }

    fn swept(&self) -> Option<&Swept> {
        let couplings = &self.field.0.couplings;
        let sweep = || {
            let factor = couplings
                .grid
                .is_one_row()
                .then(|| Factor::new(couplings, &self.precisions))?
                .ok()?;
            Some(Swept { prior_shares: factor.marginals().prior_shares, factor })
        };
        self.swept.get_or_init(sweep).as_ref()
    }

    /// The factor of the whole precision, which a lattice in tiles does not have.
    pub(crate) fn factor(&self) -> Result<&Factor, ModelError> {
        let (count, limit) = (self.precisions.len(), self.field.0.data.grid.exact_limit);
        self.factor
            .as_ref()
            .or_else(|| Some(&self.swept()?.factor))
            .ok_or(ModelError::TooLarge { count, limit })
    }

    /// The mean of each sample, missing ones included, in its own units; channel after channel.
    pub(super) fn mean(&self) -> Vec<f64> {
        let data = &self.field.0.data;
        per_channel(&data.scales, data.sample_count(), |scale, at, _| {
            scale.centre + scale.unit * (data.values[at] + self.mode.residuals[at])
        })
    }

    /// The standard deviation of each sample, laid out like [`mean`](Self::mean).
    pub(super) fn std(&self) -> Vec<f64> {
        let (data, variances) = (&self.field.0.data, &self.marginals.variances);
        per_channel(&data.scales, variances.len(), |scale, _, i| scale.unit * variances[i].sqrt())
    }

    pub(crate) fn channel_count(&self) -> f64 {
        self.field.0.data.channel_count() as f64
    }

    #[inline]
    pub(crate) fn squared_residual(&self, sample: usize) -> f64 {
        self.mode.residuals[sample..].iter().step_by(self.precisions.len()).map(|d| d * d).sum()
    }

    /// 1 − wᵢ vᵢ/σᵢ²: the share of a sample's precision that the other samples give.
    #[inline]
    pub(crate) fn cavity_share(&self, sample: usize) -> f64 {
        let own_share = self.precisions[sample] * self.marginals.variances[sample];
        if own_share < 0.5 {
            return 1.0 - own_share;
        }
        let shares = self.swept().map_or(&self.marginals.prior_shares, |own| &own.prior_shares);
        shares.get(sample).copied().unwrap_or(1.0 - own_share)
    }

    #[inline]
    pub(crate) fn log_flip_ratio(&self, sample: usize) -> f64 {
        let precision = self.field.0.precisions[sample];
        let (signed, scale) = match self.precisions[sample] > 0.0 {
            true => (-precision, self.cavity_share(sample)),
            false => (precision, 1.0 + precision * self.marginals.variances[sample]),
        };
        if scale <= 0.0 {
            return f64::INFINITY;
        }
        -0.5 * (self.channel_count() * scale.ln() + signed * self.squared_residual(sample) / scale)
    }
}

impl Posterior for GroupPosterior {
    fn log_evidence(&self) -> f64 {
        -0.5 * self.channel_count() * self.mode.log_det - self.mode.energy
    }

    fn accuracy(&self) -> Accuracy {
        // A chain is eliminated without subtraction. On a lattice, rounding a diagonal entry moves the
        // log determinant by that error times the sample's variance.
        let (grid, variances) = (&self.field.0.data.grid, &self.marginals.variances);
        if grid.is_one_row() {
            return Accuracy::Exact;
        }
        let along = self.field.0.couplings.strengths.chunks(variances.len());
        let stiffness: f64 =
            along.map(|strengths| dot(strengths, &variances[..strengths.len()])).sum();
        match 2.0 * f64::EPSILON * stiffness.abs() <= MAX_ROUNDING {
            true => grid.accuracy(),
            false => Accuracy::Approximate,
        }
    }

    fn expected_misfits(&self) -> Vec<f64> {
        let (precisions, variances) = (&self.field.0.precisions, &self.marginals.variances);
        tabulate_in_runs(precisions.len(), SAMPLES_PER_TASK, |i| {
            0.5 * precisions[i] * (self.squared_residual(i) + self.channel_count() * variances[i])
        })
    }

    fn log_flip_ratios(&self) -> Vec<f64> {
        tabulate_in_runs(self.precisions.len(), SAMPLES_PER_TASK, |sample| {
            self.log_flip_ratio(sample)
        })
    }
}
