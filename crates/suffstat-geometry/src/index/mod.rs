//! Finding what is near: one hierarchy of boxes, what is built on it, and a k-d tree for plain points.

mod neighbours;
mod pieces;
mod ray_grid;
mod tree;
mod winding;
mod z_order;

pub use self::{
    neighbours::{Neighbour, Neighbours},
    pieces::pieces,
    ray_grid::RayGrid,
    tree::{Chord, Hull, Item, Key, Near, Summary, Tree},
    z_order::z_order,
};
pub(crate) use self::{
    winding::{Dipole, Winding, exact_winding_number},
    z_order::BITS_PER_AXIS,
};
