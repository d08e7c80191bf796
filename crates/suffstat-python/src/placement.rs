//! Choosing sensors.

use std::path::PathBuf;

use pyo3::{exceptions::PyValueError, prelude::*, types::PyDict};
use suffstat_jobs::{self as jobs, Model, PlaceOptions, PlacementModel, Places, Readings, Stored};

use crate::{
    keywords::Keywords,
    regression::answered,
    results::{Report, picture, to_json, write},
    runner::run_with,
    table::Table,
};

#[pyclass(frozen)]
pub(crate) struct Placement {
    pub(crate) model: PlacementModel,
    /// Absent if it was loaded.
    pub(crate) placed: Option<jobs::Placement>,
}

#[pymethods]
impl Placement {
    fn report(&self, py: Python<'_>) -> PyResult<Option<Report>> {
        self.placed.as_ref().map(|placed| Report::told(py, placed.report())).transpose()
    }

    fn sensors(&self) -> Vec<String> {
        self.model.sensors()
    }

    fn query<'py>(
        &self,
        readings: &Table,
        keywords: Keywords<'py>,
    ) -> PyResult<Bound<'py, PyDict>> {
        answered(
            keywords.py(),
            &run_with(&keywords, |observer| self.model.query(&readings.0, observer))?,
        )
    }

    fn plot(&self, py: Python<'_>, path: Option<PathBuf>) -> PyResult<Vec<u8>> {
        let placed = self
            .placed
            .as_ref()
            .ok_or_else(|| PyValueError::new_err("a loaded placement has no search to plot"))?;
        picture(py, path, &|format| placed.plot(format))
    }

    fn save(&self, py: Python<'_>, path: PathBuf) -> PyResult<()> {
        write(py, |files| self.model.save(files, &path))
    }

    fn to_json(&self, py: Python<'_>) -> PyResult<String> {
        to_json(py, &Stored::Model(Model::Placement(self.model.clone())))
    }
}

#[pyfunction]
pub(crate) fn place(history: &Table, keywords: Keywords<'_>) -> PyResult<Placement> {
    let mut options = PlaceOptions::default();
    (options.columns, options.time) = (keywords.or_default("column")?, keywords.get("time")?);
    (options.keep, options.max_rmse) = (keywords.keep()?, keywords.get("max_rmse")?);
    options.search = keywords.search()?;
    (options.scale, options.installed) = (keywords.word()?, keywords.or_default("installed")?);
    let placed = run_with(&keywords, |observer| {
        let readings = match &history.0 {
            Places::File(path, dialect) => Readings::read(path, dialect)?,
            other => other.table()?.into_owned().into(),
        };
        jobs::place(&readings, &options, observer)
    })?;
    Ok(Placement { model: placed.model().clone(), placed: Some(placed) })
}
