//! Where a plot puts a signal's samples.

use suffstat_io::{DayScale, Signal};

/// The most times from which a plot learns how they are written.
const SAMPLED: usize = 2000;

/// Each sample's place, and the dates to mark if its times are such.
pub(super) fn axis(signal: &Signal) -> (Vec<f64>, Vec<(f64, String)>) {
    let count = signal.sample_count();
    let Some((time, offsets)) = signal.time().map(|time| (time, time.offsets())) else {
        return ((0..count).map(|sample| sample as f64).collect(), Vec::new());
    };
    let samples = (0..count).step_by(count / SAMPLED + 1).chain([count - 1]);
    let Some((scale, days)) =
        DayScale::of_texts(time.name(), samples.filter_map(|own| time.text(own)))
    else {
        let first =
            time.text(0).and_then(|text| text.replace(',', ".").parse().ok()).unwrap_or(0.0);
        return (offsets.iter().map(|offset| first + offset).collect(), Vec::new());
    };
    let ends = [days.values[0], days.values[days.values.len() - 1]];
    let stretch = Some((ends[1] - ends[0]) / offsets[count - 1])
        .filter(|stretch| stretch.is_finite() && *stretch > 0.0)
        .unwrap_or(1.0);
    (offsets.iter().map(|offset| ends[0] + stretch * offset).collect(), scale.ticks(ends, 9))
}
