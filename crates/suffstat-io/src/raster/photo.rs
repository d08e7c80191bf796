//! PNG, JPEG and PNM pictures.

use std::io::{Cursor, Write};

use image::codecs::png::PngEncoder;
use image::codecs::pnm::PnmDecoder;
use image::metadata::Orientation;
use image::{ColorType, DynamicImage, ImageDecoder, ImageEncoder, ImageFormat, ImageReader};

use super::{Decoded, Image, pixels::Pixels, profile::Alpha};
use crate::npy::{Array, Precision, check_room};
use crate::source::check_claim;

use crate::{BitDepth, Cause};

/// Deflate packs at most 1032 bytes into one, and a byte of a 1-bit palette gives 8 RGBA pixels.
const PNG_VALUES_PER_BYTE: u64 = 1032 * 8 * 4;
/// Each 8×8 block takes at least a bit, and may stand for three channels.
const JPEG_VALUES_PER_BYTE: u64 = 64 * 8 * 3;
/// Where a PNG's first chunk gives its colour type, and the type that means a palette.
const PNG_COLOUR_TYPE_AT: usize = 25;
const PNG_PALETTE: u8 = 3;

/// Height × width × channels, turned as the EXIF orientation says.
pub(crate) fn decode(bytes: &[u8]) -> Result<Decoded, Cause> {
    let format = image::guess_format(bytes).map_err(|e| Cause::malformed("a picture", e))?;
    let (name, values_per_byte) = match format {
        ImageFormat::Png => ("PNG", PNG_VALUES_PER_BYTE),
        ImageFormat::Jpeg => ("JPEG", JPEG_VALUES_PER_BYTE),
        ImageFormat::Pnm => ("PNM", 8),
        _ => {
            return Err(Cause::unsupported(
                format!("{format:?} content under this extension"),
                "save it as PNG",
            ));
        }
    };
    let malformed = |error| Cause::malformed(name, error);
    if format == ImageFormat::Jpeg && !jpeg_is_whole(bytes) {
        return Err(Cause::malformed(name, "it ends before the picture does"));
    }
    let mut decoder =
        ImageReader::with_format(Cursor::new(bytes), format).into_decoder().map_err(malformed)?;
    let ((width, height), colour) = (decoder.dimensions(), decoder.color_type());
    let channels = colour.channel_count();
    let count = check_claim(
        name,
        &[height.into(), width.into(), channels.into()],
        bytes.len() as u64 * values_per_byte,
    )?;
    check_room(count)?;
    let orientation = decoder.orientation().map_err(malformed)?;
    let mut picture = DynamicImage::from_decoder(decoder).map_err(malformed)?;
    picture.apply_orientation(orientation);

    let (depth, full_scale, values) = match picture.as_flat_samples_u16() {
        Some(flat) => {
            (BitDepth::Sixteen, 65535.0, flat.samples.iter().map(|&v| f64::from(v)).collect())
        }
        None => {
            (BitDepth::Eight, 255.0, picture.as_bytes().iter().map(|&v| f64::from(v)).collect())
        }
    };
    let shape = vec![picture.height() as usize, picture.width() as usize, channels.into()];
    let mut array = Array { shape, values, depth, precision: Precision::Double };
    if format == ImageFormat::Pnm {
        // The decoder stretches the file's stated maximum to full scale; we want its own units.
        let maximum = PnmDecoder::new(bytes).map_err(malformed)?.header().maximal_sample();
        array.values.iter_mut().for_each(|v| *v = (*v * f64::from(maximum) / full_scale).round());
    }
    let has_palette =
        format == ImageFormat::Png && bytes.get(PNG_COLOUR_TYPE_AT) == Some(&PNG_PALETTE);
    let pixels = || array.values.chunks(channels.into());
    if has_palette
        && pixels().all(|own| own[0] == own[1] && own[0] == own[2] || own.get(3) == Some(&0.0))
    {
        array.values = pixels().flat_map(|pixel| &pixel[2..]).copied().collect();
        array.shape[2] -= 2;
    }
    let alpha = Alpha { band: array.shape[2] - 1, ..Alpha::default() };
    let mut decoded =
        Decoded { is_turned: orientation != Orientation::NoTransforms, ..Decoded::of(array) };
    decoded.profile.alpha = colour.has_alpha().then_some(alpha);
    Ok(decoded)
}

/// Whether an end marker follows the first scan. The decoder pads a cut file with grey, and an
/// embedded thumbnail has an end marker of its own, so the segments before the scan are skipped.
fn jpeg_is_whole(bytes: &[u8]) -> bool {
    let mut rest = bytes.get(2..).unwrap_or_default();
    loop {
        let skipped = match *rest {
            [0xff, 0xda, ..] => return rest.windows(2).any(|marker| marker == [0xff, 0xd9]),
            [0xff, 0xc0..=0xfe, high, low, ..] => 2 + usize::from(u16::from_be_bytes([high, low])),
            [_, ..] => 1,
            [] => return false,
        };
        rest = rest.get(skipped..).unwrap_or_default();
    }
}

pub(crate) fn encode_png(sink: impl Write, image: &Image, pixels: &Pixels) -> Result<(), Cause> {
    use ColorType::{L8, L16, La8, La16, Rgb8, Rgb16, Rgba8, Rgba16};
    let colours = pixels.bands - usize::from(pixels.alpha.is_some());
    if !matches!(colours, 1 | 3) || pixels.alpha.is_some_and(|alpha| alpha.band != colours) {
        let what = format!("a PNG of {} channels", image.channel_count);
        return Err(Cause::unsupported(what, "write .tif or .npy"));
    }
    let values = pixels.values.iter();
    let (types, bytes): (_, Vec<u8>) = match image.depth {
        BitDepth::Eight => ([[L8, La8], [Rgb8, Rgba8]], values.map(|&v| v as u8).collect()),
        BitDepth::Sixteen => (
            [[L16, La16], [Rgb16, Rgba16]],
            values.flat_map(|&v| (v as u16).to_ne_bytes()).collect(),
        ),
        _ => {
            return Err(Cause::unsupported(
                "a PNG of floating-point, signed or wider values",
                "write .tif or .npy",
            ));
        }
    };
    let colour = types[usize::from(colours == 3)][usize::from(pixels.alpha.is_some())];
    PngEncoder::new(sink)
        .write_image(&bytes, image.width as u32, image.height as u32, colour.into())
        .map_err(Cause::unwritable)
}
