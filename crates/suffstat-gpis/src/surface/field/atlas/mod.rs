//! The field of a live map: a small process, or *chart*, around each cluster of contacts.
//!
//! A chart depends on nothing but its nearest clusters. So a change refits a fixed number of charts,
//! and a stored atlas comes back exactly. A clone shares all that does not change afterwards.

mod blend;
mod chart;
mod cluster;
mod compact;
mod forget;
mod inducing;
mod proposals;
mod rays;
mod record;
mod review;
mod support;
mod update;
mod voids;

use std::sync::{Arc, OnceLock};

use suffstat_geometry::{Bounds, Item, Jet, Key, Summary, Tree, tuning::NOISE_BAND};
use suffstat_numeric::parallel;

use self::{chart::Chart, cluster::Cluster, inducing::InducingPoints, voids::Void};
pub(crate) use self::{chart::worth_of, update::Update};
use super::interface::SurfaceField;
use crate::surface::{
    process::{Domain, Normal, Prior, Site, comparable_log_evidence},
    record::{RayLengths, SurfaceRecord},
    tuning::{DOMAIN_MARGIN, FINEST_CELL},
    uncertainty::FreeSpace,
};

/// A cluster and its chart.
#[derive(Clone)]
struct Charted<const D: usize> {
    /// At the cluster's first contact, so that later ones leave all neighbourhoods as they are.
    key: Key<D>,
    cluster: Arc<Cluster<D>>,
    /// Absent only during an update, or if its fit overflowed.
    chart: Option<Arc<Chart<D>>>,
    /// It speaks for the surface within this distance.
    reach: f64,
    /// The distance to the last of its [`INNER`] neighbours.
    inner_radius: f64,
    extremes: Extremes,
}

/// The numbers of a chart by which searches prune.
#[derive(Clone, Copy, Default)]
struct Extremes {
    /// A change within this distance affects it.
    influence: f64,
    /// The nats by which its own cluster moves it.
    worth: f64,
}

impl Summary for Extremes {
    fn join(self, other: Self) -> Self {
        Self { influence: self.influence.max(other.influence), worth: self.worth.min(other.worth) }
    }
}

impl<const D: usize> Item<D> for Charted<D> {
    type Summary = Extremes;

    fn key(&self) -> Key<D> {
        self.key
    }

    fn reach(&self) -> f64 {
        self.reach
    }

    fn summary(&self) -> Extremes {
        self.extremes
    }
}

impl<const D: usize> Charted<D> {
    /// Its cluster's mean, with the chart's normal unless one was measured.
    fn site(&self) -> Site<D> {
        match (self.cluster.site, &self.chart) {
            (site @ Site { normal: Normal::Measured(_), .. }, _) | (site, None) => site,
            (site, Some(chart)) => Site { normal: Normal::Estimated(chart.foot.normal), ..site },
        }
    }

    fn is_wall(&self) -> bool {
        self.chart.as_ref().is_some_and(|chart| chart.is_wall())
    }
}

#[derive(Clone)]
pub(crate) struct Atlas<const D: usize> {
    prior: Prior,
    charts: Tree<Charted<D>, D>,
    cluster_count: usize,
    inducing: InducingPoints<D>,
    pub(crate) free_space: FreeSpace<D>,
    ray_lengths: RayLengths,
    voids: Tree<Void<D>, D>,
    void_count: usize,
    /// The number of updates so far.
    clock: u64,
    /// The number of scans that have voted.
    scans: u64,
    /// Once it has, what lies between the clusters is no longer known.
    has_evicted: bool,
    /// Whether most of the latest rays are a scanner's.
    is_scanned: bool,
    sites: Arc<OnceLock<Vec<Site<D>>>>,
}

impl<const D: usize> Atlas<D> {
    pub(crate) fn new(prior: Prior) -> Self {
        let noise = prior.parameters.noise_std;
        Self {
            prior,
            charts: Tree::new(noise),
            cluster_count: 0,
            inducing: InducingPoints::new(0.0, Vec::new()),
            free_space: FreeSpace::empty(FINEST_CELL * noise),
            ray_lengths: RayLengths::default(),
            voids: Tree::new(noise),
            void_count: 0,
            clock: 0,
            scans: 0,
            has_evicted: false,
            is_scanned: false,
            sites: Arc::default(),
        }
    }

    fn noise_std(&self) -> f64 {
        self.prior.parameters.noise_std
    }

    /// A contact joins a cluster whose first contact is this near.
    fn cluster_radius(&self) -> f64 {
        NOISE_BAND * self.noise_std()
    }

    /// Around the clusters, and wide enough for the surface of a single one.
    pub(crate) fn domain(&self) -> Domain<D> {
        let data = self.charts.bounds().unwrap_or(Bounds::point([0.0; D]));
        let size = data.diagonal().max(0.1 * self.prior.parameters.length_scale);
        Domain::new(data.grown(DOMAIN_MARGIN * size), &self.prior)
    }

    /// Of each cluster.
    pub(crate) fn keys(&self) -> impl Iterator<Item = Key<D>> {
        self.charts.items().into_iter().map(|one| one.key)
    }
}

impl<const D: usize> SurfaceField<D> for Atlas<D> {
    fn prior(&self) -> &Prior {
        &self.prior
    }

    /// The clusters' means, in order of id.
    fn sites(&self) -> &[Site<D>] {
        self.sites.get_or_init(|| self.charts.items().into_iter().map(Charted::site).collect())
    }

    fn log_evidence(&self) -> f64 {
        comparable_log_evidence(self.prior, self.sites()).unwrap_or(f64::NEG_INFINITY)
    }

    fn stds(&self, points: &[[f64; D]]) -> Vec<f64> {
        parallel::map(points, |&point| self.read(point).1)
    }

    fn store(&self, record: &mut SurfaceRecord) {
        (record.atlas, record.free_space, record.calibration) = (Some(self.stored()), None, None);
    }

    fn batches_stds(&self) -> bool {
        false
    }

    fn read(&self, point: [f64; D]) -> (Jet<D>, f64) {
        self.mixture(point)
    }
}
