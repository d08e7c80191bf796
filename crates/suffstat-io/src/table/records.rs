//! A text as records of cells.

use csv::{ReaderBuilder, StringRecord};

use crate::column::is_formula;
use crate::number::is_digits;

/// The records of a text, each with the line on which it starts.
pub(super) struct Records<'a> {
    text: &'a str,
    delimiter: u8,
    reader: csv::Reader<&'a [u8]>,
    record: StringRecord,
    /// The current record as written.
    pub(super) raw: &'a str,
    /// From 1.
    pub(super) line: usize,
    /// The blank lines directly above it.
    pub(super) blanks: usize,
    /// The line after it.
    next_line: usize,
}

impl<'a> Records<'a> {
    pub(super) fn new(text: &'a str, delimiter: u8) -> Self {
        let reader = ReaderBuilder::new()
            .delimiter(delimiter)
            .has_headers(false)
            .flexible(true)
            .from_reader(text.as_bytes());
        Self {
            text,
            delimiter,
            reader,
            record: StringRecord::new(),
            raw: "",
            line: 0,
            blanks: 0,
            next_line: 1,
        }
    }

    /// Moves to the next record that is not a blank line; false at the end.
    pub(super) fn advance(&mut self) -> bool {
        loop {
            let start = self.reader.position().clone();
            // Reading cannot fail: the text is valid UTF-8 in memory, and any width is allowed.
            if !self.reader.read_record(&mut self.record).unwrap_or(false) {
                return false;
            }
            // The reader's position lies before any empty lines that it skipped.
            let span = &self.text[start.byte() as usize..self.reader.position().byte() as usize];
            let breaks = span.bytes().take_while(|byte| matches!(byte, b'\r' | b'\n'));
            self.line = start.line() as usize + breaks.filter(|&byte| byte == b'\n').count();
            self.raw = span.trim_ascii();
            if !self.raw.is_empty() || self.delimiter == b'\t' && self.record.len() > 1 {
                self.blanks = self.line.saturating_sub(self.next_line);
                self.next_line = self.line + 1 + self.raw.matches('\n').count();
                return true;
            }
        }
    }

    /// The bytes of the text up to the end of this record's last line.
    pub(super) fn end(&self) -> usize {
        // The reader stops between the two characters of a CRLF.
        let end = self.reader.position().byte() as usize;
        end + usize::from(self.text[..end].ends_with('\r') && self.text[end..].starts_with('\n'))
    }

    /// The record's cells, without their padding.
    pub(super) fn cells(&self) -> impl Iterator<Item = &str> {
        self.fields().map(str::trim)
    }

    /// The same, as they were written.
    pub(super) fn fields(&self) -> impl Iterator<Item = &str> {
        let (runs, tabs) =
            (self.delimiter == b' ', self.delimiter == b' ' && self.raw.contains('\t'));
        let pieces = self
            .record
            .iter()
            .flat_map(move |field| field.splitn(if tabs { usize::MAX } else { 1 }, '\t'));
        pieces.filter(move |cell| !(runs && cell.is_empty())).map(|cell| {
            // After ", " the reader leaves a cell's quotes on.
            let padded = cell.strip_prefix(' ').map(str::trim).unwrap_or_default();
            let cell =
                padded.strip_prefix('"').and_then(|inner| inner.strip_suffix('"')).unwrap_or(cell);
            cell.strip_prefix('\'').filter(|text| is_formula(text)).unwrap_or(cell)
        })
    }

    /// Spreadsheets' `#N/A` and `#DIV/0!`, and labels such as `#12`, are cells.
    pub(super) fn is_comment(&self) -> bool {
        self.raw.strip_prefix('#').is_some_and(|rest| {
            let first = self.cells().next().unwrap_or_default();
            let is_label = is_digits(&first[first.len().min(1)..]) && self.record.len() > 1;
            let is_error = !first.contains(' ') && first.ends_with(['!', '?']);
            !(rest.starts_with("N/A") || is_label || is_error)
        })
    }
}
