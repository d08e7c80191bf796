//! Inverting the dense, positive-definite block of a front's pivots.

use faer::{MatMut, MatRef};
use suffstat_numeric::{
    dense::{set_product, subtract_symmetric},
    with_simd,
};

use crate::numeric::LogProduct;

/// The row at which a block proved not to be positive definite.
pub(crate) struct BadPivot(pub(super) usize);

/// Writes the whole inverse of the block whose lower triangle is given, and returns its log determinant.
pub(crate) fn invert_block(
    lower: MatRef<'_, f64>,
    inverse: MatMut<'_, f64>,
) -> Result<f64, BadPivot> {
    match lower.nrows() {
        0..=4 => invert_small::<4>(lower, inverse),
        5..=8 => invert_small::<8>(lower, inverse),
        9..=16 => invert_small::<16>(lower, inverse),
        17..=32 => invert_small::<32>(lower, inverse),
        _ => invert_by_halves(lower, inverse),
    }
}

/// Gauss–Jordan elimination on rows of fixed length, which stay in vector registers. Most fronts are
/// this small, and a general routine spends longer preparing than computing on them.
fn invert_small<const N: usize>(
    lower: MatRef<'_, f64>,
    mut inverse: MatMut<'_, f64>,
) -> Result<f64, BadPivot> {
    with_simd(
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

/// Block elimination of [A Bᵀ; B C], as in a front. With T = B A⁻¹ and S = C − T Bᵀ, the inverse is
/// [A⁻¹ − Tᵀ X, Xᵀ; X, S⁻¹] for X = −S⁻¹ T. It takes the n³ operations that Cholesky's would.
fn invert_by_halves(lower: MatRef<'_, f64>, inverse: MatMut<'_, f64>) -> Result<f64, BadPivot> {
    // Whole vectors in the first half leave the fewest rows to padding.
    let half = (lower.nrows() / 2).next_multiple_of(8);
    let rest = lower.nrows() - half;
    let (a, _, b, c) = lower.split_at(half, half);
    let (mut first, mut mirror, mut cross, mut last) = inverse.split_at_mut(half, half);
    let mut scratch = vec![0.0; rest * (half + rest)];
    let (mut transfer, mut complement) =
        MatMut::from_column_major_slice_mut(&mut scratch, rest, half + rest).split_at_col_mut(half);

    let first_log_det = invert_block(a, first.as_mut())?;
    set_product(transfer.as_mut(), 1.0, b, first.as_ref());
    complement.copy_from(c);
    subtract_symmetric(complement.as_mut(), transfer.as_ref(), b.transpose());
    let last_log_det = invert_block(complement.as_ref(), last.as_mut())
        .map_err(|BadPivot(row)| BadPivot(half + row))?;
    set_product(cross.as_mut(), -1.0, last.as_ref(), transfer.as_ref());
    subtract_symmetric(first.as_mut(), transfer.as_ref().transpose(), cross.as_ref());

    mirror.copy_from(cross.as_ref().transpose());
    for j in 0..half {
        for i in j + 1..half {
            first[(j, i)] = first[(i, j)];
        }
    }
    Ok(first_log_det + last_log_det)
}
