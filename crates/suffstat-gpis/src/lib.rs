//! Gaussian-process regression and implicit surfaces, with their uncertainty.

mod cholesky;
mod cloud;
mod contact;
mod error;
mod level_set;
mod kernel;
mod linear;
mod optimise;
mod neighbours;
mod radial;
mod regression;
mod surface;
mod vector;
mod version;

pub use cloud::{Cloud, CloudContacts, CloudNote};
pub use contact::Contact;
pub use error::Error;
pub use level_set::{Contour, Mesh};
pub use kernel::{Batch, Kernel, StandardKernel};
pub use linear::{LinearRegression, MAX_FEATURES, least_squares};
pub use radial::KernelKind;
pub use regression::{
    MAX_JOINT_POINTS, MAX_REGRESSION_POINTS, Regression, RegressionBuilder, Residual,
};
pub use surface::{Reading, Surface, SurfaceBuilder, SurfaceParameters, SurfacePosterior};
