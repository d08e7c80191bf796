//! A surface that does not close by itself, and whose mesh keeps to its contacts.

use suffstat_info::{ModelError, Observer};
use suffstat_numeric::parallel;

use super::{Surface, coverage::Coverage};
use crate::{
    footprint::RING,
    level_set::{self, Cells, Field},
};

/// The cells along the domain's diagonal that show whether a surface closes.
const COARSE_CELLS: f64 = 120.0;
/// A closed surface that is covered over less than this share is a scan all the same.
const LEAST_COVERED: f64 = 0.2;
/// The mesh is followed this many reaches from the samples. A gap that closes so soon is bridged.
pub(super) const FOLLOWED: f64 = 2.5;

/// The field of a one-sided scan, known only near its contacts.
pub(super) struct Scan<'a> {
    surface: &'a Surface<3>,
    coverage: &'a Coverage<3>,
}

/// Whether a coarse mesh runs out of the domain, or lies mostly far from the `contacts`.
pub(super) fn is_scan(surface: &Surface<3>, observer: &Observer) -> Result<bool, ModelError> {
    // So few contacts have no spacing.
    if surface.samples().nth(RING - 1).is_none() {
        return Ok(false);
    }
    let cells = Cells::even(surface.domain, surface.domain.diagonal() / COARSE_CELLS);
    let coverage = surface.coverage();
    // Under a short length scale, each wall of a scene closes behind itself.
    if surface.free_space.has_rays() && !surface.is_exact() && coverage.is_open() {
        return Ok(true);
    }
    let mesh =
        level_set::mesh(&WithoutStds(surface), &cells, &surface.seeds(cells.size), observer)?;
    let vertices = mesh.vertices();
    let covered = parallel::filter(vertices, |&vertex| coverage.remoteness(vertex) <= 1.0).len();
    Ok(!vertices.is_empty() && !mesh.is_closed()
        || (covered as f64) < LEAST_COVERED * vertices.len() as f64)
}

impl<'a> Scan<'a> {
    pub(super) fn new(surface: &'a Surface<3>) -> Self {
        Self { surface, coverage: surface.coverage() }
    }
}

impl Field<3> for Scan<'_> {
    fn values(&self, points: &[[f64; 3]]) -> Vec<f64> {
        let value = |&point: &[f64; 3]| match self.coverage.remoteness(point) <= FOLLOWED {
            true => self.surface.value(point),
            false => f64::NAN,
        };
        parallel::map(points, value)
    }

    fn stds(&self, points: &[[f64; 3]]) -> Vec<f64> {
        self.surface.stds(points)
    }

    fn moves_vertices(&self) -> bool {
        self.surface.moves_vertices()
    }

    fn place(&self, vertices: &mut [[f64; 3]], links: &[[u32; 2]]) {
        self.surface.place(vertices, links);
    }

    fn seen(&self, points: &[[f64; 3]]) -> Option<Vec<bool>> {
        Some(parallel::map(points, |&point| self.coverage.remoteness(point) <= 1.0))
    }
}

/// For a mesh whose shape is all that matters.
struct WithoutStds<'a>(&'a Surface<3>);

impl Field<3> for WithoutStds<'_> {
    fn values(&self, points: &[[f64; 3]]) -> Vec<f64> {
        self.0.values(points)
    }

    fn stds(&self, points: &[[f64; 3]]) -> Vec<f64> {
        vec![f64::NAN; points.len()]
    }
}
