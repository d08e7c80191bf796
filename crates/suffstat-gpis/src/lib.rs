//! Gaussian-process regression and implicit surfaces, with their uncertainty.

mod cholesky;
mod cloud;
mod contact;
mod error;
mod kernel;
mod level_set;
mod linear;
mod neighbours;
mod optimise;
mod radial;
mod regression;
mod surface;
mod vector;
mod version;

pub use cloud::{Cloud, CloudContacts, CloudNote};
pub use contact::Contact;
pub use error::Error;
pub use kernel::{Batch, Kernel, StandardKernel};
pub use level_set::{Contour, Mesh};
pub use linear::{LinearRegression, MAX_FEATURES, least_squares};
pub use radial::KernelKind;
pub use regression::{
    MAX_JOINT_POINTS, MAX_REGRESSION_POINTS, Regression, RegressionBuilder, Residual,
};
pub use surface::{
    Admission, ContactId, Distance, LiveMap, LiveMapBuilder, Reading, Surface, SurfaceBuilder,
    SurfaceParameters, SurfacePosterior, Touch,
};
