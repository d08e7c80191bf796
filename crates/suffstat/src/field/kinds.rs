//! A signal's columns come back as the sort of numbers that they were.

use suffstat_mrf::{self as mrf, Interpolation, Kind, Samples};

use crate::error::Error;

/// `periods` is empty, or has one for each channel. An image has no kinds, and is restored as it is.
pub(crate) fn kinds_of(
    samples: &Samples,
    periods: &[Option<f64>],
) -> Result<Option<Vec<Kind>>, Error> {
    let (expected, found) = (samples.channel_count(), periods.len());
    if found > 0 && found != expected {
        return Err(mrf::Error::WrongLength { what: "periods", expected, found }.into());
    }
    if samples.grid().is_lattice() && periods.iter().all(Option::is_none) {
        return Ok(None);
    }
    let kind =
        |channel| Kind::of(samples.channel(channel), periods.get(channel).copied().flatten());
    Ok(Some((0..expected).map(kind).collect::<Result<_, _>>()?))
}

pub(super) fn in_kind(
    interpolation: Interpolation,
    periods: &[Option<f64>],
) -> Result<Interpolation, Error> {
    Ok(match kinds_of(interpolation.samples(), periods)? {
        Some(kinds) => interpolation.kinds(kinds)?,
        None => interpolation,
    })
}
