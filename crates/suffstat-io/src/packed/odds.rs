//! The odds of a whole number: a law about its prediction, corrected by what has followed in like contexts.
//!
//! A number is a series of yes-or-no answers. The log odds of each are those of a Student-t law about the
//! prediction, plus a weight for each context, all learned as the numbers go by. Here and in the predictors, only
//! IEEE 754's exactly rounded operations are used, so that every machine decodes alike. The constants are part of
//! the format.

use super::coder::{CERTAIN, Coder};

/// The bits after a number's leading one that are modelled. The rest are written plainly.
const MODELLED: u32 = 16;

/// A context's weight moves by the error over its evidence, which starts at the first and stays below the second.
const EVIDENCE: [f32; 2] = [3.0, 120.0];
const TRUST_STEP: f32 = 0.002;

/// What one context adds to the log odds of one answer.
#[derive(Clone, Copy, Default)]
struct Weight {
    log_odds: f32,
    evidence: f32,
}

/// What a predictor expects of the next number.
pub(super) struct Expectation<const CONTEXTS: usize> {
    /// The law's centre, and one over its scale.
    pub(super) centre: f32,
    pub(super) sharpness: f32,
    pub(super) contexts: [u32; CONTEXTS],
}

pub(super) struct Odds<const CONTEXTS: usize> {
    /// By a hash of the context and the question.
    weights: Vec<Weight>,
    /// How much the law counts, for each kind of question.
    trust: [f32; 4],
    contexts: [u32; CONTEXTS],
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
pub(super) fn class(value: f32) -> u32 {
    (value.abs() + 1.0).to_bits() >> 22 << 1 | u32::from(value < 0.0)
}

pub(super) fn hash(first: u32, second: u32) -> u32 {
    (first.rotate_left(15) ^ second).wrapping_add(0x7f4a_7c15).wrapping_mul(0x9e37_79b1)
}

impl<const CONTEXTS: usize> Expectation<CONTEXTS> {
    /// The law's chance of an entry whose size, on the side of `sign`, is at least `size`.
    fn tail(&self, sign: f32, size: f32) -> f32 {
        let distance = (size - 0.5 - sign * self.centre) * self.sharpness;
        let root = (2.0 + distance * distance).sqrt();
        let beyond = (root * (root + distance.abs())).recip();
        if distance > 0.0 { beyond } else { 1.0 - beyond }
    }
}

impl<const CONTEXTS: usize> Odds<CONTEXTS> {
    /// For `count` numbers.
    pub(super) fn new(count: usize) -> Self {
        let slots = (8 * count).next_power_of_two().clamp(1 << 8, 1 << 18);
        Self { weights: vec![Weight::default(); slots], trust: [0.7; 4], contexts: [0; CONTEXTS] }
    }

    /// Writes or reads one answer, to which the law gives the masses `no` and `yes`.
    #[inline(always)]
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
    pub(super) fn code(
        &mut self,
        coder: &mut Coder<'_>,
        value: i64,
        law: &Expectation<CONTEXTS>,
    ) -> i64 {
        self.contexts =
            std::array::from_fn(|place| hash(place as u32, hash(law.contexts[place], 0)));
        let (size, [below, above]) =
            (value.unsigned_abs(), [-1.0, 1.0].map(|sign| law.tail(sign, 1.0)));
        let mut coded = 0i64;
        if self.answer(coder, 0, 0, [1.0 - below - above, below + above], value != 0) {
            let is_negative = self.answer(coder, 1, 0, [above, below], value < 0);
            let (sign, side) = (if is_negative { -1.0 } else { 1.0 }, u32::from(is_negative));
            // The law's chances of the least size that is left, and of one past the greatest.
            let (mut from, mut length) = (if is_negative { below } else { above }, 0);
            let mut past = law.tail(sign, 2.0);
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
                (from, past) = (past, law.tail(sign, 2.0 * (1u64 << length) as f32));
            }
            let (plain, mut read) = (length.saturating_sub(MODELLED), 1u64);
            for place in (plain..length).rev() {
                let middle = law.tail(sign, ((read << 1 | 1) << place) as f32);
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
        coded
    }
}
