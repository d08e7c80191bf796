//! Which columns of a table are a signal's time and values.
//!
//! The time is the column with the strongest [`TimeSign`], the leftmost of equals. Every other column of
//! numbers is a channel, unless it counts the rows, and the rest are text. Other times are mentioned in a note.

use serde::{Deserialize, Serialize};

use super::{clocks::tells_when, values::Channel};
use crate::{
    Cause, Error, Message, ReadOption, SampleOptions, Table, message,
    number::{is_digits, is_number},
    table::{TIME_NAMES, is_called, mentions_time},
    time::stamp::looks_like_time,
    time_column::{TimeCells, TimeForm},
    vector_names::words,
};

/// Words that suggest time in a column that also runs one way: `T` may be a temperature.
const TIME_HINTS: [&str; 20] = [
    "t", "ts", "x", "year", "month", "week", "day", "days", "hour", "hours", "minutes", "s", "sec",
    "seconds", "ms", "millis", "elapsed", "second", "yy", "yr",
];
/// Names of columns that only count the rows.
const COUNTER_NAMES: [&str; 13] = [
    "sequence",
    "indexlevel0",
    "index",
    "idx",
    "i",
    "n",
    "id",
    "row",
    "sample",
    "frame",
    "record",
    "no",
    "unnamed0",
];

/// Why a column may be the time, from the weakest reason to the strongest.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum TimeSign {
    NamedButConstant,
    CountsRows,
    HintedAndRunsOneWay,
    Named,
    Dated,
    Formatted,
}

/// What a column of a table is to a signal.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Role {
    /// Its time axis.
    Time,
    /// One of its channels.
    Number,
    /// Cells that are kept as they were written.
    Written,
    /// The same, declared to be text.
    Label,
    /// The same, and a part of the time, whose axis is in another form.
    TimePart,
}

#[derive(Debug, Clone)]
pub(super) struct Roles {
    pub(super) time: Option<TimeForm>,
    /// The signal's columns in order, each with its place in the table. A time from the heading has none.
    pub(super) columns: Vec<(Role, Option<usize>)>,
    pub(super) notes: Vec<Message>,
}

impl Roles {
    /// With the values of its channels, which have to be read to be known as such.
    pub(super) fn assign(
        table: &Table,
        options: &SampleOptions,
    ) -> Result<(Self, Vec<Channel>), Error> {
        let named = options.columns.iter().map(|name| table.column(name));
        let named = named.collect::<Result<Vec<_>, _>>()?;
        let (time, notes) = find_time(table, options, &named)?;
        let mut roles =
            Self { time: time.as_ref().map(|own| own.form.clone()), columns: Vec::new(), notes };
        let parts = time.as_ref().map_or(0..0, TimeCells::columns);
        // Unless one column holds the time in a form of its own, the whole table has that as it was written.
        let is_axis =
            |cells: &TimeCells| !named.is_empty() || parts.len() <= 1 && cells.stands_alone();
        let axis = time
            .as_ref()
            .filter(|cells| is_axis(cells))
            .map(|_| (Role::Time, parts.clone().next()));
        if !named.is_empty() {
            let channels = named.iter().map(|&column| Channel::read(table, column, None));
            roles.columns = axis
                .into_iter()
                .chain(named.iter().map(|&own| (Role::Number, Some(own))))
                .collect();
            return Ok((roles, channels.collect::<Result<_, _>>()?));
        }
        let others: Vec<usize> =
            (0..table.names().len()).filter(|own| !parts.contains(own)).collect();
        let channels = roles.find_channels(table, &others)?;
        roles.columns.extend(axis.filter(|_| parts.is_empty()));
        for column in (0..table.names().len()).filter(|&own| !is_padding(table, own)) {
            let role = match parts.contains(&column) {
                true if axis.is_some() => Role::Time,
                true => Role::TimePart,
                false if channels.iter().any(|own| own.column == column) => Role::Number,
                false if table.is_labels(column) => Role::Label,
                false => Role::Written,
            };
            roles.columns.push((role, Some(column)));
        }
        Ok((roles, channels))
    }

    /// The measurements among these columns. Where there are none, any numbers will do.
    fn find_channels(&mut self, table: &Table, others: &[usize]) -> Result<Vec<Channel>, Error> {
        let numeric: Vec<usize> =
            others.iter().copied().filter(|&own| table.is_numeric(own)).collect();
        let is_plain = |&column: &usize| !table.is_labels(column) && !is_counter(table, column);
        let is_measured = |column: &usize| is_plain(column) && !is_code(table, *column);
        let choices: [&dyn Fn(&usize) -> bool; 3] = [&is_measured, &is_plain, &|_| true];
        let mut candidates =
            choices.iter().map(|own| numeric.iter().copied().filter(own).collect::<Vec<_>>());
        // A lone column of words is chosen too, so that the error names its first bad line.
        let lone = || (others.len() == 1).then(|| others.to_vec());
        let candidates =
            candidates.find(|found| !found.is_empty()).or_else(lone).ok_or_else(|| {
                table
                    .error(Cause::NoValueColumn { available: table.listed(others.iter().copied()) })
            })?;
        let (mut channels, mut faults) = (Vec::new(), Vec::new());
        for column in candidates {
            match Channel::read(table, column, None) {
                Ok(channel) if channel.is_empty() => {}
                Ok(channel) => channels.push(channel),
                Err(error) if matches!(error.cause, Cause::AmbiguousNumber { .. }) => {
                    return Err(error);
                }
                Err(error) => faults.push(error),
            }
        }
        if channels.is_empty() {
            return Err(faults
                .into_iter()
                .next()
                .unwrap_or_else(|| table.error(Cause::AllMissing)));
        }
        let note =
            |fault: &Error| message![fault.message(), "; until then the column counts as text"];
        self.notes.extend(faults.iter().map(note));
        Ok(channels)
    }

    pub(super) fn places(
        &self,
        wanted: impl Fn(Role) -> bool,
    ) -> impl Iterator<Item = (Role, usize)> {
        self.columns
            .iter()
            .filter(move |own| wanted(own.0))
            .filter_map(|&(role, place)| Some((role, place?)))
    }
}

impl Table {
    /// The columns that hold what sensors read: those that would be a signal's channels, but for clocks
    /// and counters. Any notes on that choice come with them.
    ///
    /// # Errors
    /// A column that is named is absent or holds no numbers, or there is no such column.
    pub fn readings(&self, options: &SampleOptions) -> Result<(Vec<usize>, Vec<Message>), Error> {
        let (roles, channels) = Roles::assign(self, options)?;
        let is_reading = |own: &&Channel| {
            !options.columns.is_empty()
                || !tells_when(&self.names()[own.column], &own.values)
                    && self.times(own.column).is_none()
        };
        Ok((channels.iter().filter(is_reading).map(|own| own.column).collect(), roles.notes))
    }

    /// The times of its rows: those in the column with this `name`, or else those that it has as a signal, or
    /// else its first column's. `None` for an array.
    pub fn times_called(&self, name: &str) -> Option<TimeCells<'_>> {
        let named = self.has_header().then(|| self.column(name).ok()).flatten();
        let is_time = |cells: &TimeCells| {
            cells.sampling().is_some() || !is_counter(self, cells.columns().start)
        };
        let evident = || find_time(self, &SampleOptions::default(), &[]).ok()?.0.filter(is_time);
        let first = usize::from(self.starts_with_row_numbers() && self.names().len() > 1);
        let around = |column| TimeCells::around(self, column);
        (!self.is_array())
            .then(|| named.map(around).or_else(evident).unwrap_or_else(|| around(first)))
    }
}

/// The time, which is none of the columns that are `named` as channels, and any doubts about it.
fn find_time<'a>(
    table: &'a Table,
    options: &SampleOptions,
    named: &[usize],
) -> Result<(Option<TimeCells<'a>>, Vec<Message>), Error> {
    let width = table.names().len();
    let is_free = |column: &usize| width > 1 && !table.is_array() && !named.contains(column);
    let free: Vec<_> = (0..width).filter(is_free).collect();
    let evident = || {
        let signs =
            free.iter().rev().filter_map(|&column| Some((time_sign(table, column)?, column)));
        signs.max_by_key(|&(sign, _)| sign)
    };
    let (sign, column) = match options.time.as_deref() {
        Some("none") => (None, table.column("none").ok()),
        Some(name) => (None, Some(table.column(name)?)),
        None => evident().unzip(),
    };
    let in_cells = column.and_then(|column| {
        let joined = TimeCells::around(table, column);
        let is_free = joined.columns().all(|part| !named.contains(&part));
        if is_free { Some(joined) } else { TimeCells::alone(table, column) }
    });
    if options.time.is_some() {
        return Ok((in_cells, Vec::new()));
    }
    let is_numbered = |&column: &usize| {
        (is_counter(table, column) || is_called(&table.names()[column], &["x"]))
            && table.mostly(column, is_digits)
    };
    let is_blank = |&column: &usize| table.cells_of(column).all(str::is_empty);
    let needs_times = table.sampling.is_some()
        && column.as_ref().is_none_or(|own| is_numbered(own) || is_blank(own));
    let sampled =
        needs_times.then(|| TimeCells::sampled(table, column.filter(is_numbered))).flatten();
    let time = sampled.or(in_cells);

    let mut doubts = Vec::new();
    let is_guess = sign == Some(TimeSign::HintedAndRunsOneWay)
        && column.is_some_and(|column| table.names()[column] == "0");
    if column.is_some() && !table.has_header() || is_guess {
        doubts.push("the columns have no names, so the time was guessed".into());
    }
    let is_timed = sign > Some(TimeSign::CountsRows) || needs_times;
    let unused =
        free.iter().filter(|own| time.as_ref().is_none_or(|time| !time.columns().contains(own)));
    let passed_over =
        table.listed(unused.copied().filter(|&own| may_be_times(table, own, is_timed)));
    if !passed_over.is_empty() {
        doubts.push(format!("{passed_over:?} may hold times, but did not become the time"));
    }
    let note = |doubt: String| message![doubt + "; ", ReadOption::Time, " sets it"];
    Ok((time, doubts.into_iter().map(note).collect()))
}

/// Whole numbers with leading zeros, which would not come back as they were written.
fn is_code(table: &Table, column: usize) -> bool {
    let cells = || table.cells_of(column).filter(|cell| !table.is_hole(cell));
    table.is_text(column)
        && cells().all(is_digits)
        && cells().any(|cell| cell.len() > 1 && cell.starts_with('0'))
}

/// An empty column that a trailing delimiter makes, or that stands below a setting of the heading.
fn is_padding(table: &Table, column: usize) -> bool {
    let name = &table.names()[column];
    (*name == column.to_string() || table.sampling.is_some())
        && table.is_text(column)
        && table.cells_of(column).all(str::is_empty)
}

fn time_sign(table: &Table, column: usize) -> Option<TimeSign> {
    let name = &table.names()[column];
    let cells = TimeCells::around(table, column);
    if TimeCells::formatted(table, column).is_some() {
        return Some(TimeSign::Formatted);
    }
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
            || cells.form.are_stamps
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
    let varies = || table.cells_of(column).any(|cell| cell != table.cell(0, column));
    let hints = || {
        mentions_time(name)
            || is_called(name, &["year", "month", "day", "doy", "hour"])
            || table.mostly(column, is_coded)
    };
    table.mostly(column, looks_like_time) && (!is_timed || varies())
        || !is_timed && hints() && varies()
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
