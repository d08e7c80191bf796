//! The small Gaussian of one site's rows.

use suffstat_numeric::BadPivot;

/// A value and a 3-D gradient.
const MAX_ROWS: usize = 4;

/// A symmetric matrix M and a vector d, of one site's size.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Block {
    size: usize,
    pub(crate) matrix: [[f64; MAX_ROWS]; MAX_ROWS],
    pub(crate) vector: [f64; MAX_ROWS],
}

/// log det M and dᵀ M⁻¹ d.
pub(crate) struct Forms {
    pub(crate) log_det: f64,
    pub(crate) quadratic: f64,
}

impl Block {
    /// Asks `matrix` only for its lower triangle.
    #[inline]
    pub(crate) fn new(
        size: usize,
        matrix: impl Fn(usize, usize) -> f64,
        vector: impl Fn(usize) -> f64,
    ) -> Self {
        let mut block = Self { size, matrix: [[0.0; MAX_ROWS]; MAX_ROWS], vector: [0.0; MAX_ROWS] };
        for i in 0..size {
            (0..=i).for_each(|j| block.matrix[i][j] = matrix(i, j));
            block.vector[i] = vector(i);
        }
        block
    }

    #[inline]
    pub(crate) fn forms(mut self) -> Result<Forms, BadPivot> {
        let (mut determinant, mut quadratic) = (1.0, 0.0);
        for p in 0..self.size {
            let pivot = self.matrix[p][p];
            if pivot <= 0.0 || pivot.is_nan() {
                return Err(BadPivot(p));
            }
            determinant *= pivot;
            quadratic += self.vector[p].powi(2) / pivot;
            for i in p + 1..self.size {
                let factor = self.matrix[i][p] / pivot;
                self.vector[i] -= factor * self.vector[p];
                (p + 1..=i).for_each(|j| self.matrix[i][j] -= factor * self.matrix[j][p]);
            }
        }
        Ok(Forms { log_det: determinant.ln(), quadratic })
    }

    /// The change in log Z when the site is added (`sign` 1) or dropped (`sign` −1), if M and d are the
    /// posterior covariance and residual of its rows over their noise.
    #[inline]
    pub(crate) fn log_flip_ratio(&self, sign: f64) -> f64 {
        let shifted = Self::new(
            self.size,
            |i, j| f64::from(i == j) + sign * self.matrix[i][j],
            |i| self.vector[i],
        );
        shifted
            .forms()
            .map_or(f64::INFINITY, |forms| -0.5 * (forms.log_det + sign * forms.quadratic))
    }
}
