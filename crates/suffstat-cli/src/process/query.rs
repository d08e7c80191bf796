//! `suffstat query`.

use std::path::PathBuf;

use anyhow::{Context, Result, bail, ensure};
use clap::Args;
use serde::Deserialize;
use suffstat::gpis::Regression;
use suffstat_io::{Column, Outputs, Table, read_json};

use super::rows::{Rows, read_table};
use crate::{
    flags, progress,
    report::{Report, count, note},
};

/// Points between two steps of the progress bar.
const STEP_POINTS: usize = 12_288;

/// Ask a saved model for its mean and standard deviation at new points
#[derive(Args)]
#[command(after_help = "Example:\n  suffstat query model.json places.csv -o answers.csv")]
pub(crate) struct Query {
    /// The .json file that `fit` or `surface --save` wrote
    #[arg(value_parser = flags::file(&["json"]))]
    model: PathBuf,
    /// The points; columns are matched by name, or else by position
    points: PathBuf,
    /// The coordinates, `mean` and `std` (without noise), and for a surface `p_inside`, the normal and the signed distance: .csv
    #[arg(short, long, value_name = "FILE", value_parser = flags::file(&["csv"]))]
    output: PathBuf,
}

#[derive(Deserialize)]
struct Stored {
    format: Option<String>,
}

impl Query {
    pub(crate) fn run(&self) -> Result<Report> {
        Outputs::check([&self.output], [&self.model, &self.points])?;
        let name = self.model.display();
        match read_json::<Stored>(&self.model)?.format.as_deref() {
            Some("suffstat-regression") => self.regression(),
            Some("suffstat-surface") => {
                super::surface_query::run(&self.model, &self.points, &self.output)
            }
            Some("suffstat-kept") => {
                bail!("{name} holds kept samples, not a model; use `suffstat restore`")
            }
            _ => bail!("{name} is not a model that `fit` or `surface --save` wrote"),
        }
    }

    fn regression(&self) -> Result<Report> {
        let name = || self.points.display().to_string();
        let (table, model) = (read_table(&self.points)?, read_json::<Regression>(&self.model)?);
        let chosen = coordinate_columns(&table, &model).with_context(name)?;
        let rows = Rows::read(&table, chosen.iter().copied())?;
        if rows.incomplete() > 0 {
            note(format!(
                "{} row(s) with a missing coordinate have an empty mean and std",
                count(rows.incomplete())
            ));
        }
        let points = rows.numbers(0..chosen.len());
        let mean = model.mean(&points).map_err(|error| rows.locate(error)).with_context(name)?;
        let (mut std, bar) = (Vec::with_capacity(mean.len()), progress::bar());
        for step in points.chunks(STEP_POINTS * chosen.len()) {
            bar.report("querying", std.len() as f64 / mean.len() as f64)?;
            std.extend(model.std(step).with_context(name)?);
        }

        let own_names: Vec<String> =
            chosen.iter().map(|&column| table.names()[column].clone()).collect();
        let names = model.coordinate_names().unwrap_or(&own_names);
        let answers = [("mean", rows.with_gaps(&mean)), ("std", rows.with_gaps(&std))];
        let coordinates =
            names.iter().zip(&rows.columns).map(|(name, cells)| Column::numbers(name, cells));
        let columns: Vec<_> = coordinates
            .chain(answers.iter().map(|(name, cells)| Column::numbers(name, cells)))
            .collect();
        let mut outputs = Outputs::new();
        outputs.csv(&self.output, &columns)?;
        outputs.commit()?;

        let mut report = Report::default();
        report.key("points", mean.len());
        let value = model.value_name().unwrap_or("the value");
        report
            .line("Queried", format!("{value} at {} points", count(mean.len())))
            .wrote([&*self.output]);
        Ok(report)
    }
}

/// By the model's names if the table uses any of them, and otherwise its numeric columns in order.
fn coordinate_columns(table: &Table, model: &Regression) -> Result<Vec<usize>> {
    let wanted = model.coordinate_names().filter(|_| table.has_header()).unwrap_or_default();
    let is_present = |name: &String| {
        table.names().iter().any(|other| other.to_lowercase() == name.to_lowercase())
    };
    if wanted.iter().any(is_present) {
        if let Some(absent) = wanted.iter().find(|name| !is_present(name)) {
            bail!("the model's coordinates are {wanted:?}, but no column is called {absent:?}");
        }
        return Ok(wanted.iter().map(|name| table.column(name)).collect::<Result<_, _>>()?);
    }
    let numeric = table.numeric_columns();
    ensure!(
        numeric.len() == model.dimension(),
        "the model has {} coordinate(s), but {} column(s) hold numbers; give just those, in order{}",
        model.dimension(),
        numeric.len(),
        model
            .coordinate_names()
            .map(|names| format!(", or name them {names:?}"))
            .unwrap_or_default(),
    );
    if !wanted.is_empty() {
        let found: Vec<_> = numeric.iter().map(|&column| &table.names()[column]).collect();
        note(format!("columns {found:?} were taken as the model's {wanted:?}, in that order"));
    }
    Ok(numeric)
}
