//! Forgetting the clusters that readings contradict, and those around them that went with them.

use std::collections::BTreeMap;

use suffstat_numeric::parallel;

use super::{
    Atlas, Sighting, Update,
    chart::NEIGHBOURS,
    cluster::{CREDITS, Cluster, Standing},
    tree::Key,
};

/// The most strikes against one cluster that count in one batch, whose errors are not independent.
const MAX_STRIKES: u8 = 2;

/// The strikes against each cluster, by id.
pub(in crate::surface) struct Strikes<const D: usize>(BTreeMap<u64, (Key<D>, u8)>);

impl<const D: usize> Atlas<D> {
    pub(in crate::surface) fn strikes(&self, sightings: &[Sighting<D>]) -> Strikes<D> {
        let mut strikes = BTreeMap::new();
        for key in parallel::map(sightings, |sighting| self.struck_by(sighting)).concat() {
            let (_, count) = strikes.entry(key.id).or_insert((key, 0));
            *count = MAX_STRIKES.min(*count + 1);
        }
        Strikes(strikes)
    }
}

impl<const D: usize> Update<'_, D> {
    fn standing(&self, key: Key<D>) -> Option<Standing> {
        self.atlas.pages.get(key).map(|entry| entry.item.cluster.standing)
    }

    /// Forgets the clusters that have run out of credit, unless this batch has touched them.
    pub(in crate::surface) fn forget(&mut self, Strikes(strikes): Strikes<D>) {
        let mut pending: Vec<_> = strikes.into_values().collect();
        let now = self.atlas.clock;
        while let Some((key, strikes)) = pending.pop() {
            let Some(old) = self.standing(key).filter(|old| old.last_touched < now) else {
                continue;
            };
            let credit = old.credit.saturating_sub(strikes << u8::from(old.is_suspect));
            let since = old.doubted_since.unwrap_or(now);
            if credit > 0 {
                let standing = Standing { credit, doubted_since: Some(since), ..old };
                self.edit(key, |cluster| cluster.standing = standing);
            } else {
                let stranded = self.strand_around(key, since);
                pending.extend(stranded.into_iter().map(|key| (key, CREDITS[1])));
                self.delete(key);
                pending
                    .extend(self.suspect_around(key.point, since).into_iter().map(|key| (key, 1)));
            }
        }
    }

    /// Tells the clusters next to one that it is being forgotten. Returns those, untouched `since` it was
    /// first doubted, that have now lost most of their neighbours: an island goes, but not a shore.
    fn strand_around(&mut self, key: Key<D>, since: u64) -> Vec<Key<D>> {
        // Two along a curve, and six on a surface.
        let around = 4 * D - 6;
        let Some(gone) = self.atlas.pages.get(key) else { return Vec::new() };
        let near = self.atlas.pages.nearest::<NEIGHBOURS>(key.point).into_iter().flatten();
        let next = near.filter(|near| near.entry.key != key).take(around).filter(|near| {
            near.squared_distance.sqrt() <= gone.marks.reach
                && near.entry.item.cluster.standing.last_touched < since
        });
        let mut next: Vec<_> = next.map(|near| near.entry.key).collect();
        next.retain(|&key| {
            self.edit(key, |Cluster { standing, .. }| {
                standing.lost = standing.lost.saturating_add(1)
            });
            self.standing(key).is_some_and(|standing| 2 * usize::from(standing.lost) > around)
        });
        next
    }

    /// Things move as a whole. So the clusters around forgotten surface, untouched `since` it was first
    /// doubted, become suspects. Returns those that the contacts since then contradict.
    fn suspect_around(&mut self, point: [f64; D], since: u64) -> Vec<Key<D>> {
        let near = self.atlas.pages.nearest::<NEIGHBOURS>(point).into_iter().flatten();
        let suspects = near.map(|near| near.entry).filter(|entry| {
            let Standing { last_touched, is_suspect, .. } = entry.item.cluster.standing;
            last_touched < since && !is_suspect
        });
        let mut suspects: Vec<_> = suspects.map(|entry| entry.key).collect();
        suspects.retain(|&key| {
            self.edit(key, |Cluster { standing, .. }| {
                standing.is_suspect = true;
                standing.doubted_since =
                    Some(standing.doubted_since.map_or(since, |own| own.min(since)));
            });
            let atlas = &*self.atlas;
            let near = atlas.pages.nearest::<NEIGHBOURS>(key.point).into_iter().flatten();
            let mut newer = near.map(|near| &near.entry.item.cluster);
            atlas.pages.get(key).is_some_and(|old| {
                newer.any(|new| {
                    new.standing.last_touched >= since && atlas.displaces(&new.site, old)
                })
            })
        });
        suspects
    }
}
