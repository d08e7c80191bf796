//! A fitted regression: asking it, and saving it.

use std::{path::Path, sync::Arc};

use suffstat::info::Observer;
use suffstat_plot::Format;

use super::{figure::render, record::RegressionRecord, roles::model_coordinates, rows::Rows};
use crate::{
    answers::{Answers, Places},
    array::{Array, Columns},
    error::{Error, noting},
    files::Files,
    message::message,
    origin::Origin,
    report::{Report, count},
};

/// Points between two reports to the observer.
const STEP_POINTS: usize = 12_288;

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
        let (model, answers) = (&self.0.regression, self.query(places, &Observer::default())?);
        let columns: Vec<_> = answers
            .columns
            .iter()
            .take(model.dimension())
            .map(|(_, cells)| cells.to_vec())
            .collect();
        let points = Array::of_channels(vec![columns[0].len()], &columns);
        let draws = model.draws(&points.values, count, seed)?.into_iter();
        Ok(Array::stacked(draws.map(|values| Array { shape: vec![values.len()], values })))
    }

    /// Draws the fit, and how well it predicts each value left out.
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

    /// Its mean and standard deviation at each place; NaN where a coordinate is missing.
    ///
    /// # Errors
    /// Those of [`query`](crate::query()).
    pub fn query(&self, places: &Places, observer: &Observer) -> Result<Answers, Error> {
        let table = &*places.table()?;
        let (model, origin) = (&self.0.regression, Origin::of(table));
        noting(|notes| {
            notes.extend_from_slice(table.notes());
            let chosen = origin.blame(model_coordinates(table, &self.0, notes))?;
            let mut values = Vec::new();
            for (coordinate, scale) in chosen.iter().zip(&self.0.times) {
                values.push(coordinate.read(table, scale.as_ref(), notes)?.0);
            }
            let rows = Rows::new(table, values);
            if rows.incomplete() > 0 {
                let incomplete = count(rows.incomplete());
                notes.push(message![
                    incomplete,
                    " row(s) with a missing coordinate have an empty mean and std"
                ]);
            }
            let points = rows.numbers(0..chosen.len());
            let mean = origin.blame(model.mean(&points).map_err(|error| rows.locate(error)))?;
            let mut std = Vec::with_capacity(mean.len());
            for step in points.chunks(STEP_POINTS * chosen.len()) {
                observer.report("querying", std.len() as f64 / mean.len() as f64)?;
                std.extend(origin.blame(model.std(step))?);
            }

            let own_names: Vec<String> =
                chosen.iter().map(|coordinate| coordinate.name(table)).collect();
            let mut columns = Columns::default();
            for (name, cells) in
                model.coordinate_names().unwrap_or(&own_names).iter().zip(&rows.columns)
            {
                columns.push(name, cells.iter().copied());
            }
            columns.push("mean", rows.with_gaps(&mean));
            columns.push("std", rows.with_gaps(&std));

            let (mut report, value) =
                (Report::new(notes), model.value_name().unwrap_or("the value"));
            report
                .key("points", mean.len())
                .line("Queried", format!("{value} at {} points", count(mean.len())));
            let times = chosen.iter().map(|coordinate| coordinate.texts(table)).collect();
            Ok(Answers { columns, written: times, report })
        })
    }
}
