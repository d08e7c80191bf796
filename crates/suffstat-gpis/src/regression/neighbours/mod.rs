//! Which rows are near each other, as a kernel sees them.
//!
//! Rows are dealt at random into levels, each four times as dense as the one before. The nearest rows of every
//! level then show a place at every range, from the noise to the trend.

mod cells;
mod rim;
mod space;
mod tree;

use std::ops::Range;

use suffstat_numeric::{parallel, scramble, upper_median};

pub(super) use self::space::Space;
use self::tree::{Nearest, Tree};
use super::data::Data;

/// The rows of the sparsest level, and how many times as many there are with each further one.
const FIRST_LEVEL: usize = 128;
const GROWTH: usize = 4;
/// The most rows of a block.
const BLOCK: usize = 96;

/// How many rows stand for all at one place.
#[derive(Clone, Copy, Debug)]
pub(super) struct Counts {
    /// The nearest of all.
    pub(super) nearest: usize,
    /// Besides those, the nearest of each sparser level.
    pub(super) per_level: usize,
}

#[derive(Clone, Debug)]
pub(super) struct Levels {
    space: Space,
    /// From the sparsest.
    trees: Vec<Tree>,
}

/// Rows that lie together in one level.
#[derive(Clone, Debug)]
pub(super) struct Leaf {
    pub(super) level: usize,
    places: Range<usize>,
}

/// Some rows, after the earlier ones that they are conditioned on.
#[derive(Clone, Debug)]
pub(super) struct Block {
    pub(super) rows: Vec<usize>,
    /// The number of the earlier ones.
    pub(super) given: usize,
    /// The number of those, at the start, that are there for the long range, and so serve many blocks.
    pub(super) far: usize,
}

/// The first `count` rows in a fixed random order.
pub(super) fn shuffled(rows: usize, count: usize) -> Vec<usize> {
    let mut keyed: Vec<(u64, usize)> = (0..rows).map(|row| (scramble(row as u64), row)).collect();
    if count < rows {
        keyed.select_nth_unstable(count);
        keyed.truncate(count);
    }
    parallel::sort_keyed(&mut keyed);
    keyed.into_iter().map(|(_, row)| row).collect()
}

impl Levels {
    pub(super) fn new(data: &Data, space: Space) -> Self {
        let (mut order, mut levels) = (shuffled(data.count(), usize::MAX), Vec::new());
        let starts = std::iter::successors(Some(FIRST_LEVEL), |start| Some(GROWTH * start));
        let starts: Vec<usize> = starts.take_while(|&start| start < data.count()).collect();
        for start in starts.into_iter().rev().chain([0]) {
            levels.push(order.split_off(start));
        }
        let tree = |_, mut rows: Vec<usize>| {
            rows.sort_unstable();
            let places = rows.iter().flat_map(|&row| space.place(data.point(row))).collect();
            Tree::new(rows, places, space.caps())
        };
        Self { trees: parallel::tasks(levels.into_iter().rev(), tree), space }
    }

    /// The number of the sparsest levels that hold at most `rows` rows together.
    pub(super) fn count_within(&self, rows: usize) -> usize {
        let totals = self.trees.iter().scan(0, |total, tree| {
            *total += tree.rows().len();
            Some(*total)
        });
        totals.take_while(|&total| total <= rows).count()
    }

    /// The rows of so many of the sparsest levels.
    pub(super) fn rows(&self, levels: usize) -> impl Iterator<Item = usize> {
        self.trees[..levels].iter().flat_map(|tree| tree.rows().iter().copied())
    }

    /// Every row is in one. Each is conditioned only on those before it.
    pub(super) fn leaves(&self) -> Vec<Leaf> {
        let of_level = |(level, tree): (usize, &Tree)| {
            let most = if level == 0 { FIRST_LEVEL } else { BLOCK };
            tree.parts(most).into_iter().map(move |places| Leaf { level, places })
        };
        self.trees.iter().enumerate().flat_map(of_level).collect()
    }

    pub(super) fn block(&self, leaf: &Leaf, counts: Counts) -> Block {
        let (tree, places) = (&self.trees[leaf.level], leaf.places.clone());
        let middle = |axis| upper_median(places.clone().map(|index| tree.place(index)[axis]));
        let centre: Vec<f64> = (0..self.space.width()).map(middle).collect();
        let near = self.nearest_before(&centre, counts.nearest, leaf.level, places.start);
        let mut near: Vec<usize> = near.rows().collect();
        near.sort_unstable();
        let mut rows = self.of_sparser(&centre, counts.per_level, leaf.level);
        rows.retain(|row| near.binary_search(row).is_err());
        let (far, given) = (rows.len(), rows.len() + near.len());
        rows.extend(near.iter().chain(&tree.rows()[places]));
        Block { rows, given, far }
    }

    /// Each is also conditioned on so many `anchors`, which are spread over the sparsest level.
    pub(super) fn blocks(&self, counts: Counts, anchors: usize) -> Vec<Block> {
        let sparsest = self.trees[0].rows();
        parallel::map(&self.leaves(), |leaf| {
            let Block { mut rows, given, far } = self.block(leaf, counts);
            let spread = (0..anchors)
                .filter(|_| leaf.level > 0)
                .map(|anchor| sparsest[anchor * sparsest.len() / anchors]);
            let new: Vec<usize> = spread.filter(|row| !rows.contains(row)).collect();
            rows.splice(..0, new.iter().copied());
            Block { rows, given: given + new.len(), far: far + new.len() }
        })
    }

    /// The neighbours of a point, in ascending order.
    pub(super) fn near(&self, point: &[f64], counts: Counts) -> Vec<usize> {
        self.around(&Vec::from_iter(self.space.place(point)), counts)
    }

    /// Those of a place in the space.
    fn around(&self, place: &[f64], counts: Counts) -> Vec<usize> {
        let mut rows = self.of_sparser(place, counts.per_level, self.trees.len() - 1);
        rows.extend(self.nearest(place, counts.nearest).rows());
        rows.sort_unstable();
        rows.dedup();
        rows
    }

    fn nearest(&self, place: &[f64], count: usize) -> Nearest {
        self.nearest_before(place, count, self.trees.len() - 1, usize::MAX)
    }

    /// Among the first `end` rows of a level, and the sparser levels.
    fn nearest_before(&self, place: &[f64], count: usize, level: usize, end: usize) -> Nearest {
        let mut nearest = Nearest::new(count);
        self.trees[level].gather(place, end, &mut nearest);
        let sparser = self.trees[..level].iter().rev();
        sparser.for_each(|tree| tree.gather(place, usize::MAX, &mut nearest));
        nearest
    }

    /// So many of the nearest rows of each level before `level`.
    fn of_sparser(&self, place: &[f64], count: usize, level: usize) -> Vec<usize> {
        let of_tree = |tree: &Tree| {
            let mut nearest = Nearest::new(count);
            tree.gather(place, usize::MAX, &mut nearest);
            nearest.rows()
        };
        self.trees[..level].iter().filter(|_| count > 0).flat_map(of_tree).collect()
    }
}
