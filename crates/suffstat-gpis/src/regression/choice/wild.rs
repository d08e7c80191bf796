//! Discounting wild values, if that explains the rest better.

use super::{
    comparison::{Comparison, PENALTY},
    student::{Misfits, Tails},
};
use crate::Error;

/// The most rounds of estimating the parameters under Student's noise, and the reweightings in each.
const ROUNDS: usize = 6;
const REWEIGHTINGS: usize = 3;
/// The last reweightings end once no inflation changes by this share.
const SETTLED: f64 = 1e-3;
/// They take at most this many passes, and at most this many rows in all, but never under three passes.
const MAX_SETTLINGS: usize = 30;
const SETTLED_ROWS: usize = 200_000;

impl Comparison<'_> {
    /// A first guess at Student's noise, if that is `demanded` or a value seems wild.
    pub(super) fn discounting(&self, demanded: bool) -> Option<Self> {
        let misfits = Misfits::of(&self.evidence, &self.best)?;
        // If most values are the same, the others are the signal, however rare.
        let data = &self.evidence.data;
        let is_called_for =
            || misfits.wildest().is_some() && 2 * data.untied_count() >= data.count();
        (demanded || is_called_for()).then(|| Self {
            evidence: self.evidence.with(|data| data.inflation = misfits.first_inflation()),
            tails: Tails::Student,
            ..self.branch()
        })
    }

    /// Whether the discounted values are strays, and not the tail of a skewed noise, or a peak that the `gaussian`
    /// model can follow.
    pub(super) fn has_strays(&self, gaussian: &Self) -> bool {
        let data = &self.evidence.data;
        let misfits = [self, gaussian].map(|one| Misfits::of(&one.evidence, &one.best));
        let [Some(own), Some(believed)] = misfits else { return false };
        own.are_unexplained(&believed, data) && !own.are_skewed(&data.inflation)
    }

    /// Estimates the inflation, and then the parameters.
    pub(super) fn reweigh(&mut self) -> Result<(), Error> {
        for _ in 0..REWEIGHTINGS {
            if let Some(misfits) = Misfits::of(&self.evidence, &self.best) {
                self.evidence =
                    self.evidence.with(|data| data.inflation = misfits.next_inflation());
            }
        }
        self.refit()
    }

    /// Goes on with that while it gains, so that a later model is not credited with what was left.
    pub(super) fn reweigh_fully(&mut self) -> Result<(), Error> {
        for _ in 0..ROUNDS {
            let before = self.score();
            self.reweigh()?;
            if self.score() < before + PENALTY {
                break;
            }
        }
        Ok(())
    }

    /// Makes the common noise that of the values that are not discounted.
    pub(super) fn conclude_reweighing(&mut self) {
        let typical = Misfits::of(&self.evidence, &self.best)
            .filter(|_| self.evidence.given.noise_std.is_none())
            .map_or(1.0, |misfits| misfits.typical_variance());
        self.evidence = self.evidence.with(|data| {
            data.inflation
                .iter_mut()
                .for_each(|inflation| *inflation = (*inflation / typical).max(1.0));
        });
        self.best.noise_std *= typical.sqrt();
    }

    /// Reweights with the parameters held, until the inflation depends on them alone, and not on
    /// whether they were given or estimated.
    pub(super) fn settle_inflation(&mut self) {
        let passes = (SETTLED_ROWS / self.evidence.data.count()).clamp(3, MAX_SETTLINGS);
        for _ in (0..passes).filter(|_| self.tails == Tails::Student) {
            let Some(misfits) = Misfits::of(&self.evidence, &self.best) else { return };
            let next: Vec<f64> = misfits.next_inflation().iter().map(|one| one.max(1.0)).collect();
            let mut pairs = next.iter().zip(&self.evidence.data.inflation);
            let is_settled = pairs.all(|(next, last)| (next / last - 1.0).abs() < SETTLED);
            self.evidence = self.evidence.with(|data| data.inflation = next);
            if is_settled {
                return;
            }
        }
    }
}
