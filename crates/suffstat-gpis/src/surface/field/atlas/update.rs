//! Changing an atlas.

use std::{collections::BTreeMap, sync::Arc};

use suffstat_geometry::{
    ImplicitField, Key,
    tuning::NEGLIGIBLE,
    vector::{distance, unit},
};
use suffstat_numeric::parallel;

use super::{Atlas, Charted, Extremes, chart::Chart, cluster::Cluster, inducing::InducingPoints};
use crate::surface::{
    process::{Normal, Prior, Site},
    tuning::{CLUSTER_REACH, INDUCING_POINTS, INNER, PREDICTORS, SPARSE},
    uncertainty::Beam,
};

/// A batch of changes. The charts catch up in [`refit`](Self::refit).
pub(crate) struct Update<'a, const D: usize> {
    pub(crate) atlas: &'a mut Atlas<D>,
    /// The clusters that came, changed or went since the charts were fitted, by id.
    changed: BTreeMap<u64, Key<D>>,
    pub(super) is_all_stale: bool,
    /// All the charts have been fitted anew.
    is_renewed: bool,
    /// The ids of the clusters that have left the map.
    gone: Vec<u64>,
}

impl<const D: usize> Atlas<D> {
    pub(crate) fn update(&mut self) -> Update<'_, D> {
        self.clock = self.clock.saturating_add(1);
        Update::new(self)
    }

    /// The sites of a cluster and its neighbours, nearest first, and their distances. None is newer
    /// than all of the [`INNER`] ones.
    pub(super) fn neighbourhood(&self, key: Key<D>) -> (Vec<Site<D>>, Vec<f64>) {
        let mut near = self.charts.nearest::<PREDICTORS>(key.point);
        let births = || near.iter().flatten().map(|near| near.item.cluster.born);
        let newest = births().take(INNER).max().unwrap_or(0);
        if births().any(|born| born > newest) {
            near = self.charts.nearest_that(key.point, |one| one.cluster.born <= newest);
        }
        near.sort_by_key(|near| near.is_none_or(|near| near.item.key != key));
        let (mut sites, mut distances) =
            (Vec::with_capacity(PREDICTORS), Vec::with_capacity(PREDICTORS));
        for near in near.iter().flatten() {
            sites.push(near.item.cluster.site);
            distances.push(near.squared_distance.sqrt());
        }
        (sites, distances)
    }

    fn charted(&self, old: &Charted<D>) -> Charted<D> {
        let (sites, distances) = self.neighbourhood(old.key);
        // The neighbour that a square grid has last at one spacing.
        let gap = distances[(2 * D - 2).min(distances.len() - 1)];
        let gap = gap.min(0.5 * self.prior.parameters.length_scale).max(self.cluster_radius());
        let chart = Chart::new(self.prior, &sites, gap).map(Arc::new);
        // The allowance is for the rounding of a root.
        let radius = |count: usize| {
            distances.get(count - 1).map_or(f64::INFINITY, |last| last * (1.0 + NEGLIGIBLE))
        };
        let extremes = Extremes {
            influence: radius(PREDICTORS),
            worth: chart.as_ref().map_or(0.0, |chart| chart.worth),
        };
        Charted {
            chart,
            reach: CLUSTER_REACH * gap,
            inner_radius: radius(INNER),
            extremes,
            ..old.clone()
        }
    }

    /// The nearest cluster on a site's own face, within this distance.
    pub(crate) fn home(&self, site: &Site<D>, within: f64) -> Option<Key<D>> {
        let mut near = self.charts.nearest::<3>(site.point).into_iter().flatten();
        near.find(|near| {
            near.squared_distance <= within * within && near.item.cluster.faces_like(site)
        })
        .map(|near| near.item.key)
    }

    /// A guess at the outer side for a contact that does not tell it: that of the nearest cluster.
    fn outward(&self, point: [f64; D]) -> Normal<D> {
        let [nearest] = self.charts.nearest(point);
        let side = nearest.and_then(|near| match near.item {
            Charted { chart: Some(_), .. } => unit(self.jet(point).gradient),
            Charted { cluster, .. } => cluster.site.normal.direction(),
        });
        side.map_or(Normal::Unknown, Normal::Estimated)
    }
}

impl<'a, const D: usize> Update<'a, D> {
    pub(crate) fn new(atlas: &'a mut Atlas<D>) -> Self {
        atlas.sites = Arc::default();
        Self {
            atlas,
            changed: BTreeMap::new(),
            is_all_stale: false,
            is_renewed: false,
            gone: Vec::new(),
        }
    }

    pub(crate) fn atlas(&self) -> &Atlas<D> {
        self.atlas
    }

    pub(crate) fn set_prior(&mut self, prior: Prior) {
        (self.atlas.prior, self.is_all_stale) = (prior, true);
    }

    pub(super) fn edit(&mut self, key: Key<D>, change: impl FnOnce(&mut Cluster<D>)) {
        if let Some(mut one) = self.atlas.charts.get(key).cloned() {
            change(Arc::make_mut(&mut one.cluster));
            self.atlas.charts.set(one);
        }
    }

    fn note(&mut self, key: Key<D>) {
        self.changed.insert(key.id, key);
        self.atlas.inducing.offer(key, self.atlas.cluster_radius());
    }

    pub(crate) fn insert(&mut self, key: Key<D>, cluster: Cluster<D>) {
        let (cluster, extremes) = (Arc::new(cluster), Extremes::default());
        self.atlas.charts.set(Charted {
            key,
            cluster,
            chart: None,
            reach: 0.0,
            inner_radius: f64::INFINITY,
            extremes,
        });
        self.atlas.cluster_count += 1;
    }

    /// Adds a contact, and returns the key of its cluster, which has the contact's id if it is new.
    pub(crate) fn add(&mut self, id: u64, site: Site<D>) -> Key<D> {
        let atlas = &*self.atlas;
        if let Some(key) = atlas.home(&site, atlas.cluster_radius()) {
            self.join(key, &site);
            return key;
        }
        let (key, mut cluster) = (
            Key { id, point: site.point },
            Cluster::new(site, atlas.clock, || atlas.outward(site.point)),
        );
        if atlas.cluster_count < SPARSE {
            cluster.born = 0;
        }
        self.atlas.push_back_voids(&site);
        self.insert(key, cluster);
        self.note(key);
        key
    }

    /// Averages a contact into a cluster.
    pub(crate) fn join(&mut self, key: Key<D>, site: &Site<D>) {
        let foot =
            self.atlas.charts.get(key).and_then(|one| one.chart.as_ref()).map(|chart| chart.foot);
        let (noise_std, mut has_changed) = (self.atlas.noise_std(), false);
        self.edit(key, |cluster| has_changed = cluster.average_in(site, noise_std, foot));
        self.widen(key, distance(key.point, site.point));
        if has_changed {
            self.note(key);
        }
    }

    /// Takes note that a contact of a cluster lies this far from its first.
    pub(crate) fn widen(&mut self, key: Key<D>, spread: f64) {
        let spread = spread.min(self.atlas.cluster_radius());
        if self.atlas.charts.get(key).is_some_and(|one| one.cluster.spread < spread) {
            self.edit(key, |cluster| cluster.spread = spread);
        }
    }

    pub(crate) fn delete(&mut self, key: Key<D>) {
        let atlas = &mut *self.atlas;
        let Some(_) = atlas.charts.take(key) else { return };
        self.gone.push(key.id);
        self.changed.insert(key.id, key);
        atlas.cluster_count -= 1;
        let finest = atlas.cluster_radius();
        if atlas.inducing.spacing > 0.0 && atlas.cluster_count <= INDUCING_POINTS / 2 {
            atlas.inducing = InducingPoints::new(0.0, atlas.keys().collect());
        } else if atlas.inducing.remove(key) {
            for near in atlas.charts.nearest::<PREDICTORS>(key.point).into_iter().flatten() {
                atlas.inducing.offer(near.item.key, finest);
            }
        }
    }

    /// Evicts the clusters of least worth until `capacity` are left, and returns where they were.
    fn evict(&mut self, capacity: usize) -> Vec<[f64; D]> {
        let mut places = Vec::new();
        while self.atlas.cluster_count > capacity {
            self.refit();
            let (charts, excess) = (&self.atlas.charts, self.atlas.cluster_count - capacity);
            let mut chosen = BTreeMap::new();
            for entry in charts.least(excess, |hull| hull.summary.worth) {
                // A cluster may be worth little only because of a neighbour that is about to go.
                let mut near = self.atlas.around(entry.key.point).into_iter().flatten();
                if !near.any(|near| chosen.contains_key(&near.item.key.id)) {
                    chosen.insert(entry.key.id, entry.key);
                }
            }
            places.extend(chosen.values().map(|key| key.point));
            chosen.into_values().for_each(|key| self.delete(key));
        }
        places
    }

    pub(super) fn refit(&mut self) {
        let (atlas, changed) = (&*self.atlas, std::mem::take(&mut self.changed));
        let is_all_stale = std::mem::take(&mut self.is_all_stale);
        self.is_renewed |= is_all_stale;
        let stale = if is_all_stale || 4 * changed.len() > atlas.cluster_count {
            atlas.charts.items()
        } else {
            let mut stale = Vec::new();
            for key in changed.values() {
                let is_new =
                    atlas.charts.get(*key).is_some_and(|own| own.cluster.born == atlas.clock);
                atlas.charts.covering(
                    key.point,
                    |hull| hull.summary.influence,
                    |entry| {
                        if !is_new || distance(entry.key.point, key.point) <= entry.inner_radius {
                            stale.push(entry);
                        }
                    },
                );
            }
            stale.sort_unstable_by_key(|entry| entry.key.id);
            stale.dedup_by_key(|entry| entry.key.id);
            stale
        };
        let fresh = parallel::map_promptly(&stale, |old| atlas.charted(old));
        let has_reshaped = stale.iter().zip(&fresh).any(|(old, new)| {
            old.is_wall() != new.is_wall() && atlas.inducing.keys.contains(&old.key)
        });
        let atlas = &mut *self.atlas;
        fresh.into_iter().for_each(|entry| atlas.charts.set(entry));
        if is_all_stale || has_reshaped || atlas.inducing.process.is_none() {
            let inducing = atlas.inducing.keys.iter().filter_map(|&key| atlas.charts.get(key));
            // From afar, a thin wall has air on both sides.
            let from_afar = |one: &Charted<D>| match one.is_wall() && atlas.inducing.spacing > 0.0 {
                true => Site { normal: Normal::Unknown, ..one.cluster.site },
                false => one.cluster.site,
            };
            let sites = inducing.map(from_afar).collect();
            atlas.inducing.fit(atlas.prior, sites);
        }
    }

    /// Takes in the free space of these beams, and brings the field up to date within a `capacity`.
    pub(crate) fn finish(mut self, beams: &[Beam<D>], capacity: usize) -> Vec<u64> {
        let evicted = self.evict(capacity);
        self.refit();
        if self.is_renewed {
            self.atlas.carve_again();
        }
        self.atlas.take_in(beams);
        evicted.into_iter().for_each(|place| self.atlas.unsee(place));
        self.atlas.limit_free_space(capacity);
        self.gone
    }
}
