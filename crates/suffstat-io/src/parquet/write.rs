//! Columns as a Parquet file, each in the type that holds it.

use std::{io::Write, sync::Arc};

use parquet::{
    basic::{Compression, LogicalType, Repetition, TimeUnit, Type as Physical},
    data_type::{BoolType, ByteArray, ByteArrayType, DataType, DoubleType, Int32Type, Int64Type},
    errors::ParquetError,
    file::{
        properties::WriterProperties,
        writer::{SerializedColumnWriter, SerializedFileWriter},
    },
    schema::types::Type,
};

use super::nanoseconds;
use crate::{
    Cause, Column,
    column::{Content, row_count},
    number::INEXACT,
    time::stamp::{DAY, Stamp},
};

/// `None` is a null.
enum Typed {
    Doubles(Vec<Option<f64>>),
    Integers(Vec<Option<i64>>),
    Truths(Vec<Option<bool>>),
    Dates(Vec<Option<i32>>),
    Instants { ticks: Vec<Option<i64>>, unit: TimeUnit, is_utc: bool },
    Texts(Vec<Option<ByteArray>>),
}

/// Every cell that is not empty, if `read` takes them all.
fn all<T>(cells: &[&str], read: impl Fn(&str) -> Option<T>) -> Option<Vec<Option<T>>> {
    cells
        .iter()
        .map(|cell| if cell.is_empty() { Some(None) } else { read(cell).map(Some) })
        .collect()
}

impl Typed {
    fn of(content: &Content<'_>) -> Self {
        let present = |value: &f64| Some(*value).filter(|value| !value.is_nan());
        let texts =
            |cells: &[&str]| Self::Texts(all(cells, |cell| Some(cell.into())).unwrap_or_default());
        match content {
            Content::Wholes(values) if !values.iter().any(|value| value.abs() >= INEXACT) => {
                Self::Integers(values.iter().map(|value| Some(present(value)? as i64)).collect())
            }
            Content::Numbers(values) | Content::Fractions(values) | Content::Wholes(values) => {
                Self::Doubles(values.iter().map(present).collect())
            }
            Content::Text(cells) => texts(cells),
            Content::Written(cells) => Self::of_written(cells).unwrap_or_else(|| texts(cells)),
        }
    }

    /// A number counts only if it gives its cell back, so that `007` stays text.
    fn of_written(cells: &[&str]) -> Option<Self> {
        let integer =
            |cell: &str| cell.parse().ok().filter(|whole: &i64| whole.to_string() == cell);
        let double = |cell: &str| {
            let plain = if cell.contains('.') {
                cell.trim_end_matches('0').trim_end_matches('.')
            } else {
                cell
            };
            cell.parse().ok().filter(|value: &f64| value.is_finite() && value.to_string() == plain)
        };
        let truth =
            |cell: &str| ["False", "True"].iter().position(|word| cell == *word).map(|at| at == 1);
        (all(cells, integer).map(Self::Integers))
            .or_else(|| all(cells, double).map(Self::Doubles))
            .or_else(|| all(cells, truth).map(Self::Truths))
            .or_else(|| Self::of_times(cells))
    }

    fn of_times(cells: &[&str]) -> Option<Self> {
        let first = Stamp::parse(cells.iter().find(|cell| !cell.is_empty())?)?;
        let is_utc = first.zone.is_some();
        let times = all(cells, |cell| {
            Stamp::parse(cell).filter(|own| own.zone.is_some() == is_utc)?.instant()
        })?;
        let in_unit = |unit: i128| -> Option<Vec<Option<i64>>> {
            let tick = |time: i128| i64::try_from(time / unit).ok().filter(|_| time % unit == 0);
            times.iter().map(|time| time.map_or(Some(None), |time| tick(time).map(Some))).collect()
        };
        if let Some(days) = in_unit(DAY).filter(|_| first.clock.is_none()) {
            return Some(Self::Dates(days.into_iter().map(|day| Some(day? as i32)).collect()));
        }
        [TimeUnit::MICROS, TimeUnit::NANOS].into_iter().find_map(|unit| {
            Some(Self::Instants { ticks: in_unit(nanoseconds(&unit))?, unit, is_utc })
        })
    }

    fn field(&self, name: &str) -> Result<Type, ParquetError> {
        let (physical, logical) = match *self {
            Self::Doubles(_) => (Physical::DOUBLE, None),
            Self::Integers(_) => (Physical::INT64, None),
            Self::Truths(_) => (Physical::BOOLEAN, None),
            Self::Dates(_) => (Physical::INT32, Some(LogicalType::Date)),
            Self::Instants { unit, is_utc, .. } => {
                (Physical::INT64, Some(LogicalType::timestamp(is_utc, unit)))
            }
            Self::Texts(_) => (Physical::BYTE_ARRAY, Some(LogicalType::String)),
        };
        let field = Type::primitive_type_builder(name, physical).with_logical_type(logical);
        field.with_repetition(Repetition::OPTIONAL).build()
    }

    fn write(self, column: &mut SerializedColumnWriter<'_>) -> Result<usize, ParquetError> {
        fn write<T: DataType>(
            column: &mut SerializedColumnWriter<'_>,
            cells: Vec<Option<T::T>>,
        ) -> Result<usize, ParquetError> {
            let levels: Vec<i16> = cells.iter().map(|cell| cell.is_some().into()).collect();
            let values: Vec<T::T> = cells.into_iter().flatten().collect();
            column.typed::<T>().write_batch(&values, Some(&levels), None)
        }
        match self {
            Self::Doubles(cells) => write::<DoubleType>(column, cells),
            Self::Integers(cells) | Self::Instants { ticks: cells, .. } => {
                write::<Int64Type>(column, cells)
            }
            Self::Truths(cells) => write::<BoolType>(column, cells),
            Self::Dates(cells) => write::<Int32Type>(column, cells),
            Self::Texts(cells) => write::<ByteArrayType>(column, cells),
        }
    }
}

pub(crate) fn encode(sink: impl Write + Send, columns: &[Column]) -> Result<(), Cause> {
    row_count(columns)?;
    let typed: Vec<Typed> = columns.iter().map(|column| Typed::of(&column.content)).collect();
    let write = || {
        let fields =
            columns.iter().zip(&typed).map(|(column, own)| own.field(column.name).map(Arc::new));
        let schema =
            Type::group_type_builder("schema").with_fields(fields.collect::<Result<_, _>>()?);
        let properties = WriterProperties::builder().set_compression(Compression::SNAPPY).build();
        let mut file =
            SerializedFileWriter::new(sink, Arc::new(schema.build()?), Arc::new(properties))?;
        let mut group = file.next_row_group()?;
        for cells in typed {
            let Some(mut column) = group.next_column()? else { break };
            cells.write(&mut column)?;
            column.close()?;
        }
        group.close()?;
        file.close().map(drop)
    };
    write().map_err(Cause::unwritable)
}
