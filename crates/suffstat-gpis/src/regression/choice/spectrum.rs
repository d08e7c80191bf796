//! The periods that stand out in a periodogram of unevenly spaced values.

use std::f64::consts::{LN_2, TAU};

use suffstat_numeric::{dense::dot, parallel, upper_median};

use super::spacing::Axis;
use crate::regression::data::Data;

/// A season must have come round this often.
pub(super) const MIN_CYCLES: f64 = 2.5;
/// The frequencies that are tried within the width of a peak.
const OVERSAMPLING: usize = 4;
const MAX_FREQUENCIES: usize = 20_000;
/// The frequencies, to each side, that give a peak's background.
const BACKGROUND: usize = 15 * OVERSAMPLING;
/// The frequencies that one task takes.
const RUN: usize = 256;

#[derive(Clone, Copy)]
pub(super) struct Peak {
    pub(super) period: f64,
    /// Noise with the background's power would seldom give so high a peak anywhere.
    pub(super) is_clear: bool,
}

/// The strongest first.
pub(super) fn peaks(data: &Data, places: &[f64], axis: &Axis) -> Vec<Peak> {
    let start = places.iter().copied().fold(f64::INFINITY, f64::min);
    let shares: Vec<f64> = places.iter().map(|place| (place - start) / axis.range).collect();
    let wiggles = detrended(data, &shares);
    // Short runs far apart resolve no better than their own length, but for fringes.
    let span = axis.range.min(4.0 * axis.covered);
    let (step, lowest) = ((OVERSAMPLING as f64 * span).recip(), MIN_CYCLES / span);
    let count = (((0.5 / axis.gap - lowest) / step) as usize).min(MAX_FREQUENCIES);
    let frequency = |index: usize| lowest + step * index as f64;
    let powers = parallel::tasks((0..count).step_by(RUN), |_, first| {
        let mut sums = vec![[0.0; 2]; RUN.min(count - first)];
        for (place, wiggle) in places.iter().zip(&wiggles) {
            let [(sin, cos), turn] =
                [frequency(first), step].map(|rate| (TAU * rate * (place - start)).sin_cos());
            let mut wave = [wiggle * cos, wiggle * sin];
            for sum in &mut sums {
                *sum = [sum[0] + wave[0], sum[1] + wave[1]];
                wave = turned(wave, turn);
            }
        }
        sums.iter().map(|[cos, sin]| cos * cos + sin * sin).collect::<Vec<_>>()
    })
    .concat();

    let around = |index: usize, reach: usize| {
        powers[index.saturating_sub(reach)..count.min(index + reach + 1)].iter().copied()
    };
    let mut tops: Vec<usize> = (1..count)
        .filter(|&index| around(index, 2 * OVERSAMPLING).all(|power| power <= powers[index]))
        .collect();
    tops.sort_by(|&a, &b| powers[b].total_cmp(&powers[a]));
    // The power of noise is exponential, with a median of ln 2 times its mean.
    let clear = (((count / OVERSAMPLING).max(1) as f64).ln() + 3.0) / LN_2;
    let peak = |index: usize| Peak {
        period: frequency(index).recip(),
        is_clear: powers[index] > clear * upper_median(around(index, BACKGROUND)),
    };
    tops.into_iter().map(peak).collect()
}

/// The power of `deviations` at each harmonic of a period. That of white noise is about 1.
pub(super) fn harmonic_powers(
    deviations: &[f64],
    places: &[f64],
    period: f64,
    count: usize,
) -> Vec<f64> {
    let mut sums = vec![[0.0; 2]; count];
    for (deviation, place) in deviations.iter().zip(places) {
        let (turn, mut wave) = ((TAU * place / period).sin_cos(), [*deviation, 0.0]);
        for sum in &mut sums {
            wave = turned(wave, turn);
            *sum = [sum[0] + wave[0], sum[1] + wave[1]];
        }
    }
    let total = dot(deviations, deviations).max(f64::MIN_POSITIVE);
    sums.iter().map(|[cos, sin]| (cos * cos + sin * sin) / total).collect()
}

fn turned([x, y]: [f64; 2], (sin, cos): (f64, f64)) -> [f64; 2] {
    [x * cos - y * sin, x * sin + y * cos]
}

/// The values less their best cubic, each times its weight.
fn detrended(data: &Data, shares: &[f64]) -> Vec<f64> {
    let roots: Vec<f64> = data.inflation.iter().map(|inflation| inflation.sqrt().recip()).collect();
    let weighted = |entry: &dyn Fn(usize) -> f64| -> Vec<f64> {
        (0..roots.len()).map(|i| roots[i] * entry(i)).collect()
    };
    let mut columns: Vec<_> =
        (0..4).map(|power| weighted(&|i| (shares[i] - 0.5).powi(power))).collect();
    let centre = data.centre();
    let mut rest = weighted(&|i| data.values[i] - centre);
    while let Some(column) = columns.pop() {
        let square = dot(&column, &column).max(f64::MIN_POSITIVE);
        for other in columns.iter_mut().chain([&mut rest]) {
            let along = dot(other, &column) / square;
            other.iter_mut().zip(&column).for_each(|(entry, own)| *entry -= along * own);
        }
    }
    weighted(&|i| rest[i])
}
