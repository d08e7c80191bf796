//! Any supported file as a signal or an image.

use std::path::Path;

use crate::marker::matched_nothing;
use crate::npy::{Array, Precision};
use crate::number::INEXACT;
use crate::raster::{Decoded, photo, sidecars, tiff};
use crate::source::{extension, read_bytes};
use crate::{
    BitDepth, Cause, Error, Image, Message, Missing, ReadOption, SampleOptions, Signal, Table,
};

/// An array no wider than this is more likely a table than an image.
const MOST_LIKELY_COLUMNS: usize = 8;

type Decode = fn(&[u8]) -> Result<Decoded, Cause>;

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
/// picture (`png`, `jpg`, `tif`, `pgm`, `ppm`), by its extension in any letter case. A picture's world file,
/// `.msk` and `.aux.xml` are read with it.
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
        extension => {
            let mut decoded =
                decode(path, extension, options).map_err(|cause| cause.in_file(path))?;
            if extension != "npy" {
                sidecars::apply(path, &mut decoded)?;
            }
            of_file(decoded, extension == "npy", options).map_err(|cause| cause.in_file(path))?
        }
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

fn decode(path: &Path, extension: &str, options: &SampleOptions) -> Result<Decoded, Cause> {
    let decode: Decode = match extension {
        "npy" => |bytes| Array::decode(bytes).map(Decoded::of),
        "png" | "jpg" | "jpeg" | "pgm" | "ppm" | "pnm" => photo::decode,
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
    decode(&read_bytes(path)?)
}

impl SampleFile {
    /// An array in memory, by the rules for an `.npy` file. Its last index runs fastest.
    ///
    /// # Errors
    /// It is neither a signal nor an image, or a value is infinite.
    pub fn of_array(
        shape: Vec<usize>,
        values: Vec<f64>,
        depth: BitDepth,
        missing: Option<f64>,
    ) -> Result<Self, Cause> {
        let precision =
            if depth == BitDepth::Float { Precision::Single } else { Precision::Double };
        image_shape(&shape)?;
        let mut decoded = Decoded::of(Array { shape, values, depth, precision });
        missing.into_iter().for_each(|marker| _ = decoded.apply_marker(marker));
        of_decoded(decoded)
    }
}

/// The height, the width and the channels of an array of this shape. A signal is one row.
fn image_shape(shape: &[usize]) -> Result<[usize; 3], Cause> {
    match *shape {
        [samples] => Ok([1, samples, 1]),
        [height, width] => Ok([height, width, 1]),
        [height, width, channels] if channels <= 4 || channels < height.min(width) => {
            Ok([height, width, channels])
        }
        _ => Err(Cause::unsupported(
            format!("an array of shape {shape:?}"),
            "give N, H×W, or H×W×C with the channels last, and at most 4 of them or fewer than the rows and columns",
        )),
    }
}

/// With the holes that the file and the user name.
fn of_file(
    mut decoded: Decoded,
    is_array: bool,
    options: &SampleOptions,
) -> Result<SampleFile, Cause> {
    if is_array {
        image_shape(&decoded.array.shape)?;
    }
    decoded.apply_declared_holes();
    let marker = options.dialect.missing.as_ref();
    if marker.is_some_and(|marker| !marker.number().is_some_and(|own| decoded.apply_marker(own))) {
        decoded.notes.push(matched_nothing());
    }
    if let [height, width] = decoded.array.shape[..]
        && (2..=MOST_LIKELY_COLUMNS).contains(&height.min(width))
        && height.max(width) > 2 * height.min(width)
    {
        let taken = format!(
            "the {height}×{width} array was taken for an image; if it holds times and values, or \
             channels, save it as CSV and choose them with "
        );
        decoded.notes.push(Message::from(taken).then(ReadOption::Column));
    }
    of_decoded(decoded)
}

fn of_decoded(decoded: Decoded) -> Result<SampleFile, Cause> {
    let Decoded { array, nodata, georeference, profile, notes, .. } = decoded;
    let [height, width, channels] = match array.shape[..] {
        [height, width, channels] => [height, width, channels],
        _ => image_shape(&array.shape)?,
    };
    if let Some(index) = array.values.iter().position(|value| value.is_infinite()) {
        let pixel = index / channels;
        let place = match array.shape.len() {
            1 => format!("sample {index}"),
            _ => format!("the pixel at row {}, column {}", pixel / width, pixel % width),
        };
        return Err(Cause::Infinite { place });
    }
    let is_rounded = |value: &f64| value.abs() >= INEXACT;
    if matches!(array.precision, Precision::Long) && array.values.iter().any(is_rounded) {
        return Err(Cause::unsupported(
            "an array of integers past 2⁵³",
            if array.shape.len() == 1 {
                "save it as CSV or Parquet, which keep them exact"
            } else {
                "subtract an offset, or save it as floats"
            },
        ));
    }
    let Array { shape, mut values, depth, .. } = array;
    if shape.len() == 1 {
        let mut signal = Signal::in_sequence(values);
        signal.notes = notes;
        return Ok(SampleFile::Signal(signal));
    }
    if channels > 1 {
        let mut planes = Vec::with_capacity(values.len());
        for channel in 0..channels {
            planes.extend(values.chunks_exact(channels).map(|pixel| pixel[channel]));
        }
        values = planes;
    }
    let image = Image::new(width, height, channels, depth, values);
    Ok(SampleFile::Image(Image { nodata, georeference, profile, notes, ..image }))
}
