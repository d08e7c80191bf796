//! The ranges of options, and which exclude each other.

use crate::{
    error::{Result, usage},
    message::Setting,
};

#[derive(Clone, Copy)]
pub(crate) enum Range {
    Finite,
    NonNegative,
    Positive,
}

pub(crate) fn in_range(options: &[(Setting, Option<f64>, Range)]) -> Result<()> {
    for &(setting, value, range) in options {
        let Some(value) = value else { continue };
        let (is_inside, wanted) = match range {
            Range::Finite => (true, ""),
            Range::NonNegative => (value >= 0.0, " that is not negative"),
            Range::Positive => (value > 0.0, " above 0"),
        };
        if !(is_inside && value.is_finite()) {
            return Err(usage![setting, format!(" must be a finite number{wanted}, not {value}")]);
        }
    }
    Ok(())
}

/// Each option comes with whether it was given.
pub(crate) fn at_most_one(options: &[(Setting, bool)]) -> Result<()> {
    let mut given = options.iter().filter(|(_, is_given)| *is_given).map(|&(setting, _)| setting);
    match (given.next(), given.next()) {
        (Some(first), Some(second)) => Err(usage![first, " cannot be used with ", second]),
        _ => Ok(()),
    }
}
