//! What every window of one sweep sees.

use crate::data::{Couplings, Standard};

/// A lattice with its current subset.
pub(crate) struct LatticeState<'a> {
    pub(crate) data: &'a Standard,
    pub(crate) couplings: &'a Couplings,
    pub(crate) kept: &'a [bool],
    /// The current field less the data, channel after channel.
    pub(crate) residuals: &'a [f64],
    pub(crate) objective: Objective<'a>,
}

#[derive(Clone, Copy)]
pub(crate) enum Objective<'a> {
    Loss {
        precisions: &'a [f64],
        full_misfits: &'a [f64],
    },
    /// The sum of squared errors, times `scale`.
    Error {
        scale: f64,
    },
    RefittedError {
        scale: f64,
    },
}
