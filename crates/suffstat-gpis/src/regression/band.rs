//! From the process's Gaussian moments to a reading's mean and interval, in the values' units.

use serde::{Deserialize, Serialize};
use statrs::distribution::{ContinuousCDF, StudentsT};

use super::{
    process::Moments,
    transform::{Transform, bounded_exp},
};
use crate::{Error, error};

/// A tail's held-out errors count as much as Student's t when this many are expected in it.
const TAIL_ERRORS: f64 = 5.0;
/// A varying noise can be far too loud where it was never seen. It lifts a mean as at most so many times the values' variance.
const LOUDEST: f64 = 4.0;
/// With so many degrees of freedom, Student's t is Gaussian to four digits.
const MANY: f64 = 1e4;

/// What a [`Regression`](crate::Regression) expects at one point, in the values' units.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Prediction {
    /// Of the value without noise.
    pub mean: f64,
    /// The standard deviation of that.
    pub std: f64,
    /// The standard deviation of a new reading about the value.
    pub noise: f64,
    /// The lower end of the interval for a new reading.
    pub lower: f64,
    /// Its upper end.
    pub upper: f64,
}

/// What held-out rows said of the intervals. By default they are Gaussian.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Band {
    /// Of Student's t, unless nothing was estimated.
    pub(super) freedom: Option<f64>,
    /// Held-out errors in stds, in ascending order. They show skew and heavy tails.
    pub(super) errors: Vec<f64>,
    /// The number of distinct points that they came from.
    pub(super) trials: usize,
    pub(super) forecast: Option<Forecast>,
    pub(super) bounds: Bounds,
}

/// The ends that no answer passes.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Bounds {
    #[default]
    None,
    Zero,
    ZeroAndOne,
}

impl Bounds {
    /// Counts stop at 0, and so do amounts that are often 0. A temperature may touch it by chance.
    pub(super) fn of(values: &[f64]) -> Self {
        let zeros = values.iter().filter(|&&value| value == 0.0).count();
        let are_counts = values.iter().all(|value| value.fract() == 0.0);
        if zeros < 2
            || values.iter().any(|&value| value < 0.0)
            || !are_counts && 100 * zeros < values.len()
        {
            Self::None
        } else if are_counts && values.iter().all(|&value| value <= 1.0) {
            Self::ZeroAndOne
        } else {
            Self::Zero
        }
    }

    pub(super) fn clamp(self, value: f64) -> f64 {
        match self {
            Self::None => value,
            Self::Zero => value.max(0.0),
            Self::ZeroAndOne => value.clamp(0.0, 1.0),
        }
    }
}

/// How much wider forecasts must be than the process has them.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct Forecast {
    /// The coordinate that holds the time.
    pub(super) coordinate: usize,
    /// The last time.
    pub(super) end: f64,
    /// The factor is reached this long after the end, and grows as the root of the time until then.
    pub(super) horizon: f64,
    pub(super) factor: f64,
}

impl Forecast {
    pub(super) fn widening(self, ahead: f64) -> f64 {
        self.factor.powf((ahead / self.horizon).clamp(0.0, 1.0).sqrt())
    }
}

/// The ends of an interval, in stds.
#[derive(Clone, Copy)]
pub(super) struct Ends {
    modelled: [f64; 2],
    held_out: [f64; 2],
}

impl Band {
    pub(super) fn ends(&self, probability: f64) -> Result<Ends, Error> {
        let tail = 0.5 * (1.0 - probability);
        let law = StudentsT::new(
            0.0,
            1.0,
            self.freedom.filter(|&freedom| freedom < MANY).unwrap_or(f64::INFINITY),
        );
        let Some(law) = law.ok().filter(|_| probability > 0.0 && probability < 1.0) else {
            let (name, range) = ("the interval's probability", "between 0 and 1");
            return Err(Error::BadParameter { name, range, value: probability });
        };
        let end = upper_quantile(&law, tail);
        let Some(last) = self.errors.len().checked_sub(1) else {
            return Ok(Ends { modelled: [-end, end], held_out: [-end, end] });
        };
        // A new error lies below the k-th of n with a chance of k / (n + 1).
        let rank = ((tail * (last + 2) as f64) as usize).saturating_sub(1);
        let expected = tail * self.trials as f64;
        let trust = if expected < 1.0 { 0.0 } else { expected / (expected + TAIL_ERRORS) };
        let blend = |modelled: f64, seen: f64| modelled + trust * (seen - modelled);
        let held_out = [blend(-end, self.errors[rank]), blend(end, self.errors[last - rank])];
        Ok(Ends { modelled: [-end, end], held_out })
    }

    /// Refuses what is no band on points with `width` axes.
    pub(super) fn check(&self, width: usize) -> Result<(), Error> {
        self.freedom
            .map(|freedom| error::positive("the degrees of freedom", freedom))
            .transpose()?;
        let Some(Forecast { coordinate, horizon, factor, .. }) = self.forecast else {
            return Ok(());
        };
        error::positive("the horizon", horizon)?;
        match coordinate < width && factor >= 1.0 {
            true => Ok(()),
            false => {
                let (name, range) = ("a forecast's widening", "at least 1, along a coordinate");
                Err(Error::BadParameter { name, range, value: factor })
            }
        }
    }

    /// The variance of the value, with what a forecast adds.
    pub(super) fn widened(&self, point: &[f64], variance: f64, noise_variance: f64) -> f64 {
        let widening =
            self.forecast.map_or(1.0, |one| one.widening(point[one.coordinate] - one.end));
        variance + (widening * widening - 1.0) * (variance + noise_variance)
    }
}

/// By bisection, since `inverse_cdf` does not end for a Gaussian.
fn upper_quantile(law: &StudentsT, tail: f64) -> f64 {
    let (mut low, mut high) = (1e-18f64, 1e18);
    for _ in 0..64 {
        let middle = (low * high).sqrt();
        if law.sf(middle) > tail { low = middle } else { high = middle }
    }
    high
}

/// Turns the process's answers into the values' units.
#[derive(Clone, Copy)]
pub(super) struct Units {
    pub(super) transform: Transform,
    /// The variance of the transformed values, and the greatest.
    pub(super) variance: f64,
    pub(super) greatest: f64,
    pub(super) bounds: Bounds,
}

impl Units {
    /// A log-normal's mean grows with its variance without bound, so ignorance raises it no more than the
    /// values' own spread would. And a guess above all values is drawn back toward them, the more the less sure it
    /// is, by at most a std.
    pub(super) fn mean(self, Moments { mean, variance }: Moments, noise_variance: f64) -> f64 {
        match self.transform {
            Transform::None => self.bounds.clamp(mean),
            Transform::Log => {
                let lifted = mean
                    + 0.5
                        * (variance.min(self.variance)
                            + noise_variance.min(LOUDEST * self.variance));
                let doubt = variance / (variance + self.variance).max(f64::MIN_POSITIVE);
                bounded_exp(lifted - (doubt * (lifted - self.greatest)).clamp(0.0, variance.sqrt()))
            }
        }
    }

    /// The covariance of two values, from that of their transforms and the product of their means.
    pub(super) fn covariance(self, covariance: f64, means: f64) -> f64 {
        match self.transform {
            Transform::None => covariance,
            Transform::Log => means * covariance.min(115.0).exp_m1(),
        }
    }

    pub(super) fn prediction(
        self,
        moments: Moments,
        noise_variance: f64,
        ends: Ends,
    ) -> Prediction {
        let (mean, total) = (self.mean(moments, noise_variance), moments.variance + noise_variance);
        // The held-out errors have the shape of the noise, so they count as far as the noise does.
        let share = if total > 0.0 { noise_variance / total } else { 0.0 };
        let [lower, upper] = [0, 1].map(|side| {
            let end = ends.modelled[side] + share * (ends.held_out[side] - ends.modelled[side]);
            self.bounds.clamp(self.transform.undo(moments.mean + end * total.sqrt()))
        });
        let [std, noise] =
            [moments.variance, noise_variance].map(|own| self.covariance(own, mean * mean).sqrt());
        Prediction { mean, std, noise, lower, upper }
    }
}
