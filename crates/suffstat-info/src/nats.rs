//! The unit of information.

/// Converts nats, the unit of every result here, to bits.
pub fn nats_to_bits(nats: f64) -> f64 {
    nats / std::f64::consts::LN_2
}

/// For a quantity that cannot be negative: rounding below zero, and −0, become 0. NaN stays visible.
pub(crate) fn non_negative(nats: f64) -> f64 {
    if nats <= 0.0 { 0.0 } else { nats }
}
