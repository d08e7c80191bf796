//! What a log's hours of the day and days of the week show, which the moved holes do not.

use std::f64::consts::TAU;

use suffstat_mrf::Guess;

use super::Dates;

const HOURS_OF_DAY: Division = Division { per_day: 24.0, parts: 24 };
const DAYS_OF_WEEK: Division = Division { per_day: 1.0, parts: 7 };
/// A part is shunned if it came round so many times, and was measured under this share as often as the whole log.
const RECURRING: usize = 3;
const SHUNNED: f64 = 0.25;
/// A part is quiet if it was measured on so many turns, within this share of the range of all values.
const KNOWN: usize = 10;
const QUIET: f64 = 0.1;

#[derive(Clone, Copy)]
struct Division {
    per_day: f64,
    parts: usize,
}

/// One hour of the day, or one day of the week.
#[derive(Clone, Copy, Default)]
struct Part {
    rows: Turns,
    measured: Turns,
    least: Option<f64>,
    most: Option<f64>,
}

/// A count of rows, and of the turns of the cycle that they fell in.
#[derive(Clone, Copy, Default)]
struct Turns {
    count: usize,
    turns: usize,
    last: Option<i64>,
}

pub(super) struct Calendar<'a> {
    days: &'a [f64],
    whole: Part,
    /// The std of the measured values.
    spread: f64,
    cycles: [(Division, Vec<Part>); 2],
}

impl Division {
    fn slot(self, day: f64) -> i64 {
        // A time on the hour may have been rounded down.
        (day * self.per_day + 1e-6).floor() as i64
    }

    fn part(self, day: f64) -> usize {
        self.slot(day).rem_euclid(self.parts as i64) as usize
    }
}

impl Turns {
    fn add(&mut self, slot: i64) {
        self.count += 1;
        self.turns += usize::from(self.last.replace(slot) != Some(slot));
    }
}

impl Part {
    fn add(&mut self, slot: i64, value: f64) {
        self.rows.add(slot);
        if !value.is_nan() {
            self.measured.add(slot);
            self.least = Some(value.min(self.least.unwrap_or(value)));
            self.most = Some(value.max(self.most.unwrap_or(value)));
        }
    }

    fn share(&self) -> f64 {
        self.measured.count as f64 / self.rows.count as f64
    }

    fn range(&self) -> f64 {
        self.most.zip(self.least).map_or(f64::INFINITY, |(most, least)| most - least)
    }
}

impl<'a> Calendar<'a> {
    pub(super) fn of(dates: &'a Dates, values: &[f64]) -> Self {
        let (days, mut whole) = (&dates.days[..], Part::default());
        values.iter().for_each(|&value| whole.add(0, value));
        let cycles = [HOURS_OF_DAY, DAYS_OF_WEEK].map(|division| {
            let mut parts = vec![Part::default(); division.parts];
            for (&day, &value) in days.iter().zip(values) {
                parts[division.part(day)].add(division.slot(day), value);
            }
            (division, parts)
        });
        let mean_of = |term: &dyn Fn(f64) -> f64| {
            let measured = values.iter().filter(|value| !value.is_nan());
            measured.map(|&value| term(value)).sum::<f64>() / whole.measured.count as f64
        };
        let mean = mean_of(&|value| value);
        Self { days, whole, spread: mean_of(&|value| (value - mean).powi(2)).sqrt(), cycles }
    }

    fn parts_at(&self, sample: usize) -> impl Iterator<Item = &Part> {
        self.cycles.iter().map(move |(division, parts)| &parts[division.part(self.days[sample])])
    }

    /// The share of its day, or of its week, that is shunned, if its own hour or weekday is.
    pub(super) fn shunned_share(&self, sample: usize) -> Option<f64> {
        let is_shunned = |part: &Part| {
            part.rows.turns >= RECURRING && part.share() < SHUNNED * self.whole.share()
        };
        let cycles =
            self.cycles.iter().zip(self.parts_at(sample)).filter(|(_, own)| is_shunned(own));
        let share = |parts: &[Part]| {
            parts.iter().filter(|part| is_shunned(part)).count() as f64 / parts.len() as f64
        };
        cycles.map(|((_, parts), _)| share(parts)).reduce(f64::max)
    }

    /// Within what a quiet part has measured, as a solar array's night is. Less sure in a shunned one.
    pub(super) fn amend(&self, sample: usize, Guess { value, std }: Guess) -> Guess {
        let is_quiet = |part: &&Part| {
            part.measured.turns >= KNOWN && part.range() < QUIET * self.whole.range()
        };
        let ranges =
            self.parts_at(sample).filter(is_quiet).filter_map(|part| part.least.zip(part.most));
        let within = ranges.fold(value, |value, (least, most)| value.clamp(least, most));
        // One gross value makes every other part seem quiet, so the std allows for the first guess too.
        let std = std.hypot(value - within);
        // No moved hole tried a shunned part. A cycle as large as the values changes by this much within it.
        let unseen = self.shunned_share(sample).map_or(0.0, |share| (TAU * share).min(1.0));
        Guess { value: within, std: std.hypot(unseen * self.spread) }
    }
}
