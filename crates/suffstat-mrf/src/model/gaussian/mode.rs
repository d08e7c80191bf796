//! The most probable field, found whole or in tiles.

use suffstat_info::ModelError;
use suffstat_numeric::parallel::join;

use crate::{
    data::{Couplings, Standard},
    linalg::{Factor, Marginals, Smoothed, Tile, Tiling, smooth},
    numeric::Report,
};

/// The most probable field under some weights, in standard units.
pub(crate) struct Mode {
    /// d = mean − y, channel after channel.
    pub(crate) residuals: Vec<f64>,
    pub(crate) energy: f64,
    pub(crate) log_det: f64,
}

/// A mode, with whatever else the same factors gave.
pub(super) struct Solution {
    pub(super) mode: Mode,
    pub(super) marginals: Marginals,
    /// Only of a lattice that was solved whole. A chain has no prior shares either.
    pub(super) factor: Option<Factor>,
}

impl Solution {
    /// `precisions` holds wᵢ/σᵢ². Solving for the residual keeps it accurate where it is tiny.
    pub(super) fn new(
        data: &Standard,
        couplings: &Couplings,
        precisions: &[f64],
        marginals_of: fn(&Factor) -> Marginals,
        report: Report<'_>,
    ) -> Result<Self, ModelError> {
        if couplings.grid.is_one_row() {
            let Smoothed { residuals, variances, energy, log_det } =
                smooth(&couplings.strengths, precisions, &data.values)?;
            let marginals = Marginals { variances, ..Marginals::default() };
            return Ok(Self { mode: Mode { residuals, energy, log_det }, marginals, factor: None });
        }
        let mode = |residuals: Vec<f64>, log_det| {
            let energy = couplings.energy(data, precisions, &residuals);
            Mode { residuals, energy, log_det }
        };
        let solved = |factor: &Factor, mut right_hand_side: Vec<f64>| {
            factor.solve(&mut right_hand_side);
            right_hand_side
        };
        if let Some(tiling) = Tiling::if_large(couplings, precisions) {
            let right_hand_side = couplings.negative_laplacian(&data.values);
            let on_tile = |tile: &Tile<'_>| {
                let Marginals { variances, prior_shares } = marginals_of(&tile.factor);
                Ok([solved(&tile.factor, tile.crop(&right_hand_side)), variances, prior_shares])
            };
            let tiled = tiling.solve(&on_tile, report)?;
            let (log_det, [residuals, variances, prior_shares]) =
                (tiling.log_det(&tiled)?, tiled.layers);
            let marginals = Marginals { variances, prior_shares };
            return Ok(Self { mode: mode(residuals, log_det), marginals, factor: None });
        }
        let (factor, right_hand_side) = join(
            || Factor::new(couplings, precisions),
            || couplings.negative_laplacian(&data.values),
        );
        let factor = factor?;
        let (mode, marginals) = join(
            || mode(solved(&factor, right_hand_side), factor.log_det()),
            || marginals_of(&factor),
        );
        Ok(Self { mode, marginals, factor: Some(factor) })
    }
}
