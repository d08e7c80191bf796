//! Evening out the seams of a filling that was made piece by piece.
//!
//! Far from any measurement a filling is nearly harmonic, so its mean over a square is its value at the middle. Taking
//! that mean removes seams and changes little else.

use suffstat_numeric::parallel;

use super::{Filling, Guess, distance::distances};
use crate::data::Grid;

/// Half a square's side, as a share of the distance to the nearest measurement.
const REACH: f64 = 0.25;
/// One mean leaves kinks.
const PASSES: usize = 2;

/// The sums of the pixels above and left of each corner.
struct Sums {
    corners: Vec<f64>,
    width: usize,
}

impl Sums {
    fn of(values: &[f64], width: usize) -> Self {
        let mut corners = vec![0.0; (width + 1) * (values.len() / width + 1)];
        for (row, pixels) in values.chunks(width).enumerate() {
            let (mut total, above) = (0.0, row * (width + 1) + 1);
            for (column, value) in pixels.iter().enumerate() {
                total += value;
                corners[above + width + 1 + column] = corners[above + column] + total;
            }
        }
        Self { corners, width }
    }

    /// Over so many pixels to each side of one.
    fn mean(&self, [column, row]: [usize; 2], [across, down]: [usize; 2]) -> f64 {
        let strip = |row: usize| {
            let corners = &self.corners[row * (self.width + 1)..];
            corners[column + across + 1] - corners[column - across]
        };
        (strip(row + down + 1) - strip(row - down)) / ((2 * across + 1) * (2 * down + 1)) as f64
    }
}

impl Filling {
    /// Evens out seams in the values and the stds, which a guess from a few neighbours leaves in large holes. It would
    /// blur any detail that a guide gave. `values` are those that it was made for.
    pub fn even_out(&mut self, grid: &Grid, values: &[f64]) {
        let depths = distances(grid, |sample| !values[sample].is_nan());
        let origin = self.guesses.first().map_or(0.0, |guess| guess.value);
        let value: fn(&mut Guess) -> &mut f64 = |guess| &mut guess.value;
        for (part, origin) in [(value, origin), (|guess| &mut guess.std, 0.0)] {
            // No square reaches a measurement, so those may be left as 0.
            let mut plane = vec![0.0; values.len()];
            for _ in 0..PASSES {
                self.samples
                    .iter()
                    .zip(&mut self.guesses)
                    .for_each(|(&sample, guess)| plane[sample] = *part(guess) - origin);
                let sums = Sums::of(&plane, grid.width());
                let means = parallel::map(&self.samples, |&sample| {
                    let (at @ [column, row], reach) = (
                        [sample % grid.width(), sample / grid.width()],
                        REACH * (f64::from(depths[sample]) - 1.0),
                    );
                    // A square stays centred at the border, so that a slope stays.
                    let room =
                        [column.min(grid.width() - 1 - column), row.min(grid.height() - 1 - row)];
                    let mean = |side: usize| {
                        if side == 0 {
                            plane[sample]
                        } else {
                            sums.mean(at, room.map(|room| room.min(side)))
                        }
                    };
                    let (inner, outer) = (mean(reach as usize), mean(reach.ceil() as usize));
                    inner + reach.fract() * (outer - inner)
                });
                self.guesses
                    .iter_mut()
                    .zip(means)
                    .for_each(|(guess, mean)| *part(guess) = origin + mean);
            }
        }
    }
}
