//! The search of a discrete chain: conditioning again, charged at what that really costs.

use suffstat_info::{Model, ModelError, Recondition, Search};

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
        let per_state = 2 * self.tap_count() / LANES + WORK_PER_CELL * self.sample_count();
        let work = self.state_count() as u64 * per_state as u64;
        Ok(Box::new(Recondition::new(self)?.work_per_pass(work)))
    }
}
