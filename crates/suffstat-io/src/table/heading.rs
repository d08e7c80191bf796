//! Which line above the data names the columns.

use super::{
    names::{TIME_NAMES, is_called, is_unit, mentions_time},
    preview::{Preview, Row, is_value, is_word},
};
use crate::{number::is_number, time::stamp::Stamp};

/// A logger puts at most this many lines, such as units and statistics, below its names.
const MOST_ANNOTATIONS: usize = 3;

/// The names, and the lines directly below them that annotate the columns.
pub(super) struct Heading {
    /// The row of names in the preview.
    pub(super) row: usize,
    pub(super) last_line: usize,
}

impl Heading {
    /// The nearest row of words above row `first` that fits the data, or the row that it annotates.
    /// Failing that, names may be partly numbers.
    pub(super) fn above(preview: &Preview, first: usize) -> Option<Self> {
        let rows = &preview.rows[..first];
        let is_words = |row: &Row| {
            row.cells.iter().any(|cell| is_word(cell)) && !preview.value_cells(row).any(is_value)
        };
        let fits = |row: &Row| fits(preview, first, row);
        let Some(nearest) = rows
            .iter()
            .rposition(|row| is_words(row) && (fits(row) || labels_rows(preview, first, row)))
        else {
            let row = rows
                .iter()
                .rposition(|row| row.has_value() && fits(row) && spans(preview, first, row))?;
            return Some(Self { row, last_line: rows[row].line });
        };
        let upper = |row: usize| {
            row.checked_sub(1).filter(|&upper| {
                let names = &rows[upper];
                names.line + 1 == rows[row].line
                    && !names.is_comment
                    && spans(preview, first, names)
            })
        };
        if let Some(row) = upper(nearest).filter(|_| is_spoiled_value(&rows[nearest])) {
            return Some(Self { row, last_line: rows[row].line });
        }
        // Settings come as a name and a value, line after line.
        let ends_settings = |row: usize| {
            preview.width == 2
                && !names_time(&rows[row])
                && upper(row).is_some_and(|above| {
                    rows[above].filled_width() == 2 && !names_time(&rows[above])
                })
        };
        let annotated = |&row: &usize| {
            upper(row).filter(|&upper| {
                !ends_settings(upper) && annotates(preview, &rows[row], &rows[upper])
            })
        };
        let chain = std::iter::successors(Some(nearest), annotated).take(1 + MOST_ANNOTATIONS);
        let row = chain.filter(|&row| !has_gaps(preview, &rows[row])).last().unwrap_or(nearest);
        Some(Self { row, last_line: rows[nearest].line })
    }
}

/// Whether the row has a cell for each column of data, and is not a title padded with delimiters.
fn spans(preview: &Preview, first: usize, row: &Row) -> bool {
    let filled = preview.filled_width(first);
    let is_title = row.filled_width() == 1 && filled > 1;
    !is_title
        && if preview.delimiter == b' ' {
            row.cells.len() == preview.width
        } else {
            row.cells.len() >= filled
        }
}

/// Names of another width than the data must stand directly above them, and not be split by spaces.
fn fits(preview: &Preview, first: usize, row: &Row) -> bool {
    let touches = row.line + 1 == preview.rows[first].line;
    let is_as_wide = [row.cells.len(), row.filled_width()]
        .iter()
        .any(|&width| (preview.filled_width(first)..=preview.width).contains(&width));
    let is_split = preview.delimiter != b' ' && row.filled_width() > 1;
    !row.is_comment
        && (is_as_wide && (touches || spans(preview, first, row)) || touches && is_split)
}

/// Whether `names` lacks one for a first column of row labels, as R and pandas' text leave it out.
/// Labels are quoted; or count the rows before the dates that the first name calls for; or, unless commas
/// might be decimal, are not numbers or count the rows.
pub(super) fn labels_rows(preview: &Preview, first: usize, names: &Row) -> bool {
    let data = preview.data(first);
    let number = |row: &Row| row.cells[0].parse::<u64>().ok();
    let counts_from = |start: u64| data.clone().zip(start..).all(|(row, i)| number(row) == Some(i));
    let rises = || data.clone().map(number).is_sorted_by(|a, b| a.is_some() && a < b);
    let are_labels =
        || data.clone().all(|row| !is_number(&row.cells[0])) || counts_from(0) || counts_from(1);
    let is_time_next = || {
        mentions_time(&names.cells[0])
            && number(&preview.rows[first]).is_some_and(counts_from)
            && data
                .clone()
                .all(|row| Stamp::parse(&row.cells[1]).is_some_and(|own| own.date.is_some()))
    };
    !names.is_comment
        && names.cells.len() + 1 == preview.filled_width(first)
        && names.line + 1 == preview.rows[first].line
        && (names.starts_quoted && preview.rows[first].starts_quoted && (are_labels() || rises())
            || is_time_next()
            || preview.delimiter == b' '
                && (preview.rows[first].starts_quoted || names.cells.len() > 1 && are_labels())
            || preview.delimiter == b'\t' && names.cells.len() > 1 && counts_from(1))
}

/// Whether a column of values has no cell in this row. The first may be an unnamed index.
fn has_gaps(preview: &Preview, row: &Row) -> bool {
    preview.value_cells(row).skip(usize::from(row.cells[0].is_empty())).any(str::is_empty)
}

fn names_time(row: &Row) -> bool {
    row.cells.iter().any(|cell| mentions_time(cell) || is_called(cell, &["t", "x"]))
}

/// Names are complete and distinct, are not units, and include the time's. A row that falls short
/// of that annotates the row above it.
fn annotates(preview: &Preview, row: &Row, upper: &Row) -> bool {
    let words: Vec<_> = row.cells.iter().filter(|cell| is_word(cell)).collect();
    let units = words.iter().filter(|cell| is_unit(cell)).count();
    let repeats = words.windows(2).any(|pair| pair[0] == pair[1]);
    let upper_names_time =
        !upper.has_value() && upper.cells.iter().any(|cell| is_called(cell, &TIME_NAMES));
    let is_setting = upper.has_value() && units < words.len();
    !is_setting
        && (has_gaps(preview, row)
            || !names_time(row)
                && (2 * units >= words.len() || repeats || upper_names_time && preview.width > 1))
}

/// Such as `#DIV/0!`, `12 kg` or `about 3.5` atop a single column: a bad value, not its name.
fn is_spoiled_value(row: &Row) -> bool {
    let has_fraction = |word: &str| word.contains(['.', ',']) && is_number(word);
    matches!(&row.cells[..], [cell] if cell.starts_with(|c: char| c == '#' || c.is_numeric()) || cell.split(' ').any(has_fraction))
}
