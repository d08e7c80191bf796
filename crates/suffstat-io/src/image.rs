//! Images as planes of numbers, and their rounding for storage.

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
    /// Anything else, signed and 32-bit integers included. Written as `f32`.
    Float,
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
    pub(crate) nodata: Option<f32>,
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
        let (lowest, highest) = match depth {
            BitDepth::Eight => (0.0, 255.0),
            BitDepth::Sixteen => (0.0, 65535.0),
            BitDepth::Float => (f32::MIN.into(), f32::MAX.into()),
        };
        let is_float = depth == BitDepth::Float;
        let round = |value: f64| if is_float { value } else { value.round() };
        // A marker that the depth cannot hold would turn holes into values.
        let marker = missing
            .or(self.nodata)
            .filter(|&value| {
                round(value) == value && (lowest..=highest).contains(&f64::from(value as f32))
            })
            .map(|value| value as f32);
        let has_holes = values.iter().any(|value| value.is_nan());
        let has_alpha = !is_float && marker.is_none() && has_holes;
        let nodata = marker.or((is_float && has_holes).then_some(f32::NAN));
        // The nearest value to `exact` that can be stored and is not the marker.
        let beside = |marker: f32, exact: f64| {
            let at = f64::from(marker);
            match (is_float, at == lowest || at < highest && exact >= at) {
                (true, true) => marker.next_up(),
                (true, false) => marker.next_down(),
                (false, true) => marker + 1.0,
                (false, false) => marker - 1.0,
            }
        };
        // In whole-number colour, a hole has the marker in every channel; otherwise in any.
        let is_colour = !is_float && channels >= 3;

        let mut stored = Vec::with_capacity(count * (channels + usize::from(has_alpha)));
        let mut clipped = 0;
        for pixel in 0..count {
            let (start, exact) = (stored.len(), |channel: usize| values[channel * count + pixel]);
            for value in (0..channels).map(exact).map(round) {
                clipped += usize::from(value < lowest || value > highest);
                stored.push(if value.is_nan() {
                    nodata.unwrap_or(0.0)
                } else {
                    value.clamp(lowest, highest) as f32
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
                stored.push(if is_hole { 0.0 } else { highest as f32 });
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
