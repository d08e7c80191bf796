//! Points, depth images and their poses.

use std::path::PathBuf;

use pyo3::prelude::*;
use suffstat_jobs::{
    Array, DepthCamera, DepthInput, Error, PointInput, PointOptions, Poses, ScanOptions,
};

use crate::{arrays::Numbers, errors::OrRaise, keywords::Keywords, runner::run};

#[pyclass(frozen, from_py_object)]
#[derive(Clone)]
pub(crate) struct Points(pub(crate) PointInput);

#[derive(FromPyObject)]
enum NumbersOrFiles {
    Numbers(Numbers),
    Files(Vec<PathBuf>),
}

pub(crate) fn poses(keywords: &Keywords<'_>, name: &str) -> PyResult<Option<Poses>> {
    let poses = |given| match given {
        NumbersOrFiles::Numbers(poses) => Poses::of_array(poses.0),
        NumbersOrFiles::Files(paths) => Poses::read(&paths),
    };
    keywords.get(name)?.map(poses).transpose().or_raise()
}

/// That of the image whose number and count are the keyword `image`.
pub(crate) fn camera(keywords: &Keywords<'_>) -> PyResult<Option<DepthCamera>> {
    let (scale, (image, count)) =
        (keywords.get("depth_scale")?, keywords.get("image")?.unwrap_or((0, 1)));
    let camera = |given| {
        let cameras = match given {
            NumbersOrFiles::Numbers(numbers) => DepthCamera::all_in(&numbers.0, scale)?,
            NumbersOrFiles::Files(paths) => paths
                .iter()
                .map(|path| DepthCamera::read(path, scale))
                .collect::<Result<Vec<_>, _>>()?
                .concat(),
        };
        DepthCamera::of_image(&cameras, image, count)
    };
    keywords.get("intrinsics")?.map(camera).transpose().or_raise()
}

#[pymethods]
impl Points {
    #[staticmethod]
    fn read(py: Python<'_>, path: PathBuf, keywords: Keywords<'_>) -> PyResult<Self> {
        let columns = PointOptions {
            coords: keywords.or_default("coords")?,
            normals: keywords.or_default("normals")?,
            origins: keywords.or_default("origins")?,
            hit: keywords.get("hit")?,
            group: keywords.get("groups")?,
            noise: keywords.get("noise_column")?,
            value: keywords.get("value")?,
            dialect: keywords.dialect()?,
            ..Default::default()
        };
        let mut options = ScanOptions::default();
        (options.columns, options.cameras) = (columns, Vec::from_iter(camera(&keywords)?));
        run(py, |_| PointInput::read_scans(&[path], &options)).map(Self)
    }

    #[staticmethod]
    fn read_places(py: Python<'_>, path: PathBuf, dimension: usize) -> PyResult<Self> {
        run(py, |_| PointInput::read_places(&path, dimension)).map(Self)
    }

    #[staticmethod]
    fn of_array(values: Numbers, keywords: Keywords<'_>) -> PyResult<Self> {
        type Setter = fn(PointInput, Array) -> Result<PointInput, Error>;
        let mut points = match camera(&keywords)? {
            Some(camera) => {
                run(keywords.py(), |_| DepthInput::of_array(values.0, &camera)?.points())?
            }
            None => PointInput::of_array(values.0).or_raise()?,
        };
        let setters: [(_, Setter); 6] = [
            ("normals", PointInput::normals),
            ("origins", PointInput::origins),
            ("hit", PointInput::hits),
            ("groups", PointInput::groups),
            ("noise_column", PointInput::noise_stds),
            ("value", PointInput::values),
        ];
        for (name, set) in setters {
            if let Some(Numbers(array)) = keywords.get(name)? {
                points = set(points, array).or_raise()?;
            }
        }
        Ok(Self(points))
    }

    #[staticmethod]
    fn join(inputs: Vec<Self>, keywords: Keywords<'_>) -> PyResult<Self> {
        let (inputs, poses) =
            (inputs.into_iter().map(|input| input.0).collect(), poses(&keywords, "poses")?);
        run(keywords.py(), |_| PointInput::join(inputs, poses.as_ref())).map(Self)
    }

    fn dimension(&self) -> usize {
        self.0.dimension()
    }
}
