//! The numbers in which a window prices its flips.

use crate::numeric::{Dual, Number};

pub(super) trait Priced: Number {
    fn value(self) -> f64;

    /// The part that prices a flip: the value, or the derivative if there is one.
    fn priced_part(self) -> f64;
}

impl Priced for f64 {
    #[inline(always)]
    fn value(self) -> f64 {
        self
    }

    #[inline(always)]
    fn priced_part(self) -> f64 {
        self
    }
}

impl Priced for Dual {
    #[inline(always)]
    fn value(self) -> f64 {
        self.value
    }

    #[inline(always)]
    fn priced_part(self) -> f64 {
        self.slope
    }
}
