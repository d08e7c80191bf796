//! Where a model is asked, and what it answers.

use std::path::{Path, PathBuf};

use crate::{array::Columns, error::Error, files::Files, report::Report, table::Table};

/// Points to ask a model about. Columns are matched by name, or else by position.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Places {
    /// A table, or for a surface any file of points.
    File(PathBuf),
    /// A table that is already in memory.
    Table(Table),
}

/// A model's answers, a row for each place.
#[derive(Clone, Debug)]
pub struct Answers {
    pub(crate) columns: Columns,
    pub(crate) report: Report,
}

impl Answers {
    /// The coordinates, `mean` and `std` (without noise); for a surface also `p_inside`, the
    /// normal, `distance`, `distance_std` and `seen`.
    pub fn columns(&self) -> &Columns {
        &self.columns
    }

    /// How many places were answered.
    pub fn report(&self) -> &Report {
        &self.report
    }

    /// Saves the columns as `.csv`.
    ///
    /// # Errors
    /// Another extension, or a file that cannot be made.
    pub fn save(&self, files: &mut Files, path: &Path) -> Result<(), Error> {
        files.csv(path, &self.columns)
    }
}
