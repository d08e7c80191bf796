//! A value with its gradient, and the arithmetic that carries both.

use std::{
    array::from_fn,
    ops::{Add, Mul},
};

use crate::vector::{norm, unit};

/// A function's value at a point, with its gradient there.
#[derive(Clone, Copy, Debug)]
pub struct Jet<const D: usize> {
    /// The value.
    pub value: f64,
    /// The gradient.
    pub gradient: [f64; D],
}

impl<const D: usize> Jet<D> {
    /// Of a function that is the same everywhere.
    pub fn constant(value: f64) -> Self {
        Self { value, gradient: [0.0; D] }
    }

    /// The length of an offset from a fixed point.
    pub fn length(offset: [f64; D]) -> Self {
        Self { value: norm(offset), gradient: unit(offset).unwrap_or([0.0; D]) }
    }

    /// Times a constant.
    pub fn scaled(self, factor: f64) -> Self {
        Self { value: factor * self.value, gradient: self.gradient.map(|slope| factor * slope) }
    }

    /// One over it.
    pub fn recip(self) -> Self {
        let value = self.value.recip();
        Self { value, gradient: self.gradient.map(|slope| -slope * value * value) }
    }

    /// The greater: as fields, the intersection of two solids.
    pub fn max(self, other: Self) -> Self {
        if other.value > self.value { other } else { self }
    }

    /// The lesser: as fields, the union of two solids.
    pub fn min(self, other: Self) -> Self {
        if other.value < self.value { other } else { self }
    }

    /// 0 up to 0, 1 from 1 on, and a cubic between that has no kink at either end.
    pub fn smooth_step(self) -> Self {
        let t = self.value.clamp(0.0, 1.0);
        Self {
            value: t * t * (3.0 - 2.0 * t),
            gradient: self.gradient.map(|slope| slope * 6.0 * t * (1.0 - t)),
        }
    }
}

impl<const D: usize> Add for Jet<D> {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            value: self.value + other.value,
            gradient: from_fn(|axis| self.gradient[axis] + other.gradient[axis]),
        }
    }
}

impl<const D: usize> Mul for Jet<D> {
    type Output = Self;

    #[expect(clippy::suspicious_arithmetic_impl, reason = "the product rule")]
    fn mul(self, other: Self) -> Self {
        Self {
            value: self.value * other.value,
            gradient: from_fn(|axis| {
                self.gradient[axis] * other.value + self.value * other.gradient[axis]
            }),
        }
    }
}
