//! Searches of a chain, where a flip reaches only as far as the kept neighbours.

mod beliefs;
mod chord;
mod corridor;
mod error;
mod gaps;
mod gridded;
mod joint;
mod loss;
mod polyline;
mod smallest;
mod stream;

pub use self::stream::{Settled, StreamThinner};
pub(crate) use self::{
    corridor::Corridor, error::ChainError, joint::Joint, loss::ChainLoss, smallest::smallest,
};
