//! The weight-space view: values that are a weighted sum of any features, plus noise.
//!
//! Both fits come from one QR factorisation, since the normal equations would square the condition number.

use std::f64::consts::TAU;

use faer::{
    ColRef, Mat, MatMut, MatRef, Par,
    dyn_stack::{MemBuffer, MemStack},
    linalg::qr::no_pivoting::factor as qr,
};
use suffstat_numeric::dense::{solve_lower, solve_upper};

use crate::{Error, error, kernel::point_count};

/// The weights that minimise the squared error. `features` holds `width` numbers for each value in turn.
///
/// No constant feature is added.
///
/// # Errors
/// On no values, more than [`LinearRegression::MAX_FEATURES`], lists that do not match, numbers that are not finite, or
/// a feature that the earlier ones determine.
pub fn least_squares(width: usize, features: &[f64], values: &[f64]) -> Result<Vec<f64>, Error> {
    Ok(Ridge::solve(width, features, values, 0.0)?.weights)
}

/// Bayesian linear regression, with independent zero-mean Gaussian priors on the weights.
///
/// It is the Gaussian process whose kernel is the prior variance times the features' dot product, at a
/// cost that is linear in the number of values.
///
/// ```
/// use suffstat_gpis::LinearRegression;
///
/// let features = [1.0, 0.0, 1.0, 1.0, 1.0, 2.0]; // a constant and x
/// let line = LinearRegression::fit(2, &features, &[1.0, 3.0, 5.0], 10.0, 0.1)?;
/// assert!((line.weights()[1] - 2.0).abs() < 0.01);
/// # Ok::<(), suffstat_gpis::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct LinearRegression {
    ridge: Ridge,
    noise_std: f64,
    log_evidence: f64,
}

impl LinearRegression {
    /// The most features that it takes, as does [`least_squares`].
    pub const MAX_FEATURES: usize = 5_000;

    /// Conditions on `values`, each with `width` features. `prior_std` is each weight's, and
    /// `noise_std` is in the values' units.
    ///
    /// # Errors
    /// As for [`least_squares`], and on a std that is not positive. Dependent features are refused only
    /// if the prior is too wide to tell them apart.
    pub fn fit(
        width: usize,
        features: &[f64],
        values: &[f64],
        prior_std: f64,
        noise_std: f64,
    ) -> Result<Self, Error> {
        let damping = error::positive("the noise std", noise_std)?
            / error::positive("the prior std", prior_std)?;
        let ridge = Ridge::solve(width, features, values, damping)?;
        let shrinkage: f64 = (0..width).map(|i| (ridge.upper[(i, i)].abs() / damping).ln()).sum();
        let log_evidence = -0.5 * (ridge.residual / noise_std).powi(2)
            - shrinkage
            - values.len() as f64 * (noise_std * TAU.sqrt()).ln();
        Ok(Self { ridge, noise_std, log_evidence })
    }

    /// The maximum a posteriori (MAP) weights, which are also the posterior mean.
    pub fn weights(&self) -> &[f64] {
        &self.ridge.weights
    }

    /// The posterior covariance of the weights, row by row.
    pub fn weight_covariance(&self) -> Vec<f64> {
        let width = self.weights().len();
        let mut covariance = self.whitened(Mat::identity(width, width));
        solve_upper(self.ridge.upper.as_ref(), covariance.as_mut());
        let entry = |place: usize| {
            let (row, column) = (place / width, place % width);
            covariance[(row.max(column), row.min(column))] * self.noise_std.powi(2)
        };
        (0..width * width).map(entry).collect()
    }

    /// The log density of the values under the prior and the noise, in nats.
    pub fn log_evidence(&self) -> f64 {
        self.log_evidence
    }

    /// The posterior mean for each row of features.
    ///
    /// # Errors
    /// If the features do not make whole rows or are not finite.
    pub fn mean(&self, features: &[f64]) -> Result<Vec<f64>, Error> {
        let columns = as_columns(self.weights().len(), features)?;
        let mean = |row: ColRef<'_, f64>| row.iter().zip(self.weights()).map(|(x, w)| x * w).sum();
        Ok(columns.col_iter().map(mean).collect())
    }

    /// The posterior standard deviation for each row of features, without noise.
    ///
    /// # Errors
    /// As for [`mean`](Self::mean).
    pub fn std(&self, features: &[f64]) -> Result<Vec<f64>, Error> {
        let whitened = self.whitened(as_columns(self.weights().len(), features)?.to_owned());
        Ok(whitened.col_iter().map(|column| self.noise_std * column.norm_l2()).collect())
    }

    fn whitened(&self, mut columns: Mat<f64>) -> Mat<f64> {
        solve_lower(self.ridge.upper.transpose(), columns.as_mut());
        columns
    }
}

/// The minimum of |Φw − y|² + |damping w|².
#[derive(Clone, Debug)]
struct Ridge {
    weights: Vec<f64>,
    /// R with RᵀR = ΦᵀΦ + damping² I. What lies below the diagonal is never read.
    upper: Mat<f64>,
    /// The square root of the minimum, of either sign.
    residual: f64,
}

impl Ridge {
    fn solve(width: usize, features: &[f64], values: &[f64], damping: f64) -> Result<Self, Error> {
        if width > LinearRegression::MAX_FEATURES {
            let (name, range) = ("the number of features", "at most 5,000");
            return Err(Error::BadParameter { name, range, value: width as f64 });
        }
        let (design, count) = (as_columns(width, features)?.transpose(), values.len());
        error::length("values", design.nrows(), count)?;
        error::all_finite("value", values, 1)?;
        if count == 0 {
            return Err(Error::NoPoints);
        }
        // [Φ y; damping I 0], whose triangle holds R, Qᵀy and the residual.
        let mut stacked =
            Mat::from_fn(count + width, width + 1, |row, column| match row.checked_sub(count) {
                None if column < width => design[(row, column)],
                None => values[row],
                Some(weight) => {
                    if weight == column {
                        damping
                    } else {
                        0.0
                    }
                }
            });
        let norms: Vec<f64> = stacked.col_iter().map(|column| column.norm_l2()).collect();
        triangulate(stacked.as_mut());
        let rounding = 4.0 * (count + width) as f64 * f64::EPSILON;
        if let Some(index) = (0..width).find(|&i| stacked[(i, i)].abs() <= rounding * norms[i]) {
            return Err(Error::DependentFeature { index });
        }
        let upper = stacked.get(..width, ..width).to_owned();
        let mut weights = stacked.col_as_slice(width)[..width].to_vec();
        solve_upper(upper.as_ref(), MatMut::from_column_major_slice_mut(&mut weights, width, 1));
        weights.iter().try_for_each(|&weight| error::finite("a weight", weight).map(drop))?;
        Ok(Self { weights, upper, residual: stacked[(width, width)] })
    }
}

fn as_columns(width: usize, features: &[f64]) -> Result<MatRef<'_, f64>, Error> {
    let count = point_count(width, features)?;
    error::all_finite("feature", features, width)?;
    Ok(MatRef::from_column_major_slice(features, width, count))
}

/// Leaves the R of a tall matrix's QR factorisation in its upper triangle.
fn triangulate(matrix: MatMut<'_, f64>) {
    let (rows, columns) = matrix.shape();
    let block = qr::recommended_block_size::<f64>(rows, columns);
    let mut scratch = MemBuffer::new(qr::qr_in_place_scratch::<f64>(
        rows,
        columns,
        block,
        Par::Seq,
        Default::default(),
    ));
    let mut reflectors = Mat::zeros(block, columns);
    qr::qr_in_place(
        matrix,
        reflectors.as_mut(),
        Par::Seq,
        MemStack::new(&mut scratch),
        Default::default(),
    );
}
