//! Schoolbook matrices for the dense twins. They share no code with the product's linear algebra.

use std::ops::{Index, IndexMut};

#[derive(Clone)]
pub(crate) struct Matrix(Vec<Vec<f64>>);

impl Matrix {
    pub(crate) fn from_fn(
        rows: usize,
        columns: usize,
        entry: &dyn Fn(usize, usize) -> f64,
    ) -> Self {
        Self((0..rows).map(|i| (0..columns).map(|j| entry(i, j)).collect()).collect())
    }

    pub(crate) fn zeros(rows: usize, columns: usize) -> Self {
        Self(vec![vec![0.0; columns]; rows])
    }

    pub(crate) fn nrows(&self) -> usize {
        self.0.len()
    }

    pub(crate) fn ncols(&self) -> usize {
        self.0[0].len()
    }

    pub(crate) fn transpose(&self) -> Self {
        Self::from_fn(self.ncols(), self.nrows(), &|i, j| self[(j, i)])
    }

    pub(crate) fn times(&self, other: &Self) -> Self {
        let entry = |i, j| (0..self.ncols()).map(|k| self[(i, k)] * other[(k, j)]).sum();
        Self::from_fn(self.nrows(), other.ncols(), &entry)
    }

    pub(crate) fn minus(&self, other: &Self) -> Self {
        Self::from_fn(self.nrows(), self.ncols(), &|i, j| self[(i, j)] - other[(i, j)])
    }

    /// The sum of the products of matching entries: tr(AᵀB).
    pub(crate) fn inner(&self, other: &Self) -> f64 {
        self.0.iter().flatten().zip(other.0.iter().flatten()).map(|(a, b)| a * b).sum()
    }

    /// Gauss–Jordan elimination of a positive-definite matrix.
    pub(crate) fn inverse_and_log_det(&self) -> (Self, f64) {
        let (mut rows, mut log_det) = (self.0.clone(), 0.0);
        for p in 0..rows.len() {
            let pivot = std::mem::replace(&mut rows[p][p], 1.0);
            assert!(pivot > 0.0);
            log_det += pivot.ln();
            let source: Vec<f64> = rows[p].iter().map(|entry| entry / pivot).collect();
            for row in &mut rows {
                let share = std::mem::take(&mut row[p]);
                row.iter_mut().zip(&source).for_each(|(entry, other)| *entry -= share * other);
            }
            rows[p] = source;
        }
        (Self(rows), log_det)
    }
}

impl Index<(usize, usize)> for Matrix {
    type Output = f64;

    fn index(&self, (row, column): (usize, usize)) -> &f64 {
        &self.0[row][column]
    }
}

impl IndexMut<(usize, usize)> for Matrix {
    fn index_mut(&mut self, (row, column): (usize, usize)) -> &mut f64 {
        &mut self.0[row][column]
    }
}
