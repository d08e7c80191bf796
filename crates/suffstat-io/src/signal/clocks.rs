//! Columns of numbers that tell when a row was read or which it is, and so measure nothing.

use crate::table::is_called;

const NAMES: [&str; 12] = [
    "year",
    "month",
    "week",
    "day",
    "doy",
    "dayofyear",
    "hour",
    "hhmm",
    "minute",
    "second",
    "index",
    "id",
];
/// A clock or a counter takes its step in this share of the rows. It may skip, or start again.
const STEADY: f64 = 0.9;
const LEAST_ROWS: usize = 10;

/// Whether it is named for a field of the calendar, counts by one, or is a time of day as `hhmm`.
pub(super) fn tells_when(name: &str, values: &[f64]) -> bool {
    let present = || values.iter().copied().filter(|value| !value.is_nan());
    let takes_step = |step: f64, reading: fn(f64) -> f64| {
        let steps =
            present().zip(present().skip(1)).map(|(last, next)| reading(next) - reading(last));
        steps.clone().filter(|&own| own == step).count() as f64 >= STEADY * steps.count() as f64
    };
    let is_clock = || {
        let minutes = |hhmm: f64| hhmm - 40.0 * (hhmm / 100.0).floor();
        let first_steps = present().zip(present().skip(1)).take(2);
        present().all(|hhmm| (0.0..=2400.0).contains(&hhmm) && hhmm % 100.0 < 60.0)
            && present().any(|hhmm| hhmm >= 100.0)
            && (first_steps.map(|(last, next)| minutes(next) - minutes(last)))
                .any(|step| step > 0.0 && takes_step(step, minutes))
    };
    is_called(name, &NAMES)
        || present().all(|value| value.fract() == 0.0)
            && present().count() >= LEAST_ROWS
            && (takes_step(1.0, |count| count) || is_clock())
}
