//! The cells that make up each row's time, in one column or several.

use std::borrow::Cow;
use std::ops::Range;

use super::calendar::Calendar;
use super::stamp::{Clock, Stamp, is_clock, looks_like_time};
use crate::error::excerpt;
use crate::number::is_missing;
use crate::table::{is_called, mentions_time};
use crate::{Cause, Error, Table};

/// The names of columns that each hold one field of a time, from the year down.
const FIELD_NAMES: [&[&str]; 6] = [
    &["year", "yr", "yyyy", "yy"],
    &["month", "mon", "mo", "mm"],
    &["day", "dy", "dd"],
    &["hour", "hr", "hh"],
    &["minute", "min", "mn", "mm"],
    &["second", "sec", "ss"],
];

/// A table's times: one column, a date beside a time of day, or a column for each field.
#[derive(Debug, Clone)]
pub struct TimeCells<'a> {
    pub(super) table: &'a Table,
    columns: Range<usize>,
    spread: Spread,
}

#[derive(Debug, Clone, Copy)]
enum Spread {
    Whole,
    DateAndClock { date: usize, clock: usize },
    DateAndHour,
    Fields,
}

impl<'a> TimeCells<'a> {
    /// The times that `column` is a part of, if it holds dates or clock readings.
    pub fn dated(table: &'a Table, column: usize) -> Option<Self> {
        holds_stamps(table, column).then(|| Self::around(table, column))
    }

    /// The times of the one column `column`, whatever it holds; `None` if there is no such column.
    pub fn alone(table: &'a Table, column: usize) -> Option<Self> {
        (column < table.names().len()).then(|| Self {
            table,
            columns: column..column + 1,
            spread: Spread::Whole,
        })
    }

    /// The times that `column` is a part of, whatever it holds.
    pub(crate) fn around(table: &'a Table, column: usize) -> Self {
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
        Self { table, columns, spread }
    }

    /// The columns that it is spread over.
    pub fn columns(&self) -> Range<usize> {
        self.columns.clone()
    }

    /// The columns' names, joined by spaces.
    pub fn name(&self) -> String {
        self.table.names()[self.columns()].join(" ")
    }

    /// A row's time as it was written, with its parts joined; empty if one of them is missing.
    pub fn text(&self, row: usize) -> Cow<'a, str> {
        let (cell, first) = (|column| self.table.cell(row, column), self.columns.start);
        if self.columns().any(|column| is_missing(cell(column))) {
            return "".into();
        }
        match self.spread {
            Spread::Whole => cell(first).into(),
            Spread::DateAndClock { date, clock } => match cell(clock) {
                clock if clock.contains(':') => format!("{} {clock}", cell(date)).into(),
                packed => {
                    let (hours, rest) = packed.split_at_checked(2).unwrap_or((packed, ""));
                    let (minutes, seconds) = rest.split_at_checked(2).unwrap_or((rest, ""));
                    format!("{} {hours}:{minutes}:{seconds:0>2}", cell(date)).into()
                }
            },
            Spread::DateAndHour => format!("{} {:0>2}:00", cell(first), cell(first + 1)).into(),
            Spread::Fields => {
                let fields = ["", "-", "-", " ", ":", ":"].into_iter().zip(self.columns());
                let text: String =
                    fields.map(|(mark, column)| format!("{mark}{:0>2}", cell(column))).collect();
                (text + if self.columns.len() == 4 { ":00" } else { "" }).into()
            }
        }
    }

    /// Whether the times are dates or clock readings, and not plain numbers.
    pub(crate) fn are_stamps(&self) -> bool {
        self.columns.len() > 1 || holds_stamps(self.table, self.columns.start)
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
            let is_day = |cell: &str| stamp(cell).is_some_and(|stamp| stamp.clock.is_none());
            table.mostly(column, is_day) && holds_stamps(table, column)
        };
        let repeats = |date| {
            (1..table.row_count()).any(|row| table.cell(row, date) == table.cell(row - 1, date))
        };
        let is_packed_clock = |cell: &str| {
            cell.len() >= 4 && Clock::packed(cell).and_then(Clock::time_of_day).is_some()
        };
        let is_clock_of = |date: usize, clock: usize| {
            let is_named = mentions_time(name(clock));
            is_date(date)
                && (table.mostly(clock, is_clock) && (is_named || repeats(date))
                    || is_named && table.cells_of(clock).all(is_packed_clock))
        };
        let is_hour = |cell: &str| cell.parse::<u8>().is_ok_and(|hour| hour <= 24);
        if is_clock_of(first, second) {
            Some(Self::DateAndClock { date: first, clock: second })
        } else if is_clock_of(second, first) {
            Some(Self::DateAndClock { date: second, clock: first })
        } else {
            (is_called(name(second), FIELD_NAMES[3])
                && is_date(first)
                && table.mostly(second, is_hour))
            .then_some(Self::DateAndHour)
        }
    }
}

/// A cell in a column that is known to hold stamps.
pub(super) fn stamp(cell: &str) -> Option<Stamp<'_>> {
    Stamp::packed(cell).or_else(|| Stamp::parse(cell))
}

fn holds_stamps(table: &Table, column: usize) -> bool {
    column < table.names().len()
        && (table.mostly(column, looks_like_time) || holds_packed_dates(table, column))
}

/// Counters and Unix times have as many digits, but they soon leave the calendar, or lie in other
/// centuries. Eight digits are dates if the name says so; six are too few unless it hints at that.
fn holds_packed_dates(table: &Table, column: usize) -> bool {
    let name = table.names()[column].to_lowercase();
    let (mut filled, mut invalid, mut eight_digits) = (0, 0, true);
    for cell in table.cells_of(column).filter(|cell| !is_missing(cell)) {
        let Some(Stamp { date: Some(date), clock, .. }) = Stamp::packed(cell) else { return false };
        let digits = cell.bytes().take_while(u8::is_ascii_digit).count();
        let years = if digits == 8 { "1000".."3000" } else { "1850".."2200" };
        if !years.contains(&&cell[..4])
            || digits == 6
                && !mentions_time(&name)
                && !["month", "yyyymm", "period"].iter().any(|word| name.contains(word))
        {
            return false;
        }
        let is_valid = Calendar::default().date(date).is_some()
            && clock.is_none_or(|clock| clock.time_of_day().is_some());
        (filled, invalid) = (filled + 1, invalid + usize::from(!is_valid));
        eight_digits &= digits == 8;
    }
    filled > 0 && (10 * invalid <= filled || eight_digits && name.contains("date"))
}
