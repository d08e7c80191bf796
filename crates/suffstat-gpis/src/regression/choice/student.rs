//! Student-t noise, by variational Bayes: each value's noise variance is inflated by how wild it is.
//!
//! The method is that of Tipping and Lawrence, "Variational inference for Student-t models" (2005).

use std::f64::consts::TAU;

use suffstat_numeric::{STD_PER_MEDIAN, upper_median};

use super::evidence::{Estimate, Evidence};
use crate::{Kernel, regression::data::Data};

/// The degrees of freedom, and the density's height at 0 for that number.
const FREEDOM: f64 = 4.0;
const PEAK_DENSITY: f64 = 0.375;
/// A value is discounted if its noise variance is inflated this much, which a miss of about four stds does.
const DISCOUNTED: f64 = 4.0;
/// Residuals call for heavy tails if one is this many robust stds.
const WILD: f64 = 5.0;
/// The neighbours of a stray explain none of its square, and those of a value in a run three quarters or more.
const UNEXPLAINED: f64 = 0.5;

/// The law of a regression's noise.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Tails {
    /// Every value counts in full.
    Gaussian,
    /// Student's t with 4 degrees of freedom, under which a wild value counts for little. The fitted
    /// model is the Gaussian one in which such a value has a greater noise.
    Student,
}

pub(in crate::regression) fn discounted(inflation: &[f64]) -> Vec<usize> {
    (0..inflation.len()).filter(|&row| inflation[row] >= DISCOUNTED).collect()
}

/// What the posterior says of one value's noise.
#[derive(Clone, Copy, Default)]
struct Misfit {
    /// Its residual when left out.
    residual: f64,
    /// That, over the std expected of it.
    held_out: f64,
    /// The expected square of its noise, over the variance that it has before inflation.
    square: f64,
}

/// The misfit of each value.
pub(super) struct Misfits(Vec<Misfit>);

fn inflation_for(square: f64) -> f64 {
    (FREEDOM + square) / (FREEDOM + 1.0)
}

impl Misfits {
    pub(super) fn of<K: Kernel>(evidence: &Evidence<'_>, estimate: &Estimate<K>) -> Option<Self> {
        let (data, common) =
            (&evidence.data, evidence.noise_variance(&estimate.kernel, estimate.noise_std));
        let misfits = evidence.cavities(estimate)?.into_iter().enumerate().map(|(row, cavity)| {
            let (held_out, share) =
                (cavity.deviation(), data.noise_variance(row, common) / cavity.variance);
            let square = (1.0 + share * (held_out * held_out - 1.0)).max(0.0) * data.inflation[row];
            Misfit { residual: cavity.residual, held_out, square }
        });
        Some(Self(misfits.collect()))
    }

    /// The held-out residuals, in robust stds from their median.
    fn deviations(&self) -> Vec<f64> {
        let centre = upper_median(self.0.iter().map(|misfit| misfit.held_out));
        let sizes: Vec<f64> =
            self.0.iter().map(|misfit| (misfit.held_out - centre).abs()).collect();
        let std = (STD_PER_MEDIAN * upper_median(sizes.iter().copied())).max(1e-6);
        sizes.iter().map(|size| size / std).collect()
    }

    /// The greatest held-out residual, in robust stds, if that is wild.
    pub(super) fn wildest(&self) -> Option<f64> {
        self.deviations().into_iter().reduce(f64::max).filter(|&deviation| deviation > WILD)
    }

    /// Whether the ordinary residuals lean clearly to the side on which most discounted ones lie. Those are then
    /// the tail of a skewed noise, and discounting them would move the mean.
    pub(super) fn are_skewed(&self, inflation: &[f64]) -> bool {
        let (mut side, mut ordinary) = (0.0, Vec::new());
        for (misfit, &inflation) in self.0.iter().zip(inflation) {
            let size = misfit.held_out * inflation.sqrt();
            if inflation >= DISCOUNTED { side += size.signum() } else { ordinary.push(size) }
        }
        let count = ordinary.len() as f64;
        let mean = ordinary.iter().sum::<f64>() / count;
        let moment = |power| ordinary.iter().map(|x| (x - mean).powi(power)).sum::<f64>() / count;
        let (skewness, wild) = (moment(3) / moment(2).powf(1.5), inflation.len() as f64 - count);
        skewness * side.signum() > 0.3 + 2.0 * (6.0 / count).sqrt() && side.abs() > 0.5 * wild
    }

    /// Whether there are discounted values, and a model that `believed` all values still misses them when they are
    /// left out. Equal ones, as those of a stuck sensor are, do not explain each other.
    pub(super) fn are_unexplained(&self, believed: &Self, data: &Data) -> bool {
        let mut rows = discounted(&data.inflation);
        rows.sort_by(|&a, &b| data.values[a].total_cmp(&data.values[b]));
        let share = |equal: &[usize]| match *equal {
            [row] => (believed.0[row].residual / self.0[row].residual).powi(2).min(1.0),
            _ => equal.len() as f64,
        };
        let shares = rows.chunk_by(|&a, &b| data.values[a] == data.values[b]).map(share);
        shares.sum::<f64>() > UNEXPLAINED * rows.len() as f64
    }

    /// A first guess, from a Gaussian fit that the wild values may have spoiled.
    pub(super) fn first_inflation(&self) -> Vec<f64> {
        self.deviations().iter().map(|deviation| inflation_for(deviation * deviation)).collect()
    }

    pub(super) fn next_inflation(&self) -> Vec<f64> {
        self.0.iter().map(|misfit| inflation_for(misfit.square)).collect()
    }

    /// The noise variance of the values that are not discounted, over the law's squared scale. A band
    /// made from the scale alone would be too narrow.
    pub(super) fn typical_variance(&self) -> f64 {
        let squares = self.0.iter().map(|misfit| misfit.square);
        let typical: Vec<f64> =
            squares.filter(|&square| inflation_for(square) < DISCOUNTED).collect();
        (typical.iter().sum::<f64>() / typical.len() as f64).max(1.0)
    }
}

/// Added to the Gaussian log evidence under this inflation, it gives a lower bound on Student's.
pub(super) fn bound_offset(inflation: &[f64]) -> f64 {
    let order = 0.5 * (FREEDOM + 1.0);
    let term = |inflation: &f64| {
        let share = FREEDOM / (FREEDOM + 1.0) / inflation;
        (PEAK_DENSITY * (TAU * inflation).sqrt()).ln() + order * (share.ln() + 1.0 - share)
    };
    inflation.iter().map(term).sum()
}
