//! The vertices of a Wavefront OBJ file, whether or not a face uses them, and its faces.

use std::path::Path;

use super::{MeshFile, note_open_end, number, reserve};
use crate::{Cause, Error, Table, source::read_text};

const FORMAT: &str = "OBJ";
const NAMES: [&str; 6] = ["x", "y", "z", "nx", "ny", "nz"];

pub(crate) fn read(path: &Path) -> Result<MeshFile, Error> {
    let text = read_text(path, None).map_err(|cause| cause.in_file(path))?;
    let (mut object, mut words) = (Object::default(), Vec::new());
    // The empty line ends a statement that the last line continues.
    for (index, line) in text.lines().chain([""]).enumerate() {
        let line = line.split('#').next().unwrap_or_default().trim_end();
        words.extend(line.trim_end_matches('\\').split_ascii_whitespace());
        if !line.ends_with('\\') {
            object.add(&words).map_err(|cause| cause.at_line(path, index + 1))?;
            words.clear();
        }
    }
    let normals = object.vertex_normals().map_err(|cause| cause.in_file(path))?;
    let names = &NAMES[..if normals.is_some() { 6 } else { 3 }];
    let mut values = reserve(object.vertices.len(), names.len()).map_err(|c| c.in_file(path))?;
    for (index, vertex) in object.vertices.iter().enumerate() {
        values.extend(vertex);
        values.extend(normals.iter().flat_map(|normals| normals[index].unwrap_or_default()));
    }
    let unused = (normals.is_none() && !object.normals.is_empty())
        .then(|| "the vn lines do not give each vertex one normal, and were left out".into());
    let notes = unused.into_iter().chain(note_open_end(text.as_bytes()));
    let table = Table::named(path, names.iter().map(|&name| name.into()).collect(), values, notes);
    Ok(MeshFile { table, faces: object.faces })
}

#[derive(Default)]
struct Object {
    vertices: Vec<[f64; 3]>,
    normals: Vec<[f64; 3]>,
    corners: Vec<Corner>,
    faces: Vec<Vec<usize>>,
}

/// Indices from 0, not yet checked against the number of vertices and normals.
struct Corner {
    vertex: usize,
    normal: Option<usize>,
}

impl Object {
    fn add(&mut self, statement: &[&str]) -> Result<(), Cause> {
        match statement {
            // A weight or a colour may follow the coordinates.
            ["v", x, y, z, ..] => {
                self.vertices.push([number(x, "x")?, number(y, "y")?, number(z, "z")?]);
            }
            ["vn", x, y, z, ..] => {
                self.normals.push([number(x, "nx")?, number(y, "ny")?, number(z, "nz")?]);
            }
            [keyword @ ("v" | "vn" | "f"), rest @ ..] if rest.len() < 3 => {
                let detail = format_args!("{keyword} has {} of its 3 numbers", rest.len());
                return Err(Cause::malformed(FORMAT, detail));
            }
            [keyword @ ("f" | "p"), corners @ ..] => {
                let first = self.corners.len();
                for corner in corners {
                    let mut parts = corner.split('/');
                    let vertex = index(parts.next().unwrap_or_default(), self.vertices.len())?;
                    let normal = parts.nth(1).filter(|part| !part.is_empty());
                    let normal = normal.map(|part| index(part, self.normals.len())).transpose()?;
                    self.corners.push(Corner { vertex, normal });
                }
                if *keyword == "f" {
                    self.faces
                        .push(self.corners[first..].iter().map(|corner| corner.vertex).collect());
                }
            }
            _ => {}
        }
        Ok(())
    }

    /// Normals belong to the corners of faces, so a vertex has one only if its corners agree.
    /// Clouds have no faces, and list their normals in the order of their vertices.
    fn vertex_normals(&self) -> Result<Option<Vec<Option<[f64; 3]>>>, Cause> {
        let absent = |what: &str, index: usize| {
            let detail = format_args!("a face uses {what} {}, which is not in the file", index + 1);
            Cause::malformed(FORMAT, detail)
        };
        let mut assigned = vec![None; self.vertices.len()];
        let (mut agree, mut in_order) = (true, self.normals.len() == self.vertices.len());
        for &Corner { vertex, normal } in &self.corners {
            let slot = assigned.get_mut(vertex).ok_or_else(|| absent("vertex", vertex))?;
            let Some(normal) = normal else { continue };
            let direction = *self.normals.get(normal).ok_or_else(|| absent("normal", normal))?;
            agree &= slot.replace(direction).is_none_or(|earlier| earlier == direction);
            in_order &= normal == vertex;
        }
        Ok(match in_order {
            true => Some(self.normals.iter().copied().map(Some).collect()),
            false => (agree && assigned.iter().any(Option::is_some)).then_some(assigned),
        })
    }
}

/// The file counts from 1, or backwards from the `count` items so far.
fn index(text: &str, count: usize) -> Result<usize, Cause> {
    let index = text.parse::<isize>().ok().and_then(|index| match index {
        ..0 => count.checked_add_signed(index),
        _ => index.unsigned_abs().checked_sub(1),
    });
    index.ok_or_else(|| Cause::malformed(FORMAT, format_args!("a face has the index {text:?}")))
}
