//! Signals and images.

use std::path::PathBuf;

use numpy::PyArray1;
use pyo3::prelude::*;
use suffstat_jobs::{
    self as jobs, ArrayOptions, BitDepth, DrawOptions, FieldOptions, Positions, RestoreOptions,
    SampleInput, SampleOptions, SelectOptions, Stored, ThinOptions, TimeColumn,
};

use crate::{
    arrays::{Numbers, indices},
    errors::warn,
    keywords::Keywords,
    results::{Report, picture, to_json, write},
    runner::{run, run_with},
};

#[pyclass(frozen, from_py_object)]
#[derive(Clone)]
pub(crate) struct Samples(pub(crate) SampleInput);

#[pymethods]
impl Samples {
    #[staticmethod]
    fn read(py: Python<'_>, path: PathBuf, keywords: Keywords<'_>) -> PyResult<Self> {
        let options = SampleOptions {
            columns: keywords.or_default("column")?,
            time: keywords.get("time")?,
            missing: match keywords.get::<String>("missing") {
                Ok(text) => text.as_deref().map(Into::into),
                Err(_) => keywords.get::<f64>("missing")?.map(Into::into),
            },
            repeated_times: keywords.word()?.unwrap_or_default(),
        };
        run(py, |_| SampleInput::read(&path, &options)).map(Self)
    }

    #[staticmethod]
    fn of_array(py: Python<'_>, values: Numbers, keywords: Keywords<'_>) -> PyResult<Self> {
        let mut options = ArrayOptions::default();
        options.channels = keywords.get("channels")?;
        options.missing = keywords.get("missing")?;
        options.depth = keywords
            .get("bits")?
            .map(|bits: u8| if bits == 8 { BitDepth::Eight } else { BitDepth::Sixteen });
        if let Some(Numbers(times)) = keywords.get("time")? {
            let time =
                TimeColumn::new(&keywords.or_default::<String>("time_name")?, times.into_parts().1);
            options.time = Some(match keywords.get("time_texts")? {
                Some(texts) => time.texts(texts),
                None => time,
            });
        }
        run(py, |_| SampleInput::of_array(values.0, options)).map(Self)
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

    fn restore_at<'py>(
        &self,
        times: &crate::regression::Table,
        keywords: Keywords<'py>,
    ) -> PyResult<Bound<'py, pyo3::types::PyDict>> {
        let answers =
            run_with(&keywords, |observer| jobs::Curve::of_kept(&self.0, observer)?.at(&times.0))?;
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
pub(crate) struct Restored(jobs::Restored);

#[pymethods]
impl Restored {
    fn values(&self) -> Numbers {
        Numbers(self.0.values())
    }

    fn std(&self) -> Option<Numbers> {
        self.0.std().map(Numbers)
    }

    fn channels(&self) -> Option<&[String]> {
        self.0.channel_names()
    }

    fn time_name(&self) -> Option<&str> {
        self.0.time_name()
    }

    fn times(&self) -> Option<Vec<&str>> {
        self.0.times()
    }

    fn save(&self, py: Python<'_>, path: PathBuf) -> PyResult<()> {
        write(py, |files| self.0.save(files, &path))
    }
}

#[pyclass(frozen)]
pub(crate) struct Selection(jobs::Selection);

#[pymethods]
impl Selection {
    fn report(&self, py: Python<'_>) -> PyResult<Report> {
        Report::told(py, self.0.report())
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

fn guide(keywords: &Keywords<'_>) -> PyResult<Option<SampleInput>> {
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
    options.max_error = keywords.or_default("max_error")?;
    options.keep_extremes = keywords.or_default("keep_extremes")?;
    options.weight = keywords.word()?.unwrap_or_default();
    options.interpolate = keywords.word()?;
    options.period = keywords.get("period")?;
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
