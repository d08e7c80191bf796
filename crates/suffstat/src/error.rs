//! One error type for the recipes.

/// The error of any of the crates behind this one.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A model could not be conditioned.
    #[error(transparent)]
    Model(#[from] suffstat_info::ModelError),
    /// A solver refused its budget or failed.
    #[error(transparent)]
    Solver(#[from] suffstat_select::Error),
    /// [`Budget::Auto`](crate::Budget::Auto) was asked of a cost that is not in nats.
    #[error("the automatic budget is in nats; thin to a count, a share or a greatest error")]
    AutoBudget,
    /// Contacts or the parameters of a process were refused.
    #[cfg(feature = "gpis")]
    #[error(transparent)]
    Process(#[from] suffstat_gpis::Error),
    /// Samples or the parameters of a field were refused.
    #[cfg(feature = "mrf")]
    #[error(transparent)]
    Field(#[from] suffstat_mrf::Error),
}
