//! What the facade gave, whichever job asked.

use suffstat::{Summary, Thinned, mrf::KeptSamples};

#[derive(Clone, Debug)]
pub(super) enum Outcome {
    /// Of `select` or `score`.
    Graded(Box<Summary>),
    Thinned(Box<Thinned>),
}

impl Outcome {
    pub(super) fn kept(&self) -> &KeptSamples {
        match self {
            Self::Graded(summary) => summary.kept(),
            Self::Thinned(thinned) => thinned.kept(),
        }
    }

    /// Triangles have none.
    pub(super) fn summary(&self) -> Option<&Summary> {
        match self {
            Self::Graded(summary) => Some(summary),
            Self::Thinned(thinned) => thinned.summary(),
        }
    }

    /// The error of restoring from the kept samples alone.
    pub(super) fn rmse(&self) -> f64 {
        match self {
            Self::Graded(summary) => summary.rmse_kept_only(),
            Self::Thinned(thinned) => thinned.rmse(),
        }
    }

    /// What they restore; unwrapped if the values come round, so that it can be drawn as one line.
    pub(super) fn kept_only(&self) -> &[f64] {
        match self {
            Self::Graded(summary) => summary.kept_only(),
            Self::Thinned(thinned) => {
                thinned.summary().map_or(thinned.restored().values(), Summary::kept_only)
            }
        }
    }
}
