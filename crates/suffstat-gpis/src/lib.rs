//! Gaussian-process regression and implicit surfaces, with their uncertainty.

mod cholesky;
mod contact;
mod error;
mod radial;
mod vector;

pub use contact::Contact;
pub use error::Error;
pub use radial::KernelKind;
