//! The support of a field that does not change, found by tracing it when it is first needed.

use std::sync::{Arc, OnceLock};

use suffstat_geometry::{
    Bounds, Coverage, Foot, ImplicitField, Item, Key, OrientedPoint, Ray, SurfelTree, Surfels,
    Tracer, Tree, Trim, are_scanned,
    tuning::COINCIDENT,
    vector::{distance, dot},
};
use suffstat_numeric::parallel;

use super::{
    floored::Floored,
    interface::{Calibrated, Form, SurfaceField},
    obstacles::{Obstacle, allow_for_error, first_fence, hits_of, unexplained},
    support::{Proposal, Proposals, Support},
};
use crate::surface::{
    evidence::gap_between_groups,
    process::{Domain, Site, are_contacts, samples_of},
    tuning::{BAND, LOW_PART},
    uncertainty::FreeSpace,
};

pub(crate) struct Traced<const D: usize> {
    fit: Calibrated<D>,
    /// Its field, cut off at any floor.
    pub(crate) solid: Arc<dyn ImplicitField<D> + Send>,
    domain: Domain<D>,
    free_space: FreeSpace<D>,
    /// Whether the level set may be a guess far from the samples. Measured values lie off theirs and
    /// speak for it from afar, and a wall ends at its rim.
    may_stray: OnceLock<bool>,
    is_map: OnceLock<bool>,
    coverage: OnceLock<Arc<Coverage<D>>>,
    surfels: OnceLock<SurfelTree<D>>,
    obstacles: OnceLock<Tree<Obstacle<D>, D>>,
    chance_of_surprise: OnceLock<f64>,
    hits: OnceLock<Tree<StandingHit<D>, D>>,
}

#[derive(Clone)]
struct StandingHit<const D: usize> {
    hit: Obstacle<D>,
    reach: f64,
}

impl<const D: usize> Item<D> for StandingHit<D> {
    type Summary = ();

    fn key(&self) -> Key<D> {
        self.hit.key()
    }

    fn reach(&self) -> f64 {
        self.reach
    }

    fn summary(&self) {}
}

/// The value is made outside the lock, since a thread that waits for a parallel loop takes other tasks,
/// which could ask for it again.
fn cached<T>(cell: &OnceLock<T>, make: impl FnOnce() -> T) -> &T {
    cell.get().unwrap_or_else(|| {
        let value = make();
        cell.get_or_init(|| value)
    })
}

fn oriented_samples<const D: usize>(sites: &[Site<D>]) -> Vec<OrientedPoint<D>> {
    let mut points = Vec::with_capacity(sites.len());
    points.extend(samples_of(sites).map(Site::oriented));
    points
}

/// Contacts that their noise cannot tell apart cover the surface as one, and so do those of a stroke or a press
/// that lie closer than the groups do. With their image in a floor, they enclose what stands on it.
pub(crate) fn coverage_of<const D: usize>(
    field: &dyn SurfaceField<D>,
    domain: &Domain<D>,
) -> Arc<Coverage<D>> {
    let grain = match are_contacts(field.sites()) {
        true => (BAND * field.prior().parameters.noise_std).max(gap_between_groups(field.sites())),
        // The noise of measured values is no length.
        false => COINCIDENT * domain.bounds.diagonal(),
    };
    let mut points = oriented_samples(field.sites());
    if let Some(floor) = domain.floor {
        points.extend(samples_of(field.sites()).map(|site| floor.mirrored(&site.oriented())));
    }
    Arc::new(Coverage::new(&points, grain))
}

/// Whether contacts line a room, or are walls that a scanner saw. The level set away from those is the edge of
/// what is unseen. That of a touched object is the rest of the object.
pub(crate) fn is_scene<const D: usize>(coverage: &Coverage<D>, free_space: &FreeSpace<D>) -> bool {
    coverage.is_room() || coverage.is_open() && are_scanned(&free_space.hits().collect::<Vec<_>>())
}

impl<const D: usize> Traced<D> {
    /// The `obstacles`, and the `coverage` of the field's samples, are given if they are already known.
    pub(crate) fn new(
        fit: Calibrated<D>,
        domain: Domain<D>,
        free_space: FreeSpace<D>,
        obstacles: Option<Vec<Obstacle<D>>>,
        coverage: OnceLock<Arc<Coverage<D>>>,
    ) -> Self {
        let solid: Arc<dyn ImplicitField<D> + Send> = match domain.floor {
            Some(floor) => Arc::new(Floored { field: fit.field.clone(), floor }),
            None => fit.field.clone(),
        };
        Self {
            fit,
            solid,
            is_map: OnceLock::new(),
            domain,
            free_space,
            coverage,
            may_stray: OnceLock::new(),
            surfels: OnceLock::new(),
            obstacles: obstacles.map_or(OnceLock::new(), |obstacles| Tree::of(obstacles).into()),
            chance_of_surprise: OnceLock::new(),
            hits: OnceLock::new(),
        }
    }

    fn may_stray(&self) -> bool {
        *self.may_stray.get_or_init(|| {
            are_contacts(self.fit.field.sites()) && !matches!(self.fit.form(), Form::Wall { .. })
        })
    }

    fn shared_coverage(&self) -> &Arc<Coverage<D>> {
        cached(&self.coverage, || coverage_of(&*self.fit.field, &self.domain))
    }

    /// Whether rays show a [scene](is_scene).
    fn is_map(&self) -> bool {
        *cached(&self.is_map, || {
            self.free_space.has_rays()
                && self.may_stray()
                && is_scene(self.coverage(), &self.free_space)
        })
    }

    pub(crate) fn tracer(&self) -> Tracer<'_, D> {
        let (field, domain) = (&*self.fit.field, self.domain);
        let mut samples = oriented_samples(field.sites());
        if let Some(floor) = domain.floor {
            // Cells are cut finer only around a part that is sampled from both sides, and nothing touches a base.
            let height = LOW_PART * domain.bounds.diagonal();
            samples.extend(Vec::from_iter(
                samples.iter().filter_map(|top| floor.base_under(top, height)),
            ));
        }
        Tracer {
            field: &*self.solid,
            domain: domain.bounds,
            is_defined: Arc::new(move |point| domain.is_defined(point)),
            coverage: self.shared_coverage().clone(),
            samples,
            noise_std: field.prior().parameters.noise_std,
        }
    }

    /// What a mesh or a suggestion leaves out.
    pub(crate) fn trim(&self) -> Trim {
        match self.may_stray() {
            false => Trim::Never,
            true if self.domain.floor.is_some() && !is_scene(self.coverage(), &self.free_space) => {
                Trim::Never
            }
            // Under the short length scale of a large scene, each wall closes behind itself.
            true if self.fit.smooth().field.process().is_none() && self.is_map() => Trim::Always,
            true => Trim::IfOneSided,
        }
    }

    fn sample_hits(&self) -> Vec<Obstacle<D>> {
        let mut hits = hits_of(&*self.fit.field);
        allow_for_error(&mut hits, &*self.fit.field, self.coverage().typical_reach());
        hits
    }

    fn obstacle_tree(&self) -> &Tree<Obstacle<D>, D> {
        cached(&self.obstacles, || {
            let among = self.is_map().then(|| self.coverage());
            let is_supported = |foot: &Foot<D>| among.is_none_or(|among| among.covers(foot.point));
            Tree::of(unexplained(&self.sample_hits(), &|hit| {
                hit.foot(&*self.fit.field).filter(is_supported)
            }))
        })
    }

    fn hits(&self) -> &Tree<StandingHit<D>, D> {
        cached(&self.hits, || {
            // The rays outlast the contacts that a selection drops. It has listed those that stand out.
            let ends = self
                .free_space
                .hits()
                .map(|ray| Obstacle { point: ray.end, noise_std: f64::INFINITY });
            let mut hits: Vec<_> =
                self.sample_hits().into_iter().chain(self.obstacles()).chain(ends).collect();
            hits.sort_by_key(|hit| hit.point.map(f64::to_bits));
            hits.dedup_by_key(|hit| hit.point);
            let reach = self.coverage().typical_reach();
            Tree::of(hits.into_iter().map(|hit| StandingHit { hit, reach }).collect())
        })
    }

    fn surfel_tree(&self) -> &SurfelTree<D> {
        cached(&self.surfels, || {
            self.tracer().surfels(if self.is_map() { Trim::Always } else { Trim::Never })
        })
    }
}

impl<const D: usize> Support<D> for Traced<D> {
    fn surfels(&self) -> &dyn Surfels<D> {
        self.surfel_tree()
    }

    fn coverage(&self) -> &Coverage<D> {
        self.shared_coverage()
    }

    fn beyond(&self, point: [f64; D]) -> Option<f64> {
        self.may_stray().then(|| self.coverage().beyond(point))
    }

    fn is_seen(&self, point: [f64; D]) -> bool {
        let (coverage, FreeSpace { grid, outside, .. }) = (self.coverage(), &self.free_space);
        grid.contains(point)
            || coverage.covers(point)
            || outside
                .nearest(point)
                .is_some_and(|near| near.distance() <= coverage.typical_reach())
    }

    fn cell(&self) -> f64 {
        if self.free_space.has_rays() {
            self.free_space.grid.side()
        } else {
            self.coverage().typical_reach()
        }
    }

    /// By Laplace's rule, from the contacts that were held out, or else from all.
    fn chance_of_surprise(&self) -> f64 {
        *cached(&self.chance_of_surprise, || {
            let sheets = self.fit.field.structure().map(|structure| structure.sheets());
            let fits = sheets
                .map_or(vec![&self.fit], |sheets| sheets.iter().map(|sheet| &sheet.fit).collect());
            let surprises: usize = fits.iter().map(|fit| fit.calibration.surprises()).sum();
            let tried: usize = fits.iter().map(|fit| fit.calibration.misfits.len()).sum();
            let count = self.fit.field.sites().len();
            (surprises + 1) as f64 / (if tried > 0 { tried } else { count } + 1) as f64
        })
    }

    fn spacing(&self, point: [f64; D]) -> f64 {
        self.coverage().reach_at(point)
    }

    fn room(&self, point: [f64; D]) -> f64 {
        let [near] = self.hits().nearest(point);
        near.map_or(f64::INFINITY, |near| near.squared_distance.sqrt())
    }

    fn obstacles(&self) -> Vec<Obstacle<D>> {
        self.obstacle_tree().items().into_iter().copied().collect()
    }

    /// A piece of the field's surface may be too small to have been traced. Its hits then count too.
    fn nearest_obstacle(&self, to: [f64; D], within: f64) -> Option<Obstacle<D>> {
        let ([listed], [any]) = (self.obstacle_tree().nearest(to), self.hits().nearest(to));
        let listed =
            listed.filter(|near| near.squared_distance < within * within).map(|near| *near.item);
        let within = listed.map_or(within, |listed| distance(listed.point, to));
        any.map(|near| near.item.hit).filter(|hit| hit.stands_out(to, within)).or(listed)
    }

    fn obstacles_along(&self, ray: Ray<D>, visit: &mut dyn FnMut(Obstacle<D>)) {
        self.obstacle_tree().along(ray, f64::INFINITY, |&obstacle| visit(obstacle));
    }

    /// Touches lie too far apart to show that a solid has no slot or hole between them.
    fn first_fence(&self, ray: Ray<D>, counts: &dyn Fn([f64; D]) -> bool) -> Option<[f64; D]> {
        self.is_map()
            .then(|| first_fence(self.hits(), ray, self.coverage().typical_reach(), counts))?
    }

    fn contacts_along(&self, _: Ray<D>, visit: &mut dyn FnMut([f64; D])) {
        samples_of(self.fit.field.sites())
            .filter(|site| site.value == 0.0)
            .for_each(|site| visit(site.point));
    }

    fn lowest(&self, up: [f64; D]) -> f64 {
        samples_of(self.fit.field.sites())
            .map(|site| dot(site.point, up))
            .fold(f64::INFINITY, f64::min)
    }

    fn proposals(&self, _: usize, _: Option<Bounds<D>>) -> Proposals<D> {
        let mut feet: Vec<_> = self.surfel_tree().all().iter().map(|surfel| surfel.foot).collect();
        let tracer = self.tracer();
        if let Some(among) = tracer.among(self.trim()) {
            feet = parallel::filter(&feet, |foot| among.covers(foot.point));
        }
        let list = feet.into_iter().map(|foot| Proposal { foot, clearance: None }).collect();
        Proposals { list, is_complete: true }
    }
}
