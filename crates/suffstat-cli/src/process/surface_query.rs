//! `suffstat query` on a surface.

use std::path::Path;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};
use suffstat::gpis::{Distance, Reading, Surface};
use suffstat_io::{Column, Outputs, PointOptions, read_json, read_points};

use super::observations::{read_noting, vectors};
use crate::report::{self, Report, count};

/// `MODEL.json`: the library's record, and beside its keys the names of the coordinate columns.
#[derive(Serialize, Deserialize)]
pub(super) struct SurfaceFile<const D: usize> {
    #[serde(flatten)]
    pub(super) surface: Surface<D>,
    #[serde(default)]
    pub(super) coordinates: Vec<String>,
}

#[derive(Deserialize)]
struct Heading {
    dimension: Option<usize>,
}

pub(super) fn run(model: &Path, points: &Path, output: &Path) -> Result<Report> {
    match read_json::<Heading>(model)?.dimension {
        Some(2) => run_in::<2>(&read_json(model)?, points, output),
        _ => run_in::<3>(&read_json(model)?, points, output),
    }
}

fn run_in<const D: usize>(model: &SurfaceFile<D>, path: &Path, output: &Path) -> Result<Report> {
    let options = PointOptions::default().dimension(D);
    let by_name = model.coordinates.iter().all(|name| name.parse::<usize>().is_err())
        && path != Path::new("-");
    let points =
        match by_name.then(|| read_points(path, &options.clone().coords(&model.coordinates))) {
            Some(Ok(points)) => {
                points.notes.iter().for_each(report::note);
                points
            }
            _ => read_noting(path, &options)?,
        };
    let places = vectors::<D>(&points.coordinates);
    let readings = model.surface.query_all(places).with_context(|| path.display().to_string())?;

    let column = |of: &dyn Fn(&Reading<D>) -> f64| readings.iter().map(of).collect::<Vec<f64>>();
    let mut named: Vec<(&str, Vec<f64>)> = (0..D)
        .map(|axis| (["x", "y", "z"][axis], places.iter().map(|place| place[axis]).collect()))
        .collect();
    named.extend([
        ("mean", column(&|reading| reading.mean)),
        ("std", column(&|reading| reading.std)),
        ("p_inside", column(&Reading::p_inside)),
    ]);
    named.extend((0..D).map(|axis| {
        (
            ["nx", "ny", "nz"][axis],
            column(&|reading| reading.normal().map_or(f64::NAN, |normal| normal[axis])),
        )
    }));
    let distances = model.surface.distance_all(places)?;
    let distance_column = |of: fn(&Distance<D>) -> f64| {
        distances.iter().map(|found| found.as_ref().map_or(f64::NAN, of)).collect()
    };
    named.extend([
        ("distance", distance_column(|found| found.signed)),
        ("distance_std", distance_column(|found| found.std)),
    ]);
    let mut outputs = Outputs::new();
    outputs.csv(
        output,
        &named.iter().map(|(name, values)| Column::numbers(name, values)).collect::<Vec<_>>(),
    )?;
    outputs.commit()?;

    let mut report = Report::default();
    report
        .key("points", places.len())
        .line("Queried", format!("{} points", count(places.len())))
        .wrote([output]);
    Ok(report)
}
