//! Arithmetic on points and directions.

use std::array::from_fn;

/// The inner product.
#[inline(always)]
pub fn dot<const D: usize>(a: [f64; D], b: [f64; D]) -> f64 {
    (0..D).map(|axis| a[axis] * b[axis]).sum()
}

/// `a − b`.
#[inline(always)]
pub fn sub<const D: usize>(a: [f64; D], b: [f64; D]) -> [f64; D] {
    from_fn(|axis| a[axis] - b[axis])
}

/// `a + factor * b`.
#[inline(always)]
pub fn add_scaled<const D: usize>(a: [f64; D], factor: f64, b: [f64; D]) -> [f64; D] {
    from_fn(|axis| a[axis] + factor * b[axis])
}

/// The length.
#[inline(always)]
pub fn norm<const D: usize>(a: [f64; D]) -> f64 {
    dot(a, a).sqrt()
}

/// |`a` − `b`|².
#[inline(always)]
pub fn squared_distance<const D: usize>(a: [f64; D], b: [f64; D]) -> f64 {
    let gap = sub(a, b);
    dot(gap, gap)
}

/// |`a` − `b`|.
#[inline(always)]
pub fn distance<const D: usize>(a: [f64; D], b: [f64; D]) -> f64 {
    squared_distance(a, b).sqrt()
}

/// The direction of `a`, unless it has none.
#[inline]
pub fn unit<const D: usize>(a: [f64; D]) -> Option<[f64; D]> {
    let length = norm(a);
    (length > 0.0 && length.is_finite()).then(|| a.map(|x| x / length))
}

/// The part of `a` that is square to a unit vector.
#[inline(always)]
pub fn rejection<const D: usize>(a: [f64; D], direction: [f64; D]) -> [f64; D] {
    add_scaled(a, -dot(a, direction), direction)
}

/// `a`, reversed if `side` is negative.
#[inline]
pub fn signed<const D: usize>(a: [f64; D], side: f64) -> [f64; D] {
    if side < 0.0 { a.map(|x| -x) } else { a }
}

/// The cross product in 3-D, and zero in 2-D.
#[inline]
pub fn cross<const D: usize>(a: [f64; D], b: [f64; D]) -> [f64; D] {
    let term = |i: usize| a[(i + 1) % D] * b[(i + 2) % D] - a[(i + 2) % D] * b[(i + 1) % D];
    if D == 3 { from_fn(term) } else { [0.0; D] }
}

/// A unit vector that is square to a given one.
pub fn tangent<const D: usize>(direction: [f64; D]) -> Option<[f64; D]> {
    let least = (0..D).min_by(|&a, &b| direction[a].abs().total_cmp(&direction[b].abs()));
    unit(rejection(from_fn(|axis| f64::from(Some(axis) == least)), direction))
}

/// Unit vectors square to a normal: both in 2-D, and a ring of so many in 3-D.
pub fn tangents<const D: usize>(normal: [f64; D], count: usize) -> Vec<[f64; D]> {
    let Some(first) = tangent(normal) else { return Vec::new() };
    let count = if D == 2 { 2 } else { count };
    let turned = |step| {
        let (sin, cos) = (std::f64::consts::TAU * step as f64 / count as f64).sin_cos();
        add_scaled(first.map(|x| cos * x), sin, cross(normal, first))
    };
    (0..count).map(turned).collect()
}

/// The first `N` entries, with zeros for any that it lacks.
#[inline(always)]
pub fn resized<const D: usize, const N: usize>(a: [f64; D]) -> [f64; N] {
    from_fn(|axis| if axis < D { a[axis] } else { 0.0 })
}

/// The cell that a point lies in, of a grid with this side and a corner at the origin.
#[inline]
pub fn voxel_of<const D: usize>(point: [f64; D], side: f64) -> [i64; D] {
    // A cast rounds toward zero, and costs less than a floor.
    point.map(|x| x / side).map(|x| (x as i64).saturating_sub(i64::from(x < x as i64 as f64)))
}
