//! The faces of a mesh, as triangles.

use std::path::Path;

use crate::{
    Cause, Error,
    cloud::{MeshFile, obj, ply, stl},
    source::extension,
};

/// A mesh that was read.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Faces {
    /// In the file's own units.
    pub vertices: Vec<[f64; 3]>,
    /// Indices into them, wound as in the file. A cloud has none.
    pub triangles: Vec<[u32; 3]>,
}

/// Reads a `ply`, `obj` or `stl` file with its faces. Those of more than three corners are cut into triangles.
///
/// # Errors
/// If the file is unreadable, damaged or over a size limit, or a face uses a vertex that it lacks.
pub fn read_faces(path: impl AsRef<Path>) -> Result<Faces, Error> {
    let path = path.as_ref();
    let MeshFile { table, faces } = match extension(path).as_str() {
        "ply" => ply::read(path)?,
        "obj" => obj::read(path)?,
        "stl" => stl::read(path)?,
        _ => return Err(Cause::Extension { supported: ".ply, .obj or .stl" }.in_file(path)),
    };
    let [x, y, z] = ["x", "y", "z"].map(|axis| table.numbers(table.column(axis)?));
    let vertices: Vec<_> = x?.into_iter().zip(y?).zip(z?).map(|((x, y), z)| [x, y, z]).collect();
    if let Some(index) = faces.iter().flatten().find(|&&index| index >= vertices.len()) {
        let detail = format_args!("a face uses vertex {index}, but there are {}", vertices.len());
        return Err(Cause::malformed("mesh", detail).in_file(path));
    }
    let triangles = faces.into_iter().flat_map(|face| ears(face, &vertices)).collect();
    Ok(Faces { vertices, triangles })
}

/// Cuts off corners that hold no other, so that a face with a notch keeps it.
fn ears(mut face: Vec<usize>, vertices: &[[f64; 3]]) -> Vec<[u32; 3]> {
    // Twice the area of a triangle's shadow along an axis.
    let shadow = |axis: usize, corners: [usize; 3]| {
        let ([a, b, c], [u, v]) = (corners.map(|i| vertices[i]), [(axis + 1) % 3, (axis + 2) % 3]);
        (b[u] - a[u]) * (c[v] - a[v]) - (b[v] - a[v]) * (c[u] - a[u])
    };
    let whole =
        |axis| face.windows(2).map(|edge| shadow(axis, [face[0], edge[0], edge[1]])).sum::<f64>();
    let areas = [0, 1, 2].map(whole);
    let axis = (0..3).max_by_key(|&axis| areas[axis].abs().to_bits()).unwrap_or(0);
    let turn = |corners| shadow(axis, corners) * areas[axis].signum();
    let mut triangles = Vec::new();
    while face.len() >= 3 {
        let corner = |i: usize| [i, i + 1, i + 2].map(|i| face[i % face.len()]);
        let is_ear = |&i: &usize| {
            let own @ [a, b, c] = corner(i);
            let is_held = |&p: &usize| {
                !own.contains(&p)
                    && [[a, b, p], [b, c, p], [c, a, p]].into_iter().all(|side| turn(side) >= 0.0)
            };
            turn(own) > 0.0 && !face.iter().any(is_held)
        };
        let ear = (0..face.len()).find(is_ear).unwrap_or(0);
        triangles.push(corner(ear).map(|index| index as u32));
        face.remove((ear + 1) % face.len());
    }
    triangles
}
