//! What the facade gave, whichever job asked.

use suffstat::{
    Summary, Thinned,
    mrf::{ChannelFit, KeptSamples},
};

#[derive(Clone, Debug)]
pub(super) enum Outcome {
    /// Of `select` or `score`.
    Graded(Box<Summary>),
    Thinned(Box<Thinned>),
    /// Triangles whose loss would not fit in memory.
    Ungraded(Box<Thinned>),
}

impl Outcome {
    pub(super) fn kept(&self) -> &KeptSamples {
        match self {
            Self::Graded(summary) => summary.kept(),
            Self::Thinned(thinned) | Self::Ungraded(thinned) => thinned.kept(),
        }
    }

    pub(super) fn fits(&self) -> &[ChannelFit] {
        match self {
            Self::Graded(summary) => summary.fits(),
            Self::Thinned(thinned) | Self::Ungraded(thinned) => thinned.fits(),
        }
    }

    pub(super) fn scores(&self) -> Option<&[f64]> {
        if let Self::Graded(summary) = self { summary.scores() } else { None }
    }

    /// An image that keeps every pixel on levels has none.
    pub(super) fn summary(&self) -> Option<&Summary> {
        match self {
            Self::Graded(summary) => Some(summary),
            Self::Thinned(thinned) => thinned.summary(),
            Self::Ungraded(_) => None,
        }
    }

    /// The error of restoring from the kept samples alone.
    pub(super) fn rmse(&self) -> f64 {
        match self {
            Self::Graded(summary) => summary.rmse_kept_only(),
            Self::Thinned(thinned) | Self::Ungraded(thinned) => thinned.rmse(),
        }
    }

    /// The input and what is restored; unwrapped where values come round, so that each is drawn as one line.
    pub(super) fn curves(&self) -> [&[f64]; 2] {
        match self {
            Self::Graded(summary) => [summary.samples().values(), summary.kept_only()],
            Self::Thinned(thinned) | Self::Ungraded(thinned) => {
                thinned.unwrapped().map(|samples| samples.values())
            }
        }
    }
}
