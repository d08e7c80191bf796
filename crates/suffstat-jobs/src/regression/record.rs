//! `MODEL.json` for a regression: the library's record, with keys for its times and labels.

use serde::{Deserialize, Serialize};
use suffstat::gpis::Regression;
use suffstat_io::DayScale;

use crate::coordinate::Coding;
use crate::error::{Result, bad_data};

pub(crate) const FORMAT: &str = "suffstat-regression";

#[derive(Debug, Serialize)]
pub(crate) struct RegressionRecord {
    #[serde(flatten)]
    pub(super) regression: Regression,
    /// For each coordinate, its scale if it is a time.
    pub(super) times: Vec<Option<DayScale>>,
    /// For each coordinate, its labels if it has them, in ascending order. A label's code is its place.
    pub(super) labels: Vec<Option<Vec<String>>>,
}

impl RegressionRecord {
    pub(super) fn coding(&self, axis: usize) -> Coding<'_> {
        Coding { times: self.times[axis].as_ref(), labels: self.labels[axis].as_deref() }
    }

    /// Its own, or else its number.
    pub(super) fn coordinate_name(&self, axis: usize) -> String {
        self.regression.coordinate_names().map_or(axis.to_string(), |names| names[axis].clone())
    }
}

/// The keys that the library passes over.
#[derive(Deserialize)]
pub(crate) struct Envelope {
    times: Option<Vec<Option<DayScale>>>,
    labels: Option<Vec<Option<Vec<String>>>>,
    /// Version 2 nests the library's record here if there are times.
    pub(crate) regression: Option<Regression>,
}

impl Envelope {
    pub(crate) fn around(self, regression: Regression) -> Result<RegressionRecord> {
        let times = self.times.unwrap_or_else(|| vec![None; regression.dimension()]);
        let labels = self.labels.unwrap_or_else(|| vec![None; regression.dimension()]);
        match times.len() == regression.dimension() && labels.len() == times.len() {
            true => Ok(RegressionRecord { regression, times, labels }),
            false => Err(bad_data![
                "its times or labels do not fit its coordinates; the file is damaged"
            ]),
        }
    }
}
