//! Restoring from the kept samples alone, and storing them.

mod kept;
pub(crate) mod local;
mod pinned;
mod record;
mod restoration;
mod target;
mod through;
mod weighted;
mod wrap;

pub use self::{
    kept::KeptSamples,
    restoration::{Interpolation, Restoration},
};
pub(crate) use self::{pinned::PIN, target::Target};
pub use wrap::Wrap;
