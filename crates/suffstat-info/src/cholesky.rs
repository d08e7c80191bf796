//! The factor L of a small dense covariance L Lᵀ.

use crate::Error;

/// Row i holds its i + 1 entries up to the diagonal.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Cholesky(Vec<Vec<f64>>);

impl Cholesky {
    /// Factors the matrix whose rows and columns are `variables`, in that order.
    pub(crate) fn new(
        variables: &[usize],
        covariance: impl Fn(usize, usize) -> f64,
    ) -> Result<Self, Error> {
        let mut factor = Self(Vec::with_capacity(variables.len()));
        for (done, &variable) in variables.iter().enumerate() {
            let mut row = factor.solve(variables[..done].iter().map(|&j| covariance(variable, j)));
            let variance = covariance(variable, variable);
            let unexplained = variance - dot(&row, &row);
            // Anything smaller is what rounding left of the subtraction.
            let least = 4.0 * (done + 1) as f64 * f64::EPSILON * variance.abs();
            if unexplained.is_nan() || unexplained <= least {
                return Err(Error::NotPositiveDefinite { variable });
            }
            row.push(unexplained.sqrt());
            factor.0.push(row);
        }
        Ok(factor)
    }

    /// Σ log Lᵢᵢ from row `first` on: half the log determinant of those variables given the earlier ones.
    pub(crate) fn half_log_det_from(&self, first: usize) -> f64 {
        self.0.iter().enumerate().skip(first).map(|(i, row)| row[i].ln()).sum()
    }

    /// Column j of L.
    pub(crate) fn column(&self, j: usize) -> impl Iterator<Item = f64> {
        self.0.iter().map(move |row| row.get(j).copied().unwrap_or(0.0))
    }

    /// |L⁻¹ v|², the squared Mahalanobis length of v; infinite if it overflows.
    pub(crate) fn squared_length(&self, vector: impl Iterator<Item = f64>) -> f64 {
        let whitened = self.solve(vector);
        if whitened.iter().all(|x| x.is_finite()) {
            dot(&whitened, &whitened)
        } else {
            f64::INFINITY
        }
    }

    /// (L Lᵀ)⁻¹ v.
    pub(crate) fn solve_both(&self, vector: &[f64]) -> Vec<f64> {
        let mut solution = self.solve(vector.iter().copied());
        for (i, row) in self.0.iter().enumerate().rev() {
            solution[i] /= row[i];
            let (earlier, own) = (0..i, solution[i]);
            earlier.for_each(|j| solution[j] -= row[j] * own);
        }
        solution
    }

    /// L⁻¹ v.
    pub(crate) fn solve(&self, vector: impl Iterator<Item = f64>) -> Vec<f64> {
        let mut solution = Vec::with_capacity(self.0.len() + 1);
        for (i, (row, value)) in self.0.iter().zip(vector).enumerate() {
            solution.push((value - dot(row, &solution)) / row[i]);
        }
        solution
    }
}

fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}
