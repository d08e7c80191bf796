//! A pattern that repeats, and may change slowly as it does.

use suffstat_numeric::{median, parallel, quantile, upper_median};

use super::series::Series;
use crate::numeric::fourier;

/// A season must have come round this often.
const MIN_CYCLES: usize = 4;
/// The other cycles from which a season's shape is taken, if it changes and if it does not.
const CYCLES: [usize; 2] = [6, 30];
/// A smooth season is averaged, to each side, over one of so many parts of its period.
const SMOOTH_PARTS: [usize; 2] = [48, 14];
/// The frequencies that share a background.
const BACKGROUND: usize = 64;
/// The most steps of time in which a period is sought.
const SOUGHT: usize = 1 << 17;
/// The pairs of values on which a period is refined.
const COMPARED: usize = 4000;

/// A series on a grid of whole steps.
pub(super) struct Gridded {
    /// NaN where there is no sample.
    values: Vec<f64>,
    /// The place of each sample.
    slots: Vec<usize>,
}

impl Gridded {
    /// Samples with vast gaps between them are taken in sequence.
    pub(super) fn new(series: &Series) -> Self {
        let is_dense = series.times[series.count() - 1] < 8.0 * series.count() as f64;
        let slot =
            |(sample, time): (usize, &f64)| if is_dense { time.round() as usize } else { sample };
        let slots: Vec<usize> = series.times.iter().enumerate().map(slot).collect();
        let mut values = vec![f64::NAN; slots[slots.len() - 1] + 1];
        slots.iter().zip(&series.values).for_each(|(&slot, &value)| values[slot] = value);
        Self { values, slots }
    }

    /// The shortest period that holds the spectrum's clear peaks.
    pub(super) fn period(&self) -> Option<f64> {
        let values = &self.values[..self.values.len().min(SOUGHT)];
        // Moves have a flatter spectrum than values, and in them a step is one value, to be clipped.
        let mut last = values[0];
        let made = |&value: &f64| {
            if value.is_nan() { 0.0 } else { value - std::mem::replace(&mut last, value) }
        };
        let mut moves: Vec<f64> = values.iter().map(made).collect();
        let (usual, limit) = (
            upper_median(moves.iter().copied()),
            3.0 * quantile(moves.iter().map(|one| one.abs()), 0.99),
        );
        moves.iter_mut().for_each(|one| *one = (*one - usual).clamp(-limit, limit));
        let mean = moves.iter().sum::<f64>() / moves.len() as f64;
        moves.iter_mut().for_each(|one| *one -= mean);

        let size = (2 * moves.len()).next_power_of_two();
        let mut powers = fourier::powers(&moves, size);
        // The power of noise is exponential, with a median of ln 2 times its mean.
        let clear = ((moves.len() as f64).ln() + 2.0) / std::f64::consts::LN_2;
        let lowest = (MIN_CYCLES * size).div_ceil(moves.len());
        let spectrum = powers[..=size / 2].to_vec();
        let mut background = 0.0;
        for (frequency, power) in spectrum.iter().enumerate() {
            if frequency % (BACKGROUND / 8) == 0 {
                let reach = BACKGROUND.min(frequency + BACKGROUND / 4);
                background = upper_median(
                    spectrum
                        [frequency.saturating_sub(reach)..spectrum.len().min(frequency + reach)]
                        .iter()
                        .copied(),
                );
            }
            let height = if frequency >= lowest && *power > clear * background {
                (power / background.max(1e-12 * power)).sqrt()
            } else {
                0.0
            };
            (powers[frequency], powers[(size - frequency) % size]) = (height, height);
        }
        let alike = fourier::cosine_sums(&powers);
        let is_peak =
            |&lag: &usize| alike[lag] > alike[lag - 1].max(0.0) && alike[lag] >= alike[lag + 1];
        // Before it has been unlike itself, a series has not come round.
        let unlike = alike.iter().position(|&alike| alike < 0.0)?;
        let peaks = || (unlike + 1..=moves.len() / MIN_CYCLES).filter(is_peak);
        let highest = peaks().map(|lag| alike[lag]).fold(0.0, f64::max);
        let rough = peaks().find(|&lag| alike[lag] >= 0.9 * highest)?;
        Some(refined(rough as f64, &self.swings(rough)))
    }

    /// Guesses at the season at each sample: one that follows a changing shape, a steadier one, and for a long
    /// period smooth ones. A sample's own cycle has no say, so a season that is not there only adds noise.
    pub(super) fn patterns(&self, period: f64) -> Vec<Vec<f64>> {
        let swings = self.swings(period.round() as usize);
        let mut patterns = CYCLES.map(|cycles| medians(&swings, period, cycles)).to_vec();
        let sums = running_sums(&patterns[1]);
        for width in
            SMOOTH_PARTS.map(|parts| period as usize / parts).into_iter().filter(|&width| width > 0)
        {
            let mean = |slot: usize| {
                let (first, end) = (slot.saturating_sub(width), swings.len().min(slot + width + 1));
                (sums[end] - sums[first]) / (end - first) as f64
            };
            patterns.push((0..swings.len()).map(mean).collect());
        }
        patterns
            .iter()
            .map(|pattern| self.slots.iter().map(|&slot| pattern[slot]).collect())
            .collect()
    }

    /// Each value less the mean of the cycle around it, in which a hole counts as the line across it.
    fn swings(&self, period: usize) -> Vec<f64> {
        let mut filled = self.values.clone();
        for pair in self.slots.windows(2) {
            let (from, to) = (self.values[pair[0]], self.values[pair[1]]);
            for (step, value) in filled[pair[0]..pair[1]].iter_mut().enumerate() {
                *value = from + (to - from) * step as f64 / (pair[1] - pair[0]) as f64;
            }
        }
        let sums = running_sums(&filled);
        let swing = |(slot, value): (usize, &f64)| {
            let mean = |back: usize| {
                let first = slot.checked_sub(back)?;
                Some((sums.get(first + period)? - sums[first]) / period as f64)
            };
            // An even cycle has two middles.
            mean(period / 2)
                .zip(mean((period - 1) / 2))
                .map_or(f64::NAN, |(early, late)| value - early.midpoint(late))
        };
        self.values.iter().enumerate().map(swing).collect()
    }
}

pub(super) fn is_same_period(one: f64, other: f64) -> bool {
    (one / other - 1.0).abs() < 0.05
}

/// The period near `rough` at whose multiples the swings differ least. A whole one wins a near tie.
fn refined(rough: f64, swings: &[f64]) -> f64 {
    let most = (swings.len() as f64 / (2.2 * rough)).clamp(1.0, CYCLES[1] as f64 / 2.0) as usize;

    let starts = swings.len() - (1.1 * most as f64 * rough) as usize - 1;
    let misfit = |period: f64| {
        let (mut sum, mut count) = (0.0, 0.0);
        for (turn, start) in (0..starts).step_by((starts / COMPARED) | 1).enumerate() {
            let gap =
                swings[start] - swings[start + ((1 + turn % most) as f64 * period + 0.5) as usize];
            (sum, count) = if gap.is_nan() { (sum, count) } else { (sum + gap.abs(), count + 1.0) };
        }
        sum / count
    };
    let best_near = |centre: f64, reach: f64| {
        let tried = (-80..=80)
            .map(|step| centre * (1.0 + reach * f64::from(step) / 80.0))
            .map(|period| (misfit(period), period));
        tried.min_by(|a, b| a.0.total_cmp(&b.0)).map_or(centre, |best| best.1)
    };
    let best = best_near(best_near(rough, 0.08), 1e-3);
    let is_whole = best.round() <= 1.1 * rough && misfit(best.round()) <= 1.02 * misfit(best);
    if is_whole { best.round() } else { best }
}

/// For each place, the median of what its phase shows in so many other cycles, the nearest first.
fn medians(swings: &[f64], period: f64, cycles: usize) -> Vec<f64> {
    let of_run = |run: std::ops::Range<usize>| -> Vec<f64> {
        let mut seen = Vec::with_capacity(cycles);
        let of_slot = |slot: usize| {
            let [before, after] =
                [slot, swings.len() - 1 - slot].map(|room| (room as f64 / period) as usize);
            let back = before.min((cycles / 2).max(cycles.saturating_sub(after)));
            let others = (0..=cycles.min(back + after)).filter(|&cycle| cycle != back);
            let swing =
                |cycle: usize| between(swings, slot as f64 + (cycle as f64 - back as f64) * period);
            seen.clear();
            seen.extend(others.map(swing).filter(|swing| !swing.is_nan()));
            median(&mut seen).unwrap_or(0.0)
        };
        run.map(of_slot).collect()
    };
    parallel::by_ranges(swings.len(), 1 << 12, &of_run).flatten().collect()
}

/// The value at a place between two, or beside a hole the nearer one.
fn between(values: &[f64], place: f64) -> f64 {
    let (before, share) = (place as usize, place.max(0.0).fract());
    let [early, late] = [before, before + 1].map(|at| values[at.min(values.len() - 1)]);
    Some(early + share * (late - early)).filter(|mixed| !mixed.is_nan()).unwrap_or(if share < 0.5 {
        early
    } else {
        late
    })
}

/// Entry k is the sum of the first k values.
fn running_sums(values: &[f64]) -> Vec<f64> {
    let mut sum = 0.0;
    [0.0]
        .iter()
        .chain(values)
        .map(|value| {
            sum += value;
            sum
        })
        .collect()
}
