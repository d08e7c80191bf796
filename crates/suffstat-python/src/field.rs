//! Signals and images.

use std::path::PathBuf;

use numpy::PyArray1;
use pyo3::prelude::*;
use suffstat_jobs::{
    self as jobs, ArrayOptions, BitDepth, DrawOptions, FieldOptions, Places, Positions,
    RestoreOptions, RestoredColumn, Role, SampleInput, SampleOptions, SelectOptions, Stored,
    ThinOptions,
};

use crate::{
    arrays::{Numbers, indices},
    errors::warn,
    keywords::Keywords,
    results::{Report, picture, to_json, write},
    runner::{run, run_with},
    table::Table,
};

#[pyclass(frozen, from_py_object)]
#[derive(Clone)]
pub(crate) struct Samples(pub(crate) SampleInput);

#[pymethods]
impl Samples {
    #[staticmethod]
    fn read(py: Python<'_>, source: &Table, keywords: Keywords<'_>) -> PyResult<Self> {
        let options = SampleOptions {
            columns: keywords.or_default("column")?,
            time: keywords.get("time")?,
            dialect: keywords.dialect()?,
            repeated_times: keywords.word()?.unwrap_or_default(),
        };
        let read = |_: &_| match &source.0 {
            Places::File(path, _) => SampleInput::read(path, &options),
            other => SampleInput::of_table(&*other.table()?, &options),
        };
        run(py, read).map(Self)
    }

    #[staticmethod]
    fn of_array(py: Python<'_>, values: Numbers, keywords: Keywords<'_>) -> PyResult<Self> {
        let mut options = ArrayOptions::default();
        options.missing = keywords.get("missing")?;
        options.depth = keywords.get("type")?.map(|(kind, bits)| BitDepth::holding(kind, bits));
        run(py, |_| SampleInput::of_array(values.0, options)).map(Self)
    }

    /// Each of a signal's columns: its role, and its place in the table.
    fn columns(&self) -> Vec<(&'static str, Option<usize>)> {
        let columns = self.0.signal().into_iter().flat_map(|signal| signal.columns());
        columns.map(|&(role, place)| (word(role), place)).collect()
    }

    /// The rows of the table that became samples, ascending.
    fn rows<'py>(&self, py: Python<'py>) -> Bound<'py, PyArray1<i64>> {
        let mut rows: Vec<usize> =
            (0..).map_while(|sample| self.0.signal()?.row_of_sample(sample)).collect();
        rows.sort_unstable();
        indices(py, &rows)
    }
}

fn word(role: Role) -> &'static str {
    match role {
        Role::Time => "time",
        Role::Number => "number",
        Role::Written => "written",
        Role::Label => "label",
        Role::TimePart => "time part",
    }
}

/// One column of a restored table.
#[pyclass(frozen, get_all)]
pub(crate) struct Column {
    name: String,
    role: &'static str,
    values: Option<Py<PyArray1<f64>>>,
    cells: Option<Vec<String>>,
}

impl Column {
    fn of(
        py: Python<'_>,
        RestoredColumn { name, role, values, cells, .. }: RestoredColumn,
    ) -> Self {
        Self {
            name,
            role: word(role),
            values: values.map(|own| PyArray1::from_vec(py, own).unbind()),
            cells,
        }
    }
}

#[pyclass(frozen, from_py_object)]
#[derive(Clone)]
pub(crate) struct Kept(pub(crate) jobs::Kept);

#[pymethods]
impl Kept {
    fn indices<'py>(&self, py: Python<'py>) -> Bound<'py, PyArray1<i64>> {
        indices(py, &self.0.indices())
    }

    fn values(&self) -> Numbers {
        Numbers(self.0.values())
    }

    fn coordinates(&self) -> Option<Numbers> {
        self.0.coordinates().map(Numbers)
    }

    fn restore_at<'py>(
        &self,
        times: &Table,
        keywords: Keywords<'py>,
    ) -> PyResult<Bound<'py, pyo3::types::PyDict>> {
        let fills_holes = keywords.or_default("fill_holes")?;
        let answers = run_with(&keywords, |observer| {
            jobs::Curve::of_kept(&self.0, fills_holes)?.at(&times.0, observer)
        })?;
        crate::regression::answered(keywords.py(), &answers)
    }

    fn restore(&self, keywords: Keywords<'_>) -> PyResult<Restored> {
        let mut options = RestoreOptions::default();
        options.guide = guide(&keywords)?;
        options.fill_holes = keywords.or_default("fill_holes")?;
        options.std = keywords.or_default("std")?;
        let restored = run_with(&keywords, |observer| jobs::restore(&self.0, &options, observer))?;
        warn(keywords.py(), restored.report().notes())?;
        Ok(Restored(restored))
    }

    fn save(&self, py: Python<'_>, path: PathBuf) -> PyResult<()> {
        write(py, |files| self.0.save(files, &path))
    }

    fn to_json(&self, py: Python<'_>) -> PyResult<String> {
        to_json(py, &Stored::Kept(Box::new(self.0.clone())))
    }
}

#[pyclass(frozen)]
pub(crate) struct Restored(pub(crate) jobs::Restored);

#[pymethods]
impl Restored {
    fn values(&self) -> Numbers {
        Numbers(self.0.values())
    }

    fn std(&self) -> Option<Numbers> {
        self.0.std().map(Numbers)
    }

    fn columns(&self, py: Python<'_>) -> Vec<Column> {
        self.0.columns().into_iter().flatten().map(|column| Column::of(py, column)).collect()
    }

    fn times(&self, py: Python<'_>) -> Option<Column> {
        self.0.times().map(|column| Column::of(py, column))
    }

    fn save(&self, py: Python<'_>, path: PathBuf) -> PyResult<()> {
        write(py, |files| self.0.save(files, &path))
    }
}

#[pyclass(frozen)]
pub(crate) struct Selection(jobs::Selection);

#[pymethods]
impl Selection {
    fn warn(&self, py: Python<'_>) -> PyResult<()> {
        warn(py, self.0.notes())
    }

    fn report(&self, py: Python<'_>) -> PyResult<Report> {
        run(py, |_| Ok(Report::of(self.0.report())))
    }

    fn kept(&self) -> Kept {
        Kept(self.0.kept())
    }

    fn scores(&self) -> Option<Numbers> {
        self.0.scores().map(Numbers)
    }

    fn plot(&self, py: Python<'_>, path: Option<PathBuf>) -> PyResult<Vec<u8>> {
        picture(py, path, &|format| self.0.plot(format))
    }

    fn plot_loss(&self, py: Python<'_>, path: Option<PathBuf>) -> PyResult<Vec<u8>> {
        picture(py, path, &|format| self.0.plot_loss(format))
    }
}

#[derive(FromPyObject)]
enum Chosen {
    Kept(Py<Kept>),
    Indices(Numbers),
    File(PathBuf),
}

impl From<Chosen> for Positions {
    fn from(chosen: Chosen) -> Self {
        match chosen {
            Chosen::Kept(kept) => Self::Kept(Box::new(kept.get().0.clone())),
            Chosen::Indices(Numbers(indices)) => {
                Self::Indices(indices.values().iter().map(|&index| index as usize).collect())
            }
            Chosen::File(path) => Self::File(path),
        }
    }
}

pub(crate) fn guide(keywords: &Keywords<'_>) -> PyResult<Option<SampleInput>> {
    Ok(keywords.get::<Samples>("guide")?.map(|guide| guide.0))
}

fn model(keywords: &Keywords<'_>) -> PyResult<FieldOptions> {
    let mut options = FieldOptions::default();
    options.sigma = keywords.get("sigma")?;
    options.mu = keywords.get("mu")?;
    options.rho = keywords.get("rho")?;
    options.couplings = keywords.word()?.unwrap_or_default();
    options.guide = guide(keywords)?;
    Ok(options)
}

#[pyfunction]
pub(crate) fn select(input: Samples, keywords: Keywords<'_>) -> PyResult<Selection> {
    let mut options = SelectOptions::default();
    options.keep = keywords.keep()?;
    options.max_loss = keywords.get("max_loss")?;
    options.lambda = keywords.get("lambda_")?;
    options.method = keywords.word()?.unwrap_or_default();
    options.search = keywords.search()?;
    options.model = model(&keywords)?;
    options.misfit = keywords.word()?.unwrap_or_default();
    options.scores = keywords.or_default("scores")?;
    run_with(&keywords, |observer| jobs::select(&input.0, &options, observer)).map(Selection)
}

#[pyfunction]
pub(crate) fn thin(input: Samples, keywords: Keywords<'_>) -> PyResult<Selection> {
    let mut options = ThinOptions::default();
    options.keep = keywords.keep()?;
    options.max_rmse = keywords.get("max_rmse")?;
    options.max_error = keywords.per_column("max_error")?;
    options.keep_extremes = keywords.or_default("keep_extremes")?;
    options.weight = keywords.word()?.unwrap_or_default();
    options.interpolate = keywords.word()?;
    options.seamless = keywords.or_default("seamless")?;
    options.period = keywords.per_column("period")?;
    options.refit_values = keywords.or_default("refit_values")?;
    options.guide = guide(&keywords)?;
    options.search = keywords.search()?;
    run_with(&keywords, |observer| jobs::thin(&input.0, &options, observer)).map(Selection)
}

#[pyfunction]
pub(crate) fn score(
    input: Samples,
    kept: &Bound<'_, PyAny>,
    keywords: Keywords<'_>,
) -> PyResult<Selection> {
    let (kept, model) = (kept.extract::<Chosen>()?.into(), model(&keywords)?);
    run_with(&keywords, |observer| jobs::score(&input.0, &kept, &model, observer)).map(Selection)
}

#[pyfunction]
pub(crate) fn draw(input: Samples, keywords: Keywords<'_>) -> PyResult<Numbers> {
    let (count, mut options) = (keywords.or_default("count")?, DrawOptions::default());
    options.kept = keywords.get::<Chosen>("kept")?.map(Positions::from);
    options.model = model(&keywords)?;
    options.seed = keywords.or_default("seed")?;
    let (draws, notes) =
        run_with(&keywords, |observer| jobs::draw(&input.0, count, &options, observer))?;
    warn(keywords.py(), &notes)?;
    Ok(Numbers(draws))
}
