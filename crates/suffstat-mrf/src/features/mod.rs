//! Features: the places where the posterior cuts the prior's couplings.

mod changes;

mod diffusivity;
mod keypoints;
mod partition;
mod planes;
mod sketch;
mod spikes;

pub use changes::{Change, ChangeKind, Segments};
pub use keypoints::{Keypoint, KeypointKind};
pub use sketch::Sketch;
