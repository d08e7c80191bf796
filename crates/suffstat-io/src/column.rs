//! Named columns, written as CSV.

use std::io::Write;

use crate::Cause;
use crate::number::{is_number, push_number};

/// One column for [`Outputs::table`](crate::Outputs::table).
#[derive(Debug, Clone)]
pub struct Column<'a> {
    pub(crate) name: &'a str,
    pub(crate) content: Content<'a>,
}

#[derive(Debug, Clone)]
pub(crate) enum Content<'a> {
    Numbers(&'a [f64]),
    Fractions(&'a [f64]),
    Wholes(&'a [f64]),
    Text(Vec<&'a str>),
    Written(Vec<&'a str>),
}

impl<'a> Column<'a> {
    /// Numbers in the fewest digits that read back exactly. NaN is an empty cell.
    pub fn numbers(name: &'a str, values: &'a [f64]) -> Self {
        Self { name, content: Content::Numbers(values) }
    }

    /// The same, with `.0` after a whole number, to show that the column may hold fractions.
    pub fn fractions(name: &'a str, values: &'a [f64]) -> Self {
        Self { name, content: Content::Fractions(values) }
    }

    /// Whole numbers, which Parquet stores as integers.
    pub fn wholes(name: &'a str, values: &'a [f64]) -> Self {
        Self { name, content: Content::Wholes(values) }
    }

    /// Text, quoted where needed. What a spreadsheet would run as a formula gets a leading `'`.
    pub fn text(name: &'a str, cells: impl IntoIterator<Item = &'a str>) -> Self {
        Self { name, content: Content::Text(cells.into_iter().collect()) }
    }

    /// Cells as a file had them. Parquet stores them as integers, numbers, truths or times, if all are such.
    pub fn written(name: &'a str, cells: impl IntoIterator<Item = &'a str>) -> Self {
        Self { name, content: Content::Written(cells.into_iter().collect()) }
    }

    fn rows(&self) -> usize {
        match &self.content {
            Content::Numbers(values) | Content::Fractions(values) | Content::Wholes(values) => {
                values.len()
            }
            Content::Text(cells) | Content::Written(cells) => cells.len(),
        }
    }

    fn push(&self, cell: &mut String, row: usize) {
        match &self.content {
            Content::Text(cells) | Content::Written(cells) => push_text(cell, cells[row]),
            Content::Numbers(values) | Content::Wholes(values) => push_number(cell, values[row]),
            Content::Fractions(values) => {
                push_number(cell, values[row]);
                if values[row].is_finite() && !cell.contains(['.', 'e']) {
                    cell.push_str(".0");
                }
            }
        }
    }
}

/// The number of rows, which all the columns must have.
pub(crate) fn row_count(columns: &[Column]) -> Result<usize, Cause> {
    let rows = columns.first().map_or(0, Column::rows);
    match columns.iter().find(|column| column.rows() != rows) {
        None => Ok(rows),
        Some(odd) => {
            let (name, found) = (odd.name, odd.rows());
            Err(Cause::Unwritable(format!("column {name:?} has {found} rows, not {rows}")))
        }
    }
}

/// A CSV table that is written some rows at a time.
pub struct RowWriter<W: Write> {
    writer: csv::Writer<W>,
    has_header: bool,
}

impl<W: Write> RowWriter<W> {
    /// Nothing is written yet.
    pub fn new(sink: W) -> Self {
        let writer = csv::WriterBuilder::new().comment(Some(b'#')).from_writer(sink);
        Self { writer, has_header: false }
    }

    /// Writes the rows of these columns, the first time below their names, and flushes them.
    ///
    /// # Errors
    /// The columns differ in length, or the sink fails.
    pub fn write(&mut self, columns: &[Column]) -> Result<(), Cause> {
        let (rows, mut cell) = (row_count(columns)?, String::new());
        let header = (!std::mem::replace(&mut self.has_header, true)).then_some(None);
        for row in header.into_iter().chain((0..rows).map(Some)) {
            for column in columns {
                cell.clear();
                match row {
                    None => push_text(&mut cell, column.name),
                    Some(row) => column.push(&mut cell, row),
                }
                self.writer.write_field(&cell).map_err(failure)?;
            }
            self.writer.write_record(None::<&[u8]>).map_err(failure)?;
        }
        Ok(self.writer.flush()?)
    }
}

fn failure(error: csv::Error) -> Cause {
    match error.into_kind() {
        csv::ErrorKind::Io(error) => error.into(),
        other => Cause::Unwritable(format!("{other:?}")),
    }
}

/// Whether a spreadsheet would compute something from this text. It is then written after a `'`, which
/// reading removes. A sign before plain words, as in the weather code `-RA`, computes nothing.
pub(crate) fn is_formula(text: &str) -> bool {
    let is_inert = |c: char| c.is_alphabetic() || matches!(c, ' ' | '-' | '+');
    match text.trim_start() {
        text if text.starts_with(['+', '-']) => !is_number(text) && !text.chars().all(is_inert),
        text => text.starts_with(['=', '@']),
    }
}

fn push_text(cell: &mut String, text: &str) {
    if is_formula(text) {
        cell.push('\'');
    }
    cell.push_str(text);
}
