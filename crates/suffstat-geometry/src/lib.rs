//! Nearest points, ray casts, clearance and meshes of any implicit field, and the normals of point clouds.
//!
//! A shape is where an [`ImplicitField`] is zero, and outside is positive. It is traced once into
//! *surfels*, small tangent discs that say where to look. The answers come from the field itself:
//!
//! ```
//! use suffstat_geometry::{Bounds, ImplicitField, Jet, Line, SurfelTree, ZeroSet};
//!
//! struct Disc;
//! impl ImplicitField<2> for Disc {
//!     fn jet(&self, point: [f64; 2]) -> Jet<2> { Jet::length(point) + Jet::constant(-1.0) }
//! }
//! let surfels = SurfelTree::trace(&Disc, Bounds::point([0.0; 2]).grown(2.0), 0.1, &[[1.0, 0.0]]);
//! let circle = ZeroSet { field: &Disc, surfels: &surfels };
//!
//! assert!(circle.nearest([3.0, 4.0]).is_some_and(|near| (near.distance - 4.0).abs() < 1e-6));
//! let hit = circle.first_crossing(Line { origin: [-5.0, 0.6], direction: [1.0, 0.0] });
//! assert!(hit.is_some_and(|foot| (foot.point[0] + 0.8).abs() < 1e-6));
//! ```
//!
//! Points have two or three dimensions. The caller checks that they are finite and that lists match.

mod align;
mod bounds;
mod cloud;
mod coverage;
mod depth;
mod field;
mod footprint;
mod index;
mod jet;
mod level_set;
mod locate;
mod plane;
mod pose;
mod query;
mod ray;
mod runs;
mod sample;
mod scan;
mod surfel;
mod symmetric;
pub mod tuning;
pub mod vector;

pub use self::{
    align::{Alignment, Group, PoseNoise, align},
    bounds::{Bounds, HIGH_CORNERS},
    cloud::{
        CloudFrame, CloudNote, CloudPoint, Orientation, OrientedCloud, PosedCloud, Shape, frame_of,
        is_visible_from_origin,
    },
    coverage::{Coverage, OrientedPoint},
    depth::{DepthFrame, Pinhole, Tile, TileFace, Tiling},
    field::{Foot, ImplicitField},
    footprint::{Footprint, footprints},
    index::{
        Chord, Hull, Item, Key, Near, Neighbour, Neighbours, RayGrid, Summary, Tree, pieces,
        z_order,
    },
    jet::Jet,
    level_set::{Contour, Mesh, SurfelTree, Tracer, Trim},
    locate::{
        Alternative, Disc, Location, MapError, Match, Measured, NotLocated, Start, Target,
        Triangles, locate,
    },
    plane::Plane,
    pose::Pose,
    query::{Capsule, Nearest, ZeroSet, march, project},
    ray::{Line, Ray, Stretch},
    runs::runs,
    sample::sample,
    scan::{are_scanned, between_beams, scans},
    surfel::{Surfel, Surfels},
};
