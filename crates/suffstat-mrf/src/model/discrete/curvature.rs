//! What the paper's two methods ask of a discrete chain.

use suffstat_info::{Cavity, Curvature, Model, ModelError};
use suffstat_numeric::dense::dot;
use suffstat_numeric::parallel::join;

use super::{
    chain::DiscreteChain,
    posterior::{DiscretePosterior, variance},
    sweep::{Sweep, multiply, normalise},
    transition::Transition,
};

/// (H x)ᵢ = Cov(ℓᵢ, Σ xⱼ ℓⱼ), split into j < i, j = i and j > i.
impl Curvature for DiscreteChain {
    fn hessian_product(
        &self,
        posterior: &DiscretePosterior,
        direction: &[f64],
    ) -> Result<Vec<f64>, ModelError> {
        let DiscretePosterior { chain, forward, backward, weights } = posterior;
        ModelError::check_length(weights.len(), direction.len())?;
        let means = posterior.map_marginals(|i, marginal| dot(marginal, chain.excesses(i)));
        let (before, after) = join(
            || covariances_upstream(posterior, [forward, backward], &means, direction),
            || covariances_upstream(posterior, [backward, forward], &means, direction),
        );
        let own = self.hessian_diagonal(posterior);
        Ok((0..own.len()).map(|i| before[i] + own[i] * direction[i] + after[i]).collect())
    }

    fn hessian_diagonal(&self, posterior: &DiscretePosterior) -> Vec<f64> {
        posterior.map_marginals(|i, marginal| variance(marginal, posterior.chain.excesses(i)))
    }
}

/// Cov(ℓᵢ, Σ xⱼ ℓⱼ) over the samples j that `sweep` passes before i. `means` are the expected excesses.
fn covariances_upstream(
    posterior: &DiscretePosterior,
    [sweep, opposite]: [&Sweep; 2],
    means: &[f64],
    direction: &[f64],
) -> Vec<f64> {
    let (chain, states) = (&posterior.chain, posterior.chain.state_count());
    let mut transition = Transition::new(states);
    // The message, times the expectation of the centred sum so far given each state.
    let mut tangent = vec![0.0; states];
    let (mut carried, mut covariances) = (vec![0.0; states], vec![0.0; means.len()]);
    let centred = |i: usize| chain.excesses(i).iter().map(move |excess| excess - means[i]);
    let mut hops = sweep.heading.hops(means.len()).peekable();
    let Some(&(first, _)) = hops.peek() else { return covariances };
    let mut likelihood = posterior.likelihood(first);
    for (from, to) in hops {
        let (message, shrink) = (chain.row(&sweep.messages, from), sweep.scales[from].recip());
        for (state, misfit) in centred(from).enumerate() {
            let extended = tangent[state] + message[state] * direction[from] * misfit;
            carried[state] = extended * shrink * likelihood[state];
        }
        transition.set(chain.0.stiffnesses[from.min(to)]);
        transition.apply(&carried, &mut tangent);

        likelihood = posterior.likelihood(to);
        carried.copy_from_slice(chain.row(&opposite.messages, to));
        multiply(&mut carried, &likelihood);
        let total = dot(&carried, chain.row(&sweep.messages, to));
        let terms = centred(to).zip(&carried).zip(&tangent);
        covariances[to] =
            terms.map(|((misfit, rest), sum)| misfit * rest * sum).sum::<f64>() / total;
    }
    covariances
}

impl Cavity for DiscreteChain {
    fn effective_entropies(&self) -> Result<Vec<f64>, ModelError> {
        Ok(self.condition(&self.full_weights())?.map_cavities(|sample, belief| {
            let effective = entropy(belief);
            belief.copy_from_slice(&self.likelihood(sample, 1.0));
            effective - entropy(belief)
        }))
    }
}

fn entropy(belief: &mut [f64]) -> f64 {
    normalise(belief);
    belief.iter().filter(|&&p| p > 0.0).map(|p| -p * p.ln()).sum()
}
