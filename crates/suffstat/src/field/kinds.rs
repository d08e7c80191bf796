//! A signal's columns come back as the sort of numbers that they were.

use suffstat_mrf::{self as mrf, Interpolation, Kind};

use crate::error::Error;

/// `periods` is empty, or has one for each channel. An image is restored as it is.
pub(super) fn in_kind(
    interpolation: Interpolation,
    periods: &[Option<f64>],
) -> Result<Interpolation, Error> {
    let samples = interpolation.samples();
    let (expected, found) = (samples.channel_count(), periods.len());
    if found > 0 && found != expected {
        return Err(mrf::Error::WrongLength { what: "periods", expected, found }.into());
    }
    if samples.grid().is_lattice() && periods.iter().all(Option::is_none) {
        return Ok(interpolation);
    }
    let kind =
        |channel| Kind::of(samples.channel(channel), periods.get(channel).copied().flatten());
    let kinds = (0..expected).map(kind).collect::<Result<_, _>>()?;
    Ok(interpolation.kinds(kinds)?)
}
