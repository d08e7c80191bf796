//! The leading modes of a matrix, and the filling of its holes from them.

use faer::{Mat, MatRef};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;
use suffstat_info::Observer;
use suffstat_numeric::dense::{eigenvectors, product};

use crate::Error;

/// The most modes of a covariance. What they leave is taken as each column's own.
pub(super) const MAX_MODES: usize = 256;
const POWER_ITERATIONS: usize = 2;
/// The most modes from which holes are filled, and the rounds of filling.
const FILLING_MODES: usize = 32;
const FILLING_ROUNDS: usize = 25;

/// The columns turned to be orthogonal, and their squared lengths, in ascending order. Null ones are dropped.
fn principal(columns: MatRef<'_, f64>) -> Result<(Mat<f64>, Vec<f64>), Error> {
    let gram = product(columns.transpose(), columns);
    let (squares, turn) = eigenvectors(gram.as_ref()).ok_or(Error::Singular { index: 0 })?;
    let null = squares.partition_point(|&square| square <= 1e-13 * squares[squares.len() - 1]);
    Ok((product(columns, turn.get(.., null..)), squares[null..].to_vec()))
}

/// An orthonormal basis of the columns' span.
fn basis(columns: MatRef<'_, f64>) -> Result<Mat<f64>, Error> {
    let (columns, squares) = principal(columns)?;
    Ok(Mat::from_fn(columns.nrows(), columns.ncols(), |row, column| {
        columns[(row, column)] / squares[column].sqrt()
    }))
}

fn random(rows: usize, columns: usize) -> Mat<f64> {
    let mut rng = Pcg64::seed_from_u64(0);
    Mat::from_fn(rows, columns, |_, _| rng.random_range(-1.0..1.0))
}

/// One step of subspace iteration on W, where W Wᵀ is to approach XᵀX.
fn iterate(matrix: MatRef<'_, f64>, loadings: MatRef<'_, f64>) -> Result<Mat<f64>, Error> {
    let scores = basis(product(matrix, basis(loadings)?.as_ref()).as_ref())?;
    Ok(product(matrix.transpose(), scores.as_ref()))
}

/// W with W Wᵀ = XᵀX: exactly if X has few rows or columns, and otherwise its leading part, by the
/// randomised range finder of Halko, Martinsson and Tropp (2011).
pub(super) fn loadings(matrix: MatRef<'_, f64>, observer: &Observer) -> Result<Mat<f64>, Error> {
    if matrix.nrows() <= MAX_MODES {
        return Ok(matrix.transpose().to_owned());
    }
    if matrix.ncols() <= MAX_MODES {
        return Ok(product(matrix.transpose(), basis(matrix)?.as_ref()));
    }
    let mut loadings = random(matrix.ncols(), MAX_MODES);
    for round in 0..=POWER_ITERATIONS {
        observer.report("finding modes", round as f64 / (POWER_ITERATIONS + 1) as f64)?;
        loadings = iterate(matrix, loadings.as_ref())?;
    }
    Ok(loadings)
}

/// Replaces the entries at `holes`, which start as 0, by regularised iterative PCA (Josse and Husson, 2012).
pub(super) fn fill(
    matrix: &mut Mat<f64>,
    holes: &[[usize; 2]],
    observer: &Observer,
) -> Result<(), Error> {
    let side = matrix.nrows().min(matrix.ncols());
    let mut loadings = random(matrix.ncols(), FILLING_MODES.min(side / 2));
    for round in 0..if holes.is_empty() { 0 } else { FILLING_ROUNDS } {
        observer.report("filling holes", round as f64 / FILLING_ROUNDS as f64)?;
        let squares;
        (loadings, squares) = principal(iterate(matrix.as_ref(), loadings.as_ref())?.as_ref())?;
        let noise = (matrix.squared_norm_l2() - squares.iter().sum::<f64>()).max(0.0)
            / (side - squares.len()) as f64;
        let gains: Vec<f64> =
            squares.iter().map(|square| (1.0 - noise / square).max(0.0) / square).collect();
        let scores = product(matrix.as_ref(), loadings.as_ref());
        for &[row, column] in holes {
            matrix[(row, column)] = gains
                .iter()
                .enumerate()
                .map(|(mode, gain)| gain * scores[(row, mode)] * loadings[(column, mode)])
                .sum();
        }
    }
    Ok(())
}
