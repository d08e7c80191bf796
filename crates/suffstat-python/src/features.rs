//! Features, and thinning a stream.

use std::path::PathBuf;

use pyo3::{exceptions::PyValueError, prelude::*};
use suffstat_jobs::{self as jobs, FeatureOptions, Settled, StreamThinner};

use crate::{
    field::Samples,
    keywords::Keywords,
    results::{Report, picture, write},
    runner::{run, run_with},
};

#[pyclass(frozen)]
pub(crate) struct Features(jobs::Features);

#[pymethods]
impl Features {
    fn report(&self, py: Python<'_>) -> PyResult<Report> {
        Report::told(py, self.0.report())
    }

    fn edges(&self, py: Python<'_>) -> PyResult<Option<crate::arrays::Numbers>> {
        Ok(run(py, |observer| self.0.edges(observer))?.map(crate::arrays::Numbers))
    }

    fn plot(&self, py: Python<'_>, path: Option<PathBuf>) -> PyResult<Vec<u8>> {
        picture(py, path, &|format| self.0.plot(format))
    }

    fn save(&self, py: Python<'_>, path: PathBuf) -> PyResult<()> {
        write(py, |files| self.0.save(files, &path))
    }
}

#[pyfunction(name = "features")]
pub(crate) fn find_features(input: Samples, keywords: Keywords<'_>) -> PyResult<Features> {
    let mut options = FeatureOptions::default();
    options.keep = keywords.get("keep")?;
    run_with(&keywords, |observer| jobs::features(&input.0, &options, observer)).map(Features)
}

#[pyclass]
pub(crate) struct Stream(StreamThinner);

/// Each index, time and list of values.
type Rows = Vec<(usize, f64, Vec<f64>)>;

fn rows(settled: Vec<Settled>) -> Rows {
    settled.into_iter().map(|one| (one.index, one.time, one.values)).collect()
}

fn refused(error: impl ToString) -> PyErr {
    PyValueError::new_err(error.to_string())
}

#[pymethods]
impl Stream {
    #[new]
    fn new(bounds: Vec<f64>, periods: Vec<Option<f64>>) -> PyResult<Self> {
        StreamThinner::new(&bounds)
            .and_then(|thinner| thinner.periods(&periods))
            .map(Self)
            .map_err(refused)
    }

    fn push(&mut self, time: f64, values: Vec<f64>) -> PyResult<Rows> {
        self.0.push(time, &values).map(rows).map_err(refused)
    }

    fn flush(&mut self) -> Rows {
        rows(self.0.flush())
    }
}
