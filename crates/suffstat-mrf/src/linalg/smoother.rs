//! A chain's mode and variances in two passes over memory.
//!
//! Both ends are eliminated toward the middle, each on a thread (a twisted factorisation). The steps of the factor, the
//! solution and the variances wait on different numbers, so one loop does them all in the time of the slowest.

use suffstat_info::ModelError;
use suffstat_numeric::parallel::join;

use super::sweep::Pivots;

/// A shorter chain is not worth two threads.
const PARALLEL_SAMPLES: usize = 1 << 14;

pub(crate) struct Smoothed {
    /// Q⁻¹ (−L y), channel after channel.
    pub(crate) residuals: Vec<f64>,
    pub(crate) variances: Vec<f64>,
    pub(crate) energy: f64,
    pub(crate) log_det: f64,
}

/// `values` lie channel after channel, and `data` holds each sample's precision.
pub(crate) fn smooth(
    strengths: &[f64],
    data: &[f64],
    values: &[f64],
) -> Result<Smoothed, ModelError> {
    let (count, middle) = (data.len(), data.len() / 2);
    let (mut residuals, mut variances) = (vec![0.0; values.len()], vec![0.0; count]);
    let (mut twice_energy, mut log_det) = (0.0, 0.0);
    for (y, residuals) in values.chunks_exact(count).zip(residuals.chunks_exact_mut(count)) {
        let (
            [left_residuals, residual, right_residuals],
            [left_variances, variance, right_variances],
        ) = (around(residuals, middle), around(&mut variances, middle));
        let (before, after) = (..middle, middle + 1..);
        let mut left = Half {
            data: &data[before],
            strengths: &strengths[before],
            values: &y[before],
            inward_values: &y[1..=middle],
            residuals: left_residuals,
            variances: left_variances,
        };
        let mut right = Half {
            data: &data[after.clone()],
            strengths: &strengths[middle..count - 1],
            values: &y[after],
            inward_values: &y[middle..count - 1],
            residuals: right_residuals,
            variances: right_variances,
        };
        let (from_left, from_right) =
            both(count, || inward(left.samples()), || inward(right.samples().rev()));
        let from_left = from_left.map_err(|sample| ModelError::Singular { sample })?;
        let from_right =
            from_right.map_err(|steps| ModelError::Singular { sample: count - 1 - steps })?;

        let precision = data[middle] + from_left.precision + from_right.precision;
        if !(precision > 0.0 && precision.recip().is_finite()) {
            return Err(ModelError::Singular { sample: middle });
        }
        let at = Solved {
            residual: (from_left.pull + from_right.pull) / precision,
            variance: precision.recip(),
        };
        (residual[0], variance[0]) = (at.residual, at.variance);
        let energies =
            both(count, || outward(left.samples().rev(), at), || outward(right.samples(), at));
        twice_energy += energies.0 + energies.1 + data[middle] * at.residual * at.residual;
        log_det = from_left.log_det + from_right.log_det + precision.ln();
    }
    Ok(Smoothed { residuals, variances, energy: 0.5 * twice_energy, log_det })
}

fn around(values: &mut [f64], middle: usize) -> [&mut [f64]; 3] {
    let (before, rest) = values.split_at_mut(middle);
    let (own, after) = rest.split_at_mut(1);
    [before, own, after]
}

fn both<R: Send>(
    count: usize,
    left: impl FnOnce() -> R + Send,
    right: impl FnOnce() -> R + Send,
) -> (R, R) {
    if count >= PARALLEL_SAMPLES { join(left, right) } else { (left(), right()) }
}

/// The samples on one side of the middle, each with its coupling to the next one inward.
struct Half<'a> {
    data: &'a [f64],
    strengths: &'a [f64],
    values: &'a [f64],
    inward_values: &'a [f64],
    residuals: &'a mut [f64],
    variances: &'a mut [f64],
}

struct Sample<'a> {
    precision: f64,
    strength: f64,
    /// Of the data, to the next sample inward.
    rise: f64,
    /// Between the passes, these hold the right-hand side and the reciprocal of the pivot.
    residual: &'a mut f64,
    variance: &'a mut f64,
}

impl Half<'_> {
    fn samples(&mut self) -> impl DoubleEndedIterator<Item = Sample<'_>> {
        let given =
            self.data.iter().zip(self.strengths).zip(self.values.iter().zip(self.inward_values));
        given.zip(self.residuals.iter_mut().zip(self.variances.iter_mut())).map(
            |(((&precision, &strength), (own, next)), (residual, variance))| Sample {
                precision,
                strength,
                rise: next - own,
                residual,
                variance,
            },
        )
    }
}

/// What one half adds to the middle sample's precision and right-hand side.
struct Message {
    precision: f64,
    pull: f64,
    log_det: f64,
}

#[derive(Clone, Copy)]
struct Solved {
    residual: f64,
    variance: f64,
}

/// Fails with the number of steps before a bad pivot.
fn inward<'a>(samples: impl Iterator<Item = Sample<'a>>) -> Result<Message, usize> {
    let (mut pivots, mut pull) = (Pivots::default(), 0.0);
    for (steps, sample) in samples.enumerate() {
        let inverse = pivots.next(sample.precision, sample.strength).ok_or(steps)?;
        let flux = sample.strength * sample.rise;
        (*sample.residual, *sample.variance) = (pull + flux, inverse);
        pull = (pull + flux) * (sample.strength * inverse) - flux;
    }
    Ok(Message { precision: pivots.carried(), pull, log_det: pivots.log_det() })
}

/// Returns twice the half's energy.
fn outward<'a>(samples: impl Iterator<Item = Sample<'a>>, mut inner: Solved) -> f64 {
    let mut twice_energy = 0.0;
    for sample in samples {
        let (inverse, ratio) = (*sample.variance, sample.strength * *sample.variance);
        let residual = *sample.residual * inverse + ratio * inner.residual;
        let step = sample.rise + (inner.residual - residual);
        twice_energy += sample.precision * residual * residual + sample.strength * step * step;
        inner = Solved { residual, variance: inverse + ratio * ratio * inner.variance };
        (*sample.residual, *sample.variance) = (inner.residual, inner.variance);
    }
    twice_energy
}
