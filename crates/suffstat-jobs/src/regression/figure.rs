//! The picture of a regression.

use suffstat::gpis::Residual;
use suffstat_plot::{FitCurve, FitFigure, Format};

use super::{record::RegressionRecord, summary::headline};
use crate::error::Result;

const CURVE_POINTS: usize = 600;

/// `coordinate` and `value` name the first coordinate and the value.
pub(super) fn render(
    record: &RegressionRecord,
    title: &str,
    coordinate: &str,
    value: &str,
    format: Format,
) -> Result<Vec<u8>> {
    let RegressionRecord { regression: model, times } = record;
    let (residuals, observed) = (model.leave_one_out(), model.values());
    let predicted: Vec<f64> =
        observed.iter().zip(&residuals).map(|(y, residual)| y - residual.value).collect();
    let predicted_std: Vec<f64> = residuals.iter().map(|&Residual { std, .. }| std).collect();
    let mut grid = Vec::new();
    if model.dimension() == 1 {
        let [low, high] =
            [f64::min, f64::max].map(|pick| model.points().iter().copied().fold(f64::NAN, pick));
        let place = |step| (low + (high - low) * step as f64 / CURVE_POINTS as f64).min(high);
        grid.extend((0..=CURVE_POINTS).map(place));
    }
    let (mean, std) = (model.mean(&grid)?, model.std(&grid)?);
    let dates = times[0].as_ref().zip(grid.first().zip(grid.last()));
    let ticks = dates.map_or(Vec::new(), |(scale, (&low, &high))| scale.ticks([low, high], 7));
    let label = match &times[0] {
        Some(scale) if ticks.is_empty() => format!("{coordinate} ({})", scale.unit()),
        _ => coordinate.into(),
    };
    let xs = model.points();
    let curve = FitCurve { x_name: &label, xs, grid: &grid, mean: &mean, std: &std, ticks: &ticks };
    let figure = FitFigure {
        title,
        subtitle: &headline(record),
        value_name: value,
        curve: (model.dimension() == 1).then_some(curve),
        observed,
        predicted: &predicted,
        predicted_std: &predicted_std,
    };
    Ok(figure.render(format)?)
}
