//! Draws of a variable, and their ranks.

use std::collections::HashSet;

use crate::Error;

/// The most coordinates that are put in an order of their own.
const ORDERED: usize = 500;

/// Checked draws of a scalar or vector variable, for [`mutual_information`](crate::mutual_information) and
/// [`sufficiency`](crate::sufficiency).
///
/// Estimates rest on the order of each coordinate's values, with equal values sharing a rank. So an offset,
/// a change of units or any other monotone map changes nothing, unless its rounding makes distinct
/// values equal, or coordinates are nearly collinear. Prepare a target once to score many features against it.
#[derive(Clone, Debug, PartialEq)]
pub struct Draws {
    /// Draw after draw. Twice the mean rank of each tie, which is a whole number below 2 × the draws.
    pub(crate) ranks: Vec<usize>,
    /// Laid out alike.
    pub(super) values: Vec<f64>,
    pub(crate) dimension: usize,
}

// No value is NaN.
impl Eq for Draws {}

impl Draws {
    /// One value for each draw.
    ///
    /// # Errors
    /// No values, or one that is not finite.
    pub fn scalars(values: &[f64]) -> Result<Self, Error> {
        Self::vectors(1, values)
    }

    /// `dimension` values for each draw, draw after draw.
    ///
    /// # Errors
    /// No values, one that is not finite, or a length that is not a multiple of `dimension`.
    pub fn vectors(dimension: usize, values: &[f64]) -> Result<Self, Error> {
        Error::check_rows(values.len(), dimension)?;
        Error::check_entries("value", values, "finite", f64::is_finite)?;
        if values.is_empty() {
            return Err(Error::Empty);
        }
        Ok(Self::ranked(dimension, values))
    }

    pub(super) fn ranked(dimension: usize, values: &[f64]) -> Self {
        let mut ranks = vec![0; values.len()];
        for axis in 0..dimension {
            let mut sorted: Vec<(usize, f64)> =
                values.iter().copied().enumerate().skip(axis).step_by(dimension).collect();
            sorted.sort_unstable_by(|a, b| a.1.total_cmp(&b.1));
            let mut below = 0;
            for tie in sorted.chunk_by(|a, b| a.1 == b.1) {
                tie.iter().for_each(|&(place, _)| ranks[place] = 2 * below + tie.len() - 1);
                below += tie.len();
            }
        }
        Self { ranks, values: values.to_vec(), dimension }
    }

    pub(crate) fn count(&self) -> usize {
        self.ranks.len() / self.dimension
    }

    pub(crate) fn points(&self) -> impl Iterator<Item = &[usize]> {
        self.ranks.chunks_exact(self.dimension)
    }

    /// For each draw, the number of its value among the distinct ones in order; and how many those are.
    pub(super) fn kinds(&self) -> (Vec<usize>, usize) {
        let mut distinct: Vec<&[usize]> = self.points().collect();
        distinct.sort_unstable();
        distinct.dedup();
        (
            self.points().map(|point| distinct.partition_point(|&other| other < point)).collect(),
            distinct.len(),
        )
    }

    /// Of the frequencies of the distinct values.
    pub(super) fn entropy(&self) -> f64 {
        let mut points: Vec<&[usize]> = self.points().collect();
        points.sort_unstable();
        let shares =
            points.chunk_by(|a, b| a == b).map(|tie| tie.len() as f64 / points.len() as f64);
        shares.map(|share| share * share.recip().ln()).sum()
    }

    /// Without the coordinate that has the most distinct values, unless it is the only one.
    pub(super) fn without_finest(&self) -> Self {
        let distinct =
            |&axis: &usize| self.points().map(|point| point[axis]).collect::<HashSet<_>>().len();
        let finest = (0..self.dimension).max_by_key(distinct).filter(|_| self.dimension > 1);
        self.along(&Vec::from_iter((0..self.dimension).filter(|&axis| Some(axis) != finest)))
    }

    /// Without constant coordinates, and with the rest in an order that owes nothing to the input's, so that a
    /// predictor starts alike. Very many keep their order, in which neighbours are mostly alike.
    pub(super) fn in_order_for(&self, target: &Self) -> Self {
        let varies = |&axis: &usize| self.points().any(|point| point[axis] != self.ranks[axis]);
        let mut axes: Vec<usize> = (0..self.dimension).filter(varies).collect();
        let agreement = |&axis: &usize| -> u128 {
            let pairs = self.points().zip(target.points());
            pairs.map(|(own, other)| own[axis] as u128 * other.iter().sum::<usize>() as u128).sum()
        };
        if axes.len() <= ORDERED {
            axes.sort_by_cached_key(agreement);
        }
        self.along(if axes.is_empty() { &[0] } else { &axes })
    }

    fn along(&self, axes: &[usize]) -> Self {
        let places = (0..self.count())
            .flat_map(|draw| axes.iter().map(move |axis| draw * self.dimension + axis));
        let (ranks, values) = places.map(|place| (self.ranks[place], self.values[place])).unzip();
        Self { ranks, values, dimension: axes.len() }
    }

    /// Without the coordinates that are in the same order as an earlier one.
    pub(super) fn without_twins(&self) -> Self {
        let mut seen = HashSet::new();
        let column =
            |axis: usize| -> Vec<usize> { self.points().map(|point| point[axis]).collect() };
        let axes: Vec<usize> =
            (0..self.dimension).filter(|&axis| seen.insert(column(axis))).collect();
        self.along(&axes)
    }

    /// Some of the draws, at least one, ranked among themselves.
    pub(super) fn only(&self, is_kept: &[bool]) -> Self {
        let kept = self.values.chunks(self.dimension).zip(is_kept).filter(|entry| *entry.1);
        Self::ranked(self.dimension, &kept.flat_map(|entry| entry.0).copied().collect::<Vec<_>>())
    }

    /// Each draw's coordinates followed by those of its partner.
    pub(crate) fn beside(&self, other: &Self) -> Self {
        let pairs = self.points().zip(other.points());
        let ranks = pairs.flat_map(|(x, y)| x.iter().chain(y).copied()).collect();
        let pairs = self.values.chunks(self.dimension).zip(other.values.chunks(other.dimension));
        let values = pairs.flat_map(|(x, y)| x.iter().chain(y).copied()).collect();
        Self { ranks, values, dimension: self.dimension + other.dimension }
    }
}
