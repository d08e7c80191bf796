//! Curves and surfaces from contacts.
//!
//! A [`PointInput`] becomes observations, those are fitted and perhaps thinned, and the model is
//! traced. The dimension is a constant from `observations` to `fitting`; [`SurfaceModel`] hides it.

mod figure;
mod fitting;
mod job;
mod model;
mod observations;
mod options;
mod points;
mod shape;
mod summary;

pub use self::{
    job::{FittedSurface, surface},
    model::{Suggestion, SurfaceModel},
    options::{SurfaceOptions, TraceOptions},
    points::PointInput,
    shape::Shape,
};
