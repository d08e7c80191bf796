//! An honest std for any way of filling holes: the same holes are moved onto measured samples, and filled there.

mod band;
mod distance;
mod moved;
mod question;
mod spread;

pub(crate) use self::distance::distances;
pub use self::question::Question;
use self::{
    band::{Band, Trial},
    moved::Mover,
    spread::Spread,
};
use crate::data::Grid;

/// The most rounds of moved holes, and the most samples in all of them. There is always one.
const ROUNDS: usize = 12;
const ROUND_SAMPLES: usize = 4_000_000;
/// No round is added once so many holes have been tried.
const ENOUGH_HOLES: usize = 600;

/// What a sample would have measured.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Guess {
    /// In the channel's units.
    pub value: f64,
    /// The standard deviation of its error.
    pub std: f64,
}

/// How a filling did on the moved holes.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct MovedHoles {
    /// The number of holes that were tried.
    pub holes: usize,
    /// The number of samples that were guessed in them.
    pub samples: usize,
    /// The root mean square of their errors.
    pub rmse: f64,
}

/// The holes of one channel, filled.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Filling {
    /// The samples that were holes, in ascending order.
    pub samples: Vec<usize>,
    /// One for each of those. 95% of the errors in the moved holes lay within 1.96 of such stds.
    pub guesses: Vec<Guess>,
    /// `None` if too little was measured to hold any out. The stds are then as they were guessed.
    pub moved: Option<MovedHoles>,
}

impl Filling {
    /// Fills the holes of a channel by `guess`, which gives one guess for each sample that it is asked about. Its stds
    /// need only grow as its errors do. They are then scaled by those errors, and by how rough the values nearby are.
    ///
    /// # Errors
    /// Those of `guess`.
    ///
    /// # Panics
    /// Unless there is one of the `values` for each sample of the grid, and one at least is measured.
    pub fn new<E>(
        grid: &Grid,
        values: &[f64],
        mut guess: impl FnMut(Question<'_>) -> Result<Vec<Guess>, E>,
    ) -> Result<Self, E> {
        let samples: Vec<usize> =
            (0..grid.sample_count()).filter(|&sample| values[sample].is_nan()).collect();
        if samples.is_empty() {
            return Ok(Self { samples, guesses: Vec::new(), moved: None });
        }
        let (mut trials, mut holes, mut mover) = (Vec::new(), 0, Mover::new(grid, values));
        for _ in 0..(ROUND_SAMPLES / values.len()).clamp(1, ROUNDS) {
            let Some(round) = mover.next_round().filter(|_| holes < ENOUGH_HOLES) else { break };
            let (spread, asked) = (Spread::of(grid, &round.values), &round.asked);
            let guesses = guess(Question { grid, values: &round.values, asked })?;
            trials.extend(asked.iter().zip(guesses).map(|(&sample, Guess { value, std })| Trial {
                error: value - values[sample],
                std,
                spread: spread.at(sample),
            }));
            holes += round.holes;
        }
        drop(mover);
        let mut guesses = guess(Question { grid, values, asked: &samples })?;
        let squares: f64 = trials.iter().map(|trial| trial.error * trial.error).sum();
        let moved = MovedHoles {
            holes,
            samples: trials.len(),
            rmse: (squares / trials.len() as f64).sqrt(),
        };
        if let Some(band) = Band::fit(trials, holes) {
            let spread = Spread::of(grid, values);
            for (guess, &sample) in guesses.iter_mut().zip(&samples) {
                guess.std = band.std(guess.std, spread.at(sample));
            }
        }
        Ok(Self { samples, guesses, moved: Some(moved).filter(|moved| moved.samples > 0) })
    }
}
