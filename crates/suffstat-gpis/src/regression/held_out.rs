//! Predicting rows that the process did not see, and setting the intervals by the errors.

use suffstat_numeric::parallel;

use super::{
    band::{Band, Forecast, Prediction},
    choice::{SAMPLE, recent_rows},
    data::Data,
    process::{GivenMean, Moments, Process},
};
use crate::{Error, Kernel, KernelKind};

/// The most points that are left out, one at a time.
const MAX_PLACES: usize = 1000;
/// The most held-out errors that a band keeps.
const MAX_ERRORS: usize = 2000;
/// A forecast reaches over this share of the times, and one starts every half of that.
const REACH: f64 = 0.1;
const ORIGINS: usize = 10;
/// The rows of a table from which forecasts are tried. Past the second number, they are made from so many neighbours.
const TABLE_ROWS: usize = 12_288;
const EXACT_ROWS: usize = 1500;
const NEIGHBOURS: usize = 128;
/// The process's own stds count as so many held-out errors of the right size.
const PRIOR_ERRORS: f64 = 5.0;
/// So few origins cannot tell this coverage from 95%, so forecasts are widened only if they fall short of it.
const COVERED_FORECASTS: f64 = 0.9;
const MAX_FORECAST_WIDENING: f64 = 10.0;

/// How a [`Regression`](crate::Regression) did on rows that it had not seen. Its parameters were held.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct HeldOut {
    /// For a series, the longest lead of its forecasts from several origins, in the time's units. Without it,
    /// each point was left out with its repeats.
    pub horizon: Option<f64>,
    /// The values that were held out.
    pub values: Vec<f64>,
    /// What was expected of each, with a 95% interval that these errors had no part in setting.
    pub predictions: Vec<Prediction>,
}

impl HeldOut {
    /// The root mean square of the errors, in the values' units.
    pub fn rmse(&self) -> f64 {
        let errors = self.values.iter().zip(&self.predictions).map(|(value, one)| value - one.mean);
        (errors.map(|error| error * error).sum::<f64>() / self.values.len() as f64).sqrt()
    }

    /// The share of the values within their intervals.
    pub fn coverage(&self) -> f64 {
        let pairs = self.values.iter().zip(&self.predictions);
        pairs.filter(|(value, one)| (one.lower..=one.upper).contains(value)).count() as f64
            / self.values.len() as f64
    }
}

/// One row, predicted without it.
#[derive(Clone, Copy)]
pub(super) struct Trial {
    pub(super) row: usize,
    /// Without noise.
    pub(super) moments: Moments,
    /// How long after the last row that was seen; 0 among rows.
    pub(super) ahead: f64,
    /// A point's rows share a weight of 1.
    weight: f64,
}

impl Trial {
    /// The error, in stds. A wild value is discounted, or else counts in full.
    fn deviation<K: Kernel>(self, process: &Process<K>, is_discounted: bool) -> f64 {
        let inflation = if is_discounted { 1.0 } else { process.data.inflation[self.row] };
        let variance = self.moments.variance + process.noise_variance(self.row) / inflation;
        (process.data.values[self.row] - self.moments.mean) / variance.sqrt().max(f64::MIN_POSITIVE)
    }
}

/// Leaves out each point with its repeats, which would give it away.
pub(super) fn among_rows<K: Kernel>(
    process: &Process<K>,
    given: GivenMean,
) -> Result<Vec<Trial>, Error> {
    let (data, places) = (&process.data, process.data.places());
    if places.len() < 2 {
        return Ok(Vec::new());
    }
    // The weighted mean of a point's rows tells all that they do.
    let merged = (places.len() < data.count()).then(|| {
        let mut merged = data.subset(&Vec::from_iter(places.iter().map(|rows| rows[0])));
        for (place, rows) in places.iter().enumerate().filter(|(_, rows)| rows.len() > 1) {
            let weights = rows.iter().map(|&row| process.noise_variance(row).max(1e-200).recip());
            let total: f64 = weights.clone().sum();
            merged.values[place] = rows
                .iter()
                .zip(weights)
                .map(|(&row, weight)| weight / total * data.values[row])
                .sum();
            merged.inflation[place] /= total * process.noise_variance(rows[0]).max(1e-200);
        }
        process.like(merged, process.kernel.clone(), given)
    });
    let merged = merged.transpose()?;
    let merged = merged.as_ref().unwrap_or(process);
    let count =
        places.len().min(if process.is_state_space() { 20 * MAX_PLACES } else { MAX_PLACES });
    let tried: Vec<usize> = (0..count).map(|trial| trial * places.len() / count).collect();
    let trials = tried.iter().zip(merged.cavities(&tried)).flat_map(|(&place, cavity)| {
        let moments = Moments {
            mean: merged.data.values[place] - cavity.residual,
            variance: (cavity.variance - merged.noise_variance(place)).max(0.0),
        };
        let weight = (places[place].len() as f64).recip();
        places[place].iter().map(move |&row| Trial { row, moments, ahead: 0.0, weight })
    });
    Ok(trials.collect())
}

/// Forecasts from several origins in the later half of a series. No step is known before it has happened.
pub(super) fn in_the_future<K: Kernel>(
    process: &Process<K>,
    given: GivenMean,
    axis: usize,
) -> Vec<Trial> {
    let (data, times) = (&process.data, process.data.axis(axis));
    let rows = recent_rows(data, axis, if process.is_state_space() { SAMPLE } else { TABLE_ROWS });
    let reach = ((REACH * rows.len() as f64) as usize).max(1);
    let origins =
        (0..ORIGINS).filter_map(|back| rows.len().checked_sub(reach + back * reach.div_ceil(2)));
    let mut origins: Vec<usize> = origins
        .map(|origin| rows.partition_point(|&row| times[row] < times[rows[origin]]))
        .filter(|&origin| origin >= 3.max(rows.len() / 3))
        .collect();
    origins.dedup();
    let trials = parallel::tasks(origins, |_, origin| {
        let (past, future) = (data.subset(&rows[..origin]), &rows[origin..origin + reach]);
        let (end, asked) = (times[rows[origin - 1]], data.subset(future));
        let moments = match process.kernel.built_in() {
            Some(kernel) => forecast(past, kernel.known_at(end), process.noise_std, given, &asked),
            None => forecast(past, process.kernel.clone(), process.noise_std, given, &asked),
        };
        let trial = |(&row, moments): (&usize, Moments)| Trial {
            row,
            moments,
            ahead: times[row] - end,
            weight: 1.0,
        };
        future.iter().zip(moments).map(trial).collect::<Vec<_>>()
    });
    trials.concat()
}

/// Nothing, if the past alone is singular.
fn forecast(
    past: Data,
    kernel: impl Kernel,
    noise_std: f64,
    given: GivenMean,
    asked: &Data,
) -> Vec<Moments> {
    let neighbours = (past.count() > EXACT_ROWS).then_some(NEIGHBOURS);
    Process::new(past, kernel, noise_std, given, neighbours)
        .map_or(Vec::new(), |past| past.moments(&asked.points))
}

/// The axis along which a process is a series: a date, or a lone coordinate in even steps that has a walk or season.
pub(super) fn time_axis<K: Kernel>(process: &Process<K>, date: Option<usize>) -> Option<usize> {
    let has_time = |kind: KernelKind| kind.is_timed() || kind.has_period();
    let is_series = process.data.dimension == 1
        && process
            .kernel
            .built_in()
            .is_some_and(|kernel| kernel.factors().any(|factor| has_time(factor.kind)))
        && process.data.is_in_even_steps();
    date.or(is_series.then_some(0))
}

/// The intervals that some trials call for.
pub(super) struct Calibration {
    pub(super) band: Band,
    /// Every std should be this many times the process's.
    pub(super) widening: f64,
}

impl Calibration {
    /// The trials held the `parameters` that all rows gave, which flatters them. Akaike's final prediction
    /// error makes up for that.
    pub(super) fn new<K: Kernel>(process: &Process<K>, parameters: f64, rows: &[Trial]) -> Self {
        let count = process.data.count() as f64;
        let freedom = (count - parameters).max(2.0);
        let trials: f64 = rows.iter().map(|trial| trial.weight).sum();
        let squares =
            rows.iter().map(|trial| trial.weight * trial.deviation(process, true).powi(2));
        let seen =
            ((squares.sum::<f64>() + PRIOR_ERRORS) / (trials + PRIOR_ERRORS)).max(1.0).sqrt();
        let mut errors: Vec<f64> =
            rows.iter().map(|trial| trial.deviation(process, false) / seen).collect();
        errors.sort_by(f64::total_cmp);
        let kept = errors.len().min(MAX_ERRORS);
        let errors =
            (0..kept).map(|rank| errors[(2 * rank + 1) * errors.len() / (2 * kept)]).collect();
        let band = Band {
            freedom: Some(freedom),
            errors,
            trials: trials.round() as usize,
            ..Band::default()
        };
        Self { band, widening: seen * ((count + parameters) / freedom).sqrt() }
    }

    /// Widens forecasts until the 95% interval covers nearly as many of those that were tried.
    pub(super) fn widen_forecasts<K: Kernel>(
        &mut self,
        process: &Process<K>,
        axis: usize,
        future: &[Trial],
    ) {
        let Some(horizon) = horizon(future) else { return };
        let end = process.data.axis(axis).iter().copied().fold(f64::MIN, f64::max);
        let forecast = Forecast { coordinate: axis, end, horizon, factor: std::f64::consts::E };
        // The factor at which each would just be covered.
        let needed = future.iter().map(|trial| {
            (trial.deviation(process, false).abs() / 1.96)
                .powf(forecast.widening(trial.ahead).ln().recip())
        });
        let factor =
            suffstat_numeric::quantile(needed, COVERED_FORECASTS).clamp(1.0, MAX_FORECAST_WIDENING);
        self.band.forecast = Some(Forecast { factor, ..forecast });
    }
}

/// The longest lead.
pub(super) fn horizon(future: &[Trial]) -> Option<f64> {
    future.iter().map(|trial| trial.ahead).reduce(f64::max)
}
