//! The live map.

use std::{
    path::PathBuf,
    sync::{Mutex, MutexGuard},
};

use numpy::PyArray1;
use pyo3::{
    exceptions::{PyRuntimeError, PyValueError},
    prelude::*,
    sync::MutexExt,
};
use suffstat_jobs::{DepthInput, Inserted, LiveModel, LiveOptions, Stored};

use crate::{
    arrays::{Numbers, shaped},
    errors::{OrRaise, warn},
    keywords::Keywords,
    points::{Points, camera, poses},
    results::{to_json, write},
    runner::{run, run_with},
    surface::Surface,
};

/// Each point's id, or −1, and the ids that were forgotten.
type Insertion<'py> = (Bound<'py, PyAny>, Bound<'py, PyArray1<i64>>);

fn insertion<'py>(
    py: Python<'py>,
    shape: Vec<usize>,
    inserted: &Inserted,
) -> PyResult<Insertion<'py>> {
    warn(py, &inserted.notes)?;
    let ids = inserted.ids.iter().map(|id| id.map_or(-1, |id| id as i64));
    Ok((
        shaped(py, ids.collect(), shape)?,
        PyArray1::from_iter(py, inserted.forgotten.iter().map(|&id| id as i64)),
    ))
}

#[derive(FromPyObject)]
enum Depths {
    Array(Numbers),
    File(PathBuf),
}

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

    fn insert<'py>(&self, points: &Points, keywords: Keywords<'py>) -> PyResult<Insertion<'py>> {
        let frame = keywords.word()?;
        let inserted = {
            let map = &mut *self.lock(keywords.py())?;
            run_with(&keywords, |_| map.insert(&points.0, frame))?
        };
        insertion(keywords.py(), vec![inserted.ids.len()], &inserted)
    }

    fn insert_frame<'py>(
        &self,
        depths: Depths,
        keywords: Keywords<'py>,
    ) -> PyResult<Insertion<'py>> {
        let camera = camera(&keywords)?
            .ok_or_else(|| PyValueError::new_err("a depth image needs `intrinsics`"))?;
        let pose = poses(&keywords, "pose")?;
        let (shape, inserted) = {
            let map = &mut *self.lock(keywords.py())?;
            run_with(&keywords, |_| {
                let depths = match depths {
                    Depths::Array(depths) => DepthInput::of_array(depths.0, &camera)?,
                    Depths::File(path) => DepthInput::read(&path, &camera)?,
                };
                Ok((depths.shape(), map.insert_frame(&depths, pose.as_ref())?))
            })?
        };
        insertion(keywords.py(), shape, &inserted)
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
