//! Budgets and the choice of a solver, as the user words them.

use std::str::FromStr;

use suffstat::Budget;
pub(crate) use suffstat::solvers::Solver;
pub use suffstat::{Method, SearchOptions};

use crate::{
    error::{Error, Result, usage},
    message::Setting,
    names::Named,
};

/// How many samples to keep. It parses from `N`, `P%` or `auto`.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Keep {
    /// This many, at least 1.
    Count(usize),
    /// This share of the valid ones, above 0 and at most 1.
    Share(f64),
    /// As many as are worth ln n nats each.
    Auto,
}

impl Keep {
    /// Parses `N` or `P%`, for a job whose cost is not in nats.
    ///
    /// # Errors
    /// Anything else, or a number that is out of range.
    pub fn size(text: &str) -> Result<Self, Error> {
        match text.strip_suffix('%') {
            Some(percent) => Self::Share(percent.parse().unwrap_or(f64::NAN) / 100.0),
            None => Self::Count(text.parse().unwrap_or(0)),
        }
        .checked()
    }

    pub(crate) fn checked(self) -> Result<Self> {
        match self {
            Self::Count(0) => Err(usage!["expected a count of at least 1, or a share such as 5%"]),
            Self::Share(share) if !(share > 0.0 && share <= 1.0) => {
                Err(usage!["expected a share above 0% and at most 100%"])
            }
            _ => Ok(self),
        }
    }

    pub(crate) fn budget<Bound>(self) -> Result<Budget<Bound>> {
        Ok(match self.checked()? {
            Self::Count(count) => Budget::Count(count),
            Self::Share(share) => Budget::Share(share),
            Self::Auto => Budget::Auto,
        })
    }
}

impl FromStr for Keep {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        if text == "auto" { Ok(Self::Auto) } else { Self::size(text) }
    }
}

impl Named for Method {
    const SETTING: Setting = Setting::Method;
    const NAMES: &[(&str, Self)] =
        &[("prune", Self::Prune), ("continuation", Self::Continuation), ("direct", Self::Direct)];
}
