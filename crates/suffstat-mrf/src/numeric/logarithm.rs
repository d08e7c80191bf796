//! A logarithm that the compiler can put in vector lanes, which the library's call cannot be.

use std::f64::consts::{FRAC_1_SQRT_2, LN_2};

/// Of a positive normal number, to thirteen digits.
#[inline(always)]
pub(crate) fn ln(x: f64) -> f64 {
    // x = 2ᵏ m, with m from 1/√2 to √2.
    let biased = x.to_bits().wrapping_add(1f64.to_bits() - FRAC_1_SQRT_2.to_bits()) >> 52;
    let mantissa = f64::from_bits(x.to_bits().wrapping_sub(biased.wrapping_sub(1023) << 52));
    // The low bits of 2⁵² count in ones.
    let two_52 = (1u64 << 52) as f64;
    let exponent = f64::from_bits(two_52.to_bits() | biased) - (two_52 + 1023.0);
    // ln m = 2 artanh s.
    let s = (mantissa - 1.0) / (mantissa + 1.0);
    let t = s * s;
    let (square, tail) =
        (t * t, 2.0 / 9.0 + t * (2.0 / 11.0) + t * t * (2.0 / 13.0 + t * (2.0 / 15.0)));
    let series = 2.0 + t * (2.0 / 3.0) + square * (2.0 / 5.0 + t * (2.0 / 7.0) + square * tail);
    exponent * LN_2 + s * series
}

#[cfg(test)]
mod tests {
    #[test]
    fn it_is_the_librarys_to_thirteen_digits() {
        let wide = (-3000..3000).map(|step| 1.237f64.powi(step));
        for x in wide.chain((1..16).map(|digits| 1.0 + 0.1f64.powi(digits))) {
            assert!((super::ln(x) - x.ln()).abs() <= 1e-13 * x.ln().abs(), "{x}");
        }
    }
}
