//! The form q(S) = r_Sᵀ A_SS⁻¹ r_S as its subset S changes, by the sweep operator.
//!
//! Only the rows of S, the right-hand sides r and the diagonal are carried along, so a flip takes |S| n steps.

use suffstat_numeric::with_simd;

use super::priced::Priced;

pub(super) struct Swept<N> {
    /// A, row by row.
    matrix: Vec<N>,
    pub(super) members: Vec<usize>,
    /// The swept matrix's row for each channel's right-hand side, then for each member.
    rows: Vec<Vec<N>>,
    channel_count: usize,
    /// Positive for the others, and negative for members.
    pub(super) diagonal: Vec<N>,
}

#[inline(always)]
fn subtract<N: Priced>(row: &mut [N], factor: N, other: &[N]) {
    row.iter_mut().zip(other).for_each(|(entry, &other)| *entry = *entry - factor * other);
}

impl<N: Priced> Swept<N> {
    /// With no members.
    pub(super) fn new(matrix: Vec<N>, right_hand_sides: Vec<Vec<N>>) -> Self {
        let diagonal = matrix.iter().step_by(right_hand_sides[0].len() + 1).copied().collect();
        let channel_count = right_hand_sides.len();
        Self { matrix, members: Vec::new(), rows: right_hand_sides, channel_count, diagonal }
    }

    pub(super) fn channel_count(&self) -> usize {
        self.channel_count
    }

    /// The change in q, summed over the channels, if `index` were flipped.
    #[inline(always)]
    pub(super) fn gain(&self, index: usize) -> f64 {
        let right_hand_sides = self.rows[..self.channel_count].iter();
        let lost = right_hand_sides.fold(N::default(), |sum, row| sum - row[index] * row[index]);
        -(lost * self.diagonal[index].recip()).priced_part()
    }

    pub(super) fn flip(&mut self, index: usize) {
        with_simd(
            #[inline(always)]
            || {
                let place = self.members.iter().position(|&member| member == index);
                let mut pivot_row = match place {
                    Some(place) => {
                        self.members.swap_remove(place);
                        self.rows.swap_remove(self.channel_count + place)
                    }
                    None => self.unswept_row(index),
                };
                let shrink = pivot_row[index].recip();
                for row in &mut self.rows {
                    let factor = row[index] * shrink;
                    subtract(row, factor, &pivot_row);
                    row[index] = if place.is_some() { factor.negated() } else { factor };
                }
                for (diagonal, entry) in self.diagonal.iter_mut().zip(&mut pivot_row) {
                    *diagonal = *diagonal - *entry * *entry * shrink;
                    *entry = *entry * shrink;
                }
                self.diagonal[index] = shrink.negated();
                if place.is_none() {
                    pivot_row[index] = shrink.negated();
                    self.members.push(index);
                    self.rows.push(pivot_row);
                }
            },
        );
    }

    #[inline(always)]
    fn unswept_row(&self, index: usize) -> Vec<N> {
        let size = self.diagonal.len();
        let given = &self.matrix[index * size..][..size];
        let mut row = given.to_vec();
        let swept = || self.members.iter().zip(&self.rows[self.channel_count..]);
        swept().for_each(|(&member, swept)| subtract(&mut row, given[member], swept));
        swept().for_each(|(&member, swept)| row[member] = swept[index]);
        row
    }
}
