//! The binary STL format.

use std::array::from_fn;
use std::io::Write;

use super::data::MeshData;
use crate::Cause;

pub(super) fn encode(sink: &mut impl Write, mesh: &MeshData) -> Result<(), Cause> {
    if !survives_single_precision(mesh) {
        return Err(Cause::SinglePrecision);
    }
    let facets = mesh.triangles.iter().map(|triangle| {
        let corners = mesh.corners(triangle);
        stl_io::Triangle {
            normal: stl_io::Normal::new(single(unit_normal(corners))),
            vertices: corners.map(|corner| stl_io::Vertex::new(single(corner))),
        }
    });
    Ok(stl_io::write_stl(sink, facets)?)
}

/// STL joins triangles by their corners' positions alone, so rounding must merge none. Nor may
/// it move one by a visible share of a typical side.
fn survives_single_precision(mesh: &MeshData) -> bool {
    const MAX_SHIFT_IN_SIDES: f64 = 0.01;
    let (mut perimeters, mut shift) = (0.0, 0.0_f64);
    for triangle in mesh.triangles {
        let [a, b, c] = mesh.corners(triangle);
        for (from, to) in [(a, b), (b, c), (c, a)] {
            if from != to && single(from) == single(to) {
                return false;
            }
            perimeters += length(difference(to, from));
            shift = shift.max(length(difference(from, single(from).map(f64::from))));
        }
    }
    shift * (3 * mesh.triangles.len()) as f64 <= MAX_SHIFT_IN_SIDES * perimeters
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
