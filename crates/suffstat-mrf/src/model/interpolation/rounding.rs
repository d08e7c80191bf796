//! Kept values on evenly spaced levels, so that they take few bits.

use suffstat_numeric::{parallel::tasks, upper_median};

use super::{
    Interpolation, KeptSamples, Kind, Knots, Levels, Resolution, Restoration, local::Detail,
};
use crate::error::Error;

/// Refitted values are rounded to this share of the RMSE, which adds about 0.2% to that.
const STEP_PER_RMSE: f64 = 0.25;
/// The values among which the commonest is sought.
const PROBES: usize = 1000;

/// The widest levels, up to `share` of twice the bound apart, that leave no value of a band beyond `bound`. With
/// them come the band's values, rounded to them. `None` if the bound is lost in the values' last digits.
pub(crate) fn within(
    band: &[f64],
    kind: Kind,
    bound: f64,
    share: f64,
) -> Option<(Levels, Vec<f64>)> {
    let values: Vec<f64> = band.iter().copied().filter(|value| !value.is_nan()).collect();
    // Sea level stays 0. A value that most pixels have, as an opaque alpha does, is their median.
    let probes = values.iter().step_by(values.len() / PROBES + 1).copied();
    let anchor = if values.contains(&0.0) { 0.0 } else { upper_median(probes) };
    let resolutions = Resolution::of(&values, anchor, kind.before_precision(bound, &values), kind);
    let mut ladders: Vec<Levels> =
        resolutions.iter().flatten().map(|own| own.avoiding(share, kind)).collect();
    ladders.sort_by(|a, b| b.step().total_cmp(&a.step()));
    ladders.into_iter().find_map(|ladder| {
        let rounded: Vec<f64> = band.iter().map(|&value| ladder.rounded(value)).collect();
        let is_past = |(value, own): (&f64, &f64)| (kind.rounded(*own) - value).abs() > bound;
        (!band.iter().zip(&rounded).any(is_past)).then_some((ladder, rounded))
    })
}

impl Interpolation {
    /// Every pixel of an image, on the widest levels that its band's bound allows.
    pub(crate) fn every_pixel_on_levels(&self, bounds: &[f64]) -> Result<Restoration, Error> {
        let samples = self.samples();
        let mut channels = KeptSamples::channels_of(samples, &self.kinds);
        let knots = tasks(&mut channels, |place, channel| {
            let band = samples.channel(place);
            let (levels, mut values) = within(band, channel.kind, bounds[place], 1.0)
                .map_or_else(|| (None, band.to_vec()), |(levels, values)| (Some(levels), values));
            channel.levels = levels;
            values.retain(|value| !value.is_nan());
            Knots { indices: (0..band.len()).filter(|&i| !band[i].is_nan()).collect(), values }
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
