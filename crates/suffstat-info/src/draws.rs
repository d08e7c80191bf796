//! Draws of a variable, reduced to their ranks.

use crate::Error;

/// Checked draws of a scalar or vector variable, for [`kraskov_mutual_information`](crate::kraskov_mutual_information).
///
/// Only the order of each coordinate's values is kept, with equal values sharing a rank. So an offset,
/// a change of units or any other monotone map changes nothing, unless its rounding makes distinct
/// values equal. Prepare a target once to score many features against it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Draws {
    /// Draw after draw. Twice the mean rank of each tie, which is a whole number below 2 × the draws.
    pub(crate) ranks: Vec<usize>,
    pub(crate) dimension: usize,
}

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
        Ok(Self { ranks, dimension })
    }

    pub(crate) fn count(&self) -> usize {
        self.ranks.len() / self.dimension
    }

    pub(crate) fn points(&self) -> impl Iterator<Item = &[usize]> {
        self.ranks.chunks_exact(self.dimension)
    }

    /// Each draw's coordinates followed by those of its partner.
    pub(crate) fn beside(&self, other: &Self) -> Self {
        let pairs = self.points().zip(other.points());
        let ranks = pairs.flat_map(|(x, y)| x.iter().chain(y).copied()).collect();
        Self { ranks, dimension: self.dimension + other.dimension }
    }
}
