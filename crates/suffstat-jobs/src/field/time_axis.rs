//! A signal's times, for a plot or a model.

use suffstat::Dates;
use suffstat_io::{DayScale, Signal};

/// The most times from which it is learnt how they are written.
const SAMPLED: usize = 2000;

/// Each sample's time in days, unless the times are numbers.
fn in_days(signal: &Signal) -> Option<(DayScale, Vec<f64>)> {
    let (count, time) = (signal.sample_count(), signal.time()?);
    let samples = (0..count).step_by(count / SAMPLED + 1).chain([count - 1]);
    let (scale, days) = DayScale::of_texts(time.name(), samples.filter_map(|own| time.text(own)))?;
    let (first, last) = (days.values[0], days.values[days.values.len() - 1]);
    let stretch = Some((last - first) / time.offsets()[count - 1])
        .filter(|stretch| stretch.is_finite() && *stretch > 0.0)
        .unwrap_or(1.0);
    Some((scale, time.offsets().iter().map(|offset| first + stretch * offset).collect()))
}

pub(super) fn dates(signal: &Signal) -> Option<Dates> {
    let (scale, days) = in_days(signal)?;
    Some(Dates { origin: scale.origin()?, days })
}

/// Each sample's place, and the dates to mark if its times are such.
pub(super) fn axis(signal: &Signal) -> (Vec<f64>, Vec<(f64, String)>) {
    let count = signal.sample_count();
    let Some((time, offsets)) = signal.time().map(|time| (time, time.offsets())) else {
        return ((0..count).map(|sample| sample as f64).collect(), Vec::new());
    };
    let Some((scale, days)) = in_days(signal) else {
        let first =
            time.text(0).and_then(|text| text.replace(',', ".").parse().ok()).unwrap_or(0.0);
        return (offsets.iter().map(|offset| first + offset).collect(), Vec::new());
    };
    let ticks = scale.ticks([days[0], days[count - 1]], 9);
    (days, ticks)
}
