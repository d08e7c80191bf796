//! Searches of a chain, where a flip reaches only as far as the kept neighbours.

mod chord;
mod corridor;
mod error;
mod gaps;
mod gridded;
mod loss;
mod polyline;
mod stream;

pub(crate) use self::{corridor::fewest_within, error::ChainError, loss::ChainLoss};
pub(crate) use gridded::{GRIDDINGS, on_grid};
pub use stream::{Settled, StreamThinner};
