//! A dense Cholesky factor that can grow and shrink.
//!
//! Threads share the work in blocks of fixed size, so the result does not depend on their number.

use std::{mem::MaybeUninit, ops::Range, sync::OnceLock};

use faer::{
    Mat, MatMut, MatRef, Par,
    dyn_stack::{MemBuffer, MemStack},
    linalg::cholesky::llt::factor::{self, LltError},
    reborrow::{Reborrow, ReborrowMut},
};

use crate::{
    dense::{add_product, column_blocks, solve_lower, solve_upper},
    parallel,
    simd::with_simd,
    strips::{BadPivot, Column, Fill, STRIP, Strips},
};

const BLOCK: usize = 192;

/// The most rows that are factored in strips on one thread.
const MOST_IN_STRIPS: usize = 768;

/// L with L Lᵀ = A. What lies above the diagonal is never read.
#[derive(Clone, Debug)]
pub struct Cholesky {
    /// A small factor, as it was made.
    strips: Option<Strips>,
    /// Of one in strips, only once it is asked for.
    lower: OnceLock<Mat<f64>>,
}

impl Cholesky {
    /// The factor of a matrix without rows.
    pub fn empty() -> Self {
        Self { strips: None, lower: Mat::new().into() }
    }

    /// Factors the matrix whose lower triangle is given.
    pub fn new(mut matrix: Mat<f64>) -> Result<Self, BadPivot> {
        let size = matrix.nrows();
        let mut start = 0;
        while start < size {
            let width = if size - start < 2 * BLOCK { size - start } else { BLOCK };
            let (mut corner, _, mut below, rest) =
                matrix.get_mut(start.., start..).split_at_mut(width, width);
            factor_in_place(corner.rb_mut()).map_err(|BadPivot(row)| BadPivot(start + row))?;
            if below.nrows() > 0 {
                parallel::tasks(column_blocks(below.rb_mut().transpose_mut(), BLOCK), |_, rows| {
                    solve_lower(corner.rb(), rows)
                });
                parallel::tasks(column_blocks(rest, BLOCK), |block, columns| {
                    let (first, count) = (block * BLOCK, columns.ncols());
                    let panel = below.rb().get(first.., ..);
                    add_product(
                        columns.get_mut(first.., ..),
                        -1.0,
                        panel,
                        panel.get(..count, ..).transpose(),
                    );
                });
            }
            start += width;
        }
        Ok(Self { strips: None, lower: matrix.into() })
    }

    /// Factors the matrix whose strips `fill` writes, without threads of its own.
    pub fn of_strips(size: usize, fill: &Fill<'_>) -> Result<Self, BadPivot> {
        if size > MOST_IN_STRIPS {
            return Self::new(lower_of_strips(size, fill));
        }
        let mut strips = Strips::default();
        strips.factor(size, fill)?;
        Ok(Self { strips: Some(strips), lower: OnceLock::new() })
    }

    /// The number of rows.
    #[inline]
    pub fn size(&self) -> usize {
        self.strips.as_ref().map_or_else(|| self.lower().nrows(), Strips::size)
    }

    /// L.
    pub fn lower(&self) -> MatRef<'_, f64> {
        let unpacked = || {
            let strips = self.strips.as_ref().expect("a factor has one form or the other");
            let mut lower = Mat::zeros(strips.size(), strips.size());
            for first in (0..strips.size()).step_by(STRIP) {
                unpack(strips.strip(first), lower.get_mut(first..strips.strip(first).len(), ..));
            }
            lower
        };
        self.lower.get_or_init(unpacked).as_ref()
    }

    fn lower_mut(&mut self) -> &mut Mat<f64> {
        self.lower();
        self.strips = None;
        self.lower.get_mut().expect("it was just made")
    }

    /// The logarithm of A's determinant.
    pub fn log_det(&self) -> f64 {
        let pivot = |row| {
            self.strips.as_ref().map_or_else(|| self.lower()[(row, row)], |own| own.entry(row, row))
        };
        2.0 * (0..self.size()).map(|row| pivot(row).ln()).sum::<f64>()
    }

    /// Replaces `right` by L⁻¹ `right`, on this thread.
    pub fn whiten(&self, right: MatMut<'_, f64>) {
        solve_lower(self.lower(), right);
    }

    /// Replaces `right` by A⁻¹ `right`, on this thread.
    pub fn solve(&self, mut right: MatMut<'_, f64>) {
        self.whiten(right.rb_mut());
        solve_upper(self.lower().transpose(), right);
    }

    /// L⁻¹ `right`.
    pub fn whitened(&self, mut right: Vec<f64>) -> Vec<f64> {
        match &self.strips {
            Some(strips) => strips.forward(&mut right),
            None => self.whiten(MatMut::from_column_major_slice_mut(&mut right, self.size(), 1)),
        }
        right
    }

    /// A⁻¹ `right`.
    pub fn solved(&self, right: Vec<f64>) -> Vec<f64> {
        let mut right = self.whitened(right);
        match &self.strips {
            Some(strips) => strips.backward(&mut right),
            None => solve_upper(
                self.lower().transpose(),
                MatMut::from_column_major_slice_mut(&mut right, self.size(), 1),
            ),
        }
        right
    }

    /// The lower triangle of L's first `rows`, column after column.
    pub fn leading_triangle(&self, rows: usize) -> Vec<f64> {
        let mut entries = Vec::with_capacity(rows * (rows + 1) / 2);
        for column in 0..rows {
            let Some(strips) = &self.strips else {
                entries.extend(self.lower().get(column..rows, column).iter());
                continue;
            };
            for first in (column / STRIP * STRIP..rows).step_by(STRIP) {
                entries.extend_from_slice(
                    &strips.strip(first)[column].0
                        [column.saturating_sub(first)..STRIP.min(rows - first)],
                );
            }
        }
        entries
    }

    /// L⁻¹, with zeros above the diagonal. The dot products of its columns are the entries of A⁻¹.
    pub fn inverse_root(&self) -> Mat<f64> {
        self.by_trailing_blocks(solve_lower)
    }

    /// A⁻¹, of which only the lower triangle is valid.
    pub fn inverse(&self) -> Mat<f64> {
        if let Some(strips) = &self.strips {
            let mut inverse = Mat::zeros(self.size(), self.size());
            strips.visit_inverse(|first, strip| {
                unpack(strip, inverse.get_mut(first..strip.len(), ..))
            });
            return inverse;
        }
        self.by_trailing_blocks(|trailing, mut columns| {
            solve_lower(trailing, columns.rb_mut());
            solve_upper(trailing.transpose(), columns);
        })
    }

    /// Applies `solve` to blocks of the identity's columns, from their diagonal down.
    fn by_trailing_blocks(&self, solve: fn(MatRef<'_, f64>, MatMut<'_, f64>)) -> Mat<f64> {
        let width = BLOCK / 3;
        let mut result = Mat::identity(self.size(), self.size());
        parallel::tasks(column_blocks(result.as_mut(), width), |block, columns| {
            let first = block * width;
            solve(self.lower().get(first.., first..), columns.get_mut(first.., ..));
        });
        result
    }

    /// Extends A to [A B; Bᵀ C], given L⁻¹B and C's lower triangle. A failure changes nothing.
    pub fn append(
        &mut self,
        whitened: MatRef<'_, f64>,
        mut corner: Mat<f64>,
    ) -> Result<(), BadPivot> {
        let (old, new) = (self.size(), self.size() + corner.nrows());
        add_product(corner.as_mut(), -1.0, whitened.transpose(), whitened);
        factor_in_place(corner.as_mut()).map_err(|BadPivot(row)| BadPivot(old + row))?;
        // Room to spare, so that a run of appends does not copy the factor each time.
        let (room, lower) = (new.next_multiple_of(32), self.lower_mut());
        lower.reserve(room, room);
        lower.resize_with(new, new, |_, _| 0.0);
        lower.get_mut(old.., ..old).copy_from(whitened.transpose());
        lower.get_mut(old.., old..).copy_from(&corner);
        Ok(())
    }

    /// Deletes some rows of A and their columns, by rotations, which cannot fail.
    ///
    /// `right_hand_sides` are further rows (L⁻¹B)ᵀ. Afterwards their first columns are the same for the smaller
    /// factor, and the last ones hold what the deleted rows had explained.
    pub fn remove(&mut self, rows: Range<usize>, mut right_hand_sides: MatMut<'_, f64>) {
        let (old, count) = (self.size(), rows.len());
        let (new, lower) = (old - count, self.lower_mut());
        for column in 0..old {
            lower
                .col_as_slice_mut(column)
                .copy_within(rows.end.max(column)..old, rows.end.max(column) - count);
        }
        // Each row from `rows.start` on now reaches `count` places past the diagonal.
        for row in rows.start..new {
            for right in (row + 1..=row + count).rev() {
                let (a, b) = (lower[(row, right - 1)], lower[(row, right)]);
                let length = a.hypot(b);
                if length > 0.0 {
                    rotate(lower.get_mut(row..new, ..), right, a / length, b / length);
                    rotate(right_hand_sides.rb_mut(), right, a / length, b / length);
                }
            }
        }
        lower.truncate(new, new);
    }
}

/// The matrix whose strips `fill` writes. Only its lower triangle is valid.
pub fn lower_of_strips(size: usize, fill: &Fill<'_>) -> Mat<f64> {
    let mut matrix = Mat::zeros(size, size);
    parallel::tasks(column_blocks(matrix.as_mut().transpose_mut(), STRIP), |place, rows| {
        let mut strip = vec![Column::default(); place * STRIP + rows.ncols()];
        fill(place * STRIP, &mut strip);
        unpack(&strip, rows.transpose_mut());
    });
    matrix
}

fn unpack(strip: &[Column], rows: MatMut<'_, f64>) {
    let rows = rows.try_as_col_major_mut().expect("the rows are those of a `Mat`");
    for (own, column) in rows.col_iter_mut().zip(strip) {
        match own.as_slice_mut() {
            own if own.len() == STRIP => own.copy_from_slice(&column.0),
            own => own.copy_from_slice(&column.0[..own.len()]),
        }
    }
}

/// Rotates the columns `right - 1` and `right`.
fn rotate(matrix: MatMut<'_, f64>, right: usize, cos: f64, sin: f64) {
    let (a, b) = matrix.two_cols_mut(right - 1, right);
    with_simd(
        #[inline(always)]
        || {
            faer::zip!(a, b).for_each(|faer::unzip!(a, b)| {
                (*a, *b) = (cos * *a + sin * *b, cos * *b - sin * *a)
            })
        },
    );
}

/// Factors on this thread, and without allocating unless the matrix is large.
pub fn factor_in_place(block: MatMut<'_, f64>) -> Result<(), BadPivot> {
    let size = block.nrows();
    let needed = factor::cholesky_in_place_scratch::<f64>(size, Par::Seq, Default::default());
    let (mut small, mut large) = ([MaybeUninit::uninit(); 8192], None);
    let scratch = if needed.unaligned_bytes_required() <= small.len() {
        &mut small[..]
    } else {
        &mut large.insert(MemBuffer::new(needed))[..]
    };
    match factor::cholesky_in_place(
        block,
        Default::default(),
        Par::Seq,
        MemStack::new(scratch),
        Default::default(),
    ) {
        Ok(_) => Ok(()),
        Err(LltError::NonPositivePivot { index }) => Err(BadPivot(index.min(size - 1))),
    }
}

#[cfg(test)]
mod tests {
    use faer::{Mat, Side, linalg::solvers::DenseSolveCore};
    use rand::{RngExt, SeedableRng};
    use rand_pcg::Pcg64;

    use super::{Cholesky, Column, STRIP};

    fn covariance(places: &[f64]) -> Mat<f64> {
        Mat::from_fn(places.len(), places.len(), |i, j| {
            (-(places[i] - places[j]).abs()).exp() + if i == j { 0.01 } else { 0.0 }
        })
    }

    fn assert_same_lower(ours: faer::MatRef<'_, f64>, twin: faer::MatRef<'_, f64>) {
        assert_eq!(ours.nrows(), twin.nrows());
        (0..ours.ncols()).for_each(|j| {
            (j..ours.nrows())
                .for_each(|i| assert!((ours[(i, j)] - twin[(i, j)]).abs() < 1e-9, "at {i}, {j}"))
        });
    }

    #[test]
    fn blocks_give_the_plain_factor_and_inverse() {
        let matrix =
            covariance(&(0..650).map(|i| f64::from(i * 37 % 650) / 50.0).collect::<Vec<_>>());
        let (ours, twin) =
            (Cholesky::new(matrix.clone()).unwrap(), matrix.llt(Side::Lower).unwrap());
        assert_same_lower(ours.lower(), twin.L());
        assert_same_lower(ours.inverse().as_ref(), twin.inverse().as_ref());
        let root = ours.inverse_root();
        assert_same_lower((root.transpose() * &root).as_ref(), twin.inverse().as_ref());
    }

    #[test]
    fn a_factor_from_strips_is_the_same_in_every_use() {
        for size in [1, 53, 800] {
            let matrix =
                covariance(&(0..size).map(|i| (i * 37 % 811) as f64 / 50.0).collect::<Vec<_>>());
            let fill = |first: usize, columns: &mut [Column]| {
                for (j, column) in columns.iter_mut().enumerate() {
                    column.0 = [0.0; STRIP];
                    (first..size).zip(&mut column.0).for_each(|(i, own)| *own = matrix[(i, j)]);
                }
            };
            let mut both =
                [Cholesky::of_strips(size, &fill).unwrap(), Cholesky::new(matrix.clone()).unwrap()];
            let right: Vec<f64> = (0..size).map(|i| (i as f64).sin()).collect();
            let [ours, twin] = both.each_ref().map(|own| {
                [
                    own.solved(right.clone()),
                    own.whitened(right.clone()),
                    own.leading_triangle(size.min(30)),
                    vec![own.log_det()],
                ]
                .concat()
            });
            assert!(
                ours.len() == twin.len()
                    && ours.iter().zip(twin).all(|(a, b)| (a - b).abs() < 1e-9)
            );
            assert_same_lower(both[0].inverse().as_ref(), both[1].inverse().as_ref());
            both.iter_mut().for_each(|own| own.remove(0..1, Mat::zeros(0, size).as_mut()));
            assert_same_lower(both[0].lower(), both[1].lower());
        }
    }

    #[test]
    fn thousands_of_changes_do_not_drift() {
        let mut rng = Pcg64::seed_from_u64(4);
        let (mut factor, mut places) = (Cholesky::empty(), Vec::new());
        for _ in 0..3000 {
            let (old, count) = (places.len(), rng.random_range(1..5));
            if old > rng.random_range(10..40) {
                let start = rng.random_range(0..=old - count);
                places.drain(start..start + count);
                factor.remove(start..start + count, Mat::zeros(0, old).as_mut());
            } else {
                places.extend((0..count).map(|_| rng.random_range(0.0..3.0)));
                let matrix = covariance(&places);
                let mut whitened = matrix.get(..old, old..).to_owned();
                factor.whiten(whitened.as_mut());
                factor.append(whitened.as_ref(), matrix.get(old.., old..).to_owned()).unwrap();
            }
        }
        assert_same_lower(factor.lower(), covariance(&places).llt(Side::Lower).unwrap().L());
    }
}
