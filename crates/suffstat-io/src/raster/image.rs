//! Images as planes of numbers.

use super::{Georeference, Profile};
use crate::{BitDepth, Message};

/// A grey or colour image, upright.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Image {
    /// In pixels.
    pub width: usize,
    /// In pixels.
    pub height: usize,
    /// 1 for grey and 3 for colour; an array or a TIFF may have any number. Transparency is a channel only if it has
    /// [several levels](Profile::alpha_channel).
    pub channel_count: usize,
    /// How the values were, or will be, stored.
    pub depth: BitDepth,
    /// At `(channel * height + row) * width + column`, in the file's units. Holes, which include
    /// fully transparent pixels, are NaN.
    pub values: Vec<f64>,
    /// The value that its file declares to mark a hole, as a GeoTIFF's nodata tag does.
    pub nodata: Option<f64>,
    /// Where it lies on the Earth. Only a TIFF is written with this.
    pub georeference: Option<Georeference>,
    /// The rest of what its file said.
    pub profile: Profile,
    /// Choices made in reading that the user should hear of.
    pub notes: Vec<Message>,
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
            profile: Profile::default(),
            notes: Vec::new(),
        }
    }
}
