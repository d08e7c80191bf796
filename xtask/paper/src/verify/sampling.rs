//! Gibbs estimates against exact moments.

use anyhow::Result;
use suffstat::{
    info::{Model, Posterior},
    mrf::{Estimate, Gibbs},
};

use super::{Finding, greatest};
use crate::scenes;

/// In standard errors. Student's t with 31 degrees of freedom passes it once in 50,000 draws.
const MAX_DEVIATION: f64 = 5.0;
/// Keeps wide error bars from hiding a wrong variance.
const MAX_VARIANCE_ERROR: f64 = 0.05;

pub(super) fn gibbs() -> Result<Finding> {
    let field = scenes::field(&scenes::noisy_patch()?)?;
    let weights: Vec<f64> = (0..field.sample_count()).map(|i| [1.0, 0.5, 0.0][i % 3]).collect();
    let exact = field.condition(&weights)?;
    let variances: Vec<f64> = exact.std().iter().map(|std| std * std).collect();
    let sampled = Gibbs::new().sweeps(50_000).run(&field, &weights)?;

    let deviations = [
        deviation(&sampled.means, &exact.mean()),
        deviation(&sampled.variances, &variances),
        deviation(&sampled.expected_misfits, &exact.expected_misfits()),
    ];
    let pairs = sampled.variances.iter().zip(&variances);
    let variance_error = greatest(pairs.map(|(found, exact)| (found.value / exact - 1.0).abs()));
    let [means, variances, misfits] = deviations;
    Ok(Finding {
        claim: "Gibbs sampling estimates the averages on a lattice",
        figure: format!(
            "worst of {} pixels, in standard errors: mean {means:.1}, variance {variances:.1}, \
             misfit {misfits:.1} (at most {MAX_DEVIATION})\n\
             variances within {:.1}% (at most {}%)",
            weights.len(),
            100.0 * variance_error,
            100.0 * MAX_VARIANCE_ERROR
        ),
        condition: Some("once R-hat and the effective sample size show that the chains have mixed"),
        holds: sampled.has_converged()
            && greatest(deviations) <= MAX_DEVIATION
            && variance_error <= MAX_VARIANCE_ERROR,
    })
}

fn deviation(estimates: &[Estimate], exact: &[f64]) -> f64 {
    let pairs = estimates.iter().zip(exact);
    greatest(pairs.map(|(found, exact)| (found.value - exact).abs() / found.standard_error))
}
