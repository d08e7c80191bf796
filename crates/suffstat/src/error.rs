//! One error type for the recipes.

use suffstat_info::ModelError;

/// The error of any of the crates behind this one.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A model could not be conditioned, or an observer stopped the call, in whichever crate.
    #[error(transparent)]
    Model(#[from] ModelError),
    /// Probabilities or draws were refused.
    #[error(transparent)]
    Info(#[from] suffstat_info::Error),
    /// A solver refused its budget or failed.
    #[error(transparent)]
    Solver(suffstat_select::Error),
    /// Contacts or the parameters of a process were refused.
    #[cfg(feature = "gpis")]
    #[error(transparent)]
    Gpis(suffstat_gpis::Error),
    /// Samples or the parameters of a field were refused.
    #[cfg(feature = "mrf")]
    #[error(transparent)]
    Mrf(suffstat_mrf::Error),
    /// [`Budget::Auto`](crate::Budget::Auto) was asked of a cost that is not in nats.
    #[error("the automatic budget is in nats; thin to a count, a share or a greatest error")]
    AutoBudget,
}

/// Lifts a crate's `Model` variant into ours, so that one failure has one shape.
macro_rules! flatten {
    ($source:ident, $variant:ident) => {
        impl From<$source::Error> for Error {
            fn from(error: $source::Error) -> Self {
                match error {
                    $source::Error::Model(error) => Self::Model(error),
                    other => Self::$variant(other),
                }
            }
        }
    };
}

flatten!(suffstat_select, Solver);
#[cfg(feature = "gpis")]
flatten!(suffstat_gpis, Gpis);
#[cfg(feature = "mrf")]
flatten!(suffstat_mrf, Mrf);
