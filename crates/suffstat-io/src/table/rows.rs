//! The rows of a table, from the records below its heading.

use super::Table;
use super::layout::Layout;
use super::preview::{is_value, is_word};
use super::records::Records;
use crate::cells::{Stored, Texts};
use crate::{Cause, Error, MAX_VALUES};

/// A footer has at most this many lines with numbers, such as a total and a mean. More are damaged rows.
const MOST_SUMMARIES: usize = 12;

/// A stretch of a table's text that ends with a whole line.
#[derive(Clone, Copy)]
pub(crate) struct Stretch<'a> {
    pub(crate) text: &'a str,
    /// The lines of the table above it.
    pub(crate) lines_before: usize,
    /// Whether the table ends with it.
    pub(crate) is_last: bool,
}

/// What follows the last row so far. It is padding or a footer if the table ends there, and otherwise rows.
#[derive(Default)]
struct Tail {
    /// The rows and the bytes before it.
    rows: usize,
    bytes: usize,
    /// The line on which words begin.
    footer: Option<usize>,
    summaries: usize,
    /// Why it cannot be rows.
    fault: Option<Error>,
}

impl Table {
    /// Takes the rows in a stretch of text, and returns the bytes that they span. Unless the table ends there,
    /// the rest must be given again with what follows.
    pub(super) fn fill(&mut self, stretch: Stretch<'_>, layout: &Layout) -> Result<usize, Error> {
        let mut records = Records::new(stretch.text, layout.delimiter);
        let mut columns = vec![Texts::default(); self.names.len()];
        let (mut tail, mut blanks, mut headers) = (Tail::default(), 0, 0);
        while records.advance() {
            let line = stretch.lines_before + records.line;
            let follows_rows = stretch.lines_before > 0 || !self.lines.is_empty();
            let is_open = records.raw.bytes().filter(|&byte| byte == b'"').count() % 2 == 1;
            if is_open && !stretch.is_last && records.end() == stretch.text.len() {
                break;
            }
            if follows_rows && records.raw.starts_with("# name: ") {
                let (what, remedy) = ("a second Octave variable".into(), "save them as one matrix");
                return Err(self.error_on(line, Cause::Unsupported { what, remedy }));
            }
            if line < layout.first_line {
                continue;
            }
            if layout.has_blank_cells && follows_rows {
                for blank in line - records.blanks..line {
                    columns[0].push("");
                    self.lines.push(blank as u32);
                }
            }
            if records.is_comment() || layout.is_repeated_by(&records) {
                headers += usize::from(!records.is_comment());
                continue;
            }
            let rows = self.lines.len();
            let pushed = match is_open && records.raw.contains('\n') {
                true => Err(Cause::malformed("a table", "a quotation mark is never closed")),
                false => push_row(&mut columns, &records, layout),
            };
            match pushed {
                Ok(true) => self.lines.push(line as u32),
                Ok(false) => {}
                Err(cause) => _ = tail.fault.get_or_insert_with(|| self.error_on(line, cause)),
            }
            columns.iter_mut().for_each(|column| column.truncate(self.lines.len()));
            if rows.saturating_mul(columns.len()) > MAX_VALUES {
                return Err(self.error(Cause::TooLarge { what: "cells", limit: MAX_VALUES }));
            }
            let is_row = self.lines.len() > rows;
            if columns.len() > 1 && records.cells().skip(layout.margin).all(str::is_empty) {
                // Spreadsheets pad the end with rows of bare delimiters.
                continue;
            }
            if follows_rows && layout.is_footer(&records, is_row, tail.footer.is_some()) {
                tail.footer.get_or_insert(line);
                tail.summaries += usize::from(is_row && records.cells().any(is_value));
                if tail.summaries <= MOST_SUMMARIES {
                    continue;
                }
            }
            if let Some(fault) = tail.fault {
                return Err(fault);
            }
            blanks += if layout.has_blank_cells { rows - tail.rows } else { 0 };
            tail = Tail { rows: self.lines.len(), bytes: records.end(), ..Tail::default() };
        }
        self.lines.truncate(tail.rows);
        columns.iter_mut().for_each(|column| column.truncate(tail.rows));
        (self.row_count, self.columns) =
            (tail.rows, columns.into_iter().map(Stored::Written).collect());
        let notes = [
            (blanks > 0).then(|| {
                format!("{blanks} blank line(s) between values were read as missing values")
            }),
            (headers > 0)
                .then(|| format!("{headers} line(s) repeat the header, and were passed over")),
            (tail.footer.filter(|_| stretch.is_last))
                .map(|line| format!("the lines from {line} on were passed over, as a footer")),
        ];
        self.notes.extend(notes.into_iter().flatten().map(Into::into));
        Ok(tail.bytes)
    }

    fn error_on(&self, line: usize, cause: Cause) -> Error {
        Error { line: Some(line), ..self.error(cause) }
    }
}

/// Returns whether the record is a row: a short one of bare delimiters is not.
fn push_row(columns: &mut [Texts], records: &Records, layout: &Layout) -> Result<bool, Cause> {
    let (width, mut found, mut is_empty) = (columns.len(), 0, true);
    for cell in records.fields().skip(layout.margin) {
        // Delimiters may trail; anything else beyond the last column is ragged.
        let is_filled = !cell.trim_start().is_empty();
        columns.get_mut(found).into_iter().for_each(|column| column.push(cell));
        found += usize::from(found < width || is_filled);
        is_empty &= !is_filled;
    }
    if is_empty && found < width {
        return Ok(false);
    }
    if !(layout.least_width..=width).contains(&found) {
        return Err(Cause::Ragged { found, expected: width });
    }
    columns[found..].iter_mut().for_each(|column| column.push(""));
    Ok(true)
}

impl Layout {
    /// A logger that restarts writes its names again.
    fn is_repeated_by(&self, records: &Records) -> bool {
        self.header.as_ref().is_some_and(|names| {
            records.cells().take(names.len()).eq(names) && names.iter().any(|name| is_word(name))
        })
    }

    /// Whether a record is words where the table has values. `is_row` says that it has the table's width.
    fn is_footer(&self, records: &Records, is_row: bool, has_begun: bool) -> bool {
        let mut cells = records.cells().skip(self.margin).zip(&self.holds_values).peekable();
        let Some(&(first, &first_holds_values)) = cells.peek() else { return false };
        if is_row && first.starts_with(|c: char| c.is_ascii_digit()) {
            return false;
        }
        let is_marker = self.missing.as_ref().is_some_and(|marker| marker.marks_text(first));
        let starts_with_word = first_holds_values && is_word(first) && !is_marker;
        match self.width {
            // A lone word directly below the values is one of them, gone wrong.
            1 => starts_with_word && (has_begun || records.blanks > 0),
            _ if is_row && !has_begun => starts_with_word,
            _ if is_row => starts_with_word || !cells.any(|(cell, &holds)| holds && is_value(cell)),
            _ => has_begun || starts_with_word || !records.cells().any(is_value),
        }
    }
}
