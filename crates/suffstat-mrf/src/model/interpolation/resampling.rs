//! A signal at other times than its own.

use super::wrap::Wrap;
use crate::error::{self, Error};

/// Reads a signal at other times, along the lines between its samples.
#[derive(Clone, Debug)]
pub struct Resampling {
    sample_count: usize,
    /// For each time that was asked for; `None` outside the signal.
    brackets: Vec<Option<Bracket>>,
}

/// The samples on either side of a time.
#[derive(Clone, Copy, Debug)]
struct Bracket {
    before: usize,
    after: usize,
    /// How far the time lies from the first to the second, from 0 to 1.
    share: f64,
}

impl Resampling {
    /// From the `known` times of the samples to the `asked` ones. Both may be in any order.
    pub fn new(known: &[f64], asked: &[f64]) -> Self {
        let mut order: Vec<usize> = (0..known.len()).collect();
        order.sort_by(|&a, &b| known[a].total_cmp(&known[b]));
        let bracket = |&time: &f64| {
            let after = *order.get(order.partition_point(|&sample| known[sample] < time))?;
            let before =
                order[order.partition_point(|&sample| known[sample] <= time).checked_sub(1)?];
            let (start, end) = (known[before], known[after]);
            let share = if start < time { (time - start) / (end - start) } else { 0.0 };
            Some(Bracket { before, after, share })
        };
        Self { sample_count: known.len(), brackets: asked.iter().map(bracket).collect() }
    }

    /// How many of the asked times lie outside the signal. Their values are NaN.
    pub fn outside_count(&self) -> usize {
        self.brackets.iter().filter(|bracket| bracket.is_none()).count()
    }

    /// One channel at the asked times. Values that come round take the shortest way.
    ///
    /// # Errors
    /// Not one value for each known time.
    pub fn values(&self, values: &[f64], wrap: Option<Wrap>) -> Result<Vec<f64>, Error> {
        self.between(values, |from, to, share| match wrap {
            Some(wrap) => wrap.apply(from + share * wrap.step(from, to)),
            None => from + share * (to - from),
        })
    }

    /// One channel's errors at the asked times: the greater of those on either side.
    ///
    /// # Errors
    /// Not one error for each known time.
    pub fn stds(&self, stds: &[f64]) -> Result<Vec<f64>, Error> {
        self.between(stds, |from, to, _| if from < to || to.is_nan() { to } else { from })
    }

    fn between(
        &self,
        values: &[f64],
        mix: impl Fn(f64, f64, f64) -> f64,
    ) -> Result<Vec<f64>, Error> {
        error::length("values", self.sample_count, values.len())?;
        let at = |Bracket { before, after, share }| mix(values[before], values[after], share);
        Ok(self.brackets.iter().map(|bracket| bracket.map_or(f64::NAN, at)).collect())
    }
}
