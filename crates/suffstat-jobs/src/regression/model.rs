//! A fitted regression: asking it, and saving it.

use std::{path::Path, sync::Arc};

use suffstat::{gpis::Prediction, info::Observer};
use suffstat_plot::Format;

use super::{figure::render, record::RegressionRecord, roles::model_coordinates, rows::Rows};
use crate::{
    answers::{Answers, Places},
    array::{Array, Columns},
    error::{Error, noting, usage},
    files::{Files, distinct_name},
    message::{Setting, message},
    origin::Origin,
    report::{Report, count},
};

/// Points between two reports to the observer.
const STEP_POINTS: usize = 12_288;

type Part = fn(&Prediction) -> f64;

/// The columns that follow the coordinates.
const ANSWERS: [(&str, Part); 5] = [
    ("mean", |one| one.mean),
    ("std", |one| one.std),
    ("noise", |one| one.noise),
    ("lower", |one| one.lower),
    ("upper", |one| one.upper),
];

/// A Gaussian process that predicts one column from others. Clones are cheap.
#[derive(Clone, Debug)]
pub struct RegressionModel(pub(crate) Arc<RegressionRecord>);

impl RegressionModel {
    pub(crate) fn new(record: RegressionRecord) -> Self {
        Self(Arc::new(record))
    }

    /// Saves it as `.json`.
    ///
    /// # Errors
    /// Another extension, or a file that cannot be made.
    pub fn save(&self, files: &mut Files, path: &Path) -> Result<(), Error> {
        files.json(path, &*self.0)
    }

    /// `count` joint draws of the posterior at the places, without noise, a row for each.
    ///
    /// # Errors
    /// Those of [`query`](Self::query), a missing coordinate, or too many places or draws.
    pub fn draw(&self, places: &Places, count: usize, seed: u64) -> Result<Array, Error> {
        let (model, answers) =
            (&self.0.regression, self.query(places, None, &Observer::default())?);
        let columns = answers.columns.iter().take(model.dimension());
        let columns: Vec<_> = columns.map(|(_, cells)| cells.to_vec()).collect();
        let points = Array::of_channels(vec![columns[0].len()], &columns);
        let draws = model.draws(&points.values, count, seed)?.into_iter();
        Ok(Array::stacked(draws.map(|values| Array { shape: vec![values.len()], values })))
    }

    /// Draws the fit, and how well it predicts held-out rows.
    ///
    /// # Errors
    /// The picture cannot be encoded.
    pub fn plot(&self, format: Format) -> Result<Vec<u8>, Error> {
        let model = &self.0.regression;
        let (coordinate, value) = (
            model.coordinate_names().map_or("x", |names| &names[0]),
            model.value_name().unwrap_or("value"),
        );
        render(&self.0, value, coordinate, value, format)
    }

    /// At each place its mean and standard deviation, and a new reading's noise and interval; NaN where a
    /// coordinate is missing. The interval's probability is 0.95 unless given.
    ///
    /// # Errors
    /// Those of [`query`](crate::query()).
    pub fn query(
        &self,
        places: &Places,
        interval: Option<f64>,
        observer: &Observer,
    ) -> Result<Answers, Error> {
        let probability = interval.unwrap_or(0.95);
        if !(probability > 0.0 && probability < 1.0) {
            return Err(usage![
                Setting::Interval,
                format!(" must lie between 0 and 1, as 0.9 does, not {probability}")
            ]);
        }
        let table = &*places.table()?;
        let (model, origin) = (&self.0.regression, Origin::of(table));
        noting(|notes| {
            notes.extend_from_slice(table.notes());
            let chosen = origin.blame(model_coordinates(table, &self.0, notes))?;
            let mut values = Vec::new();
            for (axis, coordinate) in chosen.iter().enumerate() {
                values.push(coordinate.read(table, Some(self.0.coding(axis)), notes)?.values);
            }
            let rows = Rows::new(table, values);
            if rows.incomplete() > 0 {
                notes.push(message![
                    count(rows.incomplete()),
                    " row(s) with a missing coordinate have empty answers"
                ]);
            }
            let (points, mut predictions) = (rows.numbers(0..chosen.len()), Vec::new());
            // A step may cost a pass over a long series, so it is no shorter than that.
            for step in points.chunks(STEP_POINTS.max(model.values().len()) * chosen.len()) {
                let done = predictions.len();
                observer.report("querying", (done * chosen.len()) as f64 / points.len() as f64)?;
                let predicted = model
                    .predict(step, probability)
                    .map_err(|error| rows.locate_after(done, error));
                predictions.extend(origin.blame(predicted)?);
            }

            let own_names: Vec<String> =
                chosen.iter().map(|coordinate| coordinate.name(table)).collect();
            let (mut columns, names) =
                (Columns::default(), model.coordinate_names().unwrap_or(&own_names));
            let taken: Vec<&str> = ANSWERS
                .iter()
                .map(|(name, _)| *name)
                .chain(names.iter().map(String::as_str))
                .collect();
            for (name, cells) in names.iter().zip(&rows.columns) {
                let is_taken = ANSWERS.iter().any(|(answer, _)| answer == name);
                let own = if is_taken { distinct_name(name, &taken) } else { name.clone() };
                notes.extend(
                    is_taken.then(|| {
                        message![format!("the coordinate {name:?} is written as {own:?}")]
                    }),
                );
                columns.push(&own, cells.iter().copied());
            }
            for (name, part) in ANSWERS {
                columns.push(name, rows.with_gaps(&Vec::from_iter(predictions.iter().map(part))));
            }

            let (mut report, value) =
                (Report::new(notes), model.value_name().unwrap_or("the value"));
            report
                .key("points", predictions.len())
                .key("interval", probability)
                .line("Queried", format!("{value} at {} points", count(predictions.len())));
            let written = chosen.iter().map(|coordinate| coordinate.texts(table)).collect();
            let labels = (0..chosen.len()).filter(|&axis| chosen[axis].is_labels()).collect();
            Ok(Answers { columns, written, labels, report })
        })
    }
}
