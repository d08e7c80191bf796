//! A k-d tree in any dimension, whose searches can stop at a place in its order.

use std::{collections::BinaryHeap, ops::Range};

use suffstat_numeric::parallel;

/// The most rows of a leaf.
const LEAF: usize = 16;
/// Fewer rows are split on one thread.
const SHARED: usize = 1 << 14;

/// Each node halves its rows. The halves of node i are the nodes 2i + 1 and 2i + 2.
#[derive(Clone, Debug)]
pub(super) struct Tree {
    /// No two places count as farther apart along an axis than its cap.
    caps: Vec<f64>,
    rows: Vec<usize>,
    /// Those of the rows, one after another.
    places: Vec<f64>,
    /// For each node its low corner, and then its high one.
    boxes: Vec<f64>,
}

/// The nearest rows so far.
pub(super) struct Nearest {
    count: usize,
    /// Squared distances, as bits, with their rows.
    heap: BinaryHeap<(u64, usize)>,
}

impl Nearest {
    pub(super) fn new(count: usize) -> Self {
        Self { count, heap: BinaryHeap::with_capacity(count.min(1024)) }
    }

    /// The distance to the farthest.
    pub(super) fn reach(&self) -> f64 {
        self.heap.peek().map_or(0.0, |last| f64::from_bits(last.0).sqrt())
    }

    pub(super) fn rows(self) -> impl Iterator<Item = usize> {
        self.heap.into_iter().map(|(_, row)| row)
    }
}

/// What a search is for.
trait Visitor {
    /// Nothing at this squared distance or beyond is of use.
    fn cutoff(&self) -> f64;
    fn visit(&mut self, square: f64, row: usize);
}

impl Visitor for Nearest {
    #[inline]
    fn cutoff(&self) -> f64 {
        let last = self.heap.peek().filter(|_| self.heap.len() == self.count);
        last.map_or(f64::INFINITY, |last| f64::from_bits(last.0))
    }

    #[inline]
    fn visit(&mut self, square: f64, row: usize) {
        if self.heap.len() < self.count {
            self.heap.push((square.to_bits(), row));
        } else if let Some(mut last) = self.heap.peek_mut() {
            *last = (square.to_bits(), row);
        }
    }
}

struct Tally {
    square: f64,
    wanted: usize,
}

impl Visitor for Tally {
    #[inline]
    fn cutoff(&self) -> f64 {
        if self.wanted == 0 { 0.0 } else { self.square }
    }

    #[inline]
    fn visit(&mut self, _: f64, _: usize) {
        self.wanted -= 1;
    }
}

fn halves(range: &Range<usize>) -> [Range<usize>; 2] {
    let middle = range.start + range.len() / 2;
    [range.start..middle, middle..range.end]
}

/// The low corner and the high one.
fn bound(places: &[f64], corners: &mut [f64]) {
    let (low, high) = corners.split_at_mut(corners.len() / 2);
    low.fill(f64::INFINITY);
    high.fill(f64::NEG_INFINITY);
    for place in places.chunks_exact(low.len()) {
        for ((low, high), &x) in low.iter_mut().zip(&mut *high).zip(place) {
            (*low, *high) = (low.min(x), high.max(x));
        }
    }
}

/// Puts the rows in the tree's order, by halving along the widest axis.
fn arrange(rows: &mut [usize], places: &mut [f64], caps: &[f64]) {
    if rows.len() <= LEAF {
        return;
    }
    let (width, half, mut corners) = (caps.len(), rows.len() / 2, vec![0.0; 2 * caps.len()]);
    bound(places, &mut corners);
    let side = |axis: usize| (corners[width + axis] - corners[axis]).min(caps[axis]);
    // Rounding must not choose between equal sides.
    let axis = (0..width)
        .fold(0, |best, axis| if side(axis) > 1.000_001 * side(best) { axis } else { best });
    let mut keys: Vec<f64> = places.iter().skip(axis).step_by(width).copied().collect();
    let (below, &mut median, _) = keys.select_nth_unstable_by(half, f64::total_cmp);
    // So many of the rows at the median belong to the low half.
    let (mut ties, mut next) = (below.iter().filter(|&&key| key == median).count(), 0);
    drop(keys);
    for index in 0..rows.len() {
        let key = places[index * width + axis];
        if key < median || key == median && ties > 0 {
            ties -= usize::from(key == median);
            rows.swap(index, next);
            (0..width).for_each(|axis| places.swap(index * width + axis, next * width + axis));
            next += 1;
        }
    }
    let ((low_rows, high_rows), (low, high)) =
        (rows.split_at_mut(half), places.split_at_mut(half * width));
    if half < SHARED {
        arrange(low_rows, low, caps);
        arrange(high_rows, high, caps);
    } else {
        parallel::join(|| arrange(low_rows, low, caps), || arrange(high_rows, high, caps));
    }
}

impl Tree {
    pub(super) fn new(mut rows: Vec<usize>, mut places: Vec<f64>, caps: Vec<f64>) -> Self {
        arrange(&mut rows, &mut places, &caps);
        let nodes = 2 * rows.len().div_ceil(LEAF).next_power_of_two();
        let mut tree = Self { boxes: vec![0.0; nodes * 2 * caps.len()], caps, rows, places };
        tree.enclose(0, 0..tree.rows.len());
        tree
    }

    fn enclose(&mut self, node: usize, range: Range<usize>) {
        let (width, size) = (self.caps.len(), 2 * self.caps.len());
        if range.len() <= LEAF {
            let places = &self.places[range.start * width..range.end * width];
            return bound(places, &mut self.boxes[node * size..][..size]);
        }
        for (child, half) in (2 * node + 1..).zip(halves(&range)) {
            self.enclose(child, half);
        }
        let (parents, children) = self.boxes.split_at_mut((2 * node + 1) * size);
        bound(&children[..2 * size], &mut parents[node * size..][..size]);
    }

    pub(super) fn rows(&self) -> &[usize] {
        &self.rows
    }

    /// That of one of the [`rows`](Self::rows).
    pub(super) fn place(&self, index: usize) -> &[f64] {
        &self.places[index * self.caps.len()..][..self.caps.len()]
    }

    /// The largest subtrees of at most `most` rows, in order.
    pub(super) fn parts(&self, most: usize) -> Vec<Range<usize>> {
        let (mut parts, mut pending) = (Vec::new(), Vec::from_iter(Some(0..self.rows.len())));
        while let Some(range) = pending.pop() {
            match range.len() <= most {
                true => parts.push(range),
                false => pending.extend(halves(&range).into_iter().rev()),
            }
        }
        parts
    }

    /// Offers the first `end` of its rows.
    pub(super) fn gather(&self, place: &[f64], end: usize, nearest: &mut Nearest) {
        self.search(place, 0, 0..self.rows.len(), end, nearest);
    }

    /// The number of rows within a squared distance, but at most `enough`.
    pub(super) fn count_within(&self, place: &[f64], square: f64, enough: usize) -> usize {
        let mut tally = Tally { square, wanted: enough };
        self.search(place, 0, 0..self.rows.len(), usize::MAX, &mut tally);
        enough - tally.wanted
    }

    #[inline]
    fn square_to_box(&self, place: &[f64], node: usize) -> f64 {
        let (low, high) = self.boxes[node * 2 * place.len()..].split_at(place.len());
        let sides = place.iter().zip(&self.caps).zip(low.iter().zip(high));
        sides.map(|((x, cap), (low, high))| (low - x).max(x - high).clamp(0.0, *cap).powi(2)).sum()
    }

    fn search(
        &self,
        place: &[f64],
        node: usize,
        range: Range<usize>,
        end: usize,
        visitor: &mut impl Visitor,
    ) {
        if range.len() <= LEAF {
            for index in range.start..range.end.min(end) {
                let offsets = self.place(index).iter().zip(place).zip(&self.caps);
                let square: f64 =
                    offsets.map(|((a, b), cap)| ((a - b) * (a - b)).min(cap * cap)).sum();
                if square < visitor.cutoff() {
                    visitor.visit(square, self.rows[index]);
                }
            }
            return;
        }
        let (halves, first) = (halves(&range), 2 * node + 1);
        let squares = [first, first + 1].map(|child| self.square_to_box(place, child));
        let nearer = usize::from(squares[1] < squares[0]);
        for side in [nearer, 1 - nearer] {
            if halves[side].start < end && squares[side] < visitor.cutoff() {
                self.search(place, first + side, halves[side].clone(), end, visitor);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(suffstat_testkit::config(64))]

        #[test]
        fn searches_find_what_a_scan_does(
            points in prop::collection::vec(prop::array::uniform3(0..9u8), 1..300),
            at in prop::array::uniform3(-2.0..11.0f64),
            (count, end) in (1..40usize, 0..320usize),
        ) {
            let caps = [f64::INFINITY, 1.5, f64::INFINITY];
            let places = points.iter().flatten().map(|&x| f64::from(x)).collect();
            let tree = Tree::new((0..points.len()).collect(), places, caps.into());
            let square = |row: usize| -> f64 {
                (0..3).map(|axis| (f64::from(points[row][axis]) - at[axis]).abs().min(caps[axis]).powi(2)).sum()
            };
            let sorted = |rows: &mut dyn Iterator<Item = usize>| {
                let mut squares: Vec<f64> = rows.map(square).collect();
                squares.sort_by(f64::total_cmp);
                squares.truncate(count);
                squares
            };
            let mut nearest = Nearest::new(count);
            tree.gather(&at, end, &mut nearest);
            prop_assert_eq!(sorted(&mut nearest.rows()), sorted(&mut tree.rows().iter().copied().take(end)));
            let within = (0..points.len()).filter(|&row| square(row) < 9.0).count();
            prop_assert_eq!(tree.count_within(&at, 9.0, count), within.min(count));
        }
    }
}
