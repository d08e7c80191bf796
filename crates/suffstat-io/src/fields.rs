//! What every file of points comes down to: columns of numbers, with or without names.

use std::borrow::Cow;
use std::path::{Path, PathBuf};

use crate::error::excerpt;
use crate::npy::Array;
use crate::source::read_bytes;
use crate::{Cause, Error, MAX_COLUMNS, Table};

pub(crate) trait Fields {
    /// An unnamed column is called by its number.
    fn names(&self) -> &[String];
    fn has_names(&self) -> bool;
    /// By name or number.
    fn column(&self, name: &str) -> Result<usize, Error>;
    fn numeric_columns(&self) -> Vec<usize>;
    /// Finite, or NaN where missing.
    fn numbers(&self, column: usize) -> Result<Vec<f64>, Error>;
    fn text(&self, row: usize, column: usize) -> Cow<'_, str>;
    fn error(&self, cause: Cause) -> Error;

    fn error_at(&self, _row: usize, cause: Cause) -> Error {
        self.error(cause)
    }

    fn notes(&self) -> &[String] {
        &[]
    }
}

impl dyn Fields + '_ {
    /// Names for a message, cut to a readable length.
    pub(crate) fn listed(&self, columns: impl IntoIterator<Item = usize>) -> Vec<String> {
        columns.into_iter().take(50).map(|column| excerpt(&self.names()[column], 60)).collect()
    }
}

impl Fields for Table {
    fn names(&self) -> &[String] {
        self.names()
    }

    fn has_names(&self) -> bool {
        self.has_header()
    }

    fn column(&self, name: &str) -> Result<usize, Error> {
        self.column(name)
    }

    fn numeric_columns(&self) -> Vec<usize> {
        self.numeric_columns()
    }

    fn numbers(&self, column: usize) -> Result<Vec<f64>, Error> {
        self.numbers(column)
    }

    fn text(&self, row: usize, column: usize) -> Cow<'_, str> {
        self.cell(row, column).into()
    }

    fn error(&self, cause: Cause) -> Error {
        self.error(cause)
    }

    fn error_at(&self, row: usize, cause: Cause) -> Error {
        self.error_at(row, cause)
    }

    fn notes(&self) -> &[String] {
        self.notes()
    }
}

/// Numbers with one point a row: an NPY array, or the named fields of a cloud.
pub(crate) struct Matrix {
    path: PathBuf,
    names: Vec<String>,
    has_names: bool,
    values: Vec<f64>,
    notes: Vec<String>,
}

impl Matrix {
    pub(crate) fn named(
        path: &Path,
        names: Vec<String>,
        values: Vec<f64>,
        notes: impl IntoIterator<Item = String>,
    ) -> Self {
        let notes = notes.into_iter().collect();
        Self { path: path.to_owned(), names, has_names: true, values, notes }
    }

    pub(crate) fn unnamed(
        path: &Path,
        width: usize,
        values: Vec<f64>,
        note: Option<String>,
    ) -> Self {
        let names = (0..width).map(|column| column.to_string()).collect();
        Self { has_names: false, ..Self::named(path, names, values, note) }
    }

    pub(crate) fn read(path: &Path) -> Result<Self, Error> {
        let array = read_bytes(path).and_then(|bytes| Array::decode(&bytes));
        let Array { shape, values, .. } = array.map_err(|cause| cause.in_file(path))?;
        let [_, width @ 2..=MAX_COLUMNS] = shape[..] else {
            let what = format!("an array of shape {shape:?}");
            let remedy = "save one point a row, as N×2, N×3 or N×6";
            return Err(Cause::Unsupported { what, remedy }.in_file(path));
        };
        Ok(Self::unnamed(path, width, values, None))
    }
}

impl Fields for Matrix {
    fn names(&self) -> &[String] {
        &self.names
    }

    fn has_names(&self) -> bool {
        self.has_names
    }

    fn column(&self, name: &str) -> Result<usize, Error> {
        let wanted = name.trim();
        let exact = self.names.iter().position(|other| other == wanted);
        let any_case = || self.names.iter().position(|other| other.eq_ignore_ascii_case(wanted));
        let numbered = || wanted.parse().ok().filter(|&column| column < self.names.len());
        exact.or_else(any_case).or_else(numbered).ok_or_else(|| {
            let available = <dyn Fields>::listed(self, 0..self.names.len());
            self.error(Cause::NoSuchColumn { name: name.into(), available })
        })
    }

    fn numeric_columns(&self) -> Vec<usize> {
        (0..self.names.len()).collect()
    }

    fn numbers(&self, column: usize) -> Result<Vec<f64>, Error> {
        let numbers: Vec<_> = self.values.chunks(self.names.len()).map(|row| row[column]).collect();
        match numbers.iter().position(|number| number.is_infinite()) {
            Some(row) => {
                let place = format!("row {row}, column {}", excerpt(&self.names[column], 60));
                Err(self.error(Cause::Infinite { place }))
            }
            None => Ok(numbers),
        }
    }

    fn text(&self, row: usize, column: usize) -> Cow<'_, str> {
        self.values[row * self.names.len() + column].to_string().into()
    }

    fn error(&self, cause: Cause) -> Error {
        cause.in_file(&self.path)
    }

    fn notes(&self) -> &[String] {
        &self.notes
    }
}
