//! The least-squares plane (in 2-D, line) through a few points.

use std::array::from_fn;

use crate::tuning::{EDGE_ON, MAX_STEPS, NEGLIGIBLE};
use crate::vector::{add_scaled, dot, sub};

/// A plane, with how the points that it was fitted to spread.
#[derive(Clone, Copy, Debug)]
pub struct Plane<const D: usize> {
    /// The points' mean.
    pub centre: [f64; D],
    /// Of unit length and either sign.
    pub normal: [f64; D],
    /// Along the principal axes, ascending: the first is along the normal.
    pub variances: [f64; D],
}

impl<const D: usize> Plane<D> {
    /// `None` if the points span no plane.
    pub fn through(points: impl Iterator<Item = [f64; D]> + Clone) -> Option<Self> {
        let origin = points.clone().next()?;
        let share = (points.clone().count() as f64).recip();
        let mean = points.clone().fold([0.0; D], |sum, p| add_scaled(sum, share, sub(p, origin)));
        let mut covariance = [[0.0; D]; D];
        for offset in points.map(|point| sub(sub(point, origin), mean)) {
            covariance = from_fn(|row| add_scaled(covariance[row], share * offset[row], offset));
        }
        let (variances, normal) = least_axis(covariance);
        let centre = add_scaled(origin, 1.0, mean);
        (variances[1] > NEGLIGIBLE * variances[D - 1]).then_some(Self { centre, normal, variances })
    }

    /// How far a point lies off it, to either side.
    pub fn distance(&self, point: [f64; D]) -> f64 {
        dot(sub(point, self.centre), self.normal).abs()
    }

    /// From 0 for points along a line in space to 1 for points that spread evenly over the plane.
    pub fn breadth(&self) -> f64 {
        self.variances[1] / self.variances[D - 1]
    }

    /// From 0 for points exactly on the plane to 1 for points that prefer no normal.
    pub fn roughness(&self) -> f64 {
        (self.variances[0] / self.variances[1]).max(NEGLIGIBLE)
    }

    /// The cosine between its normal and a ray below which the ray does not show its side: two standard
    /// errors of the slope of a plane through `count` points.
    pub(crate) fn edge_on_cosine(&self, count: usize) -> f64 {
        (2.0 * (self.roughness() / count as f64).sqrt()).max(EDGE_ON)
    }
}

/// The ascending eigenvalues of a covariance and the first one's eigenvector, by Jacobi rotations,
/// which need no allocation in a loop over millions of points.
fn least_axis<const D: usize>(mut matrix: [[f64; D]; D]) -> ([f64; D], [f64; D]) {
    let mut axes: [[f64; D]; D] = from_fn(|i| from_fn(|j| f64::from(i == j)));
    let trace: f64 = (0..D).map(|i| matrix[i][i]).sum();
    for _ in 0..MAX_STEPS {
        let before = matrix;
        for (p, q) in (0..D).flat_map(|q| (0..q).map(move |p| (p, q))) {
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
            for k in 0..D {
                (matrix[p][k], matrix[q][k]) = turn(matrix[p][k], matrix[q][k]);
                (axes[p][k], axes[q][k]) = turn(axes[p][k], axes[q][k]);
            }
        }
        if matrix == before {
            break;
        }
    }
    let mut order: [usize; D] = from_fn(|i| i);
    order.sort_by(|&i, &j| matrix[i][i].total_cmp(&matrix[j][j]));
    (order.map(|i| matrix[i][i].max(0.0)), axes[order[0]])
}
