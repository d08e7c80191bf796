//! Arithmetic on points and directions.

use std::array::from_fn;

#[inline(always)]
pub(crate) fn dot<const D: usize>(a: [f64; D], b: [f64; D]) -> f64 {
    (0..D).map(|axis| a[axis] * b[axis]).sum()
}

#[inline(always)]
pub(crate) fn sub<const D: usize>(a: [f64; D], b: [f64; D]) -> [f64; D] {
    from_fn(|axis| a[axis] - b[axis])
}

/// `a + factor * b`.
#[inline(always)]
pub(crate) fn add_scaled<const D: usize>(a: [f64; D], factor: f64, b: [f64; D]) -> [f64; D] {
    from_fn(|axis| a[axis] + factor * b[axis])
}

#[inline(always)]
pub(crate) fn norm<const D: usize>(a: [f64; D]) -> f64 {
    dot(a, a).sqrt()
}

#[inline(always)]
pub(crate) fn squared_distance<const D: usize>(a: [f64; D], b: [f64; D]) -> f64 {
    let gap = sub(a, b);
    dot(gap, gap)
}

/// The direction of `a`, unless it has none.
#[inline]
pub(crate) fn unit<const D: usize>(a: [f64; D]) -> Option<[f64; D]> {
    let length = norm(a);
    (length > 0.0 && length.is_finite()).then(|| a.map(|x| x / length))
}

/// An axis-aligned box.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Bounds<const D: usize> {
    pub(crate) low: [f64; D],
    pub(crate) high: [f64; D],
}

impl<const D: usize> Bounds<D> {
    pub(crate) fn around(points: impl IntoIterator<Item = [f64; D]>) -> Option<Self> {
        let boxes = points.into_iter().map(|point| Self { low: point, high: point });
        boxes.reduce(|a, b| Self {
            low: from_fn(|i| a.low[i].min(b.low[i])),
            high: from_fn(|i| a.high[i].max(b.high[i])),
        })
    }

    pub(crate) fn sides(&self) -> [f64; D] {
        sub(self.high, self.low)
    }

    pub(crate) fn centre(&self) -> [f64; D] {
        add_scaled(self.low, 0.5, self.sides())
    }

    pub(crate) fn diagonal(&self) -> f64 {
        norm(self.sides())
    }

    pub(crate) fn longest_axis(&self) -> usize {
        let sides = self.sides();
        (0..D).fold(0, |best, axis| if sides[axis] > sides[best] { axis } else { best })
    }

    pub(crate) fn grown(&self, margin: f64) -> Self {
        Self { low: self.low.map(|x| x - margin), high: self.high.map(|x| x + margin) }
    }
}
