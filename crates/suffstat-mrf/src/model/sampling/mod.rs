//! Draws from a Gaussian field, and checks that chains of draws have converged.

mod autocovariance;
mod batch_means;
mod checkerboard;
mod convergence;
mod exact;
mod gibbs;
#[cfg(test)]
mod tests;

pub use self::{
    batch_means::Estimate,
    convergence::{Convergence, effective_sample_size, r_hat},
    gibbs::{Gibbs, GibbsMoments},
};
