//! The samples of a signal that stand far off their neighbours.

use suffstat_numeric::median;

/// A running median of this many samples passes over spikes up to three samples wide.
const WINDOW: usize = 7;
/// A spike lies this many typical steps from that median.
const STEPS: f64 = 8.0;

/// The values with each spike made a hole (NaN). This is Hampel's filter, with one scale throughout.
pub(crate) fn without_spikes(values: &[f64]) -> Vec<f64> {
    let observed: Vec<f64> = values.iter().copied().filter(|value| !value.is_nan()).collect();
    let window = WINDOW.min(observed.len());
    let trend: Vec<f64> =
        observed.windows(window.max(1)).filter_map(|near| median(&mut near.to_vec())).collect();
    let mut steps: Vec<f64> = observed.windows(2).map(|pair| (pair[1] - pair[0]).abs()).collect();
    // Coarsely rounded values mostly do not change, and then the trend's own steps give the scale.
    let moves = trend.windows(2).map(|pair| (pair[1] - pair[0]).abs()).filter(|&step| step > 0.0);
    let typical = median(&mut steps)
        .filter(|&step| step > 0.0)
        .or_else(|| median(&mut moves.collect::<Vec<_>>()));
    let mut places = (0usize..).map(|rank| rank.saturating_sub(window / 2).min(trend.len() - 1));
    let cleared = |&value: &f64| {
        let centre =
            (!value.is_nan()).then(|| places.next()).flatten().map_or(value, |place| trend[place]);
        if (value - centre).abs() > STEPS * typical.unwrap_or(0.0) { f64::NAN } else { value }
    };
    values.iter().map(cleared).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spikes_go_and_steps_stay() {
        let mut values: Vec<f64> =
            (0..40).map(|i| 0.1 * f64::from(i % 3) + 50.0 * f64::from(i >= 20)).collect();
        (values[0], values[9], values[10], values[30]) = (-1e9, 70.0, 70.0, f64::NAN);
        let cleared = without_spikes(&values);
        assert!((0..40).filter(|&i| cleared[i].is_nan()).eq([0, 9, 10, 30]));
        assert_eq!(without_spikes(&[2.0]), [2.0]);
    }
}
