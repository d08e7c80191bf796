//! From observations to a surface. [`SurfaceBuilder::fit`] has the steps.

mod anchors;
mod builder;
mod overlap;
mod unknown_normals;

pub(crate) use self::anchors::Anchoring;
pub use self::builder::SurfaceBuilder;
