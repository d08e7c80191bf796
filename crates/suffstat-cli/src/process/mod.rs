//! The commands for regression and surfaces.

mod fit;
mod kernel_flags;
mod place;
mod point_flags;
mod query;
mod surface;

pub(crate) use self::fit::Fit;
pub(crate) use self::place::Place;
pub(crate) use self::query::Query;
pub(crate) use self::surface::SurfaceCommand;
