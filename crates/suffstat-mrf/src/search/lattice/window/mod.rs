//! Small searches in windows of a lattice, where a flip takes microseconds.
//!
//! A window has a core, whose pixels may be flipped, and a margin, where the field follows them. Beyond the
//! margin the field is held still, so a window's prices are approximate.

mod green;
mod layout;
mod local;
mod priced;
mod state;
mod swept;
#[cfg(test)]
mod tests;

pub(crate) use self::{
    layout::sweep_work,
    state::{LatticeState, Objective},
};
