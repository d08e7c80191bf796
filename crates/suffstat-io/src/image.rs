//! Images as planes of numbers, and their rounding for storage.

use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};

use crate::{Cause, Message};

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
    /// Those of `f32`. An array of any type but the first two has this depth.
    Float,
    /// Those of `f64`, which stands in for 64-bit integers too.
    Double,
}

impl BitDepth {
    /// The values that it holds.
    pub fn range(self) -> RangeInclusive<f64> {
        match self {
            Self::Eight => 0.0..=u8::MAX.into(),
            Self::Sixteen => 0.0..=u16::MAX.into(),
            Self::ThirtyTwo => 0.0..=u32::MAX.into(),
            Self::SignedEight => i8::MIN.into()..=i8::MAX.into(),
            Self::SignedSixteen => i16::MIN.into()..=i16::MAX.into(),
            Self::SignedThirtyTwo => i32::MIN.into()..=i32::MAX.into(),
            Self::Float => f32::MIN.into()..=f32::MAX.into(),
            Self::Double => f64::MIN..=f64::MAX,
        }
    }

    /// Whether a PNG has this depth, as photographs do.
    pub fn is_photographic(self) -> bool {
        matches!(self, Self::Eight | Self::Sixteen)
    }

    fn is_whole(self) -> bool {
        !matches!(self, Self::Float | Self::Double)
    }

    /// The nearest value of its type, if its range had no end.
    fn round(self, value: f64) -> f64 {
        match self {
            Self::Float if (value as f32).is_finite() => f64::from(value as f32),
            Self::Float | Self::Double => value,
            _ => value.round(),
        }
    }

    /// The next value of its type, up or down.
    fn next(self, value: f64, is_up: bool) -> f64 {
        let sign = if is_up { 1.0 } else { -1.0 };
        sign * match self {
            Self::Float => f64::from(((sign * value) as f32).next_up()),
            Self::Double => (sign * value).next_up(),
            _ => sign * value + 1.0,
        }
    }
}

/// A GeoTIFF's placement and coordinate system: its tags, carried from file to file as they are.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Georeference {
    pub(crate) pixel_scale: Vec<f64>,
    pub(crate) tiepoints: Vec<f64>,
    pub(crate) transformation: Vec<f64>,
    pub(crate) rpc_coefficients: Vec<f64>,
    pub(crate) key_directory: Vec<u16>,
    pub(crate) double_params: Vec<f64>,
    pub(crate) ascii_params: String,
}

/// A grey or colour image, upright.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Image {
    /// In pixels.
    pub width: usize,
    /// In pixels.
    pub height: usize,
    /// 1 for grey and 3 for colour; an array or a TIFF may have 2 or 4. Transparency is not a channel.
    pub channel_count: usize,
    /// How the values were, or will be, stored.
    pub depth: BitDepth,
    /// At `(channel * height + row) * width + column`, in the file's units. Holes, which include
    /// fully transparent pixels, are NaN.
    pub values: Vec<f64>,
    /// The value that its file declares to mark a hole, as a GeoTIFF's nodata tag does.
    pub nodata: Option<f64>,
    /// Where it lies on the Earth. Only a TIFF holds this.
    pub georeference: Option<Georeference>,
    /// Choices made in reading that the user should hear of.
    pub notes: Vec<Message>,
}

/// An image's values as a file holds them: pixel by pixel, and in range.
pub(crate) struct Pixels {
    pub(crate) width: u32,
    pub(crate) height: u32,
    /// From 1 to 4, without the alpha.
    pub(crate) channels: usize,
    /// The value that stands in the holes, unless they are transparent.
    pub(crate) nodata: Option<f64>,
    pub(crate) has_alpha: bool,
    pub(crate) values: Vec<f64>,
    /// How many values lay outside the depth's range.
    pub(crate) clipped: usize,
}

impl Image {
    /// An image to write, with [`values`](Self::values) channel after channel. Its shape is checked when it is written.
    pub fn new(
        width: usize,
        height: usize,
        channel_count: usize,
        depth: BitDepth,
        values: Vec<f64>,
    ) -> Self {
        Self {
            width,
            height,
            channel_count,
            depth,
            values,
            nodata: None,
            georeference: None,
            notes: Vec::new(),
        }
    }

    pub(crate) fn pixels(&self, missing: Option<f64>) -> Result<Pixels, Cause> {
        let Self { width, height, channel_count: channels, depth, ref values, .. } = *self;
        let count = width.saturating_mul(height);
        if count == 0 || count > crate::MAX_VALUES || count.saturating_mul(channels) != values.len()
        {
            return Err(Cause::unwritable(format_args!(
                "{} values do not make an image of {height}×{width}×{channels}",
                values.len()
            )));
        }
        if !matches!(channels, 1..=4) {
            return Err(Cause::unsupported(
                format!("a picture of {channels} channels"),
                "write .npy",
            ));
        }
        let ((lowest, highest), is_float) = (depth.range().into_inner(), !depth.is_whole());
        // A marker that the depth cannot hold would turn holes into values.
        let marker = missing
            .or(self.nodata)
            .filter(|value| is_float || value.fract() == 0.0)
            .map(|value| depth.round(value))
            .filter(|value| depth.range().contains(value));
        let has_holes = values.iter().any(|value| value.is_nan());
        let has_alpha = !is_float && marker.is_none() && has_holes;
        let nodata = marker.or((is_float && has_holes).then_some(f64::NAN));
        // The nearest value to `exact` that can be stored and is not the marker.
        let beside = |marker: f64, exact: f64| {
            depth.next(marker, marker == lowest || marker < highest && exact >= marker)
        };
        // In whole-number colour, a hole has the marker in every channel; otherwise in any.
        let is_colour = depth.is_photographic() && channels >= 3;

        let mut stored = Vec::with_capacity(count * (channels + usize::from(has_alpha)));
        let mut clipped = 0;
        for pixel in 0..count {
            let (start, exact) = (stored.len(), |channel: usize| values[channel * count + pixel]);
            for value in (0..channels).map(exact).map(|value| depth.round(value)) {
                clipped += usize::from(value < lowest || value > highest);
                stored.push(if value.is_nan() {
                    nodata.unwrap_or(0.0)
                } else {
                    value.clamp(lowest, highest)
                });
            }
            let is_hole = (0..channels).map(exact).any(f64::is_nan);
            for channel in (0..channels).filter(|_| !is_hole) {
                let marking =
                    if is_colour { &stored[start..] } else { &stored[start + channel..][..1] };
                if marking.iter().all(|&value| Some(value) == marker) {
                    stored[start + channel] = beside(stored[start + channel], exact(channel));
                }
            }
            if has_alpha {
                stored.push(if is_hole { 0.0 } else { highest });
            }
        }
        Ok(Pixels {
            width: width as u32,
            height: height as u32,
            channels,
            nodata,
            has_alpha,
            values: stored,
            clipped,
        })
    }
}
