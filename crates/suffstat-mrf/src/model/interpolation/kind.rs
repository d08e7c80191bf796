//! What sort of numbers a channel holds, which a restoration gives back.

use super::wrap::Wrap;
use crate::{
    data::{Samples, range_of},
    error::Error,
};

/// GDAL takes a float within about half this share of a marker for the marker.
const NEAR_MARKER: f64 = 1e-6;

/// What sort of numbers a channel holds. The default is any real number.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Kind {
    /// Whole numbers, such as counts and states. Restored values are rounded.
    pub is_whole: bool,
    /// The range within which they come round, if they do.
    pub wrap: Option<Wrap>,
    /// Numbers that an `f32` holds. Restored values are rounded to those.
    pub is_single: bool,
    /// A number that marks a hole in their file. A value that would be restored as it is moved aside.
    pub reserved: Option<f64>,
    /// The least and the greatest value that is restored, where refitted values could lead beyond them.
    pub limits: Option<[f64; 2]>,
}

impl Kind {
    /// The kind of these values, which come round if there is a `period`. Holes are passed over.
    ///
    /// # Errors
    /// A period that is not positive, or that the values span more than.
    pub fn of(values: &[f64], period: Option<f64>) -> Result<Self, Error> {
        let is_whole = values.iter().chain(&period).all(|&x| is_whole(x));
        let wrap = period.map(|period| Wrap::of(values, period)).transpose()?;
        Ok(Self { is_whole, wrap, ..Self::default() })
    }

    /// The kind of each band of an image. A file of any type that holds the band holds its restoration unchanged.
    pub fn of_bands(image: &Samples) -> Vec<Self> {
        image.channels().map(|band| Self::of_pixels(band, image.reserved)).collect()
    }

    pub(crate) fn of_pixels(values: &[f64], reserved: Option<f64>) -> Self {
        /// An `f32` holds every whole number up to this.
        const EXACT: f64 = (1 << 24) as f64;
        let (is_whole, range) = (values.iter().all(|&x| is_whole(x)), range_of(values));
        let is_single = !(is_whole && range.start().abs().max(range.end().abs()) <= EXACT)
            && values.iter().all(|&x| x.is_nan() || f64::from(x as f32) == x);
        let kind = Self { is_whole, is_single, ..Self::default() };
        let reserved = reserved.map(|own| if is_single { f64::from(own as f32) } else { own });
        let can_arise = |&own: &f64| {
            let is_marked = |value: &f64| (value - own).abs() <= kind.margin(own);
            range.contains(&own) && kind.rounded(own) == own && !values.iter().any(is_marked)
        };
        Self { reserved: reserved.filter(can_arise), ..kind }
    }

    /// How near to a marker no value may come.
    fn margin(self, marker: f64) -> f64 {
        if self.is_whole { 0.0 } else { NEAR_MARKER * marker.abs() }
    }

    /// The nearest value of this kind. Holes stay NaN.
    #[inline]
    pub fn rounded(self, value: f64) -> f64 {
        let value = self.limits.map_or(value, |[low, high]| value.clamp(low, high));
        // Adding 0 turns −0 into 0.
        let whole = if self.is_whole { value.round() + 0.0 } else { value };
        let rounded = if self.is_single { f64::from(whole as f32) } else { whole };
        let Some(marker) = self.reserved.filter(|&own| (rounded - own).abs() <= self.margin(own))
        else {
            return rounded;
        };
        let sign = if value >= marker { 1.0 } else { -1.0 };
        let edge = sign * marker + self.margin(marker);
        let next = if self.is_single { f64::from((edge as f32).next_up()) } else { edge.next_up() };
        sign * if self.is_whole { next.ceil() } else { next }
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

    /// What is left of a bound on these values after rounding to their precision. That rounding at most
    /// doubles an error, as the value itself is one to round to.
    pub(crate) fn before_precision(self, bound: f64, values: &[f64]) -> f64 {
        let (low, high) = range_of(values).into_inner();
        let epsilon = if self.is_single { f64::from(f32::EPSILON) } else { 0.0 };
        (bound - 0.5 * epsilon * low.abs().max(high.abs())).max(0.5 * bound)
    }
}

#[inline]
fn is_whole(value: f64) -> bool {
    value.is_nan() || value.fract() == 0.0
}
