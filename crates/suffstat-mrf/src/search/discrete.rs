//! The search of a discrete chain: conditioning again, charged at what that really costs.

use suffstat_info::{Cost, Flip, Model, ModelError, Recondition, Scope, Search, Stale};

use crate::model::discrete::DiscreteChain;

/// The steps that each state of each sample takes outside the convolutions.
const WORK_PER_CELL: usize = 8;

/// The products in one vector operation.
const LANES: usize = 4;

impl DiscreteChain {
    /// A search of the sufficiency loss, starting with every sample kept.
    ///
    /// # Errors
    /// Those of [`Model::condition`].
    pub fn search(&self) -> Result<Box<dyn Search + Send + '_>, ModelError> {
        Ok(Box::new(MeteredSearch::new(self)?))
    }
}

struct MeteredSearch<'a> {
    search: Recondition<'a, DiscreteChain>,
    work_per_pass: u64,
    passes: u64,
    /// Whether the current subset has had its pass.
    is_conditioned: bool,
}

impl<'a> MeteredSearch<'a> {
    fn new(chain: &'a DiscreteChain) -> Result<Self, ModelError> {
        let states = chain.state_count();
        let per_state = 2 * chain.tap_count() / LANES + WORK_PER_CELL * chain.sample_count();
        let work_per_pass = states as u64 * per_state as u64;
        Ok(Self {
            search: Recondition::new(chain)?,
            work_per_pass,
            passes: 1,
            is_conditioned: false,
        })
    }

    fn conditioned(&mut self) -> &mut Recondition<'a, DiscreteChain> {
        self.passes += u64::from(!self.is_conditioned);
        self.is_conditioned = true;
        &mut self.search
    }
}

impl Search for MeteredSearch<'_> {
    fn sample_count(&self) -> usize {
        self.search.sample_count()
    }

    fn observed_count(&self) -> usize {
        self.search.observed_count()
    }

    fn min_kept(&self) -> usize {
        self.search.min_kept()
    }

    fn kept(&self) -> Vec<usize> {
        self.search.kept()
    }

    fn cost(&mut self) -> Result<Cost, ModelError> {
        self.conditioned().cost()
    }

    fn prices(&mut self, scope: Scope, flips: &mut Vec<Flip>) -> Result<(), ModelError> {
        self.conditioned().prices(scope, flips)
    }

    fn flip(&mut self, samples: &[usize]) -> Result<(), ModelError> {
        self.is_conditioned &= samples.is_empty();
        self.search.flip(samples)
    }

    fn stale(&self, sample: usize, stale: &mut Vec<usize>) -> Stale {
        self.search.stale(sample, stale)
    }

    fn work(&self) -> u64 {
        self.passes * self.work_per_pass
    }
}
