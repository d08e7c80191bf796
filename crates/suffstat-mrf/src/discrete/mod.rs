//! Chains whose values are quantised, so that any misfit has exact marginals.

mod chain;
mod curvature;
mod draws;
mod levels;
mod misfit;
mod posterior;
mod search;
mod sweep;
#[cfg(test)]
mod tests;
mod transition;

pub use chain::DiscreteChain;
pub use misfit::{Misfit, StandardMisfit};
pub use posterior::DiscretePosterior;
