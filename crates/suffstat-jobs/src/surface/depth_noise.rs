//! The noise of a depth image, which grows with the depth and comes in steps.
//!
//! Neighbouring pixels on one step agree exactly. A fit that estimated one noise from them would take
//! each step for a terrace of the real surface.

use std::collections::BTreeMap;

/// Pixels are pooled in bands whose depths differ by this ratio.
const BAND_RATIO: f64 = 1.15;
/// Pixels this far apart have separate errors.
const LAG: usize = 3;
/// The median size of a second difference of unit noise: 0.6745 √6.
const MEDIAN_BEND: f64 = 1.652;
/// No depth is taken to be better than this share of itself.
const LEAST_NOISE: f64 = 1e-5;

#[derive(Default)]
struct Band {
    depths: Vec<f64>,
    bends: Vec<f64>,
}

fn median(mut values: Vec<f64>) -> f64 {
    let middle = values.len() / 2;
    if values.is_empty() { 0.0 } else { *values.select_nth_unstable_by(middle, f64::total_cmp).1 }
}

impl Band {
    fn noise_std(mut self) -> f64 {
        self.depths.sort_unstable_by(f64::total_cmp);
        self.depths.dedup();
        let step = median(self.depths.windows(2).map(|pair| pair[1] - pair[0]).collect());
        (median(self.bends) / MEDIAN_BEND).max(0.5 * step)
    }
}

/// A standard deviation for each of the `pixels`, which are all those with a positive depth.
pub(super) fn noise_stds(depths: &[f64], width: usize, pixels: &[usize]) -> Vec<f64> {
    let band_of = |pixel: usize| depths[pixel].log(BAND_RATIO).floor() as i64;
    let mut bands = BTreeMap::<i64, Band>::new();
    for &pixel in pixels {
        let band = bands.entry(band_of(pixel)).or_default();
        band.depths.push(depths[pixel]);
        if (LAG..width.saturating_sub(LAG)).contains(&(pixel % width)) {
            let [left, right] = [depths[pixel - LAG], depths[pixel + LAG]];
            band.bends.extend(
                (left > 0.0 && right > 0.0).then(|| (left + right - 2.0 * depths[pixel]).abs()),
            );
        }
    }
    let stds: BTreeMap<_, _> =
        bands.into_iter().map(|(key, band)| (key, band.noise_std())).collect();
    pixels.iter().map(|&pixel| stds[&band_of(pixel)].max(LEAST_NOISE * depths[pixel])).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_noise_follows_the_steps_of_a_disparity() {
        let depths: Vec<_> = (0..4000)
            .map(|pixel| 400.0 / (100.0 + f64::from(pixel % 1000) / 3.0).round())
            .collect();
        let stds = noise_stds(&depths, 1000, &(0..4000).collect::<Vec<_>>());
        for (depth, std) in depths.into_iter().zip(stds) {
            assert!((0.35..0.7).contains(&(std / (depth * depth / 400.0))), "{std} at {depth}");
        }
    }
}
