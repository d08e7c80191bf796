//! One exact factorisation for chains and lattices.

use suffstat_info::ModelError;

use super::{lattice::LatticeFactor, marginals::Marginals, sweep::SweepFactor};
use crate::data::Couplings;

/// An exact factorisation of Q: linear in time for one row, O(n^1.5) for a lattice.
pub(crate) enum Factor {
    Sweep(SweepFactor),
    Lattice(LatticeFactor),
}

impl Factor {
    /// `data` holds each sample's precision wᵢ/σᵢ².
    pub(crate) fn new(couplings: &Couplings, data: &[f64]) -> Result<Self, ModelError> {
        let _span = tracing::debug_span!("factor", samples = data.len()).entered();
        match couplings.grid.is_one_row() {
            true => SweepFactor::new(&couplings.strengths, data).map(Self::Sweep),
            false => LatticeFactor::new(couplings, data).map(Self::Lattice),
        }
    }

    pub(crate) fn log_det(&self) -> f64 {
        match self {
            Self::Sweep(factor) => factor.log_det,
            Self::Lattice(factor) => factor.log_det,
        }
    }

    /// Replaces each channel of `values` by Q⁻¹ times it.
    pub(crate) fn solve(&self, values: &mut [f64]) {
        match self {
            Self::Sweep(factor) => factor.solve(values),
            Self::Lattice(factor) => factor.solve(values),
        }
    }

    /// The diagonal of Σ diag(`filling`) Σ: minus the derivative of the variances along `filling`.
    pub(crate) fn sandwich(&self, filling: &[f64]) -> Vec<f64> {
        match self {
            Self::Sweep(factor) => factor.sandwich(filling),
            Self::Lattice(factor) => factor.sandwich(filling),
        }
    }

    pub(crate) fn marginals(&self) -> Marginals {
        match self {
            Self::Sweep(factor) => factor.marginals(),
            Self::Lattice(factor) => factor.marginals(),
        }
    }
}
