//! A traced surface: contours in the plane, or a mesh in space.

use std::path::Path;

use suffstat::gpis::{Contact, Contour, Mesh, geometry::vector::distance};
use suffstat_io::MeshData;
use suffstat_plot::std_colours;

use super::points::vectors;
use crate::{
    array::Columns,
    error::{Error, usage},
    files::{Files, extension},
    report::{count, figure},
};

/// A traced surface, with a standard deviation at each vertex.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Shape {
    /// Of 2-D points.
    Contours(Vec<Contour>),
    /// Of 3-D points.
    Mesh(Mesh),
}

impl Shape {
    /// The extensions of a mesh, and then those of contours.
    pub const EXTENSIONS: &[&str] = &["ply", "obj", "stl", "csv", "svg"];

    /// Checks, before any work is done, that a shape of this dimension can be saved as `path`.
    ///
    /// # Errors
    /// The extension is not one of that dimension's.
    pub fn check_path(dimension: usize, path: &Path) -> Result<(), Error> {
        let (of_mesh, of_contours) = Self::EXTENSIONS.split_at(3);
        let allowed = if dimension == 2 { of_contours } else { of_mesh };
        if allowed.contains(&&*extension(path)) {
            return Ok(());
        }
        let allowed = allowed.join(" or .");
        Err(usage![format!("the points are {dimension}-D, so the output must be .{allowed}")]
            .at(path.display()))
    }

    /// Saves a mesh as `.ply`, `.obj` or `.stl`, or contours as `.csv`.
    ///
    /// # Errors
    /// Another extension, or a file that cannot be made.
    pub fn save(&self, files: &mut Files, path: &Path) -> Result<(), Error> {
        match self {
            Self::Contours(contours) => {
                let numbered = contours.iter().enumerate();
                let points: Vec<_> = contours.iter().flat_map(Contour::points).copied().collect();
                let mut columns = Columns::default();
                columns.push(
                    "contour",
                    numbered
                        .flat_map(|(number, contour)| vec![number as f64; contour.stds().len()]),
                );
                columns.push_vectors("", 2, points.as_flattened());
                columns.push("std", self.stds());
                files.table(path, &columns)
            }
            Self::Mesh(mesh) => {
                Self::check_path(3, path)?;
                let (stds, colours) = (Some(mesh.stds()), &std_colours(mesh.stds()));
                let bare = MeshData::new(mesh.vertices(), mesh.triangles());
                Ok(files.outputs.mesh(path, MeshData { stds, colours: Some(colours), ..bare })?)
            }
        }
    }

    /// One for each vertex.
    pub(super) fn stds(&self) -> Vec<f64> {
        match self {
            Self::Contours(contours) => contours.iter().flat_map(Contour::stds).copied().collect(),
            Self::Mesh(mesh) => mesh.stds().to_vec(),
        }
    }

    /// Roughly, the share of the contacts that lie more than a few cells and `slack` from every vertex.
    pub(super) fn share_missed<const D: usize>(&self, contacts: &[Contact<D>], slack: f64) -> f64 {
        const PROBES: usize = 200;
        let (flat, sides): (Vec<f64>, Vec<[usize; 2]>) = match self {
            Self::Contours(contours) => (
                contours.iter().flat_map(Contour::points).flatten().copied().collect(),
                (1..contours.first().map_or(0, |first| first.points().len()))
                    .map(|end| [end - 1, end])
                    .collect(),
            ),
            Self::Mesh(mesh) => (
                mesh.vertices().as_flattened().to_vec(),
                mesh.triangles()
                    .iter()
                    .step_by(7)
                    .map(|&[a, b, _]| [a as usize, b as usize])
                    .collect(),
            ),
        };
        let vertices = vectors::<D>(&flat);
        let cell =
            sides.iter().map(|&[a, b]| distance(vertices[a], vertices[b])).fold(0.0, f64::max);
        // Of a large mesh, one vertex in so many is enough, as they lie its root times as far apart.
        let stride = vertices.len() / 20_000 + 1;
        let limit = 2.0 * cell * (stride as f64).sqrt() + slack;
        let probes = contacts.iter().step_by(contacts.len() / PROBES + 1);
        let is_missed = |contact: &&Contact<D>| {
            vertices.iter().step_by(stride).all(|&vertex| distance(vertex, contact.point) > limit)
        };
        probes.clone().filter(is_missed).count() as f64 / probes.count().max(1) as f64
    }

    pub(super) fn describe(&self) -> String {
        let size = match self {
            Self::Contours(contours) => {
                let closed = contours.iter().filter(|contour| contour.is_closed()).count();
                format!("{closed} closed and {} open contours", contours.len() - closed)
            }
            Self::Mesh(mesh) => format!(
                "{}, {} vertices and {} triangles",
                if mesh.is_closed() { "closed" } else { "open" },
                count(mesh.vertices().len()),
                count(mesh.triangles().len()),
            ),
        };
        match [f64::min, f64::max].map(|pick| self.stds().into_iter().reduce(pick)) {
            [Some(least), Some(most)] => {
                format!("{size}, std from {} to {}", figure(least), figure(most))
            }
            _ => size,
        }
    }
}
