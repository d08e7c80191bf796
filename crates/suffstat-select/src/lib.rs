//! Solvers that choose the few samples which carry a model's information.

mod anneal;
mod barrier;
mod batch;
mod budget;
mod continuation;
mod direct;
mod effort;
mod error;
mod exchange;
mod mean_loss;
mod prune;
mod selection;
mod walk;

pub use budget::Budget;
pub use continuation::{Continuation, Path, PathPoint};
pub use direct::Direct;
pub use effort::Effort;
pub use error::Error;
pub use mean_loss::MeanLoss;
pub use prune::Prune;
pub use selection::{Selection, TradeOff};
