//! Named columns of cells, from delimited text or from an array.

mod array;
mod delimiter;
mod heading;
mod layout;
mod names;
mod numbering;
mod preview;
mod records;
mod rows;

use std::borrow::Cow;
use std::path::{Path, PathBuf};

use self::layout::Layout;
pub(crate) use self::names::{TIME_NAMES, is_called, mentions_time};
use self::records::Records;
use crate::error::excerpt;
use crate::number::{DecimalMark, is_missing, is_number};
use crate::source::read_text;
use crate::{Cause, Error, MAX_COLUMNS, Message};

/// What errors call a table that is no file.
const IN_MEMORY: &str = "the table";

/// Many short texts in one allocation. [`crate::MAX_FILE_BYTES`] keeps the offsets within `u32`.
#[derive(Debug, Clone, Default)]
pub(crate) struct Texts {
    joined: String,
    ends: Vec<u32>,
}

impl Texts {
    pub(crate) fn push(&mut self, text: &str) {
        self.joined.push_str(text);
        self.ends.push(self.joined.len() as u32);
    }

    pub(crate) fn get(&self, index: usize) -> Option<&str> {
        let end = *self.ends.get(index)? as usize;
        let start = index.checked_sub(1).map_or(0, |before| self.ends[before] as usize);
        Some(&self.joined[start..end])
    }
}

/// A table separated by commas, semicolons, tabs, bars or runs of spaces, in UTF-8 or UTF-16,
/// perhaps gzipped; or an array of numbers.
///
/// Titles, units, `#` comments and blank lines are skipped. The header is optional and may be a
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
    delimiter: u8,
    /// Row by row. An array has none, so none of its columns holds words or dates.
    cells: Texts,
    lines: Vec<u32>,
    /// An array's numbers, row by row.
    array: Option<Vec<f64>>,
    notes: Vec<Message>,
}

impl Table {
    /// Reads a file, or standard input for `-`.
    ///
    /// # Errors
    /// If it is unreadable, not text, without data rows, ragged, or over a size limit.
    pub fn read(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        Self::parse(path, read_text(path).map_err(|cause| cause.in_file(path))?)
    }

    /// [`read`](Self::read) for a table that is already in memory.
    ///
    /// # Errors
    /// The text is empty or ragged.
    pub fn of_text(text: String) -> Result<Self, Error> {
        Ok(Self { path: None, ..Self::parse(Path::new(IN_MEMORY), text)? })
    }

    /// One column of cells that another table held, so that a mark in its numbers is a decimal one.
    pub fn of_column<'a>(name: &str, texts: impl IntoIterator<Item = &'a str>) -> Self {
        let mut table = Self::empty(None, vec![name.into()]);
        for (text, line) in texts.into_iter().zip(1..) {
            table.cells.push(text);
            table.lines.push(line);
        }
        table.delimiter = if table.cells.joined.contains(',') { b';' } else { b',' };
        table
    }

    fn empty(path: Option<&Path>, names: Vec<String>) -> Self {
        Self {
            path: path.map(Path::to_owned),
            names,
            has_header: true,
            in_time_units: None,
            delimiter: b',',
            cells: Texts::default(),
            lines: Vec::new(),
            array: None,
            notes: Vec::new(),
        }
    }

    pub(crate) fn parse(path: &Path, mut text: String) -> Result<Self, Error> {
        if text.contains('\0') {
            let (what, remedy) = ("binary content".into(), "save the table as CSV in UTF-8");
            return Err(Cause::Unsupported { what, remedy }.in_file(path));
        }
        if !text.contains('\n') {
            text = text.replace('\r', "\n");
        }
        let layout = Layout::of(&text);
        let Layout { delimiter, width, ref header, first_line, .. } = layout;
        if width > MAX_COLUMNS {
            return Err(Cause::TooLarge { what: "columns", limit: MAX_COLUMNS }.in_file(path));
        }
        let name = |column: usize| match header.as_ref().map(|names| &names[column]) {
            Some(name) if !name.is_empty() => name.clone(),
            _ => column.to_string(),
        };
        let mut table = Self {
            has_header: header.is_some(),
            in_time_units: layout.in_time_units,
            delimiter,
            notes: layout.notes.iter().cloned().map(Message::from).collect(),
            ..Self::empty(Some(path), (0..width).map(name).collect())
        };
        table.fill(Records::new(&text, delimiter), &layout)?;
        if table.lines.is_empty() {
            return Err(Cause::Empty.in_file(path));
        }
        if width == 1 {
            table.restore_blank_cells(&text)?;
            // A word in the first row looks just like a name below a title.
            let before_name = first_line.checked_sub(3).and_then(|index| text.lines().nth(index));
            if table.has_header
                && before_name.is_some_and(|line| !line.trim().is_empty() && !line.starts_with('#'))
            {
                table
                    .notes
                    .push(format!("the values were taken to start on line {first_line}").into());
            }
        }
        Ok(table)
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
        self.array.as_ref().map_or(self.lines.len(), |array| array.len() / self.names.len())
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

    /// The columns in which numbers are at least as common as words, among the first thousand
    /// filled cells. A stray word thus leaves a column numeric, for [`Self::numbers`] to report.
    pub fn numeric_columns(&self) -> Vec<usize> {
        let is_numeric = |&column: &usize| self.array.is_some() || self.mostly(column, is_number);
        (0..self.names.len()).filter(is_numeric).collect()
    }

    /// A column's values, with NaN for empty cells and for `NaN`, `NA`, `N/A`, `null` and `None`.
    ///
    /// # Errors
    /// On text, on infinity, on a column out of range, and on numbers such as `1,234` where nothing
    /// in the table shows whether the mark is decimal.
    pub fn numbers(&self, column: usize) -> Result<Vec<f64>, Error> {
        if column >= self.names.len() {
            return Err(self.no_column(&column.to_string()));
        }
        if let Some(array) = &self.array {
            return self.finite_column(array, column);
        }
        let mark = self.decimal_mark(column)?;
        let mut values = Vec::with_capacity(self.row_count());
        for (row, cell) in self.cells_of(column).enumerate() {
            values.push(match mark.parse(cell) {
                Some(value) if value.is_infinite() => {
                    let place =
                        format!("{:?} in column {:?}", excerpt(cell, 60), self.names[column]);
                    return Err(self.error_at(row, Cause::Infinite { place }));
                }
                Some(value) => value,
                None if is_missing(cell) => f64::NAN,
                None => {
                    let (column, text) = (self.names[column].clone(), excerpt(cell, 60));
                    return Err(self.error_at(row, Cause::NotANumber { column, text }));
                }
            });
        }
        Ok(values)
    }

    /// A cell without its quotes and surrounding spaces; `None` outside the table, and in an array.
    pub fn text(&self, row: usize, column: usize) -> Option<&str> {
        (row < self.lines.len() && column < self.names.len()).then(|| self.cell(row, column))
    }

    /// The line of the file on which a row starts, from 1; `None` outside the table.
    pub fn line(&self, row: usize) -> Option<usize> {
        self.lines.get(row).map(|&line| line as usize)
    }

    /// Whether the last row is labelled as a total or a mean.
    pub fn ends_with_summary(&self) -> bool {
        let label = self.cell(self.row_count().saturating_sub(1), 0);
        ["total", "sum", "mean", "average"].iter().any(|word| word.eq_ignore_ascii_case(label))
    }

    /// Whether the table begins with the unnamed index that pandas and R save.
    pub fn starts_with_row_numbers(&self) -> bool {
        let is_unnamed = self.has_header
            && self.names[0] == "0"
            && self.names.get(1).is_some_and(|name| name != "1");
        is_unnamed
            && self.array.is_none()
            && self.cells_of(0).all(|cell| cell.parse::<u32>().is_ok())
    }

    /// A cell's text, or an array's number as text.
    pub(crate) fn written(&self, row: usize, column: usize) -> Cow<'_, str> {
        match &self.array {
            Some(array) => array[row * self.names.len() + column].to_string().into(),
            None => self.cell(row, column).into(),
        }
    }

    pub(crate) fn cell(&self, row: usize, column: usize) -> &str {
        self.cells.get(row * self.names.len() + column).unwrap_or_default()
    }

    pub(crate) fn cells_of(&self, column: usize) -> impl Iterator<Item = &str> {
        (0..self.lines.len()).map(move |row| self.cell(row, column))
    }

    pub(crate) fn mostly(&self, column: usize, test: fn(&str) -> bool) -> bool {
        let filled = || self.cells_of(column).filter(|cell| !is_missing(cell)).take(1000);
        2 * filled().filter(|cell| test(cell)).count() >= filled().count().max(1)
    }

    /// Decided by the column's own cells, then by the other columns, then by the delimiter.
    pub(crate) fn decimal_mark(&self, column: usize) -> Result<DecimalMark, Error> {
        if let Some(mark) = self.cells_of(column).find_map(DecimalMark::proved_by) {
            return Ok(mark);
        }
        let is_marked =
            |cell: &str| cell.bytes().any(|byte| matches!(byte, b'.' | b',')) && is_number(cell);
        let Some(row) = self.cells_of(column).position(is_marked) else {
            return Ok(DecimalMark::Point);
        };
        let cell = self.cell(row, column);
        let elsewhere =
            (0..self.cells.ends.len()).find_map(|i| DecimalMark::proved_by(self.cells.get(i)?));
        match (cell.contains(','), elsewhere) {
            (false, Some(DecimalMark::Point)) => Ok(DecimalMark::Point),
            (false, None) if self.delimiter != b';' => Ok(DecimalMark::Point),
            (true, Some(DecimalMark::Comma)) => Ok(DecimalMark::Comma),
            (true, None) if self.delimiter == b';' => Ok(DecimalMark::Comma),
            _ => {
                let (column, text) = (self.names[column].clone(), excerpt(cell, 60));
                Err(self.error_at(row, Cause::AmbiguousNumber { column, text }))
            }
        }
    }

    pub(crate) fn error(&self, cause: Cause) -> Error {
        cause.in_file(self.path().unwrap_or(Path::new(IN_MEMORY)))
    }

    pub(crate) fn error_at(&self, row: usize, cause: Cause) -> Error {
        Error { line: self.line(row), ..self.error(cause) }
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
