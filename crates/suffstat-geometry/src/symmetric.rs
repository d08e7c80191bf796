//! Small symmetric matrices, such as a neighbourhood's scatter or a pose's precision. Nothing here
//! allocates, as they are used in loops over millions of points.

use std::array::from_fn;

use crate::tuning::MAX_STEPS;
use crate::vector::{add_scaled, dot};

/// Its inverse and its axes take it to have no negative eigenvalue.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Symmetric<const N: usize>(pub(crate) [[f64; N]; N]);

/// An eigenvalue and its unit vector.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Axis<const N: usize> {
    pub(crate) value: f64,
    pub(crate) direction: [f64; N],
}

impl<const N: usize> Symmetric<N> {
    pub(crate) const ZERO: Self = Self([[0.0; N]; N]);

    pub(crate) fn diagonal(entries: [f64; N]) -> Self {
        Self(from_fn(|i| from_fn(|j| if i == j { entries[i] } else { 0.0 })))
    }

    /// Adds `weight` times the outer product of two vectors. The caller keeps the sum symmetric.
    #[inline(always)]
    pub(crate) fn add_product(&mut self, weight: f64, left: [f64; N], right: [f64; N]) {
        self.0 = from_fn(|row| add_scaled(self.0[row], weight * left[row], right));
    }

    #[inline(always)]
    pub(crate) fn add_square(&mut self, weight: f64, vector: [f64; N]) {
        self.add_product(weight, vector, vector);
    }

    pub(crate) fn plus(&self, factor: f64, other: &Self) -> Self {
        Self(from_fn(|row| add_scaled(self.0[row], factor, other.0[row])))
    }

    #[inline]
    pub(crate) fn times(&self, vector: [f64; N]) -> [f64; N] {
        self.0.map(|row| dot(row, vector))
    }

    /// The quadratic form.
    pub(crate) fn along(&self, vector: [f64; N]) -> f64 {
        dot(vector, self.times(vector))
    }

    /// The covariance of a linear `map` of a vector that has this one.
    pub(crate) fn through(&self, map: impl Fn([f64; N]) -> [f64; N]) -> Self {
        let half = self.0.map(&map);
        let whole: [_; N] = from_fn(|column| map(half.map(|row| row[column])));
        Self(from_fn(|i| from_fn(|j| 0.5 * (whole[i][j] + whole[j][i]))))
    }

    /// By Gauss–Jordan elimination. No eigenvalue is below `least`, so a lesser pivot is rounding error.
    pub(crate) fn inverse(&self, least: f64) -> Self {
        let mut rows = self.0;
        for k in 0..N {
            let pivot = std::mem::replace(&mut rows[k][k], 1.0).max(least);
            rows[k] = rows[k].map(|x| x / pivot);
            for i in (0..N).filter(|&i| i != k) {
                let factor = std::mem::take(&mut rows[i][k]);
                rows[i] = add_scaled(rows[i], -factor, rows[k]);
            }
        }
        Self(rows)
    }

    /// In ascending order of their values, by Jacobi's rotations.
    pub(crate) fn axes(&self) -> [Axis<N>; N] {
        let (mut matrix, mut axes) = (self.0, Self::diagonal([1.0; N]).0);
        let trace: f64 = (0..N).map(|i| matrix[i][i]).sum();
        for _ in 0..MAX_STEPS {
            let before = matrix;
            for (p, q) in (0..N).flat_map(|q| (0..q).map(move |p| (p, q))) {
                if matrix[p][q].abs() <= f64::EPSILON * trace {
                    continue;
                }
                let cot = (matrix[q][q] - matrix[p][p]) / (2.0 * matrix[p][q]);
                let tan = cot.signum() / (cot.abs() + (cot * cot + 1.0).sqrt());
                let cos = (tan * tan + 1.0).sqrt().recip();
                let turn = |a: f64, b: f64| (cos * (a - tan * b), cos * (b + tan * a));
                for row in &mut matrix {
                    (row[p], row[q]) = turn(row[p], row[q]);
                }
                for k in 0..N {
                    (matrix[p][k], matrix[q][k]) = turn(matrix[p][k], matrix[q][k]);
                    (axes[p][k], axes[q][k]) = turn(axes[p][k], axes[q][k]);
                }
            }
            if matrix == before {
                break;
            }
        }
        let mut order: [usize; N] = from_fn(|i| i);
        order.sort_by(|&i, &j| matrix[i][i].total_cmp(&matrix[j][j]));
        order.map(|i| Axis { value: matrix[i][i].max(0.0), direction: axes[i] })
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::vector::distance;

    proptest! {
        #![proptest_config(suffstat_testkit::config(64))]

        #[test]
        fn the_inverse_and_the_axes_meet_their_definitions(
            rows in prop::collection::vec(prop::array::uniform6(-3.0..3.0f64), 0..12),
        ) {
            let mut matrix = Symmetric::diagonal([0.01; 6]);
            rows.into_iter().for_each(|row| matrix.add_square(1.0, row));
            for Axis { value, direction } in matrix.axes() {
                let image = matrix.times(direction);
                prop_assert!(distance(image, direction.map(|x| value * x)) < 1e-9);
                prop_assert!(distance(matrix.inverse(0.01).times(image), direction) < 1e-9);
            }
        }
    }
}
