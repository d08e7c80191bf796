//! Inverting the dense, positive-definite block of a front's pivots.

use faer::{
    Mat, MatMut, MatRef, Par,
    dyn_stack::{MemBuffer, MemStack},
    linalg::cholesky::llt,
};

use super::LogProduct;
use crate::vectorised::vectorised;

/// The row at which a block proved not to be positive definite.
pub(crate) struct BadPivot(pub(super) usize);

/// Writes the whole inverse of the block whose lower triangle is given, and returns its log determinant.
pub(crate) fn invert(lower: MatRef<'_, f64>, inverse: MatMut<'_, f64>) -> Result<f64, BadPivot> {
    match lower.nrows() {
        0..=4 => invert_small::<4>(lower, inverse),
        5..=8 => invert_small::<8>(lower, inverse),
        9..=16 => invert_small::<16>(lower, inverse),
        17..=32 => invert_small::<32>(lower, inverse),
        _ => invert_by_cholesky(lower, inverse),
    }
}

/// Gauss–Jordan elimination on rows of fixed length, which stay in vector registers. Most fronts are
/// this small, and a general routine spends longer preparing than computing on them.
fn invert_small<const N: usize>(
    lower: MatRef<'_, f64>,
    mut inverse: MatMut<'_, f64>,
) -> Result<f64, BadPivot> {
    vectorised(
        #[inline(always)]
        || {
            let size = lower.nrows().min(N);
            let mut block = [[0.0; N]; N];
            for j in 0..size {
                for i in j..size {
                    block[i][j] = lower[(i, j)];
                    block[j][i] = lower[(i, j)];
                }
            }
            let mut log_det = LogProduct::default();
            for p in 0..size {
                let pivot_row = block[p];
                if !(pivot_row[p] > 0.0 && pivot_row[p].is_finite()) {
                    return Err(BadPivot(p));
                }
                log_det.multiply(pivot_row[p]);
                let reciprocal = pivot_row[p].recip();
                let mut scaled = pivot_row;
                scaled.iter_mut().for_each(|entry| *entry *= reciprocal);
                for (row, &factor) in block[..size].iter_mut().zip(&scaled) {
                    if factor != 0.0 {
                        row.iter_mut()
                            .zip(&pivot_row)
                            .for_each(|(entry, above)| *entry -= factor * above);
                        row[p] = factor;
                    }
                }
                block[p] = scaled;
                block[p][p] = -reciprocal;
            }
            // Sweeping every pivot leaves minus the inverse.
            for (j, row) in block[..size].iter().enumerate() {
                inverse
                    .as_mut()
                    .col_mut(j)
                    .iter_mut()
                    .zip(row)
                    .for_each(|(entry, swept)| *entry = -swept);
            }
            Ok(log_det.ln())
        },
    )
}

fn invert_by_cholesky(
    lower: MatRef<'_, f64>,
    mut inverse: MatMut<'_, f64>,
) -> Result<f64, BadPivot> {
    let size = lower.nrows();
    let mut root: Mat<f64> = lower.to_owned();
    let mut scratch = MemBuffer::new(llt::inverse::inverse_scratch::<f64>(size, Par::Seq));
    let stack = MemStack::new(&mut scratch);
    llt::factor::cholesky_in_place(
        root.as_mut(),
        Default::default(),
        Par::Seq,
        stack,
        Default::default(),
    )
    .map_err(|llt::factor::LltError::NonPositivePivot { index }| BadPivot(index.min(size - 1)))?;
    llt::inverse::inverse(inverse.as_mut(), root.as_ref(), Par::Seq, stack);
    for j in 0..size {
        for i in j + 1..size {
            inverse[(j, i)] = inverse[(i, j)];
        }
    }
    Ok(2.0 * (0..size).map(|i| root[(i, i)].ln()).sum::<f64>())
}
