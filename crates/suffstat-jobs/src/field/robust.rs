//! A signal on a grid of levels, for noise that is not Gaussian.

use suffstat::{
    info::Observer,
    mrf::{self, DiscreteChain, GaussianField, StandardMisfit},
};

use super::{input::SampleInput, model::FieldOptions};
use crate::{
    error::Result,
    message::{Message, message},
    report::{count, figure},
};

/// Widening moves the ends of the levels too, so it can take a few rounds.
const ROUNDS: usize = 8;

/// The chain, and the field that has its parameters.
///
/// If the levels cannot resolve the estimated noise and steps, those are widened until they can.
pub(super) fn chain(
    input: &SampleInput,
    given: &FieldOptions,
    misfit: StandardMisfit,
    observer: &Observer,
    notes: &mut Vec<Message>,
) -> Result<(GaussianField, DiscreteChain)> {
    // Couplings that loosen around a spike would take it for signal, whatever the misfit.
    let mut options = FieldOptions { rho: given.rho.or(Some(0.0)), ..given.clone() };
    let mut field =
        input.name.blame(options.builder(input, notes)?.ignoring_spikes().build_with(observer))?;
    let (estimate, mut chain) = (field.parameters(), DiscreteChain::new(&field, misfit));
    for _ in 0..ROUNDS {
        let Err(mrf::Error::TooManyStates { states, limit, .. }) = chain else { break };
        let (sigma, mu) =
            (field.parameters().noise_std, field.parameters().smoothness.unwrap_or(0.0));
        // A value given its sample and two neighbours has the precision 1/σ² + 4μ. Each term gets half.
        let affordable = (sigma.powi(-2) + 4.0 * mu) * (0.9 * limit as f64 / states as f64).powi(2);
        options.sigma = given.sigma.or(Some(sigma.max((2.0 / affordable).sqrt())));
        options.mu = given.mu.or(Some(mu.min(affordable / 8.0)));
        field = options.field(input, observer, &mut Vec::new())?;
        chain = DiscreteChain::new(&field, misfit);
    }
    let chain = input.name.blame(chain)?;
    if field.parameters() != estimate {
        notes.push(message![format!(
            "the {} levels that this length allows cannot resolve the estimates of sigma ({}) and mu ({}), so coarser ones were used",
            count(chain.state_count()),
            figure(estimate.noise_std),
            figure(estimate.smoothness.unwrap_or(f64::NAN)),
        )]);
    }
    Ok((field, chain))
}
