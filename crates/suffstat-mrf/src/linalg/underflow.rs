//! Keeping fading entries clear of subnormal numbers.

use suffstat_numeric::with_simd;

/// Influence fades exponentially with distance. Below this it is far under rounding, and would go
/// on to subnormal numbers, which some processors multiply a hundred times more slowly.
const NEGLIGIBLE: f64 = 1e-100;

#[inline(always)]
pub(super) fn flushed(value: f64) -> f64 {
    if value.abs() < NEGLIGIBLE { 0.0 } else { value }
}

pub(super) fn flush(values: &mut [f64]) {
    with_simd(
        #[inline(always)]
        || values.iter_mut().for_each(|value| *value = flushed(*value)),
    );
}
