//! The cells that make up each row's time, in one column or several.

use std::{borrow::Cow, ops::Range};

use super::packing::Packing;
use crate::{
    Cause, Error, Table,
    error::excerpt,
    number::{is_digits, is_missing},
    table::{Sampling, is_called, mentions_time},
    time::{
        date::WrittenDate,
        stamp::{Clock, Stamp, is_clock, looks_like_time},
        zone::Zone,
    },
};

/// The names of columns that each hold one field of a time, from the year down.
const FIELD_NAMES: [&[&str]; 6] = [
    &["year", "yr", "yyyy", "yy"],
    &["month", "mon", "mo", "mm"],
    &["day", "dy", "dd"],
    &["hour", "hr", "hh"],
    &["minute", "min", "mn", "mm"],
    &["second", "sec", "ss"],
];

/// A column is in a format if one of so many rows at its top is.
const TRIED_ROWS: usize = 100;

/// A table's times: one column, a date beside a time of day, or a column for each field.
#[derive(Debug, Clone)]
pub struct TimeCells<'a> {
    pub(crate) table: &'a Table,
    pub(crate) form: TimeForm,
}

/// Where and how a table writes its times. It holds for all the rows, whichever of them it was found from.
#[derive(Debug, Clone)]
pub(crate) struct TimeForm {
    pub(crate) columns: Range<usize>,
    spread: Spread,
    /// Whether the last column is AM and PM, or a zone.
    has_suffix: bool,
    /// How to read a cell of bare digits, if that is a time.
    pub(super) packing: Option<Packing>,
    /// Whether the times are dates or clock readings, and not plain numbers.
    pub(crate) are_stamps: bool,
}

#[derive(Debug, Clone, Copy)]
enum Spread {
    Whole,
    /// A clock without colons has lost any leading zeros of its `digits`.
    DateAndClock {
        date: usize,
        clock: usize,
        digits: usize,
    },
    DateAndHour,
    Fields,
    /// Joined by spaces, as the dialect's format has them.
    Joined,
    /// The heading gives them. Any column numbers the samples.
    Sampled(Sampling),
}

impl Table {
    /// The times that `column` is a part of, if it holds dates or clock readings.
    pub fn times(&self, column: usize) -> Option<TimeCells<'_>> {
        (column < self.names().len() && holds_stamps(self, column))
            .then(|| TimeCells::around(self, column))
    }

    /// A column that has to hold times, so that reading it names the first cell that is none. `None` if it
    /// has no text.
    pub fn required_times(&self, column: usize) -> Option<TimeCells<'_>> {
        self.text(0, column)?;
        self.times(column).or_else(|| TimeCells::alone(self, column))
    }
}

impl<'a> TimeCells<'a> {
    /// The times of the one column `column`, whatever it holds; `None` if there is no such column.
    pub(crate) fn alone(table: &'a Table, column: usize) -> Option<Self> {
        (column < table.names().len())
            .then(|| Self::spread(table, column..column + 1, Spread::Whole, false))
    }

    /// The times that the heading gives to the rows, which may be numbered in a column.
    pub(crate) fn sampled(table: &'a Table, counter: Option<usize>) -> Option<Self> {
        let columns = counter.map_or(0..0, |column| column..column + 1);
        let spread = Spread::Sampled(table.sampling?);
        let form =
            TimeForm { columns, spread, has_suffix: false, packing: None, are_stamps: false };
        Some(Self { table, form })
    }

    /// The times in the dialect's format that start in `column`.
    pub(crate) fn formatted(table: &'a Table, column: usize) -> Option<Self> {
        let format = table.dialect.time_format.as_deref()?;
        let widest = format.split_whitespace().count().min(table.names().len() - column);
        let mut spans = (1..=widest)
            .map(|width| Self::spread(table, column..column + width, Spread::Joined, false));
        spans.find(|cells| {
            let mut texts = (0..table.row_count()).map(|row| cells.text(row)).take(TRIED_ROWS);
            texts.any(|text| Stamp::in_format(format, &text).is_some())
        })
    }

    fn spread(table: &'a Table, columns: Range<usize>, spread: Spread, has_suffix: bool) -> Self {
        let is_plain = matches!(spread, Spread::Whole);
        let packing = is_plain.then(|| Packing::of(table, columns.start)).flatten();
        let are_stamps =
            !is_plain || packing.is_some() || table.mostly(columns.start, looks_like_time);
        let columns = columns.start..columns.end + usize::from(has_suffix);
        Self { table, form: TimeForm { columns, spread, has_suffix, packing, are_stamps } }
    }

    /// The times that `column` is a part of, whatever it holds.
    pub(crate) fn around(table: &'a Table, column: usize) -> Self {
        if let Some(formatted) = Self::formatted(table, column) {
            return formatted;
        }
        let width = table.names().len();
        let pair = |first: usize| {
            let spread = Spread::of_pair(table, Some(first).filter(|first| first + 1 < width)?)?;
            Some((first..first + 2, spread))
        };
        let is_field =
            |(column, names): &(usize, &[&str])| is_called(&table.names()[*column], names);
        let fields = (column..width).zip(FIELD_NAMES).take_while(is_field).count();
        let (columns, spread) = (fields > 1
            && table.cells_of(column).all(|year| year.len() == 4 || is_missing(year)))
        .then_some((column..column + fields, Spread::Fields))
        .or_else(|| pair(column))
        .or_else(|| pair(column.checked_sub(1)?))
        .unwrap_or((column..column + 1, Spread::Whole));
        let has_clock =
            !matches!(spread, Spread::Whole) || table.mostly(column, |cell| cell.contains(':'));
        let has_suffix = has_clock && is_suffix(table, columns.end);
        Self::spread(table, columns, spread, has_suffix)
    }

    /// The columns that it is spread over.
    pub fn columns(&self) -> Range<usize> {
        self.form.columns.clone()
    }

    /// The columns' names, joined by spaces, without the numbers of unnamed ones beside a named one.
    pub fn name(&self) -> String {
        if self.sampling().is_some() {
            return "time".into();
        }
        let names = &self.table.names()[self.columns()];
        let named: Vec<_> = names.iter().filter(|name| !is_digits(name)).cloned().collect();
        if named.is_empty() { names[0].clone() } else { named.join(" ") }
    }

    /// A row's time as it was written, with its parts joined; empty if one of them is missing.
    pub fn text(&self, row: usize) -> Cow<'a, str> {
        let (cell, first) = (|column| self.table.cell(row, column), self.form.columns.start);
        if self.columns().any(|column| is_missing(cell(column))) {
            return "".into();
        }
        let parts = first..self.form.columns.end - usize::from(self.form.has_suffix);
        let text: Cow<str> = match self.form.spread {
            Spread::Joined => parts.clone().map(cell).collect::<Vec<_>>().join(" ").into(),
            Spread::Sampled(sampling) => {
                let counted = (self.table.rows_before + row) as i128;
                let sample =
                    if parts.is_empty() { Some(counted) } else { cell(first).parse().ok() };
                let time = sample.and_then(|sample| sampling.time(sample));
                time.map_or_else(|| cell(first).into(), |time| time.to_string().into())
            }
            Spread::Whole => cell(first).into(),
            Spread::DateAndClock { date, clock, digits } => match cell(clock) {
                clock if clock.contains(':') => format!("{} {clock}", cell(date)).into(),
                packed => {
                    let packed = format!("{:0>digits$}", undotted(packed));
                    let (hours, rest) = packed.split_at_checked(2).unwrap_or((&packed, ""));
                    let (minutes, seconds) = rest.split_at_checked(2).unwrap_or((rest, ""));
                    format!("{} {hours}:{minutes}:{seconds:0>2}", cell(date)).into()
                }
            },
            Spread::DateAndHour => format!("{} {:0>2}:00", cell(first), cell(first + 1)).into(),
            Spread::Fields => {
                let fields = ["", "-", "-", " ", ":", ":"].into_iter().zip(parts.clone());
                let text: String =
                    fields.map(|(mark, column)| format!("{mark}{:0>2}", cell(column))).collect();
                (text + if parts.len() == 4 { ":00" } else { "" }).into()
            }
        };
        if self.form.has_suffix { format!("{text} {}", cell(parts.end)).into() } else { text }
    }

    /// A row's [text](Self::text) as a stamp. A full date in digits is one in any column of times.
    pub(super) fn stamp<'t>(&self, text: &'t str) -> Option<Stamp<'t>> {
        if let Some(format) = &self.table.dialect.time_format {
            let is_evident = |stamp: &Stamp| stamp.date.is_none_or(WrittenDate::is_certain);
            return Stamp::in_format(format, text)
                .or_else(|| Stamp::parse(text).filter(is_evident));
        }
        let packed = self.form.packing.and_then(|packing| packing.stamp(text));
        packed.or_else(|| Packing::FullDate.stamp(text)).or_else(|| Stamp::parse(text))
    }

    /// How its bare digits were read, if plain numbers could look the same.
    pub(super) fn doubt(&self) -> Option<String> {
        let form = match self.form.packing.filter(|_| self.table.dialect.time_format.is_none())? {
            Packing::FullDate => return None,
            Packing::Month => "years and months",
            Packing::ShortDate => "dates",
            Packing::Clock => "hours, minutes and seconds",
        };
        Some(format!(
            "the digits in column {:?} were read as {form}; if they are plain numbers, rename it",
            self.name()
        ))
    }

    pub(crate) fn sampling(&self) -> Option<Sampling> {
        if let Spread::Sampled(sampling) = self.form.spread { Some(sampling) } else { None }
    }

    /// Whether its [texts](Self::text) can be read again without this table's dialect and names.
    pub(crate) fn stands_alone(&self) -> bool {
        let dialect = &self.table.dialect;
        match self.form.are_stamps {
            true => dialect.time_format.is_none() && self.form.packing != Some(Packing::ShortDate),
            false => dialect.decimal.is_none() || self.sampling().is_some(),
        }
    }

    /// For a time that cannot be read, or can in several ways.
    pub(crate) fn form_error(&self, row: usize, problem: &'static str) -> Error {
        let text = excerpt(&self.text(row), 60);
        self.table.error_at(row, Cause::TimeForm { column: self.name(), text, problem })
    }

    pub(crate) fn error(&self, row: usize, problem: &'static str) -> Error {
        let text = excerpt(&self.text(row), 60);
        self.table.error_at(row, Cause::Time { column: self.name(), text, problem })
    }
}

impl Spread {
    /// A date and its neighbour are one time if that is a time of day, and either the dates repeat
    /// or its name says so. A daily `sunrise` thus stays a column of its own.
    fn of_pair(table: &Table, first: usize) -> Option<Self> {
        let (second, name) = (first + 1, |column: usize| &*table.names()[column]);
        let is_date = |column| {
            let is_day = |cell: &str| Stamp::parse(cell).is_some_and(|stamp| stamp.clock.is_none());
            let is_packed_day = |packing| {
                matches!(packing, Packing::FullDate | Packing::ShortDate)
                    && table.mostly(column, |cell| cell.len() <= 8)
            };
            table.mostly(column, is_day) || Packing::of(table, column).is_some_and(is_packed_day)
        };
        let repeats = |date| {
            (1..table.row_count()).any(|row| table.cell(row, date) == table.cell(row - 1, date))
        };
        let with_clock = |date: usize, clock: usize| {
            let is_named = mentions_time(name(clock));
            if table.mostly(clock, is_clock) {
                return (is_date(date) && (is_named || repeats(date)))
                    .then_some(Self::DateAndClock { date, clock, digits: 0 });
            }
            let cells = || table.cells_of(clock).filter(|cell| !is_missing(cell)).map(undotted);
            let widest =
                (is_named && is_date(date)).then(|| cells().map(|cell| cell.len()).max())??;
            let digits =
                Some(widest.next_multiple_of(2)).filter(|digits| matches!(digits, 4 | 6))?;
            let is_valid = |cell| {
                Clock::packed(&format!("{cell:0>digits$}")).and_then(Clock::time_of_day).is_some()
            };
            cells().all(is_valid).then_some(Self::DateAndClock { date, clock, digits })
        };
        let is_hour = |cell: &str| cell.parse::<u8>().is_ok_and(|hour| hour <= 24);
        with_clock(first, second).or_else(|| with_clock(second, first)).or_else(|| {
            (is_called(name(second), FIELD_NAMES[3])
                && is_date(first)
                && table.mostly(second, is_hour))
            .then_some(Self::DateAndHour)
        })
    }
}

/// `18.00.00` as `180000`. With one dot it might be a number of hours.
fn undotted(clock: &str) -> Cow<'_, str> {
    let is_dotted = clock.split('.').skip(1).map(str::len).eq([2, 2]);
    if is_dotted { clock.replace('.', "").into() } else { clock.into() }
}

fn holds_stamps(table: &Table, column: usize) -> bool {
    table.mostly(column, looks_like_time)
        || Packing::of(table, column).is_some()
        || TimeCells::formatted(table, column).is_some()
}

/// Whether a column finishes the clock readings before it: with AM and PM, or with a zone.
fn is_suffix(table: &Table, column: usize) -> bool {
    let is_meridiem = |cell: &str| ["am", "pm"].iter().any(|word| cell.eq_ignore_ascii_case(word));
    let is_zone = |cell: &str| {
        cell.starts_with(|c: char| c.is_ascii_uppercase()) && Zone::parse(cell).is_some()
    };
    table.names().get(column).is_some_and(|name| {
        table.mostly(column, is_meridiem)
            || is_called(name, &["tz", "tzcd", "zone", "timezone"]) && table.mostly(column, is_zone)
    })
}
