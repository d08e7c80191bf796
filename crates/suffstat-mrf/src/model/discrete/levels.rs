//! The evenly spaced values that a discrete chain may take.

use suffstat_numeric::upper_median;

use crate::{data::without_spikes, model::gaussian::Field};

/// The levels reach this many typical deviations, of noise and one step together, past the samples.
const MARGIN: f64 = 5.0;

/// The interval that the levels span, and the finest detail in it, in standard units.
pub(super) struct Span {
    pub(super) low: f64,
    pub(super) length: f64,
    /// The deviation of a typical value given its sample and neighbours, or the least σ if smaller.
    detail: f64,
}

impl Span {
    pub(super) fn of(field: &Field) -> Self {
        Self::around(field, field.data.samples.values())
    }

    /// For a misfit under which the signal does not follow a spike.
    pub(super) fn without_spikes(field: &Field) -> Self {
        Self::around(field, &without_spikes(field.data.samples.values()))
    }

    /// Around the samples that are not NaN in `counted`.
    fn around(field: &Field, counted: &[f64]) -> Self {
        let Field { data, couplings, precisions, .. } = field;
        let observed = || (0..data.sample_count()).filter(|&sample| data.observed[sample]);
        let precision = upper_median(observed().map(|sample| precisions[sample]));
        let coupling = upper_median(couplings.strengths[..data.sample_count() - 1].iter().copied());
        let step_variance = if coupling > 0.0 { coupling.recip() } else { 0.0 };
        let margin = MARGIN * (precision.recip() + step_variance).sqrt();
        let values = || {
            observed().filter(|&sample| !counted[sample].is_nan()).map(|sample| data.values[sample])
        };
        let (low, high) = (values().fold(f64::MAX, f64::min), values().fold(f64::MIN, f64::max));
        let sharpest = precisions.iter().copied().fold(precision + 2.0 * coupling, f64::max);
        Self {
            low: low - margin,
            length: high - low + 2.0 * margin,
            detail: sharpest.sqrt().recip(),
        }
    }

    /// The number of levels that puts this many in the width of the finest detail.
    pub(super) fn level_count(&self, per_detail: f64) -> usize {
        (per_detail * self.length / self.detail + 1.0).ceil() as usize
    }
}
