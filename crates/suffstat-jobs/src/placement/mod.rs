//! Choosing sensors from a history, and filling in the other columns from them.

mod model;
mod place;
mod readings;

pub use self::{
    model::PlacementModel,
    place::{PlaceOptions, Placement, place},
    readings::Readings,
};
pub(crate) use model::FORMAT;
