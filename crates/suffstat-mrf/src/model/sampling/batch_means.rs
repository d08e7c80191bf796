//! Moments with standard errors, in memory that does not grow with the number of sweeps.
//!
//! The means of long batches of sweeps are nearly independent, however correlated the sweeps are.

use crate::model::gaussian::Field;

/// A figure estimated by sampling.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Estimate {
    /// The estimate.
    pub value: f64,
    /// Its Monte Carlo standard error, in the same units.
    pub standard_error: f64,
}

impl Estimate {
    /// The sum of two that are independent.
    pub(super) fn plus(self, other: Self) -> Self {
        Self {
            value: self.value + other.value,
            standard_error: self.standard_error.hypot(other.standard_error),
        }
    }

    fn mapped(self, offset: f64, factor: f64) -> Self {
        Self { value: offset + factor * self.value, standard_error: factor * self.standard_error }
    }
}

/// Sums of x and x² over one batch, where x is a residual less its origin.
#[derive(Clone, Copy, Default)]
pub(super) struct Powers {
    first: f64,
    second: f64,
}

impl Powers {
    #[inline]
    pub(super) fn add(&mut self, x: f64) {
        self.first += x;
        self.second += x * x;
    }
}

/// Sums over batches of a batch's total t, and of t² over the batch's length.
#[derive(Clone, Copy, Default)]
struct Totals {
    sum: f64,
    squares: f64,
}

impl Totals {
    fn add(&mut self, total: f64, length: f64) {
        self.sum += total;
        self.squares += total * total / length;
    }
}

/// The [`Totals`] of x and of x², and the like sum of their products.
#[derive(Clone, Copy, Default)]
struct PowerTotals {
    first: Totals,
    second: Totals,
    products: f64,
}

/// The batches of all chains, pooled, so that chains which disagree widen the errors.
pub(super) struct BatchMeans<'a> {
    field: &'a Field,
    /// A typical residual of each value. Measuring from it keeps the variance from cancelling.
    pub(super) origins: Vec<f64>,
    powers: Vec<PowerTotals>,
    /// Of Σ (d² − origin²) over each sample's channels.
    squared_residuals: Vec<Totals>,
    batches: f64,
    sweeps: f64,
}

impl<'a> BatchMeans<'a> {
    pub(super) fn new(field: &'a Field, origins: Vec<f64>) -> Self {
        let powers = vec![PowerTotals::default(); origins.len()];
        let squared_residuals = vec![Totals::default(); field.precisions.len()];
        Self { field, origins, powers, squared_residuals, batches: 0.0, sweeps: 0.0 }
    }

    pub(super) fn add(&mut self, batch: &[Powers], sweeps: usize) {
        let (length, count) = (sweeps as f64, self.squared_residuals.len());
        for (totals, powers) in self.powers.iter_mut().zip(batch) {
            totals.first.add(powers.first, length);
            totals.second.add(powers.second, length);
            totals.products += powers.first * powers.second / length;
        }
        let excess = |at: usize| batch[at].second + 2.0 * self.origins[at] * batch[at].first;
        for (sample, totals) in self.squared_residuals.iter_mut().enumerate() {
            totals.add((sample..batch.len()).step_by(count).map(excess).sum(), length);
        }
        self.batches += 1.0;
        self.sweeps += length;
    }

    pub(super) fn means(&self) -> Vec<Estimate> {
        let data = &self.field.data;
        let of_value = |(at, totals): (usize, &PowerTotals)| {
            let scale = data.scales[at / data.sample_count()];
            let standard = self.mean(totals.first).mapped(data.values[at] + self.origins[at], 1.0);
            standard.mapped(scale.centre, scale.unit)
        };
        self.powers.iter().enumerate().map(of_value).collect()
    }

    pub(super) fn variances(&self) -> Vec<Estimate> {
        let data = &self.field.data;
        let of_value = |(at, totals): (usize, &PowerTotals)| {
            let PowerTotals { first, second, products } = *totals;
            let Estimate { value: mean, standard_error } = self.mean(first);
            // (x − x̄)² = (x² − 2 x̄ x) + x̄², and the spread about x̄ lacks the variance of x̄ itself.
            let varying = Totals {
                sum: second.sum - 2.0 * mean * first.sum,
                squares: second.squares - 4.0 * mean * (products - mean * first.squares),
            };
            let standard = self.mean(varying).mapped(mean.powi(2) + standard_error.powi(2), 1.0);
            standard.mapped(0.0, data.scales[at / data.sample_count()].unit.powi(2))
        };
        self.powers.iter().enumerate().map(of_value).collect()
    }

    pub(super) fn expected_misfits(&self) -> Vec<Estimate> {
        let count = self.squared_residuals.len();
        let of_sample = |(sample, &totals): (usize, &Totals)| {
            let at_origin = self.origins[sample..].iter().step_by(count).map(|d| d * d).sum();
            self.mean(totals)
                .mapped(at_origin, 1.0)
                .mapped(0.0, 0.5 * self.field.precisions[sample])
        };
        self.squared_residuals.iter().enumerate().map(of_sample).collect()
    }

    fn mean(&self, totals: Totals) -> Estimate {
        let value = totals.sum / self.sweeps;
        // A sum of squares, negative only by rounding.
        let scatter = (totals.squares - value * totals.sum).max(0.0);
        Estimate { value, standard_error: (scatter / ((self.batches - 1.0) * self.sweeps)).sqrt() }
    }
}
