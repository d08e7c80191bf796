//! TIFF and GeoTIFF pictures.
//!
//! The `tiff` crate reads and writes the directories. Its pixel reader inverts MinIsWhite,
//! drops unnamed bands, and fails on masks, absent tiles and some LZW tiles, so [`page`] reads those. Its
//! pixel writer takes only a few types, and no tiles or ZSTD.

mod compression;
mod directories;
mod geotags;
mod numbers;
mod page;
mod write;

use tiff::TiffError;
use tiff::tags::Tag;

use self::directories::{Pages, Tags, TiffFile, tag};
use self::page::Page;
pub(crate) use self::write::encode;
use super::items::{Item, NODATA_VALUES};
use super::profile::{Alpha, Resolution, TiffProfile};
use super::{Decoded, Georeference};
use crate::npy::Array;
use crate::{Cause, Message};

const GDAL_METADATA: u16 = 42112;
/// The document's name, its description, the make and model of a camera, the software, date, artist, computer and copyright.
const TEXT_TAGS: [u16; 9] = [269, 270, 271, 272, 305, 306, 315, 316, 33432];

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

/// Upright, with NaN where it is masked or absent.
pub(crate) fn decode(bytes: &[u8]) -> Result<Decoded, Cause> {
    let mut file = TiffFile::open(bytes)?;
    let Pages { picture, mask } = file.pages()?;
    let mask = mask.map(|mask| Page::of(&mut file.tags(&mask))).transpose()?;
    let tags = &mut file.tags(&picture);
    let page = Page::of(tags)?;
    let mut decoded = Decoded::of(page.read(bytes)?);
    decoded.nodata = parse_nodata(&tags.text(Tag::GdalNodata)?)?;
    decoded.georeference = Georeference::of(tags)?;
    if let Some(mask) = mask {
        decoded.apply_mask(&mask.read(bytes)?)?;
    }
    let mut notes = Vec::new();
    decoded.profile.alpha = alpha(&page, tags, decoded.array.shape[2], &mut notes)?;
    decoded.profile.tiff = Some(profile(&page, tags)?);
    decoded.profile.items = Item::parse_all(&tags.utf8(tag(GDAL_METADATA))?)
        .map_err(|error| malformed(format_args!("its GDAL metadata: {error}")))?;
    if let Some(item) = decoded.profile.items.iter().find(|item| item.name == NODATA_VALUES) {
        let mut markers = item.value.split_whitespace();
        let shared = markers.next().filter(|first| markers.all(|other| other == *first));
        decoded.nodata = parse_nodata(shared.ok_or_else(super::decoded::differing_nodata)?)?;
    }
    if let (absent @ 1.., None) = (page.absent_chunks(), decoded.nodata) {
        notes.push(format!("{absent} tile(s) or strip(s) are absent, and were read as holes"));
    }
    if page.is_lossy() {
        notes.push("errors are measured against our decoding of its JPEG data, from which others may differ at \
             sharp edges of colour; a TIFF output has Deflate, which changes no value".into());
    }
    match tags.number(Tag::Orientation)? {
        Some(2..=8) if decoded.georeference.is_some() => notes.push(
            "the orientation tag was passed over, as the georeferencing places the pixels".into(),
        ),
        Some(orientation @ 2..=8) => {
            turn_upright(&mut decoded.array, orientation);
            decoded.is_turned = true;
        }
        _ => {}
    }
    Ok(Decoded { notes: notes.into_iter().map(Message::from).collect(), ..decoded })
}

pub(super) fn parse_nodata(text: &str) -> Result<Option<f64>, Cause> {
    match text.trim().to_lowercase().replace(',', ".").as_str() {
        "" | "none" => Ok(None),
        // As Windows prints them.
        "1.#qnan" | "-1.#qnan" | "-1.#ind" | "-nan(ind)" => Ok(Some(f64::NAN)),
        "1.#inf" => Ok(Some(f64::INFINITY)),
        "-1.#inf" => Ok(Some(f64::NEG_INFINITY)),
        text => text.parse().map(Some).map_err(|_| malformed("its nodata tag is not a number")),
    }
}

fn profile(page: &Page, tags: &mut Tags) -> Result<TiffProfile, Cause> {
    let mut texts = Vec::new();
    for number in TEXT_TAGS {
        texts.extend(Some((number, tags.utf8(tag(number))?)).filter(|own| !own.1.is_empty()));
    }
    let fractions = tags.fraction(Tag::XResolution).zip(tags.fraction(Tag::YResolution));
    let unit =
        tags.number(Tag::ResolutionUnit)?.filter(|unit| (1..=3).contains(unit)).unwrap_or(2) as u16;
    let resolution = fractions.map(|both| Resolution { fractions: both.into(), unit });
    Ok(TiffProfile { texts, resolution, ..page.profile() })
}

/// A band is transparency only if the file says so. Every other band is data.
fn alpha(
    page: &Page,
    tags: &mut Tags,
    bands: usize,
    notes: &mut Vec<String>,
) -> Result<Option<Alpha>, Cause> {
    let extras = tags.numbers(Tag::ExtraSamples)?;
    if extras.len() >= bands {
        return Err(malformed("all its bands are extra ones"));
    }
    if page.is_colour() && bands == 4 && extras.is_empty() {
        notes.push("the fourth band is not marked as alpha, and was read as a channel".into());
    }
    let found = (bands - extras.len()..).zip(extras).find(|(_, kind)| matches!(kind, 1 | 2));
    Ok(found.map(|(band, kind)| Alpha { band, level: None, premultiplied: kind == 1 }))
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
