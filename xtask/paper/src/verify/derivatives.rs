//! Eq. 4 and 5 against finite differences, and the convexity that follows from eq. 5.

use std::ops::Range;

use anyhow::Result;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;
use suffstat::{
    info::{Curvature, Loss, Model},
    mrf::GaussianField,
};

use super::{Finding, dot, greatest, least, relative_error};
use crate::scenes;

const STEP: f64 = 1e-4;
/// Central differences err by about the square of the step, and by rounding over the step.
const TOLERANCE: f64 = 1e-6;
const WITH_FACTORS: &str = "with the factors 1/2σ² that the paper leaves out";

pub(super) fn gradient() -> Result<Finding> {
    let mut rng = Pcg64::seed_from_u64(4);
    let mut errors = Vec::new();
    for field in fields()? {
        let (loss, weights) = (Loss::new(&field)?, uniform(&field, 0.2..0.8, &mut rng));
        let mut differences = Vec::new();
        for sample in 0..weights.len() {
            let axis = field.subset_weights(&[sample])?;
            let at = |step| loss.of_weights(&moved(&weights, &axis, step));
            differences.push((at(STEP)?.value - at(-STEP)?.value) / (2.0 * STEP));
        }
        errors.push(relative_error(&loss.gradient(&field.condition(&weights)?), &differences));
    }
    Ok(agreement("Eq. 4: the gradient is a difference of expected misfits", greatest(errors)))
}

pub(super) fn hessian() -> Result<Finding> {
    let mut rng = Pcg64::seed_from_u64(5);
    let mut errors = Vec::new();
    for field in fields()? {
        let (loss, weights) = (Loss::new(&field)?, uniform(&field, 0.2..0.8, &mut rng));
        let posterior = field.condition(&weights)?;
        for sample in 0..weights.len() {
            let axis = field.subset_weights(&[sample])?;
            let at = |step| field.condition(&moved(&weights, &axis, step));
            let (ahead, behind) = (loss.gradient(&at(STEP)?), loss.gradient(&at(-STEP)?));
            let differences: Vec<f64> =
                ahead.iter().zip(behind).map(|(a, b)| (a - b) / (2.0 * STEP)).collect();
            errors.push(relative_error(&field.hessian_product(&posterior, &axis)?, &differences));
        }
    }
    Ok(agreement("Eq. 5: the Hessian is the covariance of the misfits", greatest(errors)))
}

pub(super) fn convexity() -> Result<Finding> {
    let mut rng = Pcg64::seed_from_u64(6);
    let (mut curvatures, mut sags) = (Vec::new(), Vec::new());
    for field in fields()? {
        let loss = Loss::new(&field)?;
        let at = |weights: &[f64]| loss.of_weights(weights).map(|cost| cost.value);
        for _ in 0..200 {
            let from = uniform(&field, 0.0..1.0, &mut rng);
            let to = uniform(&field, 0.0..1.0, &mut rng);
            let chord = moved(&to, &from, -1.0);
            let bend = field.hessian_product(&field.condition(&from)?, &chord)?;
            curvatures.push(dot(&chord, &bend) / dot(&chord, &chord));
            sags.push(0.5 * (at(&from)? + at(&to)?) - at(&moved(&from, &chord, 0.5))?);
        }
    }
    let (count, curvature, sag) = (sags.len(), least(curvatures), least(sags));
    Ok(Finding {
        claim: "Eq. 3 is convex in the relaxed weights",
        figure: format!(
            "on {count} random chords, least curvature {curvature:.1e} and least drop at the \
             midpoint {sag:.1e} nats (neither below 0)"
        ),
        condition: None,
        holds: curvature >= 0.0 && sag >= 0.0,
    })
}

fn agreement(claim: &'static str, error: f64) -> Finding {
    Finding {
        claim,
        figure: format!(
            "every entry on a chain and a lattice within {error:.1e} of finite differences \
             (at most {TOLERANCE:.0e})"
        ),
        condition: Some(WITH_FACTORS),
        holds: error <= TOLERANCE,
    }
}

fn fields() -> Result<[GaussianField; 2]> {
    Ok([scenes::field(&scenes::step(0.03, 0)?)?, scenes::field(&scenes::noisy_patch()?)?])
}

fn uniform(field: &GaussianField, range: Range<f64>, rng: &mut Pcg64) -> Vec<f64> {
    (0..field.sample_count()).map(|_| rng.random_range(range.clone())).collect()
}

fn moved(start: &[f64], direction: &[f64], step: f64) -> Vec<f64> {
    start.iter().zip(direction).map(|(start, direction)| start + step * direction).collect()
}
