//! A surface's contours or mesh.

use suffstat_info::Observer;
use suffstat_numeric::parallel;

use super::{
    Form, Surface,
    resolution::Resolution,
    scan::{FOLLOWED, Scan, is_scan},
};
use crate::{
    Contour, Error, Mesh,
    level_set::{self, Cells, Field},
};

impl<const D: usize> Surface<D> {
    /// Runs `trace` on the field and the seeds that suit these cells: `field`, unless this is a wall.
    pub(super) fn traced<T>(
        &self,
        field: &dyn Field<D>,
        cells: &Cells<D>,
        trace: impl FnOnce(&dyn Field<D>, &[[f64; D]]) -> T,
    ) -> T {
        if let Some(wall) = self.structure.as_ref().and_then(|structure| structure.wall()) {
            let thickened = wall.traced(cells.size);
            return trace(&thickened, &thickened.seeds());
        }
        trace(field, &self.seeds(cells.finest()))
    }

    /// Whether the level set may be a guess far from the samples. Measured values lie off theirs and
    /// vouch for it from afar, and a wall ends at its rim.
    pub(super) fn may_stray(&self) -> bool {
        self.is_of_contacts() && !matches!(self.form(), Form::Wall { .. })
    }

    /// Whether each point is within the kernel's domain.
    fn defined_at(&self, points: &[[f64; D]]) -> Vec<bool> {
        points.iter().map(|&point| self.check(point, 0).is_ok()).collect()
    }
}

impl Surface<2> {
    /// The curve, as ordered contours with a std at each point.
    ///
    /// An outline that the contacts mostly enclose stays closed. Walls, and anything else seen from one
    /// side, end about a spacing beyond their contacts.
    ///
    /// `resolution` is the number of cells along the data's longest side. By default it follows the
    /// spacing of the points, and thin parts get finer cells.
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
        self.seen_contours(Resolution::of(resolution, false), observer)
    }

    /// Like [`contours_with`](Self::contours_with), with nothing left out of a curve that passes near a sample.
    ///
    /// # Errors
    /// A resolution out of range, or a stop by the observer.
    pub fn whole_contours_with(
        &self,
        resolution: Option<usize>,
        observer: &Observer,
    ) -> Result<Vec<Contour>, Error> {
        self.all_contours(Resolution::of(resolution, false), observer)
    }

    fn all_contours(
        &self,
        resolution: Resolution,
        observer: &Observer,
    ) -> Result<Vec<Contour>, Error> {
        let cells = self.cells(resolution)?;
        let contours = self.traced(self, &cells, |field, seeds| {
            level_set::contours(field, &cells, seeds, observer)
        })?;
        Ok(contours
            .iter()
            .flat_map(|contour| contour.masked(&self.defined_at(contour.points())))
            .collect())
    }

    pub(super) fn seen_contours(
        &self,
        resolution: Resolution,
        observer: &Observer,
    ) -> Result<Vec<Contour>, Error> {
        let all = self.all_contours(resolution, observer)?;
        if !self.may_stray() {
            return Ok(all);
        }
        let coverage = self.coverage();
        let seen_parts = |contour: &Contour| {
            if contour.is_closed() && !coverage.is_open() {
                return vec![contour.clone()];
            }
            let remoteness = parallel::map(contour.points(), |&point| coverage.remoteness(point));
            let (mut keep, last) = (Vec::new(), remoteness.len());
            for run in remoteness.chunk_by(|a, b| (*a <= 1.0) == (*b <= 1.0)) {
                let is_inner =
                    contour.is_closed() || !keep.is_empty() && keep.len() + run.len() < last;
                let is_bridged = is_inner && run.iter().all(|&remoteness| remoteness <= FOLLOWED);
                keep.resize(keep.len() + run.len(), run[0] <= 1.0 || is_bridged);
            }
            contour.masked(&keep)
        };
        let seen: Vec<_> = all.iter().flat_map(seen_parts).collect();
        // A lone contact has no spacing.
        Ok(if seen.is_empty() { all } else { seen })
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
        self.seen_mesh(|zooms| Resolution::of(resolution, zooms), observer)
    }

    /// `resolution` is told whether the surface is a scan.
    pub(super) fn seen_mesh(
        &self,
        resolution: impl Fn(bool) -> Resolution,
        observer: &Observer,
    ) -> Result<Mesh, Error> {
        if self.may_stray() && is_scan(self, observer)? {
            let mesh = self.mesh_of(&Scan::new(self), resolution(true), observer)?;
            // The repeats of one contact have no spacing.
            if !mesh.vertices().is_empty() {
                return Ok(mesh);
            }
        }
        self.mesh_of(self, resolution(false), observer)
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
        self.mesh_of(self, Resolution::of(resolution, false), observer)
    }

    fn mesh_of(
        &self,
        field: &dyn Field<3>,
        resolution: Resolution,
        observer: &Observer,
    ) -> Result<Mesh, Error> {
        let cells = self.cells(resolution)?;
        let mesh = self.traced(field, &cells, |field, seeds| {
            level_set::mesh(field, &cells, seeds, observer)
        })?;
        let defined = self.defined_at(mesh.vertices());
        Ok(if defined.contains(&false) { mesh.masked(&defined) } else { mesh })
    }
}
