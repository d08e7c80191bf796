//! Exact Gaussian-process regression in any dimension.

mod builder;
mod data;
mod evidence;
mod predict;
mod record;

use serde::{Deserialize, Serialize};

pub use self::builder::RegressionBuilder;
use self::data::{Data, dot};
use crate::{Kernel, StandardKernel, cholesky::Cholesky};

/// A Gaussian process with a constant prior mean, conditioned on noisy values.
///
/// Lists of points hold each point's coordinates in turn. With a built-in kernel the model can be
/// stored through serde, as a versioned record of its data and parameters; loading factors it again.
///
/// ```
/// use suffstat_gpis::Regression;
///
/// let times: Vec<f64> = (0..60).map(|i| f64::from(i) / 10.0).collect();
/// let heights: Vec<f64> = times.iter().map(|time| time.sin()).collect();
/// let model = Regression::builder(1, &times, &heights).noise_std(0.01).fit()?;
///
/// let (mean, std) = (model.mean(&[2.05, 9.0])?, model.std(&[2.05, 9.0])?);
/// assert!((mean[0] - 2.05f64.sin()).abs() < 0.01 && std[1] > 10.0 * std[0]);
/// # Ok::<(), suffstat_gpis::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Regression<K = StandardKernel> {
    data: Data,
    kernel: K,
    noise_std: Option<f64>,
    prior_mean: f64,
    names: Option<Names>,
    factor: Cholesky,
    /// (K + R)⁻¹ (y − c).
    weights: Vec<f64>,
    log_evidence: f64,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Names {
    coordinates: Vec<String>,
    value: String,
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
    /// The most points that it takes, with any kernel. Its factor then fills 3.2 GB.
    pub const MAX_POINTS: usize = 20_000;
    /// The most points of a joint [`covariance`](Self::covariance) or of joint [`draws`](Self::draws).
    pub const MAX_JOINT_POINTS: usize = 5_000;
}

impl<K: Kernel> Regression<K> {
    /// The number of coordinates of a point.
    pub fn dimension(&self) -> usize {
        self.data.dimension
    }

    /// The points that it was fitted to.
    pub fn points(&self) -> &[f64] {
        &self.data.points
    }

    /// The values measured at those points.
    pub fn values(&self) -> &[f64] {
        &self.data.values
    }

    /// The kernel, with its fitted parameters.
    pub fn kernel(&self) -> &K {
        &self.kernel
    }

    /// The noise's standard deviation, in the values' units, or `None` if each value has its own.
    pub fn noise_std(&self) -> Option<f64> {
        self.noise_std
    }

    /// The prior mean, in the values' units.
    pub fn prior_mean(&self) -> f64 {
        self.prior_mean
    }

    /// The coordinates' names, if any were given.
    pub fn coordinate_names(&self) -> Option<&[String]> {
        self.names.as_ref().map(|names| &*names.coordinates)
    }

    /// The value's name, if one was given.
    pub fn value_name(&self) -> Option<&str> {
        self.names.as_ref().map(|names| &*names.value)
    }

    /// The log density of the values under the prior and the noise, in nats.
    pub fn log_evidence(&self) -> f64 {
        self.log_evidence
    }

    /// Each value's residual when it alone is left out, with the parameters held. It costs about a fit.
    pub fn leave_one_out(&self) -> Vec<Residual> {
        let root = self.factor.inverse_root();
        let residuals = self.weights.iter().enumerate().map(|(index, weight)| {
            let column = &root.col_as_slice(index)[index..];
            let variance = dot(column, column).recip();
            Residual { value: weight * variance, std: variance.sqrt() }
        });
        residuals.collect()
    }
}
