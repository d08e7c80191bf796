//! Restoring from the kept samples alone, and storing them.

pub(crate) mod delaunay;
pub(crate) mod facets;
mod kept;
pub(crate) mod local;
mod pinned;
mod record;
mod resampling;
mod restoration;
mod target;
mod through;
mod weighted;
mod wrap;

pub use self::{
    kept::KeptSamples,
    resampling::Resampling,
    restoration::{Interpolation, Restoration},
};
pub(crate) use self::{pinned::PIN, target::Target};
pub use facets::Triangles;
pub use wrap::Wrap;
