//! Changing an atlas.

use std::{collections::BTreeMap, sync::Arc};

use suffstat_numeric::parallel;

use super::{
    Atlas, Page, Sighting,
    chart::{Chart, INNER, NEIGHBOURS},
    cluster::{Cluster, Member},
    ids_of,
    net::{MAX_KNOTS, Net},
    recent::Trial,
    tree::{Entry, Key, Marks},
};
use crate::{
    Ray,
    surface::{
        prior::Prior,
        site::{Normal, Site},
    },
    vector::{add_scaled, norm, sub, unit},
};

/// A cluster's reach over the spacing around it. Random contacts leave under 1% of a surface unreached.
const REACH: f64 = 1.5;
/// Until a map has this many clusters, each is too valuable to be left out of any chart.
const SPARSE: usize = 512;
/// The charts that one task fits.
const RUN: usize = 2;

/// The ids of the contacts that have left the map.
pub(in crate::surface) type Gone = Vec<u64>;

/// A batch of changes. The charts catch up in [`refit`](Self::refit).
pub(in crate::surface) struct Update<'a, const D: usize> {
    pub(super) atlas: &'a mut Atlas<D>,
    /// The clusters that came, changed or went since the charts were fitted, by id.
    changed: BTreeMap<u64, Key<D>>,
    pub(super) is_all_stale: bool,
    gone: Gone,
}

impl<const D: usize> Atlas<D> {
    pub(in crate::surface) fn update(&mut self) -> Update<'_, D> {
        self.clock = self.clock.saturating_add(1);
        Update::new(self)
    }

    /// The sites of a cluster and its neighbours, nearest first, and their distances. None is newer
    /// than all of the [`INNER`] ones.
    pub(super) fn neighbourhood(&self, key: Key<D>) -> (Vec<Site<D>>, Vec<f64>) {
        let inner = self.pages.nearest::<INNER>(key.point).into_iter().flatten();
        let newest = inner.map(|near| near.entry.item.cluster.born).max().unwrap_or(0);
        let near =
            self.pages.nearest_that::<NEIGHBOURS>(key.point, |page| page.cluster.born <= newest);
        let mut near: Vec<_> = near.into_iter().flatten().collect();
        near.sort_by_key(|near| near.entry.key != key);
        near.iter().map(|near| (near.entry.item.cluster.site, near.squared_distance.sqrt())).unzip()
    }

    fn charted(&self, old: &Entry<Page<D>, D>) -> Entry<Page<D>, D> {
        let (sites, distances) = self.neighbourhood(old.key);
        // The neighbour that a square grid has last at one spacing.
        let gap = distances[(2 * D - 2).min(distances.len() - 1)];
        let gap = gap.min(0.5 * self.prior.parameters.length_scale).max(self.cluster_radius());
        let chart = Chart::new(self.prior, &sites, gap).map(Arc::new);
        // The allowance is for the rounding of a root.
        let radius = |count: usize| {
            distances.get(count - 1).map_or(f64::INFINITY, |last| last * (1.0 + 1e-9))
        };
        let marks = Marks {
            influence: radius(NEIGHBOURS),
            reach: REACH * gap,
            worth: chart.as_ref().map_or(0.0, |chart| chart.worth),
        };
        Entry {
            key: old.key,
            marks,
            item: Page { cluster: old.item.cluster.clone(), chart, inner_radius: radius(INNER) },
        }
    }

    /// The part of a ray that is certain to lie in the air.
    fn free_part(&self, &Trial { ray, contact_noise }: &Trial<D>) -> Option<Ray<D>> {
        let Some(noise) = contact_noise else { return Some(ray) };
        let way = sub(ray.end, ray.origin);
        let share = 1.0 - (self.cell() + 3.0 * noise) / norm(way);
        (share > 0.0).then(|| Ray::new(ray.origin, add_scaled(ray.origin, share, way)))
    }

    /// An old ray, as far as the first surface that has since come into its way.
    fn unobstructed(&self, ray: Ray<D>) -> Ray<D> {
        let way = sub(ray.end, ray.origin);
        let met = unit(way).and_then(|ahead| self.first_crossing(ray.origin, ahead));
        let met = met.filter(|foot| norm(sub(foot.point, ray.origin)) < norm(way));
        Ray::new(ray.origin, met.map_or(ray.end, |foot| foot.point))
    }

    /// A guess at the outer side for a contact that does not tell it: that of the nearest cluster.
    fn outward(&self, point: [f64; D]) -> Normal<D> {
        let [nearest] = self.pages.nearest(point);
        let side = nearest.and_then(|near| match &near.entry.item {
            Page { chart: Some(_), .. } => unit(self.jet(point).gradient),
            Page { cluster, .. } => cluster.site.normal.direction(),
        });
        side.map_or(Normal::Unknown, Normal::Estimated)
    }
}

impl<'a, const D: usize> Update<'a, D> {
    pub(super) fn new(atlas: &'a mut Atlas<D>) -> Self {
        atlas.sites = Arc::default();
        Self { atlas, changed: BTreeMap::new(), is_all_stale: false, gone: Vec::new() }
    }

    pub(in crate::surface) fn atlas(&self) -> &Atlas<D> {
        self.atlas
    }

    pub(in crate::surface) fn set_prior(&mut self, prior: Prior) {
        (self.atlas.prior, self.is_all_stale) = (prior, true);
    }

    pub(super) fn edit(&mut self, key: Key<D>, change: impl FnOnce(&mut Cluster<D>)) {
        if let Some(mut entry) = self.atlas.pages.get(key).cloned() {
            // Set aside first, so that a cluster which no snapshot shares is not copied.
            let stand_in = Cluster { members: Vec::new(), ..*entry.item.cluster };
            let item =
                Page { cluster: Arc::new(stand_in), chart: None, inner_radius: f64::INFINITY };
            self.atlas.pages.set(Entry { item, ..entry });
            change(Arc::make_mut(&mut entry.item.cluster));
            self.atlas.pages.set(entry);
        }
    }

    fn note(&mut self, key: Key<D>) {
        self.changed.insert(key.id, key);
        self.atlas.net.offer(key, self.atlas.cluster_radius());
    }

    pub(super) fn found(&mut self, key: Key<D>, cluster: Cluster<D>) {
        let item = Page { cluster: Arc::new(cluster), chart: None, inner_radius: f64::INFINITY };
        self.atlas.pages.set(Entry { key, marks: Marks::default(), item });
        self.atlas.cluster_count += 1;
    }

    /// Adds a contact, and returns the key of its cluster, which has the contact's id if it is new.
    /// A `member` is also kept on its own.
    pub(in crate::surface) fn add(&mut self, id: u64, site: Site<D>, is_member: bool) -> Key<D> {
        let (atlas, member) = (&*self.atlas, is_member.then_some(Member { id, site }));
        let (now, noise_std) = (atlas.clock, atlas.noise_std());
        let home = atlas.pages.nearest::<3>(site.point).into_iter().flatten().find(|near| {
            near.squared_distance <= atlas.cluster_radius().powi(2)
                && near.entry.item.cluster.faces_like(&site)
        });
        let key = match home.map(|near| near.entry.key) {
            Some(key) => {
                self.edit(key, |cluster| {
                    cluster.touch(&site, now, noise_std);
                    cluster.members.extend(member);
                });
                key
            }
            None => {
                let mut cluster = Cluster::new(site, now, || atlas.outward(site.point));
                cluster.members.extend(member);
                if atlas.cluster_count < SPARSE {
                    cluster.born = 0;
                }
                self.atlas.push_back_voids(&site);
                self.found(Key { id, point: site.point }, cluster);
                Key { id, point: site.point }
            }
        };
        self.note(key);
        key
    }

    /// Takes a contact out of the cluster with this key: all of it, unless it has other members.
    pub(in crate::surface) fn remove(&mut self, id: u64, key: Key<D>) {
        let entry = self.atlas.pages.get(key);
        match entry.and_then(|entry| entry.item.cluster.without(id, self.atlas.noise_std())) {
            Some(rest) => {
                self.edit(key, |cluster| *cluster = rest);
                self.note(key);
            }
            None => self.delete(key),
        }
    }

    pub(super) fn delete(&mut self, key: Key<D>) {
        let atlas = &mut *self.atlas;
        let Some(entry) = atlas.pages.take(key) else { return };
        self.gone.extend(ids_of(&entry));
        self.changed.insert(key.id, key);
        atlas.cluster_count -= 1;
        let finest = atlas.cluster_radius();
        if atlas.net.spacing > 0.0 && atlas.cluster_count <= MAX_KNOTS / 2 {
            atlas.net =
                Net::new(0.0, atlas.pages.entries().iter().map(|entry| entry.key).collect());
        } else if atlas.net.remove(key) {
            for near in atlas.pages.nearest::<NEIGHBOURS>(key.point).into_iter().flatten() {
                atlas.net.offer(near.entry.key, finest);
            }
        }
    }

    /// Evicts the clusters of least worth until `capacity` are left.
    pub(in crate::surface) fn evict(&mut self, capacity: usize) {
        while self.atlas.cluster_count > capacity {
            self.refit();
            let (pages, excess) = (&self.atlas.pages, self.atlas.cluster_count - capacity);
            let mut chosen = BTreeMap::new();
            for entry in pages.least(excess, |marks| marks.worth) {
                // A cluster may be worth little only because of a neighbour that is about to go.
                let mut near = self.atlas.around(entry.key.point).into_iter().flatten();
                if !near.any(|near| chosen.contains_key(&near.entry.key.id)) {
                    chosen.insert(entry.key.id, entry.key);
                }
            }
            chosen.into_values().for_each(|key| self.delete(key));
        }
    }

    pub(super) fn refit(&mut self) {
        let (atlas, changed) = (&*self.atlas, std::mem::take(&mut self.changed));
        let is_all_stale = std::mem::take(&mut self.is_all_stale);
        let stale = if is_all_stale || 4 * changed.len() > atlas.cluster_count {
            atlas.pages.entries()
        } else {
            let mut stale = Vec::new();
            for key in changed.values() {
                let is_new =
                    atlas.pages.get(*key).is_some_and(|own| own.item.cluster.born == atlas.clock);
                atlas.pages.covering(
                    key.point,
                    |marks| marks.influence,
                    |entry| {
                        if !is_new
                            || norm(sub(entry.key.point, key.point)) <= entry.item.inner_radius
                        {
                            stale.push(entry);
                        }
                    },
                );
            }
            stale.sort_unstable_by_key(|entry| entry.key.id);
            stale.dedup_by_key(|entry| entry.key.id);
            stale
        };
        let fresh = parallel::tasks(stale.chunks(RUN), |_, run| {
            run.iter().map(|entry| atlas.charted(entry)).collect::<Vec<_>>()
        });
        let has_reshaped_knot = stale.iter().zip(fresh.iter().flatten()).any(|(old, new)| {
            old.item.is_wall() != new.item.is_wall() && atlas.net.knots.contains(&old.key)
        });
        let atlas = &mut *self.atlas;
        fresh.into_iter().flatten().for_each(|entry| atlas.pages.set(entry));
        if is_all_stale || has_reshaped_knot || atlas.net.is_stale() {
            let knots = atlas.net.knots.iter().filter_map(|&knot| atlas.pages.get(knot));
            // From afar, a thin wall has air on both sides.
            let from_afar = |page: &Page<D>| match page.is_wall() && atlas.net.spacing > 0.0 {
                true => Site { normal: Normal::Unknown, ..page.cluster.site },
                false => page.cluster.site,
            };
            let sites = knots.map(|entry| from_afar(&entry.item)).collect();
            atlas.net.fit(atlas.prior, sites);
        }
    }

    /// Takes in the free space of these readings, and brings the field up to date.
    pub(in crate::surface) fn finish(mut self, sightings: &[Sighting<D>]) -> Gone {
        let is_renewed = self.is_all_stale;
        self.refit();
        let atlas = self.atlas;
        let trials: Vec<_> =
            sightings.iter().filter_map(|one| Trial::of(one, atlas.noise_std())).collect();
        let rays: Vec<_> = trials.iter().filter_map(|trial| atlas.free_part(trial)).collect();
        atlas.swept.sweep(&rays);
        atlas.carve(&rays);
        if is_renewed {
            let earlier: Vec<_> =
                atlas.recent_trials().filter_map(|trial| atlas.free_part(trial)).collect();
            atlas.carve(&parallel::map(&earlier, |&ray| atlas.unobstructed(ray)));
        }
        atlas.recent.note(&trials);
        self.gone
    }
}
