//! The Cholesky factor of a matrix that fits in a core's cache, in strips of rows.
//!
//! A general routine spends longer packing so small a matrix than multiplying it. Here the caller writes each
//! strip as the vector registers will read it. Further rows are whitened by the same steps.

mod panels;
mod part;
mod substitution;
#[cfg(test)]
mod tests;

use self::{
    panels::{Pivoting, Squaring, Whitening},
    substitution::{Backward, Forward},
};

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
