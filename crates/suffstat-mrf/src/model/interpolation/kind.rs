//! What sort of numbers a channel holds, which a restoration gives back.

use super::wrap::Wrap;
use crate::error::Error;

/// What sort of numbers a channel holds. The default is any real number.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Kind {
    /// Whole numbers, such as counts and states. Restored values are rounded.
    pub is_whole: bool,
    /// The range within which they come round, if they do.
    pub wrap: Option<Wrap>,
}

impl Kind {
    /// The kind of these values, which come round if there is a `period`. Holes are passed over.
    ///
    /// # Errors
    /// A period that is not positive, or that the values span more than.
    pub fn of(values: &[f64], period: Option<f64>) -> Result<Self, Error> {
        let is_whole = values.iter().chain(&period).all(|x| x.is_nan() || x.fract() == 0.0);
        Ok(Self { is_whole, wrap: period.map(|period| Wrap::of(values, period)).transpose()? })
    }

    /// A value on a line, rounded if it is to be whole.
    #[inline]
    pub fn rounded(self, value: f64) -> f64 {
        // Adding 0 turns −0 into 0.
        if self.is_whole { value.round() + 0.0 } else { value }
    }

    /// An unwrapped value, brought into its range.
    #[inline]
    pub fn wrapped(self, value: f64) -> f64 {
        self.wrap.map_or(value, |wrap| wrap.apply(value))
    }

    /// How far a line may pass from a value, to be within `bound` of it both before and after rounding.
    pub(crate) fn slack(self, bound: f64) -> f64 {
        // Under a bound of 0, a line through whole numbers may still be off by its last digits.
        if self.is_whole { bound.clamp(1e-9, bound.floor() + 0.499) } else { bound }
    }
}
