//! Filling holes.

use std::path::PathBuf;

use pyo3::prelude::*;
use suffstat_jobs::{self as jobs, FillOptions};

use crate::{
    field::{Restored, Samples, guide},
    keywords::Keywords,
    results::{Report, picture, write},
    runner::run_with,
};

#[pyclass(frozen)]
pub(crate) struct Filled(jobs::Filled);

#[pymethods]
impl Filled {
    fn report(&self, py: Python<'_>) -> PyResult<Report> {
        Report::told(py, self.0.result().report())
    }

    fn result(&self) -> Restored {
        Restored(self.0.result().clone())
    }

    fn plot(&self, py: Python<'_>, path: Option<PathBuf>) -> PyResult<Vec<u8>> {
        picture(py, path, &|format| self.0.plot(format))
    }

    fn save(&self, py: Python<'_>, path: PathBuf, std: Option<PathBuf>) -> PyResult<()> {
        write(py, |files| {
            self.0.result().save(files, &path)?;
            std.iter().try_for_each(|path| self.0.result().save_std(files, path))
        })
    }
}

#[pyfunction(name = "fill")]
pub(crate) fn fill_holes(input: Samples, keywords: Keywords<'_>) -> PyResult<Filled> {
    let mut options = FillOptions::default();
    options.guide = guide(&keywords)?;
    options.period = keywords.per_column("period")?;
    run_with(&keywords, |observer| jobs::fill(&input.0, &options, observer)).map(Filled)
}
