//! The searches through which solvers choose the samples of a field.

mod chain;
mod discrete;
mod entry;
mod lattice;
mod pricing;
mod required;
mod subset;
#[cfg(test)]
mod tests;
mod triangles;

pub use chain::{Settled, StreamThinner};
pub use triangles::{Aim, Triangulation};
