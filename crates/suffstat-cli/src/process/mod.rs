//! The commands for regression and surfaces.

mod fit;
mod kernel_flags;
mod observations;
mod query;
mod rows;
mod shape;
mod surface;
mod surface_query;

pub(crate) use self::fit::Fit;
pub(crate) use self::query::Query;
pub(crate) use self::surface::SurfaceCommand;
