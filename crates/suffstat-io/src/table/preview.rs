//! The top of a text, split by one delimiter.

use super::records::Records;
use crate::{
    Missing,
    number::{is_missing, is_number},
    time::stamp::looks_like_time,
};

/// The layout is judged from this many rows at the top.
const PREVIEWED_ROWS: usize = 400;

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

pub(super) struct Preview {
    pub(super) delimiter: u8,
    /// The commonest number of cells in a row with a value.
    pub(super) width: usize,
    pub(super) rows: Vec<Row>,
    /// For each column, whether it has at least as many values as words.
    pub(super) holds_values: Vec<bool>,
}

impl Preview {
    pub(super) fn new(text: &str, delimiter: u8, missing: Option<&Missing>) -> Self {
        let mut records = Records::new(text, delimiter);
        let (mut rows, mut counted) = (Vec::new(), 0);
        while counted < PREVIEWED_ROWS && rows.len() < 100 * PREVIEWED_ROWS && records.advance() {
            let cells: Vec<_> =
                records.cells().take(crate::MAX_COLUMNS + 1).map(str::to_owned).collect();
            let cells = if delimiter == b' ' { with_units_attached(cells) } else { cells };
            let cells = with_holes(cells, missing);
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

/// With `NA` for the word that marks a hole, unless the row may be the header: a column may have that name.
fn with_holes(mut cells: Vec<String>, missing: Option<&Missing>) -> Vec<String> {
    let is_marked = |cell: &String| missing.is_some_and(|marker| marker.marks_text(cell));
    let others = || cells.iter().filter(|cell| !is_marked(cell));
    if cells.iter().any(is_marked)
        && (others().any(|cell| is_value(cell)) || !others().any(|cell| is_word(cell)))
    {
        cells.iter_mut().filter(|cell| is_marked(cell)).for_each(|cell| *cell = "NA".into());
    }
    cells
}
