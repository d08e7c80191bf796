//! Student-t noise, by variational Bayes: each value's noise variance is inflated by how wild it is.
//!
//! The method is that of Tipping and Lawrence, "Variational inference for Student-t models" (2005).

use std::f64::consts::TAU;

use suffstat_numeric::{dense::dot, parallel, upper_median};

use super::{
    data::Data,
    evidence::{Estimate, Evidence},
};
use crate::Kernel;

/// The degrees of freedom, and the density's height at 0 for that number.
const FREEDOM: f64 = 4.0;
const PEAK_DENSITY: f64 = 0.375;
/// A value is discounted if its noise variance is inflated this much, which a miss of about four stds does.
const DISCOUNTED: f64 = 4.0;
/// Residuals call for heavy tails if one is this many robust stds.
const WILD: f64 = 5.0;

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

pub(super) fn discounted(inflation: &[f64]) -> Vec<usize> {
    (0..inflation.len()).filter(|&row| inflation[row] >= DISCOUNTED).collect()
}

/// What the posterior says of one value's noise.
#[derive(Clone, Copy, Default)]
struct Misfit {
    /// Its residual when left out, over the std expected of that.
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
        let (factors, solved) = evidence.solve(&estimate.kernel, estimate.noise_std)?;
        let common = evidence.noise_variance(&estimate.kernel, estimate.noise_std);
        let of_blocks = parallel::tasks(&evidence.blocks, |index, block| {
            let root = factors[index].inverse_root();
            let misfit = |(row, weight): (usize, &f64)| {
                let column = &root.col_as_slice(row)[row..];
                let (precision, noise) = (dot(column, column), block.noise_variance(row, common));
                let square =
                    (1.0 + noise * (weight * weight - precision)).max(0.0) * block.inflation[row];
                Misfit { held_out: weight / precision.sqrt(), square }
            };
            solved.weights[index].iter().enumerate().map(misfit).collect::<Vec<_>>()
        });
        let mut misfits = vec![Misfit::default(); evidence.data.count()];
        evidence
            .rows
            .iter()
            .flatten()
            .zip(of_blocks.concat())
            .for_each(|(&row, misfit)| misfits[row] = misfit);
        Some(Self(misfits))
    }

    /// The held-out residuals, in robust stds from their median.
    fn deviations(&self) -> Vec<f64> {
        let centre = upper_median(self.0.iter().map(|misfit| misfit.held_out));
        let sizes: Vec<f64> =
            self.0.iter().map(|misfit| (misfit.held_out - centre).abs()).collect();
        let std = (1.4826 * upper_median(sizes.iter().copied())).max(1e-6);
        sizes.iter().map(|size| size / std).collect()
    }

    pub(super) fn has_wild_value(&self) -> bool {
        self.deviations().iter().any(|&deviation| deviation > WILD)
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

/// Whether there are discounted values, and most are alone. Those that lie together are a step or a peak.
pub(super) fn are_isolated(data: &Data, scales: &[f64]) -> bool {
    let rows = discounted(&data.inflation);
    let is_clustered = parallel::map(&rows, |&row| {
        let square = |other: usize| -> f64 {
            let offsets = data.point(row).iter().zip(data.point(other)).zip(scales);
            offsets.map(|((a, b), scale)| ((a - b) / scale).powi(2)).sum()
        };
        let others =
            (0..data.count()).filter(|&other| other != row).map(|other| (square(other), other));
        others
            .min_by(|a, b| a.0.total_cmp(&b.0))
            .is_some_and(|(_, nearest)| data.inflation[nearest] >= DISCOUNTED)
    });
    2 * is_clustered.into_iter().filter(|&has| has).count() < rows.len()
}
