//! Solving whole where the grid can be factored, and by multigrid or tiles where it cannot.

use suffstat_info::ModelError;

use super::{factor::Factor, multigrid::Multigrid, tiles::Tiling};
use crate::{
    data::Couplings,
    numeric::{Report, of_part},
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
