//! Which columns of a table are a signal's time and values.
//!
//! The time is the column with the strongest [`TimeSign`], the leftmost of equals. The value is the
//! only other column of numbers that does not count the rows. Other times are mentioned in a note.

use crate::{
    Cause, Error, Message, ReadOption, SampleOptions, Table,
    number::is_number,
    table::{TIME_NAMES, is_called, mentions_time},
    time::stamp::looks_like_time,
    time_column::TimeCells,
    vector_names::words,
};

/// Words that suggest time in a column that also runs one way: `T` may be a temperature.
const TIME_HINTS: [&str; 20] = [
    "t", "ts", "x", "year", "month", "week", "day", "days", "hour", "hours", "minutes", "s", "sec",
    "seconds", "ms", "millis", "elapsed", "second", "yy", "yr",
];
/// Names of columns that only count the rows.
const COUNTER_NAMES: [&str; 11] =
    ["index", "idx", "i", "n", "id", "row", "sample", "frame", "record", "no", "unnamed0"];

/// Why a column may be the time, from the weakest reason to the strongest.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum TimeSign {
    NamedButConstant,
    CountsRows,
    HintedAndRunsOneWay,
    Named,
    Dated,
}

pub(crate) struct SignalRoles<'a> {
    pub(crate) time: Option<TimeCells<'a>>,
    pub(crate) channels: Vec<usize>,
    pub(crate) notes: Vec<Message>,
}

impl<'a> SignalRoles<'a> {
    pub(crate) fn assign(table: &'a Table, options: &SampleOptions) -> Result<Self, Error> {
        let mut channels =
            options.columns.iter().map(|name| table.column(name)).collect::<Result<Vec<_>, _>>()?;
        let width = table.names().len();
        let free: Vec<_> =
            (0..width).filter(|column| width > 1 && !channels.contains(column)).collect();
        let evident = || {
            free.iter()
                .rev()
                .filter_map(|&column| Some((time_sign(table, column)?, column)))
                .max_by_key(|&(sign, _)| sign)
        };
        let (sign, column) = match options.time.as_deref() {
            Some("none") => (None, table.column("none").ok()),
            Some(name) => (None, Some(table.column(name)?)),
            None => evident().unzip(),
        };
        let time = column.and_then(|column| {
            let joined = TimeCells::around(table, column);
            let is_free = joined.columns().all(|part| !channels.contains(&part));
            if is_free { Some(joined) } else { TimeCells::alone(table, column) }
        });
        let is_time =
            |column: &usize| time.as_ref().is_some_and(|time| time.columns().contains(column));
        if channels.is_empty() {
            channels.push(evident_value(
                table,
                (0..width).filter(|column| !is_time(column)).collect(),
            )?);
        }
        let mut doubts = Vec::new();
        if options.time.is_none() {
            let is_guess = sign == Some(TimeSign::HintedAndRunsOneWay)
                && column.is_some_and(|column| table.names()[column] == "0");
            if time.is_some() && !table.has_header() || is_guess {
                doubts.push("the columns have no names, so the time was guessed".into());
            }
            let is_timed = sign > Some(TimeSign::CountsRows);
            let unused =
                free.iter().filter(|column| !is_time(column) && !channels.contains(column));
            let passed_over = table
                .listed(unused.copied().filter(|&column| may_be_times(table, column, is_timed)));
            if !passed_over.is_empty() {
                doubts.push(format!("{passed_over:?} may hold times, but did not become the time"));
            }
        }
        let note =
            |doubt: String| Message::from(doubt + "; ").then(ReadOption::Time).then(" sets it");
        Ok(Self { time, channels, notes: doubts.into_iter().map(note).collect() })
    }
}

fn time_sign(table: &Table, column: usize) -> Option<TimeSign> {
    let name = &table.names()[column];
    let cells = TimeCells::around(table, column);
    let varies = || (1..table.row_count()).any(|row| cells.text(row) != cells.text(0));
    let is_other = |&other: &usize| other != column && !is_counter(table, other);
    let has_other_numbers = || table.numeric_columns().iter().any(is_other);
    let is_hinted = || {
        mentions_time(name)
            || words(name).first().is_some_and(|word| TIME_HINTS.contains(&word.as_str()))
            || table.in_time_units == Some(column)
            || name == "0" && !is_counter(table, column) && has_other_numbers()
    };
    // Bare digits might be measurements that happen to spell dates.
    let is_dated = || {
        table.mostly(column, looks_like_time)
            || cells.are_stamps()
                && (is_hinted() || runs_one_way(table, column) && has_other_numbers())
    };
    let is_named = is_called(name, &TIME_NAMES);
    if is_dated() && varies() {
        Some(TimeSign::Dated)
    } else if is_named && varies() {
        Some(TimeSign::Named)
    } else if is_hinted() && runs_one_way(table, column) {
        Some(TimeSign::HintedAndRunsOneWay)
    } else if is_counter(table, column) {
        Some(TimeSign::CountsRows)
    } else {
        is_named.then_some(TimeSign::NamedButConstant)
    }
}

/// Dates and clock readings; in a table without a time, also a name of one, or text with digits.
fn may_be_times(table: &Table, column: usize, is_timed: bool) -> bool {
    let name = &table.names()[column];
    let is_coded = |cell: &str| cell.bytes().any(|byte| byte.is_ascii_digit()) && !is_number(cell);
    let varies = table.cells_of(column).any(|cell| cell != table.cell(0, column));
    (table.mostly(column, looks_like_time) && (varies || !is_timed))
        || !is_timed
            && varies
            && (mentions_time(name)
                || is_called(name, &["year", "month", "day", "doy", "hour"])
                || table.mostly(column, is_coded))
}

/// Whether the first thousand rows are numbers that move, and only one way.
fn runs_one_way(table: &Table, column: usize) -> bool {
    let Ok(mark) = table.decimal_mark(column) else { return false };
    let values: Vec<_> =
        table.cells_of(column).take(1000).filter_map(|cell| mark.parse(cell)).collect();
    values.is_sorted() != values.iter().rev().is_sorted() || values.len() == 1
}

fn is_counter(table: &Table, column: usize) -> bool {
    let is_unnamed_index =
        column == 0 && table.has_header() && table.names()[0] == "0" && table.names().len() > 1;
    (is_unnamed_index
        || table.names()[column] == "#"
        || is_called(&table.names()[column], &COUNTER_NAMES))
        && table
            .cells_of(column)
            .take(1000)
            .all(|cell| cell.is_empty() || cell.parse::<u64>().is_ok())
        && runs_one_way(table, column)
}

fn evident_value(table: &Table, others: Vec<usize>) -> Result<usize, Error> {
    let mut candidates = table.numeric_columns();
    candidates.retain(|column| others.contains(column));
    if candidates.len() > 1 {
        candidates.retain(|&column| !is_counter(table, column));
    }
    match (&candidates[..], &others[..]) {
        // A lone column of words is chosen too, so that the error names its first bad line.
        (&[column], _) | (&[], &[column]) => Ok(column),
        ([], _) => Err(table.error(Cause::NoValueColumn { available: table.listed(others) })),
        _ => Err(table.error(Cause::SeveralColumns { candidates: table.listed(candidates) })),
    }
}
