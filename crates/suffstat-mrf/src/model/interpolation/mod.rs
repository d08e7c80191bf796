//! Restoring from the kept samples alone, and storing them.

pub(crate) mod delaunay;
mod kept;
pub(crate) mod local;
mod pinned;
mod record;
mod resampling;
mod restoration;
mod target;
mod through;
pub(crate) mod triangle_mesh;
mod weighted;
mod wrap;

pub use self::{
    kept::KeptSamples,
    resampling::Resampling,
    restoration::{Interpolation, Restoration},
};
pub(crate) use self::{pinned::PIN, target::Target};
pub use triangle_mesh::Triangles;
pub use wrap::Wrap;
