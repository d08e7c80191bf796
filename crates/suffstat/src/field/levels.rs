//! A signal on a grid of levels, for noise that is not Gaussian.

use suffstat_info::Observer;
use suffstat_mrf::{self as mrf, DiscreteChain, FieldParameters, Samples, StandardMisfit};

use super::model::ModelOptions;
use crate::error::{Error, Unsuited};

/// Widening moves the ends of the levels too, so it can take a few rounds.
const ROUNDS: usize = 8;

/// The grid of levels that a signal was put on.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Levels {
    /// How many there are.
    pub count: usize,
    /// The estimates that so few levels could not resolve, if coarser ones were used.
    pub unresolved: Option<FieldParameters>,
}

pub(super) struct Quantised {
    pub(super) chain: DiscreteChain,
    pub(super) parameters: FieldParameters,
    pub(super) levels: Levels,
}

/// If the levels cannot resolve the estimated noise and steps, those are widened until they can.
pub(super) fn quantise(
    samples: &Samples,
    given: &ModelOptions,
    misfit: StandardMisfit,
    observer: &Observer,
) -> Result<Quantised, Error> {
    if samples.grid().is_lattice() {
        return Err(Unsuited::MisfitOnImage.into());
    }
    // Couplings that loosen around a spike would take it for signal, whatever the misfit.
    let mut options =
        ModelOptions { edge_sensitivity: given.edge_sensitivity.or(Some(0.0)), ..given.clone() };
    let mut field = options.builder(samples, observer).ignoring_spikes().build()?;
    let (estimate, mut chain) = (field.parameters(), DiscreteChain::new(&field, misfit));
    for _ in 0..ROUNDS {
        let Err(mrf::Error::TooManyStates { states, limit, .. }) = chain else { break };
        let (sigma, mu) =
            (field.parameters().noise_std, field.parameters().smoothness.unwrap_or(0.0));
        // A value given its sample and two neighbours has the precision 1/σ² + 4μ. Each term gets half.
        let affordable = (sigma.powi(-2) + 4.0 * mu) * (0.9 * limit as f64 / states as f64).powi(2);
        options.noise_std = given.noise_std.or(Some(sigma.max((2.0 / affordable).sqrt())));
        options.smoothness = given.smoothness.or(Some(mu.min(affordable / 8.0)));
        field = options.field(samples, observer)?;
        chain = DiscreteChain::new(&field, misfit);
    }
    let (chain, parameters) = (chain?, field.parameters());
    let unresolved = (parameters != estimate).then_some(estimate);
    Ok(Quantised { levels: Levels { count: chain.state_count(), unresolved }, chain, parameters })
}
