//! What all results share: a report, files, pictures, and their stored form.

use std::path::PathBuf;

use pyo3::prelude::*;
use suffstat_jobs::{self as jobs, Error, Files, Format, Stored};

use crate::{errors::warn, runner::run};

#[pyclass(frozen, get_all)]
pub(crate) struct Report {
    json: String,
    summary: String,
}

impl Report {
    /// Also raises its notes as warnings.
    pub(crate) fn told(py: Python<'_>, report: &jobs::Report) -> PyResult<Self> {
        warn(py, report.notes())?;
        Ok(Self::of(report))
    }

    pub(crate) fn of(report: &jobs::Report) -> Self {
        Self { json: report.to_json(), summary: report.to_string() }
    }
}

pub(crate) fn write(
    py: Python<'_>,
    save: impl FnOnce(&mut Files) -> Result<(), Error> + Send,
) -> PyResult<()> {
    warn(py, &run(py, |_| Files::write(save))?)
}

/// Saves a picture, or without a path makes a PNG, and returns its bytes.
pub(crate) fn picture(
    py: Python<'_>,
    path: Option<PathBuf>,
    plot: &(dyn Fn(Format) -> Result<Vec<u8>, Error> + Sync),
) -> PyResult<Vec<u8>> {
    let Some(path) = path else { return run(py, |_| plot(Format::Png)) };
    let mut drawn = Vec::new();
    write(py, |files| {
        files.picture(&path, |format| plot(format).inspect(|bytes| drawn.clone_from(bytes)))
    })?;
    Ok(drawn)
}

pub(crate) fn to_json(py: Python<'_>, stored: &Stored) -> PyResult<String> {
    run(py, |_| stored.to_json())
}
