//! The sufficiency loss, and the traits that join models to solvers.

mod cost;
mod loss;
mod model;
mod observer;
mod recondition;
mod search;

pub use cost::{Accuracy, Cost};
pub use loss::Loss;
pub use model::{Cavity, Curvature, Model, ModelError, Posterior};
pub use observer::{Observer, Progress};
pub use recondition::Recondition;
pub use search::{Flip, Scope, Search, Stale, WindowVisitor};
