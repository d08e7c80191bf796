//! Where a field is zero: contours in the plane and meshes in space.
//!
//! A wavefront finds the lattice cells that the level set crosses, each cell is cut by the signs at
//! its corners, and the cuts of neighbouring cells share their vertices.

mod contour;
mod cube;
mod field;
mod lattice;
mod mesh;
mod pieces;
mod points;
mod specks;
mod square;
#[cfg(test)]
mod tests;
mod unseen;
mod wavefront;

pub use contour::Contour;
pub(crate) use contour::contours;
pub(crate) use field::Field;
pub(crate) use lattice::{Cells, Detail};
pub use mesh::Mesh;
pub(crate) use mesh::mesh;
pub(crate) use pieces::pieces;
pub(crate) use points::points;
