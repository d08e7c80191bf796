//! A spatial index whose clones share all that they have not changed.
//!
//! It is a crit-bit tree over Morton order, so it never needs rebalancing. Its shape depends on its
//! history, but no answer does: ties go to the lesser id.

use std::{array::from_fn, collections::BinaryHeap, sync::Arc};

use crate::vector::{Bounds, squared_distance};

const LEAF_SIZE: usize = 12;

/// Finds an entry.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(in crate::surface) struct Key<const D: usize> {
    pub(in crate::surface) id: u64,
    pub(in crate::surface) point: [f64; D],
}

/// Numbers of an entry by which searches prune. A subtree has the extremes of its entries'.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Marks {
    /// A change within this distance affects the entry.
    pub(super) influence: f64,
    /// The entry says something of the places within this distance.
    pub(super) reach: f64,
    pub(super) worth: f64,
}

#[derive(Clone, Debug)]
pub(super) struct Entry<T, const D: usize> {
    pub(super) key: Key<D>,
    pub(super) marks: Marks,
    pub(super) item: T,
}

/// What is known of a subtree without entering it.
#[derive(Clone, Copy, Debug)]
pub(super) struct Hull<const D: usize> {
    pub(super) bounds: Bounds<D>,
    pub(super) marks: Marks,
}

impl<const D: usize> Hull<D> {
    fn of<T>(entry: &Entry<T, D>) -> Self {
        Self { bounds: Bounds { low: entry.key.point, high: entry.key.point }, marks: entry.marks }
    }

    fn join(self, other: Self) -> Self {
        let (a, b) = (self.bounds, other.bounds);
        Self {
            bounds: Bounds {
                low: from_fn(|axis| a.low[axis].min(b.low[axis])),
                high: from_fn(|axis| a.high[axis].max(b.high[axis])),
            },
            marks: Marks {
                influence: self.marks.influence.max(other.marks.influence),
                reach: self.marks.reach.max(other.marks.reach),
                worth: self.marks.worth.min(other.marks.worth),
            },
        }
    }

    #[inline(always)]
    fn squared_distance(&self, point: [f64; D]) -> f64 {
        let Bounds { low, high } = self.bounds;
        let gap = |axis: usize| (low[axis] - point[axis]).max(point[axis] - high[axis]).max(0.0);
        (0..D).map(|axis| gap(axis).powi(2)).sum()
    }

    /// The least multiple of `way` from `origin`, from `start` on, at which an entry may reach.
    pub(super) fn entry_of_line(&self, origin: [f64; D], way: [f64; D], start: f64) -> Option<f64> {
        let (Bounds { low, high }, mut span) =
            (self.bounds.grown(self.marks.reach), [start, f64::INFINITY]);
        for axis in 0..D {
            let [a, b] = [low, high].map(|corner| (corner[axis] - origin[axis]) / way[axis]);
            span = [span[0].max(a.min(b)), span[1].min(a.max(b))];
        }
        (span[0] <= span[1] && span[0].is_finite()).then_some(span[0])
    }
}

/// A point on a fine grid, shifted so that unsigned order is spatial order.
type Code<const D: usize> = [u64; D];

/// A digit of the Morton code. The greater is the more significant.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Digit {
    level: u32,
    axis: usize,
}

impl Digit {
    fn first_to_differ<const D: usize>(a: Code<D>, b: Code<D>) -> Option<Self> {
        let along = |axis: usize| Some(Self { level: (a[axis] ^ b[axis]).checked_ilog2()?, axis });
        (0..D).filter_map(along).max()
    }

    fn of<const D: usize>(self, code: Code<D>) -> usize {
        (code[self.axis] >> self.level & 1) as usize
    }
}

#[derive(Clone, Debug)]
struct Subtree<T, const D: usize> {
    hull: Hull<D>,
    node: Arc<Node<T, D>>,
}

#[derive(Clone, Debug)]
enum Node<T, const D: usize> {
    Leaf(Vec<Entry<T, D>>),
    /// All codes below agree with `code` before `digit`.
    Branch {
        code: Code<D>,
        digit: Digit,
        halves: [Subtree<T, D>; 2],
    },
}

#[derive(Clone, Copy, Debug)]
struct Grid {
    step: f64,
}

impl Grid {
    fn code<const D: usize>(self, point: [f64; D]) -> Code<D> {
        point.map(|x| ((x / self.step).floor() as i64).cast_unsigned() ^ 1 << 63)
    }
}

impl<T: Clone, const D: usize> Node<T, D> {
    fn hull(&self) -> Option<Hull<D>> {
        match self {
            Self::Leaf(entries) => entries.iter().map(Hull::of).reduce(Hull::join),
            Self::Branch { halves, .. } => Some(halves[0].hull.join(halves[1].hull)),
        }
    }

    fn of(entries: Vec<Entry<T, D>>, grid: Grid) -> Self {
        let codes = || entries.iter().map(|entry| grid.code(entry.key.point));
        let split = codes().next().filter(|_| entries.len() > LEAF_SIZE).and_then(|code| {
            Some((code, codes().filter_map(|other| Digit::first_to_differ(code, other)).max()?))
        });
        let Some((code, digit)) = split else { return Self::Leaf(entries) };
        let (low, high) =
            entries.into_iter().partition(|entry| digit.of(grid.code(entry.key.point)) == 0);
        Self::Branch { code, digit, halves: [low, high].map(|half| Self::of(half, grid).rooted()) }
    }

    fn rooted(self) -> Subtree<T, D> {
        Subtree { hull: self.hull().expect("no node is empty"), node: Arc::new(self) }
    }
}

impl<T: Clone, const D: usize> Subtree<T, D> {
    fn set(&mut self, entry: Entry<T, D>, place: Code<D>, grid: Grid) {
        if let Node::Branch { code, digit, .. } = *self.node
            && let Some(first) = Digit::first_to_differ(code, place).filter(|&first| first > digit)
        {
            let mut halves = [self.clone(), Node::Leaf(vec![entry]).rooted()];
            halves.rotate_left(first.of(code));
            *self = Node::Branch { code, digit: first, halves }.rooted();
            return;
        }
        let node = Arc::make_mut(&mut self.node);
        match node {
            Node::Branch { digit, halves, .. } => halves[digit.of(place)].set(entry, place, grid),
            Node::Leaf(entries) => match entries.iter_mut().find(|old| old.key == entry.key) {
                Some(old) => *old = entry,
                None => {
                    entries.push(entry);
                    *node = Node::of(std::mem::take(entries), grid);
                }
            },
        }
        self.hull = node.hull().unwrap_or(self.hull);
    }

    /// Returns the entry, and what is left.
    fn take(mut self, key: Key<D>, place: Code<D>) -> (Option<Entry<T, D>>, Option<Self>) {
        let (taken, node) = match Arc::unwrap_or_clone(self.node) {
            Node::Leaf(mut entries) => {
                let found = entries.iter().position(|entry| entry.key == key);
                (found.map(|index| entries.swap_remove(index)), Node::Leaf(entries))
            }
            Node::Branch { code, digit, mut halves } => {
                halves.rotate_left(digit.of(place));
                let [near, far] = halves;
                let (taken, near) = near.take(key, place);
                let Some(near) = near else { return (taken, Some(far)) };
                let mut halves = [near, far];
                halves.rotate_left(digit.of(place));
                (taken, Node::Branch { code, digit, halves })
            }
        };
        let Some(hull) = node.hull() else { return (taken, None) };
        self = Self { hull, node: Arc::new(node) };
        (taken, Some(self))
    }

    fn search<'a>(
        &'a self,
        bound: &impl Fn(&Hull<D>) -> f64,
        cutoff: &mut f64,
        visit: &mut impl FnMut(&'a Entry<T, D>, &mut f64),
    ) {
        match &*self.node {
            Node::Leaf(entries) => entries.iter().for_each(|entry| visit(entry, cutoff)),
            Node::Branch { halves, .. } => {
                let bounds = [bound(&halves[0].hull), bound(&halves[1].hull)];
                let first = usize::from(bounds[1] < bounds[0]);
                for half in [first, 1 - first] {
                    if bounds[half] <= *cutoff {
                        halves[half].search(bound, cutoff, visit);
                    }
                }
            }
        }
    }
}

/// An entry near some point.
pub(super) struct Near<'a, T, const D: usize> {
    pub(super) squared_distance: f64,
    pub(super) entry: &'a Entry<T, D>,
}

impl<T, const D: usize> Clone for Near<'_, T, D> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T, const D: usize> Copy for Near<'_, T, D> {}

#[derive(Clone, Debug)]
pub(super) struct Tree<T, const D: usize> {
    grid: Grid,
    root: Option<Subtree<T, D>>,
}

impl<T: Clone, const D: usize> Tree<T, D> {
    /// Entries nearer to each other than `resolution` may have to share a leaf.
    pub(super) fn new(resolution: f64) -> Self {
        Self { grid: Grid { step: resolution }, root: None }
    }

    pub(super) fn bounds(&self) -> Option<Bounds<D>> {
        self.root.as_ref().map(|root| root.hull.bounds)
    }

    /// Adds an entry, or replaces the one with its key.
    pub(super) fn set(&mut self, entry: Entry<T, D>) {
        let place = self.grid.code(entry.key.point);
        match &mut self.root {
            Some(root) => root.set(entry, place, self.grid),
            None => self.root = Some(Node::Leaf(vec![entry]).rooted()),
        }
    }

    pub(super) fn take(&mut self, key: Key<D>) -> Option<Entry<T, D>> {
        let (taken, rest) = self.root.take()?.take(key, self.grid.code(key.point));
        self.root = rest;
        taken
    }

    pub(super) fn get(&self, key: Key<D>) -> Option<&Entry<T, D>> {
        let (mut subtree, place) = (self.root.as_ref()?, self.grid.code(key.point));
        loop {
            match &*subtree.node {
                Node::Leaf(entries) => return entries.iter().find(|entry| entry.key == key),
                Node::Branch { digit, halves, .. } => subtree = &halves[digit.of(place)],
            }
        }
    }

    /// Branch and bound: visits at least the entries of each leaf whose `bound` is within the cutoff,
    /// which `visit` may lower.
    pub(super) fn search<'a>(
        &'a self,
        mut cutoff: f64,
        bound: impl Fn(&Hull<D>) -> f64,
        mut visit: impl FnMut(&'a Entry<T, D>, &mut f64),
    ) {
        if let Some(root) = &self.root {
            root.search(&bound, &mut cutoff, &mut visit);
        }
    }

    /// In order of id.
    pub(super) fn entries(&self) -> Vec<&Entry<T, D>> {
        let mut entries = Vec::new();
        self.search(0.0, |_| 0.0, |entry, _| entries.push(entry));
        entries.sort_by_key(|entry| entry.key.id);
        entries
    }

    /// Nearest first.
    pub(super) fn nearest<const K: usize>(&self, point: [f64; D]) -> [Option<Near<'_, T, D>>; K] {
        self.nearest_that(point, |_| true)
    }

    pub(super) fn nearest_that<const K: usize>(
        &self,
        point: [f64; D],
        passes: impl Fn(&T) -> bool,
    ) -> [Option<Near<'_, T, D>>; K] {
        let mut found: [Option<Near<'_, T, D>>; K] = [None; K];
        let bound = |hull: &Hull<D>| hull.squared_distance(point);
        self.search(f64::INFINITY, bound, |entry, cutoff| {
            let squared_distance = squared_distance(entry.key.point, point);
            if squared_distance > *cutoff || !passes(&entry.item) {
                return;
            }
            let rank = (squared_distance, entry.key.id);
            let mut place = K;
            while place > 0
                && found[place - 1]
                    .is_none_or(|old| rank < (old.squared_distance, old.entry.key.id))
            {
                place -= 1;
                if place + 1 < K {
                    found[place + 1] = found[place];
                }
            }
            if place < K {
                found[place] = Some(Near { squared_distance, entry });
                *cutoff = found[K - 1].map_or(f64::INFINITY, |last| last.squared_distance);
            }
        });
        found
    }

    /// Visits, in no fixed order, the entries that have `point` within their `radius`.
    pub(super) fn covering<'a>(
        &'a self,
        point: [f64; D],
        radius: impl Fn(&Marks) -> f64,
        mut visit: impl FnMut(&'a Entry<T, D>),
    ) {
        let excess = |hull: &Hull<D>| hull.squared_distance(point) - radius(&hull.marks).powi(2);
        self.search(0.0, excess, |entry, _| {
            if excess(&Hull::of(entry)) <= 0.0 {
                visit(entry);
            }
        });
    }

    /// The entries of least `score`, which must not be negative, the least first.
    pub(super) fn least(&self, count: usize, score: impl Fn(&Marks) -> f64) -> Vec<&Entry<T, D>> {
        let (mut heap, mut seen) = (BinaryHeap::new(), Vec::new());
        self.search(
            f64::INFINITY,
            |hull| score(&hull.marks),
            |entry, cutoff| {
                heap.push((score(&entry.marks).to_bits(), entry.key.id, seen.len()));
                seen.push(entry);
                if heap.len() > count {
                    heap.pop();
                    *cutoff = heap.peek().map_or(0.0, |last| f64::from_bits(last.0));
                }
            },
        );
        heap.into_sorted_vec().into_iter().map(|(_, _, place)| seen[place]).collect()
    }
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng};
    use rand_pcg::Pcg64;

    use super::*;

    #[test]
    fn searches_match_a_list_through_changes_and_a_clone_keeps_its_own() {
        let (mut rng, mut tree, mut list) = (Pcg64::seed_from_u64(1), Tree::new(0.1), Vec::new());
        let mut snapshot = None;
        for id in 0..1500 {
            // Whole numbers give ties and repeats.
            let point: [f64; 2] = from_fn(|_| f64::from(rng.random_range(-20..20)));
            let marks =
                Marks { influence: 5.0 * rng.random::<f64>(), reach: 0.0, worth: rng.random() };
            list.push(Entry { key: Key { id, point }, marks, item: () });
            tree.set(list[list.len() - 1].clone());
            if id % 3 == 2 {
                let gone = list.remove(rng.random_range(0..list.len())).key;
                assert!(tree.take(gone).is_some() && tree.get(gone).is_none());
            }
            if id == 500 {
                snapshot = Some((tree.clone(), list.clone()));
            }
        }
        for (tree, mut list) in [(tree, list), snapshot.unwrap()] {
            assert!(tree.entries().iter().map(|e| e.key).eq(list.iter().map(|e| e.key)));
            for x in -30..30 {
                let point = [f64::from(x), 3.0];
                let gap = |entry: &Entry<(), 2>| squared_distance(entry.key.point, point);
                list.sort_by_key(|entry| (gap(entry).to_bits(), entry.key.id));
                let nearest = tree.nearest::<7>(point).map(|near| near.unwrap().entry.key);
                assert_eq!(nearest, from_fn(|rank| list[rank].key));
                let mut count = 0;
                tree.covering(point, |marks| marks.influence, |_| count += 1);
                assert_eq!(
                    count,
                    list.iter().filter(|e| gap(e).sqrt() <= e.marks.influence).count()
                );
            }
            list.sort_by_key(|entry| entry.marks.worth.to_bits());
            let least = tree.least(9, |marks| marks.worth);
            assert!(least.iter().map(|e| e.key).eq(list[..9].iter().map(|e| e.key)));
        }
    }
}
