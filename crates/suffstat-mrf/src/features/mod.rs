//! Features: the places where the posterior cuts the prior's couplings.

mod changes;
mod partition;
mod spikes;

pub use changes::{Change, ChangeKind, Segments};
