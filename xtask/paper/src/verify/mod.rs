//! Recomputes the claims of "Features as Sufficient Statistics" through the public API.

mod derivatives;
mod features;
mod information;
mod recursions;
mod sampling;

use anyhow::{Result, ensure};

/// One claim and what recomputing it gave.
struct Finding {
    claim: &'static str,
    /// What was measured, and the bound that it must meet.
    figure: String,
    /// What the claim needs that the paper does not say.
    condition: Option<&'static str>,
    holds: bool,
}

const CHECKS: &[fn() -> Result<Finding>] = &[
    information::data_processing,
    information::mean_divergence,
    derivatives::gradient,
    derivatives::hessian,
    derivatives::convexity,
    features::clean_step,
    features::noisy_step_on_average,
    features::noisy_step_draw_by_draw,
    features::noisy_step_cut_where_it_pays,
    recursions::chain,
    recursions::lattice,
    features::junctions,
    sampling::gibbs,
];

pub(crate) fn run() -> Result<()> {
    let mut failures = 0;
    for check in CHECKS {
        let Finding { claim, figure, condition, holds } = check()?;
        let verdict = match (holds, condition) {
            (false, _) => "FAILS".to_owned(),
            (true, None) => "holds".to_owned(),
            (true, Some(condition)) => format!("holds {condition}"),
        };
        let figure = figure.replace('\n', "\n           ");
        println!("{claim}\n  figure   {figure}\n  verdict  {verdict}\n");
        failures += usize::from(!holds);
    }
    ensure!(failures == 0, "{failures} of {} claims fail", CHECKS.len());
    println!("All {} claims hold, under the conditions stated.", CHECKS.len());
    Ok(())
}

/// NaN if any value is NaN or there is none, so that neither can pass a bound.
fn greatest(values: impl IntoIterator<Item = f64>) -> f64 {
    let greater = |a: f64, b: f64| if a.is_nan() || a > b { a } else { b };
    values.into_iter().reduce(greater).unwrap_or(f64::NAN)
}

fn least(values: impl IntoIterator<Item = f64>) -> f64 {
    -greatest(values.into_iter().map(|value| -value))
}

/// The largest difference, as a share of the largest expected entry.
fn relative_error(found: &[f64], expected: &[f64]) -> f64 {
    assert_eq!(found.len(), expected.len());
    greatest(found.iter().zip(expected).map(|(found, expected)| (found - expected).abs()))
        / greatest(expected.iter().map(|value| value.abs()))
}

fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}
