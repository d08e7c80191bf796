//! Linear algebra on a posterior precision Q = diag(data) + Laplacian.

mod border;
mod conjugate;
mod dissection;
mod frontal;
mod multigrid;
mod pivot_block;
mod sweep;
mod takahashi;
mod tangent;
#[cfg(test)]
mod tests;
mod tiles;

use suffstat_info::ModelError;

pub(crate) use self::{
    conjugate::conjugate_gradients,
    dissection::Dissection,
    pivot_block::invert as invert_block,
    sweep::LogProduct,
    tiles::{Tile, Tiling},
};
use self::{frontal::FrontalFactor, multigrid::Multigrid, sweep::SweepFactor};
use crate::{
    couplings::Couplings,
    progress::{Report, of_part},
};

/// The most pixels on the coarsest level of a multigrid, which is factored.
const COARSEST_PIXELS: usize = 1 << 18;

/// Replaces each channel of `values` by Q⁻¹ times it, on a grid of any size.
pub(crate) fn solve(
    couplings: &Couplings,
    data: &[f64],
    values: &mut [f64],
    report: Report<'_>,
) -> Result<(), ModelError> {
    if couplings.grid.is_tiled() {
        return Multigrid::new(couplings, data, COARSEST_PIXELS)?.solve(values, report);
    }
    let (factor, channels) = (Factor::new(couplings, data)?, values.len() / data.len());
    for (place, channel) in values.chunks_exact_mut(data.len()).enumerate() {
        report(of_part(1, 2, of_part(place, channels, 0.0)))?;
        factor.solve(channel);
    }
    Ok(())
}

/// The diagonal of Q⁻¹, on a grid of any size.
pub(crate) fn variances(
    couplings: &Couplings,
    data: &[f64],
    report: Report<'_>,
) -> Result<Vec<f64>, ModelError> {
    let Some(tiling) = Tiling::if_large(couplings, data) else {
        let factor = Factor::new(couplings, data)?;
        report(0.5)?;
        return Ok(factor.marginals().variances);
    };
    let [variances] = tiling.solve(&|tile| Ok([tile.factor.marginals().variances]), report)?.layers;
    Ok(variances)
}

/// An exact factorisation of Q: linear in time for one row, O(n^1.5) for a lattice.
pub(crate) enum Factor {
    Sweep(SweepFactor),
    Frontal(FrontalFactor),
}

/// The entries of Σ = Q⁻¹ that pricing needs.
pub(crate) struct Marginals {
    /// Σᵢᵢ.
    pub(crate) variances: Vec<f64>,
    /// Σⱼ gᵢⱼ (Σᵢᵢ − Σᵢⱼ). It equals 1 − dataᵢ Σᵢᵢ, and does not cancel where the data dominate.
    pub(crate) prior_shares: Vec<f64>,
}

impl Factor {
    /// `data` holds each sample's precision wᵢ/σᵢ².
    pub(crate) fn new(couplings: &Couplings, data: &[f64]) -> Result<Self, ModelError> {
        let _span = tracing::debug_span!("factor", samples = data.len()).entered();
        match couplings.grid.is_one_row() {
            true => SweepFactor::new(&couplings.strengths, data).map(Self::Sweep),
            false => FrontalFactor::new(couplings, data).map(Self::Frontal),
        }
    }

    pub(crate) fn log_det(&self) -> f64 {
        match self {
            Self::Sweep(factor) => factor.log_det,
            Self::Frontal(factor) => factor.log_det,
        }
    }

    /// Replaces each channel of `values` by Q⁻¹ times it.
    pub(crate) fn solve(&self, values: &mut [f64]) {
        match self {
            Self::Sweep(factor) => factor.solve(values),
            Self::Frontal(factor) => factor.solve(values),
        }
    }

    /// The diagonal of Σ diag(`filling`) Σ: minus the derivative of the variances along `filling`.
    pub(crate) fn sandwich(&self, filling: &[f64]) -> Vec<f64> {
        match self {
            Self::Sweep(factor) => factor.sandwich(filling),
            Self::Frontal(factor) => tangent::sandwich(factor, filling),
        }
    }

    pub(crate) fn marginals(&self) -> Marginals {
        match self {
            Self::Sweep(factor) => factor.marginals(),
            Self::Frontal(factor) => takahashi::marginals(factor),
        }
    }
}
