//! A hierarchy of boxes whose clones share all that they have not changed.
//!
//! It is a crit-bit tree over Morton order, so it never needs rebalancing. Its shape depends on its
//! history, but no search does: ties go to the lesser id.

#[cfg(test)]
mod tests;

use std::{collections::BinaryHeap, sync::Arc};

use crate::tuning::COINCIDENT;
use crate::vector::{dot, rejection, squared_distance, sub};
use crate::{Bounds, Line, Ray, Stretch};

const LEAF_SIZE: usize = 12;

/// Finds an item of a [`Tree`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Key<const D: usize> {
    /// Tells apart items at one point, and orders those that are equally near.
    pub id: u64,
    /// Where the item lies.
    pub point: [f64; D],
}

impl<const D: usize> Key<D> {
    /// For an item that needs no id.
    pub fn at(point: [f64; D]) -> Self {
        Self { id: 0, point }
    }
}

/// What a [`Tree`] holds: a ball, with numbers of its own that searches prune by.
pub trait Item<const D: usize>: Clone {
    /// Those numbers.
    type Summary: Summary;

    /// It must not change while the item is in a tree.
    fn key(&self) -> Key<D>;

    /// The ball's radius.
    fn reach(&self) -> f64 {
        0.0
    }

    /// Of this item alone.
    fn summary(&self) -> Self::Summary;
}

/// Numbers that stand for a group of items, such as their extremes or their sum.
pub trait Summary: Copy {
    /// Of two groups together.
    fn join(self, other: Self) -> Self;
}

impl Summary for () {
    fn join(self, (): Self) {}
}

/// What is known of a subtree without entering it.
#[derive(Clone, Copy)]
pub struct Hull<S, const D: usize> {
    /// Around the items' points.
    pub bounds: Bounds<D>,
    /// The greatest of their reaches.
    pub reach: f64,
    /// Of them all.
    pub summary: S,
}

impl<S: Summary, const D: usize> Hull<S, D> {
    fn of(item: &impl Item<D, Summary = S>) -> Self {
        Self {
            bounds: Bounds::point(item.key().point),
            reach: item.reach(),
            summary: item.summary(),
        }
    }

    fn join(self, other: Self) -> Self {
        Self {
            bounds: self.bounds.join(other.bounds),
            reach: self.reach.max(other.reach),
            summary: self.summary.join(other.summary),
        }
    }

    #[inline(always)]
    fn squared_distance(&self, point: [f64; D]) -> f64 {
        squared_distance(self.bounds.nearest(point), point)
    }

    /// The least range from `start` on at which an item may lie within `radius` of a line; infinite if none can.
    fn entry(&self, line: Line<D>, radius: f64, start: f64) -> f64 {
        self.bounds.grown(radius).stretch(line, start).map_or(f64::INFINITY, |part| part.entry)
    }
}

/// A point on a fine grid, shifted so that unsigned order is spatial order.
type Code<const D: usize> = [u64; D];

/// A digit of the Morton code. The greater is the more significant.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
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

#[derive(Clone, Copy)]
struct Quantiser<const D: usize> {
    origin: [f64; D],
    step: f64,
}

impl<const D: usize> Quantiser<D> {
    fn code(&self, point: [f64; D]) -> Code<D> {
        sub(point, self.origin).map(|x| ((x / self.step).floor() as i64).cast_unsigned() ^ 1 << 63)
    }
}

#[derive(Clone)]
struct Subtree<T: Item<D>, const D: usize> {
    hull: Hull<T::Summary, D>,
    node: Arc<Node<T, D>>,
}

#[derive(Clone)]
enum Node<T: Item<D>, const D: usize> {
    Leaf(Vec<T>),
    /// All codes below agree with `code` before `digit`.
    Branch {
        code: Code<D>,
        digit: Digit,
        halves: [Subtree<T, D>; 2],
    },
}

impl<T: Item<D>, const D: usize> Node<T, D> {
    fn hull(&self) -> Option<Hull<T::Summary, D>> {
        match self {
            Self::Leaf(items) => items.iter().map(Hull::of).reduce(Hull::join),
            Self::Branch { halves, .. } => Some(halves[0].hull.join(halves[1].hull)),
        }
    }

    fn of(items: Vec<T>, grid: &Quantiser<D>) -> Self {
        let points = items.iter().map(|item| item.key().point);
        let bounds = (items.len() > LEAF_SIZE).then(|| Bounds::around(points)).flatten();
        // Codes keep the order along each axis, so the corners' differ as early as any.
        let split = bounds.and_then(|Bounds { low, high }| {
            Some((grid.code(low), Digit::first_to_differ(grid.code(low), grid.code(high))?))
        });
        let Some((code, digit)) = split else { return Self::Leaf(items) };
        let (low, high) =
            items.into_iter().partition(|item| digit.of(grid.code(item.key().point)) == 0);
        Self::Branch { code, digit, halves: [low, high].map(|half| Self::of(half, grid).rooted()) }
    }

    fn rooted(self) -> Subtree<T, D> {
        Subtree { hull: self.hull().expect("no node is empty"), node: Arc::new(self) }
    }
}

impl<T: Item<D>, const D: usize> Subtree<T, D> {
    fn set(&mut self, item: T, place: Code<D>, grid: &Quantiser<D>) {
        if let Node::Branch { code, digit, .. } = *self.node
            && let Some(first) = Digit::first_to_differ(code, place).filter(|&first| first > digit)
        {
            let mut halves = [self.clone(), Node::Leaf(vec![item]).rooted()];
            halves.rotate_left(first.of(code));
            *self = Node::Branch { code, digit: first, halves }.rooted();
            return;
        }
        let node = Arc::make_mut(&mut self.node);
        match node {
            Node::Branch { digit, halves, .. } => halves[digit.of(place)].set(item, place, grid),
            Node::Leaf(items) => match items.iter_mut().find(|old| old.key() == item.key()) {
                Some(old) => *old = item,
                None => {
                    items.push(item);
                    *node = Node::of(std::mem::take(items), grid);
                }
            },
        }
        self.hull = node.hull().unwrap_or(self.hull);
    }

    /// Returns the item, and what is left.
    fn take(self, key: Key<D>, place: Code<D>) -> (Option<T>, Option<Self>) {
        let (taken, node) = match Arc::unwrap_or_clone(self.node) {
            Node::Leaf(mut items) => {
                let found = items.iter().position(|item| item.key() == key);
                (found.map(|index| items.swap_remove(index)), Node::Leaf(items))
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
        (taken, node.hull().map(|hull| Self { hull, node: Arc::new(node) }))
    }

    fn search<'a>(
        &'a self,
        bound: &impl Fn(&Hull<T::Summary, D>) -> f64,
        cutoff: &mut f64,
        visit: &mut impl FnMut(&'a T, &mut f64),
    ) {
        match &*self.node {
            Node::Leaf(items) => items.iter().for_each(|item| visit(item, cutoff)),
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

    fn sum(
        &self,
        whole: &impl Fn(&Hull<T::Summary, D>) -> Option<f64>,
        each: &impl Fn(&T) -> f64,
    ) -> f64 {
        whole(&self.hull).unwrap_or_else(|| match &*self.node {
            Node::Leaf(items) => items.iter().map(each).sum(),
            Node::Branch { halves, .. } => halves.iter().map(|half| half.sum(whole, each)).sum(),
        })
    }
}

/// An item near some point.
pub struct Near<'a, T> {
    /// From that point to the item's.
    pub squared_distance: f64,
    /// The item.
    pub item: &'a T,
}

impl<T> Clone for Near<'_, T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Near<'_, T> {}

/// The part of a line that lies in one item's ball.
#[derive(Clone, Copy, Debug)]
pub struct Chord {
    /// Where it lies along the line.
    pub stretch: Stretch,
    /// The item's.
    pub reach: f64,
}

/// Balls in a hierarchy of boxes. A clone costs one reference count, and does not see later changes.
#[derive(Clone)]
pub struct Tree<T: Item<D>, const D: usize> {
    grid: Quantiser<D>,
    root: Option<Subtree<T, D>>,
}

impl<T: Item<D>, const D: usize> Tree<T, D> {
    /// An empty tree. Items nearer to each other than `resolution` may have to share a leaf.
    pub fn new(resolution: f64) -> Self {
        Self { grid: Quantiser { origin: [0.0; D], step: resolution }, root: None }
    }

    /// A tree of these items, whose shape is the same under a shift or a change of units.
    pub fn of(items: Vec<T>) -> Self {
        let Some(bounds) = Bounds::around(items.iter().map(|item| item.key().point)) else {
            return Self::new(1.0);
        };
        let grid = Quantiser { origin: bounds.low, step: COINCIDENT * bounds.diagonal() };
        Self { root: Some(Node::of(items, &grid).rooted()), grid }
    }

    /// Around the items' points.
    pub fn bounds(&self) -> Option<Bounds<D>> {
        self.root.as_ref().map(|root| root.hull.bounds)
    }

    /// Adds an item, or replaces the one with its key.
    pub fn set(&mut self, item: T) {
        let place = self.grid.code(item.key().point);
        match &mut self.root {
            Some(root) => root.set(item, place, &self.grid),
            None => self.root = Some(Node::Leaf(vec![item]).rooted()),
        }
    }

    /// Takes out the item with this key.
    pub fn take(&mut self, key: Key<D>) -> Option<T> {
        let (taken, rest) = self.root.take()?.take(key, self.grid.code(key.point));
        self.root = rest;
        taken
    }

    /// Keeps only the items nearest to a point, and returns their number. That is a little under `most`, so
    /// that a tree which goes on growing is seldom thinned.
    pub fn thin_around(&mut self, point: [f64; D], most: usize) -> usize {
        let mut keys: Vec<_> = self.items().into_iter().map(T::key).collect();
        keys.sort_by_cached_key(|key| {
            (squared_distance(key.point, point).to_bits(), key.point.map(f64::to_bits))
        });
        let kept = keys.len().min(most - most / 8);
        keys[kept..].iter().for_each(|&key| _ = self.take(key));
        kept
    }

    /// The item with this key.
    pub fn get(&self, key: Key<D>) -> Option<&T> {
        let (mut subtree, place) = (self.root.as_ref()?, self.grid.code(key.point));
        loop {
            match &*subtree.node {
                Node::Leaf(items) => return items.iter().find(|item| item.key() == key),
                Node::Branch { digit, halves, .. } => subtree = &halves[digit.of(place)],
            }
        }
    }

    /// Branch and bound, best first: visits at least the items of each leaf whose `bound` is within the
    /// cutoff, which `visit` may lower. Every search below is this one.
    pub(crate) fn search<'a>(
        &'a self,
        mut cutoff: f64,
        bound: impl Fn(&Hull<T::Summary, D>) -> f64,
        mut visit: impl FnMut(&'a T, &mut f64),
    ) {
        if let Some(root) = &self.root {
            root.search(&bound, &mut cutoff, &mut visit);
        }
    }

    /// A sum over `each` item, in which a subtree's term is given `whole` where that is possible.
    pub(crate) fn sum(
        &self,
        whole: impl Fn(&Hull<T::Summary, D>) -> Option<f64>,
        each: impl Fn(&T) -> f64,
    ) -> f64 {
        self.root.as_ref().map_or(0.0, |root| root.sum(&whole, &each))
    }

    /// In order of id.
    pub fn items(&self) -> Vec<&T> {
        let mut items = Vec::new();
        self.search(0.0, |_| 0.0, |item, _| items.push(item));
        items.sort_by_key(|item| item.key().id);
        items
    }

    /// The `K` nearest items, nearest first.
    pub fn nearest<const K: usize>(&self, point: [f64; D]) -> [Option<Near<'_, T>>; K] {
        self.nearest_that(point, |_| true)
    }

    /// The `K` nearest items that pass a test, nearest first.
    pub fn nearest_that<const K: usize>(
        &self,
        point: [f64; D],
        passes: impl Fn(&T) -> bool,
    ) -> [Option<Near<'_, T>>; K] {
        let (mut found, mut count): ([Option<Near<'_, T>>; K], _) = ([None; K], 0);
        self.search(
            f64::INFINITY,
            |hull| hull.squared_distance(point),
            |item, cutoff| {
                let square = squared_distance(item.key().point, point);
                if square > *cutoff || !passes(item) {
                    return;
                }
                let is_before = |old: Near<'_, T>| {
                    square < old.squared_distance
                        || square == old.squared_distance && item.key().id < old.item.key().id
                };
                let mut place = count;
                while place > 0 && found[place - 1].is_none_or(is_before) {
                    if place < K {
                        found[place] = found[place - 1];
                    }
                    place -= 1;
                }
                if place < K {
                    (found[place], count) =
                        (Some(Near { squared_distance: square, item }), K.min(count + 1));
                    *cutoff = found[K - 1].map_or(f64::INFINITY, |last| last.squared_distance);
                }
            },
        );
        found
    }

    /// Visits, in no fixed order, the items that have `point` within their `radius`. That of a subtree
    /// must be at least those of its items.
    pub fn covering<'a>(
        &'a self,
        point: [f64; D],
        radius: impl Fn(&Hull<T::Summary, D>) -> f64,
        mut visit: impl FnMut(&'a T),
    ) {
        let excess = |hull: &Hull<_, D>| hull.squared_distance(point) - radius(hull).powi(2);
        self.search(0.0, excess, |item, _| {
            if excess(&Hull::of(item)) <= 0.0 {
                visit(item);
            }
        });
    }

    /// Visits, in no fixed order, the items that reach a ray and lie within `radius` of it.
    pub fn along<'a>(&'a self, ray: Ray<D>, radius: f64, mut visit: impl FnMut(&'a T)) {
        let Some(line) = ray.line() else { return };
        self.search(
            ray.length(),
            |hull| hull.entry(line, hull.reach.min(radius), 0.0),
            |item, _| {
                if ray.distance(item.key().point) <= item.reach().min(radius) {
                    visit(item);
                }
            },
        );
    }

    /// A line's first chord of any ball, beyond the range `passed`. Of those
    /// that begin together it is the longest.
    pub fn next_chord(&self, line: Line<D>, passed: f64) -> Option<Chord> {
        let mut first: Option<Chord> = None;
        self.search(
            f64::MAX,
            |hull| hull.entry(line, hull.reach, passed),
            |item, cutoff| {
                let way = sub(item.key().point, line.origin);
                let (along, aside) = (dot(way, line.direction), rejection(way, line.direction));
                // NaN for a line that passes the ball by.
                let half_chord = (item.reach().powi(2) - dot(aside, aside)).sqrt();
                let (entry, exit) = (passed.max(along - half_chord), along + half_chord);
                if exit > passed
                    && first
                        .is_none_or(|old| (entry, -exit) < (old.stretch.entry, -old.stretch.exit))
                {
                    (first, *cutoff) = (
                        Some(Chord { stretch: Stretch { entry, exit }, reach: item.reach() }),
                        entry,
                    );
                }
            },
        );
        first
    }

    /// The items of least `score`, the least first. No score is negative, and that of a subtree is at
    /// most those of its items.
    pub fn least(&self, count: usize, score: impl Fn(&Hull<T::Summary, D>) -> f64) -> Vec<&T> {
        let (mut heap, mut seen) = (BinaryHeap::new(), Vec::new());
        self.search(f64::INFINITY, &score, |item, cutoff| {
            heap.push((score(&Hull::of(item)).to_bits(), item.key().id, seen.len()));
            seen.push(item);
            if heap.len() > count {
                heap.pop();
                *cutoff = heap.peek().map_or(0.0, |last| f64::from_bits(last.0));
            }
        });
        heap.into_sorted_vec().into_iter().map(|(_, _, place)| seen[place]).collect()
    }
}
