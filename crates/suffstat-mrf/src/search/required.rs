//! A search in which some samples cannot be dropped.

use suffstat_info::{Cost, Flip, ModelError, Scope, Search, Stale};

pub(super) struct Requiring {
    /// It starts with the required samples kept.
    pub(super) search: Box<dyn Search + Send>,
    /// Ascending.
    pub(super) required: Vec<usize>,
}

impl Search for Requiring {
    fn sample_count(&self) -> usize {
        self.search.sample_count()
    }

    fn observed_count(&self) -> usize {
        self.search.observed_count()
    }

    fn min_kept(&self) -> usize {
        self.required.len()
    }

    fn kept(&self) -> Vec<usize> {
        self.search.kept()
    }

    fn cost(&mut self) -> Result<Cost, ModelError> {
        self.search.cost()
    }

    fn prices(&mut self, scope: Scope, flips: &mut Vec<Flip>) -> Result<(), ModelError> {
        let first = flips.len();
        self.search.prices(scope, flips)?;
        let (flips, is_required) =
            (&mut flips[first..], |sample| self.required.binary_search(&sample).is_ok());
        let mut forbid = |is_forbidden: &dyn Fn(usize) -> bool| {
            flips
                .iter_mut()
                .filter(|flip| is_forbidden(flip.sample))
                .for_each(|flip| flip.price = f64::INFINITY);
        };
        match scope {
            Scope::Drops => forbid(&is_required),
            // A solver that takes one out for a moment must put it back.
            Scope::AddsNear(lifted) if is_required(lifted) => forbid(&|sample| sample != lifted),
            Scope::AddsNear(_) | Scope::Adds => {}
        }
        Ok(())
    }

    fn flip(&mut self, samples: &[usize]) -> Result<(), ModelError> {
        self.search.flip(samples)
    }

    fn stale(&self, sample: usize, stale: &mut Vec<usize>) -> Stale {
        self.search.stale(sample, stale)
    }

    fn flips_are_local(&self) -> bool {
        self.search.flips_are_local()
    }

    fn work(&self) -> u64 {
        self.search.work()
    }
}
