//! Values that come round, as angles do.

use serde::{Deserialize, Serialize};

use crate::{
    data::Samples,
    error::{self, Error},
};

/// The range within which a signal's values come round.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Wrap {
    pub(super) period: f64,
    low: f64,
}

impl Wrap {
    /// The signal with whole periods added, so that each step is the shortest, and the way back. That is
    /// to the range from 0 if no value is negative, and otherwise to the range around 0.
    ///
    /// # Errors
    /// A period that is not positive.
    pub fn undo(samples: &Samples, period: f64) -> Result<(Samples, Self), Error> {
        error::positive("the period", period)?;
        let mut values = samples.values().to_vec();
        let low = if values.iter().any(|&value| value < 0.0) { -0.5 * period } else { 0.0 };
        for channel in values.chunks_exact_mut(samples.grid().sample_count()) {
            let mut last: Option<f64> = None;
            for value in channel.iter_mut().filter(|value| !value.is_nan()) {
                *value += last.map_or(0.0, |last| period * ((last - *value) / period).round());
                last = Some(*value);
            }
        }
        Ok((Samples::planar(samples.grid().clone(), values)?, Self { period, low }))
    }

    /// A value, brought into the range.
    pub fn apply(self, value: f64) -> f64 {
        value - self.period * ((value - self.low) / self.period).floor()
    }

    /// The shortest way from one value to another.
    pub(super) fn step(self, from: f64, to: f64) -> f64 {
        to - from - self.period * ((to - from) / self.period).round()
    }
}
