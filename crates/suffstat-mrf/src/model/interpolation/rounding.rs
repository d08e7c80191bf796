//! Kept values that are rounded, so that they take few bits.

use suffstat_numeric::{
    parallel::{join, tasks},
    upper_median,
};

use super::{
    Interpolation, KeptSamples, Kind, Knots, Levels, Resolution, Restoration,
    channel::KeptChannel,
    local::Detail,
    pyramid::Pyramid,
    rows::{Coding, Rows},
    size::MEASURED_BITS,
};
use crate::{data::range_of, error::Error};

/// Refitted values are rounded to this share of the RMSE, which adds about 0.2% to that.
const STEP_PER_RMSE: f64 = 0.25;
/// The values among which the commonest is sought.
const PROBES: usize = 1000;
/// Past so many bits for each pixel, levels take less than a pyramid, as their predictor is learned from the band.
const SMOOTH_BITS: f64 = 1.2;

/// The widest levels, up to `share` of twice the bound apart, that leave no value of a band beyond `bound`; and each
/// value's level. `None` if the bound is lost in the values' last digits.
pub(crate) fn within(
    band: &[f64],
    kind: Kind,
    bound: f64,
    share: f64,
) -> Option<(Levels, Vec<Option<i64>>)> {
    let values: Vec<f64> = band.iter().copied().filter(|value| !value.is_nan()).collect();
    // Sea level stays 0. A value that most pixels have, as an opaque alpha does, is their median.
    let probes = values.iter().step_by(values.len() / PROBES + 1).copied();
    let anchor = if values.contains(&0.0) { 0.0 } else { upper_median(probes) };
    let resolutions = Resolution::of(&values, anchor, kind.before_precision(bound, &values), kind);
    let mut ladders: Vec<Levels> =
        resolutions.iter().flatten().map(|own| own.avoiding(share, kind)).collect();
    ladders.sort_by(|a, b| b.step().total_cmp(&a.step()));
    ladders.into_iter().find_map(|ladder| {
        let level = |&value: &f64| {
            let near = ladder.near(value);
            let is_past = (kind.rounded(ladder.value(near)) - value).abs() > bound;
            (!is_past).then_some(Some(near).filter(|_| !value.is_nan()))
        };
        Some((ladder, band.iter().map(level).collect::<Option<_>>()?))
    })
}

/// The band as corrections, their bits, and what they restore; unless they take more than so many bits for each value.
fn as_pyramid(
    band: &[f64],
    width: usize,
    kind: Kind,
    bound: f64,
    most_bits: f64,
) -> Option<(Rows, f64, Knots)> {
    // A whole number that would mark a hole takes the next.
    let room = (bound - f64::from(kind.is_whole && kind.reserved.is_some())).max(0.0);
    let room = kind.before_precision(if kind.is_whole { room.floor() + 0.499 } else { room }, band);
    let (low, high) = range_of(band).into_inner();
    let pyramid = Pyramid::within(band, room.min(high - low))?;
    let (numbers, values) = pyramid.corrections(width, band);
    let rows = Rows { coding: Coding::Corrections(pyramid), numbers: numbers.into() };
    let bits = rows.coding.estimated_bits(width, &rows.numbers);
    if bits > most_bits * rows.numbers.iter().flatten().count() as f64 {
        return None;
    }
    let knots = rows.knots_of(values).rounded(kind);
    let is_within = |(&pixel, value): (&usize, &f64)| (value - band[pixel]).abs() <= bound;
    knots.indices.iter().zip(&knots.values).all(is_within).then_some((rows, bits, knots))
}

/// Every pixel of a band, in the coding that is estimated to take fewer bits, or else as it was measured.
fn coded(band: &[f64], width: usize, channel: &mut KeptChannel, bound: f64) -> Knots {
    let limited = Kind { limits: Some(range_of(band).into_inner().into()), ..channel.kind };
    let (pyramid, levels) = join(
        || as_pyramid(band, width, limited, bound, SMOOTH_BITS),
        || within(band, channel.kind, bound, 1.0),
    );
    let levels = levels
        .map(|(ladder, numbers)| Rows { coding: Coding::Levels(ladder), numbers: numbers.into() });
    // Levels are decimal, and do not reach the largest and smallest floats.
    let pyramid = pyramid.or_else(|| {
        levels.is_none().then(|| as_pyramid(band, width, limited, bound, MEASURED_BITS))?
    });
    let bits_of_levels = || {
        levels.as_ref().map_or(f64::INFINITY, |own| own.coding.estimated_bits(width, &own.numbers))
    };
    if let Some((rows, _, knots)) = pyramid.filter(|own| own.1 < bits_of_levels()) {
        (channel.kind, channel.rows) = (limited, Some(rows));
        return knots;
    }
    channel.rows = levels;
    channel.rows.as_ref().map(|rows| rows.knots(width).rounded(channel.kind)).unwrap_or_else(|| {
        let indices: Vec<usize> = (0..band.len()).filter(|&pixel| !band[pixel].is_nan()).collect();
        Knots { values: indices.iter().map(|&pixel| band[pixel]).collect(), indices }
    })
}

impl Interpolation {
    /// Every pixel of an image, within its band's bound.
    pub(crate) fn every_pixel_within(&self, bounds: &[f64]) -> Result<Restoration, Error> {
        let (samples, width) = (self.samples(), self.samples().grid().width());
        let mut channels = KeptSamples::channels_of(samples, &self.kinds);
        let knots = tasks(&mut channels, |place, own| {
            coded(samples.channel(place), width, own, bounds[place])
        });
        let kept = KeptSamples::of_knots(samples.grid().clone(), &knots, channels);
        self.restoration(kept, Detail::Coarse)
    }

    /// The same restoration, with its refitted values rounded to a quarter of each channel's RMSE. Finer digits
    /// would take room, and tell next to nothing.
    ///
    /// # Errors
    /// A stop by the observer.
    pub fn rounded(&self, restoration: Restoration) -> Result<Restoration, Error> {
        if !self.refits_values || restoration.kept().keeps_all() {
            return Ok(restoration);
        }
        let mut kept = restoration.kept().clone();
        let (mut values, is_signal) = (kept.vertex_values().into_owned(), !kept.grid.is_lattice());
        let channels = values.chunks_mut(kept.indices.len()).zip(&mut kept.channels);
        for ((values, channel), fit) in channels.zip(restoration.fits()) {
            let is_whole = is_signal && channel.kind.is_whole;
            channel.levels = Levels::about(STEP_PER_RMSE * fit.rmse, values, is_whole);
            if let Some(ladder) = channel.levels {
                values.iter_mut().for_each(|value| *value = ladder.rounded(*value));
            }
        }
        kept.set_vertex_values(values);
        self.restoration(kept, Detail::Fine)
    }
}
