//! Inducing points: a few clusters, evenly spread, whose process gives the field far from all contacts.

use std::sync::Arc;

use suffstat_geometry::{Coverage, Key, tuning::GROWTH, vector::squared_distance};

use super::compact::{CompactProcess, local_process};
use crate::surface::{
    process::{Prior, Site},
    tuning::INDUCING_POINTS,
};

#[derive(Clone)]
pub(crate) struct InducingPoints<const D: usize> {
    /// The least distance between them. While it is zero, every cluster is one.
    pub(crate) spacing: f64,
    pub(crate) keys: Vec<Key<D>>,
    /// Absent if they have changed since the fit, or there are none.
    pub(crate) process: Option<Arc<CompactProcess<D>>>,
    /// As of the last fit.
    pub(crate) coverage: Arc<Coverage<D>>,
}

impl<const D: usize> InducingPoints<D> {
    pub(crate) fn new(spacing: f64, keys: Vec<Key<D>>) -> Self {
        Self { spacing, keys, process: None, coverage: Arc::new(Coverage::new(&[], 1.0)) }
    }

    /// Takes note of a cluster that is new or has changed. `finest` is the least spacing worth trying.
    pub(crate) fn offer(&mut self, key: Key<D>, finest: f64) {
        if self.keys.contains(&key) {
            self.process = None;
        } else if self.has_room_at(key.point) {
            self.keys.push(key);
            self.process = None;
            if self.keys.len() > INDUCING_POINTS {
                self.coarsen(finest);
            }
        }
    }

    fn has_room_at(&self, point: [f64; D]) -> bool {
        self.keys.iter().all(|key| squared_distance(key.point, point) >= self.spacing.powi(2))
    }

    /// Widens the spacing until a quarter of the places are free.
    fn coarsen(&mut self, finest: f64) {
        let all = self.keys.clone();
        while self.keys.len() > INDUCING_POINTS * 3 / 4 {
            self.spacing = finest.max(GROWTH * self.spacing);
            self.keys.clear();
            for &key in &all {
                if self.has_room_at(key.point) {
                    self.keys.push(key);
                }
            }
        }
    }

    /// Returns whether the cluster was one of them.
    pub(crate) fn remove(&mut self, key: Key<D>) -> bool {
        let Some(place) = self.keys.iter().position(|&own| own == key) else { return false };
        self.keys.remove(place);
        self.process = None;
        true
    }

    /// `sites` are those of the keys.
    pub(crate) fn fit(&mut self, prior: Prior, sites: Vec<Site<D>>) {
        let process = Some(sites)
            .filter(|sites| !sites.is_empty())
            .and_then(|sites| local_process(prior, sites));
        let points: Vec<_> =
            process.iter().flat_map(|process| &process.sites).map(Site::oriented).collect();
        self.coverage = Arc::new(Coverage::new(&points, prior.parameters.noise_std));
        self.process = process.map(|process| Arc::new(CompactProcess::new(process, usize::MAX)));
    }
}
