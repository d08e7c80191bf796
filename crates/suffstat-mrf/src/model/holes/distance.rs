//! How far each sample is from some others.

use std::f32::consts::SQRT_2;

use crate::data::Grid;

/// Along rows, columns and diagonals, to the nearest source; infinite if there is none.
pub(crate) fn distances(grid: &Grid, is_source: impl Fn(usize) -> bool) -> Vec<f32> {
    let width = grid.width();
    let mut found: Vec<f32> = (0..grid.sample_count())
        .map(|sample| if is_source(sample) { 0.0 } else { f32::INFINITY })
        .collect();
    // The second sweep is the first on the grid turned half round.
    for _ in 0..2 {
        for start in (0..found.len()).step_by(width) {
            for (column, sample) in (start..start + width).enumerate() {
                let (has_left, has_right) = (column > 0, column + 1 < width);
                let mut least = if has_left {
                    found[sample].min(found[sample - 1] + 1.0)
                } else {
                    found[sample]
                };
                if let Some(above) = sample.checked_sub(width) {
                    let corners = found[above - usize::from(has_left)]
                        .min(found[above + usize::from(has_right)]);
                    least = least.min(found[above] + 1.0).min(corners + SQRT_2);
                }
                found[sample] = least;
            }
        }
        found.reverse();
    }
    found
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(suffstat_testkit::config(32))]

        #[test]
        fn it_is_the_straight_distance_to_within_a_tenth(
            (width, height) in (1..14usize, 1..14usize),
            sources in prop::collection::vec(0..200usize, 1..5),
        ) {
            let sources: Vec<usize> = sources.iter().map(|source| source % (width * height)).collect();
            let found = distances(&Grid::lattice(width, height).unwrap(), |sample| sources.contains(&sample));
            for (sample, found) in found.into_iter().enumerate() {
                let to = |source: &usize| ((source % width).abs_diff(sample % width) as f32).hypot((source / width).abs_diff(sample / width) as f32);
                let straight = sources.iter().map(to).fold(f32::MAX, f32::min);
                prop_assert!((0.999 * straight..=1.1 * straight).contains(&found));
            }
        }
    }
}
