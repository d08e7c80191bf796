//! Named columns of cells, from delimited text, Parquet, an array or a data frame.

mod array;
mod delimiter;
mod heading;
mod layout;
mod names;
mod numbering;
mod numbers;
mod preview;
mod records;
mod rows;
mod sampling;
mod text;

use std::borrow::Cow;
use std::path::{Path, PathBuf};

pub(crate) use self::{
    names::{TIME_NAMES, is_called, mentions_time},
    rows::Stretch,
    sampling::Sampling,
    text::Reader,
};
use crate::cells::{Stored, spelled};
use crate::error::excerpt;
use crate::number::{DecimalMark, is_missing};
use crate::source::{extension, read_bytes, read_text};
use crate::{Cause, Dialect, Error, Message, parquet};

/// A column is judged by this many filled cells at its top, or by fewer if it is known to hold numbers.
const JUDGED_CELLS: usize = 1000;
const JUDGED_NUMBERS: usize = 16;

/// What errors call a table that is no file.
const IN_MEMORY: &str = "the table";

/// A table separated by commas, semicolons, tabs, bars or runs of spaces, perhaps gzipped; a Parquet file;
/// or columns or an array in memory.
///
/// Titles, units, footers, `#` comments and blank lines are skipped. The header is optional and may be a
/// comment. In a table of one column, a blank line between two rows is how spreadsheets save an
/// empty cell, so it is a missing value and is mentioned in the [notes](Self::notes).
/// Rows and columns count from 0, and rows count data only.
#[derive(Debug, Clone)]
pub struct Table {
    /// `None` if it never was a file.
    path: Option<PathBuf>,
    names: Vec<String>,
    has_header: bool,
    /// The first column whose unit, below its name, is one of time.
    pub(crate) in_time_units: Option<usize>,
    /// The start and the increment of its times, if its heading gives them.
    pub(crate) sampling: Option<Sampling>,
    pub(crate) dialect: Dialect,
    delimiter: u8,
    /// If it is a stretch of a longer table: the rows above it, and the decimal marks that they showed.
    pub(crate) rows_before: usize,
    marks: Vec<Option<DecimalMark>>,
    columns: Vec<Stored>,
    row_count: usize,
    /// The line on which each row starts. Empty unless it was text.
    lines: Vec<u32>,
    notes: Vec<Message>,
}

impl Table {
    /// Reads a file, or standard input for `-`.
    ///
    /// # Errors
    /// If it is unreadable, not text or Parquet, without data rows, ragged, or over a size limit.
    pub fn read(path: impl AsRef<Path>) -> Result<Self, Error> {
        Self::read_with(path, &Dialect::default())
    }

    /// [`read`](Self::read) for a table that does not show how it is written.
    ///
    /// # Errors
    /// Those of [`read`](Self::read), or an unknown encoding.
    pub fn read_with(path: impl AsRef<Path>, dialect: &Dialect) -> Result<Self, Error> {
        let path = path.as_ref();
        let in_file = |cause: Cause| cause.in_file(path);
        if extension(path) == "parquet" {
            let columns = read_bytes(path).and_then(parquet::decode).map_err(in_file)?;
            let table = Self::of_columns(columns, dialect).map_err(|error| in_file(error.cause))?;
            return Ok(table.in_file(path));
        }
        Self::parse(path, read_text(path, dialect.encoding.as_deref()).map_err(in_file)?, dialect)
    }

    fn empty(path: Option<&Path>, names: Vec<String>) -> Self {
        Self {
            path: path.map(Path::to_owned),
            names,
            has_header: true,
            in_time_units: None,
            sampling: None,
            dialect: Dialect::default(),
            delimiter: b',',
            rows_before: 0,
            marks: Vec::new(),
            columns: Vec::new(),
            row_count: 0,
            lines: Vec::new(),
            notes: Vec::new(),
        }
    }

    /// The file that it was read from, if any.
    pub fn path(&self) -> Option<&Path> {
        self.path.as_deref()
    }

    /// The columns' names as written. An unnamed column is called by its number.
    pub fn names(&self) -> &[String] {
        &self.names
    }

    /// Whether the file named its columns.
    pub fn has_header(&self) -> bool {
        self.has_header
    }

    /// The number of data rows.
    pub fn row_count(&self) -> usize {
        self.row_count
    }

    /// Choices made in reading that the user should hear of.
    pub fn notes(&self) -> &[Message] {
        &self.notes
    }

    /// The column with this name, in any letter case, or else with this number.
    ///
    /// # Errors
    /// If there is none, or several have the name.
    pub fn column(&self, name: &str) -> Result<usize, Error> {
        let wanted = name.trim().to_lowercase();
        let mut matches: Vec<_> =
            (0..self.names.len()).filter(|&c| self.names[c].to_lowercase() == wanted).collect();
        if matches.len() > 1 && self.names.iter().any(|other| other == name) {
            matches.retain(|&column| self.names[column] == name);
        }
        match matches[..] {
            [column] => Ok(column),
            [] => wanted
                .parse()
                .ok()
                .filter(|&column| column < self.names.len())
                .ok_or_else(|| self.no_column(name)),
            _ => Err(self.error(Cause::RepeatedName { name: name.into() })),
        }
    }

    /// A cell without its quotes and surrounding spaces; `None` outside the table, and in an array.
    pub fn text(&self, row: usize, column: usize) -> Option<&str> {
        self.columns.get(column)?.texts()?.get(row).map(str::trim)
    }

    /// The line of the file on which a row starts, from 1; `None` outside the table, or if it was no text.
    pub fn line(&self, row: usize) -> Option<usize> {
        self.lines.get(row).map(|&line| line as usize)
    }

    /// Whether the last row is labelled as a total or a mean.
    pub fn ends_with_summary(&self) -> bool {
        let label =
            if self.is_text(0) { self.cell(self.row_count().saturating_sub(1), 0) } else { "" };
        ["total", "sum", "mean", "average"].iter().any(|word| word.eq_ignore_ascii_case(label))
    }

    /// Whether the table begins with the unnamed index that pandas and R save.
    pub fn starts_with_row_numbers(&self) -> bool {
        let is_unnamed = self.has_header
            && self.names[0] == "0"
            && self.names.get(1).is_some_and(|name| name != "1");
        is_unnamed && !self.is_array() && self.cells_of(0).all(|cell| cell.parse::<u32>().is_ok())
    }

    /// A cell's text, or an array's number as text.
    pub(crate) fn written(&self, row: usize, column: usize) -> Cow<'_, str> {
        match &self.columns[column] {
            Stored::Array(rows) => rows[row * self.names.len() + column].to_string().into(),
            _ => self.cell(row, column).into(),
        }
    }

    pub(crate) fn cell(&self, row: usize, column: usize) -> &str {
        self.text(row, column).unwrap_or_default()
    }

    pub(crate) fn cells_of(&self, column: usize) -> impl Iterator<Item = &str> + Clone {
        self.verbatim(column).map(str::trim)
    }

    /// A column's cells with any spaces around them. An array has none.
    pub(crate) fn verbatim(&self, column: usize) -> impl Iterator<Item = &str> + Clone {
        self.columns[column].texts().into_iter().flat_map(|texts| texts.iter())
    }

    pub(crate) fn is_array(&self) -> bool {
        matches!(self.columns.first(), Some(Stored::Array(_)))
    }

    /// Whether a column came as text, and not as numbers.
    pub(crate) fn is_text(&self, column: usize) -> bool {
        matches!(self.columns[column], Stored::Written(_) | Stored::Labels(_))
    }

    /// Whether a column was declared to be text.
    pub(crate) fn is_labels(&self, column: usize) -> bool {
        matches!(self.columns[column], Stored::Labels(_))
    }

    pub(crate) fn is_hole(&self, cell: &str) -> bool {
        is_missing(cell)
            || self.dialect.missing.as_ref().is_some_and(|marker| marker.marks_text(cell))
    }

    /// Whether at least half of the filled cells at the top of a column pass a test.
    pub(crate) fn mostly(&self, column: usize, test: impl Fn(&str) -> bool) -> bool {
        let passes = |cells: &mut dyn Iterator<Item = &str>| {
            let (passed, all) = cells
                .fold((0, 0), |(passed, all), cell| (passed + usize::from(test(cell)), all + 1));
            2 * passed >= all.max(1)
        };
        if let Stored::Numbers(values, _) = &self.columns[column] {
            let filled = values.iter().copied().filter(|value| !value.is_nan());
            return passes(&mut spelled(&filled.take(JUDGED_NUMBERS).collect::<Vec<_>>()).iter());
        }
        passes(&mut self.cells_of(column).filter(|cell| !self.is_hole(cell)).take(JUDGED_CELLS))
    }

    pub(crate) fn error(&self, cause: Cause) -> Error {
        cause.in_file(self.path().unwrap_or(Path::new(IN_MEMORY)))
    }

    pub(crate) fn error_at(&self, row: usize, cause: Cause) -> Error {
        Error { line: self.line(row), row: row.try_into().ok(), ..self.error(cause) }
    }

    /// Names for a message, cut to a readable length.
    pub(crate) fn listed(&self, columns: impl IntoIterator<Item = usize>) -> Vec<String> {
        columns.into_iter().take(50).map(|column| excerpt(&self.names[column], 60)).collect()
    }

    fn no_column(&self, name: &str) -> Error {
        self.error(Cause::NoSuchColumn {
            name: name.into(),
            available: self.listed(0..self.names.len()),
        })
    }
}
