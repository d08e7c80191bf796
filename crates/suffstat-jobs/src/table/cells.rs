//! Named columns, wherever they came from.

use std::path::Path;

use suffstat_io::TimeCells;

use crate::{
    array::{Array, column},
    error::{Error, Result, bad_data},
    message::{Message, message},
    origin::Origin,
};

/// A row for each measurement or place. Columns go by name in any letter case, or by number from 0.
#[derive(Clone, Debug)]
pub struct Table {
    pub(crate) origin: Origin,
    cells: Cells,
}

#[derive(Clone, Debug)]
enum Cells {
    File(Box<suffstat_io::Table>),
    Arrays { names: Vec<String>, has_header: bool, values: Vec<f64> },
}

impl Table {
    /// Reads a table of text; `-` is standard input.
    ///
    /// # Errors
    /// The file is unreadable, empty or ragged.
    pub fn read(path: &Path) -> Result<Self, Error> {
        let cells = Cells::File(Box::new(suffstat_io::Table::read(path)?));
        Ok(Self { origin: Origin::file(path), cells })
    }

    /// A table from the text of one, which unlike an array can hold dates and words.
    ///
    /// # Errors
    /// The text is empty or ragged.
    pub fn of_text(text: String) -> Result<Self, Error> {
        let cells = Cells::File(Box::new(suffstat_io::Table::parse("the table", text)?));
        Ok(Self { origin: Origin::default(), cells })
    }

    /// A table of shape N, or N × C, in which NaN is a missing cell.
    ///
    /// # Errors
    /// Another shape, or not one name for each column.
    pub fn of_array(array: Array, names: Option<Vec<String>>) -> Result<Self, Error> {
        let width = match array.shape[..] {
            [_] => 1,
            [_, width] if width > 0 => width,
            _ => {
                return Err(bad_data![format!(
                    "an array of shape {:?} is not a table",
                    array.shape
                )]);
            }
        };
        let has_header = names.is_some();
        let names = names.unwrap_or_else(|| (0..width).map(|column| column.to_string()).collect());
        if names.len() != width {
            return Err(bad_data![format!("each of the {width} columns needs one name")]);
        }
        Ok(Self {
            origin: Origin::default(),
            cells: Cells::Arrays { names, has_header, values: array.values },
        })
    }

    pub(crate) fn names(&self) -> &[String] {
        match &self.cells {
            Cells::File(table) => table.names(),
            Cells::Arrays { names, .. } => names,
        }
    }

    pub(crate) fn has_header(&self) -> bool {
        match &self.cells {
            Cells::File(table) => table.has_header(),
            Cells::Arrays { has_header, .. } => *has_header,
        }
    }

    pub(crate) fn row_count(&self) -> usize {
        match &self.cells {
            Cells::File(table) => table.row_count(),
            Cells::Arrays { names, values, .. } => values.len() / names.len(),
        }
    }

    pub(crate) fn notes(&self) -> Vec<Message> {
        let Cells::File(table) = &self.cells else { return Vec::new() };
        table.notes().iter().map(|note| message![&**note]).collect()
    }

    pub(crate) fn column(&self, name: &str) -> Result<usize> {
        if let Cells::File(table) = &self.cells {
            return Ok(table.column(name)?);
        }
        let names = self.names();
        (names.iter().position(|other| other == name))
            .or_else(|| names.iter().position(|other| other.to_lowercase() == name.to_lowercase()))
            .or_else(|| name.parse().ok().filter(|&column| column < names.len()))
            .ok_or_else(|| bad_data![format!("no column is called {name:?} among {names:?}")])
    }

    pub(crate) fn numeric_columns(&self) -> Vec<usize> {
        match &self.cells {
            Cells::File(table) => table.numeric_columns(),
            Cells::Arrays { names, .. } => (0..names.len()).collect(),
        }
    }

    pub(crate) fn numbers(&self, chosen: usize) -> Result<Vec<f64>> {
        match &self.cells {
            Cells::File(table) => Ok(table.numbers(chosen)?),
            Cells::Arrays { names, values, .. } => Ok(column(values, chosen, names.len())),
        }
    }

    /// The dates or clock readings that a column is a part of. An array has only numbers.
    pub(crate) fn times(&self, column: usize) -> Option<TimeCells<'_>> {
        let Cells::File(table) = &self.cells else { return None };
        TimeCells::dated(table, column)
    }

    /// A column that has to hold times, so that reading it names the first cell that is none.
    pub(crate) fn required_times(&self, column: usize) -> Option<TimeCells<'_>> {
        let Cells::File(table) = &self.cells else { return None };
        self.times(column).or_else(|| TimeCells::alone(table, column))
    }

    /// Where the user finds a row: its line in a file, or its index in an array.
    pub(crate) fn place_of(&self, row: usize) -> Option<String> {
        match &self.cells {
            Cells::File(table) => table.line(row).map(|line| format!("line {line}")),
            Cells::Arrays { .. } => Some(format!("row {row}")),
        }
    }

    /// Whether the last row is labelled as a total or a mean.
    pub(crate) fn ends_with_summary(&self) -> bool {
        let Cells::File(table) = &self.cells else { return false };
        let label = table.text(table.row_count().saturating_sub(1), 0).unwrap_or_default();
        ["total", "sum", "mean", "average"].iter().any(|word| word.eq_ignore_ascii_case(label))
    }

    /// Whether the table begins with the unnamed index that pandas and R save.
    pub(crate) fn starts_with_row_numbers(&self) -> bool {
        let Cells::File(table) = &self.cells else { return false };
        let is_unnamed = table.has_header()
            && table.names()[0] == "0"
            && table.names().get(1).is_some_and(|name| name != "1");
        is_unnamed
            && (0..table.row_count())
                .all(|row| table.text(row, 0).is_some_and(|cell| cell.parse::<u32>().is_ok()))
    }
}
