//! Where a model is asked, and what it answers.

use std::{
    borrow::Cow,
    path::{Path, PathBuf},
};

use suffstat_io::{Dialect, Table};

use crate::{array::Columns, error::Error, files::Files, report::Report};

/// Points to ask a model about. Columns are matched by name, or else by position.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Places {
    /// A table, or for a surface any file of points.
    File(PathBuf, Dialect),
    /// A table that is already in memory.
    Table(Box<Table>),
}

impl Places {
    /// The table, which is read if it is a file.
    ///
    /// # Errors
    /// Those of [`Table::read`].
    pub fn table(&self) -> Result<Cow<'_, Table>, Error> {
        match self {
            Self::File(path, dialect) => Ok(Cow::Owned(Table::read_with(path, dialect)?)),
            Self::Table(table) => Ok(Cow::Borrowed(table)),
        }
    }
}

/// A model's answers, a row for each place.
#[derive(Clone, Debug)]
pub struct Answers {
    pub(crate) columns: Columns,
    /// For each of the first columns, its cells where doubles do not hold them, as for times.
    pub(crate) written: Vec<Option<Vec<String>>>,
    /// The columns that hold labels, whose numbers are only codes.
    pub(crate) labels: Vec<usize>,
    pub(crate) report: Report,
}

impl Answers {
    /// The coordinates, `mean` and `std` (without noise); for a regression also `noise`, `lower` and `upper`;
    /// for a surface also `p_inside`, the
    /// normal, `distance`, `distance_std`, its gradient `gx`, `gy`, `gz`, and `seen`.
    /// A coordinate of times is in days.
    pub fn columns(&self) -> &Columns {
        &self.columns
    }

    /// The name and cells of each column of labels. In [`columns`](Self::columns) they are codes.
    pub fn labels(&self) -> impl Iterator<Item = (&str, &[String])> {
        self.labels.iter().filter_map(|&column| {
            Some((self.columns.iter().nth(column)?.0, self.written[column].as_deref()?))
        })
    }

    /// How many places were answered.
    pub fn report(&self) -> &Report {
        &self.report
    }

    /// Saves the columns as `.csv` or `.parquet`, with any times as they were written.
    ///
    /// # Errors
    /// Another extension, or a file that cannot be made.
    pub fn save(&self, files: &mut Files, path: &Path) -> Result<(), Error> {
        files.written_table(path, &self.columns, &self.written)
    }
}
