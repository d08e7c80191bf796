//! A channel with holes, and which of its measured samples matter to them.

use suffstat_numeric::scramble;

use super::distance::distances;
use crate::data::Grid;

/// The side of a patch in a sample of pixels.
const PATCH: usize = 16;
/// All samples this near a hole matter. They screen the farther ones, of which a share matters that falls as the square.
const RIM: f32 = 3.0;

/// One channel, and the samples of it that are to be guessed.
#[derive(Clone, Copy, Debug)]
pub struct Question<'a> {
    /// Those of the channel.
    pub grid: &'a Grid,
    /// NaN in the holes.
    pub values: &'a [f64],
    /// Some samples in the holes, in ascending order.
    pub asked: &'a [usize],
}

/// Whether something with this number is among a fixed random share of all. The number is turned over, so that this
/// draw is apart from those that order rows.
fn is_among(number: usize, share: f64) -> bool {
    (scramble(!number as u64) as f64) <= share * u64::MAX as f64
}

impl Question<'_> {
    /// About `count` of an image's measured pixels, which show it at every range: half in patches, and half scattered.
    pub fn sample(&self, count: usize) -> Vec<usize> {
        let (all, width) = (self.values.len(), self.grid.width());
        let measured = (0..all).filter(|&pixel| !self.values[pixel].is_nan());
        let share = 0.5 * count as f64 / measured.clone().count() as f64;
        let patch = |pixel: usize| all + pixel / width / PATCH * width + pixel % width / PATCH;
        measured
            .filter(|&pixel| {
                share >= 0.5 || is_among(pixel, share) || is_among(patch(pixel), share)
            })
            .collect()
    }

    /// The measured samples that tell of the holes: all that are near one, and ever fewer farther off.
    pub fn rims(&self) -> Vec<usize> {
        let distances = distances(self.grid, |sample| self.values[sample].is_nan());
        let matters = |&sample: &usize| {
            distances[sample] > 0.0 && is_among(sample, (RIM / distances[sample]).powi(2).into())
        };
        (0..distances.len()).filter(matters).collect()
    }
}
