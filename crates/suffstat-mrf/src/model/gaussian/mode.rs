//! The most probable field, found whole or in tiles.

use suffstat_info::ModelError;
use suffstat_numeric::parallel::join;

use crate::{
    data::{Couplings, Standard},
    linalg::{Factor, Tiling},
    numeric::Report,
};

/// The most probable field under some weights, in standard units.
pub(crate) struct Mode {
    /// d = mean − y, channel after channel.
    pub(crate) residuals: Vec<f64>,
    pub(crate) energy: f64,
    pub(crate) log_det: f64,
}

impl Mode {
    /// `precisions` holds wᵢ/σᵢ².
    pub(crate) fn find(
        data: &Standard,
        couplings: &Couplings,
        precisions: &[f64],
        report: Report<'_>,
    ) -> Result<Self, ModelError> {
        Ok(Solution::new(data, couplings, precisions, |_| [Vec::new(), Vec::new()], report)?.mode)
    }

    fn new(
        data: &Standard,
        couplings: &Couplings,
        precisions: &[f64],
        residuals: Vec<f64>,
        log_det: f64,
    ) -> Self {
        let mut twice_energy = 0.0;
        for (y, d) in data.channels().zip(residuals.chunks_exact(precisions.len())) {
            twice_energy +=
                precisions.iter().zip(d).map(|(precision, d)| precision * d * d).sum::<f64>();
            couplings.for_each(|i, j, strength| {
                twice_energy += strength * ((y[i] - y[j]) + (d[i] - d[j])).powi(2)
            });
        }
        Self { residuals, energy: 0.5 * twice_energy, log_det }
    }
}

/// A mode, with two more numbers for each sample that the same factors gave.
pub(super) struct Solution {
    pub(super) mode: Mode,
    pub(super) extras: [Vec<f64>; 2],
    /// `None` if the lattice was solved in tiles.
    pub(super) factor: Option<Factor>,
}

impl Solution {
    /// Solving for the residual keeps it accurate where it is tiny.
    pub(super) fn new(
        data: &Standard,
        couplings: &Couplings,
        precisions: &[f64],
        extras: fn(&Factor) -> [Vec<f64>; 2],
        report: Report<'_>,
    ) -> Result<Self, ModelError> {
        let mode = |residuals, log_det| Mode::new(data, couplings, precisions, residuals, log_det);
        let solved = |factor: &Factor, mut right_hand_side: Vec<f64>| {
            factor.solve(&mut right_hand_side);
            right_hand_side
        };
        if let Some(tiling) = Tiling::if_large(couplings, precisions) {
            let right_hand_side = couplings.negative_laplacian(&data.values);
            let tiled = tiling.solve(
                &|tile| {
                    let [first, second] = extras(&tile.factor);
                    Ok([solved(&tile.factor, tile.crop(&right_hand_side)), first, second])
                },
                report,
            )?;
            let (log_det, [residuals, extras @ ..]) = (tiling.log_det(&tiled)?, tiled.layers);
            return Ok(Self { mode: mode(residuals, log_det), extras, factor: None });
        }
        let (factor, right_hand_side) = join(
            || Factor::new(couplings, precisions),
            || couplings.negative_laplacian(&data.values),
        );
        let factor = factor?;
        let (mode, extras) =
            join(|| mode(solved(&factor, right_hand_side), factor.log_det()), || extras(&factor));
        Ok(Self { mode, extras, factor: Some(factor) })
    }
}
