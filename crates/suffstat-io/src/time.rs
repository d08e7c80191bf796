//! Time columns: numbers, dates and clock times as exact instants.

use std::borrow::Cow;

use jiff::civil::{self, Date, Time};
use jiff::fmt::temporal::Pieces;

use crate::error::excerpt;
use crate::number::{Decimal, DecimalMark, is_missing};
use crate::table::Texts;
use crate::time_shape::{DateFields, is_clock, looks_like_time};
use crate::{Cause, Error, Table};

const EPOCH: Date = civil::date(1970, 1, 1);

/// What one step of 1 in [`TimeAxis::offsets`] means.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum TimeUnit {
    /// The times are numbers, in whatever unit the file uses.
    AsWritten,
    /// The times are dates.
    Days,
    /// The times include a time of day.
    Seconds,
}

/// The times of a signal's samples.
#[derive(Debug, Clone)]
pub struct TimeAxis {
    pub(crate) name: String,
    pub(crate) unit: TimeUnit,
    pub(crate) offsets: Vec<f64>,
    pub(crate) texts: Texts,
}

impl TimeAxis {
    /// The column's name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The unit of the offsets.
    pub fn unit(&self) -> TimeUnit {
        self.unit
    }

    /// Each sample's time after the first: from 0, strictly ascending, and rounded only after the
    /// subtraction.
    pub fn offsets(&self) -> &[f64] {
        &self.offsets
    }

    /// A sample's time as it was written; `None` past the end.
    pub fn text(&self, sample: usize) -> Option<&str> {
        self.texts.get(sample)
    }

    /// Every sample's time as it was written.
    pub fn texts(&self) -> impl ExactSizeIterator<Item = &str> {
        (0..self.offsets.len()).map(|sample| self.text(sample).unwrap_or_default())
    }
}

/// A time column, row by row; `None` where the cell is missing.
pub(crate) struct Instants {
    pub(crate) unit: TimeUnit,
    pub(crate) of_row: Vec<Option<Decimal>>,
}

impl Instants {
    pub(crate) fn read(table: &Table, column: usize) -> Result<Self, Error> {
        let filled = || table.cells_of(column).filter(|cell| !is_missing(cell));
        let parse_all = |unit, parse: &mut dyn FnMut(&str) -> Result<Decimal, &'static str>| {
            let of_row = table.cells_of(column).enumerate().map(|(row, cell)| {
                let instant = (!is_missing(cell)).then(|| parse(cell)).transpose();
                instant.map_err(|problem| time_error(table, row, column, problem))
            });
            Ok(Self { unit, of_row: of_row.collect::<Result<_, Error>>()? })
        };
        if let Some(mark) = compact_dates(table, column) {
            return parse_all(TimeUnit::Days, &mut |cell| {
                mark.parse(cell).and_then(compact_date).map(days).ok_or(UNREADABLE)
            });
        }
        if !table.mostly(column, looks_like_time) {
            let mark = table.decimal_mark(column)?;
            return parse_all(TimeUnit::AsWritten, &mut |cell| {
                mark.plain(cell).and_then(|plain| Decimal::parse(&plain)).ok_or(UNREADABLE)
            });
        }
        if filled().next().is_some_and(is_clock) {
            return parse_all(TimeUnit::Seconds, &mut |cell| {
                Ok(seconds(
                    clock(cell).ok_or(UNREADABLE)?.duration_since(Time::midnight()).as_nanos(),
                ))
            });
        }
        let order = filled().find_map(DayOrder::proved_by);
        let has_clock = filled().any(|cell| cell.contains([':', 'T']));
        let mut zoned = None;
        parse_all(if has_clock { TimeUnit::Seconds } else { TimeUnit::Days }, &mut |cell| {
            let (date, time, offset) = calendar(cell, order)?;
            if *zoned.get_or_insert(offset.is_some()) != offset.is_some() {
                return Err(
                    "differs from the first in having a UTC offset or not; give one in all or none",
                );
            }
            if !has_clock {
                return Ok(days(date));
            }
            let elapsed = date.to_datetime(time).duration_since(EPOCH.into());
            Ok(seconds(elapsed.as_nanos() - i128::from(offset.unwrap_or(0)) * 1_000_000_000))
        })
    }
}

/// The column's decimal mark, if its numbers are YYYYMMDD. Eight-digit counters exist too, but
/// they soon leave the calendar.
fn compact_dates(table: &Table, column: usize) -> Option<DecimalMark> {
    let mark = table
        .cells_of(column)
        .take(1000)
        .find_map(DecimalMark::proved_by)
        .unwrap_or(DecimalMark::Point);
    let (mut filled, mut invalid) = (0, 0);
    for cell in table.cells_of(column).filter(|cell| !is_missing(cell)) {
        let number = mark.parse(cell).filter(|n| n.fract() == 0.0 && (1e7..3e7).contains(n))?;
        filled += 1;
        invalid += usize::from(compact_date(number).is_none());
    }
    (10 * invalid <= filled || table.names()[column].to_lowercase().contains("date"))
        .then_some(mark)
}

fn compact_date(number: f64) -> Option<Date> {
    let digits = number as u32;
    Date::new((digits / 10_000) as i16, (digits / 100 % 100) as i8, (digits % 100) as i8).ok()
}

fn days(date: Date) -> Decimal {
    Decimal { digits: (date.duration_since(EPOCH).as_hours() / 24).into(), exponent: 0 }
}

const UNREADABLE: &str =
    "is not a valid time; write a number, or a date such as 2024-02-29 or 2024-02-29T13:05:00";

pub(crate) fn time_error(table: &Table, row: usize, column: usize, problem: &'static str) -> Error {
    let text = excerpt(table.cell(row, column), 60);
    table.error_at(row, Cause::Time { column: table.names()[column].clone(), text, problem })
}

fn seconds(nanoseconds: i128) -> Decimal {
    match nanoseconds % 1_000_000_000 {
        0 => Decimal { digits: nanoseconds / 1_000_000_000, exponent: 0 },
        _ => Decimal { digits: nanoseconds, exponent: -9 },
    }
}

fn clock(cell: &str) -> Option<Time> {
    let formats = ["%H:%M:%S%.f", "%H:%M", "%I:%M:%S%.f %p", "%I:%M %p"];
    let has_meridiem = cell.ends_with(['M', 'm']);
    formats[if has_meridiem { 2 } else { 0 }..]
        .iter()
        .find_map(|format| Time::strptime(format, cell).ok())
}

/// How to read a date that ends in its year.
#[derive(Clone, Copy)]
enum DayOrder {
    DayFirst,
    MonthFirst,
}

impl DayOrder {
    fn proved_by(cell: &str) -> Option<Self> {
        let [first, second, _] = DateFields::of(cell)?.numbers;
        let exceeds_months = |number: &str| number.parse::<u32>().is_ok_and(|n| n > 12);
        if exceeds_months(first) || cell[first.len()..].starts_with('.') {
            Some(Self::DayFirst)
        } else {
            exceeds_months(second).then_some(Self::MonthFirst)
        }
    }
}

/// The date, the time of day, and any offset from UTC in seconds.
fn calendar(
    cell: &str,
    order: Option<DayOrder>,
) -> Result<(Date, Time, Option<i32>), &'static str> {
    let iso = |text: &str| {
        let pieces = Pieces::parse(text).ok()?;
        let offset = pieces.to_numeric_offset().map(|offset| offset.seconds());
        Some((pieces.date(), pieces.time().unwrap_or_default(), offset))
    };
    if let Some(parsed) = iso(cell) {
        return Ok(parsed);
    }
    let Some(fields) = DateFields::of(cell) else {
        return iso(&format!("{cell}-01")).ok_or(UNREADABLE);
    };
    let [year, month, day] = match (fields.numbers, order) {
        ([year, month, day], _) if year.len() == 4 => [year, month, day],
        ([day, month, year], Some(DayOrder::DayFirst)) if year.len() == 4 => [year, month, day],
        ([month, day, year], Some(DayOrder::MonthFirst)) if year.len() == 4 => [year, month, day],
        _ => return Err("is ambiguous as to day, month and year; write dates as YYYY-MM-DD"),
    };
    let time: Cow<str> = match fields.clock {
        "" => "00:00".into(),
        text => clock(text)
            .map_or_else(|| text.replace("UTC", "Z").replace(' ', ""), |time| time.to_string())
            .into(),
    };
    iso(&format!("{year}-{month:0>2}-{day:0>2}T{time}")).ok_or(UNREADABLE)
}
