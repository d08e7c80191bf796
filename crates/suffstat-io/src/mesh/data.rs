//! A triangle mesh, with what is known at its vertices.

use crate::Cause;

/// A mesh for [`Outputs::mesh`](crate::Outputs::mesh).
#[derive(Debug, Clone, Copy)]
pub struct MeshData<'a> {
    /// Positions in any unit.
    pub vertices: &'a [[f64; 3]],
    /// Indices into them, anticlockwise when seen from outside.
    pub triangles: &'a [[u32; 3]],
    /// A standard deviation for each vertex. Only PLY stores it, as `std` and as `quality`.
    pub stds: Option<&'a [f64]>,
    /// Red, green and blue for each vertex. Only PLY stores them.
    pub colours: Option<&'a [[u8; 3]]>,
}

impl<'a> MeshData<'a> {
    /// A mesh without stds or colours.
    pub fn new(vertices: &'a [[f64; 3]], triangles: &'a [[u32; 3]]) -> Self {
        Self { vertices, triangles, stds: None, colours: None }
    }

    pub(super) fn check(&self) -> Result<(), Cause> {
        let count = self.vertices.len();
        let (stds, colours) =
            (self.stds.map_or(count, <[_]>::len), self.colours.map_or(count, <[_]>::len));
        let problem = if stds != count || colours != count {
            format!("{count} vertices have {stds} standard deviations and {colours} colours")
        } else if let Some(index) = self.triangles.iter().flatten().find(|&&i| i as usize >= count)
        {
            format!("a triangle uses vertex {index}, but there are only {count}")
        } else if let Some(place) = self.vertices.iter().flatten().position(|x| !x.is_finite()) {
            format!("vertex {} is not finite", place / 3)
        } else {
            return Ok(());
        };
        Err(Cause::Unwritable(problem))
    }

    pub(super) fn corners(&self, triangle: &[u32; 3]) -> [[f64; 3]; 3] {
        triangle.map(|index| self.vertices[index as usize])
    }
}
