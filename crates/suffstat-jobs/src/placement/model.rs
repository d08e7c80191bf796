//! A placement's model: asking it, and saving it.

use std::{collections::HashSet, path::Path, sync::Arc};

use serde::{Deserialize, Serialize};
use suffstat::{gpis::Filler, info::Observer};

use super::Readings;
use crate::{
    answers::{Answers, Places},
    array::Columns,
    error::{Error, Result, bad_data, noting},
    files::{Files, distinct_name},
    memory::Need,
    message::{Message, message},
    origin::Origin,
    report::{Report, count, figure},
};

pub(crate) const FORMAT: &str = "suffstat-placement";

/// Fills in every column of a history from its chosen sensors. Clones are cheap.
#[derive(Clone, Debug)]
pub struct PlacementModel(pub(crate) Arc<PlacementRecord>);

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct PlacementRecord {
    #[serde(flatten)]
    filler: Filler,
    /// Of every column. The library writes none.
    #[serde(default)]
    names: Vec<String>,
}

impl PlacementModel {
    pub(super) fn new(filler: Filler, names: Vec<String>) -> Self {
        Self(Arc::new(PlacementRecord { filler, names }))
    }

    pub(super) fn filler(&self) -> &Filler {
        &self.0.filler
    }

    fn name(&self, column: usize) -> String {
        self.0.names.get(column).cloned().unwrap_or_else(|| column.to_string())
    }

    /// The names of the columns to measure.
    pub fn sensors(&self) -> Vec<String> {
        self.filler().sensors().iter().map(|&sensor| self.name(sensor)).collect()
    }

    /// Saves it as `.json`.
    ///
    /// # Errors
    /// Another extension, or a file that cannot be made.
    pub fn save(&self, files: &mut Files, path: &Path) -> Result<(), Error> {
        files.json(path, &*self.0)
    }

    /// By name, or without a header by position: among all columns, or the sensors alone.
    fn sensor_columns(&self, readings: &Readings, notes: &mut Vec<Message>) -> Result<Vec<usize>> {
        let (table, sensors) = (&readings.table, self.sensors());
        let (width, all) = (table.names().len(), self.filler().stds().len());
        let are_numbered = sensors.iter().all(|name| name.parse::<usize>().is_ok());
        if table.has_header() {
            let is_present = |name: &&String| {
                table.names().iter().any(|other| other.to_lowercase() == name.to_lowercase())
            };
            return match sensors.iter().find(|name| !is_present(name)) {
                Some(absent) => Err(bad_data![format!(
                    "the sensors are {sensors:?}, but no column is called {absent:?}; it may be empty"
                )]),
                None => sensors.iter().map(|name| Ok(table.column(name)?)).collect(),
            };
        }
        if width == sensors.len() && width != all {
            notes.extend((!are_numbered).then(|| {
                message![format!("the columns were taken as {sensors:?}, in that order")]
            }));
            return Ok((0..width).collect());
        }
        match are_numbered {
            true if width >= all => sensors.iter().map(|name| Ok(table.column(name)?)).collect(),
            false if width == all => Ok(self.filler().sensors().to_vec()),
            _ => Err(bad_data![format!(
                "without a header, give the {} sensors or all {all} columns, not {width}",
                sensors.len()
            )]),
        }
    }

    /// For each row of the sensors' readings, every column and then every column's std, as `NAME_std`, or as
    /// `NAME_std_2` if a column has that name. Any times of the rows come last.
    ///
    /// # Errors
    /// Those of [`query`](crate::query()).
    pub fn query(&self, places: &Places, observer: &Observer) -> Result<Answers, Error> {
        let readings = match places {
            Places::File(path, dialect) => Readings::read(path, dialect)?,
            Places::Table(table) => table.as_ref().clone().into(),
        };
        let (table, all) = (&readings.table, self.filler().stds().len());
        noting(|notes| {
            notes.extend_from_slice(table.notes());
            let rows = table.row_count();
            Need { bytes: 32.0 * rows as f64 * all as f64, multiplies_matrices: false }
                .check("ask for fewer rows")?;
            let read = readings
                .columns(&Origin::of(table).blame(self.sensor_columns(&readings, notes))?)?;
            let mut filled = Vec::with_capacity(rows);
            for row in 0..rows {
                observer.report("filling", row as f64 / rows as f64)?;
                let now: Vec<f64> = read.iter().map(|cells| cells[row]).collect();
                filled.push(Origin::of(table).blame(self.filler().fill(&now))?);
            }
            for (place, (cells, name)) in read.iter().zip(self.sensors()).enumerate() {
                let fills: Vec<f64> = cells
                    .iter()
                    .copied()
                    .filter(|&cell| self.filler().is_fill(place, cell))
                    .collect();
                notes.extend(fills.first().map(|first| {
                    message![format!(
                        "{} reading(s) of {name:?}, such as {}, were taken for a failed sensor",
                        count(fills.len()),
                        figure(*first)
                    )]
                }));
            }
            let mut columns = Columns::default();
            (0..all).for_each(|column| {
                columns.push(&self.name(column), filled.iter().map(|row| row.mean[column]))
            });
            let mut taken: Vec<String> = (0..all).map(|column| self.name(column)).collect();
            let names: HashSet<String> = taken.iter().cloned().collect();
            for column in 0..all {
                let mut name = format!("{}_std", self.name(column));
                if names.contains(&name) {
                    name = distinct_name(&name, &taken);
                    notes.push(message![format!(
                        "the std of {:?} is written as {name:?}",
                        self.name(column)
                    )]);
                }
                columns.push(&name, filled.iter().map(|row| row.std[column]));
                taken.push(name);
            }
            // The rows' times follow, as they were written.
            let (mut written, mut labels) = (vec![None; taken.len()], Vec::new());
            let times = (0..table.names().len()).filter_map(|column| {
                table.times(column).filter(|cells| cells.columns().start == column)
            });
            for cells in times {
                let name = table.names()[cells.columns()].join(" ");
                if !taken.contains(&name) {
                    columns.push(&name, vec![f64::NAN; rows]);
                    labels.push(written.len());
                    written.push(Some((0..rows).map(|row| cells.text(row).into()).collect()));
                }
            }
            let mut report = Report::new(notes);
            report
                .key("points", rows)
                .line("Filled", format!("{} columns in {} rows", count(all), count(rows)));
            Ok(Answers { columns, written, labels, report })
        })
    }
}
