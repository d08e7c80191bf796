//! The ways to compute a surface's field: exactly, by patches, or by the charts of a live map.

use std::sync::Arc;

use suffstat_numeric::parallel;

use super::{
    atlas::Atlas,
    estimate::comparable_log_evidence,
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
        /// The sites in the caller's order.
        sites: Arc<Vec<Site<D>>>,
    },
    Live(Atlas<D>),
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
        Ok(Self::Patched { patches: Patches::new(prior, layout, &sites)?, sites: Arc::new(sites) })
    }

    /// The same kind of engine, fitted again with further sites.
    pub(super) fn with(&self, more: Vec<Site<D>>) -> Result<Self, Error> {
        let sites = [self.sites(), &more].concat();
        match self {
            Self::Exact(_) | Self::Live(_) => Self::new(*self.prior(), sites),
            Self::Patched { patches, .. } => Self::patched(patches.prior, patches.layout, sites),
        }
    }

    pub(super) fn prior(&self) -> &Prior {
        match self {
            Self::Exact(process) => &process.prior,
            Self::Patched { patches, .. } => &patches.prior,
            Self::Live(atlas) => &atlas.prior,
        }
    }

    pub(super) fn atlas(&self) -> Option<&Atlas<D>> {
        if let Self::Live(atlas) = self { Some(atlas) } else { None }
    }

    pub(super) fn sites(&self) -> &[Site<D>] {
        match self {
            Self::Exact(process) => &process.sites,
            Self::Patched { sites, .. } => sites,
            Self::Live(atlas) => atlas.sites(),
        }
    }

    /// Points from which every piece of the surface can be reached.
    pub(super) fn landmarks(&self) -> Vec<[f64; D]> {
        match self {
            Self::Exact(_) | Self::Live(_) => {
                self.sites().iter().filter(|site| !site.is_anchor).map(|site| site.point).collect()
            }
            Self::Patched { patches, .. } => patches.landmarks(),
        }
    }

    pub(super) fn log_evidence(&self) -> f64 {
        match self {
            Self::Exact(process) => process.log_evidence(),
            Self::Patched { patches, .. } => patches.log_evidence(),
            Self::Live(atlas) => {
                comparable_log_evidence(atlas.prior, atlas.sites()).unwrap_or(f64::NEG_INFINITY)
            }
        }
    }

    pub(super) fn mean(&self, point: [f64; D]) -> f64 {
        match self {
            Self::Exact(process) => process.mean(point),
            Self::Patched { patches, .. } => patches.mean(point),
            Self::Live(atlas) => atlas.jet(point).value,
        }
    }

    pub(super) fn jet(&self, point: [f64; D]) -> Jet<D> {
        match self {
            Self::Exact(process) => process.jet(point),
            Self::Patched { patches, .. } => patches.jet(point),
            Self::Live(atlas) => atlas.jet(point),
        }
    }

    pub(super) fn std(&self, point: [f64; D]) -> f64 {
        match self {
            Self::Exact(process) => process.stds(&[point])[0],
            Self::Patched { patches, .. } => patches.std(point),
            Self::Live(atlas) => atlas.read(point).1,
        }
    }

    pub(super) fn stds(&self, points: &[[f64; D]]) -> Vec<f64> {
        match self {
            Self::Exact(process) => process.stds(points),
            Self::Patched { patches, .. } => patches.stds(points),
            Self::Live(atlas) => parallel::map(points, |&point| atlas.read(point).1),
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
            Self::Exact(_) | Self::Live(_) => self.with(vec![site]).map(|engine| *self = engine),
            Self::Patched { .. } => {
                self.change_patches(Change::Insert, site, |sites| sites.push(site))
            }
        }
    }

    pub(super) fn remove(&mut self, index: usize) -> Result<(), Error> {
        match self {
            Self::Exact(process) => process.remove(index),
            Self::Live(atlas) => {
                let sites = atlas.sites();
                *self = Self::new(atlas.prior, [&sites[..index], &sites[index + 1..]].concat())?;
            }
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
            patches.apply(change, &site)?;
            mend_list(Arc::make_mut(sites));
        }
        Ok(())
    }
}
