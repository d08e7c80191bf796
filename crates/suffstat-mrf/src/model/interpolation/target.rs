//! The samples that an interpolation should match, and how well a subset does.

use suffstat_info::ModelError;

use super::pinned::{PIN, Pinned};
use crate::{
    data::{Couplings, Standard},
    linalg::{Factor, Tile, Tiling},
    numeric::{Report, UNWATCHED},
};

/// What is computed of a pinned field, given its part of some other field.
type Job<'a> = dyn Fn(Pinned<'_>, &[f64], Report<'_>) -> Result<Vec<f64>, ModelError> + Sync + 'a;

pub(crate) struct Target {
    pub(crate) data: Standard,
    pub(crate) couplings: Couplings,
    pub(crate) refits_values: bool,
    /// How much each sample of a chain counts, with a mean of 1; empty if all count alike.
    pub(crate) masses: Vec<f64>,
    /// What turns a sum of squared errors in standard units into its part of the mean in the samples' own.
    pub(crate) error_scale: f64,
}

impl Target {
    /// −L y, for which the residuals are solved.
    fn right_hand_side(&self) -> Vec<f64> {
        self.couplings.negative_laplacian(&self.data.values)
    }

    /// The field through the kept samples less the data, channel after channel.
    ///
    /// Refitting begins at `start`, the residuals of a similar subset or nothing, and ends once the
    /// squared error could fall by about the share `tolerance`.
    pub(crate) fn residuals(
        &self,
        kept: &[bool],
        start: &[f64],
        tolerance: f64,
        report: Report<'_>,
    ) -> Result<Vec<f64>, ModelError> {
        match self.refits_values {
            true => self.solve(kept, start, report, &|pinned, start, report| {
                pinned.refitted(start, tolerance, report)
            }),
            false => self.solve(kept, &[], report, &|pinned, start, _| Ok(pinned.residuals(start))),
        }
    }

    /// The change in the sum of squared errors if each sample alone were flipped.
    pub(crate) fn prices(&self, kept: &[bool], residuals: &[f64]) -> Result<Vec<f64>, ModelError> {
        self.solve(kept, residuals, UNWATCHED, &|pinned, residuals, _| {
            Ok(pinned.prices(residuals, self.refits_values))
        })
    }

    /// Runs `job` on the whole grid, or on each tile with its part of `field`.
    fn solve(
        &self,
        kept: &[bool],
        field: &[f64],
        report: Report<'_>,
        job: &Job<'_>,
    ) -> Result<Vec<f64>, ModelError> {
        let pins: Vec<f64> = kept.iter().map(|&kept| PIN * f64::from(kept)).collect();
        let (couplings, observed, right_hand_side) =
            (&self.couplings, &self.data.observed, &self.right_hand_side());
        let Some(tiling) = Tiling::if_large(couplings, &pins) else {
            let factor = &Factor::new(couplings, &pins)?;
            let pinned = Pinned { couplings, factor, diagonal: &pins, observed, right_hand_side };
            return job(pinned, field, report);
        };
        let on_tile = |tile: &Tile<'_>| {
            let pinned = Pinned {
                couplings: &tile.couplings,
                factor: &tile.factor,
                diagonal: &tile.diagonal,
                observed: &tile.crop(observed),
                right_hand_side: &tile.crop(right_hand_side),
            };
            Ok([job(pinned, &tile.crop(field), UNWATCHED)?])
        };
        let [result] = tiling.solve(&on_tile, report)?.layers;
        Ok(result)
    }
}
