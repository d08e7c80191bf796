//! One half of scaled forward–backward.

use super::{
    chain::DiscreteChain,
    transition::{Transition, sum},
};

#[derive(Clone, Copy)]
pub(super) enum Heading {
    Forward,
    Backward,
}

impl Heading {
    /// Each sample in turn with the next one. The edge between them has the lesser index.
    pub(super) fn hops(self, sample_count: usize) -> impl Iterator<Item = (usize, usize)> {
        (1..sample_count).map(move |hop| match self {
            Self::Forward => (hop - 1, hop),
            Self::Backward => (sample_count - hop, sample_count - hop - 1),
        })
    }
}

/// What the samples on one side say of each sample's state, that sample left out.
pub(super) struct Sweep {
    pub(super) heading: Heading,
    /// A table of states, with entries between the transition's floor and 1.
    pub(super) messages: Vec<f64>,
    /// What each sample's message × likelihood was divided by before it was passed on; 1 at the end.
    pub(super) scales: Vec<f64>,
}

impl Sweep {
    pub(super) fn new(chain: &DiscreteChain, weights: &[f64], heading: Heading) -> Self {
        let states = chain.state_count();
        let (mut messages, mut scales) =
            (vec![1.0; weights.len() * states], vec![1.0; weights.len()]);
        let (mut transition, mut belief) = (Transition::new(states), vec![0.0; states]);
        for (from, to) in heading.hops(weights.len()) {
            belief.copy_from_slice(chain.row(&messages, from));
            multiply(&mut belief, &chain.likelihood(from, weights[from]));
            scales[from] = normalise(&mut belief);
            transition.set(chain.0.stiffnesses[from.min(to)]);
            transition.apply(&belief, &mut messages[to * states..][..states]);
        }
        Self { heading, messages, scales }
    }
}

pub(super) fn multiply(values: &mut [f64], factors: &[f64]) {
    values.iter_mut().zip(factors).for_each(|(value, factor)| *value *= factor);
}

/// Divides the values by their sum, and returns it.
pub(super) fn normalise(values: &mut [f64]) -> f64 {
    let total = sum(values);
    let shrink = total.recip();
    values.iter_mut().for_each(|value| *value *= shrink);
    total
}
