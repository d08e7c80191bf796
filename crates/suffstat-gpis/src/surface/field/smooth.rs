//! Smooth fields, exact or patched as their size asks, and the sheets that are made of them.

use std::sync::Arc;

use suffstat_geometry::Bounds;
use suffstat_info::ModelError;

use super::{
    interface::{Calibrated, Sheet, SurfaceField},
    patches::{Layout, Patches},
    summary::Summary,
    trend::Trend,
};
use crate::Error;
use crate::surface::{
    process::{Prior, Process, Site, row_count, samples_of},
    record::{StoredParameters, StoredSheet, StoredSite},
    tuning::MAX_EXACT_ROWS,
};

/// Anchors do not count toward the limit of an exact process, unless they double it.
pub(super) fn fits_one_process<const D: usize>(sites: &[Site<D>]) -> bool {
    let rows: usize = samples_of(sites).map(Site::row_count).sum();
    rows <= MAX_EXACT_ROWS && row_count(sites) <= 2 * MAX_EXACT_ROWS
}

pub(crate) fn smooth_field<const D: usize>(
    prior: Prior,
    sites: Vec<Site<D>>,
) -> Result<Arc<dyn SurfaceField<D>>, Error> {
    const { assert!(D == 2 || D == 3, "surfaces have two or three dimensions") };

    Ok(match Bounds::around(samples_of(&sites).map(|site| site.point)) {
        Some(data) if !fits_one_process(&sites) => {
            Arc::new(Patches::new(prior, Layout::over(data, samples_of(&sites).count()), sites)?)
        }
        _ => Arc::new(Process::new(prior, sites)?),
    })
}

/// A field of the same kind and prior, given these sites instead.
pub(crate) fn refitted<const D: usize>(
    field: &dyn SurfaceField<D>,
    sites: Vec<Site<D>>,
) -> Result<Arc<dyn SurfaceField<D>>, Error> {
    field_of(*field.prior(), field.merged_about(), sites)
}

fn field_of<const D: usize>(
    prior: Prior,
    merged_about: Option<Trend<D>>,
    sites: Vec<Site<D>>,
) -> Result<Arc<dyn SurfaceField<D>>, Error> {
    match merged_about {
        Some(trend) => Ok(Arc::new(Summary::new(prior, trend, sites)?)),
        None => smooth_field(prior, sites),
    }
}

impl<const D: usize> Sheet<D> {
    pub(crate) fn of(field: Arc<dyn SurfaceField<D>>, members: Vec<usize>) -> Self {
        Self { fit: Calibrated::new(field), members }
    }

    pub(crate) fn new(
        prior: Prior,
        members: Vec<usize>,
        sites: Vec<Site<D>>,
    ) -> Result<Self, Error> {
        Ok(Self::of(smooth_field(prior, sites)?, members))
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
        merged_about: Option<Trend<D>>,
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
        let prior = stored.parameters.open(smooth.field.prior().parameters.kernel)?;
        Ok(Self::of(field_of(prior, merged_about, sites)?, stored.members))
    }
}
