//! Any supported file as a signal or an image.

use std::path::Path;

use crate::marker::{marks, matched_nothing};
use crate::npy::{Array, Precision};
use crate::number::INEXACT;
use crate::source::{extension, read_bytes};
use crate::tiff::Metadata;
use crate::{
    Cause, Error, Image, Message, Missing, ReadOption, SampleOptions, Signal, Table, raster, tiff,
};

/// An array no wider than this is more likely a table than an image.
const MOST_LIKELY_COLUMNS: usize = 8;

type Decode = fn(&[u8]) -> Result<(Array, Metadata), Cause>;

/// What a file holds.
#[derive(Debug, Clone)]
#[allow(clippy::large_enum_variant, reason = "there is one per file")]
pub enum SampleFile {
    /// From a table or a 1-D array.
    Signal(Signal),
    /// From a picture, or an array of height × width or height × width × channels.
    Image(Image),
}

/// Reads a table (`csv`, `tsv`, `txt`, `dat`, `parquet`, or `-` for standard input), an array (`npy`) or a
/// picture (`png`, `jpg`, `tif`, `pgm`, `ppm`), by its extension in any letter case.
///
/// # Errors
/// If the file is unreadable, damaged, ambiguous or over a size limit; if a value is infinite or
/// all are missing; or if columns are named for a file that is not a table.
pub fn read_samples(path: impl AsRef<Path>, options: &SampleOptions) -> Result<SampleFile, Error> {
    let path = path.as_ref();
    let samples = match extension(path).as_str() {
        "csv" | "tsv" | "txt" | "dat" | "tab" | "log" | "lvm" | "parquet" | "" => {
            SampleFile::Signal(Signal::of_table(
                &Table::read_with(path, &options.dialect)?,
                options,
            )?)
        }
        extension => read_binary(path, extension, options).map_err(|cause| cause.in_file(path))?,
    };
    let values = match &samples {
        SampleFile::Signal(signal) => signal.values(),
        SampleFile::Image(image) => &image.values,
    };
    if values.iter().all(|value| value.is_nan()) {
        return Err(Cause::AllMissing.in_file(path));
    }
    Ok(samples)
}

fn read_binary(path: &Path, extension: &str, options: &SampleOptions) -> Result<SampleFile, Cause> {
    let decode: Decode = match extension {
        "npy" => |bytes| Ok((Array::decode(bytes)?, Metadata::default())),
        "png" | "jpg" | "jpeg" | "pgm" | "ppm" | "pnm" => raster::decode,
        "tif" | "tiff" => tiff::decode,
        _ => {
            return Err(Cause::Extension {
                supported: ".csv, .tsv, .txt, .dat, .parquet, .npy, .png, .jpg, .tif, .pgm or .ppm",
            });
        }
    };
    if !options.columns.is_empty() || options.time.is_some() {
        return Err(Cause::ColumnsOfArray);
    }
    if let Some(Missing::InColumn(..) | Missing::Several(_)) = options.dialect.missing {
        return Err(Cause::unsupported(
            "more than one marker of a hole outside a table",
            "give one number",
        ));
    }
    let (mut array, Metadata { nodata, georeference, mut notes }) = decode(&read_bytes(path)?)?;
    let (height, width, channels) = match array.shape[..] {
        [samples] => (1, samples, 1),
        [height, width] => (height, width, 1),
        [height, width, channels @ 1..=4] => (height, width, channels),
        _ => {
            let what = format!("an array of shape {:?}", array.shape);
            return Err(Cause::unsupported(what, "give N, H×W, or H×W×C with at most 4 channels"));
        }
    };
    let matched = options.dialect.missing.as_ref().map(|marker| {
        let Some(missing) = marker.number() else { return false };
        let precision = array.precision;
        array.punch_holes(missing, channels)
            || nodata.is_some_and(|nodata| marks(precision.round(missing), precision.round(nodata)))
    });
    if matched == Some(false) {
        notes.push(matched_nothing());
    }
    if let Some(index) = array.values.iter().position(|value| value.is_infinite()) {
        let pixel = index / channels;
        let place = match array.shape.len() {
            1 => format!("sample {index}"),
            _ => format!("the pixel at row {}, column {}", pixel / width, pixel % width),
        };
        return Err(Cause::Infinite { place });
    }
    let is_rounded = |value: &f64| value.abs() >= INEXACT;
    if matches!(array.precision, Precision::Long)
        && array.shape.len() == 1
        && array.values.iter().any(is_rounded)
    {
        return Err(Cause::unsupported(
            "an array of integers past 2⁵³",
            "save it as CSV or Parquet, which keep them exact",
        ));
    }
    let Array { shape, mut values, depth, .. } = array;
    if shape.len() == 1 {
        let mut signal = Signal::in_sequence(values);
        signal.notes = notes;
        return Ok(SampleFile::Signal(signal));
    }
    let (short, long) = (height.min(width), height.max(width));
    if extension == "npy"
        && shape.len() == 2
        && (2..=MOST_LIKELY_COLUMNS).contains(&short)
        && long > 2 * short
    {
        let taken = format!(
            "the {height}×{width} array was taken for an image; if it holds times and values, or \
             channels, save it as CSV and choose them with "
        );
        notes.push(Message::from(taken).then(ReadOption::Column));
    }
    if channels > 1 {
        let mut planes = Vec::with_capacity(values.len());
        for channel in 0..channels {
            planes.extend(values.chunks_exact(channels).map(|pixel| pixel[channel]));
        }
        values = planes;
    }
    let image = Image::new(width, height, channels, depth, values);
    Ok(SampleFile::Image(Image { nodata, georeference, notes, ..image }))
}
