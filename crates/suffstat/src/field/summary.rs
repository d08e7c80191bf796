//! Some kept samples, what they reconstruct, and what was lost.

use suffstat_info::{Cost, Loss, Model};
use suffstat_mrf::{ChannelFit, FieldParameters, GaussianField, KeptSamples, Restoration, Samples};
use suffstat_select::Solved;

use super::{kinds::in_kind, levels::Levels};
use crate::error::Error;

/// Some kept samples, what they reconstruct, and what was lost.
///
/// There are two reconstructions. The paper's prior takes its couplings from the whole input, so it
/// knows where the edges are; someone who holds only the kept samples does not. Each lies channel after
/// channel, and [`Samples::interleave`] gives it in rows or pixels.
#[derive(Clone, Debug)]
pub struct Summary {
    samples: Samples,
    restoration: Restoration,
    graded: Graded,
    rmse_with_prior: f64,
    pub(super) solved: Option<Solved>,
    pub(super) scores: Option<Vec<f64>>,
    pub(super) levels: Option<Levels>,
}

/// What a model says of some kept samples.
#[derive(Clone, Debug)]
pub(super) struct Graded {
    pub(super) parameters: FieldParameters,
    pub(super) loss: Cost,
    pub(super) mean: Vec<f64>,
    pub(super) std: Vec<f64>,
}

impl Summary {
    /// [`score`](crate::score) under a field of your own, such as one with a noise for each sample.
    ///
    /// # Errors
    /// An empty list, or a sample that is out of range or missing.
    pub fn new(field: &GaussianField, kept: &[usize]) -> Result<Self, Error> {
        Self::of_restoration(field, in_kind(field.interpolation(), &[])?.keep(kept)?)
    }

    pub(super) fn of_restoration(
        field: &GaussianField,
        restoration: Restoration,
    ) -> Result<Self, Error> {
        let weights = field.subset_weights(restoration.kept().indices())?;
        let (loss, posterior) = (Loss::new(field)?, field.condition(&weights)?);
        let graded = Graded {
            parameters: field.parameters(),
            loss: loss.of_posterior(&weights, &posterior)?,
            mean: posterior.mean(),
            std: posterior.std(),
        };
        Self::assemble(field.samples(), restoration, graded)
    }

    pub(super) fn assemble(
        samples: &Samples,
        restoration: Restoration,
        graded: Graded,
    ) -> Result<Self, Error> {
        Ok(Self {
            samples: samples.clone(),
            restoration,
            rmse_with_prior: samples.rmse(&graded.mean)?,
            graded,
            solved: None,
            scores: None,
            levels: None,
        })
    }

    /// All the samples, as the model saw them.
    pub fn samples(&self) -> &Samples {
        &self.samples
    }

    /// The kept samples, which can be stored and restored on their own.
    pub fn kept(&self) -> &KeptSamples {
        self.restoration.kept()
    }

    /// The information lost by dropping the rest, in nats.
    pub fn loss(&self) -> Cost {
        self.graded.loss
    }

    /// The model's σ, μ and ρ, given or estimated.
    pub fn parameters(&self) -> FieldParameters {
        self.graded.parameters
    }

    /// The posterior mean given the kept samples and the prior's couplings.
    pub fn with_prior(&self) -> &[f64] {
        &self.graded.mean
    }

    /// The standard deviation of [`with_prior`](Self::with_prior).
    pub fn std_with_prior(&self) -> &[f64] {
        &self.graded.std
    }

    /// What [`KeptSamples::restore`] gives.
    pub fn kept_only(&self) -> &[f64] {
        self.restoration.values()
    }

    /// The error of [`with_prior`](Self::with_prior) against the input, in its units.
    pub fn rmse_with_prior(&self) -> f64 {
        self.rmse_with_prior
    }

    /// The error of [`kept_only`](Self::kept_only) against the input, in its units.
    pub fn rmse_kept_only(&self) -> f64 {
        self.restoration.rmse()
    }

    /// Each channel's number of values, and its own errors in [`kept_only`](Self::kept_only).
    pub fn fits(&self) -> &[ChannelFit] {
        self.restoration.fits()
    }

    /// From [`select`](crate::select): the losses that the solver passed through, and any relaxed weights.
    pub fn solved(&self) -> Option<&Solved> {
        self.solved.as_ref()
    }

    /// One number for each sample, if [they were asked for](crate::SelectOptions::scores).
    pub fn scores(&self) -> Option<&[f64]> {
        self.scores.as_deref()
    }

    /// The levels that the signal was put on, if its [misfit](crate::SelectOptions::misfit) is not quadratic.
    pub fn levels(&self) -> Option<Levels> {
        self.levels
    }
}
