//! Pictures: their pixels, their holes, and all that their files say of them.

mod decoded;
mod georeference;
mod image;
mod items;
pub(crate) mod photo;
pub(crate) mod pixels;
mod profile;
mod rpc;
pub(crate) mod sidecars;
pub(crate) mod tiff;

pub(crate) use self::decoded::Decoded;
pub use self::{
    georeference::{Georeference, PixelMap},
    image::Image,
    items::Scaling,
    profile::Profile,
};
