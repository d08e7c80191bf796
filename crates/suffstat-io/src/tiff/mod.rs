//! TIFF and GeoTIFF pictures.
//!
//! The `tiff` crate reads the directories and writes files. Its pixel reader inverts MinIsWhite,
//! drops unnamed bands, and fails on masks, absent tiles and some LZW tiles, so [`page`] reads those.

mod compression;
mod directories;
mod georeference;
mod numbers;
mod page;
mod write;

use tiff::TiffError;
use tiff::tags::Tag;

use self::directories::{Pages, Tags, TiffFile, tag};
use self::page::Page;
pub(crate) use self::write::encode;
use crate::marker::marks;
use crate::npy::Array;
use crate::{Cause, Georeference, Message};

const GDAL_METADATA: u16 = 42112;

/// What a file says of its pixels, beyond their values.
#[derive(Default)]
pub(crate) struct Metadata {
    pub(crate) nodata: Option<f64>,
    pub(crate) georeference: Option<Georeference>,
    pub(crate) notes: Vec<Message>,
}

fn malformed(detail: impl std::fmt::Display) -> Cause {
    Cause::malformed("TIFF", detail)
}

fn unreadable(error: TiffError) -> Cause {
    match error {
        TiffError::UnsupportedError(error) => unsupported(format!("this kind of TIFF ({error})")),
        error => malformed(error),
    }
}

fn unsupported(what: impl Into<String>) -> Cause {
    Cause::unsupported(what, "save one grey or RGB picture")
}

/// Height × width × bands, upright, with NaN in the holes.
pub(crate) fn decode(bytes: &[u8]) -> Result<(Array, Metadata), Cause> {
    let mut file = TiffFile::open(bytes)?;
    let Pages { picture, mask } = file.pages()?;
    let mask = mask.map(|mask| Page::of(&mut file.tags(&mask))).transpose()?;
    let tags = &mut file.tags(&picture);
    let page = Page::of(tags)?;
    let mut array = page.read(bytes)?;
    let (nodata, georeference) = (nodata(tags)?, Georeference::of(tags)?);
    let mut notes = Vec::new();

    if let (absent @ 1.., None) = (page.absent_chunks(), nodata) {
        notes.push(format!("{absent} tile(s) or strip(s) are absent, and were read as holes"));
    }
    if let Some(mask) = mask {
        apply_mask(&mut array, &mask.read(bytes)?)?;
    }
    apply_extra_samples(&mut array, &page, tags, &mut notes)?;
    if let Some(nodata) = nodata {
        // Pure red is no hole in a photograph whose nodata is 0; a band of -9999 is one.
        if page.is_colour() && array.depth.is_photographic() {
            array.punch_holes(nodata, array.shape[2]);
        } else {
            let nodata = array.precision.round(nodata);
            array
                .values
                .iter_mut()
                .filter(|value| marks(nodata, **value))
                .for_each(|value| *value = f64::NAN);
        }
    }
    match tags.number(Tag::Orientation)? {
        Some(2..=8) if georeference.is_some() => notes.push(
            "the orientation tag was passed over, as the georeferencing places the pixels".into(),
        ),
        Some(orientation @ 2..=8) => turn_upright(&mut array, orientation),
        _ => {}
    }
    if is_scaled(&tags.text(tag(GDAL_METADATA))?) {
        notes.push("the values are as stored; the file's scale and offset were not applied, and no output has them".into());
    }
    let notes = notes.into_iter().map(Message::from).collect();
    Ok((array, Metadata { nodata, georeference, notes }))
}

fn nodata(tags: &mut Tags) -> Result<Option<f64>, Cause> {
    match tags.text(Tag::GdalNodata)?.trim().to_lowercase().replace(',', ".").as_str() {
        "" | "none" => Ok(None),
        // As Windows prints them.
        "1.#qnan" | "-1.#qnan" | "-1.#ind" | "-nan(ind)" => Ok(Some(f64::NAN)),
        "1.#inf" => Ok(Some(f64::INFINITY)),
        "-1.#inf" => Ok(Some(f64::NEG_INFINITY)),
        text => text.parse().map(Some).map_err(|_| malformed("its nodata tag is not a number")),
    }
}

/// Whether GDAL's metadata gives a band a scale other than 1 or an offset other than 0.
fn is_scaled(metadata: &str) -> bool {
    [("role=\"scale\">", 1.0), ("role=\"offset\">", 0.0)].into_iter().any(|(item, neutral)| {
        let mut values = metadata.split(item).skip(1).filter_map(|rest| rest.split('<').next());
        values.any(|value| value.parse() != Ok(neutral))
    })
}

fn apply_mask(array: &mut Array, mask: &Array) -> Result<(), Cause> {
    if mask.shape[..2] != array.shape[..2] {
        return Err(unsupported("a TIFF whose mask has another size"));
    }
    let pixels = array.values.chunks_exact_mut(array.shape[2]);
    for (pixel, shown) in pixels.zip(mask.values.chunks_exact(mask.shape[2])) {
        if shown.iter().any(|&bit| bit == 0.0 || bit.is_nan()) {
            pixel.fill(f64::NAN);
        }
    }
    Ok(())
}

/// A band is transparency only if the file says so. Every other band is data.
fn apply_extra_samples(
    array: &mut Array,
    page: &Page,
    tags: &mut Tags,
    notes: &mut Vec<String>,
) -> Result<(), Cause> {
    let (extras, bands) = (tags.numbers(Tag::ExtraSamples)?, array.shape[2]);
    if extras.len() >= bands {
        return Err(malformed("all its bands are extra ones"));
    }
    if page.is_colour() && bands == 4 && extras.is_empty() {
        notes.push("the fourth band is not marked as alpha, and was read as a channel".into());
    }
    let bands_from_last = (0..bands).rev().zip(extras.iter().rev());
    for (band, _) in bands_from_last.filter(|(_, kind)| matches!(kind, 1 | 2)) {
        if array.apply_alpha(band) {
            notes.push(format!(
                "band {} is marked as alpha, so its zeros are holes and its other values were \
                 dropped; if it is data, save it unmarked (ALPHA=UNSPECIFIED in GDAL)",
                band + 1
            ));
        }
    }
    Ok(())
}

/// Orientations 5 to 8 store the picture's columns as rows (TIFF 6.0, section 8).
fn turn_upright(array: &mut Array, orientation: u64) {
    let [rows, columns, bands] = [0, 1, 2].map(|axis| array.shape[axis]);
    let is_transposed = orientation >= 5;
    let (height, width) = if is_transposed { (columns, rows) } else { (rows, columns) };
    let mut upright = Vec::with_capacity(array.values.len());
    for (y, x) in (0..height).flat_map(|y| (0..width).map(move |x| (y, x))) {
        let (row, column) = if is_transposed { (x, y) } else { (y, x) };
        let row = if matches!(orientation, 3 | 4 | 6 | 7) { rows - 1 - row } else { row };
        let column =
            if matches!(orientation, 2 | 3 | 7 | 8) { columns - 1 - column } else { column };
        upright.extend_from_slice(&array.values[(row * columns + column) * bands..][..bands]);
    }
    (array.shape, array.values) = (vec![height, width, bands], upright);
}
