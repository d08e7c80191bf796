//! The rows of a table, from the records below its heading.

use super::Table;
use super::layout::Layout;
use super::records::Records;
use crate::{Cause, Error, MAX_VALUES};

impl Table {
    pub(super) fn fill(&mut self, mut records: Records, layout: &Layout) -> Result<(), Error> {
        let width = self.names.len();
        let mut filled_rows = 0;
        while records.advance() {
            if !self.lines.is_empty() && records.raw.starts_with("# name: ") {
                let (what, remedy) = ("a second Octave variable".into(), "save them as one matrix");
                return Err(self.error_in(&records, Cause::Unsupported { what, remedy }));
            }
            if records.line < layout.first_line || records.is_comment() {
                continue;
            }
            let (start, mut found) = (self.cells.joined.len(), 0);
            for cell in records.cells().skip(layout.margin) {
                // Delimiters may trail; anything else beyond the last column is ragged.
                if found < width {
                    self.cells.push(cell);
                }
                found += usize::from(found < width || !cell.is_empty());
            }
            let is_empty = self.cells.joined.len() == start && found <= width;
            if is_empty && found < width {
                self.cells.ends.truncate(self.lines.len() * width);
                continue;
            }
            if !(layout.least_width..=width).contains(&found) {
                return Err(self.error_in(&records, Cause::Ragged { found, expected: width }));
            }
            (found..width).for_each(|_| self.cells.push(""));
            if records.raw.contains('\n') && records.raw.matches('"').count() % 2 == 1 {
                return Err(self.error_in(
                    &records,
                    Cause::malformed("a table", "a quotation mark is never closed"),
                ));
            }
            if self.cells.ends.len() > MAX_VALUES {
                return Err(self.error(Cause::TooLarge { what: "cells", limit: MAX_VALUES }));
            }
            self.lines.push(records.line as u32);
            if !is_empty || width == 1 {
                filled_rows = self.lines.len();
            }
        }
        // Spreadsheets pad the end with rows of bare delimiters.
        self.lines.truncate(filled_rows);
        self.cells.ends.truncate(filled_rows * width);
        Ok(())
    }

    fn error_in(&self, records: &Records, cause: Cause) -> Error {
        Error { line: Some(records.line), ..self.error(cause) }
    }

    /// Turns the blank lines inside a single column into empty cells, unless it is double-spaced.
    pub(super) fn restore_blank_cells(&mut self, text: &str) -> Result<(), Error> {
        let adjacent = self.lines.windows(2).filter(|pair| pair[1] == pair[0] + 1).count();
        if adjacent + 1 == self.row_count() || adjacent == 0 && self.row_count() > 3 {
            return Ok(());
        }
        let (mut ends, mut lines, mut row) = (Vec::new(), Vec::new(), 0);
        for (content, line) in text.lines().zip(1..=self.lines[self.row_count() - 1]) {
            if line == self.lines[row] {
                row += 1;
            } else if row == 0 || !content.trim().is_empty() {
                continue;
            }
            if lines.len() == MAX_VALUES {
                return Err(self.error(Cause::TooLarge { what: "cells", limit: MAX_VALUES }));
            }
            ends.push(self.cells.ends[row - 1]);
            lines.push(line);
        }
        if lines.len() > self.row_count() {
            let blank = lines.len() - self.row_count();
            self.notes.push(
                format!("{blank} blank line(s) between values were read as missing values").into(),
            );
        }
        (self.cells.ends, self.lines) = (ends, lines);
        Ok(())
    }
}
