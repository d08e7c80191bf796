//! Writing a picture as TIFF, in the layout and with the tags that its own file had.

use std::io::{Seek, Write};

use rayon::prelude::*;
use tiff::encoder::{DirectoryEncoder, Rational, TiffEncoder, TiffKindStandard};
use tiff::tags::{Tag, Type};
use tiff::{Directory, TiffResult};

use super::GDAL_METADATA;
use super::compression::Extent;
use super::directories::{self, tag};
use super::numbers::Numbers;
use super::page::{MASK, MIN_IS_BLACK, MIN_IS_WHITE, RGB};
use crate::raster::items::Item;
use crate::raster::pixels::Pixels;
use crate::raster::profile::{Codec, Colours, Predictor, TiffProfile};
use crate::{BitDepth, Cause, Image};

/// A strip has about this many values.
const STRIP_VALUES: usize = 1 << 16;

type Encoder<'a, W> = DirectoryEncoder<'a, W, TiffKindStandard>;

pub(crate) fn encode(sink: impl Write + Seek, image: &Image, pixels: &Pixels) -> Result<(), Cause> {
    write(sink, image, pixels).map_err(Cause::unwritable)
}

fn write(sink: impl Write + Seek, image: &Image, pixels: &Pixels) -> TiffResult<()> {
    let Image { width, height, depth, ref profile, .. } = *image;
    let colour_bands = pixels.alpha.map_or(pixels.bands, |alpha| alpha.band);
    let plain = || {
        let is_rgb = (3..=4).contains(&colour_bands)
            && (depth.is_photographic() || depth == BitDepth::Float);
        TiffProfile {
            colours: if is_rgb { Colours::Rgb } else { Colours::Grey },
            ..TiffProfile::default()
        }
    };
    let form = profile.tiff.clone().unwrap_or_else(plain);
    let mut encoder = TiffEncoder::new(sink)?;

    let mut page = encoder.image_directory()?;
    let picture = Extent { width, height, bands: pixels.bands };
    write_values(
        &mut page,
        &pixels.values,
        picture,
        Numbers::of_depth(depth, form.predictor),
        &form,
    )?;
    let (photometric, named) = match form.colours {
        Colours::Rgb if colour_bands >= 3 => (RGB, 3),
        Colours::MinIsWhite => (MIN_IS_WHITE, 1),
        _ => (MIN_IS_BLACK, 1),
    };
    page.write_tag(Tag::PhotometricInterpretation, photometric as u16)?;
    let extra = |band| match pixels.alpha.filter(|alpha| alpha.band == band) {
        Some(alpha) => 2 - u16::from(alpha.premultiplied),
        None => 0,
    };
    if pixels.bands > named {
        page.write_tag(Tag::ExtraSamples, &*Vec::from_iter((named..pixels.bands).map(extra)))?;
    }
    write_labels(&mut page, image, &form, pixels.nodata)?;
    page.finish()?;

    if let Some(mask) = &pixels.mask {
        let (mut page, bits) =
            (encoder.image_directory()?, Vec::from_iter(mask.iter().map(|&bit| bit.into())));
        let form =
            TiffProfile { compression: Codec::Deflate, tile: form.tile, ..TiffProfile::default() };
        write_values(&mut page, &bits, Extent { bands: 1, ..picture }, Numbers::BITS, &form)?;
        page.write_tag(Tag::NewSubfileType, directories::MASK as u32)?;
        page.write_tag(Tag::PhotometricInterpretation, MASK as u16)?;
        page.finish()?;
    }
    Ok(())
}

/// The strips or tiles, and the tags that say how to read them.
fn write_values(
    page: &mut Encoder<'_, impl Write + Seek>,
    values: &[f64],
    picture: Extent,
    numbers: Numbers,
    form: &TiffProfile,
) -> TiffResult<()> {
    let bands = if form.planar { 1 } else { picture.bands };
    // A tile's sides are multiples of 16, and one larger than the picture would be mostly padding.
    let side =
        |tile: u16, whole: usize| usize::from(tile).clamp(1, whole.max(1024)).next_multiple_of(16);
    let [width, height] = match form.tile {
        Some([width, height]) => [side(width, picture.width), side(height, picture.height)],
        None => [picture.width, (STRIP_VALUES / (picture.width * bands)).clamp(1, picture.height)],
    };
    let (across, down) = (picture.width.div_ceil(width), picture.height.div_ceil(height));
    let numbers =
        if form.compression.takes_a_predictor() { numbers } else { numbers.unpredicted() };
    let pack = |index: usize| {
        let (band, top, left) =
            (index / (across * down), index / across % down * height, index % across * width);
        let rows = if form.tile.is_some() { height } else { height.min(picture.height - top) };
        let (mut bytes, mut line) = (Vec::new(), Vec::new());
        for row in top..top + rows {
            let stored =
                values.chunks_exact(picture.width * picture.bands).nth(row).unwrap_or_default();
            let pixels = stored.chunks_exact(picture.bands).skip(left).take(width);
            line.clear();
            line.extend(pixels.flat_map(|pixel| &pixel[band..band + bands]));
            line.resize(width * bands, 0.0);
            numbers.write_row(&line, bands, &mut bytes);
        }
        form.compression.pack(bytes, numbers.row_bytes(width * bands))
    };
    let chunks = (0..across * down * picture.bands / bands).into_par_iter().map(pack);
    let (mut offsets, mut lengths) = (Vec::new(), Vec::new());
    for chunk in chunks.collect::<Result<Vec<_>, _>>()? {
        offsets.push(u32::try_from(page.write_data(&*chunk)?)?);
        lengths.push(u32::try_from(chunk.len())?);
    }
    // What follows must start on a word.
    page.write_data(&[0u8][..lengths.iter().fold(0, |odd, length| odd ^ length & 1) as usize])?;

    let sizes = match form.tile {
        Some(_) => vec![(Tag::TileWidth, width), (Tag::TileLength, height)],
        None => vec![(Tag::RowsPerStrip, height)],
    };
    for (tag, size) in [(Tag::ImageWidth, picture.width), (Tag::ImageLength, picture.height)]
        .into_iter()
        .chain(sizes)
    {
        page.write_tag(tag, size as u32)?;
    }
    let lists = match form.tile {
        Some(_) => [Tag::TileOffsets, Tag::TileByteCounts],
        None => [Tag::StripOffsets, Tag::StripByteCounts],
    };
    page.write_tag(lists[0], &*offsets)?;
    page.write_tag(lists[1], &*lengths)?;
    page.write_tag(Tag::SamplesPerPixel, picture.bands as u16)?;
    page.write_tag(Tag::BitsPerSample, &*vec![numbers.bits() as u16; picture.bands])?;
    page.write_tag(Tag::SampleFormat, &*vec![numbers.sample_format(); picture.bands])?;
    page.write_tag(Tag::PlanarConfiguration, 1 + u16::from(form.planar))?;
    page.write_tag(Tag::Compression, form.compression.number())?;
    match numbers.predictor() {
        Predictor::None => Ok(()),
        Predictor::Horizontal => page.write_tag(Tag::Predictor, 2u16),
        Predictor::FloatingPoint => page.write_tag(Tag::Predictor, 3u16),
    }
}

fn write_labels(
    page: &mut Encoder<'_, impl Write + Seek>,
    image: &Image,
    form: &TiffProfile,
    nodata: Option<f64>,
) -> TiffResult<()> {
    if let Some(georeference) = &image.georeference {
        georeference.write(page)?;
    }
    if let Some(resolution) = form.resolution {
        for (tag, [n, d]) in
            [Tag::XResolution, Tag::YResolution].into_iter().zip(resolution.fractions)
        {
            page.write_tag(tag, Rational { n, d })?;
        }
        page.write_tag(Tag::ResolutionUnit, resolution.unit)?;
    }
    let items = &image.profile.items;
    let carried = form.texts.iter().filter(|(number, _)| super::TEXT_TAGS.contains(number));
    let texts = (carried.map(|(number, text)| (tag(*number), text.clone())))
        .chain((!items.is_empty()).then(|| (tag(GDAL_METADATA), Item::xml(items))))
        .chain(nodata.map(|nodata| (Tag::GdalNodata, image.depth.spelled(nodata))));
    for (tag, text) in texts {
        // The encoder's own texts must be ASCII, and GDAL's are UTF-8.
        let entry = page.write_entry_bytes(Type::ASCII, format!("{text}\0").as_bytes())?;
        page.extend_from(&Directory::from_iter([(tag, entry)]));
    }
    Ok(())
}
