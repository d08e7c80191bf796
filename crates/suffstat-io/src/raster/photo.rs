//! PNG, JPEG and PNM pictures.

use std::io::{Cursor, Write};

use image::codecs::pnm::PnmDecoder;
use image::metadata::Orientation;
use image::{DynamicImage, ImageDecoder, ImageFormat, ImageReader};

use super::{
    Decoded, Image,
    items::{Item, NODATA_VALUES},
    pixels::Pixels,
    profile::Alpha,
};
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
    let is_turned = orientation != Orientation::NoTransforms;
    if let Some(key) = (format == ImageFormat::Png).then(|| png_key(bytes)).flatten() {
        // The decoder has made an alpha of it.
        array.values = array
            .values
            .chunks(channels.into())
            .flat_map(|own| &own[..own.len() - 1])
            .copied()
            .collect();
        array.shape[2] -= 1;
        let mut decoded = Decoded { is_turned, nodata: Some(key), ..Decoded::of(array) };
        let item = Item {
            name: NODATA_VALUES.into(),
            value: format!("{key} {key} {key}"),
            ..Item::default()
        };
        decoded.profile.items.extend(colour.has_color().then_some(item));
        return Ok(decoded);
    }
    let alpha = Alpha { band: array.shape[2] - 1, ..Alpha::default() };
    let mut decoded = Decoded { is_turned, ..Decoded::of(array) };
    decoded.profile.alpha = colour.has_alpha().then_some(alpha);
    Ok(decoded)
}

/// The grey that a PNG without a palette declares transparent, which is GDAL's nodata.
fn png_key(bytes: &[u8]) -> Option<f64> {
    let reader = png::Decoder::new(Cursor::new(bytes)).read_info().ok()?;
    let png::Info { color_type, bit_depth, trns, .. } = reader.info();
    let size = usize::from(*bit_depth as u8 / 8);
    let has_key = size > 0 && *color_type != png::ColorType::Indexed;
    let mut levels =
        trns.as_ref().filter(|_| has_key)?.chunks_exact(size).take(color_type.samples());
    let first = levels.next().filter(|first| levels.all(|other| other == *first))?;
    Some(first.iter().fold(0.0, |high, &byte| 256.0 * high + f64::from(byte)))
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
    use png::ColorType::{Grayscale, GrayscaleAlpha, Rgb, Rgba};
    let colours = pixels.bands - usize::from(pixels.alpha.is_some());
    if !matches!(colours, 1 | 3) || pixels.alpha.is_some_and(|alpha| alpha.band != colours) {
        let what = format!("a PNG of {} channels", image.channel_count);
        return Err(Cause::unsupported(what, "write .tif or .npy"));
    }
    let values = pixels.values.iter();
    let (depth, bytes): (_, Vec<u8>) = match image.depth {
        BitDepth::Eight => (png::BitDepth::Eight, values.map(|&v| v as u8).collect()),
        BitDepth::Sixteen => {
            (png::BitDepth::Sixteen, values.flat_map(|&v| (v as u16).to_be_bytes()).collect())
        }
        _ => {
            return Err(Cause::unsupported(
                "a PNG of floating-point, signed or wider values",
                "write .tif or .npy",
            ));
        }
    };
    let mut encoder = png::Encoder::new(sink, image.width as u32, image.height as u32);
    let types = [[Grayscale, GrayscaleAlpha], [Rgb, Rgba]];
    encoder.set_color(types[usize::from(colours == 3)][usize::from(pixels.alpha.is_some())]);
    encoder.set_depth(depth);
    // A marker that only the user named stays a plain level, as a depth camera's 0 is.
    let is_declared = image.profile.keyed || image.profile.tiff.is_some();
    if let Some(key) = pixels.nodata.filter(|_| is_declared && pixels.alpha.is_none()) {
        encoder.set_trns((key as u16).to_be_bytes().repeat(colours));
    }
    let mut writer = encoder.write_header().map_err(Cause::unwritable)?;
    writer.write_image_data(&bytes).and_then(|()| writer.finish()).map_err(Cause::unwritable)
}
