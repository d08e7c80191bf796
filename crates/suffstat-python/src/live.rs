//! The live map.

use std::{
    path::PathBuf,
    sync::{Mutex, MutexGuard},
};

use numpy::PyArray1;
use pyo3::{exceptions::PyRuntimeError, prelude::*, sync::MutexExt};
use suffstat_jobs::{LiveModel, LiveOptions, Stored};

use crate::{
    errors::{OrRaise, warn},
    keywords::Keywords,
    results::{to_json, write},
    runner::{run, run_with},
    surface::{Points, Surface},
};

type Ids<'py> = Bound<'py, PyArray1<i64>>;

/// The calling thread takes the lock, as a thread of the pool could already hold it further up its stack.
#[pyclass(frozen)]
pub(crate) struct LiveMap(pub(crate) Mutex<LiveModel>);

impl LiveMap {
    fn lock(&self, py: Python<'_>) -> PyResult<MutexGuard<'_, LiveModel>> {
        let poisoned = |_| PyRuntimeError::new_err("an earlier call on this map failed within");
        self.0.lock_py_attached(py).map_err(poisoned)
    }
}

#[pymethods]
impl LiveMap {
    #[new]
    fn new(keywords: Keywords<'_>) -> PyResult<Self> {
        let mut options = LiveOptions::default();
        options.capacity = keywords.get("capacity")?;
        options.lambda = keywords.get("lambda_")?;
        options.outlier_gate = keywords.get("outlier_gate")?;
        options.probe_radius = keywords.get("probe_radius")?;
        let (dimension, noise) = (keywords.or_default("dimension")?, keywords.or_default("noise")?);
        Ok(Self(Mutex::new(LiveModel::new(dimension, noise, &options).or_raise()?)))
    }

    fn count(&self, py: Python<'_>) -> PyResult<usize> {
        Ok(self.lock(py)?.len())
    }

    fn surface(&self, py: Python<'_>) -> PyResult<Surface> {
        Ok(Surface { model: self.lock(py)?.surface(), fitted: None })
    }

    /// Each point's id, or −1, and the ids that were forgotten.
    fn insert<'py>(
        &self,
        points: &Points,
        keywords: Keywords<'py>,
    ) -> PyResult<(Ids<'py>, Ids<'py>)> {
        let py = keywords.py();
        let inserted = {
            let map = &mut *self.lock(py)?;
            run_with(&keywords, |_| map.insert(&points.0))?
        };
        warn(py, &inserted.notes)?;
        Ok((
            PyArray1::from_iter(py, inserted.ids.iter().map(|id| id.map_or(-1, |id| id as i64))),
            PyArray1::from_iter(py, inserted.forgotten.iter().map(|&id| id as i64)),
        ))
    }

    fn remove(&self, py: Python<'_>, ids: Vec<u64>) -> PyResult<usize> {
        let map = &mut *self.lock(py)?;
        run(py, |_| Ok(map.remove(&ids)))
    }

    fn save(&self, py: Python<'_>, path: PathBuf) -> PyResult<()> {
        let map = self.lock(py)?.clone();
        write(py, |files| map.save(files, &path))
    }

    fn to_json(&self, py: Python<'_>) -> PyResult<String> {
        let map = self.lock(py)?.clone();
        to_json(py, &Stored::Map(map))
    }
}
