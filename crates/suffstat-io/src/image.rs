//! Images as planes of numbers, and their rounding for storage.

use serde::{Deserialize, Serialize};

use crate::Cause;

/// How a file stores an image's values.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum BitDepth {
    /// Whole numbers from 0 to 255.
    Eight,
    /// Whole numbers from 0 to 65535.
    Sixteen,
    /// Anything else, signed and 32-bit integers included. Written as `f32`.
    Float,
}

/// A grey or colour image, upright.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Image {
    /// In pixels.
    pub width: usize,
    /// In pixels.
    pub height: usize,
    /// 1 for grey and 3 for colour; an array may have 2 or 4. Transparency is not a channel.
    pub channel_count: usize,
    /// How the values were, or will be, stored.
    pub depth: BitDepth,
    /// At `(channel * height + row) * width + column`, in the file's units. Holes, which include
    /// fully transparent pixels, are NaN.
    pub values: Vec<f64>,
}

/// An image's values as a file holds them: pixel by pixel, and in range.
pub(crate) struct Pixels {
    pub(crate) width: u32,
    pub(crate) height: u32,
    pub(crate) is_colour: bool,
    pub(crate) has_alpha: bool,
    pub(crate) values: Vec<f32>,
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
        Self { width, height, channel_count, depth, values }
    }

    pub(crate) fn pixels(&self, missing: Option<f64>) -> Result<Pixels, Cause> {
        let Self { width, height, channel_count: channels, depth, ref values } = *self;
        let count = width.saturating_mul(height);
        if count == 0 || count > crate::MAX_VALUES || count.saturating_mul(channels) != values.len()
        {
            return Err(Cause::unwritable(format_args!(
                "{} values do not make an image of {height}×{width}×{channels}",
                values.len()
            )));
        }
        if !matches!(channels, 1 | 3) {
            return Err(Cause::Unsupported {
                what: format!("a picture of {channels} channels"),
                remedy: "write .npy",
            });
        }
        let (lowest, highest) = match depth {
            BitDepth::Eight => (0.0, 255.0),
            BitDepth::Sixteen => (0.0, 65535.0),
            BitDepth::Float => (f32::MIN.into(), f32::MAX.into()),
        };
        let is_float = depth == BitDepth::Float;
        let round = |value: f64| if is_float { value } else { value.round() };
        // A marker that the depth cannot hold would turn holes into values.
        let marker =
            missing.filter(|&value| round(value) == value && (lowest..=highest).contains(&value));
        let has_alpha = !is_float && marker.is_none() && values.iter().any(|value| value.is_nan());
        let hole = marker.unwrap_or(if is_float { f64::NAN } else { 0.0 });

        let mut stored = Vec::with_capacity(count * (channels + usize::from(has_alpha)));
        let mut clipped = 0;
        for pixel in 0..count {
            let mut alpha = highest;
            for channel in 0..channels {
                let mut value = round(values[channel * count + pixel]);
                if value.is_nan() {
                    (value, alpha) = (hole, 0.0);
                }
                clipped += usize::from(value < lowest || value > highest);
                stored.push(value.clamp(lowest, highest) as f32);
            }
            if has_alpha {
                stored.push(alpha as f32);
            }
        }
        Ok(Pixels {
            width: width as u32,
            height: height as u32,
            is_colour: channels == 3,
            has_alpha,
            values: stored,
            clipped,
        })
    }
}
