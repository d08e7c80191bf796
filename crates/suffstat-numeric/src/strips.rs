//! The Cholesky factor of a matrix that fits in a core's cache, in strips of rows.
//!
//! A general routine spends longer packing so small a matrix than multiplying it. Here the caller writes each
//! strip as the vector registers will read it. Further rows are whitened by the same steps.

use pulp::{Simd, WithSimd};

/// The rows of a strip: three of the widest vectors.
pub const STRIP: usize = 24;
/// The columns that are eliminated together. Their sums take twelve registers.
const WIDTH: usize = 4;

/// One column of a strip.
#[derive(Clone, Copy, Debug, Default)]
#[repr(align(64))]
pub struct Column(pub [f64; STRIP]);

/// Given a strip's first row and its columns up to the end of the diagonal, writes the entries on and below that, and
/// zeros below the matrix. What it leaves above the diagonal does not matter.
pub type Fill<'a> = dyn Fn(usize, &mut [Column]) + Sync + 'a;

/// The row at which a matrix proved not to be positive definite.
#[derive(Debug)]
pub struct BadPivot(pub usize);

/// L with L Lᵀ = A. Its room is reused from one matrix to the next.
#[derive(Clone, Debug, Default)]
pub struct Strips {
    size: usize,
    /// Strip after strip, each up to the end of its part of the diagonal.
    columns: Vec<Column>,
    /// Of the diagonal, with ones up to a whole number of [`WIDTH`]s.
    reciprocals: Vec<f64>,
}

/// Where the strip that holds this row starts.
fn start_of(row: usize) -> usize {
    STRIP * (row / STRIP) * (row / STRIP + 1) / 2
}

impl Strips {
    /// Factors a matrix of this size in place of the last.
    ///
    /// # Errors
    /// The matrix is not positive definite. The factor is then of no use.
    pub fn factor(&mut self, size: usize, fill: &Fill<'_>) -> Result<(), BadPivot> {
        self.size = size;
        self.columns.resize(
            start_of(size.next_multiple_of(STRIP)).max(self.columns.len()),
            Column::default(),
        );
        self.reciprocals.clear();
        self.reciprocals.resize(self.width(), 0.0);
        for first in (0..size).step_by(STRIP) {
            let (end, width) = (size.min(first + STRIP), self.width().min(first + STRIP));
            let (above, strip) = self.columns.split_at_mut(start_of(first));
            let (known, reciprocals) = self.reciprocals[..width].split_at_mut(first);
            fill(first, &mut strip[..end]);
            pulp::Arch::new().dispatch(Whitening {
                factor: above,
                reciprocals: known,
                strip,
                from: 0,
            });
            let (strip, count) = (&mut strip[..width], end - first);
            pulp::Arch::new().dispatch(Pivoting { strip, reciprocals, count })?;
        }
        Ok(())
    }

    /// The columns that [`whiten`](Self::whiten) needs: the size, and up to three whose content does not matter.
    pub fn width(&self) -> usize {
        self.size.next_multiple_of(WIDTH)
    }

    /// Replaces each row b of a strip by L⁻¹ b.
    pub fn whiten(&self, strip: &mut [Column]) {
        self.whiten_from(0, strip);
    }

    /// For rows that are zero before this column.
    fn whiten_from(&self, from: usize, strip: &mut [Column]) {
        let (factor, reciprocals) = (&self.columns, &self.reciprocals);
        pulp::Arch::new().dispatch(Whitening { factor, reciprocals, strip, from });
    }

    pub(crate) fn size(&self) -> usize {
        self.size
    }

    /// The columns of the strip that starts at this row. What lies above the diagonal is no part of L.
    #[inline(always)]
    pub(crate) fn strip(&self, first: usize) -> &[Column] {
        &self.columns[start_of(first)..][..self.size.min(first + STRIP)]
    }

    #[inline]
    pub(crate) fn entry(&self, row: usize, column: usize) -> f64 {
        self.columns[start_of(row) + column].0[row % STRIP]
    }

    /// Replaces `right` by L⁻¹ `right`.
    pub(crate) fn forward(&self, right: &mut [f64]) {
        assert_eq!(right.len(), self.size);
        pulp::Arch::new().dispatch(Forward { factor: self, right });
    }

    /// Replaces `right` by L⁻ᵀ `right`.
    pub(crate) fn backward(&self, right: &mut [f64]) {
        pulp::Arch::new().dispatch(Backward { factor: self, right });
    }

    /// Hands `visit` each strip of A⁻¹, with its first row.
    pub(crate) fn visit_inverse(&self, mut visit: impl FnMut(usize, &[Column])) {
        // A⁻¹ = W Wᵀ for the upper triangle W = L⁻ᵀ.
        let root_from = |first: usize| {
            let mut strip = vec![Column::default(); self.width()];
            (first..self.size).zip(0..STRIP).for_each(|(column, lane)| strip[column].0[lane] = 1.0);
            self.whiten_from(first, &mut strip);
            strip.truncate(self.size);
            strip
        };
        let (mut root, mut strip) = (Vec::new(), vec![Column::default(); self.width()]);
        for first in (0..self.size).step_by(STRIP) {
            root.push(root_from(first));
            let end = self.width().min(first + STRIP);
            pulp::Arch::new().dispatch(Squaring { root: &root, strip: &mut strip[..end] });
            visit(first, &strip[..end.min(self.size)]);
        }
    }
}

struct Forward<'a> {
    factor: &'a Strips,
    right: &'a mut [f64],
}

impl WithSimd for Forward<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let Self { factor, right } = self;
        for first in (0..factor.size).step_by(STRIP) {
            let ((earlier, square), (known, own)) =
                (factor.strip(first).split_at(first), right.split_at_mut(first));
            let mut sums = Column::default();
            for part in 0..parts::<S>() {
                let mut part_sums = load::<S>(&sums, part);
                for (column, &known) in earlier.iter().zip(&*known) {
                    subtract(simd, &mut part_sums, load::<S>(column, part), known);
                }
                store::<S>(&mut sums, part, part_sums);
            }
            for (j, (column, reciprocal)) in
                square.iter().zip(&factor.reciprocals[first..]).enumerate()
            {
                own[j] = (own[j] + sums.0[j]) * reciprocal;
                for part in 0..parts::<S>() {
                    let mut part_sums = load::<S>(&sums, part);
                    subtract(simd, &mut part_sums, load::<S>(column, part), own[j]);
                    store::<S>(&mut sums, part, part_sums);
                }
            }
        }
    }
}

struct Backward<'a> {
    factor: &'a Strips,
    right: &'a mut [f64],
}

impl WithSimd for Backward<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let Self { factor, right } = self;
        for first in (0..factor.size).step_by(STRIP).rev() {
            let ((earlier, square), (unknown, own)) =
                (factor.strip(first).split_at(first), right.split_at_mut(first));
            let mut solved = Column::default();
            for (j, column) in square.iter().enumerate().rev() {
                // The latest unknown comes last, so that the others need not wait for it.
                let later =
                    column.0[j + 1..square.len()].iter().zip(&solved.0[j + 1..square.len()]).rev();
                own[j] = later.fold(own[j], |rest, (entry, x)| rest - entry * x)
                    * factor.reciprocals[first + j];
                solved.0[j] = own[j];
            }
            for (unknown, column) in unknown.iter_mut().zip(earlier) {
                let mut sum = simd.splat_f64s(0.0);
                for (&entry, &x) in
                    S::as_simd_f64s(&column.0).0.iter().zip(S::as_simd_f64s(&solved.0).0)
                {
                    sum = simd.mul_add_e_f64s(entry, x, sum);
                }
                *unknown -= simd.reduce_sum_f64s(sum);
            }
        }
    }
}

/// The last strip of W Wᵀ that the given strips of an upper triangle W make.
struct Squaring<'a> {
    root: &'a [Vec<Column>],
    strip: &'a mut [Column],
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
struct Whitening<'a> {
    factor: &'a [Column],
    reciprocals: &'a [f64],
    strip: &'a mut [Column],
    /// The columns before this multiple of [`WIDTH`] are zero.
    from: usize,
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
struct Pivoting<'a> {
    strip: &'a mut [Column],
    /// One for each column of the square.
    reciprocals: &'a mut [f64],
    /// Those that are the matrix's.
    count: usize,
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

/// As much of a column as is worked on at once.
type Part<S> = [<S as Simd>::f64s; 3];

#[inline(always)]
fn parts<S: Simd>() -> usize {
    size_of::<Column>() / size_of::<Part<S>>()
}

#[inline(always)]
fn load<S: Simd>(column: &Column, part: usize) -> Part<S> {
    S::as_simd_f64s(&column.0).0.as_chunks().0[part]
}

#[inline(always)]
fn store<S: Simd>(column: &mut Column, part: usize, values: Part<S>) {
    S::as_mut_simd_f64s(&mut column.0).0.as_chunks_mut().0[part] = values;
}

#[inline(always)]
fn scaled<S: Simd>(simd: S, [a, b, c]: Part<S>, factor: f64) -> Part<S> {
    let factor = simd.splat_f64s(factor);
    [simd.mul_f64s(a, factor), simd.mul_f64s(b, factor), simd.mul_f64s(c, factor)]
}

#[inline(always)]
fn subtract<S: Simd>(simd: S, sums: &mut Part<S>, values: Part<S>, factor: f64) {
    let factor = simd.splat_f64s(factor);
    for i in 0..3 {
        sums[i] = simd.negate_mul_add_e_f64s(values[i], factor, sums[i]);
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

#[cfg(test)]
mod tests {
    use faer::{Mat, Side, linalg::solvers::DenseSolveCore};

    use super::*;

    fn entry(i: usize, j: usize) -> f64 {
        let place = |i: usize| (i * 37 % 101) as f64 / 20.0;
        (-(place(i) - place(j)).abs()).exp() + if i == j { 0.01 } else { 0.0 }
    }

    /// With NaN wherever the content is said not to matter.
    fn filling(
        size: usize,
        entry: impl Fn(usize, usize) -> f64 + Sync,
    ) -> impl Fn(usize, &mut [Column]) + Sync {
        move |first, columns| {
            for (j, column) in columns.iter_mut().enumerate() {
                for (i, own) in (first..).zip(&mut column.0) {
                    *own = if i < j {
                        f64::NAN
                    } else if i < size {
                        entry(i, j)
                    } else {
                        0.0
                    };
                }
            }
        }
    }

    #[test]
    fn every_size_gives_the_plain_factor_solution_and_inverse() {
        let mut ours = Strips::default();
        for size in (1..80).rev() {
            ours.factor(size, &filling(size, entry)).unwrap();
            let twin = Mat::from_fn(size, size, entry).llt(Side::Lower).unwrap();
            for (i, j) in (0..size).flat_map(|i| (0..=i).map(move |j| (i, j))) {
                assert!((ours.entry(i, j) - twin.L()[(i, j)]).abs() < 1e-12);
            }
            let mut right = Mat::from_fn(size, STRIP, |i, j| ((i + 7 * j) as f64).sin());
            let mut strip = vec![Column([f64::NAN; STRIP]); ours.width()];
            (0..size).for_each(|i| strip[i].0 = std::array::from_fn(|j| right[(i, j)]));
            ours.whiten(&mut strip);
            let (inverse, mut solved) = (twin.inverse(), right.col_as_slice(0).to_vec());
            ours.forward(&mut solved);
            ours.backward(&mut solved);
            assert!(
                (&inverse * right.col(0)).iter().zip(solved).all(|(a, b)| (a - b).abs() < 1e-9)
            );
            let mut seen = 0;
            ours.visit_inverse(|first, columns| {
                for (i, j) in (first..columns.len()).flat_map(|i| (0..=i).map(move |j| (i, j))) {
                    seen += usize::from((columns[j].0[i - first] - inverse[(i, j)]).abs() < 1e-9);
                }
            });
            assert_eq!(seen, size * (size + 1) / 2);
            crate::dense::solve_lower(twin.L(), right.as_mut());
            for (i, j) in (0..size).flat_map(|i| (0..STRIP).map(move |j| (i, j))) {
                assert!((strip[i].0[j] - right[(i, j)]).abs() < 1e-10);
            }
        }
    }

    #[test]
    fn the_first_bad_pivot_is_named() {
        for bad in [0, 5, 23, 24, 49] {
            let spoilt = |i, j| if i == j && i >= bad { -1.0 } else { entry(i, j) };
            let refusal = Strips::default().factor(50, &filling(50, spoilt));
            assert!(matches!(refusal, Err(BadPivot(row)) if row == bad));
        }
    }
}
