//! A table's columns as numbers.

use super::Table;
use crate::{
    Cause, Error, Missing,
    cells::Stored,
    error::excerpt,
    marker::marks,
    number::{Decimal, DecimalMark, is_number},
};

impl Table {
    /// The columns in which numbers are at least as common as words, among the first thousand
    /// filled cells. A stray word thus leaves a column numeric, for [`Self::numbers`] to report.
    pub fn numeric_columns(&self) -> Vec<usize> {
        (0..self.names.len()).filter(|&column| self.is_numeric(column)).collect()
    }

    pub(crate) fn is_numeric(&self, column: usize) -> bool {
        self.is_array() || self.mostly(column, is_number)
    }

    /// A column's values, with NaN for empty cells, for `NaN`, `NA`, `N/A`, `null` and `None`, and for the
    /// dialect's own marker. A percent sign is passed over.
    ///
    /// # Errors
    /// On text, on infinity, on a column out of range, and on numbers such as `1,234` where nothing
    /// in the table shows whether the mark is decimal.
    pub fn numbers(&self, column: usize) -> Result<Vec<f64>, Error> {
        let mut values = self.unmarked_numbers(column)?;
        for marker in self.markers(column)? {
            values.iter_mut().filter(|value| marks(marker, **value)).for_each(|x| *x = f64::NAN);
        }
        let Some(row) = values.iter().position(|value| value.is_infinite()) else {
            return Ok(values);
        };
        let (text, name) =
            (excerpt(&self.written(row, column), 60), excerpt(&self.names[column], 60));
        Err(self.error_at(row, Cause::Infinite { place: format!("{text:?} in column {name:?}") }))
    }

    fn unmarked_numbers(&self, column: usize) -> Result<Vec<f64>, Error> {
        match self.columns.get(column).ok_or_else(|| self.no_column(&column.to_string()))? {
            Stored::Array(rows) => {
                Ok(rows.chunks(self.names.len()).map(|row| row[column]).collect())
            }
            Stored::Numbers(values, _) => Ok(values.clone()),
            Stored::Written(_) | Stored::Labels(_) => {
                let mark = self.decimal_mark(column)?;
                let number = |(row, cell)| match mark.parse(cell) {
                    Some(value) => Ok(value),
                    None if self.is_hole(cell) => Ok(f64::NAN),
                    None => {
                        let (column, text) = (self.names[column].clone(), excerpt(cell, 60));
                        Err(self.error_at(row, Cause::NotANumber { column, text }))
                    }
                };
                self.cells_of(column).enumerate().map(number).collect()
            }
        }
    }

    /// Whether the dialect's marker makes any hole in this column.
    pub(crate) fn has_marker(&self, column: usize) -> bool {
        let Some(marker) = &self.dialect.missing else { return false };
        let has_number = |own: f64| {
            self.unmarked_numbers(column).is_ok_and(|all| all.iter().any(|&x| marks(own, x)))
        };
        self.markers(column).is_ok_and(|all| all.into_iter().any(has_number))
            || self.is_text(column) && self.cells_of(column).any(|cell| marker.marks_text(cell))
    }

    /// The numbers that mark a hole in this column.
    fn markers(&self, column: usize) -> Result<Vec<f64>, Error> {
        let mut markers = Vec::new();
        for (name, number) in self.dialect.missing.iter().flat_map(Missing::numbers) {
            let own = name.map(|name| self.column(name)).transpose()?;
            markers.extend(own.is_none_or(|own| own == column).then_some(number));
        }
        Ok(markers)
    }

    /// The exact values of a column that is written as whole numbers. `None` for a cell that is not.
    pub(crate) fn wholes(
        &self,
        column: usize,
    ) -> Result<impl Iterator<Item = Option<i128>>, Error> {
        let mark = self.decimal_mark(column)?;
        Ok(self.cells_of(column).map(move |cell| Decimal::parse(&mark.plain(cell)?)?.as_whole()))
    }

    /// The mark that was given, or that the column's own cells show.
    pub(super) fn proved_mark(&self, column: usize) -> Option<DecimalMark> {
        let known = self.dialect.decimal.or_else(|| *self.marks.get(column)?);
        match self.columns[column] {
            Stored::Numbers(..) | Stored::Array(_) => Some(DecimalMark::Point),
            _ => known.or_else(|| self.cells_of(column).find_map(DecimalMark::proved_by)),
        }
    }

    /// Decided by the column's own cells, then by the other columns, then by the delimiter.
    pub(crate) fn decimal_mark(&self, column: usize) -> Result<DecimalMark, Error> {
        if let Some(mark) = self.proved_mark(column) {
            return Ok(mark);
        }
        let is_marked =
            |cell: &str| cell.bytes().any(|byte| matches!(byte, b'.' | b',')) && is_number(cell);
        let Some(row) = self.cells_of(column).position(is_marked) else {
            return Ok(DecimalMark::Point);
        };
        let cell = self.cell(row, column);
        let elsewhere = (0..self.names.len()).find_map(|other| self.proved_mark(other));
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
}
