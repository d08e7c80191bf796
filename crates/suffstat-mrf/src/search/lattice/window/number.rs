//! Plain numbers, and numbers that carry a derivative.

use std::ops::{Mul, Sub};

pub(super) trait Number: Copy + Default + Sub<Output = Self> + Mul<Output = Self> {
    fn recip(self) -> Self;

    fn value(self) -> f64;

    /// The part that prices a flip: the value, or the derivative if there is one.
    fn priced_part(self) -> f64;

    #[inline(always)]
    fn negated(self) -> Self {
        Self::default() - self
    }
}

impl Number for f64 {
    #[inline(always)]
    fn recip(self) -> Self {
        1.0 / self
    }

    #[inline(always)]
    fn value(self) -> f64 {
        self
    }

    #[inline(always)]
    fn priced_part(self) -> f64 {
        self
    }
}

/// `value` + t `slope`, for a vanishing t.
#[derive(Clone, Copy, Default)]
pub(super) struct Dual {
    pub(super) value: f64,
    pub(super) slope: f64,
}

impl Sub for Dual {
    type Output = Self;

    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        Self { value: self.value - other.value, slope: self.slope - other.slope }
    }
}

impl Mul for Dual {
    type Output = Self;

    #[inline(always)]
    fn mul(self, other: Self) -> Self {
        let slope = self.value * other.slope + self.slope * other.value;
        Self { value: self.value * other.value, slope }
    }
}

impl Number for Dual {
    #[inline(always)]
    fn recip(self) -> Self {
        let value = 1.0 / self.value;
        Self { value, slope: -self.slope * value * value }
    }

    #[inline(always)]
    fn value(self) -> f64 {
        self.value
    }

    #[inline(always)]
    fn priced_part(self) -> f64 {
        self.slope
    }
}
