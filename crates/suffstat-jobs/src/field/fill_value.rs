//! Noticing a fill value that was read as data.

use suffstat::mrf::Samples;
use suffstat_io::ReadOption;

use crate::message::{Message, Setting, message};

/// The values that show where the bulk lies.
const PROBES: usize = 1000;
/// A value this many times the bulk's width from it is suspect.
const FAR: f64 = 200.0;

/// A number that is not customary is suspect only if it comes so often, beside so many other values.
const LEAST_REPEATS: usize = 5;
const LEAST_OTHERS: usize = 20;

/// A note for each number that seems to mark holes. `names` are those of the channels, if they have any.
pub(super) fn suspicions(samples: &Samples, names: &[String]) -> Vec<Message> {
    let mut found: Vec<(f64, Vec<&str>)> = Vec::new();
    for (place, channel) in samples.values().chunks(samples.grid().sample_count()).enumerate() {
        let Some(fill) = suspect(channel) else { continue };
        let name = names.get(place).filter(|_| names.len() > 1).map(String::as_str);
        match found.iter_mut().find(|own| own.0 == fill) {
            Some((_, columns)) => columns.extend(name),
            None => found.push((fill, name.into_iter().collect())),
        }
    }
    let note = |(fill, columns): (f64, Vec<&str>)| {
        let written = if fill.abs() < 1e15 { fill.to_string() } else { format!("{fill:e}") };
        let place = if columns.is_empty() { String::new() } else { format!(" in {columns:?}") };
        message![
            format!("{written} was read as a value{place}; if it marks a hole, give it as "),
            Setting::Reading(ReadOption::Missing)
        ]
    };
    found.into_iter().map(note).collect()
}

/// An extreme that lies far from the rest, and that instruments write for a hole or that comes again and again.
fn suspect(channel: &[f64]) -> Option<f64> {
    let extremes =
        channel.iter().fold([f64::MAX, f64::MIN], |[low, high], &x| [low.min(x), high.max(x)]);
    extremes
        .into_iter()
        .filter(|fill| is_customary(*fill) || fill.fract() == 0.0 && *fill != 0.0)
        .find(|&fill| {
            let repeats = channel.iter().filter(|&&value| value == fill).count();
            if repeats < LEAST_REPEATS && !is_customary(fill) {
                return false;
            }
            let others = channel
                .iter()
                .copied()
                .filter(|value| !value.is_nan() && !extremes.contains(value));
            let mut bulk: Vec<_> = others.step_by((channel.len() - repeats) / PROBES + 1).collect();
            bulk.sort_unstable_by(f64::total_cmp);
            let (Some(&least), Some(&most)) = (bulk.first(), bulk.last()) else { return false };
            let (beyond, quartiles) =
                ((fill - most).max(least - fill), bulk[3 * bulk.len() / 4] - bulk[bulk.len() / 4]);
            bulk.dedup();
            is_customary(fill) && (beyond > FAR * quartiles || beyond > 5.0 * (most - least))
                || repeats >= LEAST_REPEATS && bulk.len() >= LEAST_OTHERS && beyond > most - least
        })
}

/// Huge, all nines after any first digit, or the end of a 16- or 32-bit range.
fn is_customary(value: f64) -> bool {
    let (size, digits) = (value.abs(), value.abs().to_string());
    let is_range_end =
        [15, 16, 31, 32].iter().any(|&bits| (0.0..=1.0).contains(&(2f64.powi(bits) - size)));
    size >= 1e19
        || is_range_end
        || size >= 99.0
            && digits
                .chars()
                .skip(usize::from(size > 1000.0))
                .all(|digit| matches!(digit, '9' | '.'))
}
