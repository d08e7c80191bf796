//! Searches of a chain, where a flip reaches only as far as the kept neighbours.

mod chord;
mod corridor;
mod error;
mod gaps;
mod loss;
mod polyline;

pub(crate) use self::{corridor::fewest_within, error::ChainError, loss::ChainLoss};
