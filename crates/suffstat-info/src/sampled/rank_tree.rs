//! Neighbours among ranked draws, under the maximum norm.
//!
//! Distances are whole numbers, so ties are exact. Equal draws are stored once with their
//! multiplicity, which keeps heavily tied data as fast as any.

use std::ops::Range;

use super::draws::Draws;

/// Ranges of at most this many points are scanned.
const LEAF_SIZE: usize = 16;

/// A balanced k-d tree of the distinct draws. Node n has the children 2n and 2n + 1; the root is 1.
pub(crate) struct RankTree {
    dimension: usize,
    /// Point after point, so that each node holds a range.
    ranks: Vec<usize>,
    /// How many draws the points before each place stand for.
    draws_before: Vec<usize>,
    /// For each node and axis, the least and the greatest rank.
    boxes: Vec<[usize; 2]>,
}

/// A distinct draw.
#[derive(Clone, Copy)]
pub(crate) struct Point<'a> {
    pub(crate) ranks: &'a [usize],
    pub(crate) multiplicity: usize,
}

struct Node {
    id: usize,
    places: Range<usize>,
}

impl Node {
    fn children(&self) -> Option<[Node; 2]> {
        let middle = self.places.start.midpoint(self.places.end);
        (self.places.len() > LEAF_SIZE).then(|| {
            [
                Node { id: 2 * self.id, places: self.places.start..middle },
                Node { id: 2 * self.id + 1, places: middle..self.places.end },
            ]
        })
    }
}

impl RankTree {
    pub(crate) fn new(draws: &Draws) -> Self {
        let mut sorted: Vec<&[usize]> = draws.points().collect();
        sorted.sort_unstable();
        let ties = sorted.chunk_by(|a, b| a == b);
        let mut points: Vec<Point> =
            ties.map(|tie| Point { ranks: tie[0], multiplicity: tie.len() }).collect();
        let node_count = 2 * points.len().div_ceil(LEAF_SIZE).next_power_of_two();
        let mut tree = Self {
            dimension: draws.dimension,
            ranks: Vec::with_capacity(points.len() * draws.dimension),
            draws_before: vec![0],
            boxes: vec![[usize::MAX, 0]; node_count * draws.dimension],
        };
        tree.grow(&Node { id: 1, places: 0..points.len() }, &mut points);
        tree
    }

    fn grow(&mut self, node: &Node, points: &mut [Point]) {
        let own = &mut points[node.places.clone()];
        let bounds = &mut self.boxes[node.id * self.dimension..][..self.dimension];
        for point in own.iter() {
            for ([low, high], &rank) in bounds.iter_mut().zip(point.ranks) {
                (*low, *high) = (rank.min(*low), rank.max(*high));
            }
        }
        if let Some(children) = node.children() {
            let widest = (0..self.dimension).max_by_key(|&axis| bounds[axis][1] - bounds[axis][0]);
            let axis = widest.unwrap_or(0);
            own.select_nth_unstable_by_key(children[0].places.len(), |point| point.ranks[axis]);
            children.iter().for_each(|child| self.grow(child, points));
        } else {
            for point in own.iter() {
                self.ranks.extend(point.ranks);
                self.draws_before.push(self.draws_before[self.point_count()] + point.multiplicity);
            }
        }
    }

    /// The distinct draws, with near ones mostly adjacent.
    pub(crate) fn points(&self) -> impl Iterator<Item = Point<'_>> {
        self.points_of(&self.root())
    }

    /// Fills `nearest` with the distances from `centre` to the nearest draws, ascending.
    pub(crate) fn nearest(&self, centre: &[usize], nearest: &mut [usize]) {
        nearest.fill(usize::MAX);
        self.improve(&self.root(), centre, nearest);
    }

    fn improve(&self, node: &Node, centre: &[usize], nearest: &mut [usize]) {
        let last = nearest.len() - 1;
        if let Some(children) = node.children() {
            let gaps = children.each_ref().map(|child| self.gap(child, centre));
            let nearer = usize::from(gaps[1] < gaps[0]);
            for side in [nearer, 1 - nearer] {
                if gaps[side] < nearest[last] {
                    self.improve(&children[side], centre, nearest);
                }
            }
            return;
        }
        for point in self.points_of(node) {
            let distance = distance(point.ranks, centre);
            if distance < nearest[last] {
                let place = nearest.partition_point(|&known| known <= distance);
                let farther = &mut nearest[place..];
                let copies = point.multiplicity.min(farther.len());
                farther.rotate_right(copies);
                farther[..copies].fill(distance);
            }
        }
    }

    /// The number of draws less than `radius` from `centre`.
    pub(crate) fn count_inside(&self, centre: &[usize], radius: usize) -> usize {
        self.count_under(&self.root(), centre, radius)
    }

    fn count_under(&self, node: &Node, centre: &[usize], radius: usize) -> usize {
        let is_inside = |(ends, rank): (&[usize; 2], &usize)| {
            ends.iter().all(|end| end.abs_diff(*rank) < radius)
        };
        if self.gap(node, centre) >= radius {
            0
        } else if self.bounds(node).iter().zip(centre).all(is_inside) {
            self.draws_before[node.places.end] - self.draws_before[node.places.start]
        } else if let Some(children) = node.children() {
            children.iter().map(|child| self.count_under(child, centre, radius)).sum()
        } else {
            let inside = self.points_of(node).filter(|p| distance(p.ranks, centre) < radius);
            inside.map(|point| point.multiplicity).sum()
        }
    }

    fn point_count(&self) -> usize {
        self.draws_before.len() - 1
    }

    fn root(&self) -> Node {
        Node { id: 1, places: 0..self.point_count() }
    }

    fn points_of<'a>(&'a self, node: &Node) -> impl Iterator<Item = Point<'a>> + use<'a> {
        node.places.clone().map(|place| Point {
            ranks: &self.ranks[place * self.dimension..][..self.dimension],
            multiplicity: self.draws_before[place + 1] - self.draws_before[place],
        })
    }

    fn bounds(&self, node: &Node) -> &[[usize; 2]] {
        &self.boxes[node.id * self.dimension..][..self.dimension]
    }

    /// The distance from `centre` to the node's box.
    fn gap(&self, node: &Node, centre: &[usize]) -> usize {
        self.bounds(node).iter().zip(centre).fold(0, |gap, (&[low, high], &rank)| {
            gap.max(low.saturating_sub(rank)).max(rank.saturating_sub(high))
        })
    }
}

fn distance(a: &[usize], b: &[usize]) -> usize {
    a.iter().zip(b).fold(0, |distance, (a, b)| distance.max(a.abs_diff(*b)))
}
