//! The sufficiency loss on a lattice: one factorisation prices every flip.

use suffstat_info::{
    Cost, Flip, Model, ModelError, Posterior, Scope, Search, Stale, WindowVisitor,
};

use super::window::{LatticeState, Objective, sweep_work};
use crate::{
    data::nearby,
    model::gaussian::{FieldPosterior, GaussianField, GroupPosterior},
    search::pricing::price_each,
    search::subset::check_observed,
};

/// The steps of `Search::work` that one pass takes for each pixel.
const WORK_PER_PIXEL: u64 = 600;

pub(crate) struct LatticeLoss {
    field: GaussianField,
    kept: Vec<bool>,
    /// If the bands differ in their holes, pixels that between them observe all, and are never dropped.
    cover: Vec<usize>,
    full_log_evidence: f64,
    full_misfits: Vec<f64>,
    posterior: Option<FieldPosterior>,
    cost: Option<Cost>,
    work: u64,
}

impl LatticeLoss {
    pub(crate) fn new(field: &GaussianField) -> Result<Self, ModelError> {
        let full = field.condition(&field.full_weights())?;
        Ok(Self {
            field: field.clone(),
            kept: field.0.data.observed.clone(),
            cover: if field.samples().is_ragged() { field.covering_samples() } else { Vec::new() },
            full_log_evidence: full.log_evidence(),
            full_misfits: full.expected_misfits(),
            posterior: Some(full),
            cost: None,
            work: WORK_PER_PIXEL * field.sample_count() as u64,
        })
    }

    fn take_posterior(&mut self) -> Result<FieldPosterior, ModelError> {
        self.posterior.take().map(Ok).unwrap_or_else(|| {
            self.work += WORK_PER_PIXEL * (self.kept.len() * self.field.groups().len()) as u64;
            let weights: Vec<f64> = self.kept.iter().map(|&kept| f64::from(kept)).collect();
            self.field.condition(&weights)
        })
    }
}

impl Search for LatticeLoss {
    fn sample_count(&self) -> usize {
        self.kept.len()
    }

    fn observed_count(&self) -> usize {
        self.field.0.data.observed.iter().filter(|&&observed| observed).count()
    }

    fn min_kept(&self) -> usize {
        self.cover.len().max(1)
    }

    fn kept(&self) -> Vec<usize> {
        (0..self.kept.len()).filter(|&sample| self.kept[sample]).collect()
    }

    fn cost(&mut self) -> Result<Cost, ModelError> {
        if let Some(cost) = self.cost {
            return Ok(cost);
        }
        let posterior = self.take_posterior()?;
        let dropped: f64 = self
            .full_misfits
            .iter()
            .zip(&self.kept)
            .map(|(&misfit, &kept)| if kept { 0.0 } else { misfit })
            .sum();
        let accuracy = posterior.accuracy();
        let nats =
            self.posterior.insert(posterior).log_evidence() - self.full_log_evidence - dropped;
        Ok(*self.cost.insert(Cost::new(nats.max(0.0), accuracy)))
    }

    fn prices(&mut self, scope: Scope, flips: &mut Vec<Flip>) -> Result<(), ModelError> {
        let posterior = self.take_posterior()?;
        let (dropping, observed) = (scope == Scope::Drops, &self.field.0.data.observed);
        let samples: Vec<usize> =
            (0..self.kept.len()).filter(|&i| observed[i] && self.kept[i] == dropping).collect();
        price_each(samples.len(), flips, &|place| {
            let sample = samples[place];
            let misfit = self.full_misfits[sample];
            let of_group = |group: &GroupPosterior| match group.field.0.data.observed[sample] {
                true => group.log_flip_ratio(sample),
                false => 0.0,
            };
            let price = posterior.groups.iter().map(of_group).sum::<f64>()
                + if dropping { -misfit } else { misfit };
            Flip {
                sample,
                price: if dropping && self.cover.contains(&sample) { f64::INFINITY } else { price },
            }
        });
        self.posterior = Some(posterior);
        Ok(())
    }

    fn flip(&mut self, samples: &[usize]) -> Result<(), ModelError> {
        check_observed(&self.field.0.data.observed, samples)?;
        for &sample in samples {
            self.kept[sample] ^= true;
            (self.posterior, self.cost) = (None, None);
        }
        Ok(())
    }

    fn stale(&self, sample: usize, stale: &mut Vec<usize>) -> Stale {
        nearby(&self.field.0.data.grid, sample, |other| self.kept[other], stale)
    }

    fn work(&self) -> u64 {
        self.work
    }

    fn window_work(&self) -> Option<u64> {
        let pass = WORK_PER_PIXEL * self.kept.len() as u64;
        // A window has one precision matrix.
        self.cover.is_empty().then_some(sweep_work(&self.field.0.data.grid, &self.kept)? + pass)
    }

    fn visit_windows(&mut self, sweep: u64, visit: &WindowVisitor<'_>) -> Result<(), ModelError> {
        if !self.cover.is_empty() {
            return Ok(());
        }
        let posterior = self.take_posterior()?;
        let (field, full_misfits) = (&self.field.0, &self.full_misfits);
        let state = LatticeState {
            data: &field.data,
            couplings: &field.couplings,
            kept: &self.kept,
            residuals: &self.posterior.insert(posterior).groups[0].mode.residuals,
            objective: Objective::Loss { precisions: &field.precisions, full_misfits },
        };
        let flipped = state.visit(sweep, visit)?;
        self.work += sweep_work(&field.data.grid, &self.kept).unwrap_or(0);
        self.flip(&flipped)
    }
}
