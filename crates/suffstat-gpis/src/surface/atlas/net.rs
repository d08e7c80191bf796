//! A few clusters, evenly spread, whose process gives the field far from all contacts.

use std::sync::Arc;

use super::{
    sheet::{self, MAX_ROWS, Sheet},
    tree::Key,
};
use crate::{
    surface::{prior::Prior, site::Site},
    vector::{add_scaled, dot, norm, squared_distance, sub},
};

pub(super) const MAX_KNOTS: usize = MAX_ROWS / 4;
/// The spacing grows by this factor until a quarter of the knots have gone.
const COARSENING: f64 = 1.15;

#[derive(Clone, Debug, Default)]
pub(super) struct Net<const D: usize> {
    /// The least distance between knots. While it is zero, every cluster is one.
    pub(super) spacing: f64,
    pub(super) knots: Vec<Key<D>>,
    /// Absent if the knots have changed since the fit, or there are none.
    fitted: Option<Arc<Fitted<D>>>,
}

#[derive(Debug)]
struct Fitted<const D: usize> {
    sheet: Sheet<D>,
    sites: Vec<Site<D>>,
}

impl<const D: usize> Net<D> {
    pub(super) fn new(spacing: f64, knots: Vec<Key<D>>) -> Self {
        Self { spacing, knots, fitted: None }
    }

    pub(super) fn sheet(&self) -> Option<&Sheet<D>> {
        self.fitted.as_ref().map(|fitted| &fitted.sheet)
    }

    /// Takes note of a cluster that is new or has changed. `finest` is the least spacing worth trying.
    pub(super) fn offer(&mut self, key: Key<D>, finest: f64) {
        if self.knots.contains(&key) {
            self.fitted = None;
        } else if self.has_room_at(key.point) {
            self.knots.push(key);
            self.fitted = None;
            if self.knots.len() > MAX_KNOTS {
                self.coarsen(finest);
            }
        }
    }

    fn has_room_at(&self, point: [f64; D]) -> bool {
        self.knots.iter().all(|knot| squared_distance(knot.point, point) >= self.spacing.powi(2))
    }

    fn coarsen(&mut self, finest: f64) {
        let all = self.knots.clone();
        while self.knots.len() > MAX_KNOTS * 3 / 4 {
            self.spacing = finest.max(COARSENING * self.spacing);
            self.knots.clear();
            for &knot in &all {
                if self.has_room_at(knot.point) {
                    self.knots.push(knot);
                }
            }
        }
    }

    /// Returns whether the cluster was a knot.
    pub(super) fn remove(&mut self, key: Key<D>) -> bool {
        let Some(place) = self.knots.iter().position(|&knot| knot == key) else { return false };
        self.knots.remove(place);
        self.fitted = None;
        true
    }

    pub(super) fn is_stale(&self) -> bool {
        self.fitted.is_none()
    }

    /// `sites` are those of the knots.
    pub(super) fn fit(&mut self, prior: Prior, sites: Vec<Site<D>>) {
        let process = Some(sites).filter(|sites| !sites.is_empty());
        self.fitted = process.and_then(|sites| sheet::fit(prior, sites)).map(|process| {
            Arc::new(Fitted { sites: process.sites.clone(), sheet: Sheet::new(process, MAX_ROWS) })
        });
    }

    /// From 0 where contacts surround a point to 1 where they fill half its view or less.
    ///
    /// The directions to a closed surface, weighted by solid angle, cancel.
    pub(super) fn exposure(&self, point: [f64; D]) -> f64 {
        let (mut resultant, mut total) = ([0.0; D], 0.0);
        for site in self.fitted.iter().flat_map(|fitted| &fitted.sites) {
            let (way, normal) = (sub(site.point, point), site.normal.direction());
            let distance = norm(way);
            let angle = normal.map_or(0.0, |n| dot(n, way).abs()) / distance.powi(D as i32);
            (resultant, total) = (add_scaled(resultant, angle / distance, way), total + angle);
        }
        (2.0 * norm(resultant) / total).min(1.0)
    }
}
