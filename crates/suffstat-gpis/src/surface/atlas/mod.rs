//! The engine of a live map: a small process, or chart, around each cluster of contacts.
//!
//! A chart depends on nothing but its nearest clusters. So a change refits a fixed number of charts,
//! and a stored atlas comes back exactly. A clone shares all that does not change afterwards.

mod cells;
mod change;
mod chart;
mod cluster;
mod feet;
mod field;
mod forget;
mod net;
mod recent;
mod record;
mod scale;
mod sheet;
mod tree;
mod update;
mod voids;

use std::sync::{Arc, OnceLock};

use self::{
    cells::{Cells, Lengths},
    chart::Chart,
    cluster::Cluster,
    net::Net,
    recent::{Recent, Trial},
    tree::{Entry, Tree},
};
pub(super) use self::{
    change::Sighting,
    chart::worth,
    record::StoredAtlas,
    tree::Key,
    update::{Gone, Update},
};
use super::{
    prior::Prior,
    site::{Normal, Site},
};
use crate::vector::Bounds;

/// A contact joins a cluster whose first contact is within this many noise deviations.
const CLUSTER_RADIUS: f64 = 3.0;
/// The side of the finest cells of free space, in noise deviations.
const CELL: f64 = 4.0;

/// A cluster and its chart. The chart is absent only during an update, or if its fit overflowed.
#[derive(Clone, Debug)]
struct Page<const D: usize> {
    cluster: Arc<Cluster<D>>,
    chart: Option<Arc<Chart<D>>>,
    /// The distance to the last of its [inner](chart::INNER) neighbours.
    inner_radius: f64,
}

impl<const D: usize> Page<D> {
    fn is_wall(&self) -> bool {
        self.chart.as_ref().is_some_and(|chart| chart.is_wall())
    }
}

/// A cluster, seen as a piece of surface.
#[derive(Clone, Copy, Debug)]
pub(super) struct Disc<const D: usize> {
    pub(super) point: [f64; D],
    pub(super) normal: [f64; D],
    /// The spacing of the clusters around it.
    pub(super) gap: f64,
}

#[derive(Clone, Debug)]
pub(super) struct Atlas<const D: usize> {
    pub(super) prior: Prior,
    /// Keyed by each cluster's first contact, so that later ones leave all neighbourhoods as they are.
    pages: Tree<Page<D>, D>,
    cluster_count: usize,
    net: Net<D>,
    swept: Cells<D>,
    voids: Tree<(), D>,
    recent: Recent<D>,
    /// The number of updates so far.
    clock: u64,
    sites: Arc<OnceLock<Vec<Site<D>>>>,
}

impl<const D: usize> Atlas<D> {
    pub(super) fn new(prior: Prior) -> Self {
        let noise = prior.parameters.noise_std;
        Self {
            prior,
            pages: Tree::new(noise),
            cluster_count: 0,
            net: Net::default(),
            swept: Cells::new(CELL * noise, Lengths::default()),
            voids: Tree::new(noise),
            recent: Recent::default(),
            clock: 0,
            sites: Arc::default(),
        }
    }

    fn noise_std(&self) -> f64 {
        self.prior.parameters.noise_std
    }

    fn cluster_radius(&self) -> f64 {
        CLUSTER_RADIUS * self.noise_std()
    }

    pub(super) fn cluster_count(&self) -> usize {
        self.cluster_count
    }

    pub(super) fn bounds(&self) -> Option<Bounds<D>> {
        self.pages.bounds()
    }

    /// The side of a cell of free space.
    pub(super) fn cell(&self) -> f64 {
        self.swept.side
    }

    pub(super) fn recent_trials(&self) -> impl Iterator<Item = &Trial<D>> {
        self.recent.0.iter()
    }

    /// Each id in use, with the key of its cluster.
    pub(super) fn ids(&self) -> Vec<(u64, Key<D>)> {
        let of_entry = |entry: &Entry<Page<D>, D>| {
            ids_of(entry).into_iter().map(|id| (id, entry.key)).collect::<Vec<_>>()
        };
        self.pages.entries().into_iter().flat_map(of_entry).collect()
    }

    /// In order of id: the contacts if each is kept, and otherwise the clusters.
    pub(super) fn sites(&self) -> &[Site<D>] {
        self.sites.get_or_init(|| {
            let mut sites = Vec::new();
            for Entry { key, item: Page { cluster, chart, .. }, .. } in self.pages.entries() {
                let fitted = |site: Site<D>| match (site.normal, chart) {
                    (Normal::Measured(_), _) | (_, None) => site,
                    (_, Some(chart)) => Site { normal: Normal::Estimated(chart.normal), ..site },
                };
                sites.extend(cluster.members.iter().map(|one| (one.id, fitted(one.site))));
                sites.extend(cluster.members.is_empty().then(|| (key.id, fitted(cluster.site))));
            }
            sites.sort_by_key(|&(id, _)| id);
            sites.into_iter().map(|(_, site)| site).collect()
        })
    }

    /// The clusters around a point, the nearest first.
    pub(super) fn discs_near<const K: usize>(
        &self,
        point: [f64; D],
    ) -> impl Iterator<Item = Disc<D>> {
        let near = self.pages.nearest::<K>(point).into_iter().flatten();
        let charts = near.filter_map(|near| near.entry.item.chart.as_deref());
        charts.map(|&Chart { point, normal, gap, .. }| Disc { point, normal, gap })
    }

    /// The clusters whose neighbours are farthest, the loneliest first.
    pub(super) fn loneliest(&self, count: usize) -> Vec<Disc<D>> {
        let entries = self.pages.least(count, |marks| marks.reach.recip());
        let charts = entries.into_iter().filter_map(|entry| entry.item.chart.as_deref());
        charts.map(|&Chart { point, normal, gap, .. }| Disc { point, normal, gap }).collect()
    }
}

fn ids_of<const D: usize>(entry: &Entry<Page<D>, D>) -> Vec<u64> {
    match &entry.item.cluster.members[..] {
        [] => vec![entry.key.id],
        members => members.iter().map(|member| member.id).collect(),
    }
}
