//! Forgetting the clusters that readings contradict, and those around them that went with them.

use std::collections::BTreeMap;

use suffstat_geometry::Key;
use suffstat_numeric::parallel;

use super::{Atlas, cluster::Cluster, contradiction::Measurement, update::Update};
use crate::surface::{
    record::Belief,
    tuning::{CREDITS, PREDICTORS},
};

/// How often each cluster was contradicted, by id.
pub(crate) struct Contradictions<const D: usize>(BTreeMap<u64, (Key<D>, u8)>);

impl<const D: usize> Atlas<D> {
    pub(crate) fn contradictions(&self, readings: &[Measurement<D>]) -> Contradictions<D> {
        let mut counts = BTreeMap::new();
        for key in parallel::map(readings, |reading| self.contradicted_by(reading)).concat() {
            let (_, count) = counts.entry(key.id).or_insert((key, 0));
            // The errors of one batch are not independent, so it counts for no more than forgets a new cluster.
            *count = CREDITS[0].min(*count + 1);
        }
        Contradictions(counts)
    }
}

impl<const D: usize> Update<'_, D> {
    fn belief(&self, key: Key<D>) -> Option<Belief> {
        self.atlas.charts.get(key).map(|entry| entry.cluster.belief)
    }

    /// Forgets the clusters that have run out of credit, unless this batch has touched them.
    pub(crate) fn forget(&mut self, Contradictions(counts): Contradictions<D>) {
        let mut pending: Vec<_> = counts.into_values().collect();
        let now = self.atlas.clock;
        while let Some((key, count)) = pending.pop() {
            let Some(old) = self.belief(key).filter(|old| old.last_touched < now) else {
                continue;
            };
            let credit = old.credit.saturating_sub(count << u8::from(old.is_suspect));
            let since = old.doubted_since.unwrap_or(now);
            if credit > 0 {
                let belief = Belief { credit, doubted_since: Some(since), ..old };
                self.edit(key, |cluster| cluster.belief = belief);
            } else {
                let isolated = self.isolate_around(key, since);
                pending.extend(isolated.into_iter().map(|key| (key, CREDITS[1])));
                self.delete(key);
                pending
                    .extend(self.suspect_around(key.point, since).into_iter().map(|key| (key, 1)));
            }
        }
    }

    /// Tells the clusters next to one that it is being forgotten. Returns those, untouched `since` it was
    /// first doubted, that have now lost most of their neighbours. So the rest of a thing that has
    /// moved goes too, while the edge of the surface around it stays.
    fn isolate_around(&mut self, key: Key<D>, since: u64) -> Vec<Key<D>> {
        // Two along a curve, and six on a surface.
        let around = 4 * D - 6;
        let Some(gone) = self.atlas.charts.get(key) else { return Vec::new() };
        let near = self.atlas.charts.nearest::<PREDICTORS>(key.point).into_iter().flatten();
        let next = near.filter(|near| near.item.key != key).take(around).filter(|near| {
            near.squared_distance.sqrt() <= gone.reach
                && near.item.cluster.belief.last_touched < since
        });
        let mut next: Vec<_> = next.map(|near| near.item.key).collect();
        next.retain(|&key| {
            self.edit(key, |Cluster { belief, .. }| belief.lost = belief.lost.saturating_add(1));
            self.belief(key).is_some_and(|belief| 2 * usize::from(belief.lost) > around)
        });
        next
    }

    /// Things move as a whole. So the clusters around forgotten surface, untouched `since` it was first
    /// doubted, become suspects. Returns those that the contacts since then contradict.
    fn suspect_around(&mut self, point: [f64; D], since: u64) -> Vec<Key<D>> {
        let near = self.atlas.charts.nearest::<PREDICTORS>(point).into_iter().flatten();
        let suspects = near.map(|near| near.item).filter(|entry| {
            let Belief { last_touched, is_suspect, .. } = entry.cluster.belief;
            last_touched < since && !is_suspect
        });
        let mut suspects: Vec<_> = suspects.map(|entry| entry.key).collect();
        suspects.retain(|&key| {
            self.edit(key, |Cluster { belief, .. }| {
                belief.is_suspect = true;
                belief.doubted_since =
                    Some(belief.doubted_since.map_or(since, |own| own.min(since)));
            });
            let atlas = &*self.atlas;
            let near = atlas.charts.nearest::<PREDICTORS>(key.point).into_iter().flatten();
            let mut newer = near.map(|near| &near.item.cluster);
            atlas.charts.get(key).is_some_and(|old| {
                newer.any(|new| new.belief.last_touched >= since && atlas.displaces(&new.site, old))
            })
        });
        suspects
    }
}
