//! A signal's columns and an image's bands come back as the sort of numbers that they were.

use suffstat_mrf::{self as mrf, Interpolation, Kind, Samples};

use crate::error::Error;

/// `periods` is empty, or has one for each channel.
pub(crate) fn kinds_of(samples: &Samples, periods: &[Option<f64>]) -> Result<Vec<Kind>, Error> {
    let (expected, found) = (samples.channel_count(), periods.len());
    if found > 0 && found != expected {
        return Err(mrf::Error::WrongLength { what: "periods", expected, found }.into());
    }
    if samples.grid().is_lattice() && periods.iter().all(Option::is_none) {
        return Ok(Kind::of_bands(samples));
    }
    let kind =
        |channel| Kind::of(samples.channel(channel), periods.get(channel).copied().flatten());
    Ok((0..expected).map(kind).collect::<Result<_, _>>()?)
}

pub(super) fn in_kind(
    interpolation: Interpolation,
    periods: &[Option<f64>],
) -> Result<Interpolation, Error> {
    let kinds = kinds_of(interpolation.samples(), periods)?;
    Ok(interpolation.kinds(kinds)?)
}
