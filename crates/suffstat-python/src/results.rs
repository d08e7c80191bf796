//! What all results share: a report, files, pictures, and their stored form.

use std::path::PathBuf;

use pyo3::{IntoPyObjectExt, exceptions::PyValueError, prelude::*};
use suffstat_jobs::{self as jobs, Error, Files, Format, Model, Stored};

use crate::{
    errors::warn, field::Kept, live::LiveMap, regression::Regression, runner::run, surface::Surface,
};

#[pyclass(frozen, get_all)]
pub(crate) struct Report {
    json: String,
    summary: String,
}

impl Report {
    /// Also raises its notes as warnings.
    pub(crate) fn told(py: Python<'_>, report: &jobs::Report) -> PyResult<Self> {
        warn(py, report.notes())?;
        Ok(Self { json: report.to_json(), summary: report.to_string() })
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

fn opened(py: Python<'_>, stored: Stored) -> PyResult<Py<PyAny>> {
    match stored {
        Stored::Kept(kept) => Kept(*kept).into_py_any(py),
        Stored::Model(Model::Regression(model)) => {
            Regression { model, fitted: None }.into_py_any(py)
        }
        Stored::Model(Model::Surface(model)) => Surface { model, fitted: None }.into_py_any(py),
        Stored::Model(Model::Placement(model)) => {
            crate::placement::Placement { model, placed: None }.into_py_any(py)
        }
        Stored::Map(map) => LiveMap(map.into()).into_py_any(py),
        _ => Err(PyValueError::new_err("this kind of file cannot be opened from Python")),
    }
}

#[pyfunction]
pub(crate) fn load(py: Python<'_>, path: PathBuf) -> PyResult<Py<PyAny>> {
    opened(py, run(py, |_| jobs::load(&path))?)
}

#[pyfunction]
pub(crate) fn from_json(py: Python<'_>, text: String) -> PyResult<Py<PyAny>> {
    opened(py, run(py, |_| Stored::from_json(&text))?)
}
