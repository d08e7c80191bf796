//! A table from delimited text: all of it at once, or stretch by stretch.

use std::path::Path;

use super::{Table, layout::Layout, rows::Stretch};
use crate::{Cause, Dialect, Error, MAX_COLUMNS, Message, check_memory};

/// What reading a table as a signal takes beside its text: for each byte of that, each cell and each row.
const BYTES_PER: [f64; 3] = [2.5, 24.0, 170.0];

/// What the top of a table shows of how the rest is to be read.
pub(crate) struct Reader {
    layout: Layout,
    /// It has no rows.
    blank: Table,
}

impl Reader {
    /// `top` is the start of the text, and should hold a few rows.
    pub(crate) fn new(path: &Path, top: &str, dialect: &Dialect) -> Result<Self, Error> {
        if top.contains('\0') {
            let (what, remedy) = ("binary content".into(), "save the table as CSV in UTF-8");
            return Err(Cause::Unsupported { what, remedy }.in_file(path));
        }
        let layout = Layout::of(top, dialect.missing.as_ref());
        if layout.width > MAX_COLUMNS {
            return Err(Cause::TooLarge { what: "columns", limit: MAX_COLUMNS }.in_file(path));
        }
        let name = |column: usize| match layout.header.as_ref().map(|names| &names[column]) {
            Some(name) if !name.is_empty() => name.clone(),
            _ => column.to_string(),
        };
        let mut blank = Table {
            has_header: layout.header.is_some(),
            in_time_units: layout.in_time_units,
            sampling: layout.sampling,
            delimiter: layout.delimiter,
            dialect: dialect.clone(),
            notes: layout.notes.iter().cloned().map(Message::from).collect(),
            ..Table::empty(Some(path), (0..layout.width).map(name).collect())
        };
        // A word in the first row of a lone column looks just like a name below a title.
        let above = layout.first_line.checked_sub(3).and_then(|index| top.lines().nth(index));
        let is_title = |line: &str| !line.trim().is_empty() && !line.starts_with('#');
        if layout.width == 1 && blank.has_header && above.is_some_and(is_title) {
            let note = format!("the values were taken to start on line {}", layout.first_line);
            blank.notes.push(note.into());
        }
        Ok(Self { layout, blank })
    }

    /// The rows in a stretch, and the bytes that they span. Unless the table ends there, the rest must be given
    /// again with what follows.
    pub(crate) fn rows(&self, stretch: Stretch<'_>) -> Result<(Table, usize), Error> {
        let mut table = self.blank.clone();
        let bytes = table.fill(stretch, &self.layout)?;
        Ok((table, bytes))
    }

    /// Goes on after these rows. What they show of their decimal marks holds for the later ones.
    pub(crate) fn pass(&mut self, rows: &Table) {
        self.blank.rows_before += rows.row_count;
        self.blank.marks = (0..rows.names.len()).map(|column| rows.proved_mark(column)).collect();
    }
}

impl Table {
    pub(crate) fn parse(path: &Path, mut text: String, dialect: &Dialect) -> Result<Self, Error> {
        if !text.contains('\n') {
            text = text.replace('\r', "\n");
        }
        let reader = Reader::new(path, &text, dialect)?;
        let lines = text.bytes().filter(|&byte| byte == b'\n').count();
        let counts = [text.len(), lines.saturating_mul(reader.layout.width).min(text.len()), lines];
        let need = counts.iter().zip(BYTES_PER).map(|(&count, bytes)| count as f64 * bytes).sum();
        check_memory(need, Vec::new).map_err(|error| Cause::Io(error).in_file(path))?;
        let (table, _) = reader.rows(Stretch { text: &text, lines_before: 0, is_last: true })?;
        if table.row_count == 0 { Err(Cause::Empty.in_file(path)) } else { Ok(table) }
    }
}
