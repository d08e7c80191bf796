//! The patched surface: local processes on a tree of cubes, blended into a coarse global one.
//!
//! Each cell of the tree has a patch that observes the sites in and around it, or a summary of them if
//! they are many; the cell is split if that summary hides detail. At a point, the smallest patches speak
//! first, weighted by a smooth partition of unity and by how near their sites are. Whatever weight they
//! leave goes to larger ones, and last to the global process. So holes close at the scale of the hole,
//! and no patch depends on another.

mod blend;
mod cell;
mod merge;
mod patch;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;

use suffstat_geometry::{
    Bounds, sample,
    tuning::{LARGE_SAMPLE, PROBES, SAMPLE},
    z_order,
};
use suffstat_numeric::parallel;

pub(crate) use self::cell::Layout;
pub(super) use self::merge::Merged;
use self::{cell::Cell, patch::Patch};
use super::{
    held_out::{Fold, predicted},
    interface::SurfaceField,
};
use crate::Error;
use crate::surface::{
    evidence::{gap_between_groups, held_out_sets},
    process::{Prior, Process, Site},
    record::{StoredSite, SurfaceRecord},
    tuning::{FOLDS, GLOBAL_SITES},
    uncertainty::HeldOut,
};

/// Cells are halved no more often, which keeps their numbers small.
const MAX_LEVEL: u32 = 20;

pub(crate) struct Patches<const D: usize> {
    prior: Prior,
    layout: Layout<D>,
    /// In the caller's order.
    sites: Vec<Site<D>>,
    tops: BTreeMap<Cell<D>, Node<D>>,
    global: Process<D>,
}

struct Node<const D: usize> {
    cell: Cell<D>,
    patch: Patch<D>,
    body: Body<D>,
}

enum Body<const D: usize> {
    /// With the share of the sites that it observes which it owns. Each site is owned by one leaf.
    Leaf(f64),
    /// By corner; absent for a child that observes nothing.
    Split(Vec<Option<Node<D>>>),
}

impl<const D: usize> Patches<D> {
    pub(crate) fn new(prior: Prior, layout: Layout<D>, sites: Vec<Site<D>>) -> Result<Self, Error> {
        let _span = tracing::info_span!("patches", sites = sites.len()).entered();
        // Neighbours then lie together in memory too, which halves the time of a large cloud.
        let ordered: Vec<_> = z_order(&sites, |site| site.point).into_iter().copied().collect();
        let mut views: BTreeMap<Cell<D>, Vec<&Site<D>>> = BTreeMap::new();
        for site in &ordered {
            layout
                .position(site.point)
                .top_cells()
                .for_each(|cell| views.entry(cell).or_default().push(site));
        }
        let region =
            Bounds::around(sites.iter().map(|site| site.point)).unwrap_or(Bounds::point([0.0; D]));
        let grow = |_, (cell, observed)| Ok((cell, Node::grow(&prior, &layout, cell, observed)?));
        let (global, tops) = parallel::join(
            || Process::new(prior, Merged::new(&prior, region, ordered.iter(), GLOBAL_SITES).sites),
            || parallel::tasks(views, grow).into_iter().collect::<Result<_, Error>>(),
        );
        Ok(Self { prior, layout, sites, tops: tops?, global: global? })
    }
}

impl<const D: usize> SurfaceField<D> for Patches<D> {
    fn prior(&self) -> &Prior {
        &self.prior
    }

    fn sites(&self) -> &[Site<D>] {
        &self.sites
    }

    fn log_evidence(&self) -> f64 {
        self.tops.values().map(Node::log_evidence).sum()
    }

    fn stds(&self, points: &[[f64; D]]) -> Vec<f64> {
        self.blended_stds(points)
    }

    fn store(&self, record: &mut SurfaceRecord) {
        record.sites = self.sites.iter().map(StoredSite::of).collect();
        record.patches = Some(self.layout.stored());
    }

    /// Patches merge their sites, so they are fitted once more without some. Very many sites are not
    /// worth that: their noise is most of their error.
    fn held_out(&self) -> Vec<HeldOut<D>> {
        if self.sites.len() > LARGE_SAMPLE {
            return Vec::new();
        }
        let Fold { hidden, shown } = Fold::new(&self.sites, 0);
        Self::new(self.prior, self.layout, shown)
            .map_or(Vec::new(), |rest| predicted(&rest, &hidden))
    }

    /// As many folds are fitted as cost about as much as one of a large sample. Between touches, a sample of
    /// their readings predicts as well as all of them.
    fn held_out_together(&self) -> Vec<HeldOut<D>> {
        let sites = match self.sites.len() {
            count if count > SAMPLE && gap_between_groups(&self.sites) > 0.0 => {
                sample(&self.sites, SAMPLE)
            }
            count if count > LARGE_SAMPLE => return Vec::new(),
            _ => self.sites.clone(),
        };
        let (sets, folds) = (held_out_sets(&sites), LARGE_SAMPLE / sites.len().max(1));
        let predict = |number, _| {
            let Fold { hidden, shown } = Fold::of_sets(&sites, &sets, number);
            Some(predicted(
                &Self::new(self.prior, self.layout, shown).ok()?,
                &sample(&hidden, PROBES),
            ))
        };
        parallel::tasks(0..folds.min(FOLDS).min(sets.len()), predict)
            .into_iter()
            .flatten()
            .flatten()
            .collect()
    }
}

impl<const D: usize> Node<D> {
    /// Its leaves', each counted for the share of its sites that it owns.
    fn log_evidence(&self) -> f64 {
        match &self.body {
            Body::Leaf(owned_share) => self.patch.log_evidence * owned_share,
            Body::Split(children) => children.iter().flatten().map(Self::log_evidence).sum(),
        }
    }

    fn grow(
        prior: &Prior,
        layout: &Layout<D>,
        cell: Cell<D>,
        observed: Vec<&Site<D>>,
    ) -> Result<Self, Error> {
        // A cell that only sees its neighbours' sites leaves its say to larger cells.
        let has_own = observed.iter().any(|site| cell.has_weight_at(layout.position(site.point)));
        let heeded = if has_own { &observed[..] } else { &[] };
        let Merged { sites, hides_detail } =
            Merged::new(prior, layout.view_of(cell), heeded.iter().copied(), layout.capacity);
        let patch = Patch::new(prior, sites)?;
        if !hides_detail || cell.level == MAX_LEVEL {
            let owned =
                observed.iter().filter(|site| cell.owns(layout.position(site.point))).count();
            return Ok(Self {
                cell,
                patch,
                body: Body::Leaf(owned as f64 / observed.len() as f64),
            });
        }
        let mut views: Vec<_> =
            (0..1 << D).map(|_| Vec::with_capacity(observed.len() / 2)).collect();
        for site in observed {
            cell.children_observing(layout.position(site.point))
                .for_each(|corner| views[corner].push(site));
        }
        let grow = |corner, view: Vec<&Site<D>>| {
            (!view.is_empty())
                .then(|| Self::grow(prior, layout, cell.child(corner), view))
                .transpose()
        };
        let children = parallel::tasks(views, grow).into_iter().collect::<Result<_, _>>()?;
        Ok(Self { cell, patch, body: Body::Split(children) })
    }
}
