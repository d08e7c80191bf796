//! Telling a trace's outline from the dead ends that branch off it.
//!
//! A slip leaves the outline and returns to much the same place. Seen from close by it is as good
//! a line as any, but no shortest path between distant points runs along it. A point's *centrality* is
//! the farthest that some shortest path through it extends on both sides. Centrality falls steadily
//! towards the end of an open outline, and drops at once on turning into a slip.

use std::{cmp::Reverse, collections::BinaryHeap};

use suffstat_numeric::{parallel, upper_median};

use crate::tuning::{LEAST_PART, LONGEST_SLIP, TRACE_LINK};
use crate::{Neighbour, Neighbours};

/// Which of the points lie on the outline. They are in units of cells, and each stands for
/// `populations` points of the trace.
pub(super) fn backbone<const D: usize>(
    points: &[[f64; D]],
    tree: &Neighbours<D>,
    populations: &[usize],
) -> Vec<bool> {
    let count = points.len();
    let usual = upper_median(populations.iter().map(|&population| population as f64));
    let links_from = |from: usize| -> Vec<Link> {
        let link = |found: Neighbour| {
            let sparseness = usual / populations[from].min(populations[found.index]) as f64;
            let cost = found.squared_distance * (0.7 * sparseness).clamp(1.0, 10.0);
            Link { index: found.index, length: found.squared_distance.sqrt(), cost }
        };
        tree.within(points[from], TRACE_LINK).into_iter().map(link).collect()
    };
    let links: Vec<_> = (0..count).map(links_from).collect();
    let centrality = parallel::tabulate(count, |source| Paths::from(source, &links).centrality());
    let greater = |a: Vec<f64>, b: Vec<f64>| a.iter().zip(b).map(|(a, b)| a.max(b)).collect();
    let centrality = centrality.into_iter().fold(vec![0.0; count], greater);

    let mut order: Vec<_> = (0..count).collect();
    order.sort_by(|&a, &b| centrality[b].total_cmp(&centrality[a]));
    let mut piece_population = vec![0; count];
    let mut on_outline = vec![false; count];
    for &point in &order {
        if piece_population[point] == 0 {
            let piece = Paths::from(point, &links).order;
            let population = piece.iter().map(|&member| populations[member]).sum();
            piece.iter().for_each(|&member| piece_population[member] = population);
            on_outline[point] = true;
            continue;
        }
        let accepted = links[point].iter().filter(|link| on_outline[link.index]);
        let beside = accepted.map(|link| centrality[link.index]).reduce(f64::max);
        on_outline[point] = centrality[point] > LONGEST_SLIP
            || beside.is_some_and(|beside| beside - centrality[point] < 1.25 * TRACE_LINK);
    }
    let least = LEAST_PART * piece_population.iter().copied().max().unwrap_or(0) as f64;
    (0..count).map(|point| on_outline[point] && piece_population[point] as f64 >= least).collect()
}

/// A step to a nearby cell.
struct Link {
    index: usize,
    length: f64,
    /// The squared length, so that paths follow a lobe but jump the narrow mouth of a slip, and
    /// more where the trace hurried, as it does when it slips.
    cost: f64,
}

/// The tree of cheapest paths from one point.
struct Paths {
    /// The points reached, each after its parent.
    order: Vec<usize>,
    parents: Vec<usize>,
    lengths: Vec<f64>,
}

impl Paths {
    /// Dijkstra's search.
    fn from(source: usize, links: &[Vec<Link>]) -> Self {
        let count = links.len();
        let (parents, lengths) = (vec![source; count], vec![0.0; count]);
        let mut paths = Self { order: Vec::new(), parents, lengths };
        let mut costs = vec![f64::INFINITY; count];
        costs[source] = 0.0;
        // The bits of non-negative numbers sort as the numbers do.
        let mut queue = BinaryHeap::from([(Reverse(0), source)]);
        while let Some((Reverse(bits), point)) = queue.pop() {
            if bits != costs[point].to_bits() {
                continue;
            }
            paths.order.push(point);
            for link in &links[point] {
                let cost = costs[point] + link.cost;
                if cost < costs[link.index] {
                    costs[link.index] = cost;
                    paths.parents[link.index] = point;
                    paths.lengths[link.index] = paths.lengths[point] + link.length;
                    queue.push((Reverse(cost.to_bits()), link.index));
                }
            }
        }
        paths
    }

    /// For each point, the shorter of the way back to the source and the longest way onward.
    fn centrality(&self) -> Vec<f64> {
        let mut farthest = self.lengths.clone();
        for &point in self.order.iter().rev() {
            farthest[self.parents[point]] = farthest[self.parents[point]].max(farthest[point]);
        }
        self.lengths.iter().zip(farthest).map(|(back, end)| back.min(end - back)).collect()
    }
}
