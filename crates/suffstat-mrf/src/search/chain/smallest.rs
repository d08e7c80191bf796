//! Choosing how one channel is stored in the fewest bits: which levels, and whether lines join them.

use suffstat_numeric::upper_median;

use super::gridded::{Knot, Readings};
use crate::{
    data::range_of,
    model::interpolation::{Kind, Knots, Levels, Resolution, size::entropy_bits},
};

/// The ways of storing are compared on so many stretches, spread over the channel. They have the first number of
/// readings, or the second if lines then have too few knots to tell by.
const STRETCHES: usize = 4;
const STRETCH: [usize; 2] = [512, 8192];
const TELLING_KNOTS: usize = 200;
/// The width of the search for lines, in those trials and in the end.
const TRIAL_BEAM: usize = 3;
const BEAM: usize = 10;
/// The mean error may be this share of the bound, and this share of the mean of readings that have one sign.
const BIAS_PER_BOUND: f64 = 0.1;
const BIAS_PER_SIZE: f64 = 0.01;
/// Lines cannot pay if more than this share of the readings are knots.
const MOST_KNOTS: f64 = 0.3;

#[derive(Clone, Copy, PartialEq)]
enum Method {
    Rounded,
    Joined,
    Dithered,
}

#[derive(Clone, Copy, PartialEq)]
struct Candidate {
    method: Method,
    levels: Levels,
}

/// The knots of a channel, on levels, that restore it within `bound` in about the fewest bits.
///
/// Unless it comes round, its zeros stay zeros and the mean of its errors is small. `None` if no levels
/// do that, as when the bound is lost in rounding. `restore` draws the channel from some knots.
pub(crate) fn smallest(
    places: &[f64],
    channel: &[f64],
    kind: Kind,
    bound: f64,
    restore: impl Fn(&Knots) -> Vec<f64>,
) -> Option<(Knots, Levels)> {
    let valid: Vec<usize> = (0..channel.len()).filter(|&i| !channel[i].is_nan()).collect();
    let at_valid = |all: &[f64]| -> Vec<f64> { valid.iter().map(|&i| all[i]).collect() };
    let (places, values, count) = (&at_valid(places), &at_valid(channel), valid.len() as f64);
    let keeps_zeros = kind.wrap.is_none() && values.contains(&0.0);
    let (low, high) = range_of(values).into_inner();
    let size = if low < 0.0 && high > 0.0 {
        f64::INFINITY
    } else {
        values.iter().sum::<f64>().abs() / count
    };
    let most_bias = match kind.wrap {
        Some(_) => f64::INFINITY,
        None => (BIAS_PER_BOUND * bound).min(BIAS_PER_SIZE * size),
    };
    let slack = kind.slack(bound) * (1.0 - Resolution::MARGIN);
    let readings = Readings { places, values, slack, keeps_zeros, leash: 0.5 * most_bias * count };
    // A value that most readings have is their median, and is then a level.
    let probes = values.iter().step_by(values.len() / STRETCH[0] + 1).copied();
    let anchor = if keeps_zeros { 0.0 } else { upper_median(probes) };

    let is_faithful = |restored: &[f64]| {
        let errors = || valid.iter().map(|&i| restored[i] - channel[i]);
        let bounds =
            values.iter().map(|&value| if keeps_zeros && value == 0.0 { 0.0 } else { bound });
        // A total cannot always come closer than one reading's bound.
        errors().zip(bounds).all(|(error, bound)| error.abs() <= bound)
            && errors().sum::<f64>().abs() <= (most_bias * count).max(bound)
    };
    let [own, free] = Resolution::of(values, anchor, bound, kind);
    ranked(&readings, [own.or(free)?, free.or(own)?]).into_iter().find_map(|candidate| {
        let found = candidate.knots(&readings, BEAM);
        let knots = Knots {
            indices: found.iter().map(|knot| valid[knot.rank]).collect(),
            values: found.iter().map(|knot| candidate.levels.value(knot.level)).collect(),
        };
        is_faithful(&restore(&knots)).then_some((knots, candidate.levels))
    })
}

/// The ways of storing, from the likely smallest. Dithering on close levels is sure to be unbiased.
fn ranked(readings: &Readings<'_>, [own, free]: [Resolution; 2]) -> Vec<Candidate> {
    let spaced = |share: f64| {
        let levels = free.levels(share);
        // Nothing is gained by levels between those of the readings.
        if own.step() >= levels.step() { own.levels(0.0) } else { levels }
    };
    let candidate = |method, levels| Candidate { method, levels };
    let mut all =
        vec![candidate(Method::Rounded, own.levels(1.0)), candidate(Method::Rounded, spaced(1.0))];
    all.extend([0.9, 0.75, 0.5].map(|share| candidate(Method::Dithered, spaced(share))));
    let lines = [1.0, 0.5, 0.25].map(|share| candidate(Method::Joined, spaced(share)));
    let knots = lines[1].estimate(readings, STRETCH[0]).knots;
    if knots as f64 <= MOST_KNOTS * readings.values.len().min(STRETCHES * STRETCH[0]) as f64 {
        all.extend(lines);
    }
    all.dedup();
    let stretch = STRETCH[usize::from(knots < TELLING_KNOTS)];
    all.sort_by_cached_key(|candidate| candidate.estimate(readings, stretch).bits as u64);
    all
}

struct Estimate {
    bits: f64,
    knots: usize,
}

impl Candidate {
    fn knots(&self, readings: &Readings<'_>, beam: usize) -> Vec<Knot> {
        match self.method {
            Method::Rounded => readings.rounded(&self.levels),
            Method::Joined => readings.joined(&self.levels, beam),
            Method::Dithered => readings.dithered(&self.levels),
        }
    }

    /// On a few stretches of the readings.
    fn estimate(&self, readings: &Readings<'_>, stretch: usize) -> Estimate {
        let count = readings.values.len();
        let parts = if count > STRETCHES * stretch { STRETCHES } else { 1 };
        let length = if parts > 1 { stretch } else { count };
        let leash = readings.leash * (length as f64 / count as f64).sqrt();
        let [mut runs, mut rises] = [(); 2].map(|()| Vec::new());
        for part in 0..parts {
            let first = (2 * part + 1) * count / (2 * parts) - length / 2;
            let own = first..first + length;
            let (places, values) = (&readings.places[own.clone()], &readings.values[own]);
            for pair in
                self.knots(&Readings { places, values, leash, ..*readings }, TRIAL_BEAM).windows(2)
            {
                runs.push((pair[1].rank - pair[0].rank) as i64);
                rises.push(pair[1].level - pair[0].level);
            }
        }
        Estimate { bits: list_bits(&runs) + list_bits(&rises), knots: runs.len() }
    }
}

/// Each number is coded given the one before, from −2 to 2.
fn list_bits(numbers: &[i64]) -> f64 {
    let contexts = [0].iter().chain(numbers).map(|last| ((*last).clamp(-2, 2) + 2) as usize);
    entropy_bits(5, contexts.zip(numbers.iter().copied()))
}
