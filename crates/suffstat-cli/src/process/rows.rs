//! The rows of a table that have a number in each of some columns.

use std::{ops::Range, path::Path};

use anyhow::Result;
use suffstat::gpis::Error;
use suffstat_io::Table;

use crate::report::note;

pub(super) fn read_table(path: &Path) -> Result<Table> {
    let table = Table::read(path)?;
    table.notes().iter().for_each(note);
    Ok(table)
}

pub(super) struct Rows<'a> {
    table: &'a Table,
    /// The chosen columns in full, with NaN for missing cells.
    pub(super) columns: Vec<Vec<f64>>,
    complete: Vec<usize>,
}

impl<'a> Rows<'a> {
    pub(super) fn read(table: &'a Table, columns: impl IntoIterator<Item = usize>) -> Result<Self> {
        let columns: Vec<_> =
            columns.into_iter().map(|column| table.numbers(column)).collect::<Result<_, _>>()?;
        let complete = (0..table.row_count())
            .filter(|&row| columns.iter().all(|column| !column[row].is_nan()))
            .collect();
        Ok(Self { table, columns, complete })
    }

    pub(super) fn incomplete(&self) -> usize {
        self.table.row_count() - self.complete.len()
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

    /// Adds the line of the file to an error about one of the complete rows.
    pub(super) fn locate(&self, error: Error) -> anyhow::Error {
        let line = match error {
            Error::BadPoint { index, .. }
            | Error::OutsideDomain { index }
            | Error::Singular { index } => {
                self.complete.get(index).and_then(|&row| self.table.line(row))
            }
            _ => None,
        };
        match line {
            Some(line) => anyhow::Error::new(error).context(format!("line {line}")),
            None => error.into(),
        }
    }
}
