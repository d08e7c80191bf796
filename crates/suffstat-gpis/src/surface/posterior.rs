//! A surface, and what it says about one point.
//!
//! A smooth process carries a flat face on for ever, and is sure of it. So beyond the contacts' reach
//! the std grows with the distance, except where the contacts enclose the place or a ray passed it.

use std::sync::{Arc, OnceLock};

use suffstat_geometry::{Coverage, ImplicitField, Jet, ZeroSet, tuning::DRIFT, vector::unit};
use suffstat_numeric::parallel;

use super::{
    evidence::{Discarded, Refinement, groups_of},
    field::{Atlas, Calibrated, Form, Obstacle, Support, SurfaceField, Traced},
    process::{Domain, SurfaceParameters},
    record::SurfaceRecord,
    tuning::NOISE_TOLERANCE,
    uncertainty::{FreeSpace, probability_inside},
};
use crate::{
    Error,
    error::{self, MAX_MAGNITUDE},
};

/// The field at a point: negative inside, positive outside, and close to a distance only near contacts.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Reading<const D: usize> {
    /// The posterior mean, in the units of the coordinates, or of the values if they were measured.
    pub mean: f64,
    /// The posterior standard deviation, in the same units, without observation noise.
    pub std: f64,
    /// The gradient of the mean.
    pub gradient: [f64; D],
}

impl<const D: usize> Reading<D> {
    /// The outward unit normal of the level set through the point, unless the field is flat there.
    pub fn normal(&self) -> Option<[f64; D]> {
        unit(self.gradient)
    }

    /// The probability that the point is inside: Φ(−mean/std).
    pub fn p_inside(&self) -> f64 {
        probability_inside(self.mean, self.std)
    }
}

/// A curve (`D` = 2) or surface (`D` = 3): the zero level set of a Gaussian process.
///
/// A contact observes that the field is 0 and, with a normal, that its gradient is that normal.
/// A normal that was not measured is an unknown of the fit, and the path of a ray is outside.
/// Outside is positive. It never changes, so a clone is cheap and can go to another thread; a
/// [`LiveMap`](crate::LiveMap) takes contacts as they come. It serialises as the versioned record that
/// `suffstat surface --save` writes.
///
/// Up to 4,096 observed numbers (1,024 contacts with normals in 3-D) it is one exact process. Beyond that
/// it is an approximation that takes linear time: local processes blended into a coarse global one.
///
/// As a [`Model`](suffstat_info::Model), its samples are its contacts, less any [`discarded`](Self::discarded),
/// and its measured points, in the order given.
/// Only an exact surface can be conditioned on weights; [`search`](Self::search) serves both kinds.
#[derive(Clone, serde::Serialize, serde::Deserialize)]
#[serde(into = "SurfaceRecord", try_from = "SurfaceRecord")]
pub struct Surface<const D: usize> {
    pub(crate) fit: Calibrated<D>,
    pub(super) free_space: FreeSpace<D>,
    pub(crate) domain: Domain<D>,
    /// Meshes are made from it.
    pub(super) traced: Arc<Traced<D>>,
    /// That, unless the field keeps its own.
    pub(super) support: Arc<dyn Support<D>>,
    pub(super) discarded: Arc<Discarded>,
    pub(super) refinement: Arc<Refinement<D>>,
    pub(super) probe_radius: f64,
}

impl<const D: usize> std::fmt::Debug for Surface<D> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Surface")
            .field("parameters", &self.parameters())
            .field("form", &self.form())
            .finish_non_exhaustive()
    }
}

impl<const D: usize> Surface<D> {
    /// The most contacts and measured points that a surface takes.
    pub const MAX_POINTS: usize = 1 << 25;

    /// The `obstacles`, and the `coverage` of the field's samples, are given if they are already known.
    pub(crate) fn new(
        fit: Calibrated<D>,
        free_space: FreeSpace<D>,
        domain: Domain<D>,
        obstacles: Option<Vec<Obstacle<D>>>,
        coverage: OnceLock<Arc<Coverage<D>>>,
    ) -> Self {
        let traced =
            Arc::new(Traced::new(fit.clone(), domain, free_space.clone(), obstacles, coverage));
        Self {
            fit,
            free_space,
            domain,
            support: traced.clone(),
            traced,
            discarded: Arc::default(),
            refinement: Arc::default(),
            probe_radius: 0.0,
        }
    }

    /// Were it inlined, each crate that asks a map for its surface would compile the atlas again.
    #[inline(never)]
    pub(super) fn of_atlas(atlas: Arc<Atlas<D>>) -> Self {
        let (fit, free_space) = (Calibrated::already(atlas.clone()), atlas.free_space.clone());
        Self {
            support: atlas.clone(),
            ..Self::new(fit, free_space, atlas.domain(), None, OnceLock::new())
        }
    }

    pub(super) fn field(&self) -> &dyn SurfaceField<D> {
        &*self.fit.field
    }

    /// The field's mean, cut off at any floor.
    pub(super) fn solid(&self) -> &dyn ImplicitField<D> {
        &*self.traced.solid
    }

    /// Its zero level set, indexed. Call it before a parallel loop.
    pub(super) fn zero_set(&self) -> ZeroSet<'_, D> {
        ZeroSet { field: self.solid(), surfels: self.support.surfels() }
    }

    /// The parameters, given or estimated.
    pub fn parameters(&self) -> SurfaceParameters {
        self.field().prior().parameters
    }

    /// Whether it is smooth, a thin wall, or creased. The evidence chooses, unless the builder was told
    /// to keep it [smooth](crate::SurfaceBuilder::smooth). [`parameters`](Self::parameters) and
    /// [`log_evidence`](Self::log_evidence) are always those of the smooth fit.
    pub fn form(&self) -> Form {
        self.fit.form()
    }

    /// The contacts that the fit left out, because they had gone or were on the floor. A surface that was
    /// loaded, selected or taken from a live map lists none.
    pub fn discarded(&self) -> &Discarded {
        &self.discarded
    }

    /// How the fit moved each group of contacts. A surface that was loaded lists no groups.
    pub fn refinement(&self) -> &Refinement<D> {
        &self.refinement
    }

    /// The same surface, whose [suggestions](Self::suggest_for) leave room for a ball of this radius unless told
    /// otherwise. It is saved with the surface. That of a live map is the map's own.
    ///
    /// # Errors
    /// A radius that is negative or not finite.
    pub fn for_probe(self, radius: f64) -> Result<Self, Error> {
        if radius != 0.0 {
            error::positive("the probe's radius", radius)?;
        }
        Ok(Self { probe_radius: radius, ..self })
    }

    /// How many groups its contacts were taken in, [named](crate::Contact::group) or found; 0 if they were
    /// taken one by one.
    pub fn group_count(&self) -> usize {
        groups_of(self.field().sites()).len()
    }

    /// The hits that stand, but that the field passes over, as it may a thin rod or a handle with few
    /// touches. They are in no mesh, but distances, casts and clearance all heed them as points.
    #[inline(never)]
    pub fn obstacles(&self) -> Vec<[f64; D]> {
        self.support.obstacles().into_iter().map(|obstacle| obstacle.point).collect()
    }

    /// Whether this is one exact process, and not a blend of patches or a live map's.
    pub fn is_exact(&self) -> bool {
        self.fit.smooth().field.process().is_some()
    }

    /// The log density of the observations under these parameters, in nats. For a patched surface it is
    /// a sum over patches, of their summaries where points are dense.
    pub fn log_evidence(&self) -> f64 {
        self.field().log_evidence()
    }

    /// The field at a point.
    ///
    /// # Errors
    /// A point that is not finite, or outside the thin-plate kernel's domain.
    #[inline(never)]
    pub fn query(&self, point: [f64; D]) -> Result<Reading<D>, Error> {
        self.domain.check([point]).map(|()| self.reading(point))
    }

    /// The field at many points; much faster than one at a time.
    ///
    /// # Errors
    /// Those of [`query`](Self::query).
    #[inline(never)]
    pub fn query_all(&self, points: &[[f64; D]]) -> Result<Vec<Reading<D>>, Error> {
        self.domain.check(points.iter().copied()).map(|()| self.readings(points))
    }

    pub(super) fn readings(&self, points: &[[f64; D]]) -> Vec<Reading<D>> {
        if !self.field().batches_stds() {
            return parallel::map(points, |&point| self.reading(point));
        }
        let stds = self.stds(points);
        parallel::tabulate(points.len(), |index| {
            let Jet { value, gradient } = self.solid().jet(points[index]);
            Reading { mean: value, std: stds[index], gradient }
        })
    }

    /// The field's mean alone, which costs far less than its std.
    ///
    /// # Errors
    /// Those of [`query`](Self::query).
    #[inline(never)]
    pub fn mean(&self, point: [f64; D]) -> Result<f64, Error> {
        self.domain.check([point]).map(|()| self.solid().value(point))
    }

    /// Whether each point was seen: a ray passed it, it lies between neighbouring beams of a scan, or a
    /// contact lies near. Elsewhere the field is
    /// an inference, however small its std.
    ///
    /// "Near" follows the local spacing of the contacts, and rays are recorded in cells of about the
    /// typical spacing. A point that is not finite was not seen.
    #[inline(never)]
    pub fn seen(&self, points: &[[f64; D]]) -> Vec<bool> {
        self.support.coverage();
        parallel::map(points, |&point| self.is_seen(point))
    }

    pub(super) fn is_seen(&self, point: [f64; D]) -> bool {
        point.iter().all(|x| x.abs() < MAX_MAGNITUDE)
            && self.domain.is_above_floor(point)
            && self.support.is_seen(point)
    }

    pub(crate) fn reading(&self, point: [f64; D]) -> Reading<D> {
        let (jet, std) = self.field().read(point);
        let std = self.reported(point, self.fit.calibration.apply(point, std), jet.value);
        let Jet { value, gradient } =
            self.domain.floor.map_or(jet, |floor| jet.max(floor.depth(point)));
        Reading { mean: value, std, gradient }
    }

    pub(crate) fn stds(&self, points: &[[f64; D]]) -> Vec<f64> {
        self.all_reported(points, &self.fit.stds(points))
    }

    pub(crate) fn all_reported(&self, points: &[[f64; D]], stds: &[f64]) -> Vec<f64> {
        self.support.coverage();
        parallel::tabulate(points.len(), |index| {
            self.reported(points[index], stds[index], self.field().value(points[index]))
        })
    }

    /// The std to report, from a calibrated one and the mean before any floor cuts it.
    fn reported(&self, point: [f64; D], std: f64, mean: f64) -> f64 {
        let depth = if -mean > std { -mean * (-mean / std - 1.0).min(1.0) } else { 0.0 };
        let std = self.widened(point, std.hypot(self.refinement.remaining_std), mean, depth);
        let Some(floor) = self.domain.floor else { return std };
        // The floor is known. Above it, the cut must not change the chance of being inside.
        let (height, least) =
            (floor.clearance(point), NOISE_TOLERANCE * self.parameters().noise_std);
        let share = if height > 0.0 { (height / (-mean).max(0.0)).min(1.0) } else { 0.0 };
        (share * std).max(least.min(std))
    }

    /// The field at a point that is said to be on the surface. Whether the solid ends further in has no bearing on that.
    pub(crate) fn prediction(&self, point: [f64; D]) -> Reading<D> {
        let (Jet { value: mean, gradient }, std) = self.field().read(point);
        Reading {
            mean,
            gradient,
            std: self.widened(point, self.fit.calibration.apply(point, std), mean, 0.0),
        }
    }

    /// A calibrated std, with the doubt that comes of being beyond the contacts, or at this `depth` behind them.
    fn widened(&self, point: [f64; D], std: f64, mean: f64, depth: f64) -> f64 {
        let Some(beyond) = self.support.beyond(point) else { return std };
        let coverage = self.support.coverage();
        // A solid that was met from one side may end anywhere behind that.
        let behind = depth * (1.0 - confirmation(coverage.closure()));
        if beyond.max(behind) <= 0.0 {
            return std;
        }
        // The winding number confirms a solid at 1, a room at −1, and the air around a closed object at 0.
        let winding = coverage.winding_number(point);
        let if_inside = confirmation(winding);
        let if_outside =
            confirmation((-winding).max(coverage.closure() * (1.0 - winding.max(0.0))));
        let inside = probability_inside(mean, std);
        let doubt = 1.0 - inside * if_inside - (1.0 - inside) * if_outside;
        let (std, grid) = (std.hypot(DRIFT * doubt * beyond.max(behind)), &self.free_space.grid);
        if beyond <= 0.0 {
            return std;
        }
        match grid.contains(point) {
            false => std,
            // No solid reaches further into a cell that a ray passed than the cell is long.
            true if mean > 0.0 => std.min(0.5 * (mean + grid.side() * (D as f64).sqrt())),
            true => std.max(-mean),
        }
    }
}

/// How far contacts that lie in this share of all directions vouch for what they surround. Half is one side of it.
fn confirmation(share: f64) -> f64 {
    (2.0 * share - 1.0).clamp(0.0, 1.0)
}
