//! Curves and surfaces from contacts.
//!
//! A [`PointInput`] becomes observations, those are fitted and perhaps thinned, and the model is
//! traced. The dimension is a constant from `observations` to `fitting`; [`SurfaceModel`] hides it.

mod access;
mod depth;
mod discards;
mod figure;
mod fitting;
mod job;
mod live;
mod model;
mod observations;
mod occupancy;
mod options;
mod planner;
mod points;
mod poses;
mod rays;
mod scans;
mod shape;
mod summary;

pub(crate) use self::live::AnyMap;
pub use self::{
    access::AccessOptions,
    depth::DepthCamera,
    job::{FittedSurface, surface},
    live::{Inserted, LiveModel, LiveOptions},
    model::{Suggestion, SurfaceModel},
    options::{SurfaceOptions, TraceOptions},
    points::PointInput,
    poses::Poses,
    scans::ScanOptions,
    shape::Shape,
};
