//! Chains whose values are quantised, so that any misfit has exact marginals.

mod chain;
mod curvature;
mod draws;
mod levels;
mod misfit;
mod posterior;
mod sweep;
#[cfg(test)]
mod tests;
mod transition;

pub use self::{
    chain::DiscreteChain,
    misfit::{Misfit, StandardMisfit},
    posterior::DiscretePosterior,
};
