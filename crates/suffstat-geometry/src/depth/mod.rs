//! Depth images: their camera, noise and mixed pixels, and the flat tiles that stand for them in a live map.

mod frame;
mod mixed_pixels;
mod noise;
mod tiles;

pub use self::{
    frame::{DepthFrame, Pinhole},
    tiles::{Tile, TileFace, Tiling},
};
