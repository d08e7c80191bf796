//! Regression.

use std::path::PathBuf;

use pyo3::{prelude::*, types::PyDict};
use suffstat_jobs::{
    self as jobs, Answers, FitOptions, FittedRegression, Model, RegressionModel, Stored,
};

use crate::{
    arrays::{Numbers, columns},
    errors::warn,
    keywords::Keywords,
    results::{Report, picture, to_json, write},
    runner::run_with,
    table::Table,
};

pub(crate) fn answered<'py>(py: Python<'py>, answers: &Answers) -> PyResult<Bound<'py, PyDict>> {
    warn(py, answers.report().notes())?;
    let named = columns(py, answers.columns())?;
    for (name, cells) in answers.labels() {
        named.set_item(name, py.import("numpy")?.call_method1("array", (cells, "O"))?)?;
    }
    Ok(named)
}

#[pyclass(frozen)]
pub(crate) struct Regression {
    pub(crate) model: RegressionModel,
    /// Absent if it was loaded.
    pub(crate) fitted: Option<FittedRegression>,
}

#[pymethods]
impl Regression {
    fn report(&self, py: Python<'_>) -> PyResult<Option<Report>> {
        self.fitted.as_ref().map(|fitted| Report::told(py, fitted.report())).transpose()
    }

    fn query<'py>(&self, places: &Table, keywords: Keywords<'py>) -> PyResult<Bound<'py, PyDict>> {
        let interval = keywords.get("interval")?;
        answered(
            keywords.py(),
            &run_with(&keywords, |observer| self.model.query(&places.0, interval, observer))?,
        )
    }

    fn kept(&self) -> Option<Vec<usize>> {
        self.fitted.as_ref().map(|fitted| fitted.kept().to_vec())
    }

    fn draw(&self, places: &Table, keywords: Keywords<'_>) -> PyResult<Numbers> {
        let (count, seed) = (keywords.or_default("count")?, keywords.or_default("seed")?);
        run_with(&keywords, |_| self.model.draw(&places.0, count, seed)).map(Numbers)
    }

    fn plot(&self, py: Python<'_>, path: Option<PathBuf>) -> PyResult<Vec<u8>> {
        picture(py, path, &|format| {
            self.fitted
                .as_ref()
                .map_or_else(|| self.model.plot(format), |fitted| fitted.plot(format))
        })
    }

    fn save(&self, py: Python<'_>, path: PathBuf) -> PyResult<()> {
        write(py, |files| self.model.save(files, &path))
    }

    fn to_json(&self, py: Python<'_>) -> PyResult<String> {
        to_json(py, &Stored::Model(Model::Regression(self.model.clone())))
    }
}

#[pyfunction]
pub(crate) fn fit(table: &Table, value: &str, keywords: Keywords<'_>) -> PyResult<Regression> {
    let mut options = FitOptions::default();
    options.coords = keywords.or_default("coords")?;
    options.noise_column = keywords.get("noise_column")?;
    options.model = keywords.parameters()?;
    options.model.kernel = keywords.get("kernel")?;
    options.length_scales = keywords.get("length_scales")?;
    options.prior_mean_std = keywords.get("prior_mean_std")?;
    options.period = keywords.get("period")?;
    options.neighbours = keywords.get("neighbours")?;
    (options.misfit, options.transform) = (keywords.word()?, keywords.word()?);
    (options.labels, options.weight_column) =
        (keywords.or_default("labels")?, keywords.get("weight_column")?);
    (options.keep, options.max_loss) = (keywords.keep()?, keywords.get("max_loss")?);
    (options.method, options.search) = (keywords.word()?.unwrap_or_default(), keywords.search()?);
    let fitted =
        run_with(&keywords, |observer| jobs::fit(&*table.0.table()?, value, &options, observer))?;
    Ok(Regression { model: fitted.model().clone(), fitted: Some(fitted) })
}
