//! Tables: a path, an array, or a frame's columns.

use std::path::PathBuf;

use numpy::PyReadonlyArray1;
use pyo3::{prelude::*, pybacked::PyBackedStr};
use suffstat_jobs::{self as jobs, Places, Ticks};

use crate::{arrays::Numbers, errors::OrRaise, keywords::Keywords};

/// One column of a table.
#[pyclass(frozen, from_py_object)]
#[derive(Clone)]
pub(crate) struct Cells(jobs::Cells);

#[pymethods]
impl Cells {
    #[staticmethod]
    fn numbers(values: Numbers) -> Self {
        Self(jobs::Cells::numbers(values.0.into_parts().1))
    }

    #[staticmethod]
    fn written(cells: Vec<PyBackedStr>) -> Self {
        Self(jobs::Cells::written(cells))
    }

    #[staticmethod]
    fn labels(cells: Vec<PyBackedStr>) -> Self {
        Self(jobs::Cells::labels(cells))
    }

    /// NumPy's ticks of so many `nanoseconds`. They are in UTC if the clocks were so many seconds `ahead` of it.
    #[staticmethod]
    fn times(
        ticks: PyReadonlyArray1<'_, i64>,
        nanoseconds: i64,
        is_elapsed: bool,
        ahead: Option<Vec<i32>>,
    ) -> Self {
        // The least integer is NumPy's NaT.
        let time =
            |&tick: &i64| (tick != i64::MIN).then(|| i128::from(tick) * i128::from(nanoseconds));
        let times: Vec<_> = ticks.as_array().iter().map(time).collect();
        let dated = ahead.as_deref().map_or(Ticks::Local, Ticks::Zoned);
        Self(jobs::Cells::times(&times, if is_elapsed { Ticks::Elapsed } else { dated }))
    }
}

/// A table in memory, or the path of one.
#[pyclass(frozen)]
pub(crate) struct Table(pub(crate) Places);

#[pymethods]
impl Table {
    #[staticmethod]
    fn at(path: PathBuf, keywords: Keywords<'_>) -> PyResult<Self> {
        Ok(Self(Places::File(path, keywords.dialect()?)))
    }

    #[staticmethod]
    fn of_array(values: Numbers) -> PyResult<Self> {
        let (shape, values) = values.0.into_parts();
        Self::of(jobs::Table::of_array(&shape, values, None).map_err(Into::into))
    }

    #[staticmethod]
    fn of_columns(columns: Vec<(String, Cells)>, keywords: Keywords<'_>) -> PyResult<Self> {
        let columns = columns.into_iter().map(|(name, cells)| (name, cells.0)).collect();
        Self::of(jobs::Table::of_columns(columns, &keywords.dialect()?).map_err(Into::into))
    }
}

impl Table {
    fn of(table: Result<jobs::Table, jobs::Error>) -> PyResult<Self> {
        table.map(|table| Self(Places::Table(table.into()))).or_raise()
    }
}
