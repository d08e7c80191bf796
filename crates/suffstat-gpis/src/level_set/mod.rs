//! Where a field is zero: contours in the plane and meshes in space.
//!
//! A wavefront finds the lattice cells that the level set crosses, each cell is cut by the signs at
//! its corners, and the cuts of neighbouring cells share their vertices.

mod contour;
mod cube;
mod lattice;
mod mesh;
mod pieces;
mod specks;
mod square;
#[cfg(test)]
mod tests;
mod unseen;
mod wavefront;

pub use contour::Contour;
pub(crate) use contour::contours;
pub(crate) use lattice::Cells;
pub use mesh::Mesh;
pub(crate) use mesh::mesh;

/// A function that is negative inside a shape. Zero counts as outside.
pub(crate) trait Field<const D: usize>: Sync {
    /// One value for each point. The level set is not followed into a cell that has a NaN corner.
    fn values(&self, points: &[[f64; D]]) -> Vec<f64>;
    /// The standard deviation of each value.
    fn stds(&self, points: &[[f64; D]]) -> Vec<f64>;
    /// Whether each point lies among the data, if a mesh should keep to them.
    fn seen(&self, _points: &[[f64; D]]) -> Option<Vec<bool>> {
        None
    }
}
