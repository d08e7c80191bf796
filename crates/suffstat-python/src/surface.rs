//! Surfaces.

use std::path::PathBuf;

use numpy::PyArray1;
use pyo3::{prelude::*, types::PyDict};
use suffstat_jobs::{
    self as jobs, AccessOptions, FittedSurface, Model, Stored, SurfaceModel, SurfaceOptions,
    TraceOptions,
};

use crate::{
    arrays::{Numbers, columns, shaped},
    keywords::Keywords,
    points::Points,
    regression::answered,
    results::{Report, picture, to_json, write},
    runner::{run, run_with},
    table::Table,
};

#[pyclass(frozen)]
pub(crate) struct Shape(jobs::Shape);

#[pymethods]
impl Shape {
    /// The vertices, faces and stds of a mesh, or the points and stds of each contour in turn.
    fn arrays<'py>(&self, py: Python<'py>) -> PyResult<Vec<Bound<'py, PyAny>>> {
        let stds = |stds: &[f64]| Ok(PyArray1::from_slice(py, stds).into_any());
        let rows = |flat: &[f64], width| shaped(py, flat.to_vec(), vec![flat.len() / width, width]);
        match &self.0 {
            jobs::Shape::Mesh(mesh) => {
                let faces = mesh.triangles().as_flattened().iter().map(|&vertex| i64::from(vertex));
                let faces = shaped(py, faces.collect(), vec![mesh.triangles().len(), 3]);
                [rows(mesh.vertices().as_flattened(), 3), faces, stds(mesh.stds())]
                    .into_iter()
                    .collect()
            }
            jobs::Shape::Contours(contours) => contours
                .iter()
                .flat_map(|contour| {
                    [rows(contour.points().as_flattened(), 2), stds(contour.stds())]
                })
                .collect(),
            _ => Ok(Vec::new()),
        }
    }

    fn save(&self, py: Python<'_>, path: PathBuf) -> PyResult<()> {
        write(py, |files| self.0.save(files, &path))
    }
}

#[pyclass(frozen)]
pub(crate) struct Surface {
    pub(crate) model: SurfaceModel,
    /// Absent if it was loaded.
    pub(crate) fitted: Option<FittedSurface>,
}

fn trace_options(keywords: &Keywords<'_>) -> PyResult<TraceOptions> {
    let mut options = TraceOptions::default();
    options.resolution = keywords.get("resolution")?;
    options.max_std = keywords.get("max_std")?;
    options.whole = keywords.or_default("whole")?;
    Ok(options)
}

fn access_options(keywords: &Keywords<'_>) -> PyResult<AccessOptions> {
    let mut options = AccessOptions::default();
    options.up = keywords.get("up")?;
    options.floor = keywords.get("floor")?;
    options.radius = keywords.get("radius")?;
    options.reachable = keywords.get("reachable")?;
    Ok(options)
}

#[pymethods]
impl Surface {
    fn report(&self, py: Python<'_>) -> PyResult<Option<Report>> {
        self.fitted.as_ref().map(|fitted| Report::told(py, fitted.report())).transpose()
    }

    fn dimension(&self) -> usize {
        self.model.dimension()
    }

    fn kept<'py>(&self, py: Python<'py>) -> PyResult<Option<Bound<'py, PyDict>>> {
        self.fitted.as_ref().map(|fitted| columns(py, fitted.kept())).transpose()
    }

    fn poses(&self) -> Option<Numbers> {
        self.fitted.as_ref().map(|fitted| Numbers(fitted.poses()))
    }

    fn obstacles<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        let (flat, width) = (run(py, |_| Ok(self.model.obstacles()))?, self.model.dimension());
        let shape = vec![flat.len() / width, width];
        shaped(py, flat, shape)
    }

    /// Without options, the shape that the fit traced.
    fn trace(&self, keywords: Keywords<'_>) -> PyResult<Shape> {
        let options = trace_options(&keywords)?;
        match &self.fitted {
            Some(fitted)
                if options.resolution.is_none() && options.max_std.is_none() && !options.whole =>
            {
                Ok(Shape(fitted.shape().clone()))
            }
            _ => run_with(&keywords, |observer| self.model.trace(&options, observer)).map(Shape),
        }
    }

    fn query<'py>(&self, places: &Table, keywords: Keywords<'py>) -> PyResult<Bound<'py, PyDict>> {
        answered(
            keywords.py(),
            &run_with(&keywords, |observer| self.model.query(&places.0, observer))?,
        )
    }

    fn distance<'py>(
        &self,
        py: Python<'py>,
        places: &Table,
    ) -> PyResult<Bound<'py, PyArray1<f64>>> {
        Ok(PyArray1::from_vec(py, run(py, |observer| self.model.distance(&places.0, observer))?))
    }

    fn cast<'py>(
        &self,
        py: Python<'py>,
        origins: Numbers,
        directions: Numbers,
    ) -> PyResult<Bound<'py, PyDict>> {
        columns(py, &run(py, |_| self.model.cast(&origins.0, &directions.0))?)
    }

    fn clear<'py>(
        &self,
        py: Python<'py>,
        starts: Numbers,
        ends: Numbers,
        radii: Numbers,
        risk: f64,
    ) -> PyResult<Bound<'py, PyArray1<bool>>> {
        let are_clear = run(py, |_| self.model.clear(&starts.0, &ends.0, radii.0.values(), risk))?;
        Ok(PyArray1::from_vec(py, are_clear))
    }

    /// As JSON.
    fn suggest(&self, keywords: Keywords<'_>) -> PyResult<String> {
        let (count, access) = (keywords.or_default("count")?, access_options(&keywords)?);
        Ok(serde_json::json!(run_with(&keywords, |_| self.model.suggest_for(count, &access))?)
            .to_string())
    }

    fn plot(&self, py: Python<'_>, path: Option<PathBuf>) -> PyResult<Vec<u8>> {
        if let Some(fitted) = &self.fitted {
            return picture(py, path, &|format| fitted.plot(format));
        }
        let shape = run(py, |observer| self.model.trace(&TraceOptions::default(), observer))?;
        picture(py, path, &|format| self.model.plot(&shape, format))
    }

    fn save(&self, py: Python<'_>, path: PathBuf) -> PyResult<()> {
        write(py, |files| self.model.save(files, &path))
    }

    fn to_json(&self, py: Python<'_>) -> PyResult<String> {
        to_json(py, &Stored::Model(Model::Surface(self.model.clone())))
    }
}

#[pyfunction]
pub(crate) fn fit_surface(points: &Points, keywords: Keywords<'_>) -> PyResult<Surface> {
    let mut options = SurfaceOptions::default();
    options.probe_radius = keywords.get("probe_radius")?;
    options.viewpoint = keywords.get("viewpoint")?;
    options.no_viewpoint = keywords.or_default("no_viewpoint")?;
    options.pcd_frame = keywords.word()?;
    options.pose_noise = keywords.or_default("pose_noise")?;
    options.orient = keywords.word()?.unwrap_or_default();
    options.free_space = keywords.get::<Points>("free_space")?.map(|points| points.0);
    options.level = keywords.get("level")?;
    options.keep = keywords.keep()?;
    options.max_loss = keywords.get("max_loss")?;
    options.method = keywords.word()?.unwrap_or_default();
    options.search = keywords.search()?;
    options.model = keywords.kernel()?;
    options.normal_noise = keywords.get("normal_noise")?;
    options.smooth = keywords.or_default("smooth")?;
    options.suggest = keywords.get("suggest")?;
    options.access = access_options(&keywords)?;
    options.trace = trace_options(&keywords)?;
    let fitted = run_with(&keywords, |observer| jobs::surface(&points.0, &options, observer))?;
    Ok(Surface { model: fitted.model().clone(), fitted: Some(fitted) })
}
