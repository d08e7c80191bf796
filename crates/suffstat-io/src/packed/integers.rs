//! Single whole numbers and letters, under a model that learns their distribution as it goes.

use rustc_hash::FxHashMap;

use super::coder::{CERTAIN, Coder};

/// The bits after a number's leading one that are modelled. The rest are written plainly.
const MODELLED: u32 = 24;
/// The counts that each simpler estimate stands for in the next: with no context, with the classes of the last
/// two numbers, with the last number, and with the last two.
const BACKINGS: [u32; 4] = [1, 12, 8, 4];
/// No node is added beyond this many.
const MAX_NODES: usize = 1 << 20;
/// Counts are halved when they reach this, so that the model follows a change.
const MEMORY: u32 = 4096;

#[derive(Default)]
pub(super) struct Integers {
    /// The zeros and ones seen at a node, in a context.
    counts: FxHashMap<(u64, u64), [u32; 2]>,
    /// The classes of the last two numbers, and those numbers.
    context: u64,
    last: [u64; 2],
}

impl Integers {
    fn bit(&mut self, coder: &mut Coder<'_>, node: u64, bit: bool) -> bool {
        let contexts = [0, self.context, self.last[0], self.last[0] ^ self.last[1].rotate_left(32)];
        let keys: [_; 4] = std::array::from_fn(|order| (node << 2 | order as u64, contexts[order]));
        let (mut chance, mut known) = (CERTAIN / 2, 0);
        while let Some(&[zeros, ones]) = keys.get(known).and_then(|key| self.counts.get(key)) {
            chance = ((ones * CERTAIN + BACKINGS[known] * chance)
                / (zeros + ones + BACKINGS[known]))
                .clamp(16, CERTAIN - 16);
            known += 1;
        }
        let bit = coder.bit(bit, chance);
        // A node gains its next context only when it is met again.
        for key in keys.into_iter().take(known + usize::from(self.counts.len() < MAX_NODES)) {
            let counts = self.counts.entry(key).or_default();
            counts[usize::from(bit)] += 1;
            if counts[0] + counts[1] >= MEMORY {
                *counts = counts.map(|count| count / 2);
            }
        }
        bit
    }

    /// Writes `value`, or ignores it and reads one: whether it is 0, its length in bits, its sign, and its bits.
    pub(super) fn code(&mut self, coder: &mut Coder<'_>, value: i64) -> i64 {
        let (size, mut length, mut is_negative, mut read) = (value.unsigned_abs(), 0, false, 0u64);
        if self.bit(coder, 0, value != 0) {
            // Lengths come in groups of four: the group in unary, and then two bits.
            let (wanted, mut group) = (63u32.saturating_sub(size.leading_zeros()), 0);
            while group < 15 && self.bit(coder, u64::from(1 + group), wanted / 4 > group) {
                group += 1;
            }
            let high = u32::from(self.bit(coder, u64::from(16 + group), wanted & 2 > 0));
            length = 4 * group
                + 2 * high
                + 1
                + u32::from(self.bit(coder, u64::from(32 + 2 * group + high), wanted & 1 > 0));
            is_negative = self.bit(coder, 64, value < 0);
            read = 1;
            let plain = (length - 1).saturating_sub(MODELLED);
            for place in (plain..length - 1).rev() {
                let node = read << 7 | u64::from(length);
                read = read << 1 | u64::from(self.bit(coder, node, size >> place & 1 == 1));
            }
            read = read << plain | coder.raw(size, plain);
        }
        let class = u64::from(2 * length.min(15)) + u64::from(is_negative);
        self.context = class << 2 | (self.context >> 3).min(3);
        self.last = [read << 1 | u64::from(is_negative), self.last[0]];
        if is_negative { (read as i64).wrapping_neg() } else { read as i64 }
    }
}
