//! A logarithmic scale for a coordinate whose few large values would otherwise set its length scale.

use serde::{Deserialize, Serialize};
use suffstat_numeric::quantile;

/// A coordinate with less skewness is left as it is.
const SKEWED: f64 = 1.0;

/// Takes x to `offset` + `gain` asinh(x / `knee`): a logarithm above the knee, which 0 and less pass through too.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct Compression {
    pub(super) axis: usize,
    knee: f64,
    gain: f64,
    offset: f64,
}

impl Compression {
    /// For places that are not negative, if it halves their skewness. It keeps their mean and std, so that length
    /// scales keep their size.
    pub(super) fn of(axis: usize, places: &[f64]) -> Option<Self> {
        let own = Shape::of(places);
        if !(own.skewness > SKEWED && places.iter().all(|&place| place >= 0.0)) {
            return None;
        }
        let knee = 0.5 * quantile(places.iter().copied().filter(|&place| place > 0.0), 0.05);
        let logs = Shape::of(&Vec::from_iter(places.iter().map(|place| (place / knee).asinh())));
        let gain = own.std / logs.std;
        let offset = own.mean - gain * logs.mean;
        (logs.skewness.abs() < 0.5 * own.skewness).then_some(Self { axis, knee, gain, offset })
    }

    pub(super) fn apply(self, point: &mut [f64]) {
        if let Some(place) = point.get_mut(self.axis) {
            *place = self.offset + self.gain * (*place / self.knee).asinh();
        }
    }
}

struct Shape {
    mean: f64,
    std: f64,
    skewness: f64,
}

impl Shape {
    fn of(places: &[f64]) -> Self {
        let mean = places.iter().sum::<f64>() / places.len() as f64;
        let moment = |power| {
            places.iter().map(|place| (place - mean).powi(power)).sum::<f64>() / places.len() as f64
        };
        let std = moment(2).sqrt();
        Self { mean, std, skewness: moment(3) / std.powi(3) }
    }
}
