//! Estimates of σ, μ and ρ, all in standard units.

use std::convert::Infallible;

use statrs::function::gamma::ln_gamma;
use suffstat_info::ModelError;
use suffstat_numeric::{STD_PER_MEDIAN, median, parallel::join};

use super::mode::Solution;
use crate::{
    data::{Couplings, Standard},
    numeric::{Report, of_part},
};

/// The Student-t degrees of freedom that are tried.
const FREEDOM: [f64; 2] = [1.0, 30.0];
/// The values of 2μσ² that are tried: from hardly smoothing at all to smoothing over thousands of samples.
const STIFFNESS: [f64; 2] = [1e-6, 1e8];
/// Golden sections of that range, which leave 2μσ² known to half a percent.
const STIFFNESS_STEPS: usize = 18;

/// What the differences between neighbours say about noise and edges.
pub(crate) struct Differences {
    /// q²/12 for the quantisation step q: the variance of rounding.
    rounding_variance: f64,
    median: f64,
    /// The law of (Δy² + q²/6)/Δt, in bins 3% wide, so that fitting it costs the same at any size.
    bins: Vec<Bin>,
}

#[derive(Clone, Copy, Default)]
struct Bin {
    share: f64,
    square: f64,
}

/// The coupling's parameters: μᵢⱼ = smoothness / (Δt + edge_sensitivity Δy²).
#[derive(Clone, Copy)]
pub(crate) struct CouplingParameters {
    pub(crate) smoothness: f64,
    pub(crate) edge_sensitivity: f64,
}

/// The median size of the differences, each spread evenly over its rounding `step`. The `plain` median of whole
/// numbers moves in whole steps.
fn unrounded_median(squares: &[f64], plain: f64, step: f64) -> f64 {
    let (low, high) = ((plain - 0.5 * step).max(0.0), plain + 0.5 * step);
    let under = |size: f64| squares.iter().filter(|&&square| square < size * size).count() as f64;
    let (below, within) = (under(low), under(high) - under(low));
    if within < 3.0 {
        return plain;
    }
    low + (high - low) * ((0.5 * under(f64::INFINITY) - below) / within).clamp(0.0, 1.0)
}

impl Differences {
    pub(crate) fn new(data: &Standard) -> Self {
        let squares = data.squared_differences();
        let valid = || squares.iter().copied().filter(|square| !square.is_nan());
        let binned = || {
            // Differences this far below the typical one are rounding in the arithmetic, not a step.
            let lesser = |least: f64, &square: &f64| {
                if square > 1e-18 && square < least { square } else { least }
            };
            let smallest =
                Some(squares.iter().fold(f64::INFINITY, lesser)).filter(|least| least.is_finite());
            let (rounding_variance, mut bins) =
                (smallest.unwrap_or(1.0) / 12.0, vec![Bin::default(); 1 << 16]);
            data.grid.for_each_edge(|edge| {
                let square = (squares[edge.slot] + 2.0 * rounding_variance) / edge.step;
                if !square.is_nan() {
                    let bin = &mut bins[(square.to_bits() >> 47) as u16 as usize];
                    *bin = Bin { share: bin.share + 1.0, square: bin.square + square };
                }
            });
            (rounding_variance, bins)
        };
        let middle = || {
            let mut all = Vec::with_capacity(squares.len());
            all.extend(valid());
            median(&mut all).unwrap_or(0.0)
        };
        let ((rounding_variance, mut bins), median_square) = join(binned, middle);
        let count: f64 = bins.iter().map(|bin| bin.share).sum();
        bins.retain(|bin| bin.share > 0.0);
        bins.iter_mut().for_each(|bin| {
            *bin = Bin { share: bin.share / count, square: bin.square / bin.share }
        });
        if bins.is_empty() {
            bins.push(Bin { share: 1.0, square: 1.0 });
        }
        let median =
            unrounded_median(&squares, median_square.sqrt(), (12.0 * rounding_variance).sqrt());
        Self { rounding_variance, median, bins }
    }

    /// σ = max(1.4826 median|Δy| / √2, q / √12).
    pub(crate) fn noise_std(&self) -> f64 {
        (STD_PER_MEDIAN * self.median / 2f64.sqrt()).max(self.least_noise_std())
    }

    pub(crate) fn least_noise_std(&self) -> f64 {
        self.rounding_variance.sqrt()
    }

    /// The couplings reweight a Student-t law of the differences, with ν + 1 = 2μ/ρ and ν scale² = 1/ρ.
    /// This fits that law by maximum likelihood, holding what is given.
    pub(crate) fn coupling_parameters(
        &self,
        smoothness: Option<f64>,
        edge_sensitivity: Option<f64>,
    ) -> CouplingParameters {
        let sensitivity_at = |freedom: f64| match (edge_sensitivity, smoothness) {
            (Some(given), _) => given,
            (None, Some(smoothness)) => 2.0 * smoothness / (freedom + 1.0),
            (None, None) => self.best_sensitivity(freedom),
        };
        let Ok(freedom) = maximise::<Infallible>(FREEDOM, 24, |freedom| {
            Ok(self.log_likelihood(freedom, sensitivity_at(freedom)))
        });
        let edge_sensitivity = sensitivity_at(freedom);
        CouplingParameters {
            smoothness: smoothness.unwrap_or((freedom + 1.0) * edge_sensitivity / 2.0),
            edge_sensitivity,
        }
    }

    fn mean(&self, of: impl Fn(f64) -> f64) -> f64 {
        self.bins.iter().map(|bin| bin.share * of(bin.square)).sum()
    }

    fn log_likelihood(&self, freedom: f64, sensitivity: f64) -> f64 {
        let tail = self.mean(|square| (sensitivity * square).ln_1p());
        ln_gamma((freedom + 1.0) / 2.0) - ln_gamma(freedom / 2.0) + 0.5 * sensitivity.ln()
            - (freedom + 1.0) / 2.0 * tail
    }

    /// The EM iteration for the scale of a Student-t law.
    fn best_sensitivity(&self, freedom: f64) -> f64 {
        let mut sensitivity = self.mean(|square| -square.ln()).exp() / freedom;
        for _ in 0..200 {
            let before = sensitivity;
            sensitivity =
                ((freedom + 1.0) * self.mean(|square| square / (1.0 + before * square))).recip();
            if (sensitivity / before - 1.0).abs() < 1e-9 {
                break;
            }
        }
        sensitivity
    }
}

/// The noise and the factor on a fixed shape of couplings that make the data most likely.
pub(crate) struct Likeliest {
    pub(crate) noise_std: f64,
    pub(crate) smoothness: f64,
}

/// Maximises the marginal likelihood, which is a fair guide when the couplings have not seen the data.
///
/// `shape` holds the couplings for μ = ½, and `relative_precisions` each sample's σ²/σᵢ².
pub(crate) fn by_likelihood(
    data: &Standard,
    shape: &Couplings,
    relative_precisions: &[f64],
    least_noise_std: f64,
    noise_std: Option<f64>,
    smoothness: Option<f64>,
    report: Report<'_>,
) -> Result<Likeliest, ModelError> {
    let split = if data.samples.is_ragged() { data.groups() } else { Vec::new() };
    let groups = if split.is_empty() { std::slice::from_ref(data) } else { &split };
    let contrasts = |own: &Standard| own.channel_count() * (own.samples.observed_count() - 1);
    let contrasts = groups.iter().map(contrasts).sum::<usize>() as f64;
    // With r = 2μσ², Q = 2μ (W/r + L): one factorisation for each r serves every σ.
    let mut fits = 0;
    let mut fit = |stiffness: f64| -> Result<(f64, Likeliest), ModelError> {
        let part = fits;
        fits += 1;
        // The search fits once before its steps, and the best is fitted again after them.
        let report = |fraction| report(of_part(part, STIFFNESS_STEPS + 2, fraction));
        report(0.0)?;
        let precisions: Vec<f64> =
            relative_precisions.iter().map(|precision| precision / stiffness).collect();
        let (mut energy, mut log_det) = (0.0, 0.0);
        for group in groups {
            let own = &group.where_observed(&precisions);
            let mode = Solution::new(group, shape, own, |_| Default::default(), &report)?.mode;
            energy += mode.energy * stiffness;
            log_det += group.channel_count() as f64 * (stiffness.ln() + mode.log_det);
        }
        let variance = match (noise_std, smoothness) {
            (Some(std), _) => std * std,
            (None, Some(smoothness)) => stiffness / (2.0 * smoothness),
            (None, None) => (2.0 * energy / contrasts.max(1.0)).max(least_noise_std.powi(2)),
        };
        let log_likelihood = -0.5 * (contrasts * variance.ln() + log_det) - energy / variance;
        Ok((
            log_likelihood,
            Likeliest { noise_std: variance.sqrt(), smoothness: stiffness / (2.0 * variance) },
        ))
    };
    let stiffness = maximise(STIFFNESS, STIFFNESS_STEPS, |stiffness| match fit(stiffness) {
        Ok((log_likelihood, _)) => Ok(log_likelihood),
        Err(ModelError::Stopped) => Err(ModelError::Stopped),
        Err(_) => Ok(f64::NEG_INFINITY),
    })?;
    Ok(fit(stiffness)?.1)
}

/// Golden-section search for a maximum, on a logarithmic scale.
fn maximise<E>(
    range: [f64; 2],
    steps: usize,
    mut value: impl FnMut(f64) -> Result<f64, E>,
) -> Result<f64, E> {
    const GOLDEN: f64 = 0.618_033_988_749_895;
    let [mut near, mut far] = range.map(f64::ln);
    let mut best = near + (1.0 - GOLDEN) * (far - near);
    let mut best_value = value(best.exp())?;
    for _ in 0..steps {
        let trial = near + GOLDEN * (far - near);
        let trial_value = value(trial.exp())?;
        if trial_value > best_value {
            (near, best, best_value) = (best, trial, trial_value);
        } else {
            (near, far) = (trial, near);
        }
    }
    Ok(best.exp())
}
