//! Writing a picture as TIFF, with its nodata value and georeferencing.

use std::io::{Seek, Write};

use tiff::TiffError;
use tiff::encoder::colortype::{self, Gray8, Gray16, Gray32Float, RGB8, RGB16, RGB32Float};
use tiff::encoder::{TiffEncoder, TiffValue};
use tiff::tags::{ExtraSamples, Tag};

use crate::image::Pixels;
use crate::{BitDepth, Cause, Image};

pub(crate) fn encode(sink: impl Write + Seek, image: &Image, pixels: &Pixels) -> Result<(), Cause> {
    match (image.depth, pixels.channels >= 3) {
        (BitDepth::Eight, false) => write::<Gray8>(sink, image, pixels, |v| v as u8),
        (BitDepth::Eight, true) => write::<RGB8>(sink, image, pixels, |v| v as u8),
        (BitDepth::Sixteen, false) => write::<Gray16>(sink, image, pixels, |v| v as u16),
        (BitDepth::Sixteen, true) => write::<RGB16>(sink, image, pixels, |v| v as u16),
        (BitDepth::Float, false) => write::<Gray32Float>(sink, image, pixels, |v| v as f32),
        (BitDepth::Float, true) => write::<RGB32Float>(sink, image, pixels, |v| v as f32),
        (BitDepth::Double, _) => write::<colortype::Gray64Float>(sink, image, pixels, |v| v),
        (BitDepth::ThirtyTwo, _) => write::<colortype::Gray32>(sink, image, pixels, |v| v as u32),
        (BitDepth::SignedEight, _) => write::<colortype::GrayI8>(sink, image, pixels, |v| v as i8),
        (BitDepth::SignedSixteen, _) => {
            write::<colortype::GrayI16>(sink, image, pixels, |v| v as i16)
        }
        (BitDepth::SignedThirtyTwo, _) => {
            write::<colortype::GrayI32>(sink, image, pixels, |v| v as i32)
        }
    }
    .map_err(Cause::unwritable)
}

fn write<C: colortype::ColorType>(
    sink: impl Write + Seek,
    image: &Image,
    pixels: &Pixels,
    narrow: fn(f64) -> C::Inner,
) -> Result<(), TiffError>
where
    [C::Inner]: TiffValue,
{
    let mut encoder = TiffEncoder::new(sink)?;
    let mut picture = encoder.new_image::<C>(pixels.width, pixels.height)?;
    let mut extras = vec![ExtraSamples::Unspecified; pixels.channels - C::BITS_PER_SAMPLE.len()];
    extras.extend(pixels.has_alpha.then_some(ExtraSamples::UnassociatedAlpha));
    if !extras.is_empty() {
        picture.extra_samples(&extras)?;
    }
    if let Some(nodata) = pixels.nodata {
        let text = if nodata.abs() < 1e16 { nodata.to_string() } else { format!("{nodata:e}") };
        picture.encoder().write_tag(Tag::GdalNodata, &*text.to_lowercase())?;
    }
    if let Some(georeference) = &image.georeference {
        georeference.write(picture.encoder())?;
    }
    picture.write_data(&pixels.values.iter().copied().map(narrow).collect::<Vec<_>>())
}
