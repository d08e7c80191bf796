//! Points known only to be inside or outside.
//!
//! A sign is not a Gaussian observation. Each is replaced by the one value and noise that give the
//! mean and variance of the truncated posterior there (assumed-density filtering), an approximation.

use statrs::distribution::{Continuous, ContinuousCDF, Normal};

use crate::surface::{process::Site, tuning::BAND};

/// A point, and the side of a level on which the field lies there.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Sided<const D: usize> {
    pub(crate) point: [f64; D],
    pub(crate) sign: f64,
    pub(crate) level: f64,
}

impl<const D: usize> Sided<D> {
    pub(crate) fn new(point: [f64; D], sign: f64) -> Self {
        Self { point, sign, level: 0.0 }
    }

    /// How far a field with this mean is on the right side.
    pub(crate) fn agreement(&self, mean: f64) -> f64 {
        self.sign * (mean - self.level)
    }

    pub(crate) fn is_settled(&self, mean: f64, std: f64) -> bool {
        self.agreement(mean) >= BAND * std
    }

    /// The site that tells a process with this belief what the sign tells it, if that is anything.
    ///
    /// A process that has the sign wrong errs by at least its mean, whatever its std says. The site's
    /// value is at most `most` from the level.
    pub(crate) fn anchor(
        &self,
        mean: f64,
        std: f64,
        most: f64,
        least_noise_std: f64,
    ) -> Option<Site<D>> {
        let agreement = self.agreement(mean);
        let error = std.max(-agreement);
        let z = Some(agreement / error).filter(|&z| z < BAND)?;
        let hazard = Normal::standard().pdf(z) / Normal::standard().cdf(z);
        let explained = hazard * (hazard + z);
        let size = (agreement + error * hazard / explained).min(most.max(least_noise_std));
        let noise_std = (std * (explained.recip() - 1.0).sqrt()).min(size).max(least_noise_std);
        (size > agreement).then_some(Site {
            noise_std: Some(noise_std),
            is_anchor: true,
            ..Site::measured(self.point, self.level + self.sign * size)
        })
    }
}

pub(crate) fn probability_inside(mean: f64, std: f64) -> f64 {
    if mean == 0.0 { 0.5 } else { Normal::standard().cdf(-mean / std) }
}
