//! Tests of a model's figures against each other, by finite differences.

use crate::{Curvature, Discrepancy, Loss, Model, ModelError, Posterior};

/// The most samples that are tried, spread evenly.
const TRIED: usize = 24;
/// The change of a weight by which a slope is measured.
const STEP: f64 = 1e-4;
/// The share by which figures may differ, and the share of the evidence that rounding may take.
const TOLERANCE: f64 = 1e-4;
const ROUNDING: f64 = 1e-12;

/// Tests a model of your own. Call it from a test, on a small case of an exact model.
///
/// Under several sets of weights, and at up to 24 samples:
///
/// - an expected misfit must be minus the slope of the log evidence in that sample's weight;
/// - a flip ratio must be the change in the log evidence when that sample is flipped, so that prices are right;
/// - the loss must not be negative.
///
/// The [`Model`] trait has an example.
///
/// # Errors
/// [`ModelError::Inconsistent`] with the first figure that fails, a negative loss, a list of the wrong length, or
/// any error of the model's own.
pub fn check_model<M: Model>(model: &M) -> Result<(), ModelError> {
    let (trial, loss) = (Trial::new(model), Loss::new(model)?);
    let evidence =
        |weights: &[f64]| model.condition(weights).map(|posterior| posterior.log_evidence());

    let posterior = model.condition(&trial.partial)?;
    let (misfits, rounding) =
        (trial.whole(posterior.expected_misfits())?, ROUNDING * loss.size(&posterior));
    let slopes = Claim {
        method: "expected_misfits",
        weights: PARTIAL,
        source: "the slope of `log_evidence`",
        slack: rounding / STEP,
    };
    for &sample in &trial.samples {
        let [less, more] = trial.around(sample);
        slopes.check(
            sample,
            misfits[sample],
            (evidence(&less)? - evidence(&more)?) / (2.0 * STEP),
        )?;
    }
    loss.of_posterior(&trial.partial, &posterior)?;

    let mut some = model.full_weights();
    let spare = trial.samples.len().saturating_sub(model.min_kept() + 1);
    trial.samples.iter().step_by(2).take(spare).for_each(|&sample| some[sample] = 0.0);
    for (weights, words) in
        [(model.full_weights(), "every sample kept"), (some, "some samples dropped")]
    {
        let (posterior, kept) = (model.condition(&weights)?, weights.iter().sum::<f64>() as usize);
        let ratios = trial.whole(posterior.log_flip_ratios())?;
        let flips = Claim {
            method: "log_flip_ratios",
            weights: words,
            source: "`log_evidence` after the flip",
            slack: rounding,
        };
        for &sample in trial
            .samples
            .iter()
            .filter(|&&sample| weights[sample] == 0.0 || kept > model.min_kept())
        {
            let mut flipped = weights.clone();
            flipped[sample] = 1.0 - flipped[sample];
            flips.check(sample, ratios[sample], evidence(&flipped)? - posterior.log_evidence())?;
        }
        loss.of_posterior(&weights, &posterior)?;
    }
    Ok(())
}

/// [`check_model`], and that the Hessian's products and diagonal are minus the slopes of the expected misfits.
///
/// # Errors
/// Those of [`check_model`].
pub fn check_curvature<M: Curvature>(model: &M) -> Result<(), ModelError> {
    check_model(model)?;
    let trial = Trial::new(model);
    let posterior = model.condition(&trial.partial)?;
    let diagonal = trial.whole(model.hessian_diagonal(&posterior))?;
    let size = posterior.expected_misfits().iter().fold(1.0, |size, misfit| misfit.abs().max(size));
    let claim = |method| Claim {
        method,
        weights: PARTIAL,
        source: "the slope of `expected_misfits`",
        slack: ROUNDING * size / STEP,
    };
    for &sample in &trial.samples {
        let misfits =
            |weights: Vec<f64>| trial.whole(model.condition(&weights)?.expected_misfits());
        let [less, more] = trial.around(sample).map(misfits);
        let slopes: Vec<f64> =
            less?.iter().zip(more?).map(|(less, more)| (less - more) / (2.0 * STEP)).collect();
        let direction: Vec<f64> =
            (0..model.sample_count()).map(|other| f64::from(other == sample)).collect();
        let column = trial.whole(model.hessian_product(&posterior, &direction)?)?;
        claim("hessian_diagonal").check(sample, diagonal[sample], slopes[sample])?;
        for other in (0..model.sample_count()).filter(|&other| model.is_observed(other)) {
            claim("hessian_product").check(other, column[other], slopes[other])?;
        }
    }
    Ok(())
}

const PARTIAL: &str = "weights between 0 and 1";

/// Where a model is tried.
struct Trial {
    /// Observed ones.
    samples: Vec<usize>,
    /// Unequal weights, from 0.3 to 0.8 for each observed sample.
    partial: Vec<f64>,
}

impl Trial {
    fn new(model: &impl Model) -> Self {
        let observed: Vec<usize> =
            (0..model.sample_count()).filter(|&sample| model.is_observed(sample)).collect();
        let count = observed.len().min(TRIED);
        let weight =
            |(sample, full): (usize, f64)| full * (0.3 + 0.5 * (0.618 * sample as f64).fract());
        Self {
            samples: (0..count)
                .map(|place| observed[place * (observed.len() - 1) / (count - 1).max(1)])
                .collect(),
            partial: model.full_weights().into_iter().enumerate().map(weight).collect(),
        }
    }

    /// The partial weights, with a step less and a step more for one sample.
    fn around(&self, sample: usize) -> [Vec<f64>; 2] {
        [-STEP, STEP].map(|step| {
            let mut weights = self.partial.clone();
            weights[sample] += step;
            weights
        })
    }

    fn whole(&self, list: Vec<f64>) -> Result<Vec<f64>, ModelError> {
        ModelError::check_length(self.partial.len(), list.len()).map(|()| list)
    }
}

/// That a method's figures agree with those from another source.
struct Claim {
    method: &'static str,
    weights: &'static str,
    source: &'static str,
    /// What rounding may add to the source's.
    slack: f64,
}

impl Claim {
    fn check(&self, sample: usize, given: f64, expected: f64) -> Result<(), Discrepancy> {
        let Self { method, weights, source, slack } = *self;
        if (given - expected).abs() <= TOLERANCE * expected.abs() + slack {
            return Ok(());
        }
        Err(Discrepancy { method, sample, weights, given, expected, source_of_truth: source })
    }
}
