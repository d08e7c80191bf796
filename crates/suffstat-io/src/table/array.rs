//! A table of plain numbers: a caller's array, an NPY file, or the named fields of a cloud.

use std::path::Path;

use super::{IN_MEMORY, Table};
use crate::error::excerpt;
use crate::{Cause, Error, MAX_COLUMNS, Message, read_array};

impl Table {
    /// From an array of shape N or N × C, row by row, in which NaN is a missing cell.
    ///
    /// # Errors
    /// Another shape, one that the values do not fill, or not one name for each column.
    pub fn of_array(
        shape: &[usize],
        values: Vec<f64>,
        names: Option<Vec<String>>,
    ) -> Result<Self, Error> {
        let refuse =
            |what, remedy| Err(Cause::Unsupported { what, remedy }.in_file(Path::new(IN_MEMORY)));
        let width = match *shape {
            [rows] if rows == values.len() => 1,
            [rows, width] if width > 0 && rows.checked_mul(width) == Some(values.len()) => width,
            _ => return refuse(format!("an array of shape {shape:?}"), "give N or N×C numbers"),
        };
        let has_header = names.is_some();
        let names = names.unwrap_or_else(|| numbered(width));
        if names.len() != width {
            return refuse(
                format!("{} name(s) for {width} columns", names.len()),
                "each needs one name",
            );
        }
        Ok(Self { has_header, array: Some(values), ..Self::empty(None, names) })
    }

    /// The same table, whose errors name the file that its numbers came from.
    #[must_use]
    pub fn in_file(self, path: &Path) -> Self {
        Self { path: Some(path.into()), ..self }
    }

    pub(crate) fn named(
        path: &Path,
        names: Vec<String>,
        values: Vec<f64>,
        notes: impl IntoIterator<Item = String>,
    ) -> Self {
        let notes = notes.into_iter().map(Message::from).collect();
        Self { array: Some(values), notes, ..Self::empty(Some(path), names) }
    }

    pub(crate) fn unnamed(
        path: &Path,
        width: usize,
        values: Vec<f64>,
        note: Option<String>,
    ) -> Self {
        Self { has_header: false, ..Self::named(path, numbered(width), values, note) }
    }

    /// An NPY file with one point or pose a row.
    pub(crate) fn read_npy(path: &Path) -> Result<Self, Error> {
        let (shape, values) = read_array(path)?;
        let [_, width @ 2..=MAX_COLUMNS] = shape[..] else {
            let what = format!("an array of shape {shape:?}");
            let remedy = "save one point a row, as N×2, N×3 or N×6";
            return Err(Cause::Unsupported { what, remedy }.in_file(path));
        };
        Ok(Self::unnamed(path, width, values, None))
    }

    pub(super) fn finite_column(&self, array: &[f64], column: usize) -> Result<Vec<f64>, Error> {
        let numbers: Vec<_> = array.chunks(self.names.len()).map(|row| row[column]).collect();
        match numbers.iter().position(|number| number.is_infinite()) {
            Some(row) => {
                let place = format!("row {row}, column {}", excerpt(&self.names[column], 60));
                Err(self.error(Cause::Infinite { place }))
            }
            None => Ok(numbers),
        }
    }
}

fn numbered(width: usize) -> Vec<String> {
    (0..width).map(|column| column.to_string()).collect()
}
