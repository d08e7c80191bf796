//! Features: the changes of a signal, and the edges and keypoints of an image.

mod changes;

mod planes;

mod keypoints;
mod sketch;

pub use changes::{Change, ChangeKind, Segments};
pub use keypoints::{Keypoint, KeypointKind, Keypoints};
pub use sketch::Sketch;
