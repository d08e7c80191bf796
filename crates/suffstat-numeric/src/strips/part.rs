//! A column in the processor's own vectors.

use pulp::Simd;

use super::Column;

/// As much of a column as is worked on at once.
pub(super) type Part<S> = [<S as Simd>::f64s; 3];

#[inline(always)]
pub(super) fn parts<S: Simd>() -> usize {
    size_of::<Column>() / size_of::<Part<S>>()
}

#[inline(always)]
pub(super) fn load<S: Simd>(column: &Column, part: usize) -> Part<S> {
    S::as_simd_f64s(&column.0).0.as_chunks().0[part]
}

#[inline(always)]
pub(super) fn store<S: Simd>(column: &mut Column, part: usize, values: Part<S>) {
    S::as_mut_simd_f64s(&mut column.0).0.as_chunks_mut().0[part] = values;
}

#[inline(always)]
pub(super) fn scaled<S: Simd>(simd: S, [a, b, c]: Part<S>, factor: f64) -> Part<S> {
    let factor = simd.splat_f64s(factor);
    [simd.mul_f64s(a, factor), simd.mul_f64s(b, factor), simd.mul_f64s(c, factor)]
}

#[inline(always)]
pub(super) fn subtract<S: Simd>(simd: S, sums: &mut Part<S>, values: Part<S>, factor: f64) {
    let factor = simd.splat_f64s(factor);
    for i in 0..3 {
        sums[i] = simd.negate_mul_add_e_f64s(values[i], factor, sums[i]);
    }
}
