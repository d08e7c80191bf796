//! Lone samples that stand far from their neighbours.

use suffstat_numeric::median;

/// The samples to each side whose median a sample is held against, and whose steps give the local noise.
const NEIGHBOURS: usize = 2;
const SURROUNDINGS: usize = 10;
/// The std of a sample about that median, over the median size of a step, for Gaussian noise.
const STD_PER_STEP: f64 = 1.2;

/// For each sample, the nats by which it is better explained as a spike, if those exceed `price`, or else 0.
pub(super) fn gains(values: &[f64], price: f64) -> Vec<f64> {
    let steps: Vec<f64> = values.windows(2).map(|pair| (pair[1] - pair[0]).abs()).collect();
    let mut sorted = steps.clone();
    let usual = median(&mut sorted).unwrap_or(0.0);
    // Readings in coarse units mostly repeat, and then a step of one unit is noise.
    let least = steps.iter().copied().filter(|&step| step > 0.0).fold(f64::INFINITY, f64::min);
    let is_coarse =
        steps.iter().filter(|&&step| step > 0.0 && step < 1.5 * least).count() > 2 * NEIGHBOURS;
    let usual = usual.max(if is_coarse { 0.5 * least } else { 1e-6 * least });
    let gain = |sample: usize| {
        let Some(around) = sample
            .checked_sub(NEIGHBOURS)
            .and_then(|first| values.get(first..=sample + NEIGHBOURS))
        else {
            return 0.0;
        };
        let mut window: [f64; 2 * NEIGHBOURS + 1] = std::array::from_fn(|place| around[place]);
        let miss = values[sample] - median(&mut window).unwrap_or(0.0);
        let nats = |step: f64| 0.5 * (miss / (STD_PER_STEP * step)).powi(2);
        if nats(usual) <= price {
            return 0.0;
        }
        let local = median(
            &mut steps[sample.saturating_sub(SURROUNDINGS)..steps.len().min(sample + SURROUNDINGS)]
                .to_vec(),
        );
        Some(nats(usual.max(local.unwrap_or(0.0)))).filter(|&nats| nats > price).unwrap_or(0.0)
    };
    (0..values.len()).map(gain).collect()
}
