//! The blended field and its standard deviation.

use std::cell::RefCell;

use suffstat_geometry::{ImplicitField, Jet, tuning::NEGLIGIBLE};
use suffstat_numeric::parallel;

use super::{Body, Node, Patches, cell::Position, patch::Patch};
use crate::surface::process::{COLUMN_BLOCK, Spread};

thread_local! {
    /// Room for the stds, so that only a thread's first queries allocate.
    static FOR_PATCH: RefCell<Spread> = RefCell::default();
 static FOR_GLOBAL: RefCell<Vec<f64>> = RefCell::default();
}

/// One process's say at one point of a batch. `None` is the global process.
#[derive(Clone, Copy)]
struct Share<'a, const D: usize> {
    patch: Option<&'a Patch<D>>,
    point: usize,
    weight: f64,
}

/// Of each level, no more than the eight cells around one corner have weight.
type Level<'a, const D: usize> = [Option<&'a Node<D>>; 8];

impl<const D: usize> Patches<D> {
    /// Visits each process that has a say at `point`, with its weight. The weights sum to 1.
    fn for_each_share<'a>(
        &'a self,
        point: [f64; D],
        mut visit: impl FnMut(Option<&'a Patch<D>>, Jet<D>),
    ) {
        let (position, mut tops) = (self.layout.position(point), [None; 8]);
        let nodes = position.top_cells_with_weight().filter_map(|cell| self.tops.get(&cell));
        tops.iter_mut().zip(nodes).for_each(|(slot, node)| *slot = Some(node));
        if let Some(left) = self.share_out(&tops, point, position, &mut visit) {
            visit(None, left);
        }
    }

    /// Visits the patches below a level, then its own. Returns the weight that they leave, if any.
    fn share_out<'a>(
        &self,
        level: &Level<'a, D>,
        point: [f64; D],
        position: Position<D>,
        visit: &mut impl FnMut(Option<&'a Patch<D>>, Jet<D>),
    ) -> Option<Jet<D>> {
        let (nodes, mut below, mut count) = (level.iter().map_while(|node| *node), [None; 8], 0);
        for node in nodes.clone() {
            let Body::Split(children) = &node.body else { continue };
            for child in node
                .cell
                .children_with_weight_at(position)
                .filter_map(|corner| children[corner].as_ref())
            {
                below[count] = Some(child);
                count += 1;
            }
        }
        let left = if count == 0 {
            Jet::constant(1.0)
        } else {
            self.share_out(&below, point, position, visit)?
        };
        let mut taken = Jet::constant(0.0);
        for node in nodes {
            let side = self.layout.side_of(node.cell);
            let per_side = node.cell.weight(position) * node.patch.trust(&self.prior, point, side);
            if per_side.value > 0.0 {
                let weight = left
                    * Jet {
                        value: per_side.value,
                        gradient: per_side.gradient.map(|slope| slope / side),
                    };
                visit(Some(&node.patch), weight);
                taken = taken + weight;
            }
        }
        Some(left + taken * Jet::constant(-1.0)).filter(|left| left.value >= NEGLIGIBLE)
    }

    fn stds_of(&self, patch: Option<&Patch<D>>, points: &[[f64; D]], stds: &mut [f64]) {
        match patch {
            Some(patch) => {
                FOR_PATCH.with_borrow_mut(|scratch| patch.stds_into(points, scratch, stds))
            }
            None => FOR_GLOBAL
                .with_borrow_mut(|scratch| self.global.unit_stds_into(points, scratch, stds)),
        }
    }

    /// Patches see much the same sites, so their errors go together, and their stds are averaged. Each patch
    /// is factored once for all its points.
    pub(super) fn blended_stds(&self, points: &[[f64; D]]) -> Vec<f64> {
        let shares_in = |block: usize, points: &[[f64; D]]| {
            let mut shares = Vec::with_capacity(3 * points.len());
            for (index, &point) in (block * COLUMN_BLOCK..).zip(points) {
                self.for_each_share(point, |patch, weight| {
                    shares.push(Share { patch, point: index, weight: weight.value })
                });
            }
            shares
        };
        let shares: Vec<Share<'_, D>> =
            parallel::tasks(points.chunks(COLUMN_BLOCK), shares_in).concat();
        // Addresses only group the shares. Sums run in the shares' own order, so results repeat.
        let address =
            |share: &Share<'_, D>| share.patch.map_or(0, |patch| std::ptr::from_ref(patch).addr());
        let mut order: Vec<(u64, usize)> = shares
            .iter()
            .enumerate()
            .map(|(index, share)| (address(share) as u64, index))
            .collect();
        parallel::sort_keyed(&mut order);
        let groups: Vec<&[(u64, usize)]> = order
            .chunk_by(|a, b| a.0 == b.0)
            .flat_map(|group| group.chunks(4 * COLUMN_BLOCK))
            .collect();
        let stds_in = |_, group: &[(u64, usize)]| {
            let (places, mut stds): (Vec<[f64; D]>, Vec<f64>) =
                group.iter().map(|&(_, index)| (points[shares[index].point], 0.0)).unzip();
            self.stds_of(shares[group[0].1].patch, &places, &mut stds);
            stds
        };
        let mut by_share = vec![0.0; shares.len()];
        let found: Vec<Vec<f64>> = parallel::tasks(groups, stds_in);
        order
            .iter()
            .zip(found.into_iter().flatten())
            .for_each(|(&(_, index), std)| by_share[index] = std);

        let mut stds = vec![0.0; points.len()];
        shares.iter().zip(by_share).for_each(|(share, std)| {
            stds[share.point] += self.prior.parameters.signal_std * share.weight * std
        });
        stds
    }
}

impl<const D: usize> ImplicitField<D> for Patches<D> {
    fn value(&self, point: [f64; D]) -> f64 {
        let mut sum = 0.0;
        self.for_each_share(point, |patch, weight| {
            let own = |patch: &Patch<D>| {
                self.prior.value(patch.basis.mean(&patch.coefficients, patch.basis.place(point)))
            };
            sum += weight.value * patch.map_or_else(|| self.global.value(point), own);
        });
        sum
    }

    fn jet(&self, point: [f64; D]) -> Jet<D> {
        let mut sum = Jet::constant(0.0);
        self.for_each_share(point, |patch, weight| {
            let own = |patch: &Patch<D>| {
                self.prior.jet(patch.basis.jet(&patch.coefficients, patch.basis.place(point)))
            };
            sum = sum + weight * patch.map_or_else(|| self.global.jet(point), own);
        });
        sum
    }
}
