//! Readings of many sensors: a table, or a stack of images.

use std::path::Path;

use suffstat_io::{Dialect, SampleOptions, Table};

use crate::{
    array::Array,
    error::{Error, Result, bad_data},
    message::{Message, message},
    origin::Origin,
};

/// A row for each time of reading, and a column for each sensor or pixel.
#[derive(Clone, Debug)]
pub struct Readings {
    pub(super) table: Table,
    /// Its columns are pixels, which share a unit.
    pub(super) are_images: bool,
}

impl From<Table> for Readings {
    fn from(table: Table) -> Self {
        Self { table, are_images: false }
    }
}

impl Readings {
    /// Reads a table, or an `.npy` array as [`of_array`](Self::of_array) takes it.
    ///
    /// # Errors
    /// The file is unreadable, or is neither.
    pub fn read(path: &Path, dialect: &Dialect) -> Result<Self, Error> {
        let name = path.to_string_lossy().to_lowercase();
        if !name.trim_end_matches(".gz").ends_with(".npy") {
            return Ok(Table::read_with(path, dialect)?.into());
        }
        let (shape, values) = suffstat_io::read_array(path)?;
        let readings = Origin::file(path).blame(Self::of_array(Array { shape, values }))?;
        Ok(Self { table: readings.table.in_file(path), ..readings })
    }

    /// From an array of N × sensors, or of N × H × W, whose pixels are numbered row by row.
    ///
    /// # Errors
    /// Another shape.
    pub fn of_array(Array { shape, values }: Array) -> Result<Self, Error> {
        let are_images = shape.len() == 3;
        let shape = match shape[..] {
            [rows, columns] => vec![rows, columns],
            [rows, height, width] => vec![rows, height * width],
            _ => {
                return Err(bad_data![format!(
                    "readings have the shape N × sensors or N × H × W, not {shape:?}"
                )]);
            }
        };
        Ok(Self { table: Table::of_array(&shape, values, None)?, are_images })
    }

    /// The columns of numbers that are not times or row numbers. `time` names the time, if it is not evident.
    pub(super) fn candidates(
        &self,
        time: Option<&str>,
        notes: &mut Vec<Message>,
    ) -> Result<Vec<usize>> {
        let options = SampleOptions { time: time.map(Into::into), ..SampleOptions::default() };
        let (sensors, doubts) = self.table.readings(&options)?;
        notes.extend(doubts);
        let others: Vec<_> = (0..self.table.names().len())
            .filter(|own| sensors.binary_search(own).is_err())
            .collect();
        if !others.is_empty() {
            notes.push(message![format!(
                "not taken for sensors, as they hold times, labels or nothing: {}",
                self.list(&others)
            )]);
        }
        Ok(sensors)
    }

    /// The names of the first few.
    pub(super) fn list(&self, columns: &[usize]) -> String {
        const SHOWN: usize = 20;
        let mut names: Vec<_> =
            columns.iter().take(SHOWN).map(|&column| &*self.table.names()[column]).collect();
        names.extend((columns.len() > SHOWN).then_some("…"));
        names.join(", ")
    }

    pub(super) fn columns(&self, columns: &[usize]) -> Result<Vec<Vec<f64>>> {
        columns.iter().map(|&column| Ok(self.table.numbers(column)?)).collect()
    }
}
