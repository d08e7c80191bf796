//! An honest std for any way of filling holes: the same holes are moved onto measured samples, and filled there.

mod band;
mod distance;
mod moved;
mod question;
mod seams;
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
/// Before any trial, a rival is expected to deserve this share, give or take as much.
const PRIOR_SHARE: f64 = 0.4;
/// A smaller share is not worth the rival's time.
const LEAST_SHARE: f64 = 0.05;

/// Another way to fill: a value for each sample that is asked about.
pub type Rival<'a, E> = dyn Fn(Question<'_>) -> Result<Vec<f64>, E> + 'a;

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
    /// The share of each value that came from a rival.
    pub rival_share: f64,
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
        guess: impl FnMut(Question<'_>) -> Result<Vec<Guess>, E>,
    ) -> Result<Self, E> {
        Self::blended(grid, values, guess, None)
    }

    /// The same, with as much of a `rival` way's values mixed in as serves best in the moved holes.
    ///
    /// # Errors
    /// Those of `guess` and of `rival`.
    ///
    /// # Panics
    /// As for [`new`](Self::new).
    pub fn blended<E>(
        grid: &Grid,
        values: &[f64],
        mut guess: impl FnMut(Question<'_>) -> Result<Vec<Guess>, E>,
        rival: Option<&Rival<'_, E>>,
    ) -> Result<Self, E> {
        let samples: Vec<usize> =
            (0..grid.sample_count()).filter(|&sample| values[sample].is_nan()).collect();
        if samples.is_empty() {
            return Ok(Self { samples, guesses: Vec::new(), rival_share: 0.0, moved: None });
        }
        let (mut trials, mut holes, mut mover) = (Vec::new(), 0, Mover::new(grid, values));
        let mut rival_errors = Vec::new();
        for _ in 0..(ROUND_SAMPLES / values.len()).clamp(1, ROUNDS) {
            let Some(round) = mover.next_round().filter(|_| holes < ENOUGH_HOLES) else { break };
            let (spread, asked) = (Spread::of(grid, &round.values), &round.asked);
            let question = Question { grid, values: &round.values, asked };
            let guesses = guess(question)?;
            if let Some(rival) = rival {
                rival_errors.extend(
                    rival(question)?
                        .into_iter()
                        .zip(asked)
                        .map(|(value, &sample)| value - values[sample]),
                );
            }
            trials.extend(asked.iter().zip(guesses).map(|(&sample, Guess { value, std })| Trial {
                error: value - values[sample],
                std,
                spread: spread.at(sample),
            }));
            holes += round.holes;
        }
        drop(mover);
        let (question, rival_share) =
            (Question { grid, values, asked: &samples }, blend(&mut trials, &rival_errors, holes));
        let mut guesses = guess(question)?;
        if let Some(rival) = rival.filter(|_| rival_share > 0.0) {
            guesses
                .iter_mut()
                .zip(rival(question)?)
                .for_each(|(guess, value)| guess.value += rival_share * (value - guess.value));
        }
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
        Ok(Self {
            samples,
            guesses,
            rival_share,
            moved: Some(moved).filter(|moved| moved.samples > 0),
        })
    }
}

/// Finds the rival's share of least squared error, and gives the trials the errors of that blend.
fn blend(trials: &mut [Trial], rival_errors: &[f64], holes: usize) -> f64 {
    let pairs =
        || trials.iter().zip(rival_errors).map(|(trial, rival)| (trial.error, trial.error - rival));
    let apart: f64 = pairs().map(|(_, gain)| gain * gain).sum();
    let seen = pairs().map(|(own, gain)| own * gain).sum::<f64>() / apart;
    // The errors within a hole go together, so each hole counts as one trial.
    let left: f64 = pairs().map(|(own, gain)| (own - seen * gain).powi(2)).sum();
    let trust = (1.0 + left / apart / (holes as f64 * PRIOR_SHARE.powi(2))).recip();
    // It is NaN where there is no rival, or the two agree.
    let share = Some(PRIOR_SHARE + trust * (seen.clamp(0.0, 1.0) - PRIOR_SHARE))
        .filter(|&share| share >= LEAST_SHARE)
        .unwrap_or(0.0);
    trials
        .iter_mut()
        .zip(rival_errors)
        .for_each(|(trial, rival)| trial.error += share * (rival - trial.error));
    share
}
