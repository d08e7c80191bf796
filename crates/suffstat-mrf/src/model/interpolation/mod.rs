//! Restoring from the kept samples alone, and storing them.

mod across;
mod channel;
mod completion;
pub(crate) mod delaunay;
mod fit;
mod kept;
mod kind;
mod knots;
mod levels;
pub(crate) mod local;
mod pinned;
mod pyramid;
mod record;
mod residuals;
mod restoration;
pub(crate) mod rounding;
mod rows;
pub(crate) mod size;
mod target;
pub(crate) mod through;
pub(crate) mod triangle_mesh;
mod weighted;
mod wrap;

pub use self::{
    fit::ChannelFit,
    kept::{Between, KeptSamples},
    kind::Kind,
    restoration::{Interpolation, Restoration},
    triangle_mesh::Triangles,
    wrap::Wrap,
};
pub(crate) use self::{
    fit::Tally,
    knots::Knots,
    levels::{Levels, Near, Resolution},
    pinned::PIN,
    target::Target,
};
