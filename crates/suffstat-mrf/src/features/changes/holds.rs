//! Values that repeat: rounded ones, and those that a logger holds between readings.

use std::ops::Range;

use suffstat_numeric::{quantile, upper_median};

/// A habit must show this often to be believed.
const SIGHTINGS: usize = 3;

/// The runs of equal values in a series.
pub(super) struct Holds<'a> {
    values: &'a [f64],
    runs: Vec<Range<usize>>,
}

impl<'a> Holds<'a> {
    pub(super) fn new(values: &'a [f64]) -> Self {
        let starts: Vec<usize> = (0..values.len())
            .filter(|&at| at == 0 || values[at] != values[at - 1])
            .chain([values.len()])
            .collect();
        Self { values, runs: starts.windows(2).map(|pair| pair[0]..pair[1]).collect() }
    }

    /// The size of the moves that are as common as repeats. That is the step of rounded values, and it also
    /// keeps the dry spells of a rain gauge from counting as silence.
    ///
    /// It is 0 for a setting or a state, which neither flickers nor climbs by that step.
    pub(super) fn rounding_step(&self) -> f64 {
        let moves: Vec<f64> = self.runs[1..]
            .iter()
            .map(|run| self.values[run.start] - self.values[run.start - 1])
            .collect();
        let repeats = 1.0 - self.runs.len() as f64 / self.values.len() as f64;
        let step = quantile(moves.iter().map(|one| one.abs()), repeats.min(0.5));
        let flickers = self.runs.iter().filter(|run| run.len() == 1).count();
        let is_stair =
            |run: &&[f64]| run.iter().all(|one| (one / step.copysign(run[0]) - 1.0).abs() < 0.1);
        let stairs = moves.windows(3).filter(is_stair).count();
        let is_seen = |count: usize| count >= SIGHTINGS && 10 * count >= moves.len();
        // A flag that is seldom raised marks events, and is no noise.
        let is_flag = || {
            50 * moves.len() < self.values.len() && moves.windows(2).all(|pair| pair[0] == -pair[1])
        };
        if (is_seen(flickers) && !is_flag()) || is_seen(stairs) { step } else { 0.0 }
    }

    /// The samples that are evidence in their own right.
    ///
    /// A logger that holds each reading for the same time has one for each run. A rounded value that drifts
    /// slowly repeats its rounding error too, so only the ends of its runs count.
    pub(super) fn fresh(&self) -> Vec<usize> {
        let Self { values, runs } = self;
        let mut levels: Vec<f64> = runs.iter().map(|run| values[run.start]).collect();
        levels.sort_unstable_by(f64::total_cmp);
        levels.dedup();
        let usual = upper_median(runs.iter().map(|run| run.len() as f64)) as usize;
        let regular = runs.iter().filter(|run| run.len() == usual).count();
        if usual > 1 && levels.len() > 20 && 3 * regular > 2 * runs.len() {
            return runs.iter().map(|run| run.start).collect();
        }
        // Counts that are mostly 0 repeat only that value.
        let middle = upper_median(values.iter().copied());
        let others = runs.iter().filter(|run| values[run.start] != middle);
        let (count, length) =
            others.fold((0, 0), |(count, length), run| (count + 1, length + run.len()));
        if length > 3 * count && levels.len() > 2 && self.rounding_step() > 0.0 {
            return runs
                .iter()
                .flat_map(|run| run.clone().filter(|&at| at == run.start || at + 1 == run.end))
                .collect();
        }
        (0..values.len()).collect()
    }
}
