//! A chain's precision is tridiagonal: one sweep forward, one back.

use std::sync::Arc;

use suffstat_info::ModelError;

use super::marginals::Marginals;

/// A running determinant is rescaled once it leaves this range.
const MINORS: std::ops::Range<f64> = 1e-40..1e40;

/// Elimination along a chain. The precision that reaches a sample is carried as the fraction `behind` / `minor`, so
/// that no step waits for a division. `minor` is the determinant so far, but for what was `banked`.
pub(super) struct Pivots {
    behind: f64,
    minor: f64,
    banked: f64,
}

impl Default for Pivots {
    fn default() -> Self {
        Self { behind: 0.0, minor: 1.0, banked: 0.0 }
    }
}

impl Pivots {
    /// The reciprocal of the pivot of a sample with its `own` precision and this coupling to the next, if that is positive.
    #[inline(always)]
    pub(super) fn next(&mut self, own: f64, strength: f64) -> Option<f64> {
        let known = self.behind + own * self.minor;
        let next = known + strength * self.minor;
        let inverse = self.minor / next;
        (self.behind, self.minor) = (known * strength, next);
        if !MINORS.contains(&next) {
            *self = Self { behind: self.carried(), minor: 1.0, banked: self.log_det() };
        }
        (inverse > 0.0 && inverse < f64::INFINITY).then_some(inverse)
    }

    /// The precision that reaches the next sample.
    #[inline(always)]
    pub(super) fn carried(&self) -> f64 {
        self.behind / self.minor
    }

    #[inline(always)]
    pub(super) fn log_det(&self) -> f64 {
        self.banked + self.minor.ln()
    }
}

/// Q = L D Lᵀ. No step subtracts, so the factor is accurate however the couplings vary.
pub(crate) struct SweepFactor {
    strengths: Arc<Vec<f64>>,
    inverse_pivots: Vec<f64>,
    pub(super) log_det: f64,
}

impl SweepFactor {
    pub(super) fn new(strengths: &Arc<Vec<f64>>, data: &[f64]) -> Result<Self, ModelError> {
        let (mut pivots, mut inverse_pivots) = (Pivots::default(), Vec::with_capacity(data.len()));
        for (sample, (&own, &strength)) in data.iter().zip(strengths.iter()).enumerate() {
            inverse_pivots.push(pivots.next(own, strength).ok_or(ModelError::Singular { sample })?);
        }
        Ok(Self { strengths: strengths.clone(), inverse_pivots, log_det: pivots.log_det() })
    }

    pub(super) fn solve(&self, values: &mut [f64]) {
        let steps = || self.inverse_pivots.iter().zip(self.strengths.iter());
        for channel in values.chunks_exact_mut(self.inverse_pivots.len()) {
            let mut carried = 0.0;
            for (value, (inverse, strength)) in channel.iter_mut().zip(steps()) {
                *value += carried;
                carried = *value * (strength * inverse);
            }
            let mut next = 0.0;
            for (value, (inverse, strength)) in channel.iter_mut().zip(steps()).rev() {
                next = *value * inverse + next * (strength * inverse);
                *value = next;
            }
        }
    }

    /// For j > i, Σᵢⱼ is Σⱼⱼ times the ratios g/D from i up to j, so each side is a running sum.
    pub(super) fn sandwich(&self, filling: &[f64]) -> Vec<f64> {
        let ratio = |i: usize| (self.strengths[i] * self.inverse_pivots[i]).powi(2);
        let (mut result, mut from_left) = (Vec::with_capacity(filling.len()), 0.0);
        for (i, own) in filling.iter().enumerate() {
            result.push(from_left + own);
            from_left = ratio(i) * (from_left + own);
        }
        let (mut variance, mut from_right) = (0.0, 0.0);
        for i in (0..filling.len()).rev() {
            variance = self.inverse_pivots[i] + ratio(i) * variance;
            from_right *= ratio(i);
            result[i] = result[i] * variance * variance + from_right;
            from_right += filling[i] * variance * variance;
        }
        result
    }

    pub(super) fn marginals(&self) -> Marginals {
        let count = self.inverse_pivots.len();
        let (mut variances, mut prior_shares) = (vec![0.0; count], vec![0.0; count]);
        let mut next = self.inverse_pivots[count - 1];
        variances[count - 1] = next;
        for i in (0..count - 1).rev() {
            let (inverse, strength) = (self.inverse_pivots[i], self.strengths[i]);
            let ratio = strength * inverse;
            let (covariance, variance) = (ratio * next, inverse + ratio * ratio * next);
            prior_shares[i + 1] += strength * (next - covariance);
            prior_shares[i] = strength * (variance - covariance);
            variances[i] = variance;
            next = variance;
        }
        Marginals { variances, prior_shares }
    }
}
