//! The rows of a table that have a number in each of some columns.

use std::ops::Range;

use suffstat::gpis;
use suffstat_io::Table;

use crate::error::Error;

pub(super) struct Rows<'a> {
    table: &'a Table,
    /// The chosen columns in full, with NaN for missing cells.
    pub(super) columns: Vec<Vec<f64>>,
    complete: Vec<usize>,
}

impl<'a> Rows<'a> {
    /// `columns` are read from `table`.
    pub(super) fn new(table: &'a Table, columns: Vec<Vec<f64>>) -> Self {
        let complete = (0..table.row_count())
            .filter(|&row| columns.iter().all(|column| !column[row].is_nan()))
            .collect();
        Self { table, columns, complete }
    }

    pub(super) fn incomplete(&self) -> usize {
        self.table.row_count() - self.complete.len()
    }

    /// The row of the table that each of these complete rows is.
    pub(super) fn in_table(&self, complete: &[usize]) -> Vec<usize> {
        complete.iter().map(|&index| self.complete[index]).collect()
    }

    /// Some of the chosen columns, for each complete row in turn.
    pub(super) fn numbers(&self, columns: Range<usize>) -> Vec<f64> {
        let columns = &self.columns[columns];
        self.complete
            .iter()
            .flat_map(|&row| columns.iter().map(move |column| column[row]))
            .collect()
    }

    /// Makes a whole column from a result for each complete row.
    pub(super) fn with_gaps(&self, results: &[f64]) -> Vec<f64> {
        let mut column = vec![f64::NAN; self.table.row_count()];
        self.complete.iter().zip(results).for_each(|(&row, &result)| column[row] = result);
        column
    }

    /// Adds its place in the table to an error about one of the complete rows.
    pub(super) fn locate(&self, error: gpis::Error) -> Error {
        self.locate_after(0, error)
    }

    /// The same, if the error counts from after some of them.
    pub(super) fn locate_after(&self, done: usize, error: gpis::Error) -> Error {
        let place = match error {
            gpis::Error::BadPoint { index, .. }
            | gpis::Error::NoLogarithm { index, .. }
            | gpis::Error::OutsideDomain { index }
            | gpis::Error::Singular { index } => {
                self.complete.get(done + index).map(|&row| place_of(self.table, row))
            }
            _ => None,
        };
        place.into_iter().fold(error.into(), Error::at)
    }
}

/// Where the user finds a row: its line in a file, or its index in an array.
pub(super) fn place_of(table: &Table, row: usize) -> String {
    table.line(row).map_or(format!("row {row}"), |line| format!("line {line}"))
}
