//! Gaussian-process regression and implicit surfaces, with their uncertainty.

mod cholesky;
mod cloud;
mod contact;
mod error;
mod level_set;
mod optimise;
mod neighbours;
mod radial;
mod surface;
mod vector;
mod version;

pub use cloud::{Cloud, CloudContacts, CloudNote};
pub use contact::Contact;
pub use error::Error;
pub use level_set::{Contour, Mesh};
pub use radial::KernelKind;
pub use surface::{Reading, Surface, SurfaceBuilder, SurfaceParameters, SurfacePosterior};
