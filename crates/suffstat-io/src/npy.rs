//! NumPy arrays, which are also the form that pictures are decoded into.

use std::io::{self, Write};
use std::path::Path;

use npyz::{DType, NpyFile, Order, TypeChar, WriteOptions, WriterBuilder};

use crate::source::{check_claim, read_bytes};
use crate::{BitDepth, Cause, Error, check_memory};

/// Values in C order: the last index runs fastest.
pub(crate) struct Array {
    pub(crate) shape: Vec<usize>,
    pub(crate) values: Vec<f64>,
    pub(crate) depth: BitDepth,
    pub(crate) precision: Precision,
}

/// Reads an `.npy` file of any shape, and returns that shape and the values, the last index running fastest.
///
/// # Errors
/// If the file is unreadable, damaged or over a size limit, or does not hold numbers.
pub fn read_array(path: impl AsRef<Path>) -> Result<(Vec<usize>, Vec<f64>), Error> {
    let array = read_bytes(path.as_ref()).and_then(|bytes| Array::decode(&bytes));
    array.map(|array| (array.shape, array.values)).map_err(|cause| cause.in_file(path.as_ref()))
}

/// The floating-point type that a file stored, which rounds a marker such as -9999.9.
#[derive(Clone, Copy)]
pub(crate) enum Precision {
    Half,
    Single,
    /// Also for shorter integers.
    Double,
    /// Integers of 64 bits, of which the largest were rounded.
    Long,
}

impl Precision {
    /// A number beyond the type's range is left as it is.
    pub(crate) fn round(self, value: f64) -> f64 {
        let rounded = match self {
            Self::Half => npyz::half::f16::from_f64(value).into(),
            Self::Single => f64::from(value as f32),
            Self::Double | Self::Long => value,
        };
        if rounded.is_finite() { rounded } else { value }
    }
}

/// Refuses to decode `count` values if the system would not grant the memory.
pub(crate) fn check_room(count: usize) -> Result<(), Cause> {
    // The values as `f64`, and a copy in another order.
    Ok(check_memory(16.0 * count as f64, Vec::new)?)
}

impl Array {
    pub(crate) fn decode(bytes: &[u8]) -> Result<Self, Cause> {
        check_header(bytes)?;
        let mut data = bytes;
        let header = npyz::NpyHeader::from_reader(&mut data).map_err(malformed)?;
        let DType::Plain(element) = header.dtype() else { return Err(not_numbers("records")) };
        let (kind, size) = (element.type_char(), element.size_field());
        let widen: fn(NpyFile<&[u8]>) -> io::Result<Vec<f64>> = match (kind, size) {
            (TypeChar::Float, 8) => |file| widen(file, |v: f64| v),
            (TypeChar::Float, 4) => |file| widen::<f32>(file, f64::from),
            (TypeChar::Float, 2) => |file| widen::<npyz::half::f16>(file, f64::from),
            (TypeChar::Int, 8) => |file| widen(file, |v: i64| v as f64),
            (TypeChar::Int, 4) => |file| widen::<i32>(file, f64::from),
            (TypeChar::Int, 2) => |file| widen::<i16>(file, f64::from),
            (TypeChar::Int, 1) => |file| widen::<i8>(file, f64::from),
            (TypeChar::Uint, 8) => |file| widen(file, |v: u64| v as f64),
            (TypeChar::Uint, 4) => |file| widen::<u32>(file, f64::from),
            (TypeChar::Uint, 2) => |file| widen::<u16>(file, f64::from),
            (TypeChar::Uint, 1) => |file| widen::<u8>(file, f64::from),
            (TypeChar::Bool, 1) => |file| widen::<bool>(file, f64::from),
            _ => return Err(not_numbers(&format!("type {element}"))),
        };
        check_room(check_claim("NPY", header.shape(), data.len() as u64 / size)?)?;
        let shape: Vec<_> = header.shape().iter().map(|&side| side as usize).collect();
        let order = header.order();
        let mut values = widen(NpyFile::with_header(header, data)).map_err(malformed)?;
        if order == Order::Fortran {
            values = to_c_order(&values, &shape);
        }
        let letter = kind.to_str().chars().next().unwrap_or_default();
        let depth = BitDepth::holding(letter, 8 * size as u32);
        let precision = match (kind, size) {
            (TypeChar::Float, 2) => Precision::Half,
            (TypeChar::Float, 4) => Precision::Single,
            (TypeChar::Int | TypeChar::Uint, 8) => Precision::Long,
            _ => Precision::Double,
        };
        Ok(Self { shape, values, depth, precision })
    }
}

fn malformed(detail: impl std::fmt::Display) -> Cause {
    Cause::malformed("NPY", detail)
}

fn not_numbers(content: &str) -> Cause {
    Cause::unsupported(format!("an array of {content}"), "save it with astype(float)")
}

/// npyz allocates the header's stated length, recurses into its brackets, and multiplies its
/// shape, all unchecked.
fn check_header(bytes: &[u8]) -> Result<(), Cause> {
    let (length, rest) = match bytes.strip_prefix(b"\x93NUMPY") {
        Some([1, _, a, b, rest @ ..]) => (u32::from_le_bytes([*a, *b, 0, 0]), rest),
        Some([_, _, a, b, c, d, rest @ ..]) => (u32::from_le_bytes([*a, *b, *c, *d]), rest),
        _ => return Err(malformed("it does not start as one")),
    };
    let header = rest.get(..length as usize).ok_or_else(|| malformed("the header is cut short"))?;
    if header.iter().filter(|byte| b"([{".contains(byte)).count() > 3 {
        return Err(not_numbers("records"));
    }
    let header = String::from_utf8_lossy(header);
    let mut numbers =
        header.split(|c: char| !c.is_ascii_digit()).filter(|digits| !digits.is_empty());
    match numbers
        .try_fold(1u64, |product, digits| product.checked_mul(digits.parse::<u64>().ok()?.max(1)))
    {
        Some(_) => Ok(()),
        None => Err(malformed("the header claims more than the file holds")),
    }
}

fn widen<T: npyz::Deserialize>(
    file: NpyFile<&[u8]>,
    convert: impl Fn(T) -> f64,
) -> io::Result<Vec<f64>> {
    let mut values = Vec::with_capacity(file.len() as usize);
    for value in file.data::<T>().map_err(io::Error::other)? {
        values.push(convert(value?));
    }
    Ok(values)
}

/// From the order in which the first index runs fastest.
fn to_c_order(values: &[f64], shape: &[usize]) -> Vec<f64> {
    let source = |mut index: usize| {
        shape.iter().rev().fold(0, |source, &side| {
            let coordinate = index % side;
            index /= side;
            source * side + coordinate
        })
    };
    (0..values.len()).map(|index| values[source(index)]).collect()
}

pub(crate) fn encode(sink: impl Write, shape: &[usize], values: &[f64]) -> Result<(), Cause> {
    if shape.iter().try_fold(1usize, |count, &side| count.checked_mul(side)) != Some(values.len()) {
        return Err(Cause::unwritable(format_args!(
            "{} values do not fill the shape {shape:?}",
            values.len()
        )));
    }
    let shape: Vec<_> = shape.iter().map(|&side| side as u64).collect();
    let mut writer =
        WriteOptions::<f64>::new().default_dtype().shape(&shape).writer(sink).begin_nd()?;
    writer.extend(values.iter().copied())?;
    Ok(writer.finish()?)
}
