//! From raw points to points with outward normals.

mod backbone;
mod bins;
mod copies;
mod estimate;
mod facet;
mod flips;
mod forest;
mod misfit;
mod note;
mod occlusion;
mod orient;
mod oriented;
mod planes;
mod point;
mod repeats;
mod sensor;
mod sensor_frame;
mod shapeless;
mod strands;
mod strays;
mod trace;

pub use self::shapeless::Shape;
pub use self::{
    flips::Orientation,
    note::CloudNote,
    occlusion::is_visible_from_origin,
    oriented::OrientedCloud,
    point::CloudPoint,
    sensor_frame::{CloudFrame, PosedCloud, frame_of},
};
