//! The model of a list's entries: a linear prediction, corrected by what has followed in like contexts.
//!
//! An entry is a series of yes-or-no answers. The log odds of each are those of a Student-t law about the
//! prediction, plus a weight for each context, all learned as the list goes on. Only IEEE 754's exactly rounded
//! operations are used, so that every machine decodes alike. The constants are part of the format.

use super::coder::{CERTAIN, Coder};

pub(super) const MOST_LAG: usize = 400;
/// The bits after a number's leading one that are modelled. The rest are written plainly.
const MODELLED: u32 = 16;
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
/// A context's weight moves by the error over its evidence, which starts at the first and stays below the second.
const EVIDENCE: [f32; 2] = [3.0, 120.0];
const TRUST_STEP: f32 = 0.002;

/// What one context adds to the log odds of one answer.
#[derive(Clone, Copy, Default)]
struct Weight {
    log_odds: f32,
    evidence: f32,
}

pub(super) struct Series {
    /// By a hash of the context and the question.
    weights: Vec<Weight>,
    /// How much the law counts, for each kind of question.
    trust: [f32; 4],
    contexts: [u32; CONTEXTS],
    /// The law's centre, and one over its scale.
    centre: f32,
    sharpness: f32,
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

/// About log₂, for a positive number.
fn log2(value: f32) -> f32 {
    let bits = value.to_bits();
    let fraction = f32::from_bits(bits & 0x7f_ffff | 0x3f80_0000) - 1.0;
    ((bits >> 23) as i32 - 127) as f32 + fraction * (1.3466 - 0.3466 * fraction)
}

/// About 1 / (1 + 2⁻ˣ).
fn chance(log_odds: f32) -> f32 {
    let power = 127.0 - log_odds.clamp(-16.0, 16.0);
    let fraction = power - (power as u32) as f32;
    let whole = f32::from_bits((power as u32) << 23);
    (1.0 + whole * (1.0 + fraction * (0.6565 + 0.3435 * fraction))).recip()
}

/// A number's sign, length and second bit.
fn class(value: f32) -> u32 {
    (value.abs() + 1.0).to_bits() >> 22 << 1 | u32::from(value < 0.0)
}

fn hash(first: u32, second: u32) -> u32 {
    (first.rotate_left(15) ^ second).wrapping_add(0x7f4a_7c15).wrapping_mul(0x9e37_79b1)
}

impl Series {
    /// For a list of `count` entries that repeat after `lag`, or do not if that is 0.
    pub(super) fn new(count: usize, lag: usize) -> Self {
        Self {
            weights: vec![
                Weight::default();
                (8 * count).next_power_of_two().clamp(1 << 8, 1 << 18)
            ],
            trust: [0.7; 4],
            contexts: [0; CONTEXTS],
            centre: 0.0,
            sharpness: 1.0,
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

    /// The law's chance of an entry whose size, on the side of `sign`, is at least `size`.
    fn tail(&self, sign: f32, size: f32) -> f32 {
        let distance = (size - 0.5 - sign * self.centre) * self.sharpness;
        let root = (2.0 + distance * distance).sqrt();
        let beyond = (root * (root + distance.abs())).recip();
        if distance > 0.0 { beyond } else { 1.0 - beyond }
    }

    /// Writes or reads one answer, to which the law gives the masses `no` and `yes`.
    #[inline]
    fn answer(
        &mut self,
        coder: &mut Coder<'_>,
        kind: usize,
        question: u32,
        [no, yes]: [f32; 2],
        bit: bool,
    ) -> bool {
        let by_law = (log2(yes.max(1e-30)) - log2(no.max(1e-30))).clamp(-10.0, 10.0);
        let shift = 32 - self.weights.len().trailing_zeros();
        let slots = self
            .contexts
            .map(|context| (hash(context, question << 2 | kind as u32) >> shift) as usize);
        let learned: f32 = slots.iter().map(|&slot| self.weights[slot].log_odds).sum();
        let chance = chance(self.trust[kind] * by_law + learned);
        let bit = coder.bit(bit, ((chance * CERTAIN as f32) as u32).clamp(4, CERTAIN - 4));
        let error = f32::from(bit) - chance;
        self.trust[kind] += TRUST_STEP * error * by_law;
        for slot in slots {
            let Weight { log_odds, evidence } = &mut self.weights[slot];
            *evidence = (*evidence + chance * (1.0 - chance)).min(EVIDENCE[1]);
            *log_odds += error / (*evidence + EVIDENCE[0]);
        }
        bit
    }

    /// Writes `value`, or ignores it and reads one: whether it is 0, its sign, its length in unary, and its bits.
    /// `beside` holds the entries of other lists at this place.
    pub(super) fn code(&mut self, coder: &mut Coder<'_>, value: i64, beside: [f32; 3]) -> i64 {
        self.centre = self.predictor.predict(beside);
        let Predictor { usual_error, recent_error, .. } = self.predictor;
        self.sharpness = (0.25 * usual_error + 0.55 * recent_error + 0.08).recip();
        let [last, before] = self.last.map(|entry| entry as u32);
        let contexts = [
            0,
            last,
            hash(last, before),
            self.sum as u32,
            self.history,
            hash(class(2.0 * self.centre), class(4.0 * recent_error) >> 2),
            hash(class(beside[0]), class(beside[1])),
        ];
        self.contexts = std::array::from_fn(|place| hash(place as u32, hash(contexts[place], 0)));

        let (size, [below, above]) =
            (value.unsigned_abs(), [-1.0, 1.0].map(|sign| self.tail(sign, 1.0)));
        let mut coded = 0i64;
        if self.answer(coder, 0, 0, [1.0 - below - above, below + above], value != 0) {
            let is_negative = self.answer(coder, 1, 0, [above, below], value < 0);
            let (sign, side) = (if is_negative { -1.0 } else { 1.0 }, u32::from(is_negative));
            // The law's chances of the least size that is left, and of one past the greatest.
            let (mut from, mut length) = (if is_negative { below } else { above }, 0);
            let mut past = self.tail(sign, 2.0);
            while length < 63
                && self.answer(
                    coder,
                    2,
                    length << 1 | side,
                    [from - past, past],
                    size >> length > 1,
                )
            {
                length += 1;
                (from, past) = (past, self.tail(sign, 2.0 * (1u64 << length) as f32));
            }
            let (plain, mut read) = (length.saturating_sub(MODELLED), 1u64);
            for place in (plain..length).rev() {
                let middle = self.tail(sign, ((read << 1 | 1) << place) as f32);
                let question = (read as u32) << 7 | length << 1 | side;
                let bit = self.answer(
                    coder,
                    3,
                    question,
                    [from - middle, middle - past],
                    size >> place & 1 == 1,
                );
                (from, past) = if bit { (middle, past) } else { (from, middle) };
                read = read << 1 | u64::from(bit);
            }
            let read = (read << plain | coder.raw(size, plain)) as i64;
            coded = if is_negative { read.wrapping_neg() } else { read };
        }
        self.predictor.learn((coded as f32).clamp(-MOST_ENTRY, MOST_ENTRY), self.centre);
        (self.last, self.sum) = ([coded, self.last[0]], self.sum.wrapping_add(coded));
        self.history = self.history << 5 ^ hash(coded as u32, 0) >> 24;
        coded
    }
}
