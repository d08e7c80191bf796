//! Searches of a lattice, where one factorisation prices every flip.

mod error;
mod loss;
mod window;

pub(crate) use self::{error::LatticeError, loss::LatticeLoss};
