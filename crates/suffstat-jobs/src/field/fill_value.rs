//! Noticing a fill value that was read as data.

use suffstat::mrf::Samples;
use suffstat_io::ReadOption;

use crate::message::{Message, Setting, message};

/// The values that show where the bulk lies.
const PROBES: usize = 1000;
/// A value this many times the bulk's width from it is suspect.
const FAR: f64 = 200.0;

/// A note if the extreme value is one that instruments write for a hole, and lies far from the rest.
pub(super) fn suspicion(samples: &Samples) -> Option<Message> {
    samples.values().chunks(samples.grid().sample_count()).find_map(|channel| {
        let extremes =
            channel.iter().fold([f64::MAX, f64::MIN], |[low, high], &x| [low.min(x), high.max(x)]);
        let fill = extremes.into_iter().find(|&value| is_customary(value))?;
        let others =
            channel.iter().copied().filter(|value| !value.is_nan() && !extremes.contains(value));
        let mut bulk: Vec<_> = others.step_by(channel.len() / PROBES + 1).collect();
        bulk.sort_unstable_by(f64::total_cmp);
        let [low, high] = [*bulk.get(bulk.len() / 4)?, bulk[3 * bulk.len() / 4]];
        let beyond = (fill - bulk[bulk.len() - 1]).max(bulk[0] - fill);
        (beyond > FAR * (high - low) || beyond > 5.0 * (bulk[bulk.len() - 1] - bulk[0])).then(
            || {
                let written =
                    if fill.abs() < 1e15 { fill.to_string() } else { format!("{fill:e}") };
                message![
                    format!("{written} was read as a value; if it marks a hole, give it as "),
                    Setting::Reading(ReadOption::Missing)
                ]
            },
        )
    })
}

/// Huge, all nines, or the end of a 16- or 32-bit range.
fn is_customary(value: f64) -> bool {
    let (size, digits) = (value.abs(), value.abs().to_string());
    let is_range_end =
        [15, 16, 31, 32].iter().any(|&bits| (0.0..=1.0).contains(&(2f64.powi(bits) - size)));
    size >= 1e19
        || is_range_end
        || size >= 99.0 && digits.chars().all(|digit| matches!(digit, '9' | '.'))
}
