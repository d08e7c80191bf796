//! What is believed of a field, given some of its samples.

pub(crate) mod discrete;
pub(crate) mod gaussian;
pub(crate) mod holes;
pub(crate) mod interpolation;
pub(crate) mod sampling;
