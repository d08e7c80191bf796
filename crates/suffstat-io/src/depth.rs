//! The types in which a file stores an image's values.

use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};

/// How a file stores an image's values.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum BitDepth {
    /// Whole numbers from 0 to 255.
    Eight,
    /// Whole numbers from 0 to 65535.
    Sixteen,
    /// Whole numbers from 0 to 2³² − 1.
    ThirtyTwo,
    /// Whole numbers from −128 to 127.
    SignedEight,
    /// Whole numbers from −32768 to 32767.
    SignedSixteen,
    /// Whole numbers from −2³¹ to 2³¹ − 1.
    SignedThirtyTwo,
    /// Whole numbers from 0 to 2⁶⁴ − 1, of which those up to 2⁵³ are read.
    SixtyFour,
    /// Whole numbers from −2⁶³ to 2⁶³ − 1, of which those within ±2⁵³ are read.
    SignedSixtyFour,
    /// Those of `f32`.
    Float,
    /// Those of `f64`.
    Double,
}

impl BitDepth {
    /// The narrowest that holds a type of so many bits, whose kind is NumPy's letter: `u`, `i`, `f` or `b`.
    pub fn holding(kind: char, bits: u32) -> Self {
        match (kind, bits) {
            ('u' | 'b', ..=8) => Self::Eight,
            ('u', ..=16) => Self::Sixteen,
            ('u', ..=32) => Self::ThirtyTwo,
            ('u', _) => Self::SixtyFour,
            ('i', ..=8) => Self::SignedEight,
            ('i', ..=16) => Self::SignedSixteen,
            ('i', ..=32) => Self::SignedThirtyTwo,
            ('i', _) => Self::SignedSixtyFour,
            ('f', ..=32) => Self::Float,
            _ => Self::Double,
        }
    }

    /// The values that it holds.
    pub fn range(self) -> RangeInclusive<f64> {
        match self {
            Self::Eight => 0.0..=u8::MAX.into(),
            Self::Sixteen => 0.0..=u16::MAX.into(),
            Self::ThirtyTwo => 0.0..=u32::MAX.into(),
            Self::SignedEight => i8::MIN.into()..=i8::MAX.into(),
            Self::SignedSixteen => i16::MIN.into()..=i16::MAX.into(),
            Self::SignedThirtyTwo => i32::MIN.into()..=i32::MAX.into(),
            Self::SixtyFour => 0.0..=u64::MAX as f64,
            Self::SignedSixtyFour => i64::MIN as f64..=i64::MAX as f64,
            Self::Float => f32::MIN.into()..=f32::MAX.into(),
            Self::Double => f64::MIN..=f64::MAX,
        }
    }

    /// Whether a PNG has this depth, as photographs do.
    pub fn is_photographic(self) -> bool {
        matches!(self, Self::Eight | Self::Sixteen)
    }

    pub(crate) fn is_whole(self) -> bool {
        !matches!(self, Self::Float | Self::Double)
    }

    /// The nearest value of its type, if its range had no end.
    pub(crate) fn round(self, value: f64) -> f64 {
        match self {
            Self::Float if (value as f32).is_finite() => f64::from(value as f32),
            Self::Float | Self::Double => value,
            _ => value.round(),
        }
    }

    /// A marker of holes, as text that reads back as this type's own number.
    pub(crate) fn spelled(self, marker: f64) -> String {
        match self {
            Self::SixtyFour if marker >= 0.0 => (marker as u64).to_string(),
            Self::SignedSixtyFour => (marker as i64).to_string(),
            _ if marker.abs() < 1e16 => marker.to_string(),
            _ => format!("{marker:e}").to_lowercase(),
        }
    }

    /// The next value of its type, up or down.
    pub(crate) fn next(self, value: f64, is_up: bool) -> f64 {
        let sign = if is_up { 1.0 } else { -1.0 };
        sign * match self {
            Self::Float => f64::from(((sign * value) as f32).next_up()),
            Self::Double => (sign * value).next_up(),
            _ => sign * value + 1.0,
        }
    }
}
