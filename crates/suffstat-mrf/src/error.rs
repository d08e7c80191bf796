//! What can go wrong in building or restoring a field.

use suffstat_info::ModelError;

/// Why samples, parameters or a stored record were refused.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// There is no sample, or every one is missing.
    #[error("there are no samples with a value")]
    NoSamples,
    /// One channel is all holes, and others are not.
    #[error("channel {channel} has no value at all; leave it out")]
    EmptyChannel {
        /// The channel's index.
        channel: usize,
    },
    /// The grid is larger than [`Grid::MAX_SAMPLES`](crate::Grid::MAX_SAMPLES).
    #[error("{count} samples are more than the limit of {limit}")]
    TooManySamples {
        /// The number asked for.
        count: usize,
        /// The limit.
        limit: usize,
    },
    /// A list has the wrong length.
    #[error("expected {expected} {what}, but found {found}")]
    WrongLength {
        /// What the list holds.
        what: &'static str,
        /// The length that it should have.
        expected: usize,
        /// Its length.
        found: usize,
    },
    /// A value is infinite or beyond ±10¹⁰⁰.
    #[error(
        "sample {sample} is {value:e}; values must lie within ±1e100, and NaN marks a missing one"
    )]
    BadValue {
        /// The sample's index.
        sample: usize,
        /// Its value.
        value: f64,
    },
    /// A time is not finite, or not later than the one before it.
    #[error("time {time} of sample {sample} is not finite or not later than the one before it")]
    BadTime {
        /// The sample's index.
        sample: usize,
        /// Its time.
        time: f64,
    },
    /// A parameter is NaN, infinite or outside its range.
    #[error("{name} must be {range}, not {value}")]
    BadParameter {
        /// Which parameter.
        name: &'static str,
        /// The values that it may take.
        range: &'static str,
        /// The value given.
        value: f64,
    },
    /// An entry in a list of noises or couplings is not positive and finite.
    #[error("entry {index} of the {what} is {value}, but must be positive and finite")]
    BadEntry {
        /// What the list holds.
        what: &'static str,
        /// The entry's index.
        index: usize,
        /// Its value.
        value: f64,
    },
    /// A guide does not have the shape of the samples.
    #[error("the guide is {} × {}, but the samples are {} × {}", guide[0], guide[1], samples[0], samples[1])]
    GuideShape {
        /// The guide's width and height.
        guide: [usize; 2],
        /// The samples' width and height.
        samples: [usize; 2],
    },
    /// The samples were chosen with a guide, and none was given to restore them.
    #[error("these samples were chosen with a guide, and need the same one to be restored")]
    MissingGuide,
    /// The samples were chosen with a guide whose values differ from those of this one.
    #[error("this is not the guide that the samples were chosen with")]
    WrongGuide,
    /// A guide was given for samples that were chosen without one.
    #[error("these samples were chosen without a guide, and are restored without one")]
    NeedlessGuide,
    /// A bound on every sample's error was asked of an image, or of refitted values.
    #[error("every sample's error can be bounded only for a signal that keeps its measured values")]
    CannotBound,
    /// Every kept sample is a hole in one channel, which could therefore not be restored.
    #[error("channel {channel} has no value in any of the kept samples")]
    ChannelNotKept {
        /// The channel's index.
        channel: usize,
    },
    /// A channel's values do not lie within one turn, so some would not come back.
    #[error(
        "values from {least} to {most} span more than their period of {period}; if some are codes, mark those as missing"
    )]
    BeyondPeriod {
        /// The least value.
        least: f64,
        /// The greatest.
        most: f64,
        /// The period.
        period: f64,
    },
    /// A draw in a convergence check is NaN or infinite.
    #[error("draw {draw} of chain {chain} is {value}, but must be finite")]
    BadDraw {
        /// The chain's index.
        chain: usize,
        /// The draw's index in that chain.
        draw: usize,
        /// Its value.
        value: f64,
    },
    /// A discrete chain was asked of an image, or of several channels.
    #[error(
        "a discrete chain needs a signal with one channel (rows: {rows}, channels: {channels})"
    )]
    NotOneSignal {
        /// The height of the grid.
        rows: usize,
        /// The number of channels.
        channels: usize,
    },
    /// A discrete chain is past [`MAX_STATES`](crate::DiscreteChain::MAX_STATES) or
    /// [`MAX_CELLS`](crate::DiscreteChain::MAX_CELLS).
    #[error(
        "the discrete chain needs {states} states, but {samples} samples may have at most {limit}; \
         use a shorter signal, or a larger sigma and a smaller mu"
    )]
    TooManyStates {
        /// The number asked for, or the fewest that resolve the noise and the steps.
        states: usize,
        /// The number of samples.
        samples: usize,
        /// The most states for that many samples.
        limit: usize,
    },
    /// A misfit is NaN or beyond ±10¹⁰⁰.
    #[error(
        "the misfit of sample {sample} is {value:e} at residual {residual}; it must lie within ±1e100"
    )]
    BadMisfit {
        /// The sample's index.
        sample: usize,
        /// The residual, in units of σ.
        residual: f64,
        /// The misfit there.
        value: f64,
    },
    /// The model could not be conditioned.
    #[error(transparent)]
    Model(#[from] ModelError),
}

pub(crate) fn positive(name: &'static str, value: f64) -> Result<f64, Error> {
    match value > 0.0 && value.is_finite() {
        true => Ok(value),
        false => Err(Error::BadParameter { name, range: "positive and finite", value }),
    }
}

pub(crate) fn non_negative(name: &'static str, value: f64) -> Result<f64, Error> {
    match value >= 0.0 && value.is_finite() {
        true => Ok(value),
        false => Err(Error::BadParameter { name, range: "finite and not negative", value }),
    }
}

pub(crate) fn bounds(bounds: &[f64]) -> Result<(), Error> {
    bounds.iter().try_for_each(|&bound| non_negative("the greatest error", bound).map(drop))
}

pub(crate) fn length(what: &'static str, expected: usize, found: usize) -> Result<(), Error> {
    if expected == found { Ok(()) } else { Err(Error::WrongLength { what, expected, found }) }
}

pub(crate) fn all_positive(what: &'static str, expected: usize, list: &[f64]) -> Result<(), Error> {
    length(what, expected, list.len())?;
    match list.iter().position(|value| !(*value > 0.0 && value.is_finite())) {
        Some(index) => Err(Error::BadEntry { what, index, value: list[index] }),
        None => Ok(()),
    }
}
