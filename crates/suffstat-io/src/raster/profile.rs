//! What a picture's file said beside its values, so that it can be written again as it was.

use serde::{Deserialize, Serialize};

use super::items::{Item, NODATA_VALUES, Scaling};
use crate::BitDepth;

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

/// A picture's transparency, its bands' scales, units and names, and a TIFF's compression, layout and tags.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Profile {
    #[serde(skip_serializing_if = "is_default")]
    pub(super) alpha: Option<Alpha>,
    /// Its holes were given by a mask.
    #[serde(skip_serializing_if = "is_default")]
    pub(super) masked: bool,
    /// It is no TIFF, and declared a nodata value.
    #[serde(skip_serializing_if = "is_default")]
    pub(super) keyed: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub(super) items: Vec<Item>,
    #[serde(skip_serializing_if = "is_default")]
    pub(super) tiff: Option<TiffProfile>,
}

/// The band that holds the transparency.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Alpha {
    /// Counted from 0 among the file's bands.
    pub(super) band: usize,
    /// Its value outside the holes, if it has only one. It is then no channel of the image.
    #[serde(skip_serializing_if = "is_default")]
    pub(super) level: Option<f64>,
    #[serde(skip_serializing_if = "is_default")]
    pub(super) premultiplied: bool,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct TiffProfile {
    #[serde(skip_serializing_if = "is_default")]
    pub(super) compression: Codec,
    #[serde(skip_serializing_if = "is_default")]
    pub(super) predictor: Predictor,
    #[serde(skip_serializing_if = "is_default")]
    pub(super) colours: Colours,
    /// The width and height of its tiles, unless it has strips.
    #[serde(skip_serializing_if = "is_default")]
    pub(super) tile: Option<[u16; 2]>,
    /// Its bands are stored apart.
    #[serde(skip_serializing_if = "is_default")]
    pub(super) planar: bool,
    /// Its nodata value, if that is NaN or infinite, which JSON has no number for.
    #[serde(skip_serializing_if = "is_default")]
    pub(super) nodata: Option<String>,
    /// Such as its copyright, by their tags' numbers.
    #[serde(skip_serializing_if = "is_default")]
    pub(super) texts: Vec<(u16, String)>,
    #[serde(skip_serializing_if = "is_default")]
    pub(super) resolution: Option<Resolution>,
}

/// The pixels in a unit of length, across and down, as fractions; and TIFF's number for that unit.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(super) struct Resolution {
    pub(super) fractions: [[u32; 2]; 2],
    pub(super) unit: u16,
}

/// A compression that loses nothing.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Codec {
    #[default]
    None,
    Lzw,
    Deflate,
    PackBits,
    Zstd,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Predictor {
    #[default]
    None,
    /// Each word is stored less that of the pixel before (TIFF 6.0, section 14).
    Horizontal,
    /// A row's bytes are grouped from the most significant, then differenced (Technical Note 3).
    FloatingPoint,
}

/// What the first band, or the first three, show.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Colours {
    #[default]
    Grey,
    MinIsWhite,
    Rgb,
}

impl Profile {
    /// The channel that is transparency. Only an alpha of several levels is one.
    pub fn alpha_channel(&self) -> Option<usize> {
        self.alpha.filter(|alpha| alpha.level.is_none()).map(|alpha| alpha.band)
    }

    /// The file's band that is no channel.
    pub(super) fn dropped_band(&self) -> Option<usize> {
        self.alpha.filter(|alpha| alpha.level.is_some()).map(|alpha| alpha.band)
    }

    /// Whether the first three of so many channels are the colours of a photograph. A marker of holes is then also
    /// an ordinary level, as 0 is in pure red.
    pub fn is_photograph(&self, depth: BitDepth, channels: usize) -> bool {
        let is_rgb = self.tiff.as_ref().map_or(channels <= 4, |own| own.colours == Colours::Rgb);
        depth.is_photographic() && channels >= 3 && is_rgb
    }

    /// A channel's scale and offset.
    pub fn scaling(&self, channel: usize) -> Scaling {
        let band = channel + usize::from(self.dropped_band().is_some_and(|own| own <= channel));
        let number = |role: &str| {
            let item = self.items.iter().rfind(|item| item.band == Some(band) && item.role == role);
            item?.value.trim().parse().ok().filter(|number: &f64| number.is_finite())
        };
        Scaling { scale: number("scale").unwrap_or(1.0), offset: number("offset").unwrap_or(0.0) }
    }

    /// Whether it has scales, units, names or tags, which only a TIFF holds.
    pub fn has_labels(&self) -> bool {
        self.items.iter().any(|item| item.name != NODATA_VALUES)
    }

    /// For floats that are not the picture's values, such as scores: only its compression and layout.
    #[must_use]
    pub fn for_figures(&self) -> Self {
        let layout = |own: &TiffProfile| TiffProfile {
            compression: own.compression,
            tile: own.tile,
            nodata: Some("nan".into()),
            ..TiffProfile::default()
        };
        Self { tiff: self.tiff.as_ref().map(layout), ..Self::default() }
    }

    /// For the errors of its values: also each channel's scale, unit and name.
    #[must_use]
    pub fn for_errors(&self) -> Self {
        let dropped = self.dropped_band();
        let of_channel = |item: &Item| {
            let band = item.band.filter(|&band| Some(band) != dropped)?;
            let band = Some(band - usize::from(dropped.is_some_and(|own| own < band)));
            let value = match &*item.role {
                "scale" => item.value.trim().trim_start_matches('-'),
                "unittype" | "description" => &item.value,
                _ => return None,
            };
            Some(Item { band, value: value.into(), ..item.clone() })
        };
        Self { items: self.items.iter().filter_map(of_channel).collect(), ..self.for_figures() }
    }
}
