//! One channel's valid samples, in the units in which its changes are sought.

use suffstat_numeric::{quantile, upper_median};

/// Noise below this share of a typical move is not resolved.
const FINEST: f64 = 1e-4;
/// No move is more units than this, so that powers of it stay finite.
const WIDEST: f64 = 1e40;

/// Values in units of their typical move, at times in units of their typical step.
#[derive(Clone)]
pub(super) struct Series {
    pub(super) values: Vec<f64>,
    /// Ascending.
    pub(super) times: Vec<f64>,
    /// A variance that no noise goes below, so that no rounded value is more than certain.
    pub(super) rounding: f64,
    /// The variance of a slope that is not yet known.
    pub(super) slope_variance: f64,
    /// What was 0 and what is 1, in the values' own units.
    origin: f64,
    pub(super) unit: f64,
}

impl Series {
    /// There is at least one value.
    pub(super) fn new(values: &[f64], times: &[f64], rounding_step: f64) -> Self {
        let moves: Vec<f64> = values.windows(2).map(|pair| pair[1] - pair[0]).collect();
        let sizes = || moves.iter().map(|one| one.abs()).filter(|&size| size > 0.0);
        let unit = upper_median(sizes()).max(sizes().fold(0.0, f64::max) / WIDEST);
        let unit = if unit > 0.0 { unit } else { 1.0 };
        let origin = upper_median(values.iter().copied());
        // The spacing of floats is a rounding too.
        let finest = FINEST.max(4.0 * f64::EPSILON * origin.abs() / unit);
        // Nor is noise resolved below what the trend moves in one step, as an error of time would make that.
        let span = (values.len() / 20).max(8);
        let drift = upper_median(values.windows(span + 1).map(|run| (run[span] - run[0]).abs()))
            / span as f64;
        let finest = finest.max(drift / unit);
        let steep = quantile(sizes(), 0.98) / unit;
        let step = typical_step(times);
        Self {
            values: values.iter().map(|value| (value - origin) / unit).collect(),
            times: times.iter().map(|time| (time - times[0]) / step).collect(),
            rounding: (rounding_step / unit).max(finest).powi(2) / std::f64::consts::TAU,
            slope_variance: (steep * steep / 4.0).max(1.0),
            origin,
            unit,
        }
    }

    pub(super) fn count(&self) -> usize {
        self.values.len()
    }

    /// The time since the sample before.
    #[inline]
    pub(super) fn step(&self, sample: usize) -> f64 {
        self.times[sample] - self.times[sample.saturating_sub(1)]
    }

    /// The variance of a second difference, from so many that start here.
    pub(super) fn roughness<const COUNT: usize>(&self, sample: usize) -> f64 {
        let near = self.values[sample.min(self.count().saturating_sub(COUNT + 2))..].windows(3);
        let mut sizes = [1.0; COUNT];
        let count = sizes
            .iter_mut()
            .zip(near)
            .map(|(size, three)| *size = (three[0] - 2.0 * three[1] + three[2]).abs())
            .count();
        let sizes = &mut sizes[..count.max(1)];
        // Two thirds of normal values lie within one std.
        sizes
            .select_nth_unstable_by(2 * sizes.len() / 3, f64::total_cmp)
            .1
            .powi(2)
            .max(self.rounding)
    }

    pub(super) fn in_own_units(&self, value: f64) -> f64 {
        self.origin + self.unit * value
    }

    /// With something taken from each value.
    pub(super) fn less(&self, parts: &[f64]) -> Self {
        let values = self.values.iter().zip(parts).map(|(value, part)| value - part).collect();
        Self { values, times: self.times.clone(), ..*self }
    }

    /// Some samples, as if the rest were holes.
    pub(super) fn only(&self, samples: impl Iterator<Item = usize> + Clone) -> Self {
        let pick = |all: &[f64]| samples.clone().map(|sample| all[sample]).collect();
        Self { values: pick(&self.values), times: pick(&self.times), ..*self }
    }
}

/// The mean of the steps near the median, so that months count as equal.
fn typical_step(times: &[f64]) -> f64 {
    let steps = || times.windows(2).map(|pair| pair[1] - pair[0]);
    let median = upper_median(steps());
    let near = steps().filter(|step| (step - median).abs() <= 0.25 * median);
    let (sum, count) = near.fold((0.0, 0.0), |(sum, count), step| (sum + step, count + 1.0));
    if sum > 0.0 { sum / count } else { 1.0 }
}
