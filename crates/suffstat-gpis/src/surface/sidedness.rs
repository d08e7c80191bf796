//! Points known only to be inside or outside.
//!
//! A sign is not a Gaussian observation. Each is replaced by the one value and noise that give the
//! mean and variance of the truncated posterior there (assumed-density filtering), an approximation.

use statrs::distribution::{Continuous, ContinuousCDF, Normal};

use super::site::Site;

/// A point whose side is more certain than this many standard deviations says nothing new.
pub(super) const SETTLED: f64 = 2.0;

/// A point and the sign of the field there.
#[derive(Clone, Copy, Debug)]
pub(super) struct Sided<const D: usize> {
    pub(super) point: [f64; D],
    pub(super) sign: f64,
}

impl<const D: usize> Sided<D> {
    /// By how many standard deviations a belief agrees with this point.
    pub(super) fn agreement(&self, mean: f64, std: f64) -> f64 {
        self.sign * mean / std
    }

    /// The site that tells a process with this belief what the sign tells it, if that is anything.
    pub(super) fn site(&self, mean: f64, std: f64, least_noise_std: f64) -> Option<Site<D>> {
        let z = self.agreement(mean, std);
        if z >= SETTLED || !z.is_finite() {
            return None;
        }
        let (shift, kept_variance) = if z > -20.0 {
            let hazard = Normal::standard().pdf(z) / Normal::standard().cdf(z);
            (hazard, 1.0 - hazard * (hazard + z))
        } else {
            // So far out, the tail is exponential.
            (-z - z.recip(), z.powi(-2))
        };
        let noise_std = (std * (kept_variance / (1.0 - kept_variance)).sqrt()).max(least_noise_std);
        let value = mean + self.sign * std * shift / (1.0 - kept_variance);
        Some(Site {
            noise_std: Some(noise_std),
            is_anchor: true,
            ..Site::measured(self.point, value)
        })
    }
}

pub(super) fn probability_inside(mean: f64, std: f64) -> f64 {
    if mean == 0.0 { 0.5 } else { Normal::standard().cdf(-mean / std) }
}
