//! Triangle meshes, written as PLY, OBJ or STL.

use std::array::from_fn;
use std::io::Write;

use crate::{Cause, ply};

/// A mesh for [`Outputs::mesh`](crate::Outputs::mesh).
#[derive(Debug, Clone, Copy)]
#[must_use]
pub struct MeshData<'a> {
    pub(crate) vertices: &'a [[f64; 3]],
    pub(crate) triangles: &'a [[u32; 3]],
    pub(crate) stds: Option<&'a [f64]>,
    pub(crate) colours: Option<&'a [[u8; 3]]>,
}

impl<'a> MeshData<'a> {
    /// Positions in any unit, and indices into them, anticlockwise when seen from outside.
    pub fn new(vertices: &'a [[f64; 3]], triangles: &'a [[u32; 3]]) -> Self {
        Self { vertices, triangles, stds: None, colours: None }
    }

    /// A standard deviation for each vertex. Only PLY stores it.
    pub fn stds(self, stds: &'a [f64]) -> Self {
        Self { stds: Some(stds), ..self }
    }

    /// Red, green and blue for each vertex. Only PLY stores them.
    pub fn colours(self, colours: &'a [[u8; 3]]) -> Self {
        Self { colours: Some(colours), ..self }
    }

    pub(crate) fn encode(&self, sink: &mut impl Write, extension: &str) -> Result<(), Cause> {
        self.check()?;
        match extension {
            "ply" => ply::encode(sink, self),
            "obj" => self.encode_obj(sink),
            "stl" => self.encode_stl(sink),
            _ => Err(Cause::Extension { supported: ".ply, .obj or .stl" }),
        }
    }

    fn check(&self) -> Result<(), Cause> {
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

    fn encode_obj(&self, sink: &mut impl Write) -> Result<(), Cause> {
        for [x, y, z] in self.vertices {
            writeln!(sink, "v {x:?} {y:?} {z:?}")?;
        }
        for triangle in self.triangles {
            let [a, b, c] = triangle.map(|index| u64::from(index) + 1);
            writeln!(sink, "f {a} {b} {c}")?;
        }
        Ok(())
    }

    fn encode_stl(&self, sink: &mut impl Write) -> Result<(), Cause> {
        if !self.survives_single_precision() {
            return Err(Cause::SinglePrecision);
        }
        let facets = self.triangles.iter().map(|triangle| {
            let corners = self.corners(triangle);
            stl_io::Triangle {
                normal: stl_io::Normal::new(single(unit_normal(corners))),
                vertices: corners.map(|corner| stl_io::Vertex::new(single(corner))),
            }
        });
        Ok(stl_io::write_stl(sink, facets)?)
    }

    /// STL joins triangles by their corners' positions alone, so rounding must merge none. Nor may
    /// it move one by a visible share of a typical side.
    fn survives_single_precision(&self) -> bool {
        const MAX_SHIFT_IN_SIDES: f64 = 0.01;
        let (mut perimeters, mut shift) = (0.0, 0.0_f64);
        for triangle in self.triangles {
            let [a, b, c] = self.corners(triangle);
            for (from, to) in [(a, b), (b, c), (c, a)] {
                if from != to && single(from) == single(to) {
                    return false;
                }
                perimeters += length(difference(to, from));
                shift = shift.max(length(difference(from, single(from).map(f64::from))));
            }
        }
        shift * (3 * self.triangles.len()) as f64 <= MAX_SHIFT_IN_SIDES * perimeters
    }

    fn corners(&self, triangle: &[u32; 3]) -> [[f64; 3]; 3] {
        triangle.map(|index| self.vertices[index as usize])
    }
}

fn single(vector: [f64; 3]) -> [f32; 3] {
    vector.map(|x| x as f32)
}

fn difference(a: [f64; 3], b: [f64; 3]) -> [f64; 3] {
    from_fn(|axis| a[axis] - b[axis])
}

fn length(vector: [f64; 3]) -> f64 {
    vector.iter().map(|x| x * x).sum::<f64>().sqrt()
}

/// Zero for a triangle without area.
fn unit_normal([a, b, c]: [[f64; 3]; 3]) -> [f64; 3] {
    let (u, v) = (difference(b, a), difference(c, a));
    let cross = from_fn(|i| u[(i + 1) % 3] * v[(i + 2) % 3] - u[(i + 2) % 3] * v[(i + 1) % 3]);
    let size = length(cross);
    if size > 0.0 { cross.map(|x| x / size) } else { [0.0; 3] }
}
