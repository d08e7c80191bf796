//! Gaussian-process regression and implicit surfaces, with their uncertainty.
//!
//! A few touches give a whole surface, say how sure it is, and show where to touch next:
//!
//! ```
//! use suffstat_gpis::{Contact, Surface};
//!
//! let on_ball = |i: f64| [(2.4 * i).cos() * (0.04 * i).sin(), (2.4 * i).sin() * (0.04 * i).sin(), (0.04 * i).cos()];
//! let touches: Vec<_> = (0..60).map(|i| on_ball(f64::from(i))).map(|p| Contact::new(p, p)).collect();
//! let surface = Surface::fit(&touches)?;
//!
//! assert!(surface.mesh(Some(24))?.is_closed());
//! assert!(surface.query([0.0, 0.0, 0.5])?.p_inside() > 0.99);
//! assert!(surface.distance([1.2, 0.0, 0.0])?.is_some_and(|gap| (gap.signed - 0.2).abs() < 0.01));
//! assert!(surface.suggest(1)?[0].point[2] < -0.8); // The underside was never touched.
//! # Ok::<(), suffstat_gpis::Error>(())
//! ```
//!
//! | You have | Use |
//! |---|---|
//! | Contacts with normals, in 2-D or 3-D | [`Surface`] |
//! | Raw points, such as a scan or a probe's trace | [`Cloud`], then [`Surface`] |
//! | Contacts or depth frames that arrive one by one | [`LiveMap`] |
//! | Points whose pose is sought | [`Surface::locate`], or [`MeshMap`] for a known part |
//! | Values at points of any dimension, or a series to forecast | [`Regression`], with your own [`Kernel`] if you like |
//! | Past readings of many sensors, of which a few are to stay | [`History`] |
//! | Values and their features | [`LinearRegression`], [`least_squares`] |
//!
//! Lengths are in any one unit, noises are standard deviations, and information is in nats. Outside
//! is positive. [`Surface`], [`LiveMap`], [`Regression`] and [`Filler`] are stored through serde.

mod cloud;
mod contact;
mod error;
mod exact;
mod fills;
mod instances;
mod kernel;
mod linear;
mod optimise;
mod placement;
mod radial;
mod regression;
mod surface;

pub use cloud::{Cloud, CloudContacts};
pub use contact::{Contact, NormalSource};
pub use error::Error;
pub use exact::SurfacePosterior;
pub use kernel::{Batch, Grain, Kernel, KernelFactor, KernelFormula, KernelTerm, StandardKernel};
pub use linear::{LinearRegression, least_squares};
pub use placement::{Filled, Filler, History, Scale};
pub use radial::KernelKind;
pub use regression::{
    Candidate, Coordinate, HeldOut, NoiseSource, Prediction, Regression, RegressionBuilder,
    RegressionPosterior, Residual, Tails, Transform,
};
pub use suffstat_geometry::{
    self as geometry, Alternative, Capsule, CloudNote, Contour, DepthFrame, Location, Mesh,
    NotLocated, Orientation, Pinhole, Pose, PoseNoise, Ray,
};
pub use suffstat_info as info;
pub use surface::{
    Access, Admission, ContactId, Discarded, Distance, Floor, Form, Hit, Insertion, LiveMap,
    LiveMapBuilder, LocateOptions, Logged, MeshMap, PosedGroup, Reading, Refinement, Surface,
    SurfaceBuilder, SurfaceParameters, Touch, TraceOptions,
};
