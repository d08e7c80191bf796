//! Exact Gaussian-process regression in any dimension.

mod blocks;
mod builder;
mod choice;
mod data;
mod evidence;
mod predict;
mod record;
mod rows;
mod spacing;
mod spectrum;
mod starts;
mod student;

use std::slice;

use faer::MatMut;
use serde::{Deserialize, Serialize};
use suffstat_numeric::{Cholesky, dense::dot};

use self::{data::Data, evidence::Solved};
use crate::{Error, Kernel, StandardKernel, error};

pub use self::{
    builder::RegressionBuilder, choice::Candidate, rows::RegressionPosterior, student::Tails,
};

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
    prior_mean_std: f64,
    names: Option<Names>,
    candidates: Vec<Candidate>,
    /// L⁻¹ times a column of ones.
    whitened_ones: Vec<f64>,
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
    /// `noise_std` is absent if each value has its own, and `prior_mean` if it is to be estimated.
    fn conditioned(
        data: Data,
        kernel: K,
        noise_std: Option<f64>,
        prior_mean: Option<f64>,
    ) -> Result<Self, Error> {
        let factor = data.factor(&kernel, noise_std.unwrap_or(0.0).powi(2))?;
        let solved = Solved::new(slice::from_ref(&data), slice::from_ref(&factor), prior_mean);
        let mut whitened_ones = vec![1.0; data.count()];
        factor.whiten(MatMut::from_column_major_slice_mut(&mut whitened_ones, data.count(), 1));
        Ok(Self {
            prior_mean: solved.prior_mean,
            prior_mean_std: prior_mean
                .map_or(dot(&whitened_ones, &whitened_ones).sqrt().recip(), |_| 0.0),
            log_evidence: error::finite("the log evidence", solved.log_evidence)?,
            weights: solved.weights.concat(),
            names: None,
            candidates: Vec::new(),
            whitened_ones,
            data,
            kernel,
            noise_std,
            factor,
        })
    }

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
    /// Under [Student's tails](Tails::Student) it is that of a typical value.
    pub fn noise_std(&self) -> Option<f64> {
        self.noise_std
    }

    /// The prior mean, in the values' units.
    pub fn prior_mean(&self) -> f64 {
        self.prior_mean
    }

    /// The standard error of the prior mean, which every std allows for; 0 if the mean alone was given.
    pub fn prior_mean_std(&self) -> f64 {
        self.prior_mean_std
    }

    /// Whether some values have more than the typical noise.
    pub fn tails(&self) -> Tails {
        if self.data.inflation.iter().all(|&inflation| inflation == 1.0) {
            Tails::Gaussian
        } else {
            Tails::Student
        }
    }

    /// The values that were taken for wild: those given at least twice the typical noise std.
    pub fn discounted(&self) -> Vec<usize> {
        student::discounted(&self.data.inflation)
    }

    /// The models that the fit compared. A loaded model has none.
    pub fn candidates(&self) -> &[Candidate] {
        &self.candidates
    }

    fn noise_variances(&self) -> Vec<f64> {
        let common = self.noise_std.unwrap_or(0.0).powi(2);
        (0..self.data.count()).map(|index| self.data.noise_variance(index, common)).collect()
    }

    /// The coordinates' names, if any were given.
    pub fn coordinate_names(&self) -> Option<&[String]> {
        self.names.as_ref().map(|names| &*names.coordinates)
    }

    /// The value's name, if one was given.
    pub fn value_name(&self) -> Option<&str> {
        self.names.as_ref().map(|names| &*names.value)
    }

    /// The log density of the values under the prior and each value's noise, in nats.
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
