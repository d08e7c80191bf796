//! What the measured values show that a reading cannot be.

use std::ops::RangeInclusive;

use suffstat_mrf::Kind;

/// An extreme that was measured so many times is the end of its scale.
const REPEATS: usize = 10;
/// A signal that has moved so many times, and always the same way, is a running total.
const STEPS: usize = 20;

/// What a reading can be. An extreme that comes again and again is the end of a scale, as 100% is for humidity. Values that
/// are never negative stay so.
pub(super) fn range(values: &[f64]) -> RangeInclusive<f64> {
    let measured = || values.iter().filter(|value| !value.is_nan());
    let [least, most] = [f64::min, f64::max].map(|pick| measured().copied().fold(f64::NAN, pick));
    let is_end = |end: f64| measured().filter(|&&value| value == end).count() >= REPEATS;
    let low = if is_end(least) {
        least
    } else if least >= 0.0 {
        0.0
    } else {
        f64::MIN
    };
    low..=if is_end(most) { most } else { f64::MAX }
}

/// Keeps a running total from turning back where it was `filled`.
pub(super) fn keep_order(measured: &[f64], filled: &mut [f64], kind: &Kind) {
    let known: Vec<f64> = measured.iter().copied().filter(|value| !value.is_nan()).collect();
    let steps = |way: f64| known.windows(2).filter(|pair| way * (pair[1] - pair[0]) > 0.0).count();
    let is_followed = |way: &f64| steps(*way) >= STEPS && steps(-way) == 0;
    let Some(way) = [1.0, -1.0].into_iter().find(is_followed) else { return };
    let mut start = 0;
    for run in measured.chunk_by(|a, b| a.is_nan() == b.is_nan()) {
        let end = start + run.len();
        if run[0].is_nan() {
            let low = measured[..start].last().map_or(f64::MIN, |value| way * value);
            let high = measured.get(end).map_or(f64::MAX, |value| way * value);
            let mut rising: Vec<f64> =
                filled[start..end].iter().map(|value| (way * value).clamp(low, high)).collect();
            make_rising(&mut rising);
            for (value, risen) in filled[start..end].iter_mut().zip(rising) {
                *value = kind.rounded(way * risen);
            }
        }
        start = end;
    }
}

/// Each value becomes the midpoint of the greatest up to it and the least from it on.
fn make_rising(values: &mut [f64]) {
    let mut least = values.to_vec();
    (1..least.len()).rev().for_each(|place| least[place - 1] = least[place - 1].min(least[place]));
    let mut greatest = f64::MIN;
    for (value, least) in values.iter_mut().zip(least) {
        greatest = greatest.max(*value);
        *value = greatest.midpoint(least);
    }
}
