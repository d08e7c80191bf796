//! The top of a text, split by the delimiter that makes most of it values.

use std::cmp::Reverse;

use super::heading::Heading;
use super::records::Records;
use crate::number::{is_missing, is_number};
use crate::time::looks_like_time;

/// The layout is judged from this many rows at the top.
const SAMPLED_ROWS: usize = 400;
/// The delimiter of a table with one column; text never contains it.
const NO_DELIMITER: u8 = 0;

pub(super) fn is_value(cell: &str) -> bool {
    is_number(cell) || looks_like_time(cell)
}

pub(super) fn is_word(cell: &str) -> bool {
    !is_missing(cell) && !is_value(cell)
}

pub(super) struct Row {
    pub(super) line: usize,
    pub(super) cells: Vec<String>,
    pub(super) is_comment: bool,
    pub(super) starts_quoted: bool,
}

impl Row {
    pub(super) fn has_value(&self) -> bool {
        !self.is_comment && self.cells.iter().any(|cell| is_value(cell))
    }

    /// The number of cells up to the last that is not empty.
    pub(super) fn filled_width(&self) -> usize {
        self.cells.iter().rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1)
    }
}

pub(super) struct Sample {
    pub(super) delimiter: u8,
    /// The commonest number of cells in a row with a value.
    pub(super) width: usize,
    pub(super) rows: Vec<Row>,
    /// For each column, whether it has at least as many values as words.
    holds_values: Vec<bool>,
}

impl Sample {
    fn new(text: &str, delimiter: u8) -> Self {
        let mut records = Records::new(text, delimiter);
        let (mut rows, mut counted) = (Vec::new(), 0);
        while counted < SAMPLED_ROWS && rows.len() < 100 * SAMPLED_ROWS && records.advance() {
            let cells: Vec<_> =
                records.cells().take(crate::MAX_COLUMNS + 1).map(str::to_owned).collect();
            let cells = if delimiter == b' ' { with_units_attached(cells) } else { cells };
            let is_comment = records.is_comment();
            counted += usize::from(!is_comment && !cells.iter().all(|cell| is_missing(cell)));
            rows.push(Row {
                line: records.line,
                cells,
                is_comment,
                starts_quoted: records.raw.starts_with('"'),
            });
        }
        let widths: Vec<_> =
            rows.iter().filter(|row| row.has_value()).map(|row| row.cells.len()).collect();
        let votes = |width: usize| widths.iter().filter(|&&other| other == width).count();
        let width = widths.iter().rev().copied().max_by_key(|&width| votes(width)).unwrap_or(1);
        let full: Vec<_> =
            rows.iter().filter(|row| row.cells.len() == width && row.has_value()).collect();
        let count = |column: usize, test: fn(&str) -> bool| {
            full.iter().filter(|row| test(&row.cells[column])).count()
        };
        let mut holds_values: Vec<_> = (0..width)
            .map(|column| count(column, is_value) >= count(column, is_word).max(1))
            .collect();
        // Words above a first column that is otherwise left empty are the names of settings.
        let is_left_empty = full[full.len() / 2..].iter().all(|row| row.cells[0].is_empty());
        if width > 0 && is_left_empty && count(0, is_word) > 1 {
            holds_values[0] = true;
        }
        Self { delimiter, width, rows, holds_values }
    }

    /// The split that leaves the least text outside numbers and times. Field counts alone cannot
    /// decide, since `0;1,5` divides as evenly at its comma as at its semicolon.
    pub(super) fn best_split(text: &str) -> Self {
        let splits = [b'\t', b';', b'|', b',', b' '].map(|delimiter| Self::new(text, delimiter));
        let single = Self::new(text, NO_DELIMITER);
        let rank = |split: &Self| (split.has_delimited_names(), split.value_share());
        let best = splits
            .into_iter()
            .filter(|split| split.width > 1)
            .min_by_key(|split| Reverse(rank(split)));
        match best {
            Some(split) if rank(&split) >= rank(&single) && !single.is_named_column(&split) => {
                split
            }
            _ => single,
        }
    }

    /// Whether the lines just above the data split as the data do. Spaces do not count: titles have them.
    fn has_delimited_names(&self) -> bool {
        let is_named = |first: usize| {
            Heading::above(self, first).is_some_and(|heading| {
                let names = &self.rows[heading.row];
                heading.last_line + 1 == self.rows[first].line
                    && !names.has_value()
                    && names.cells.len() >= self.filled_width(first)
            })
        };
        self.width > 1 && self.delimiter != b' ' && self.first_data_row().is_some_and(is_named)
    }

    /// Thousandths of the rows' text that lie in values, where a row of another width has none.
    fn value_share(&self) -> usize {
        let letters = |cell: &String| cell.bytes().filter(u8::is_ascii_alphanumeric).count();
        let rows = || self.rows.iter().filter(|row| !row.is_comment);
        let all: usize = rows().flat_map(|row| &row.cells).map(letters).sum();
        let cells = rows().filter(|row| row.cells.len() == self.width).flat_map(|row| &row.cells);
        1000 * cells.filter(|cell| is_value(cell)).map(letters).sum::<usize>() / all.max(1)
    }

    /// Whether these are numbers such as `1,5` below one name, which `split` would cut in two.
    fn is_named_column(&self, split: &Self) -> bool {
        let first = self.rows.iter().position(Row::has_value).unwrap_or(0);
        let Some(name) = first.checked_sub(1).map(|at| &self.rows[at]) else { return false };
        let is_split = |row: &Row| row.line == name.line && row.cells.len() > 1;
        // A title above two columns differs in that the first of them counts up.
        let leads: Vec<i64> =
            split.rows.iter().filter_map(|row| row.cells.first()?.parse().ok()).collect();
        let counts_up = leads.len() > 3 && leads.is_sorted_by(|a, b| a < b);
        !name.is_comment
            && name.line + 1 == self.rows[first].line
            && !counts_up
            && !split.rows.iter().any(is_split)
            && self.rows[first..].iter().all(|row| row.is_comment || !is_word(&row.cells[0]))
    }

    /// The cells of `row` that stand in columns of values.
    pub(super) fn value_cells<'a>(&'a self, row: &'a Row) -> impl Iterator<Item = &'a str> {
        row.cells
            .iter()
            .zip(&self.holds_values)
            .filter_map(|(cell, &holds)| holds.then_some(&**cell))
    }

    /// The first row of the usual width with a value and no word in a column of values, or any
    /// longer rows of that kind directly above it.
    pub(super) fn first_data_row(&self) -> Option<usize> {
        let is_data = |row: &Row| row.has_value() && !self.value_cells(row).any(is_word);
        let first =
            self.rows.iter().position(|row| row.cells.len() == self.width && is_data(row))?;
        let longer = self.rows[..first]
            .iter()
            .rev()
            .take_while(|row| row.cells.len() > self.width && is_data(row));
        Some(first - longer.count())
    }

    /// The rows of the usual width, from row `first` on.
    pub(super) fn data(&self, first: usize) -> impl Iterator<Item = &Row> + Clone {
        self.rows[first..].iter().filter(|row| !row.is_comment && row.cells.len() == self.width)
    }

    /// The width of the data without the columns that trailing delimiters make.
    pub(super) fn filled_width(&self, first: usize) -> usize {
        self.data(first).map(Row::filled_width).max().unwrap_or(self.width)
    }
}

/// `time (s)` is one name, although a space divides it.
fn with_units_attached(mut cells: Vec<String>) -> Vec<String> {
    let is_bracketed = |cell: &str| cell.starts_with(['(', '[']);
    if !cells.iter().any(|cell| is_value(cell)) {
        cells.dedup_by(|unit, name| {
            let belongs = is_bracketed(unit) && !is_bracketed(name) && name != "#";
            if belongs {
                *name = format!("{name} {unit}");
            }
            belongs
        });
    }
    cells
}
