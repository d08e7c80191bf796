//! Locating points in a map.

use std::path::PathBuf;

use pyo3::prelude::*;
use suffstat_jobs::{self as jobs, LocateOptions};

use crate::{
    arrays::Numbers,
    keywords::Keywords,
    points::{Points, poses},
    results::Report,
    runner::{run, run_with},
    surface::Surface,
};

#[pyclass(frozen)]
pub(crate) struct Map(jobs::Map);

#[pymethods]
impl Map {
    #[staticmethod]
    fn read(py: Python<'_>, path: PathBuf) -> PyResult<Self> {
        run(py, |_| jobs::Map::read(&path)).map(Self)
    }

    #[staticmethod]
    fn of_mesh(py: Python<'_>, vertices: Numbers, faces: Numbers) -> PyResult<Self> {
        run(py, |_| jobs::Map::of_mesh(&vertices.0, &faces.0)).map(Self)
    }

    #[staticmethod]
    fn of_surface(surface: &Surface) -> Self {
        Self(jobs::Map::Surface(surface.model.clone()))
    }

    /// The best pose and then the others, its covariance, and the report.
    fn locate(
        &self,
        points: &Points,
        keywords: Keywords<'_>,
    ) -> PyResult<(Numbers, Numbers, Report)> {
        let mut options = LocateOptions::default();
        options.guess = poses(&keywords, "guess")?;
        options.noise = keywords.get("noise")?;
        options.probe_radius = keywords.get("probe_radius")?;
        let located =
            run_with(&keywords, |observer| jobs::locate(&self.0, &points.0, &options, observer))?;
        Ok((
            Numbers(located.poses()),
            Numbers(located.covariance()),
            Report::told(keywords.py(), located.report())?,
        ))
    }
}
