//! One place at which the field was observed.

use crate::{Contact, Error, error, vector::unit};

/// The field's value at a point, and perhaps its gradient: 1 or 1 + D rows of the covariance.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Site<const D: usize> {
    pub(super) point: [f64; D],
    pub(super) value: f64,
    pub(super) gradient: Option<[f64; D]>,
    /// The value's noise, if it is not the common one.
    pub(super) noise_std: Option<f64>,
    /// How many observations it counts as; it divides each noise variance.
    pub(super) weight: f64,
    /// It stands for knowledge of inside or outside, and is never offered for selection.
    pub(super) is_anchor: bool,
}

impl<const D: usize> Site<D> {
    pub(super) fn measured(point: [f64; D], value: f64) -> Self {
        Self { point, value, gradient: None, noise_std: None, weight: 1.0, is_anchor: false }
    }

    /// `index` names the contact in an error.
    pub(super) fn of_contact(contact: &Contact<D>, index: usize) -> Result<Self, Error> {
        check_point("coordinate", contact.point, index)?;
        check_point("normal", contact.normal.unwrap_or([0.0; D]), index)?;
        if let Some(value) = contact.noise_std.filter(|&std| error::positive("noise", std).is_err())
        {
            return Err(Error::BadPoint { index, what: "noise", value });
        }
        Ok(Self {
            gradient: contact.normal.and_then(unit),
            noise_std: contact.noise_std,
            ..Self::measured(contact.point, 0.0)
        })
    }

    pub(super) fn row_count(&self) -> usize {
        if self.gradient.is_some() { 1 + D } else { 1 }
    }
}

pub(super) fn check_point<const D: usize>(
    what: &'static str,
    point: [f64; D],
    index: usize,
) -> Result<(), Error> {
    error::all_finite(what, &point, D).map_err(|error| match error {
        Error::BadPoint { what, value, .. } => Error::BadPoint { index, what, value },
        other => other,
    })
}

pub(super) fn row_count<const D: usize>(sites: &[Site<D>]) -> usize {
    sites.iter().map(Site::row_count).sum()
}
