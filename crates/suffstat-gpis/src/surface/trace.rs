//! A surface's contours or mesh.

use suffstat_info::Observer;

use super::{
    Surface,
    coverage::bulk,
    scan::{Scan, is_scan},
};
use crate::{
    Contour, Error, Mesh,
    level_set::{self, Cells, Field},
    median::median,
    neighbours::Neighbours,
    vector::{Bounds, squared_distance},
};

/// The cells that span the distance from a point to its nearest neighbour, by default.
const CELLS_PER_GAP: f64 = 1.6;
/// How much finer the default cells may become because the bulk of a scan is smaller than its extent.
const MAX_ZOOM: f64 = 4.0;

impl<const D: usize> Surface<D> {
    /// The finest resolution that may be asked for.
    pub const MAX_RESOLUTION: usize = if D == 2 { 100_000 } else { 2048 };

    /// Whether each point is within the kernel's domain.
    fn defined_at(&self, points: &[[f64; D]]) -> Vec<bool> {
        points.iter().map(|&point| self.check(point, 0).is_ok()).collect()
    }

    fn sample_points(&self) -> Vec<[f64; D]> {
        self.samples().map(|site| site.point).collect()
    }

    /// `zoom` multiplies the finest resolution that the default may take.
    fn cells(
        &self,
        points: &[[f64; D]],
        resolution: Option<usize>,
        zoom: f64,
    ) -> Result<Cells<D>, Error> {
        // The surface of a few close contacts can reach far beyond them.
        let side = Bounds::around(points.iter().copied())
            .map_or(0.0, longest)
            .max(0.4 * longest(self.domain));
        let resolution = match resolution {
            Some(cells) if (2..=Self::MAX_RESOLUTION).contains(&cells) => cells as f64,
            Some(cells) => {
                return Err(Error::BadParameter {
                    name: "the resolution",
                    range: "from 2 to 2,048 (100,000 in 2-D)",
                    value: cells as f64,
                });
            }
            None => {
                let [least, most] = if D == 2 { [400.0, 4000.0] } else { [64.0, 256.0] };
                typical_gap(points).map_or(least, |gap| {
                    (CELLS_PER_GAP * side / gap).round().clamp(least, zoom * most)
                })
            }
        };
        Ok(Cells { bounds: self.domain, size: side / resolution })
    }
}

fn longest<const D: usize>(bounds: Bounds<D>) -> f64 {
    bounds.sides()[bounds.longest_axis()]
}

/// The median distance from a point to its nearest neighbour.
fn typical_gap<const D: usize>(points: &[[f64; D]]) -> Option<f64> {
    // So many points ask for the finest default anyway.
    let points = &points.iter().step_by(points.len() / 100_000 + 1).copied().collect::<Vec<_>>();
    let neighbours = Neighbours::new(points);
    let sample = points.iter().step_by(points.len() / 1000 + 1);
    let gap = |&point| {
        neighbours
            .k_nearest(point, 2)
            .last()
            .map(|other| squared_distance(point, points[other.index]).sqrt())
    };
    Some(median(sample.filter_map(gap).filter(|&gap| gap > 0.0))).filter(|&gap| gap > 0.0)
}

impl Surface<2> {
    /// The curve, as ordered contours with a std at each point.
    ///
    /// `resolution` is the number of cells along the data's longest side; by default it follows the
    /// spacing of the points. Only the parts that pass near a sample are traced.
    ///
    /// # Errors
    /// A resolution out of range.
    pub fn contours(&self, resolution: Option<usize>) -> Result<Vec<Contour>, Error> {
        self.contours_with(resolution, &Observer::default())
    }

    /// [`contours`](Self::contours), watched by an observer.
    ///
    /// # Errors
    /// A resolution out of range, or a stop by the observer.
    pub fn contours_with(
        &self,
        resolution: Option<usize>,
        observer: &Observer,
    ) -> Result<Vec<Contour>, Error> {
        let cells = self.cells(&self.sample_points(), resolution, 1.0)?;
        let contours = level_set::contours(self, &cells, &self.seeds(cells.size), observer)?;
        Ok(contours
            .iter()
            .flat_map(|contour| contour.masked(&self.defined_at(contour.points())))
            .collect())
    }
}

impl Surface<3> {
    /// The surface, as a welded mesh wound outward, with a std at each vertex.
    ///
    /// A closed object stays closed, and the holes among its contacts are bridged. A surface that does
    /// not close, or of which less than a fifth lies among the contacts, is a one-sided scan: its mesh
    /// ends about a spacing beyond them.
    ///
    /// `resolution` is as for [`contours`](Surface::contours).
    ///
    /// # Errors
    /// A resolution out of range.
    pub fn mesh(&self, resolution: Option<usize>) -> Result<Mesh, Error> {
        self.mesh_with(resolution, &Observer::default())
    }

    /// [`mesh`](Self::mesh), watched by an observer.
    ///
    /// # Errors
    /// A resolution out of range, or a stop by the observer.
    pub fn mesh_with(&self, resolution: Option<usize>, observer: &Observer) -> Result<Mesh, Error> {
        let points = self.sample_points();
        // Measured values lie off their level set, and vouch for it from afar.
        if self.samples().all(|site| site.value == 0.0) && is_scan(self, observer)? {
            let boxes = Bounds::around(points.iter().copied()).zip(bulk(&points));
            let zoom =
                boxes.map_or(1.0, |(all, bulk)| (longest(all) / longest(bulk)).min(MAX_ZOOM));
            let cells = self.cells(&points, resolution, zoom)?;
            return self.mesh_of(&Scan::new(self), &cells, observer);
        }
        self.mesh_of(self, &self.cells(&points, resolution, 1.0)?, observer)
    }

    /// Like [`mesh`](Self::mesh), with nothing left out. It is a manifold, open only where it leaves the
    /// data's bounding box by 0.3 of its diagonal.
    ///
    /// # Errors
    /// A resolution out of range.
    pub fn whole_mesh(&self, resolution: Option<usize>) -> Result<Mesh, Error> {
        self.whole_mesh_with(resolution, &Observer::default())
    }

    /// [`whole_mesh`](Self::whole_mesh), watched by an observer.
    ///
    /// # Errors
    /// A resolution out of range, or a stop by the observer.
    pub fn whole_mesh_with(
        &self,
        resolution: Option<usize>,
        observer: &Observer,
    ) -> Result<Mesh, Error> {
        self.mesh_of(self, &self.cells(&self.sample_points(), resolution, 1.0)?, observer)
    }

    fn mesh_of(
        &self,
        field: &dyn Field<3>,
        cells: &Cells<3>,
        observer: &Observer,
    ) -> Result<Mesh, Error> {
        let mesh = level_set::mesh(field, cells, &self.seeds(cells.size), observer)?;
        let defined = self.defined_at(mesh.vertices());
        Ok(if defined.contains(&false) { mesh.masked(&defined) } else { mesh })
    }
}
