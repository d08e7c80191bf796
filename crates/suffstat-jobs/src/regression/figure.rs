//! The picture of a regression.

use suffstat::gpis::Prediction;
use suffstat_plot::{Estimate, FitCurve, FitFigure, Format};

use super::record::RegressionRecord;
use crate::error::Result;

/// The curve has four points for each row, within these limits.
const CURVE_POINTS: [usize; 2] = [600, 3000];

fn estimates(predictions: &[Prediction]) -> Vec<Estimate> {
    predictions
        .iter()
        .map(|&Prediction { mean, lower, upper, .. }| Estimate { mean, lower, upper })
        .collect()
}

/// `coordinate` and `value` name the first coordinate and the value.
pub(super) fn render(
    record: &RegressionRecord,
    title: &str,
    coordinate: &str,
    value: &str,
    format: Format,
) -> Result<Vec<u8>> {
    let RegressionRecord { regression: model, times, labels } = record;
    let (held_out, has_curve) = (model.held_out(), model.dimension() == 1 && labels[0].is_none());
    let mut grid = Vec::new();
    if has_curve {
        let [low, last] =
            [f64::min, f64::max].map(|pick| model.points().iter().copied().fold(f64::NAN, pick));
        // A series is drawn as far ahead as it was checked.
        let high = last + held_out.and_then(|held_out| held_out.horizon).unwrap_or(0.0);
        let steps = (4 * model.values().len()).clamp(CURVE_POINTS[0], CURVE_POINTS[1]);
        grid.extend(
            (0..=steps).map(|step| (low + (high - low) * step as f64 / steps as f64).min(high)),
        );
    }
    let dates = times[0].as_ref().zip(grid.first().zip(grid.last()));
    let ticks = dates.map_or(Vec::new(), |(scale, (&low, &high))| scale.ticks([low, high], 7));
    let label = match &times[0] {
        Some(scale) if ticks.is_empty() => format!("{coordinate} ({})", scale.unit()),
        _ => coordinate.into(),
    };
    let fitted = &estimates(&model.predict(&grid, 0.95)?);
    let curve = FitCurve {
        x_name: &label,
        xs: model.points(),
        ys: model.values(),
        grid: &grid,
        fitted,
        ticks: &ticks,
    };
    let subtitle = held_out
        .map_or(record.headline(), |one| format!("Held out, {}", record.describe_held_out(one)));
    let figure = FitFigure {
        title,
        subtitle: &subtitle,
        value_name: value,
        curve: has_curve.then_some(curve),
        caption: match held_out.and_then(|held_out| held_out.horizon) {
            Some(_) => "Forecasts from earlier origins",
            None => "Each point predicted from the others",
        },
        observed: held_out.map_or(&[], |held_out| &held_out.values),
        predicted: &held_out.map_or(Vec::new(), |held_out| estimates(&held_out.predictions)),
    };
    Ok(figure.render(format)?)
}
