//! The quantised chain: the paper's extension to noise that is not Gaussian.

use std::{borrow::Cow, sync::Arc};

use suffstat_info::Model;

use super::{
    levels::Span,
    misfit::Misfit,
    transition::{MAX_STEP_ENERGY, Transition},
};
use crate::{data::Samples, error::Error, model::gaussian::GaussianField};

/// Misfits beyond this would overflow in second moments.
const MAX_MISFIT: f64 = 1e100;

/// A state this many nats worse than a sample's best has a probability below 10⁻⁴⁰ whatever its two
/// neighbours say. Zeroing it keeps products clear of subnormal numbers, and convolutions short.
const NEGLIGIBLE_MISFIT: f64 = 3.0 * MAX_STEP_ENERGY;

/// Up to this many states, the levels reach every sample.
const ROOMY_STATES: usize = 1024;

/// A signal f that takes one of some evenly spaced values, observed with noise of any law:
///
/// ```text
/// energy = Σ wᵢ misfit((yᵢ − fᵢ) / σᵢ) + Σ min(μᵢⱼ (fᵢ − fⱼ)², 100)
/// ```
///
/// The σᵢ, μᵢⱼ and missing samples are those of a [`GaussianField`]. Marginals, losses and Hessian
/// products are exact **for this quantised model**, which differs from a continuous one in three ways:
/// its values are spaced apart; they end five typical deviations (of noise and one step together) past
/// the extreme samples; and no step costs more than 100 nats, the price of 14 standard deviations.
///
/// Couplings with ρ > 0 loosen around an outlier as they do at an edge. Build the field with ρ = 0 to
/// leave outliers to the misfit alone. Clones are cheap.
///
/// ```
/// use suffstat_info::Model;
/// use suffstat_mrf::{DiscreteChain, GaussianField, Samples, StandardMisfit};
///
/// let samples = Samples::signal(vec![0.1, 0.0, 9.0, 0.1, -0.1])?;
/// let field =
///     GaussianField::builder(&samples).noise_std(0.1).smoothness(50.0).edge_sensitivity(0.0).build()?;
/// let chain = DiscreteChain::new(&field, StandardMisfit::student())?;
/// assert!(chain.condition(&chain.full_weights())?.mean()[2] < 0.2);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct DiscreteChain(pub(super) Arc<Tables>);

/// The tables of states hold one sample after another.
#[derive(Debug)]
pub(super) struct Tables {
    pub(super) field: GaussianField,
    /// The value of each state, in the samples' units.
    pub(super) levels: Vec<f64>,
    /// The energy of a step of one state, on each edge.
    pub(super) stiffnesses: Vec<f64>,
    /// Each sample's least misfit; 0 if it is missing.
    pub(super) least_misfits: Vec<f64>,
    /// Misfit above the sample's least; 0 if it is missing.
    excesses: Vec<f64>,
    /// exp(−excess).
    likelihoods: Vec<f64>,
    ones: Vec<f64>,
}

impl DiscreteChain {
    /// The most states.
    pub const MAX_STATES: usize = 4096;

    /// The most samples × states. Each takes 16 bytes in the chain, and 16 in each posterior.
    pub const MAX_CELLS: usize = 1 << 24;

    /// A chain whose states resolve the noise and the steps. They lie half a deviation apart (that of a
    /// typical value given its sample and neighbours), or up to a whole one if the limits demand it.
    /// Under a misfit that grows no faster than linearly, they do not stretch far to reach a spike.
    ///
    /// # Errors
    /// Those of [`with_states`](Self::with_states); [`Error::TooManyStates`] if even the wider spacing
    /// is past the limits.
    pub fn new(field: &GaussianField, misfit: impl Misfit) -> Result<Self, Error> {
        let mut span = span_of_signal(field)?;
        let is_robust =
            misfit.of(2e3).max(misfit.of(-2e3)) < 2.5 * misfit.of(1e3).max(misfit.of(-1e3));
        if is_robust && span.level_count(2.0) > state_limit(field).min(ROOMY_STATES) {
            span = Span::without_spikes(&field.0);
        }
        let count = span.level_count(2.0).min(state_limit(field)).max(span.level_count(1.0));
        Self::spanning(field, &span, misfit, count)
    }

    /// A chain with this many states, however coarse that is.
    ///
    /// # Errors
    /// The field is not a chain of one channel; there are fewer than 2 states, or more than
    /// [`MAX_STATES`](Self::MAX_STATES) or [`MAX_CELLS`](Self::MAX_CELLS) allow; the misfit fails its
    /// [`check`](Misfit::check), or is NaN or beyond ±10¹⁰⁰ at some state.
    pub fn with_states(
        field: &GaussianField,
        misfit: impl Misfit,
        count: usize,
    ) -> Result<Self, Error> {
        Self::spanning(field, &span_of_signal(field)?, misfit, count)
    }

    fn spanning(
        field: &GaussianField,
        span: &Span,
        misfit: impl Misfit,
        count: usize,
    ) -> Result<Self, Error> {
        let (data, samples, limit) = (&field.0.data, field.sample_count(), state_limit(field));
        if count < 2 {
            let (name, range) = ("the number of states", "at least 2");
            return Err(Error::BadParameter { name, range, value: count as f64 });
        }
        if count > limit {
            return Err(Error::TooManyStates { states: count, samples, limit });
        }
        misfit.check()?;

        let spacing = span.length / (count - 1) as f64;
        let level = |state: usize| span.low + spacing * state as f64;
        let (mut excesses, mut least_misfits) = (vec![0.0; samples * count], vec![0.0; samples]);
        let rows = excesses.chunks_exact_mut(count).enumerate();
        for (sample, row) in rows.filter(|&(sample, _)| data.observed[sample]) {
            let sharpness = field.0.precisions[sample].sqrt();
            for (state, entry) in row.iter_mut().enumerate() {
                let residual = (data.values[sample] - level(state)) * sharpness;
                *entry = misfit.of(residual);
                if !(-MAX_MISFIT..=MAX_MISFIT).contains(entry) {
                    return Err(Error::BadMisfit { sample, residual, value: *entry });
                }
            }
            least_misfits[sample] = row.iter().copied().fold(f64::MAX, f64::min);
            row.iter_mut().for_each(|entry| *entry -= least_misfits[sample]);
        }
        let (scale, strengths) = (data.scales[0], &field.0.couplings.strengths[..samples - 1]);
        Ok(Self(Arc::new(Tables {
            field: field.clone(),
            levels: (0..count).map(|state| scale.centre + scale.unit * level(state)).collect(),
            stiffnesses: strengths
                .iter()
                .map(|strength| 0.5 * strength * spacing.powi(2))
                .collect(),
            least_misfits,
            likelihoods: excesses.iter().map(|&excess| likelihood_of(excess)).collect(),
            excesses,
            ones: vec![1.0; count],
        })))
    }

    /// The number of values that the signal may take.
    pub fn state_count(&self) -> usize {
        self.0.levels.len()
    }

    /// Those values, ascending, in the samples' units.
    pub fn levels(&self) -> &[f64] {
        &self.0.levels
    }

    /// The samples that the chain observes.
    pub fn samples(&self) -> &Samples {
        self.0.field.samples()
    }

    /// The taps of every edge's convolution, which is what a pass multiplies for each state.
    pub(crate) fn tap_count(&self) -> usize {
        let states = self.state_count();
        let band = |&stiffness: &f64| (2 * Transition::reach(stiffness, states) + 1).min(states);
        self.0.stiffnesses.iter().map(band).sum()
    }

    /// One sample's part of a table of states.
    pub(super) fn row<'a>(&self, table: &'a [f64], sample: usize) -> &'a [f64] {
        &table[sample * self.state_count()..][..self.state_count()]
    }

    pub(super) fn excesses(&self, sample: usize) -> &[f64] {
        self.row(&self.0.excesses, sample)
    }

    /// exp(−weight × excess), whose greatest entry is 1.
    pub(super) fn likelihood(&self, sample: usize, weight: f64) -> Cow<'_, [f64]> {
        match weight {
            0.0 => Cow::Borrowed(&self.0.ones),
            1.0 => Cow::Borrowed(self.row(&self.0.likelihoods, sample)),
            _ => {
                self.excesses(sample).iter().map(|excess| likelihood_of(weight * excess)).collect()
            }
        }
    }
}

fn likelihood_of(excess: f64) -> f64 {
    if excess < NEGLIGIBLE_MISFIT { (-excess).exp() } else { 0.0 }
}

fn state_limit(field: &GaussianField) -> usize {
    (DiscreteChain::MAX_CELLS / field.sample_count()).min(DiscreteChain::MAX_STATES)
}

fn span_of_signal(field: &GaussianField) -> Result<Span, Error> {
    let (grid, channels) = (field.samples().grid(), field.samples().channel_count());
    match grid.is_one_row() && channels == 1 {
        true => Ok(Span::of(&field.0)),
        false => Err(Error::NotOneSignal { rows: grid.height(), channels }),
    }
}
