//! `MODEL.json` for a regression: the library's record, with one more key for its times.

use serde::{Deserialize, Serialize};
use suffstat::gpis::Regression;
use suffstat_io::DayScale;

use crate::error::{Result, bad_data};

pub(crate) const FORMAT: &str = "suffstat-regression";

#[derive(Debug, Serialize)]
pub(crate) struct RegressionRecord {
    #[serde(flatten)]
    pub(super) regression: Regression,
    /// For each coordinate, its scale if it is a time.
    pub(super) times: Vec<Option<DayScale>>,
}

/// The keys that the library passes over.
#[derive(Deserialize)]
pub(crate) struct Envelope {
    times: Option<Vec<Option<DayScale>>>,
    /// Version 2 nests the library's record here if there are times.
    pub(crate) regression: Option<Regression>,
}

impl Envelope {
    pub(crate) fn around(self, regression: Regression) -> Result<RegressionRecord> {
        let times = self.times.unwrap_or_else(|| vec![None; regression.dimension()]);
        match times.len() == regression.dimension() {
            true => Ok(RegressionRecord { regression, times }),
            false => {
                Err(bad_data!["its \"times\" do not fit its coordinates; the file is damaged"])
            }
        }
    }
}
