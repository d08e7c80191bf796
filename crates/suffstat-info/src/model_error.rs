//! Why a model could not answer.

/// Why a model or a search could not answer.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ModelError {
    /// A list does not have one entry for each sample.
    #[error("expected one entry for each of {expected} samples, but found {found}")]
    WrongLength {
        /// The number of samples.
        expected: usize,
        /// The length of the list.
        found: usize,
    },
    /// A weight is NaN or outside [0, 1].
    #[error("sample {sample} has weight {weight}, but weights lie between 0 and 1")]
    BadWeight {
        /// The sample's index.
        sample: usize,
        /// Its weight.
        weight: f64,
    },
    /// An index is past the last sample.
    #[error("there is no sample {sample}: the {count} samples are counted from 0")]
    NoSuchSample {
        /// The index.
        sample: usize,
        /// The number of samples.
        count: usize,
    },
    /// A sample without a value was kept.
    #[error("sample {sample} is missing, so it cannot be kept")]
    MissingSample {
        /// The sample's index.
        sample: usize,
    },
    /// The prior is improper and no sample has weight.
    #[error("at least one sample must be kept")]
    NothingKept,
    /// The model is too large for what was asked of it.
    #[error("this needs the whole model at once, which works up to {limit} samples, not {count}")]
    TooLarge {
        /// The number of samples.
        count: usize,
        /// The most that there may be.
        limit: usize,
    },
    /// A matrix that should be positive definite is not, to working precision.
    #[error("the model is numerically singular at sample {sample}; try less extreme parameters")]
    Singular {
        /// The sample at which the factorisation failed.
        sample: usize,
    },
    /// An [`Observer`](crate::Observer) asked to stop.
    #[error("stopped on request")]
    Stopped,
    /// A model or search answered with NaN.
    #[error("the model gave a cost that is not a number")]
    NotANumber,
    /// An exact model's loss, which is a divergence, came out negative.
    #[error(
        "the loss is {nats:.3e} nats, but cannot be negative: the model's log evidence and expected misfits disagree (`check_model` shows where)"
    )]
    NegativeLoss {
        /// The loss.
        nats: f64,
    },
    /// [`check_model`](crate::check_model) found a figure that does not follow from the model's others.
    #[error(transparent)]
    Inconsistent(#[from] crate::discrepancy::Discrepancy),
    /// A failure particular to the model.
    #[error(transparent)]
    Other(Box<dyn std::error::Error + Send + Sync>),
}

impl ModelError {
    /// Checks that a list of length `found` has one entry for each of `expected` samples.
    ///
    /// # Errors
    /// It has not.
    pub fn check_length(expected: usize, found: usize) -> Result<(), Self> {
        if found == expected { Ok(()) } else { Err(Self::WrongLength { expected, found }) }
    }
}
