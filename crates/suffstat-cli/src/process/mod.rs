//! The commands for regression and surfaces.

mod fit;
mod kernel_flags;
mod locate;
mod place;
mod point_flags;
mod query;
mod scan_flags;
mod surface;

pub(crate) use self::fit::Fit;
pub(crate) use self::locate::Locate;
pub(crate) use self::place::Place;
pub(crate) use self::query::Query;
pub(crate) use self::surface::SurfaceCommand;
