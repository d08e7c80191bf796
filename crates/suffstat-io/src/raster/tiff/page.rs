//! A page's pixels, gathered from its chunks: the strips or tiles.

use std::borrow::Cow;

use tiff::tags::Tag;

use super::compression::{Compression, Extent};
use super::directories::Tags;
use super::numbers::Numbers;
use super::{malformed, unsupported};
use crate::Cause;
use crate::npy::{Array, check_room};
use crate::raster::profile::{Codec, Colours, Predictor, TiffProfile};
use crate::source::check_claim;

/// Values of `PhotometricInterpretation`.
pub(super) const MIN_IS_WHITE: u64 = 0;
pub(super) const MIN_IS_BLACK: u64 = 1;
pub(super) const RGB: u64 = 2;
const PALETTE: u64 = 3;
pub(super) const MASK: u64 = 4;
const YCBCR: u64 = 6;

pub(super) struct Page {
    picture: Extent,
    /// With one band if the bands are stored apart.
    chunk: Extent,
    /// Band by band if they are stored apart, then row by row.
    offsets: Vec<u64>,
    /// In bytes; 0 for an absent chunk.
    lengths: Vec<u64>,
    photometric: u64,
    is_tiled: bool,
    lowest_bit_first: bool,
    compression: Compression,
    numbers: Numbers,
}

impl Page {
    pub(super) fn of(tags: &mut Tags) -> Result<Self, Cause> {
        let mut size = |tag, default: Option<usize>| {
            let size = tags.number(tag)?.map(|size| size.min(u32::MAX.into()) as usize).or(default);
            size.filter(|&size| size > 0)
                .ok_or_else(|| malformed(format_args!("it has no {tag:?}")))
        };
        let picture = Extent {
            width: size(Tag::ImageWidth, None)?,
            height: size(Tag::ImageLength, None)?,
            bands: size(Tag::SamplesPerPixel, Some(1))?,
        };
        let strip_height = size(Tag::RowsPerStrip, Some(picture.height))?.min(picture.height);
        let chunk = Extent {
            width: size(Tag::TileWidth, Some(picture.width))?,
            height: size(Tag::TileLength, Some(strip_height))?,
            bands: if tags.number(Tag::PlanarConfiguration)? == Some(2) {
                1
            } else {
                picture.bands
            },
        };
        let mut either =
            |tiles, strips| Ok::<_, Cause>([tags.numbers(tiles)?, tags.numbers(strips)?].concat());
        let offsets = either(Tag::TileOffsets, Tag::StripOffsets)?;
        let lengths = either(Tag::TileByteCounts, Tag::StripByteCounts)?;
        let count = (picture.width.div_ceil(chunk.width))
            .saturating_mul(picture.height.div_ceil(chunk.height))
            .saturating_mul(picture.bands / chunk.bands);
        if offsets.len() != count || lengths.len() != count {
            return Err(malformed("its strips or tiles do not cover the picture"));
        }

        let photometric = tags.number(Tag::PhotometricInterpretation)?.unwrap_or(MIN_IS_BLACK);
        let compression = Compression::of(tags, photometric == YCBCR)?;
        match photometric {
            MIN_IS_WHITE | MIN_IS_BLACK | RGB | MASK => {}
            YCBCR if matches!(compression, Compression::Jpeg { .. }) && chunk.bands == 3 => {}
            PALETTE => {
                let remedy = "drop its colour table to keep the codes, or expand it to RGB";
                return Err(Cause::unsupported("a TIFF with a palette", remedy));
            }
            _ => return Err(unsupported("a TIFF of inks, Lab or other colours")),
        }
        let numbers = Numbers::of(tags, compression.takes_a_predictor())?;
        let lowest_bit_first = tags.number(Tag::FillOrder)? == Some(2);
        Ok(Self {
            picture,
            chunk,
            offsets,
            lengths,
            photometric,
            is_tiled: tags.number(Tag::TileWidth)?.is_some(),
            lowest_bit_first,
            compression,
            numbers,
        })
    }

    pub(super) fn is_colour(&self) -> bool {
        matches!(self.photometric, RGB | YCBCR)
    }

    pub(super) fn is_lossy(&self) -> bool {
        matches!(self.compression, Compression::Jpeg { .. })
    }

    /// How to write such a page again, without loss.
    pub(super) fn profile(&self) -> TiffProfile {
        let (compression, predictor) = match self.compression {
            Compression::Lossless(codec) => (codec, self.numbers.predictor()),
            Compression::Jpeg { .. } => (Codec::Deflate, Predictor::Horizontal),
        };
        let colours = match self.photometric {
            MIN_IS_WHITE => Colours::MinIsWhite,
            _ if self.is_colour() => Colours::Rgb,
            _ => Colours::Grey,
        };
        let sides =
            [self.chunk.width, self.chunk.height].map(|side| side.try_into().unwrap_or(u16::MAX));
        let (tile, planar) =
            (self.is_tiled.then_some(sides), self.chunk.bands < self.picture.bands);
        TiffProfile { compression, predictor, colours, tile, planar, ..TiffProfile::default() }
    }

    pub(super) fn absent_chunks(&self) -> usize {
        self.lengths.iter().filter(|&&length| length == 0).count()
    }

    /// The values as stored, with NaN where a chunk is absent.
    pub(super) fn read(&self, file: &[u8]) -> Result<Array, Cause> {
        let Self { picture, chunk, numbers, .. } = self;
        let mut values = vec![f64::NAN; self.value_count(file)?];
        let across = picture.width.div_ceil(chunk.width);
        let per_band = across * picture.height.div_ceil(chunk.height);
        let row_bytes = numbers.row_bytes(chunk.width * chunk.bands);
        let mut words = Vec::new();
        for index in (0..self.lengths.len()).filter(|&index| self.lengths[index] > 0) {
            let (band, place) = (index / per_band, index % per_band);
            let (top, left) = (place / across * chunk.height, place % across * chunk.width);
            let length = chunk.height.min(picture.height - top) * row_bytes;
            let mut bytes = self.compression.unpack(&self.packed(file, index)?, *chunk, length)?;
            for (row, stored) in (top..).zip(bytes.chunks_exact_mut(row_bytes)) {
                numbers.read_row(stored, chunk.bands, file.starts_with(b"MM"), &mut words);
                let line = &mut values[row * picture.width * picture.bands..]
                    [..picture.width * picture.bands];
                let pixels = line.chunks_exact_mut(picture.bands).skip(left).take(chunk.width);
                for (pixel, words) in pixels.zip(words.chunks_exact(chunk.bands)) {
                    for (value, &word) in pixel[band..].iter_mut().zip(words) {
                        *value = numbers.value(word);
                    }
                }
            }
        }
        let shape = vec![picture.height, picture.width, picture.bands];
        Ok(Array { shape, values, depth: numbers.depth(), precision: numbers.precision() })
    }

    /// Checked against what the file could hold, the limit on values, and memory.
    fn value_count(&self, file: &[u8]) -> Result<usize, Cause> {
        let (chunks, present) = (self.lengths.len(), self.lengths.len() - self.absent_chunks());
        if present == 0 {
            return Err(Cause::AllMissing);
        }
        let bits = (8 * file.len() as u64).saturating_mul(self.compression.greatest_ratio());
        let capacity = bits / u64::from(self.numbers.bits());
        let shape =
            |extent: Extent| [extent.height, extent.width, extent.bands].map(|side| side as u64);
        let with_absent = capacity.saturating_mul(chunks.div_ceil(present) as u64);
        let count = check_claim("TIFF", &shape(self.picture), with_absent)?;
        check_claim("TIFF", &shape(self.chunk), capacity)?;
        check_room(count)?;
        Ok(count)
    }

    fn packed<'a>(&self, file: &'a [u8], chunk: usize) -> Result<Cow<'a, [u8]>, Cause> {
        let rest = file.get(self.offsets[chunk] as usize..);
        let bytes = rest.and_then(|rest| rest.get(..self.lengths[chunk] as usize));
        let bytes = bytes.ok_or_else(|| malformed("it ends before the picture does"))?;
        Ok(match self.lowest_bit_first {
            true => bytes.iter().map(|byte| byte.reverse_bits()).collect(),
            false => bytes.into(),
        })
    }
}
