//! A fitted regression, and what it tells of itself.

use std::sync::OnceLock;

use serde::{Deserialize, Serialize};

use super::{
    band::Band,
    choice::{self, Candidate, Tails},
    coordinates::{Coordinate, Embedding},
    held_out::HeldOut,
    noise::{NoiseLaw, NoiseSource},
    process::{Dense, EXACT_ROWS, Process},
    screening::Screened,
    transform::Transform,
};
use crate::{Error, Kernel, StandardKernel};

/// A Gaussian process with a constant prior mean, conditioned on noisy values.
///
/// Lists of points hold each point's coordinates in turn. With a built-in kernel the model can be
/// stored through serde, as a versioned record of its data and parameters; loading solves it again.
///
/// ```
/// use suffstat_gpis::Regression;
///
/// let times: Vec<f64> = (0..60).map(|i| f64::from(i) / 10.0).collect();
/// let heights: Vec<f64> = times.iter().map(|time| time.sin()).collect();
/// let model = Regression::builder(1, &times, &heights).noise_std(0.01).fit()?;
///
/// let [near, far] = model.predict(&[2.05, 9.0], 0.95)?[..] else { unreachable!() };
/// assert!((near.lower..near.upper).contains(&2.05f64.sin()) && far.std > 10.0 * near.std);
/// # Ok::<(), suffstat_gpis::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Regression<K = StandardKernel> {
    /// The points and values that it holds, as they were given.
    pub(super) points: Vec<f64>,
    pub(super) values: Vec<f64>,
    pub(super) screened: Screened,
    pub(super) names: Option<Names>,
    pub(super) embedding: Embedding,
    pub(super) transform: Transform,
    /// Of the embedded points and the transformed values.
    pub(super) process: Process<K>,
    /// Whether each value has a noise of its own, in place of a common one.
    pub(super) has_own_noises: bool,
    pub(super) law: NoiseLaw,
    pub(super) band: Band,
    pub(super) widening: f64,
    pub(super) log_evidence: OnceLock<f64>,
    pub(super) candidates: Vec<Candidate>,
    pub(super) held_out: OnceLock<Option<HeldOut>>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Names {
    pub(super) coordinates: Vec<String>,
    pub(super) value: String,
}

/// How a measured value differs from what all the others predict, in the values' units.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Residual {
    /// The measurement less the prediction.
    pub value: f64,
    /// The standard deviation that the model expects of it, noise included.
    pub std: f64,
}

impl Regression {
    /// The most points that it takes.
    pub const MAX_POINTS: usize = 1 << 25;
    /// Above so many points it predicts from [`neighbours`](Self::neighbours), unless it is a series or is told otherwise.
    pub const EXACT_POINTS: usize = EXACT_ROWS;
    /// The most points for which it can be [told](crate::RegressionBuilder::neighbours) to be exact. Its factor then fills 3.2 GB.
    pub const MAX_EXACT_POINTS: usize = Dense::MAX_ROWS;
    /// The most [`neighbours`](Self::neighbours) of an approximate model.
    pub const MAX_NEIGHBOURS: usize = 1024;
    /// The most points of a joint [`covariance`](Self::covariance) or of joint [`draws`](Self::draws).
    pub const MAX_JOINT_POINTS: usize = 5_000;
}

impl<K: Kernel> Regression<K> {
    /// The number of coordinates of a point.
    pub fn dimension(&self) -> usize {
        self.embedding.coordinates.len()
    }

    /// What each coordinate holds.
    pub fn coordinates(&self) -> &[Coordinate] {
        &self.embedding.coordinates
    }

    /// Whether a longitude and a latitude lie on a globe. Their length scales are then in degrees of arc.
    pub fn is_on_globe(&self) -> bool {
        self.embedding.globe_axes().is_some()
    }

    /// The coordinates that are on a logarithmic scale. It keeps their mean and std, and their length scales are on it.
    pub fn log_coordinates(&self) -> Vec<usize> {
        self.embedding.compressed_axes()
    }

    /// The scale on which the values are modelled.
    pub fn transform(&self) -> Transform {
        self.transform
    }

    /// The rows of the input that it holds: all but [`fills`](Self::fills), [`copies`](Self::copies) and those of
    /// weight 0. A model that was loaded numbers them anew.
    pub fn rows(&self) -> &[usize] {
        &self.screened.rows
    }

    /// The rows of the input whose value was taken for the mark of a hole, such as −999.
    pub fn fills(&self) -> &[usize] {
        &self.screened.fills
    }

    /// The rows of the input that were taken for copies of earlier ones.
    pub fn copies(&self) -> &[usize] {
        &self.screened.copies
    }

    /// The points of its [`rows`](Self::rows).
    pub fn points(&self) -> &[f64] {
        &self.points
    }

    /// The values measured at those points.
    pub fn values(&self) -> &[f64] {
        &self.values
    }

    /// The kernel, with its fitted parameters.
    pub fn kernel(&self) -> &K {
        &self.process.kernel
    }

    /// The noise's standard deviation, in the values' units, or `None` if each value has its own.
    /// Under [Student's tails](Tails::Student) or if it [varies](Self::noise_sources), it is that of a typical value.
    pub fn noise_std(&self) -> Option<f64> {
        (!self.has_own_noises).then_some(self.process.noise_std)
    }

    /// What the noise varies with.
    pub fn noise_sources(&self) -> Vec<NoiseSource> {
        self.law.sources()
    }

    /// The prior mean, in the values' units.
    pub fn prior_mean(&self) -> f64 {
        self.process.level.mean
    }

    /// The standard error of the prior mean, which every std allows for; 0 if the mean alone was given.
    pub fn prior_mean_std(&self) -> f64 {
        self.process.level.std
    }

    /// Whether some values have more than the typical noise.
    pub fn tails(&self) -> Tails {
        if self.process.data.inflation.iter().all(|&inflation| inflation == 1.0) {
            Tails::Gaussian
        } else {
            Tails::Student
        }
    }

    /// The rows of the input that were taken for wild: the [`fills`](Self::fills), and those given at least twice the typical noise std.
    pub fn discounted(&self) -> Vec<usize> {
        let wild = choice::discounted(&self.process.data.inflation)
            .into_iter()
            .map(|held| self.rows()[held]);
        let mut rows: Vec<usize> = wild.chain(self.fills().iter().copied()).collect();
        rows.sort_unstable();
        rows
    }

    /// The models that the fit compared. A loaded model has none.
    pub fn candidates(&self) -> &[Candidate] {
        &self.candidates
    }

    /// The coordinates' names, if any were given.
    pub fn coordinate_names(&self) -> Option<&[String]> {
        self.names.as_ref().map(|names| &*names.coordinates)
    }

    /// The value's name, if one was given.
    pub fn value_name(&self) -> Option<&str> {
        self.names.as_ref().map(|names| &*names.value)
    }

    /// The log density of the values under the prior and each value's noise, in nats, before any [widening](Self::widening).
    /// A large model that was loaded finds it anew, and it is NaN if the rows then prove singular.
    pub fn log_evidence(&self) -> f64 {
        *self.log_evidence.get_or_init(|| self.find_log_evidence().unwrap_or(f64::NAN))
    }

    pub(super) fn find_log_evidence(&self) -> Result<f64, Error> {
        Ok(self.process.log_evidence()? + self.transform.log_jacobian(&self.process.data.values))
    }

    /// `None` if it is exact. Otherwise its answers and its evidence are approximate: each point is predicted from so many
    /// nearest rows, a few at longer ranges, and a smooth trend that all rows inform.
    pub fn neighbours(&self) -> Option<usize> {
        self.process.neighbours()
    }

    /// Each value's residual when it alone is left out, with the kernel and the noise held. It costs about a
    /// fit. Under a [transform](Self::transform) it is on that scale.
    pub fn leave_one_out(&self) -> Vec<Residual> {
        let cavities = self.process.cavities(&Vec::from_iter(0..self.values.len()));
        cavities
            .iter()
            .map(|one| Residual { value: one.residual, std: one.variance.sqrt() })
            .collect()
    }

    /// What its stds were multiplied by, for what was estimated and for the errors of held-out rows. The kernel and
    /// the noise std include this. It is 1 for a model that was loaded.
    pub fn widening(&self) -> f64 {
        self.widening
    }

    /// What the intervals of forecasts are multiplied by besides, at the [horizon](HeldOut::horizon) and beyond.
    pub fn forecast_widening(&self) -> f64 {
        self.band.forecast.map_or(1.0, |forecast| forecast.factor)
    }
}
