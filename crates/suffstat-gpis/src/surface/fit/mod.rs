//! From observations to a surface. [`SurfaceBuilder::fit`] has the steps.

mod anchors;
mod builder;
mod form;
mod kept;
mod nugget;
mod overlap;
mod unknown_normals;

pub use self::builder::SurfaceBuilder;
pub(crate) use self::{
    anchors::Anchoring,
    kept::{Kept, weighted_sites},
};
