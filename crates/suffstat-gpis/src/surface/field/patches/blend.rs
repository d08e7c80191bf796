//! The blended field and its standard deviation.

use std::cell::RefCell;

use suffstat_geometry::{ImplicitField, Jet, tuning::NEGLIGIBLE};
use suffstat_numeric::parallel;

use super::{Body, MAX_LEVEL, Node, Patches, cell::Position, patch::Patch};
use crate::surface::process::COLUMN_BLOCK;

thread_local! {
    /// Room to factor a patch, so that only a thread's first queries allocate.
    static SCRATCH: RefCell<Vec<f64>> = const { RefCell::new(Vec::new()) };
}

/// One process's say at one point of a batch. `None` is the global process.
#[derive(Clone, Copy)]
struct Share<'a, const D: usize> {
    patch: Option<&'a Patch<D>>,
    point: usize,
    weight: f64,
}

/// The nodes that have weight at one position, from the largest cells down.
struct Weighted<'a, const D: usize> {
    /// Of each level, no more than the eight cells around one corner have weight.
    nodes: [Option<&'a Node<D>>; 8 * (MAX_LEVEL as usize + 1)],
    count: usize,
}

impl<'a, const D: usize> Weighted<'a, D> {
    fn new(patches: &'a Patches<D>, position: Position<D>) -> Self {
        let mut near = Self { nodes: [None; _], count: 0 };
        for cell in position.top_cells().filter(|cell| cell.has_weight_at(position)) {
            near.push(patches.tops.get(&cell));
        }
        let mut next = 0;
        while let Some(&Some(node)) = near.nodes.get(next) {
            if let Body::Split(children) = &node.body {
                for corner in node.cell.children_with_weight_at(position) {
                    near.push(children[corner].as_ref());
                }
            }
            next += 1;
        }
        near
    }

    #[inline]
    fn push(&mut self, node: Option<&'a Node<D>>) {
        if let Some(node) = node {
            self.nodes[self.count] = Some(node);
            self.count += 1;
        }
    }

    /// The nodes of each level, from the smallest cells up.
    fn levels(&self) -> impl Iterator<Item = &[Option<&'a Node<D>>]> {
        let level = |node: &Option<&Node<D>>| node.map(|node| node.cell.level);
        self.nodes[..self.count].chunk_by(move |a, b| level(a) == level(b)).rev()
    }
}

impl<const D: usize> Patches<D> {
    /// Visits each process that has a say at `point`, with its weight. The weights sum to 1.
    fn for_each_share<'a>(
        &'a self,
        point: [f64; D],
        mut visit: impl FnMut(Option<&'a Patch<D>>, Jet<D>),
    ) {
        let position = self.layout.position(point);
        let near = Weighted::new(self, position);
        let mut left = Jet::constant(1.0);
        for level in near.levels() {
            let mut taken = Jet::constant(0.0);
            for &node in level.iter().flatten() {
                let side = self.layout.side_of(node.cell);
                let per_side =
                    node.cell.weight(position) * node.patch.trust(&self.prior, point, side);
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
            left = left + taken * Jet::constant(-1.0);
            if left.value < NEGLIGIBLE {
                return;
            }
        }
        visit(None, left);
    }

    fn stds_of(&self, patch: Option<&Patch<D>>, points: &[[f64; D]], stds: &mut [f64]) {
        SCRATCH.with_borrow_mut(|scratch| match patch {
            Some(patch) => patch.stds_into(points, scratch, stds),
            None => self.global.unit_stds_into(points, scratch, stds),
        });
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
