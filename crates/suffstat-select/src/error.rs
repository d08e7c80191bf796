//! What can go wrong in a solver.

use suffstat_info::ModelError;

/// Why no selection was made.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A budget is NaN, infinite or outside its range.
    #[error("{name} must be {range}, not {value}")]
    BadBudget {
        /// Which budget.
        name: &'static str,
        /// The values that it may take.
        range: &'static str,
        /// The value given.
        value: f64,
    },
    /// The budget allows fewer samples than the model needs.
    #[error("cannot keep {asked} samples: this model needs at least {needed}")]
    TooFew {
        /// The count asked for.
        asked: usize,
        /// The model's minimum.
        needed: usize,
    },
    /// The search offered no drop with a finite price while too many samples were still kept.
    #[error("cannot get down to {asked} samples: the model allows no drop from {kept}")]
    Stuck {
        /// The count asked for.
        asked: usize,
        /// The count reached.
        kept: usize,
    },
    /// A mean was asked of no inputs.
    #[error("there are no inputs to choose a mask for")]
    NoInputs,
    /// Inputs that should share a mask do not have the same samples.
    #[error("input {index} differs from the first in its size, its holes or its kept samples")]
    DifferentInputs {
        /// The input's place in the list.
        index: usize,
    },
    /// The model failed, or an observer stopped the solver.
    #[error(transparent)]
    Model(#[from] ModelError),
}
