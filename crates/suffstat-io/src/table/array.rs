//! A table that is no text: a caller's array or columns, an NPY file, or the named fields of a cloud.

use std::{path::Path, sync::Arc};

use super::{IN_MEMORY, Table};
use crate::cells::{Stored, Texts};
use crate::{Cause, Cells, Dialect, Error, MAX_COLUMNS, MAX_FILE_BYTES, Message, read_array};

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
        Ok(Self { has_header, ..Self::of_rows(None, names, values) })
    }

    fn of_rows(path: Option<&Path>, names: Vec<String>, values: Vec<f64>) -> Self {
        let row_count = values.len() / names.len().max(1);
        let columns = vec![Stored::Array(Arc::new(values)); names.len()];
        Self { columns, row_count, ..Self::empty(path, names) }
    }

    /// From named columns, such as a data frame's. They are read by the rules for a file.
    ///
    /// # Errors
    /// There is no cell, the columns differ in length, or one is over a size limit.
    pub fn of_columns(columns: Vec<(String, Cells)>, dialect: &Dialect) -> Result<Self, Error> {
        let (names, columns): (Vec<_>, Vec<_>) =
            columns.into_iter().map(|(name, own)| (name, own.0)).unzip();
        let size = |column: &Stored| match column {
            Stored::Numbers(values, _) => [values.len(), 0],
            other => other.texts().map_or([0; 2], |texts| [texts.len(), texts.bytes()]),
        };
        let row_count = columns.first().map_or(0, |first| size(first)[0]);
        let fault = if row_count == 0 {
            Cause::Empty
        } else if columns.len() > MAX_COLUMNS {
            Cause::TooLarge { what: "columns", limit: MAX_COLUMNS }
        } else if columns.iter().any(|column| size(column)[1] > MAX_FILE_BYTES) {
            Cause::TooLarge { what: "bytes in a column", limit: MAX_FILE_BYTES }
        } else if columns.iter().any(|column| size(column)[0] != row_count) {
            Cause::unsupported("a column of another length", "give each one cell for each row")
        } else {
            return Ok(Self {
                columns,
                row_count,
                dialect: dialect.clone(),
                ..Self::empty(None, names)
            });
        };
        Err(fault.in_file(Path::new(IN_MEMORY)))
    }

    /// One column of cells that another table held, so that a mark in its numbers is a decimal one.
    pub(crate) fn of_column<'a>(name: &str, texts: impl IntoIterator<Item = &'a str>) -> Self {
        let texts: Texts = texts.into_iter().collect();
        let delimiter = if texts.iter().any(|cell| cell.contains(',')) { b';' } else { b',' };
        let (row_count, columns) = (texts.len(), vec![Stored::Written(texts)]);
        Self { delimiter, row_count, columns, ..Self::empty(None, vec![name.into()]) }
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
        Self { notes, ..Self::of_rows(Some(path), names, values) }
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
}

fn numbered(width: usize) -> Vec<String> {
    (0..width).map(|column| column.to_string()).collect()
}
