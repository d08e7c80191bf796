//! The steps that take a strip a few columns at a time, with their sums in registers.

use pulp::{Simd, WithSimd};

use super::{
    BadPivot, Column, STRIP, WIDTH,
    part::{Part, load, parts, scaled, store, subtract},
    start_of,
};

/// The last strip of W Wᵀ that the given strips of an upper triangle W make.
pub(super) struct Squaring<'a> {
    pub(super) root: &'a [Vec<Column>],
    pub(super) strip: &'a mut [Column],
}

impl WithSimd for Squaring<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let (last, zeros) = (self.root.len() - 1, [Column::default(); WIDTH]);
        let own = &self.root[last][last * STRIP..];
        for (first, panel) in (0..).step_by(WIDTH).zip(self.strip.chunks_exact_mut(WIDTH)) {
            let rows = &self.root[first / STRIP][last * STRIP..];
            for part in 0..parts::<S>() {
                let sums = remainders(simd, part, &zeros, own, rows, first % STRIP);
                for (column, sums) in panel.iter_mut().zip(sums) {
                    store::<S>(column, part, scaled(simd, sums, -1.0));
                }
            }
        }
    }
}

/// Forward substitution, on as many columns as there are reciprocals.
pub(super) struct Whitening<'a> {
    pub(super) factor: &'a [Column],
    pub(super) reciprocals: &'a [f64],
    pub(super) strip: &'a mut [Column],
    /// The columns before this multiple of [`WIDTH`] are zero.
    pub(super) from: usize,
}

impl WithSimd for Whitening<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        for (place, reciprocals) in
            self.reciprocals.as_chunks::<WIDTH>().0.iter().enumerate().skip(self.from / WIDTH)
        {
            let (first, lane) = (place * WIDTH, place * WIDTH % STRIP);
            let (rows, corner) = self.factor[start_of(first)..][..first + WIDTH].split_at(first);
            let (done, panel) = self.strip[..first + WIDTH].split_at_mut(first);
            let (done, rows) = (&done[self.from..], &rows[self.from..]);
            for part in 0..parts::<S>() {
                let sums = remainders(simd, part, panel, done, rows, lane);
                substitute(
                    simd,
                    part,
                    panel,
                    sums,
                    reciprocals,
                    #[inline(always)]
                    |row, column| corner[column].0[lane + row],
                );
            }
        }
    }
}

/// Factoring the square at the end of a strip whose earlier columns are whitened.
pub(super) struct Pivoting<'a> {
    pub(super) strip: &'a mut [Column],
    /// One for each column of the square.
    pub(super) reciprocals: &'a mut [f64],
    /// Those that are the matrix's.
    pub(super) count: usize,
}

impl WithSimd for Pivoting<'_> {
    type Output = Result<(), BadPivot>;

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> Self::Output {
        let start = self.strip.len() - self.reciprocals.len();
        for lane in (0..self.count).step_by(WIDTH) {
            let (done, panel) = self.strip[..start + lane + WIDTH].split_at_mut(start + lane);
            for part in 0..parts::<S>() {
                let sums = remainders(simd, part, panel, done, done, lane);
                (0..WIDTH).for_each(|j| store::<S>(&mut panel[j], part, sums[j]));
            }
            let (mut corner, mut reciprocals) = ([[0.0; WIDTH]; WIDTH], [0.0; WIDTH]);
            for (own, column) in corner.iter_mut().zip(&*panel) {
                own.copy_from_slice(&column.0[lane..lane + WIDTH]);
            }
            // No pivot waits for the root of the last.
            for j in 0..WIDTH {
                let pivot = if lane + j < self.count { corner[j][j] } else { 1.0 };
                if !(pivot > 0.0 && pivot < f64::INFINITY) {
                    return Err(BadPivot(start + lane + j));
                }
                let (own, inverse) = (corner[j], pivot.recip());
                for later in j + 1..WIDTH {
                    for row in later..WIDTH {
                        corner[later][row] -= own[later] * own[row] * inverse;
                    }
                }
                reciprocals[j] = pivot.sqrt() * inverse;
            }
            self.reciprocals[lane..lane + WIDTH].copy_from_slice(&reciprocals);
            for part in 0..parts::<S>() {
                substitute(
                    simd,
                    part,
                    panel,
                    loaded::<S>(panel, part),
                    &reciprocals,
                    #[inline(always)]
                    |row, column| corner[column][row] * reciprocals[column],
                );
            }
        }
        Ok(())
    }
}

#[inline(always)]
fn loaded<S: Simd>(panel: &[Column], part: usize) -> [Part<S>; WIDTH] {
    let mut parts = [load::<S>(&panel[0], part); WIDTH];
    for j in 1..WIDTH {
        parts[j] = load::<S>(&panel[j], part);
    }
    parts
}

/// Stores the `sums` in the `panel`, solved with a corner of L: its `reciprocals`, and each `entry` below its diagonal.
#[inline(always)]
fn substitute<S: Simd>(
    simd: S,
    part: usize,
    panel: &mut [Column],
    mut sums: [Part<S>; WIDTH],
    reciprocals: &[f64; WIDTH],
    entry: impl Fn(usize, usize) -> f64,
) {
    for j in 0..WIDTH {
        let own = scaled(simd, sums[j], reciprocals[j]);
        for (later, sums) in sums.iter_mut().enumerate().skip(j + 1) {
            subtract(simd, sums, own, entry(later, j));
        }
        store::<S>(&mut panel[j], part, own);
    }
}

/// The `panel`'s columns, less the products of the columns that are `done` with the `rows` from `lane` on.
#[inline(always)]
fn remainders<S: Simd>(
    simd: S,
    part: usize,
    panel: &[Column],
    done: &[Column],
    rows: &[Column],
    lane: usize,
) -> [Part<S>; WIDTH] {
    let mut sums = loaded::<S>(panel, part);
    for (column, row) in done.iter().zip(rows) {
        let (values, factors) = (load::<S>(column, part), &row.0[lane..][..WIDTH]);
        for j in 0..WIDTH {
            subtract(simd, &mut sums[j], values, factors[j]);
        }
    }
    sums
}
