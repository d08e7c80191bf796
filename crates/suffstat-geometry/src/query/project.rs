//! From a point to the zero of a field beside it.

use crate::tuning::MAX_STEPS;
use crate::vector::add_scaled;
use crate::{Foot, ImplicitField};

/// Newton's method along the gradient, in steps of at most `stride`. It gives up where the field is flat,
/// or grows along the way.
///
/// The error left by a step is of the order of its square over the size of the features. With `stride`
/// for that size, it ends when the error is within `tolerance`.
pub fn project<const D: usize>(
    field: &dyn ImplicitField<D>,
    mut point: [f64; D],
    stride: f64,
    tolerance: f64,
) -> Option<Foot<D>> {
    let mut last = f64::INFINITY;
    for _ in 0..MAX_STEPS {
        let jet = field.jet(point);
        let foot = Foot::new(point, jet.gradient).filter(|_| jet.value.abs() < last)?;
        let height = jet.value / foot.slope;
        point = add_scaled(point, -height.clamp(-stride, stride), foot.normal);
        if height * height <= tolerance * stride {
            return Some(Foot { point, ..foot });
        }
        last = jet.value.abs();
    }
    None
}
