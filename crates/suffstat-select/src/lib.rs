//! Solvers that choose the few samples which carry a model's information.

mod batch;
mod budget;
mod effort;
mod error;
mod exchange;
mod prune;
mod selection;
mod walk;

pub use budget::Budget;
pub use effort::Effort;
pub use error::Error;
pub use prune::Prune;
pub use selection::{Selection, TradeOff};
