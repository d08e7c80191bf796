//! Integer and floating-point TIFF pictures.

use std::io::{Cursor, Seek, Write};

use tiff::decoder::{Decoder, DecodingResult, Limits};
use tiff::encoder::colortype::{self, Gray8, Gray16, Gray32Float, RGB8, RGB16, RGB32Float};
use tiff::encoder::{TiffEncoder, TiffValue};
use tiff::tags::{ExtraSamples, Tag};
use tiff::{ColorType, TiffError};

use crate::image::Pixels;
use crate::npy::Array;
use crate::source::check_claim;
use crate::{BitDepth, Cause, MAX_VALUES};

/// An LZW code of 12 bits stands for at most 4096 bytes; Deflate and PackBits pack less.
const VALUES_PER_BYTE: u64 = 4096;

fn malformed(error: TiffError) -> Cause {
    match error {
        TiffError::UnsupportedError(error) => unsupported(format!("this kind of TIFF ({error})")),
        error => Cause::malformed("TIFF", error),
    }
}

fn unsupported(what: String) -> Cause {
    Cause::Unsupported { what, remedy: "save one grey or RGB picture of 8 bits or more" }
}

/// Height × width × channels.
pub(crate) fn decode(bytes: &[u8]) -> Result<Array, Cause> {
    let mut decoder = Decoder::new(Cursor::new(bytes)).map_err(malformed)?;
    let (width, height) = decoder.dimensions().map_err(malformed)?;
    let extra = decoder.find_tag_unsigned_vec::<u16>(Tag::ExtraSamples).map_err(malformed)?;
    let (channels, has_alpha) = match decoder.colortype().map_err(malformed)? {
        ColorType::Gray(8 | 16 | 32 | 64) => (1, false),
        ColorType::Multiband { bit_depth: 8 | 16 | 32 | 64, num_samples } => (
            usize::from(num_samples),
            num_samples == 2 && matches!(extra.as_deref(), Some([1 | 2])),
        ),
        ColorType::RGB(8 | 16 | 32 | 64) => (3, false),
        ColorType::RGBA(8 | 16 | 32 | 64) => (4, true),
        other => return Err(unsupported(format!("a TIFF of type {other:?}"))),
    };
    let shape = [height.into(), width.into(), channels as u64];
    let count = check_claim("TIFF", &shape, bytes.len() as u64 * VALUES_PER_BYTE)?;

    let mut limits = Limits::default();
    limits.decoding_buffer_size = 8 * MAX_VALUES.min(count + bytes.len());
    limits.intermediate_buffer_size = limits.intermediate_buffer_size.max(bytes.len());
    let mut decoder = decoder.with_limits(limits);
    let mut stored = DecodingResult::U8(Vec::new());
    let planes = decoder.read_image_to_buffer(&mut stored).map_err(malformed)?.planes;
    // Further pictures may be previews of this one, marked by the lowest bit of their type.
    if decoder.more_images() {
        decoder.next_image().map_err(malformed)?;
        let kind = decoder.find_tag_unsigned::<u32>(Tag::NewSubfileType).map_err(malformed)?;
        if kind.unwrap_or(0) & 1 == 0 {
            return Err(unsupported("a TIFF of several pages".into()));
        }
    }
    let single_precision = matches!(stored, DecodingResult::F32(_));
    let (depth, mut values) = widen(stored);
    if values.len() != count {
        return Err(unsupported("this TIFF's arrangement of channels".into()));
    }
    if planes > 1 {
        values =
            (0..count).map(|i| values[i % channels * (count / channels) + i / channels]).collect();
    }
    let mut array = Array {
        shape: vec![height as usize, width as usize, channels],
        values,
        depth,
        single_precision,
    };
    if has_alpha {
        array.apply_alpha();
    }
    Ok(array)
}

fn widen(stored: DecodingResult) -> (BitDepth, Vec<f64>) {
    fn all<T: Into<f64>>(values: Vec<T>) -> Vec<f64> {
        values.into_iter().map(Into::into).collect()
    }
    match stored {
        DecodingResult::U8(values) => (BitDepth::Eight, all(values)),
        DecodingResult::U16(values) => (BitDepth::Sixteen, all(values)),
        DecodingResult::U32(values) => (BitDepth::Float, all(values)),
        DecodingResult::U64(values) => {
            (BitDepth::Float, values.into_iter().map(|v| v as f64).collect())
        }
        DecodingResult::I8(values) => (BitDepth::Float, all(values)),
        DecodingResult::I16(values) => (BitDepth::Float, all(values)),
        DecodingResult::I32(values) => (BitDepth::Float, all(values)),
        DecodingResult::I64(values) => {
            (BitDepth::Float, values.into_iter().map(|v| v as f64).collect())
        }
        DecodingResult::F16(values) => (BitDepth::Float, all(values)),
        DecodingResult::F32(values) => (BitDepth::Float, all(values)),
        DecodingResult::F64(values) => (BitDepth::Float, values),
    }
}

pub(crate) fn encode(
    sink: impl Write + Seek,
    pixels: &Pixels,
    depth: BitDepth,
) -> Result<(), Cause> {
    match (depth, pixels.is_colour) {
        (BitDepth::Eight, false) => write::<Gray8>(sink, pixels, |v| v as u8),
        (BitDepth::Eight, true) => write::<RGB8>(sink, pixels, |v| v as u8),
        (BitDepth::Sixteen, false) => write::<Gray16>(sink, pixels, |v| v as u16),
        (BitDepth::Sixteen, true) => write::<RGB16>(sink, pixels, |v| v as u16),
        (BitDepth::Float, false) => write::<Gray32Float>(sink, pixels, |v| v),
        (BitDepth::Float, true) => write::<RGB32Float>(sink, pixels, |v| v),
    }
    .map_err(Cause::unwritable)
}

fn write<C: colortype::ColorType>(
    sink: impl Write + Seek,
    pixels: &Pixels,
    narrow: fn(f32) -> C::Inner,
) -> Result<(), TiffError>
where
    [C::Inner]: TiffValue,
{
    let mut encoder = TiffEncoder::new(sink)?;
    let mut picture = encoder.new_image::<C>(pixels.width, pixels.height)?;
    if pixels.has_alpha {
        picture.extra_samples(&[ExtraSamples::UnassociatedAlpha])?;
    }
    picture.write_data(&pixels.values.iter().copied().map(narrow).collect::<Vec<_>>())
}
