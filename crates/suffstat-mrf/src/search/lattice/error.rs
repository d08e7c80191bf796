//! The squared error of Laplace interpolation on a lattice: one factorisation prices every flip.

use suffstat_info::{Accuracy, Cost, Flip, ModelError, Scope, Search, Stale, WindowVisitor};

use super::window::{LatticeState, Objective, sweep_work};
use crate::{
    data::nearby, model::interpolation::Target, numeric::UNWATCHED, search::subset::check_observed,
};

/// The steps of `Search::work` for each pixel: to solve, to refit the values, and to price the flips.
const SOLVE_WORK: u64 = 300;
const REFIT_WORK: u64 = 500;
const PRICE_WORK: u64 = 1200;
/// The share of the squared error that refitting may leave while the search goes on.
const REFIT_TOLERANCE: f64 = 3e-4;

pub(crate) struct LatticeError {
    target: Target,
    kept: Vec<bool>,
    /// Those of the current subset if `is_current`, else of an earlier one.
    residuals: Vec<f64>,
    is_current: bool,
    /// Those of the current subset, or none.
    prices: Vec<f64>,
    work: u64,
}

impl LatticeError {
    pub(crate) fn new(target: Target) -> Self {
        Self {
            kept: target.data.observed.clone(),
            residuals: vec![0.0; target.data.values.len()],
            target,
            is_current: false,
            prices: Vec::new(),
            work: 0,
        }
    }

    fn solve_work(&self) -> u64 {
        (SOLVE_WORK + REFIT_WORK * u64::from(self.target.refits_values)) * self.kept.len() as u64
    }

    fn update(&mut self) -> Result<(), ModelError> {
        if self.is_current {
            return Ok(());
        }
        if !self.kept.contains(&true) {
            return Err(ModelError::NothingKept);
        }
        self.residuals =
            self.target.residuals(&self.kept, &self.residuals, REFIT_TOLERANCE, UNWATCHED)?;
        self.work += self.solve_work();
        self.prices.clear();
        self.is_current = true;
        Ok(())
    }
}

impl Search for LatticeError {
    fn sample_count(&self) -> usize {
        self.kept.len()
    }

    fn observed_count(&self) -> usize {
        self.target.data.samples.observed_count()
    }

    fn min_kept(&self) -> usize {
        1
    }

    fn kept(&self) -> Vec<usize> {
        (0..self.kept.len()).filter(|&sample| self.kept[sample]).collect()
    }

    fn cost(&mut self) -> Result<Cost, ModelError> {
        self.update()?;
        let data = &self.target.data;
        let residuals = self.residuals.iter().zip(data.observed.iter().cycle());
        let error: f64 = residuals.map(|(each, &valid)| each * each * f64::from(valid)).sum();
        let accuracy =
            if self.target.refits_values { Accuracy::Approximate } else { data.grid.accuracy() };
        Ok(Cost::new(error * self.target.error_scale, accuracy))
    }

    fn prices(&mut self, scope: Scope, flips: &mut Vec<Flip>) -> Result<(), ModelError> {
        self.update()?;
        if self.prices.is_empty() {
            self.prices = self.target.prices(&self.kept, &self.residuals)?;
            self.work += PRICE_WORK * self.prices.len() as u64;
        }
        let (dropping, scale) = (scope == Scope::Drops, self.target.error_scale);
        let samples = (0..self.kept.len())
            .filter(|&sample| self.target.data.observed[sample] && self.kept[sample] == dropping);
        flips.extend(samples.map(|sample| Flip { sample, price: scale * self.prices[sample] }));
        Ok(())
    }

    fn flip(&mut self, samples: &[usize]) -> Result<(), ModelError> {
        check_observed(&self.target.data.observed, samples)?;
        for &sample in samples {
            self.kept[sample] ^= true;
            self.is_current = false;
        }
        Ok(())
    }

    fn stale(&self, sample: usize, stale: &mut Vec<usize>) -> Stale {
        nearby(&self.target.data.grid, sample, |other| self.kept[other], stale)
    }

    fn work(&self) -> u64 {
        self.work
    }

    fn window_work(&self) -> Option<u64> {
        Some(sweep_work(&self.target.data.grid, &self.kept)? + self.solve_work())
    }

    fn visit_windows(&mut self, sweep: u64, visit: &WindowVisitor<'_>) -> Result<(), ModelError> {
        self.update()?;
        let scale = self.target.error_scale;
        let state = LatticeState {
            data: &self.target.data,
            couplings: &self.target.couplings,
            kept: &self.kept,
            residuals: &self.residuals,
            objective: match self.target.refits_values {
                true => Objective::RefittedError { scale },
                false => Objective::Error { scale },
            },
        };
        let flipped = state.visit(sweep, visit)?;
        self.work += sweep_work(&self.target.data.grid, &self.kept).unwrap_or(0);
        self.flip(&flipped)
    }
}
