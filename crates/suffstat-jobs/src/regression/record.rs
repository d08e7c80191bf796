//! `MODEL.json` for a regression.

use serde::{Deserialize, Serialize, Serializer};
use suffstat::gpis::Regression;
use suffstat_io::DayScale;

pub(crate) const FORMAT: &str = "suffstat-regression";
/// The version of a model with times. Without them it is the library's record.
pub(crate) const DATED_VERSION: u32 = 2;

#[derive(Debug, Deserialize)]
#[serde(try_from = "Dated<Regression, Vec<Option<DayScale>>>")]
pub(crate) struct RegressionRecord {
    pub(super) regression: Regression,
    /// For each coordinate, its scale if it is a time.
    pub(super) times: Vec<Option<DayScale>>,
}

#[derive(Serialize, Deserialize)]
struct Dated<R, T> {
    format: String,
    version: u32,
    times: T,
    regression: R,
}

impl RegressionRecord {
    pub(crate) fn undated(regression: Regression) -> Self {
        Self { times: vec![None; regression.dimension()], regression }
    }
}

impl TryFrom<Dated<Regression, Vec<Option<DayScale>>>> for RegressionRecord {
    type Error = &'static str;

    fn try_from(
        Dated { times, regression, .. }: Dated<Regression, Vec<Option<DayScale>>>,
    ) -> Result<Self, Self::Error> {
        match times.len() == regression.dimension() {
            true => Ok(Self { regression, times }),
            false => Err("its \"times\" do not fit its coordinates; the file is damaged"),
        }
    }
}

impl Serialize for RegressionRecord {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Self { regression, times } = self;
        if times.iter().all(Option::is_none) {
            return regression.serialize(serializer);
        }
        Dated { format: FORMAT.into(), version: DATED_VERSION, times, regression }
            .serialize(serializer)
    }
}
