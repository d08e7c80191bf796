//! A face of many contacts, as one process on a few sites that stand for them.
//!
//! A face bends over its whole width or not at all, so near contacts tell it little but their mean.

use suffstat_geometry::{Bounds, ImplicitField, Jet};

use super::{interface::SurfaceField, patches::Merged, trend::Trend};
use crate::Error;
use crate::surface::{
    process::{Prior, Process, Site, samples_of},
    record::{StoredSite, SurfaceRecord},
    tuning::FACE_ROWS,
    uncertainty::HeldOut,
};

pub(super) struct Summary<const D: usize> {
    trend: Trend<D>,
    sites: Vec<Site<D>>,
    process: Process<D>,
}

impl<const D: usize> Summary<D> {
    /// The `sites` are residuals from the `trend`. Anchors are not merged.
    pub(super) fn new(prior: Prior, trend: Trend<D>, sites: Vec<Site<D>>) -> Result<Self, Error> {
        // Merging needs whole normals.
        let contacts: Vec<_> = samples_of(&sites).map(|site| trend.restored(site)).collect();
        let region = Bounds::around(contacts.iter().map(|contact| contact.point));
        let merged = region.map_or(Vec::new(), |region| {
            Merged::new(&prior, region, contacts.iter(), FACE_ROWS / (D + 1)).sites
        });
        let anchors = sites.iter().filter(|site| site.is_anchor).copied();
        let few = merged.iter().map(|contact| trend.residual(contact)).chain(anchors).collect();
        Ok(Self { trend, process: Process::new(prior, few)?, sites })
    }
}

impl<const D: usize> ImplicitField<D> for Summary<D> {
    fn jet(&self, point: [f64; D]) -> Jet<D> {
        self.process.jet(point)
    }

    fn value(&self, point: [f64; D]) -> f64 {
        self.process.value(point)
    }
}

impl<const D: usize> SurfaceField<D> for Summary<D> {
    fn prior(&self) -> &Prior {
        &self.process.prior
    }

    fn sites(&self) -> &[Site<D>] {
        &self.sites
    }

    /// Of the merged sites.
    fn log_evidence(&self) -> f64 {
        self.process.log_evidence()
    }

    fn stds(&self, points: &[[f64; D]]) -> Vec<f64> {
        self.process.stds(points)
    }

    fn store(&self, record: &mut SurfaceRecord) {
        record.sites = self.sites.iter().map(StoredSite::of).collect();
    }

    /// Each merged site is held out whole.
    fn held_out(&self) -> Vec<HeldOut<D>> {
        self.process.held_out()
    }

    fn merged_about(&self) -> Option<Trend<D>> {
        Some(self.trend)
    }
}
