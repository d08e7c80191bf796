//! A Parquet file's columns, by their logical types.

use std::panic::{AssertUnwindSafe, catch_unwind};

use npyz::half::f16;
use parquet::{
    basic::{ConvertedType, LogicalType, TimeUnit, Type},
    column::reader::get_typed_column_reader,
    data_type::{
        BoolType, ByteArray, ByteArrayType, DataType, DoubleType, FixedLenByteArrayType, FloatType,
        Int32Type, Int64Type, Int96Type,
    },
    errors::ParquetError,
    file::reader::{FileReader, SerializedFileReader},
    schema::types::ColumnDescriptor,
};

use super::nanoseconds;
use crate::{
    Cause, Cells, MAX_COLUMNS, Ticks, check_memory,
    number::{Decimal, INEXACT},
    source::check_claim,
    time::stamp::DAY,
};

/// What a cell takes while it is read, beside its text.
const CELL_BYTES: f64 = 64.0;

fn malformed(detail: impl std::fmt::Display) -> Cause {
    Cause::malformed("Parquet", detail)
}

/// Each column with its name.
pub(crate) fn decode(bytes: Vec<u8>) -> Result<Vec<(String, Cells)>, Cause> {
    // The library indexes by what the file claims, and so may panic on a damaged one.
    catch_unwind(AssertUnwindSafe(|| {
        let reader = SerializedFileReader::new(bytes::Bytes::from(bytes)).map_err(malformed)?;
        let (metadata, schema) =
            (reader.metadata(), reader.metadata().file_metadata().schema_descr());
        if schema.num_columns() > MAX_COLUMNS {
            return Err(Cause::TooLarge { what: "columns", limit: MAX_COLUMNS });
        }
        let groups = || metadata.row_groups().iter();
        let rows = groups().fold(0u64, |rows, group| rows.saturating_add(group.num_rows() as u64));
        let cells = check_claim("Parquet", &[rows, schema.num_columns() as u64], u64::MAX)?;
        let unpacked: f64 = groups().map(|group| group.total_byte_size() as f64).sum();
        check_memory(2.0 * unpacked + CELL_BYTES * cells as f64, Vec::new)?;
        let column = |(place, described): (usize, &std::sync::Arc<ColumnDescriptor>)| {
            let cells = Chunks { reader: &reader, place, described }.cells()?;
            Ok((described.path().parts().join("."), cells))
        };
        schema.columns().iter().enumerate().map(column).collect()
    }))
    .unwrap_or_else(|_| Err(malformed("it is damaged")))
}

/// One column, in all the groups of rows.
struct Chunks<'a> {
    reader: &'a dyn FileReader,
    place: usize,
    described: &'a ColumnDescriptor,
}

impl Chunks<'_> {
    /// `None` for each null.
    fn read<T: DataType, V>(&self, convert: impl Fn(T::T) -> V) -> Result<Vec<Option<V>>, Cause> {
        let (mut all, present) = (Vec::new(), self.described.max_def_level());
        let mut read_group = |group| {
            let group = self.reader.get_row_group(group)?;
            let rows = group.metadata().num_rows() as usize;
            let (mut levels, mut values) = (Vec::new(), Vec::new());
            let mut column = get_typed_column_reader::<T>(group.get_column_reader(self.place)?);
            if column.read_records(rows, Some(&mut levels), None, &mut values)?.0 != rows {
                return Err(ParquetError::EOF("a column is shorter than the table".into()));
            }
            levels.resize(rows, present);
            let mut values = values.into_iter().map(&convert);
            all.extend(levels.into_iter().map(|level| (level == present).then(|| values.next())?));
            Ok(())
        };
        (0..self.reader.num_row_groups()).try_for_each(&mut read_group).map_err(malformed)?;
        Ok(all)
    }

    fn bytes<V>(&self, convert: impl Fn(&[u8]) -> V) -> Result<Vec<Option<V>>, Cause> {
        match self.described.physical_type() {
            Type::BYTE_ARRAY => self.read::<ByteArrayType, _>(|own: ByteArray| convert(own.data())),
            _ => self.read::<FixedLenByteArrayType, _>(|own| convert(own.data())),
        }
    }

    fn integers(&self) -> Result<Vec<Option<i128>>, Cause> {
        let is_signed = !matches!(
            self.described.converted_type(),
            ConvertedType::UINT_32 | ConvertedType::UINT_64
        );
        // A decimal's digits are in two's complement, the highest byte first.
        let big_endian = |bytes: &[u8]| {
            let sign = -i128::from(bytes.first().is_some_and(|&first| first >= 128));
            bytes.iter().fold(sign, |value, &byte| value << 8 | i128::from(byte))
        };
        match self.described.physical_type() {
            Type::INT32 => {
                self.read::<Int32Type, _>(|x| if is_signed { x.into() } else { (x as u32).into() })
            }
            Type::INT64 => {
                self.read::<Int64Type, _>(|x| if is_signed { x.into() } else { (x as u64).into() })
            }
            Type::INT96 => self.read::<Int96Type, _>(|time| time.to_nanos().into()),
            _ => self.bytes(big_endian),
        }
    }

    /// If it holds times, the nanoseconds in its unit and what they count.
    fn clock(&self) -> Option<(i128, Ticks<'static>)> {
        let zoned = |is_utc| if is_utc { Ticks::Zoned(&[]) } else { Ticks::Local };
        let [milli, micro] = [TimeUnit::MILLIS, TimeUnit::MICROS].map(|unit| nanoseconds(&unit));
        Some(match (self.described.logical_type_ref(), self.described.converted_type()) {
            (Some(LogicalType::Timestamp(own)), _) => {
                (nanoseconds(&own.unit), zoned(own.is_adjusted_to_u_t_c))
            }
            (Some(LogicalType::Time(own)), _) => (nanoseconds(&own.unit), Ticks::Elapsed),
            (_, ConvertedType::TIMESTAMP_MILLIS) => (milli, zoned(true)),
            (_, ConvertedType::TIMESTAMP_MICROS) => (micro, zoned(true)),
            (_, ConvertedType::TIME_MILLIS) => (milli, Ticks::Elapsed),
            (_, ConvertedType::TIME_MICROS) => (micro, Ticks::Elapsed),
            (_, ConvertedType::DATE) => (DAY, Ticks::Local),
            _ if self.described.physical_type() == Type::INT96 => (1, Ticks::Local),
            _ => return None,
        })
    }

    fn cells(&self) -> Result<Cells, Cause> {
        let refuse = |content: &str| {
            let what = format!("{content}, as in column {:?},", self.described.path().parts()[0]);
            Cause::unsupported(what, "save the table without that column")
        };
        let numbers = |values: Vec<Option<f64>>| {
            Cells::numbers(values.into_iter().map(|value| value.unwrap_or(f64::NAN)).collect())
        };
        let exactly = |values: Vec<Option<i128>>, exponent| {
            let text = |digits| Decimal { digits, exponent }.to_string();
            Cells::written(values.into_iter().map(|value| value.map(text).unwrap_or_default()))
        };
        if self.described.max_rep_level() > 0 {
            return Err(refuse("a list in each cell"));
        }
        if let Some((unit, ticks)) = self.clock() {
            let times: Vec<_> = self.integers()?.into_iter().map(|own| Some(own? * unit)).collect();
            return Ok(Cells::times(&times, ticks));
        }
        Ok(match self.described.physical_type() {
            _ if self.described.converted_type() == ConvertedType::DECIMAL => {
                exactly(self.integers()?, -self.described.type_scale())
            }
            _ if self.described.logical_type_ref() == Some(&LogicalType::Float16) => {
                let half = |bytes: &[u8]| {
                    bytes.try_into().map_or(f64::NAN, |own| f16::from_le_bytes(own).into())
                };
                numbers(self.bytes(half)?)
            }
            Type::DOUBLE => numbers(self.read::<DoubleType, _>(|value| value)?),
            Type::FLOAT => numbers(self.read::<FloatType, _>(f64::from)?),
            Type::BOOLEAN => {
                let words =
                    self.read::<BoolType, _>(|truth| if truth { "True" } else { "False" })?;
                Cells::written(words.into_iter().map(Option::unwrap_or_default))
            }
            Type::INT32 | Type::INT64 | Type::INT96 => match self.integers()? {
                all if all.iter().flatten().any(|whole| whole.abs() as f64 >= INEXACT) => {
                    exactly(all, 0)
                }
                all => numbers(all.into_iter().map(|whole| Some(whole? as f64)).collect()),
            },
            Type::BYTE_ARRAY | Type::FIXED_LEN_BYTE_ARRAY => {
                let texts = self.bytes(|bytes| String::from_utf8(bytes.to_vec()).ok())?;
                let texts = texts.into_iter().map(|text| text.unwrap_or(Some(String::new())));
                Cells::labels(
                    texts.collect::<Option<Vec<_>>>().ok_or_else(|| refuse("binary content"))?,
                )
            }
        })
    }
}
