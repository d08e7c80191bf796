//! From raw points to points with outward normals.

mod backbone;
mod bins;
mod depth_noise;
mod estimate;
mod facet;
mod flips;
mod forest;
mod misfit;
mod mixed_pixels;
mod note;
mod occlusion;
mod orient;
mod oriented;
mod planes;
mod point;
mod repeats;
mod sensor;
mod shapeless;
mod strands;
mod strays;
mod trace;

pub use self::shapeless::Shape;
pub use self::{
    depth_noise::depth_noise_stds, flips::Orientation, mixed_pixels::DepthImage, note::CloudNote,
    occlusion::is_visible_from_origin, oriented::OrientedCloud, point::CloudPoint,
};
