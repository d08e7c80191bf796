//! A field pinned at its kept samples: its residuals, the best values to pin it to, and each flip's price.
//!
//! A pin is an observation so precise that its slack is below rounding. With Σ the covariance, P a pin's
//! precision and W the mask of the valid samples, P Σ spreads a change of one kept value over the field.

use suffstat_info::ModelError;
use suffstat_numeric::parallel::join;

use crate::{
    data::Couplings,
    linalg::{Factor, conjugate_gradients},
    numeric::{Report, of_part},
};

/// P. No coupling of an interpolation on a lattice is above 1.
pub(crate) const PIN: f64 = 1e24;

/// The whole of a [`Target`](super::Target), or one tile of it.
pub(super) struct Pinned<'a> {
    pub(super) couplings: &'a Couplings,
    pub(super) factor: &'a Factor,
    /// What the factored matrix has on its diagonal beside the couplings.
    pub(super) diagonal: &'a [f64],
    pub(super) observed: &'a [bool],
    /// −L y, for which the residuals are solved.
    pub(super) right_hand_side: &'a [f64],
}

impl Pinned<'_> {
    fn is_kept(&self, sample: usize) -> bool {
        self.diagonal[sample] >= PIN
    }

    fn count(&self) -> usize {
        self.observed.len()
    }

    /// Replaces each channel by Σ W times it.
    fn solve_valid(&self, values: &mut [f64]) {
        let valid = values.iter_mut().zip(self.observed.iter().cycle());
        valid.for_each(|(value, &observed)| *value *= f64::from(observed));
        self.factor.solve(values);
    }

    fn kept(&self) -> Vec<usize> {
        (0..self.count()).filter(|&sample| self.is_kept(sample)).collect()
    }

    /// The field less the data, with each pin moved from its measured value by its entry in `shifts`, if any.
    pub(super) fn residuals(&self, shifts: &[f64]) -> Vec<f64> {
        let mut residuals = self.right_hand_side.to_vec();
        for (at, (source, shift)) in residuals.iter_mut().zip(shifts).enumerate() {
            if self.is_kept(at % self.count()) {
                *source += PIN * shift;
            }
        }
        self.factor.solve(&mut residuals);
        residuals
    }

    /// The same once the pins have moved on to their least-squares values.
    pub(super) fn refitted(
        &self,
        shifts: &[f64],
        tolerance: f64,
        report: Report<'_>,
    ) -> Result<Vec<f64>, ModelError> {
        let (kept, mut residuals) = (self.kept(), self.residuals(shifts));
        let spread = |moves: &[f64]| {
            let mut field = vec![0.0; self.count()];
            kept.iter().zip(moves).for_each(|(&sample, shift)| field[sample] = PIN * shift);
            self.factor.solve(&mut field);
            field
        };
        let gather = |mut field: Vec<f64>| -> Vec<f64> {
            self.solve_valid(&mut field);
            kept.iter().map(|&sample| PIN * field[sample]).collect()
        };
        // The number of samples that each pin governs stands in for the normal matrix.
        let areas = gather(vec![1.0; self.count()]);
        let channels = residuals.len() / self.count();
        for (place, residuals) in residuals.chunks_exact_mut(self.count()).enumerate() {
            let valid = residuals.iter().zip(self.observed).filter(|(_, observed)| **observed);
            let error: f64 = valid.map(|(residual, _)| residual * residual).sum();
            let excess = conjugate_gradients(
                gather(residuals.to_vec()),
                |moves, image| image.copy_from_slice(&gather(spread(moves))),
                |slopes, moves| (0..moves.len()).for_each(|i| moves[i] = slopes[i] / areas[i]),
                |first| tolerance * error.max(first),
                &|fraction| report(of_part(place, channels, fraction)),
            )?;
            residuals.iter_mut().zip(spread(&excess)).for_each(|(entry, excess)| *entry -= excess);
        }
        Ok(residuals)
    }

    /// The change in the squared error if each sample alone were flipped: 2α (ΣWd) + α² (ΣWΣ), where
    /// α is the point source that the flip adds there.
    ///
    /// With refitted values these are upper bounds, for the other pins stay where they are.
    pub(super) fn prices(&self, residuals: &[f64], refits_values: bool) -> Vec<f64> {
        let mask: Vec<f64> = self.observed.iter().map(|&observed| f64::from(observed)).collect();
        let mut slopes = residuals.to_vec();
        let (curvatures, (marginals, ())) = join(
            || self.factor.sandwich(&mask),
            || (self.factor.marginals(), self.solve_valid(&mut slopes)),
        );
        let fluxes = self.couplings.negative_laplacian(residuals);
        let price = |sample: usize| -> f64 {
            let of_channel = |at: usize| {
                let source = match self.is_kept(sample) {
                    true => {
                        (self.right_hand_side[at] + fluxes[at]) / marginals.prior_shares[sample]
                    }
                    false if refits_values => -slopes[at] / curvatures[sample],
                    false => -residuals[at] / marginals.variances[sample],
                };
                source * (2.0 * slopes[at] + source * curvatures[sample])
            };
            (sample..residuals.len()).step_by(self.count()).map(of_channel).sum()
        };
        (0..self.count()).map(price).collect()
    }
}
