//! Preconditioned conjugate gradients.

use suffstat_info::ModelError;
use suffstat_numeric::{
    dense::dot,
    parallel::{by_ranges, for_each_run},
};

use crate::numeric::Report;

const CHUNK: usize = 1 << 14;
/// Far more than any system here needs; it bounds the time if rounding stalls the descent.
const MAX_STEPS: usize = 2000;

/// Summed in chunks of a fixed size, so that the result does not depend on the threads.
fn long_dot(a: &[f64], b: &[f64]) -> f64 {
    by_ranges(a.len(), CHUNK, &|range| dot(&a[range.clone()], &b[range])).sum()
}

fn update(target: &mut [f64], other: &[f64], combine: impl Fn(f64, f64) -> f64 + Sync) {
    for_each_run(target, CHUNK, &|place, target| {
        let other = &other[place * CHUNK..];
        target.iter_mut().zip(other).for_each(|(entry, &other)| *entry = combine(*entry, other));
    });
}

/// Solves A x = `residual`, until rᵀ M⁻¹ r is at most what `target` makes of its first value.
///
/// `multiply` writes A times its first argument into its second, and `precondition` does so for M⁻¹.
pub(crate) fn conjugate_gradients(
    mut residual: Vec<f64>,
    mut multiply: impl FnMut(&[f64], &mut [f64]),
    mut precondition: impl FnMut(&[f64], &mut [f64]),
    target: impl FnOnce(f64) -> f64,
    report: Report<'_>,
) -> Result<Vec<f64>, ModelError> {
    let [mut solution, mut direction, mut image] = [(); 3].map(|()| vec![0.0; residual.len()]);
    precondition(&residual, &mut direction);
    let mut size = long_dot(&residual, &direction);
    let (first, target, mut least) = (size, target(size), size);
    for _ in 0..MAX_STEPS {
        if size <= target {
            break;
        }
        // The residual falls about geometrically, but not at every step.
        least = least.min(size);
        report((first / least).ln() / (first / target).ln())?;
        multiply(&direction, &mut image);
        let step = size / long_dot(&direction, &image);
        if !step.is_finite() {
            break;
        }
        update(&mut solution, &direction, |x, direction| x + step * direction);
        update(&mut residual, &image, |r, image| r - step * image);
        precondition(&residual, &mut image);
        let before = std::mem::replace(&mut size, long_dot(&residual, &image));
        let share = size / before;
        update(&mut direction, &image, |direction, descent| descent + share * direction);
    }
    Ok(solution)
}
