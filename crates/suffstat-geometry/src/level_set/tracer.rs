//! Tracing the surface that some samples show: its contours, its mesh or its surfels.

use std::sync::Arc;

use suffstat_info::{ModelError, Observer};
use suffstat_numeric::parallel;

use super::{
    contour::{Contour, contours},
    lattice::Cells,
    mesh::{Mesh, mesh},
    points::{LoosePoints, loose_points},
    resolution::{Resolution, Sampled},
    surfel_tree::SurfelTree,
};
use crate::coverage::thinned;
use crate::tuning::{CELLS_ACROSS, CLOSING_CELLS, FOOTPRINT, LEAST_COVERED, WIDEST_GAP};
use crate::{Bounds, Coverage, ImplicitField, Jet, OrientedPoint, project};

/// The points whose stds are found between two reports to an observer.
const STD_BATCH: usize = 1 << 16;

/// Gives the standard deviation of the field at each of some points.
type Stds<'a, const D: usize> = &'a dyn Fn(&[[f64; D]]) -> Vec<f64>;

/// What becomes of the surface that lies far from the samples, and so is a guess.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Trim {
    /// It is kept.
    Never,
    /// It is left out if the surface is [one-sided](Tracer::is_one_sided).
    IfOneSided,
    /// It is left out.
    Always,
}

/// A field, and what is known of the samples that it was fitted to.
pub struct Tracer<'a, const D: usize> {
    /// The field.
    pub field: &'a dyn ImplicitField<D>,
    /// Where it is traced.
    pub domain: Bounds<D>,
    /// Where in that it has a meaning.
    pub is_defined: Arc<dyn Fn([f64; D]) -> bool + Send + Sync>,
    /// The samples.
    pub samples: Vec<OrientedPoint<D>>,
    /// Of those samples.
    pub coverage: Arc<Coverage<D>>,
    /// No part thinner than twice this is real.
    pub noise_std: f64,
}

/// A field that has values only near the samples.
struct Confined<'a, const D: usize> {
    field: &'a dyn ImplicitField<D>,
    coverage: &'a Coverage<D>,
}

impl<const D: usize> ImplicitField<D> for Confined<'_, D> {
    fn jet(&self, point: [f64; D]) -> Jet<D> {
        self.field.jet(point)
    }

    fn value(&self, point: [f64; D]) -> f64 {
        if self.coverage.remoteness(point) <= WIDEST_GAP {
            self.field.value(point)
        } else {
            f64::NAN
        }
    }

    fn has_creases(&self) -> bool {
        self.field.has_creases()
    }

    fn restored(&self, point: [f64; D]) -> [f64; D] {
        self.field.restored(point)
    }
}

impl<const D: usize> Tracer<'_, D> {
    fn cells(&self, resolution: Resolution) -> Cells<D> {
        let Self { field, domain, noise_std, .. } = *self;
        Sampled { field, domain, samples: &self.samples, noise_std, area: self.coverage.area() }
            .cells(resolution)
    }

    /// A sample for each way that the surface faces in each voxel, so that no part is left without one,
    /// however few samples it has.
    fn landmarks(&self, voxel: f64) -> Vec<[f64; D]> {
        let facing = |one: &OrientedPoint<D>| {
            let normal = one.normal?;
            let axis = (0..D).max_by_key(|&axis| normal[axis].abs().to_bits())?;
            Some((axis, normal[axis] > 0.0))
        };
        thinned(&self.samples, voxel, facing).into_iter().map(|one| one.point).collect()
    }

    /// Runs `trace` on the field and the seeds that suit these cells.
    fn follow<T>(
        &self,
        cells: &Cells<D>,
        among: Option<&Coverage<D>>,
        trace: impl FnOnce(&dyn ImplicitField<D>, &[[f64; D]]) -> T,
    ) -> T {
        let thickened = self.field.thickened(cells.size);
        let field = thickened.as_deref().unwrap_or(self.field);
        // A noisy contact or a measured point lies off the level set. A last step of half a cell will do.
        let stride = 0.1 * self.domain.diagonal();
        let tolerance = (0.5 * cells.finest()).powi(2) / stride;
        let landmarks = self.landmarks(CELLS_ACROSS * cells.size);
        let feet = parallel::map(&landmarks, |&point| project(field, point, stride, tolerance));
        let seeds: Vec<_> = feet.into_iter().flatten().map(|foot| foot.point).collect();
        match among {
            Some(coverage) => trace(&Confined { field, coverage }, &seeds),
            None => trace(field, &seeds),
        }
    }

    fn defined_at(&self, points: &[[f64; D]]) -> Vec<bool> {
        points.iter().map(|&point| (self.is_defined)(point)).collect()
    }

    /// Whether the surface runs out of the domain, or lies mostly far from the samples.
    pub fn is_one_sided(&self) -> bool {
        // So few samples have no spacing.
        if self.samples.len() < FOOTPRINT {
            return false;
        }
        let cells = Cells::even(self.domain, self.domain.diagonal() / CLOSING_CELLS);
        let LoosePoints { points, is_open } =
            self.follow(&cells, None, |field, seeds| loose_points(field, &cells, seeds));
        let covered = parallel::filter(&points, |&point| self.coverage.covers(point)).len();
        is_open || (covered as f64) < LEAST_COVERED * points.len() as f64
    }

    /// The coverage to keep among, if the surface is to be trimmed.
    pub fn among(&self, trim: Trim) -> Option<&Coverage<D>> {
        let is_trimmed = trim == Trim::Always || trim == Trim::IfOneSided && self.is_one_sided();
        is_trimmed.then_some(&*self.coverage)
    }

    /// Surfels of all the surface that is kept, a few between each two samples.
    pub fn surfels(&self, trim: Trim) -> SurfelTree<D> {
        let (cells, among) = (self.cells(Resolution::Coarse), self.among(trim));
        let traced = self.follow(&cells, among, |field, seeds| {
            parallel::map(&loose_points(field, &cells, seeds).points, |&point| {
                field.restored(point)
            })
        });
        let (coverage, is_defined) =
            (among.map(|_| self.coverage.clone()), self.is_defined.clone());
        let is_supported = move |point| {
            is_defined(point) && coverage.as_ref().is_none_or(|among| among.covers(point))
        };
        let samples = self.landmarks(cells.size);
        SurfelTree::near(self.field, &cells, &traced, &samples, Arc::new(is_supported))
    }
}

impl Tracer<'_, 2> {
    /// The curves, in `resolution` cells along the samples' longest side. Unless `trim` is
    /// [`Never`](Trim::Never), each that does not outline a solid ends with the samples' coverage.
    ///
    /// # Errors
    /// A stop by the observer.
    pub fn contours(
        &self,
        resolution: Option<usize>,
        trim: Trim,
        stds: Stds<'_, 2>,
        observer: &Observer,
    ) -> Result<Vec<Contour>, ModelError> {
        let cells = self.cells(resolution.map_or(Resolution::Fine, Resolution::Given));
        let traced = self.follow(&cells, None, |field, seeds| {
            contours(field, &cells, seeds, |points| observed_stds(stds, points, observer), observer)
        })?;
        let all: Vec<_> =
            traced.iter().flat_map(|one| one.masked(&self.defined_at(one.points()))).collect();
        let trimmed =
            all.iter().filter(|_| trim != Trim::Never).flat_map(|one| self.covered_parts(one));
        let trimmed: Vec<_> = trimmed.collect();
        // A lone sample has no spacing, and covers nothing.
        Ok(if trimmed.is_empty() { all } else { trimmed })
    }

    /// With the narrow gaps between them bridged.
    fn covered_parts(&self, contour: &Contour) -> Vec<Contour> {
        if contour.is_closed() && !self.coverage.is_open() {
            return vec![contour.clone()];
        }
        let remoteness = parallel::map(contour.points(), |&point| self.coverage.remoteness(point));
        let (mut keep, last) = (Vec::new(), remoteness.len());
        for run in remoteness.chunk_by(|a, b| (*a <= 1.0) == (*b <= 1.0)) {
            let is_inner = contour.is_closed() || !keep.is_empty() && keep.len() + run.len() < last;
            let is_bridged = is_inner && run.iter().all(|&remoteness| remoteness <= WIDEST_GAP);
            keep.resize(keep.len() + run.len(), run[0] <= 1.0 || is_bridged);
        }
        contour.masked(&keep)
    }
}

impl Tracer<'_, 3> {
    /// The mesh, in `resolution` cells along the samples' longest side.
    ///
    /// # Errors
    /// A stop by the observer.
    pub fn mesh(
        &self,
        resolution: Option<usize>,
        trim: Trim,
        stds: Stds<'_, 3>,
        observer: &Observer,
    ) -> Result<Mesh, ModelError> {
        let among = self.among(trim);
        let default = if among.is_some() { Resolution::Zoomed } else { Resolution::Fine };
        let cells = self.cells(resolution.map_or(default, Resolution::Given));
        let traced = self.follow(&cells, among, |field, seeds| {
            mesh(
                field,
                &cells,
                seeds,
                among,
                |points| observed_stds(stds, points, observer),
                observer,
            )
        })?;
        // The repeats of one sample have no spacing, and cover nothing.
        if among.is_some() && traced.vertices().is_empty() {
            return self.mesh(resolution, Trim::Never, stds, observer);
        }
        let defined = self.defined_at(traced.vertices());
        Ok(if defined.contains(&false) { traced.masked(&defined) } else { traced })
    }
}

fn observed_stds<const D: usize>(
    stds_at: Stds<'_, D>,
    points: &[[f64; D]],
    observer: &Observer,
) -> Result<Vec<f64>, ModelError> {
    let mut stds = Vec::with_capacity(points.len());
    for batch in points.chunks(STD_BATCH) {
        observer.report("uncertainty", stds.len() as f64 / points.len() as f64)?;
        stds.extend(stds_at(batch));
    }
    Ok(stds)
}
