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

pub use chain::{Settled, StreamThinner};
