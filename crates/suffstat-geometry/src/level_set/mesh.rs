//! Level sets in space.

use std::array::from_fn;

use suffstat_info::{ModelError, Observer};
use suffstat_numeric::parallel;

use super::{
    cube,
    lattice::{Cells, Lattice},
    sharpen::settle_vertices,
    specks, unseen, wavefront,
};
use crate::{coverage::Coverage, field::ImplicitField};

/// A level set as triangles that share their vertices, with the uncertainty at each vertex.
///
/// Until it is trimmed, it is a manifold that is open only at the edge of the region searched.
/// Vertices are interpolated linearly in a lattice, and kept a thousandth of a cell from its
/// corners so that no two coincide. Closed specks of up to three cells are left out when another
/// piece is eight times as long.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Mesh {
    vertices: Vec<[f64; 3]>,
    triangles: Vec<[u32; 3]>,
    stds: Vec<f64>,
}

impl Mesh {
    /// The vertices, in the data's units. Each belongs to a triangle.
    pub fn vertices(&self) -> &[[f64; 3]] {
        &self.vertices
    }

    /// Indices into the vertices, anticlockwise when seen from outside.
    pub fn triangles(&self) -> &[[u32; 3]] {
        &self.triangles
    }

    /// The field's standard deviation at each vertex, in the field's units.
    pub fn stds(&self) -> &[f64] {
        &self.stds
    }

    /// Whether there are triangles, and they enclose a volume: no edge has only one.
    pub fn is_closed(&self) -> bool {
        !self.triangles.is_empty()
            && !unseen::on_rim(self.vertices.len(), &self.triangles).contains(&true)
    }

    /// The triangles whose three standard deviations are all at most `max_std`. What remains may
    /// have holes, and parts that meet at a single vertex.
    #[must_use]
    pub fn trimmed(&self, max_std: f64) -> Self {
        self.masked(&self.stds.iter().map(|&std| std <= max_std).collect::<Vec<_>>())
    }

    /// The triangles whose vertices all pass; `keep` has one entry for each vertex.
    pub(super) fn masked(&self, keep: &[bool]) -> Self {
        let mut triangles = self.triangles.clone();
        let old = compact(&mut triangles, keep);
        Self {
            vertices: old.iter().map(|&vertex| self.vertices[vertex]).collect(),
            stds: old.iter().map(|&vertex| self.stds[vertex]).collect(),
            triangles,
        }
    }
}

/// Drops the triangles that have a failing vertex, and numbers the rest's vertices in order of
/// use. Returns their old numbers.
fn compact(triangles: &mut Vec<[u32; 3]>, keep: &[bool]) -> Vec<usize> {
    triangles.retain(|triangle| triangle.iter().all(|&vertex| keep[vertex as usize]));
    let (mut new, mut old) = (vec![None; keep.len()], Vec::new());
    for vertex in triangles.as_flattened_mut() {
        *vertex = *new[*vertex as usize].get_or_insert_with(|| {
            old.push(*vertex as usize);
            old.len() as u32 - 1
        });
    }
    old
}

/// The pieces of the zero level set that pass within about a cell of a seed. With a coverage to keep
/// `among`, what lies beyond it is left out, but for holes.
pub(super) fn mesh(
    field: &dyn ImplicitField<3>,
    cells: &Cells<3>,
    seeds: &[[f64; 3]],
    among: Option<&Coverage<3>>,
    stds: impl FnOnce(&[[f64; 3]]) -> Result<Vec<f64>, ModelError>,
    observer: &Observer,
) -> Result<Mesh, ModelError> {
    let lattice = Lattice::new(cells);
    let (crossed, mut crossings) = wavefront::follow(field, &lattice, seeds, observer)?;
    if crossed.is_empty() {
        return Ok(Mesh::default());
    }
    let (mut triangles, mut ring) = (Vec::with_capacity(2 * crossed.len()), Vec::new());
    for cell in &crossed {
        for polygon in cube::polygons(&crossings.values(cell)).iter() {
            ring.clear();
            ring.extend(polygon.edges.iter().map(|&edge| crossings.vertex(cell, edge)));
            if polygon.needs_centre {
                let centre = centroid(&crossings.places, &ring);
                ring.push(ring[0]);
                ring.insert(0, crossings.places.len() as u32);
                crossings.places.push(centre);
            }
            triangles.extend(ring[1..].windows(2).map(|side| [ring[0], side[0], side[1]]));
        }
    }
    let places = crossings.places;
    let links = triangles.iter().flat_map(|&[a, b, c]| [[a, b], [a, c]]);
    let keep = specks::worth_keeping(&lattice, &places, links);
    let kept = compact(&mut triangles, &keep);
    let mut vertices: Vec<_> =
        kept.into_iter().map(|vertex| lattice.point(places[vertex])).collect();
    let seen = among.map(|among| parallel::map(&vertices, |&vertex| among.covers(vertex)));
    if let Some(seen) = seen.filter(|seen| seen.contains(&false)) {
        let keep = unseen::seen_or_in_hole(&seen, &triangles);
        vertices =
            compact(&mut triangles, &keep).into_iter().map(|vertex| vertices[vertex]).collect();
    }
    let sides = triangles.iter().flat_map(|&[a, b, c]| [[a, b], [b, c], [c, a]]);
    settle_vertices(field, &mut vertices, sides.filter(|[a, b]| a < b));
    Ok(Mesh { stds: stds(&vertices)?, vertices, triangles })
}

fn centroid(places: &[[f64; 3]], ring: &[u32]) -> [f64; 3] {
    let sum = |axis: usize| ring.iter().map(|&vertex| places[vertex as usize][axis]).sum::<f64>();
    from_fn(|axis| sum(axis) / ring.len() as f64)
}
