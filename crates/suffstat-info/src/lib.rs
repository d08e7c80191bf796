//! The sufficiency loss, and the traits that join models to solvers.

mod cholesky;
mod cost;
mod distribution;
mod error;
mod gaussian;
mod loss;
mod model;
mod nats;
mod observer;
mod recondition;
mod search;
mod sufficiency;
mod table;

pub use cost::{Accuracy, Cost};
pub use distribution::Distribution;
pub use error::Error;
pub use gaussian::Gaussian;
pub use loss::Loss;
pub use model::{Cavity, Curvature, Model, ModelError, Posterior};
pub use nats::to_bits;
pub use observer::{Observer, Progress};
pub use recondition::Recondition;
pub use search::{Flip, Scope, Search, Stale, WindowVisitor};
pub use sufficiency::FeatureMap;
pub use table::{JointTable, ThreeWayTable};
