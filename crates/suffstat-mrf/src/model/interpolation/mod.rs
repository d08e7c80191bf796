//! Restoring from the kept samples alone, and storing them.

mod kept;
mod pinned;
mod record;
mod restoration;
mod target;
mod through;

pub use self::{
    kept::KeptSamples,
    restoration::{Interpolation, Restoration},
};
pub(crate) use self::{pinned::PIN, target::Target};
