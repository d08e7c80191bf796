//! Inserting or removing one site, and refitting only the patches that it touches.

use std::sync::Arc;

use super::{
    Body, Global, Node, Patches,
    cell::{Cell, Position},
    patch::Patch,
    summary::{Census, Summary},
};
use crate::{
    Error,
    surface::{basis::Basis, site::Site},
    vector::squared_distance,
};

/// A summary is made again once the number of its sites has changed by this share.
const STALE_SHARE: f64 = 0.25;
/// Removing one of fewer sites than this from a cluster changes it enough to summarise again.
const SMALL_CLUSTER: u32 = 5;

#[derive(Clone, Copy, PartialEq)]
pub(in crate::surface) enum Change {
    Insert,
    Remove,
}

/// One change on its way down the tree.
struct Update<'a, const D: usize> {
    /// The tree before the change, from which the observed sites are gathered.
    before: &'a Patches<D>,
    change: Change,
    site: &'a Site<D>,
    position: Position<D>,
}

impl<const D: usize> Patches<D> {
    /// A failure changes nothing. A site to remove must be there.
    pub(in crate::surface) fn apply(
        &mut self,
        change: Change,
        site: &Site<D>,
    ) -> Result<(), Error> {
        let update =
            Update { before: self, change, site, position: self.layout.position(site.point) };
        let mut after = Self { site_count: update.count(self.site_count), ..self.clone() };
        for cell in update.position.top_cells() {
            match update.node(cell, self.tops.get(&cell))? {
                Some(node) => Arc::make_mut(&mut after.tops).insert(cell, node),
                None => Arc::make_mut(&mut after.tops).remove(&cell),
            };
        }
        if update.outdates(&self.global.process.basis, &self.global.census, after.site_count) {
            after.global = Arc::new(Global::new(&self.prior, &after.sites())?);
        }
        *self = after;
        Ok(())
    }
}

impl<const D: usize> Update<'_, D> {
    fn count(&self, before: usize) -> usize {
        if self.change == Change::Insert { before + 1 } else { before.saturating_sub(1) }
    }

    /// The sites that a cell observes after the change.
    fn observed_by(&self, cell: Cell<D>) -> Vec<Site<D>> {
        let (mut sites, layout) = (Vec::new(), &self.before.layout);
        self.before.for_each_leaf(
            |other| other.is_seen_by(cell),
            |_, owned| {
                sites.extend(owned.iter().filter(|site| cell.observes(layout.position(site.point))))
            },
        );
        match self.change {
            Change::Insert => sites.push(*self.site),
            Change::Remove => {
                _ = sites.iter().position(|site| site == self.site).map(|place| sites.remove(place))
            }
        }
        sites
    }

    /// What becomes of a cell that observes the site.
    fn node(
        &self,
        cell: Cell<D>,
        old: Option<&Arc<Node<D>>>,
    ) -> Result<Option<Arc<Node<D>>>, Error> {
        let (prior, layout) = (&self.before.prior, &self.before.layout);
        let observed_count = self.count(old.map_or(0, |node| node.observed_count));
        let (old, mut children) = match old.map(|node| (node, &node.body)) {
            _ if observed_count == 0 => return Ok(None),
            Some((node, Body::Split(children))) if observed_count > layout.capacity => {
                (node, children.clone())
            }
            _ => {
                return Node::grow(prior, layout, cell, self.observed_by(cell).iter().collect())
                    .map(Some);
            }
        };
        for corner in cell.children_observing(self.position) {
            children[corner] = self.node(cell.child(corner), children[corner].as_ref())?;
        }
        let patch = match self.outdates(&old.patch.basis, &old.patch.census, observed_count) {
            true => Arc::new(Patch::new(
                prior,
                Summary::new(
                    prior,
                    layout.view_of(cell),
                    self.observed_by(cell).iter(),
                    layout.capacity,
                ),
            )?),
            false => old.patch.clone(),
        };
        Ok(Some(Arc::new(Node { cell, observed_count, patch, body: Body::Split(children) })))
    }

    /// Whether a summary no longer stands for its sites, of which there are now `count`.
    fn outdates(&self, basis: &Basis<D>, census: &Census, count: usize) -> bool {
        let summarised: usize = census.masses.iter().map(|&mass| mass as usize).sum();
        if count.abs_diff(summarised) as f64 > STALE_SHARE * summarised as f64 {
            return true;
        }
        let (place, reach) = (
            basis.place(self.site.point),
            census.voxel / self.before.prior.parameters.length_scale,
        );
        let mut near = (0..basis.site_count())
            .filter(|&site| squared_distance(basis.place_of(site), place) <= reach * reach);
        match self.change {
            Change::Insert => census.voxel > 0.0 && near.next().is_none(),
            Change::Remove => {
                near.map(|site| census.masses[site]).min().is_some_and(|mass| mass < SMALL_CLUSTER)
            }
        }
    }
}
