//! A table that is read a row at a time, as it arrives.

use std::{
    io::{BufRead, Read},
    path::{Path, PathBuf},
};

use crate::{Cause, Error, time::Pattern};

/// A longer line is no row of a log.
const MAX_LINE: u64 = 1 << 20;
const HOLES: [&str; 5] = ["", "nan", "na", "n/a", "null"];

/// Rows of numbers and times, under at most one line of names. Blank lines and `#` comments are skipped.
pub struct RowStream<R> {
    source: R,
    name: PathBuf,
    line: usize,
    separator: Option<u8>,
    names: Vec<String>,
    /// The first row, if it was read in looking for names.
    pending: Option<Vec<String>>,
    row: Vec<String>,
    clock: Option<(Pattern, f64)>,
}

impl<R: BufRead> RowStream<R> {
    /// Reads the first line. `name` is what errors call the source.
    ///
    /// # Errors
    /// The source is unreadable or empty.
    pub fn open(source: R, name: &Path) -> Result<Self, Error> {
        let mut stream = Self {
            source,
            name: name.into(),
            line: 0,
            separator: None,
            names: Vec::new(),
            pending: None,
            row: Vec::new(),
            clock: None,
        };
        let line = stream.next_line()?.ok_or_else(|| stream.error("it is empty"))?;
        stream.separator = b";\t,|".iter().copied().find(|byte| line.as_bytes().contains(byte));
        let cells = stream.split(&line)?;
        if cells.iter().any(|cell| stream.parse(cell).is_some_and(|value| !value.is_nan())) {
            (stream.names, stream.pending) =
                ((0..cells.len()).map(|column| column.to_string()).collect(), Some(cells));
        } else {
            stream.names = cells;
        }
        Ok(stream)
    }

    /// The columns' names, or their numbers if they have none.
    pub fn names(&self) -> &[String] {
        &self.names
    }

    /// An error about the current line.
    pub fn error(&self, detail: impl std::fmt::Display) -> Error {
        Cause::malformed("streamed table", detail).at_line(&self.name, self.line)
    }

    fn next_line(&mut self) -> Result<Option<String>, Error> {
        loop {
            let mut line = String::new();
            let read = self.source.by_ref().take(MAX_LINE).read_line(&mut line);
            let read = read.map_err(|error| Cause::from(error).in_file(&self.name))?;
            self.line += 1;
            match line.trim_start_matches('\u{feff}').trim_end_matches(['\r', '\n']) {
                _ if read == 0 => return Ok(None),
                _ if read as u64 == MAX_LINE => return Err(self.error("the line is too long")),
                text if text.starts_with('#')
                    || text.trim_matches([' ', '\t', ',', ';']).is_empty()
                        && self.names.len() != 1 => {}
                text => return Ok(Some(text.into())),
            }
        }
    }

    fn split(&self, line: &str) -> Result<Vec<String>, Error> {
        let Some(separator) = self.separator else {
            return Ok(if self.names.len() == 1 {
                vec![line.trim().into()]
            } else {
                line.split_whitespace().map(String::from).collect()
            });
        };
        if !line.contains('"') {
            return Ok(line.split(char::from(separator)).map(|cell| cell.trim().into()).collect());
        }
        let mut reader = csv::ReaderBuilder::new()
            .has_headers(false)
            .delimiter(separator)
            .from_reader(line.as_bytes());
        let record = reader.records().next().transpose().map_err(|error| self.error(error))?;
        Ok(record.iter().flatten().map(|cell| cell.trim().into()).collect())
    }

    /// Moves to the next row, and returns whether there is one.
    ///
    /// # Errors
    /// The source is unreadable, or the row has another width than the first.
    pub fn advance(&mut self) -> Result<bool, Error> {
        self.row = match self.pending.take() {
            Some(row) => row,
            None => match self.next_line()? {
                Some(line) => self.split(&line)?,
                None => return Ok(false),
            },
        };
        let (found, expected) = (self.row.len(), self.names.len());
        match found == expected {
            true => Ok(true),
            false => Err(self.error(format!("it has {found} cells, not {expected}"))),
        }
    }

    /// A cell of the current row.
    pub fn text(&self, column: usize) -> &str {
        self.row.get(column).map_or("", String::as_str)
    }

    fn parse(&self, cell: &str) -> Option<f64> {
        let is_hole = HOLES.iter().any(|hole| hole.eq_ignore_ascii_case(cell));
        let with_point = || {
            (self.separator == Some(b';')).then(|| cell.replace(',', ".").parse().ok()).flatten()
        };
        if is_hole { Some(f64::NAN) } else { cell.parse().ok().or_else(with_point) }
    }

    /// That cell as a number; NaN for a hole.
    ///
    /// # Errors
    /// It is neither.
    pub fn number(&self, column: usize) -> Result<f64, Error> {
        self.parse(self.text(column))
            .ok_or_else(|| self.error(format!("{:?} is not a number", self.text(column))))
    }

    /// That cell as a time: a number, or else seconds since the first date or clock reading.
    ///
    /// # Errors
    /// It is neither, is not written as the first was, or has slashes that leave day and month open.
    pub fn time(&mut self, column: usize) -> Result<f64, Error> {
        let text = self.text(column).to_owned();
        if let Some(number) = self.parse(&text) {
            return Ok(number);
        }
        if let Some(seconds) =
            self.clock.as_ref().and_then(|(pattern, origin)| Some(pattern.seconds(&text)? - origin))
        {
            return Ok(seconds);
        }
        let own = Pattern::of(&[&text])
            .filter(|_| !text.get(..3).is_some_and(|start| start.contains('/')));
        let seconds = own.as_ref().and_then(|pattern| pattern.seconds(&text));
        let (own, seconds) = own.zip(seconds).ok_or_else(|| {
            self.error(format!("{text:?} is not a number or a time such as 2024-03-10 09:05:30"))
        })?;
        let suffix = own.suffix.clone();
        let (first, origin) = self.clock.get_or_insert((own, seconds));
        if first.suffix == suffix {
            Ok(seconds - *origin)
        } else {
            Err(self.error("its zone differs from the first row's"))
        }
    }
}
