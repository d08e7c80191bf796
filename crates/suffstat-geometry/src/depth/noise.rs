//! The noise of a depth image, which grows with the depth and comes in steps.
//!
//! Neighbouring pixels on one step agree exactly. A fit that estimated one noise from them would take
//! each step for a terrace of the real surface.

use suffstat_numeric::{parallel, upper_median};

use crate::tuning::{DEPTH_BAND, DEPTH_LAG, LEAST_NOISE, NOISE_BAND, STD_PER_MEDIAN};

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

/// A band may hold only a thin thing, whose outline would pass for noise. But no camera's noise grows faster than the square of
/// the depth, so each band is held to a few times what that in the middle of the pixels allows.
fn without_outlines(stds: Vec<f64>, counts: &[usize]) -> Vec<f64> {
    let (total, mut passed) = (counts.iter().sum::<usize>(), 0);
    let middle = counts
        .iter()
        .position(|count| {
            passed += count;
            2 * passed >= total
        })
        .unwrap_or(0);
    let most = |band: usize| {
        NOISE_BAND * stds[middle] * DEPTH_BAND.powi(2 * band.saturating_sub(middle) as i32)
    };
    stds.iter().enumerate().map(|(band, std)| std.min(most(band))).collect()
}

/// The std of each depth of an image, which is given row by row with 0 for a hole.
pub(super) fn depth_noise_stds(depths: &[f64], width: usize) -> Vec<f64> {
    let scale = DEPTH_BAND.ln().recip();
    let numbers =
        parallel::map(depths, |&depth| (depth > 0.0).then(|| (scale * depth.ln()).floor() as i16));
    let all = numbers.iter().flatten().copied();
    let (Some(first), Some(last)) = (all.clone().min(), all.max()) else { return depths.to_vec() };
    let mut bands: Vec<Band> = (first..=last).map(|_| Band::default()).collect();
    for (row, numbers) in depths.chunks(width).zip(numbers.chunks(width)) {
        for (column, number) in numbers.iter().enumerate() {
            let Some(number) = number else { continue };
            let (band, depth) = (&mut bands[(number - first) as usize], row[column]);
            if band.depths.last() != Some(&depth) {
                band.depths.push(depth);
            }
            if (DEPTH_LAG..width.saturating_sub(DEPTH_LAG)).contains(&column) {
                let [left, right] = [row[column - DEPTH_LAG], row[column + DEPTH_LAG]];
                band.bends.extend(
                    (left > 0.0 && right > 0.0).then(|| (left + right - 2.0 * depth).abs()),
                );
            }
        }
    }
    let counts: Vec<_> = bands.iter().map(|band| band.bends.len()).collect();
    let stds = without_outlines(parallel::tasks(bands, |_, band| band.noise_std()), &counts);
    let std = |(number, depth): (&Option<i16>, &f64)| {
        number.map_or(0.0, |number| stds[(number - first) as usize].max(LEAST_NOISE * depth))
    };
    numbers.iter().zip(depths).map(std).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_noise_follows_the_steps_of_a_disparity() {
        let depths: Vec<_> = (0..4000)
            .map(|pixel| 400.0 / (100.0 + f64::from(pixel % 1000) / 3.0).round())
            .collect();
        let stds = depth_noise_stds(&depths, 1000);
        for (depth, std) in depths.into_iter().zip(stds) {
            assert!((0.35..0.7).contains(&(std / (depth * depth / 400.0))), "{std} at {depth}");
        }
    }
}
