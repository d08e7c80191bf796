//! Numbers that one elimination can run on: plain, eight at a time, or with a derivative.

use std::{
    array,
    ops::{Add, Mul, Sub},
};

/// Its default is zero.
pub(crate) trait Number:
    Copy + Default + Add<Output = Self> + Sub<Output = Self> + Mul<Output = Self>
{
    fn recip(self) -> Self;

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
}

/// The numbers that fill the widest vector register.
pub(crate) const LANES: usize = 8;

/// One number from each of several problems of the same shape.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
pub(crate) struct Lanes(pub(crate) [f64; LANES]);

macro_rules! lane_by_lane {
    ($($operator:ident $method:ident),*) => {$(
        impl $operator for Lanes {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                Self(array::from_fn(|lane| self.0[lane].$method(other.0[lane])))
            }
        }
    )*};
}
lane_by_lane!(Add add, Sub sub, Mul mul);

impl Number for Lanes {
    #[inline(always)]
    fn recip(self) -> Self {
        Self(array::from_fn(|lane| 1.0 / self.0[lane]))
    }
}

/// `value` + t `slope`, for a vanishing t.
#[derive(Clone, Copy, Default)]
pub(crate) struct Dual<N = f64> {
    pub(crate) value: N,
    pub(crate) slope: N,
}

impl<N: Number> Add for Dual<N> {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self { value: self.value + other.value, slope: self.slope + other.slope }
    }
}

impl<N: Number> Sub for Dual<N> {
    type Output = Self;

    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        Self { value: self.value - other.value, slope: self.slope - other.slope }
    }
}

impl<N: Number> Mul for Dual<N> {
    type Output = Self;

    #[inline(always)]
    fn mul(self, other: Self) -> Self {
        let slope = self.value * other.slope + self.slope * other.value;
        Self { value: self.value * other.value, slope }
    }
}

impl<N: Number> Number for Dual<N> {
    #[inline(always)]
    fn recip(self) -> Self {
        let value = self.value.recip();
        Self { value, slope: self.slope.negated() * value * value }
    }
}
