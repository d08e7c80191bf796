//! Smooth fields, exact or patched as their size asks, and the sheets that are made of them.

use std::sync::Arc;

use suffstat_geometry::Bounds;
use suffstat_info::ModelError;

use super::{
    interface::{Calibrated, Sheet, SurfaceField},
    patches::{Layout, Patches},
};
use crate::Error;
use crate::surface::{
    process::{Prior, Process, Site, row_count, samples_of},
    record::{StoredParameters, StoredSheet, StoredSite},
    tuning::MAX_EXACT_ROWS,
};

/// Anchors do not count toward the limit of an exact process, unless they double it.
pub(crate) fn smooth_field<const D: usize>(
    prior: Prior,
    sites: Vec<Site<D>>,
) -> Result<Arc<dyn SurfaceField<D>>, Error> {
    const { assert!(D == 2 || D == 3, "surfaces have two or three dimensions") };
    let rows: usize = samples_of(&sites).map(Site::row_count).sum();
    Ok(match Bounds::around(samples_of(&sites).map(|site| site.point)) {
        Some(data) if rows > MAX_EXACT_ROWS || row_count(&sites) > 2 * MAX_EXACT_ROWS => {
            Arc::new(Patches::new(prior, Layout::over(data, samples_of(&sites).count()), sites)?)
        }
        _ => Arc::new(Process::new(prior, sites)?),
    })
}

impl<const D: usize> Sheet<D> {
    pub(crate) fn new(
        prior: Prior,
        members: Vec<usize>,
        sites: Vec<Site<D>>,
    ) -> Result<Self, Error> {
        Ok(Self { fit: Calibrated::new(smooth_field(prior, sites)?), members })
    }

    pub(crate) fn field(&self) -> &dyn SurfaceField<D> {
        &*self.fit.field
    }

    pub(crate) fn stored(&self) -> StoredSheet {
        StoredSheet {
            parameters: StoredParameters::of(self.field().prior()),
            members: self.members.clone(),
            anchors: self.field().sites()[self.members.len()..]
                .iter()
                .map(StoredSite::of)
                .collect(),
        }
    }

    /// `observed` makes a site of a member's place in the list and its sample of the `smooth` fit.
    pub(crate) fn open(
        stored: StoredSheet,
        smooth: &Calibrated<D>,
        observed: impl Fn(usize, &Site<D>) -> Site<D>,
    ) -> Result<Self, Error> {
        let contacts: Vec<_> = samples_of(smooth.field.sites()).collect();
        let site = |(place, &sample): (usize, &usize)| match contacts.get(sample) {
            Some(contact) => Ok(observed(place, contact)),
            None => Err(ModelError::NoSuchSample { sample, count: contacts.len() }),
        };
        let mut sites: Vec<_> =
            stored.members.iter().enumerate().map(site).collect::<Result<_, _>>()?;
        for (index, anchor) in stored.anchors.iter().enumerate() {
            sites.push(Site { is_anchor: true, ..anchor.open(index)? });
        }
        Self::new(
            stored.parameters.open(smooth.field.prior().parameters.kernel)?,
            stored.members,
            sites,
        )
    }
}
