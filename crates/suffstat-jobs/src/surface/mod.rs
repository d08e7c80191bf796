//! Curves and surfaces from contacts.
//!
//! A [`PointInput`] becomes observations, those are fitted and perhaps thinned, and the model is
//! traced. The dimension is a constant from `observations` to `fitting`; [`SurfaceModel`] hides it.

mod access;
mod cameras;
mod conventions;
mod depth;
mod discards;
mod figure;
mod fitting;
mod job;
mod live;
mod locate;
mod model;
mod no_return;
mod observations;
mod occupancy;
mod options;
mod planner;
mod points;
mod poses;

mod rays;
mod refined;
mod scans;
mod shape;
mod summary;
mod viewpoints;

pub(crate) use self::live::AnyMap;
pub use self::{
    access::AccessOptions,
    cameras::DepthCamera,
    depth::DepthInput,
    job::{FittedSurface, surface},
    live::{Inserted, LiveModel, LiveOptions},
    locate::{LocateOptions, Located, Map, locate},
    model::{Suggestion, SurfaceModel},
    options::{SurfaceOptions, TraceOptions},
    points::PointInput,
    poses::Poses,
    scans::ScanOptions,
    shape::Shape,
};
