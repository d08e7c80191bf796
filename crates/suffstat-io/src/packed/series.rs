//! The prediction of a list's entries: from the last ones, a season, and other lists.

use super::{
    coder::Coder,
    odds::{Expectation, Odds, class, hash},
};

pub(super) const MOST_LAG: usize = 400;
const CONTEXTS: usize = 7;
/// The last two entries, their recent mean, the sum's distance from its own, the season, and three companions.
const INPUTS: usize = 8;

/// Within these sizes no product overflows, so that nothing is ever NaN.
const MOST_ENTRY: f32 = 1e15;
const MOST_WEIGHT: f32 = 1e6;

/// Rates of learning: of the prediction's weights, of slow and quick means, and of a season's shape.
const STEP: f32 = 0.004;
const SLOW: f32 = 0.01;
const QUICK: f32 = 0.12;
const SEASONAL: f32 = 0.08;

pub(super) struct Series {
    odds: Odds<CONTEXTS>,
    predictor: Predictor,
    last: [i64; 2],
    sum: i64,
    /// A hash of the last few entries.
    history: u32,
}

/// Least mean squares, with each input scaled by its own mean square.
#[derive(Default)]
struct Predictor {
    weights: [f32; INPUTS],
    inputs: [f32; INPUTS],
    squares: [f32; INPUTS],
    /// The mean size of its errors, over many entries and over the last few.
    usual_error: f32,
    recent_error: f32,
    season: Vec<f32>,
    seen: usize,
}

impl Predictor {
    fn predict(&mut self, beside: [f32; 3]) -> f32 {
        self.inputs[4] = self.season[self.seen % self.season.len()];
        self.inputs[5..].copy_from_slice(&beside);
        let terms = self.weights.iter().zip(&self.inputs).map(|(weight, input)| weight * input);
        terms.sum::<f32>().clamp(-MOST_ENTRY, MOST_ENTRY)
    }

    fn learn(&mut self, value: f32, predicted: f32) {
        let phase = self.seen % self.season.len();
        self.seen += 1;
        let (error, early) = (value - predicted, (self.seen as f32).recip());
        self.usual_error += early.max(SLOW) * (error.abs() - self.usual_error);
        self.recent_error += early.max(QUICK) * (error.abs() - self.recent_error);
        let pull =
            error.clamp(-3.0 * self.usual_error, 3.0 * self.usual_error) * (STEP + 0.1 * early);
        for ((weight, square), input) in
            self.weights.iter_mut().zip(&mut self.squares).zip(self.inputs)
        {
            *square += early.max(SLOW) * (input * input - *square);
            let step = pull * input / (*square + 0.05 * input * input + 0.01);
            *weight = (*weight + step).clamp(-MOST_WEIGHT, MOST_WEIGHT);
        }
        if self.season.len() > 1 {
            self.season[phase] += SEASONAL * (value - self.season[phase]);
        }
        let [last, _, mean, distance, ..] = self.inputs;
        self.inputs[..4].copy_from_slice(&[
            value,
            last,
            mean + QUICK * (value - mean),
            0.95 * distance + value,
        ]);
    }
}

impl Series {
    /// For a list of `count` entries that repeat after `lag`, or do not if that is 0.
    pub(super) fn new(count: usize, lag: usize) -> Self {
        Self {
            odds: Odds::new(count),
            predictor: Predictor {
                season: vec![0.0; lag.max(1)],
                usual_error: 1.0,
                recent_error: 1.0,
                ..Predictor::default()
            },
            last: [0; 2],
            sum: 0,
            history: 0,
        }
    }

    /// Writes `value`, or ignores it and reads one. `beside` holds the entries of other lists at this place.
    pub(super) fn code(&mut self, coder: &mut Coder<'_>, value: i64, beside: [f32; 3]) -> i64 {
        let centre = self.predictor.predict(beside);
        let Predictor { usual_error, recent_error, .. } = self.predictor;
        let sharpness = (0.25 * usual_error + 0.55 * recent_error + 0.08).recip();
        let [last, before] = self.last.map(|entry| entry as u32);
        let contexts = [
            0,
            last,
            hash(last, before),
            self.sum as u32,
            self.history,
            hash(class(2.0 * centre), class(4.0 * recent_error) >> 2),
            hash(class(beside[0]), class(beside[1])),
        ];
        let coded = self.odds.code(coder, value, &Expectation { centre, sharpness, contexts });
        self.predictor.learn((coded as f32).clamp(-MOST_ENTRY, MOST_ENTRY), centre);
        (self.last, self.sum) = ([coded, self.last[0]], self.sum.wrapping_add(coded));
        self.history = self.history << 5 ^ hash(coded as u32, 0) >> 24;
        coded
    }
}
