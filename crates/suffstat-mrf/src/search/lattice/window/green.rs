//! Many solves at once on a small lattice, by block elimination of its rows.

use faer::{Mat, MatMut};
use suffstat_numeric::dense::{add_product, set_product};

use crate::{data::Couplings, linalg::invert_block};

/// The factor of diag(data) + Laplacian.
pub(super) struct Green {
    couplings: Couplings,
    /// For each row, the inverse of its block once the rows above are eliminated.
    inverses: Vec<Mat<f64>>,
}

impl Green {
    /// `None` if the matrix is numerically singular.
    pub(super) fn new(couplings: Couplings, data: &[f64]) -> Option<Self> {
        let (width, diagonal) = (couplings.grid.width(), couplings.diagonal(data));
        let (along, down) = couplings.strengths.split_at(data.len());
        let mut inverses: Vec<Mat<f64>> = Vec::with_capacity(couplings.grid.height());
        for start in (0..data.len()).step_by(width) {
            let mut block = inverses.last().map_or_else(
                || Mat::zeros(width, width),
                |above| {
                    let strengths = &down[start - width..];
                    Mat::from_fn(width, width, |i, j| -strengths[i] * above[(i, j)] * strengths[j])
                },
            );
            (0..width).for_each(|i| block[(i, i)] += diagonal[start + i]);
            (1..width).for_each(|i| block[(i, i - 1)] -= along[start + i - 1]);
            let mut inverse = Mat::zeros(width, width);
            invert_block(block.as_ref(), inverse.as_mut()).ok()?;
            inverses.push(inverse);
        }
        Some(Self { couplings, inverses })
    }

    /// Replaces each row of `right_hand_sides`, which has a column for each pixel, by the solution for it.
    ///
    /// They must be zero above the lattice's row `from`, and are solved up to its row `up_to` only.
    pub(super) fn solve(&self, mut right_hand_sides: MatMut<'_, f64>, from: usize, up_to: usize) {
        let (width, height) = (self.couplings.grid.width(), self.inverses.len());
        let down = &self.couplings.strengths[width * height..];
        let mut carried = Mat::<f64>::zeros(right_hand_sides.nrows(), width);
        for row in from..height {
            for (column, pixel) in (row * width..(row + 1) * width).enumerate() {
                let (to, own) = (carried.col_mut(column), right_hand_sides.as_ref().col(pixel));
                let above = pixel.checked_sub(width);
                let (strength, above) =
                    above.map_or((0.0, own), |i| (down[i], right_hand_sides.as_ref().col(i)));
                faer::zip!(to, own, above).for_each(|faer::unzip!(to, own, above)| {
                    *to = own + strength * above;
                });
            }
            let block = right_hand_sides.as_mut().subcols_mut(row * width, width);
            set_product(block, 1.0, carried.as_ref(), self.inverses[row].as_ref());
        }
        for row in (up_to..height - 1).rev() {
            let strengths = &down[row * width..];
            let coupled =
                Mat::from_fn(width, width, |i, j| strengths[i] * self.inverses[row][(i, j)]);
            let (block, below) = right_hand_sides
                .as_mut()
                .subcols_mut(row * width, 2 * width)
                .split_at_col_mut(width);
            add_product(block, 1.0, below.as_ref(), coupled.as_ref());
        }
    }
}
