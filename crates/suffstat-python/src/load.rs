//! Opening any stored file, as the class of what it holds.

use std::path::PathBuf;

use pyo3::{IntoPyObjectExt, exceptions::PyValueError, prelude::*};
use suffstat_jobs::{self as jobs, Model, Stored};

use crate::{
    field::Kept, live::LiveMap, placement::Placement, regression::Regression, runner::run,
    surface::Surface,
};

fn opened(py: Python<'_>, stored: Stored) -> PyResult<Py<PyAny>> {
    match stored {
        Stored::Kept(kept) => Kept(*kept).into_py_any(py),
        Stored::Model(Model::Regression(model)) => {
            Regression { model, fitted: None }.into_py_any(py)
        }
        Stored::Model(Model::Surface(model)) => Surface { model, fitted: None }.into_py_any(py),
        Stored::Model(Model::Placement(model)) => Placement { model, placed: None }.into_py_any(py),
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
