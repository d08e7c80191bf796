//! The settings of a live map.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{LiveMap, domain};
use crate::{
    Error, Surface, SurfaceParameters, error,
    radial::Radial,
    surface::{atlas::Atlas, engine::Engine, prior::Prior},
};

/// Where the parameters other than the noise come from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Scaling {
    Stated,
    Estimated,
}

/// What is kept of contacts that are too close to tell apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Retention {
    Each,
    Merged,
}

/// The settings of a [`LiveMap`]. By default it admits every contact.
#[derive(Clone, Debug)]
#[must_use]
pub struct LiveMapBuilder<const D: usize> {
    pub(super) parameters: SurfaceParameters,
    pub(super) scaling: Scaling,
    pub(super) retention: Retention,
    pub(super) lambda: Option<f64>,
    pub(super) outlier_gate: Option<f64>,
    pub(super) capacity: usize,
}

impl<const D: usize> LiveMapBuilder<D> {
    pub(super) fn new(
        parameters: SurfaceParameters,
        scaling: Scaling,
        retention: Retention,
    ) -> Self {
        let capacity = Surface::<D>::MAX_POINTS;
        Self { parameters, scaling, retention, lambda: None, outlier_gate: None, capacity }
    }

    /// Admits only contacts worth more than this many nats: the divergence by which a contact's position
    /// moves the posterior. Its normal is not counted.
    pub fn lambda(self, lambda: f64) -> Self {
        Self { lambda: Some(lambda), ..self }
    }

    /// Refuses contacts that lie more than this many predicted standard deviations off the surface.
    ///
    /// The field's std grows with the distance from the contacts, so the gate catches slips near the
    /// known surface, and lets far contacts in as new surface.
    pub fn outlier_gate(self, deviations: f64) -> Self {
        Self { outlier_gate: Some(deviations), ..self }
    }

    /// The most contacts. A [merging](Self::merging) map then evicts those that carry least information,
    /// and any other refuses new ones.
    pub fn capacity(self, capacity: usize) -> Self {
        Self { capacity: capacity.min(Surface::<D>::MAX_POINTS), ..self }
    }

    /// Averages a contact into an earlier one within three noise deviations, without an id of its own.
    /// Memory then follows the area of the surface, and not the number of readings.
    pub fn merging(self) -> Self {
        Self { retention: Retention::Merged, ..self }
    }

    /// An empty map.
    ///
    /// # Errors
    /// A setting that is not positive, or the thin-plate or linear kernel, which a growing map cannot use.
    #[inline(never)]
    pub fn build(self) -> Result<LiveMap<D>, Error> {
        const { assert!(D == 2 || D == 3, "surfaces have two or three dimensions") };
        error::positive("the noise", self.parameters.noise_std)?;
        self.lambda.map(|lambda| error::positive("lambda", lambda)).transpose()?;
        self.outlier_gate.map(|gate| error::positive("the outlier gate", gate)).transpose()?;
        let prior = Prior::new(self.parameters)?;
        if prior.radial == Radial::ThinPlate {
            return Err(Error::UnboundedThinPlate);
        }
        let atlas = Atlas::new(prior);
        let domain = domain(&atlas);
        let surface = Surface::plain(Engine::Live(atlas), domain);
        Ok(LiveMap { settings: self, surface, clusters: BTreeMap::new(), next_id: 0, reviewed: 0 })
    }
}
