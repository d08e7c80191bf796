//! The noise of a depth image, which grows with the depth and comes in steps.
//!
//! Neighbouring pixels on one step agree exactly. A fit that estimated one noise from them would take
//! each step for a terrace of the real surface.

use std::collections::BTreeMap;

use suffstat_numeric::upper_median;

use crate::tuning::{DEPTH_BAND, DEPTH_LAG, LEAST_NOISE, STD_PER_MEDIAN};

#[derive(Default)]
struct Band {
    depths: Vec<f64>,
    bends: Vec<f64>,
}

impl Band {
    fn noise_std(mut self) -> f64 {
        self.depths.sort_unstable_by(f64::total_cmp);
        self.depths.dedup();
        let step = upper_median(self.depths.windows(2).map(|pair| pair[1] - pair[0]));
        // A second difference has six times the variance of one depth.
        (STD_PER_MEDIAN * upper_median(self.bends) / 6f64.sqrt()).max(0.5 * step)
    }
}

/// The noise of a depth image, given row by row: a standard deviation for each of the `pixels`, which
/// are all those with a positive depth.
pub fn depth_noise_stds(depths: &[f64], width: usize, pixels: &[usize]) -> Vec<f64> {
    let band_of = |pixel: usize| depths[pixel].log(DEPTH_BAND).floor() as i64;
    let mut bands = BTreeMap::<i64, Band>::new();
    for &pixel in pixels {
        let band = bands.entry(band_of(pixel)).or_default();
        band.depths.push(depths[pixel]);
        if (DEPTH_LAG..width.saturating_sub(DEPTH_LAG)).contains(&(pixel % width)) {
            let [left, right] = [depths[pixel - DEPTH_LAG], depths[pixel + DEPTH_LAG]];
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
        let stds = depth_noise_stds(&depths, 1000, &(0..4000).collect::<Vec<_>>());
        for (depth, std) in depths.into_iter().zip(stds) {
            assert!((0.35..0.7).contains(&(std / (depth * depth / 400.0))), "{std} at {depth}");
        }
    }
}
