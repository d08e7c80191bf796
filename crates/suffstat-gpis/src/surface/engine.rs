//! The two ways to compute a surface's field: exactly, or by patches.

use std::sync::{Arc, OnceLock};

use super::{
    jet::Jet,
    patches::{Change, Layout, Patches},
    prior::Prior,
    process::Process,
    site::{Site, row_count},
};
use crate::{Error, vector::Bounds};

/// The most rows of an exact process: 1,024 contacts with normals in 3-D.
pub(super) const MAX_EXACT_ROWS: usize = 4096;

#[derive(Clone, Debug)]
pub(super) enum Engine<const D: usize> {
    Exact(Process<D>),
    Patched {
        patches: Patches<D>,
        /// The sites in the caller's order. A live map has no order, and lists them only on demand.
        sites: Arc<OnceLock<Vec<Site<D>>>>,
    },
}

impl<const D: usize> Engine<D> {
    pub(super) fn new(prior: Prior, sites: Vec<Site<D>>) -> Result<Self, Error> {
        let samples: usize = sites.iter().filter(|site| !site.is_anchor).map(Site::row_count).sum();
        match Bounds::around(sites.iter().map(|site| site.point)) {
            Some(data) if samples > MAX_EXACT_ROWS || row_count(&sites) > 2 * MAX_EXACT_ROWS => {
                Self::patched(prior, Layout::over(data, sites.len()), sites)
            }
            _ => Process::new(prior, sites).map(Self::Exact),
        }
    }

    pub(super) fn patched(
        prior: Prior,
        layout: Layout<D>,
        sites: Vec<Site<D>>,
    ) -> Result<Self, Error> {
        Ok(Self::Patched {
            patches: Patches::new(prior, layout, &sites)?,
            sites: Arc::new(sites.into()),
        })
    }

    /// The same kind of engine, fitted again with further sites.
    pub(super) fn with(&self, more: Vec<Site<D>>) -> Result<Self, Error> {
        let sites = [self.sites(), &more].concat();
        match self {
            Self::Exact(process) => Self::new(process.prior, sites),
            Self::Patched { patches, .. } => Self::patched(patches.prior, patches.layout, sites),
        }
    }

    pub(super) fn prior(&self) -> &Prior {
        match self {
            Self::Exact(process) => &process.prior,
            Self::Patched { patches, .. } => &patches.prior,
        }
    }

    pub(super) fn sites(&self) -> &[Site<D>] {
        match self {
            Self::Exact(process) => &process.sites,
            Self::Patched { patches, sites } => sites.get_or_init(|| patches.sites()),
        }
    }

    /// Points from which every piece of the surface can be reached.
    pub(super) fn landmarks(&self) -> Vec<[f64; D]> {
        match self {
            Self::Exact(process) => {
                process.sites.iter().filter(|site| !site.is_anchor).map(|site| site.point).collect()
            }
            Self::Patched { patches, .. } => patches.landmarks(),
        }
    }

    pub(super) fn log_evidence(&self) -> f64 {
        match self {
            Self::Exact(process) => process.log_evidence(),
            Self::Patched { patches, .. } => patches.log_evidence(),
        }
    }

    pub(super) fn mean(&self, point: [f64; D]) -> f64 {
        match self {
            Self::Exact(process) => process.mean(point),
            Self::Patched { patches, .. } => patches.mean(point),
        }
    }

    pub(super) fn jet(&self, point: [f64; D]) -> Jet<D> {
        match self {
            Self::Exact(process) => process.jet(point),
            Self::Patched { patches, .. } => patches.jet(point),
        }
    }

    pub(super) fn std(&self, point: [f64; D]) -> f64 {
        match self {
            Self::Exact(process) => process.stds(&[point])[0],
            Self::Patched { patches, .. } => patches.std(point),
        }
    }

    pub(super) fn stds(&self, points: &[[f64; D]]) -> Vec<f64> {
        match self {
            Self::Exact(process) => process.stds(points),
            Self::Patched { patches, .. } => patches.stds(points),
        }
    }

    /// Observes one more site. A failure changes nothing.
    pub(super) fn push(&mut self, site: Site<D>) -> Result<(), Error> {
        match self {
            Self::Exact(process)
                if process.basis.row_count() + site.row_count() <= MAX_EXACT_ROWS =>
            {
                process.push(site)
            }
            Self::Exact(process) => {
                Self::new(process.prior, [&process.sites[..], &[site]].concat())
                    .map(|engine| *self = engine)
            }
            Self::Patched { .. } => {
                self.change_patches(Change::Insert, site, |sites| sites.push(site))
            }
        }
    }

    pub(super) fn remove(&mut self, index: usize) -> Result<(), Error> {
        match self {
            Self::Exact(process) => process.remove(index),
            Self::Patched { .. } => {
                self.change_patches(Change::Remove, self.sites()[index], |sites| {
                    _ = sites.remove(index)
                })?
            }
        }
        Ok(())
    }

    fn change_patches(
        &mut self,
        change: Change,
        site: Site<D>,
        mend_list: impl FnOnce(&mut Vec<Site<D>>),
    ) -> Result<(), Error> {
        if let Self::Patched { patches, sites } = self {
            sites.get_or_init(|| patches.sites());
            patches.apply(change, &site)?;
            Arc::make_mut(sites).get_mut().map(mend_list);
        }
        Ok(())
    }
}
