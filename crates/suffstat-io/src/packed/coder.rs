//! A binary arithmetic coder. One routine both writes and reads, so the two cannot differ.

/// Chances are in units of one over this.
pub(super) const CERTAIN: u32 = 1 << 16;

pub(super) struct Coder<'a> {
    low: u32,
    high: u32,
    written: Vec<u8>,
    /// The bytes being read, the number taken, and the last four of those.
    source: Option<&'a [u8]>,
    taken: usize,
    window: u32,
}

impl<'a> Coder<'a> {
    pub(super) fn writer() -> Self {
        Self { low: 0, high: u32::MAX, written: Vec::new(), source: None, taken: 0, window: 0 }
    }

    pub(super) fn reader(bytes: &'a [u8]) -> Self {
        let mut coder = Self { source: Some(bytes), ..Self::writer() };
        (0..4).for_each(|_| coder.take());
        coder
    }

    fn take(&mut self) {
        let byte = self.source.and_then(|bytes| bytes.get(self.taken)).copied().unwrap_or(0);
        (self.window, self.taken) = (self.window << 8 | u32::from(byte), self.taken + 1);
    }

    /// Whether reading has gone beyond all that could have been written.
    pub(super) fn is_spent(&self) -> bool {
        self.source.is_some_and(|bytes| self.taken > bytes.len() + 3)
    }

    /// Writes `bit`, or ignores it and reads one. `chance` is that of a 1.
    #[inline]
    pub(super) fn bit(&mut self, bit: bool, chance: u32) -> bool {
        let middle = self.low
            + (u64::from(self.high - self.low) * u64::from(chance) / u64::from(CERTAIN)) as u32;
        let bit = if self.source.is_some() { self.window <= middle } else { bit };
        if bit {
            self.high = middle
        } else {
            self.low = middle + 1
        }
        while (self.low ^ self.high) >> 24 == 0 {
            if self.source.is_some() {
                self.take()
            } else {
                self.written.push((self.low >> 24) as u8)
            }
            (self.low, self.high) = (self.low << 8, self.high << 8 | 255);
        }
        bit
    }

    /// So many bits at even chances, the highest first.
    pub(super) fn raw(&mut self, value: u64, bits: u32) -> u64 {
        (0..bits).rev().fold(0, |read, place| {
            read << 1 | u64::from(self.bit(value >> place & 1 == 1, CERTAIN / 2))
        })
    }

    pub(super) fn finish(mut self) -> Vec<u8> {
        self.written.push((self.low >> 24) as u8 + 1);
        self.written
    }
}
