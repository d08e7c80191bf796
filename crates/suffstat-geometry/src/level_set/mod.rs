//! Where a field is zero: contours in the plane, meshes in space, and surfels in either.
//!
//! A wavefront finds the lattice cells that the level set crosses, each cell is cut by the signs at
//! its corners, and the cuts of neighbouring cells share their vertices.

mod contour;
mod cube;
mod lattice;
mod mesh;
mod points;
mod resolution;
mod sharpen;
mod specks;
mod square;
mod surfel_tree;
#[cfg(test)]
mod tests;
mod tracer;
mod unseen;
mod wavefront;

pub use self::{
    contour::Contour,
    mesh::Mesh,
    surfel_tree::SurfelTree,
    tracer::{Tracer, Trim},
};
