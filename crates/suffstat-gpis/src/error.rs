//! What can go wrong in fitting or querying a process.

use suffstat_info::ModelError;

/// Why data, parameters or a query were refused.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// There is nothing to fit.
    #[error("there are no points")]
    NoPoints,
    /// There are more points than the method can take.
    #[error("{count} points are more than the limit of {limit}")]
    TooManyPoints {
        /// The number given.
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
    /// A coordinate, value, normal or noise is not usable.
    #[error("point {index} has a {what} of {value}")]
    BadPoint {
        /// The point's index.
        index: usize,
        /// Which of its numbers is at fault.
        what: &'static str,
        /// That number.
        value: f64,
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
    /// A point lies where the thin-plate kernel is not a covariance.
    #[error(
        "point {index} lies outside the thin-plate kernel's domain; give a greater length scale"
    )]
    OutsideDomain {
        /// The point's index.
        index: usize,
    },
    /// The values' logarithms were asked for, but one is not positive.
    #[error("point {index} has a value of {value}, which has no logarithm")]
    NoLogarithm {
        /// The point's index.
        index: usize,
        /// Its value.
        value: f64,
    },
    /// The covariance is not positive definite to working precision. No jitter is ever added.
    #[error("the covariance is numerically singular at point {index}; give a greater noise")]
    Singular {
        /// The point at which the factorisation failed.
        index: usize,
    },
    /// A probe radius was given, but a point has no normal to be moved along.
    #[error(
        "point {index} has no normal for the probe radius; give normals, origins or more points"
    )]
    ProbeWithoutNormal {
        /// The point's index.
        index: usize,
    },
    /// Contacts without normals fit a field that is zero everywhere.
    #[error("nothing tells inside from outside; give normals, or a point known to be inside")]
    NoOrientation,
    /// Every contact was [discarded](crate::Surface::discarded).
    #[error(
        "later rays passed through every contact, so no surface is left; fit the earlier rows alone"
    )]
    NothingStands,
    /// Every contact lies on the floor or below it.
    #[error("no contact lies above the floor; check its height, and which way is up")]
    NothingAboveFloor,
    /// The points spread in every direction at every scale, and have no normals that agree.
    #[error(
        "the points fill a volume, and fit no surface; check that the columns are coordinates, or give measured normals"
    )]
    Shapeless,
    /// A kernel that has no place in a surface was asked of one.
    #[error("the {kernel} kernel is for regression only")]
    #[non_exhaustive]
    RegressionKernel {
        /// The kernel.
        kernel: crate::KernelKind,
    },
    /// A text does not spell a sum of products of kernels.
    #[error(
        "{reason}; join se, matern12, matern32, matern52, rq, periodic, linear, walk and season by + and *, as in se+periodic*se, or give thin-plate alone"
    )]
    #[non_exhaustive]
    BadFormula {
        /// What is wrong with it.
        reason: String,
    },
    /// A feature is a combination of the earlier ones, so its weight is not determined.
    #[error("feature {index} is a combination of the earlier ones; remove it, or narrow the prior")]
    DependentFeature {
        /// The feature's index.
        index: usize,
    },
    /// The thin-plate kernel was asked of a map that may grow without bound.
    #[error("the thin-plate kernel needs a stated domain, which a live map does not have")]
    UnboundedThinPlate,
    /// Something that needs one exact process was asked of a patched surface.
    #[error(
        "this method needs an exact surface, not a live map's or one of over 1,024 contacts with normals; pruning has no such limit"
    )]
    Patched,
    /// Points were given no pose.
    #[error(transparent)]
    NotLocated(#[from] suffstat_geometry::NotLocated),
    /// A mesh that is to be a map has no face with any area.
    #[error("the mesh has no faces to locate against; fit a surface to its points first")]
    NoFaces,
    /// An observer stopped the call, or weights were refused.
    #[error(transparent)]
    Model(#[from] ModelError),
}

/// Squares of numbers beyond this could overflow.
pub(crate) const MAX_MAGNITUDE: f64 = 1e100;

pub(crate) fn finite(name: &'static str, value: f64) -> Result<f64, Error> {
    match value.abs() <= MAX_MAGNITUDE {
        true => Ok(value),
        false => Err(Error::BadParameter { name, range: "within ±1e100", value }),
    }
}

pub(crate) fn positive(name: &'static str, value: f64) -> Result<f64, Error> {
    match (MAX_MAGNITUDE.recip()..=MAX_MAGNITUDE).contains(&value) {
        true => Ok(value),
        false => Err(Error::BadParameter { name, range: "positive, from 1e-100 to 1e100", value }),
    }
}

pub(crate) fn length(what: &'static str, expected: usize, found: usize) -> Result<(), Error> {
    if expected == found { Ok(()) } else { Err(Error::WrongLength { what, expected, found }) }
}

/// Refuses such numbers in the point that has this index.
pub(crate) fn check_point<const D: usize>(
    what: &'static str,
    point: [f64; D],
    index: usize,
) -> Result<(), Error> {
    all_finite(what, &point, D).map_err(|error| match error {
        Error::BadPoint { what, value, .. } => Error::BadPoint { index, what, value },
        other => other,
    })
}

/// Refuses NaN and huge numbers in a list that holds `stride` of them for each point.
pub(crate) fn all_finite(what: &'static str, numbers: &[f64], stride: usize) -> Result<(), Error> {
    match numbers.iter().position(|value| value.is_nan() || value.abs() > MAX_MAGNITUDE) {
        Some(place) => Err(Error::BadPoint { index: place / stride, what, value: numbers[place] }),
        None => Ok(()),
    }
}
