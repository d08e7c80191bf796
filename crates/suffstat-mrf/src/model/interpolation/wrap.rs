//! Values that come round, as angles do.

use serde::{Deserialize, Serialize};

use crate::{
    data::range_of,
    error::{self, Error},
};

/// Values may span this share more than their period, as they do when π is rounded up.
const OVERLAP: f64 = 0.02;

/// The range within which a channel's values come round.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Wrap {
    pub(super) period: f64,
    low: f64,
    /// Whether it holds its upper end and not its lower, as where north is 360°.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    ends_high: bool,
}

impl Wrap {
    /// The range from 0, or else the one around 0, if that holds the values; otherwise one from the least.
    pub(super) fn of(values: &[f64], period: f64) -> Result<Self, Error> {
        error::positive("the period", period)?;
        let (least, most) = range_of(values).into_inner();
        Self::check(period, least, most)?;
        let holds = |low: &f64| *low <= least && most <= low + period;
        let low = [0.0, -0.5 * period].into_iter().find(holds).unwrap_or(least);
        Ok(Self { period, low, ends_high: least > low && most == low + period })
    }

    /// A code such as 999 among degrees would come back as an angle.
    pub(crate) fn check(period: f64, least: f64, most: f64) -> Result<(), Error> {
        match most - least > (1.0 + OVERLAP) * period {
            true => Err(Error::BeyondPeriod { least, most, period }),
            false => Ok(()),
        }
    }

    /// `value` with whole periods added, as near to `last` as it can be.
    pub(crate) fn nearest(period: f64, value: f64, last: f64) -> f64 {
        value + period * ((last - value) / period).round()
    }

    /// Adds whole periods, so that each step is the shortest.
    pub(super) fn undo(self, values: &mut [f64]) {
        let mut last = None;
        for value in values.iter_mut().filter(|value| !value.is_nan()) {
            *value = Self::nearest(self.period, *value, last.unwrap_or(*value));
            last = Some(*value);
        }
    }

    /// A value, brought into the range.
    pub fn apply(self, value: f64) -> f64 {
        let turns = (value - self.low) / self.period;
        value - self.period * if self.ends_high { turns.ceil() - 1.0 } else { turns.floor() }
    }

    /// The shortest way to go that makes this difference.
    pub(super) fn shortest(self, difference: f64) -> f64 {
        Self::nearest(self.period, difference, 0.0)
    }
}
