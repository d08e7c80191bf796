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
    /// No sensors were found that meet the bound on the error.
    #[error("the bound is out of reach: {sensors} sensors leave {rmse} on held-out rows")]
    RmseOutOfReach {
        /// The number in the last set that was tried.
        sensors: usize,
        /// The error that they leave.
        rmse: f64,
    },
    /// An option does not go with the others, or with this kind of samples.
    #[error(transparent)]
    Unsuited(#[from] Unsuited),
}

/// Which options do not go together, or with a signal or an image.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each is described by its message")]
pub enum Unsuited {
    #[error("this budget is in nats; thin to a count, a share or a greatest error")]
    BudgetInNats,
    #[error("`keep_extremes` cannot be used with `refit_values`")]
    RefittedExtremes,
    #[error("`period` is for signals")]
    PeriodOnImage,
    #[error("a `weight` by time is for signals")]
    TimeOnImage,
    #[error("triangles are for images")]
    TrianglesOnSignal,
    #[error("a bound on every pixel needs triangles; give Laplace's equation a bound on the RMSE")]
    MaxErrorOnLaplace,
    #[error("`guide` is for Laplace's equation, and not for triangles")]
    GuidedTriangles,
    #[error("`seamless` is for an image under `ErrorBound::Max`, which its tiles can share")]
    SeamsWithoutBound,
    #[error(
        "`seamless` cannot be used with `refit_values` or `keep_extremes`, which depend on the whole tile"
    )]
    SeamsOfWholeTile,
    #[error("`couplings` from the posterior are for an image without a guide")]
    PosteriorCouplings,
    #[error("`misfit` is for signals, and this is an image")]
    MisfitOnImage,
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
