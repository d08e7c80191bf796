//! The patched surface: local processes on a tree of cubes, blended into a coarse global one.
//!
//! Each cell of the tree has a patch that observes the sites in and around it, or a summary of them if
//! they are many; the cell is split if that summary hides detail. At a point, the smallest patches speak
//! first, weighted by a smooth partition of unity and by how near their sites are. Whatever weight they
//! leave goes to larger ones, and last to the global process. So holes close at the scale of the hole,
//! and no patch depends on another, which keeps updates local. Nodes are shared, so a clone is a snapshot.

mod blend;
mod cell;
mod patch;
mod summary;
#[cfg(test)]
pub(super) mod tests;
mod update;

use std::{collections::BTreeMap, sync::Arc};

use suffstat_numeric::parallel;

use self::{
    cell::Cell,
    patch::Patch,
    summary::{Census, Summary},
};
use super::{prior::Prior, process::Process, site::Site, z_order::z_order};
use crate::{Error, vector::Bounds};

pub(super) use self::{
    cell::{CAPACITIES, Layout},
    update::Change,
};

/// The most sites in the global process.
const GLOBAL_SITES: usize = 128;
const MAX_LEVEL: u32 = 20;

#[derive(Clone, Debug)]
pub(super) struct Patches<const D: usize> {
    pub(super) prior: Prior,
    pub(super) layout: Layout<D>,
    tops: Arc<BTreeMap<Cell<D>, Arc<Node<D>>>>,
    global: Arc<Global<D>>,
    site_count: usize,
}

#[derive(Debug)]
struct Global<const D: usize> {
    process: Process<D>,
    census: Census,
}

#[derive(Clone, Debug)]
struct Node<const D: usize> {
    cell: Cell<D>,
    /// The sites that the cell observes now; its patch may be a little behind.
    observed_count: usize,
    patch: Arc<Patch<D>>,
    body: Body<D>,
}

#[derive(Clone, Debug)]
enum Body<const D: usize> {
    /// The sites that the cell owns. Each site is in one leaf.
    Leaf(Arc<Vec<Site<D>>>),
    /// The children that observe anything, by corner.
    Split([Option<Arc<Node<D>>>; 8]),
}

impl<const D: usize> Global<D> {
    fn new(prior: &Prior, sites: &[Site<D>]) -> Result<Self, Error> {
        let region = Bounds::around(sites.iter().map(|site| site.point))
            .unwrap_or(Bounds { low: [0.0; D], high: [0.0; D] });
        let summary = Summary::new(prior, region, sites.iter(), GLOBAL_SITES);
        Ok(Self { process: Process::new(*prior, summary.sites)?, census: summary.census })
    }
}

impl<const D: usize> Patches<D> {
    pub(super) fn new(prior: Prior, layout: Layout<D>, sites: &[Site<D>]) -> Result<Self, Error> {
        let _span = tracing::info_span!("patches", sites = sites.len()).entered();
        let mut views: BTreeMap<Cell<D>, Vec<&Site<D>>> = BTreeMap::new();
        // Neighbours then lie together in memory too, which halves the time of a large cloud.
        let sites: &[Site<D>] = &parallel::map(&z_order(sites), |&&site| site);
        for site in sites {
            layout
                .position(site.point)
                .top_cells()
                .for_each(|cell| views.entry(cell).or_default().push(site));
        }
        let (global, tops) = parallel::join(
            || Global::new(&prior, sites),
            || {
                parallel::tasks(views, |_, (cell, observed)| {
                    Ok((cell, Node::grow(&prior, &layout, cell, observed)?))
                })
                .into_iter()
                .collect::<Result<_, Error>>()
            },
        );
        Ok(Self {
            prior,
            layout,
            tops: Arc::new(tops?),
            global: Arc::new(global?),
            site_count: sites.len(),
        })
    }

    fn for_each_leaf(
        &self,
        wanted: impl Fn(Cell<D>) -> bool,
        mut visit: impl FnMut(&Node<D>, &[Site<D>]),
    ) {
        let mut pending: Vec<&Node<D>> = self.tops.values().map(|node| &**node).collect();
        while let Some(node) = pending.pop() {
            match &node.body {
                _ if !wanted(node.cell) => {}
                Body::Leaf(owned) => visit(node, owned),
                Body::Split(children) => {
                    pending.extend(children.iter().flatten().map(|child| &**child))
                }
            }
        }
    }

    /// Every site, leaf by leaf.
    pub(super) fn sites(&self) -> Vec<Site<D>> {
        let mut sites = Vec::with_capacity(self.site_count);
        self.for_each_leaf(|_| true, |_, owned| sites.extend_from_slice(owned));
        sites
    }

    /// A few points of each leaf: enough to find every piece of the surface.
    pub(super) fn landmarks(&self) -> Vec<[f64; D]> {
        let mut points = Vec::new();
        self.for_each_leaf(
            |_| true,
            |_, owned| {
                points.extend(
                    owned
                        .iter()
                        .step_by(owned.len() / 3 + 1)
                        .filter(|site| !site.is_anchor)
                        .map(|site| site.point),
                )
            },
        );
        points
    }

    /// The leaves' log evidences, each counted for the share of its sites that it owns.
    pub(super) fn log_evidence(&self) -> f64 {
        let mut sum = 0.0;
        self.for_each_leaf(
            |_| true,
            |node, owned| {
                sum += node.patch.log_evidence * owned.len() as f64 / node.observed_count as f64
            },
        );
        sum
    }
}

impl<const D: usize> Node<D> {
    fn grow(
        prior: &Prior,
        layout: &Layout<D>,
        cell: Cell<D>,
        observed: Vec<&Site<D>>,
    ) -> Result<Arc<Self>, Error> {
        // A cell that only sees its neighbours' sites leaves its say to larger cells.
        let has_own = observed.iter().any(|site| cell.has_weight_at(layout.position(site.point)));
        let heeded = if has_own { &observed[..] } else { &[] };
        let summary =
            Summary::new(prior, layout.view_of(cell), heeded.iter().copied(), layout.capacity);
        let (splits, observed_count) =
            (summary.hides_detail && cell.level < MAX_LEVEL, observed.len());
        let patch = Arc::new(Patch::new(prior, summary)?);
        if !splits {
            let owned = observed
                .into_iter()
                .filter(|site| cell.owns(layout.position(site.point)))
                .copied()
                .collect();
            return Ok(Arc::new(Self {
                cell,
                observed_count,
                patch,
                body: Body::Leaf(Arc::new(owned)),
            }));
        }
        let mut views: [Vec<&Site<D>>; 8] = Default::default();
        for site in observed {
            for corner in cell.children_observing(layout.position(site.point)) {
                views[corner].push(site);
            }
        }
        let grow = |corner, view: Vec<&Site<D>>| {
            (!view.is_empty())
                .then(|| Self::grow(prior, layout, cell.child(corner), view))
                .transpose()
        };
        let mut grown = parallel::tasks(views, grow)
            .into_iter()
            .collect::<Result<Vec<_>, Error>>()?
            .into_iter();
        Ok(Arc::new(Self {
            cell,
            observed_count,
            patch,
            body: Body::Split(std::array::from_fn(|_| grown.next().flatten())),
        }))
    }
}
