//! How a row of bytes holds numbers: their type, width and predictor.

use npyz::half::f16;
use tiff::tags::Tag;

use super::directories::Tags;
use super::unsupported;
use crate::npy::Precision;
use crate::{BitDepth, Cause};

#[derive(Clone, Copy)]
pub(super) struct Numbers {
    kind: Kind,
    /// From 1 to 64.
    bits: u32,
    predictor: Predictor,
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Unsigned,
    Signed,
    Float,
}

#[derive(Clone, Copy, PartialEq)]
enum Predictor {
    None,
    /// Each word is stored less that of the pixel before (TIFF 6.0, section 14).
    Horizontal,
    /// A row's bytes are grouped from the most significant, then differenced (Technical Note 3).
    FloatingPoint,
}

impl Numbers {
    pub(super) fn of(tags: &mut Tags, takes_a_predictor: bool) -> Result<Self, Cause> {
        let mut of_all_bands = |tag| match &tags.numbers(tag)?[..] {
            [] => Ok(1),
            [first, rest @ ..] if rest.iter().all(|other| other == first) => Ok(*first),
            _ => Err(unsupported("a TIFF whose bands differ in type")),
        };
        let (format, bits) = (of_all_bands(Tag::SampleFormat)?, of_all_bands(Tag::BitsPerSample)?);
        let kind = match (format, bits) {
            (1 | 4, 1..=32 | 64) => Kind::Unsigned,
            (2, 1..=32 | 64) => Kind::Signed,
            (3, 16 | 32 | 64) => Kind::Float,
            (5 | 6, _) => return Err(unsupported("a TIFF of complex numbers")),
            _ => return Err(unsupported(format!("a TIFF of this type of {bits}-bit number"))),
        };
        let predictor = match tags.number(Tag::Predictor)?.filter(|_| takes_a_predictor) {
            None | Some(1) => Predictor::None,
            Some(2) => Predictor::Horizontal,
            Some(3) if kind == Kind::Float => Predictor::FloatingPoint,
            Some(other) => return Err(unsupported(format!("a TIFF with predictor {other}"))),
        };
        Ok(Self { kind, bits: bits as u32, predictor })
    }

    pub(super) fn bits(self) -> u32 {
        self.bits
    }

    /// Each row starts on a byte.
    pub(super) fn row_bytes(self, values: usize) -> usize {
        (values * self.bits as usize).div_ceil(8)
    }

    pub(super) fn depth(self) -> BitDepth {
        match (self.kind, self.bits) {
            (Kind::Unsigned, ..=8) => BitDepth::Eight,
            (Kind::Unsigned, ..=16) => BitDepth::Sixteen,
            (Kind::Unsigned, ..=32) => BitDepth::ThirtyTwo,
            (Kind::Signed, ..=8) => BitDepth::SignedEight,
            (Kind::Signed, ..=16) => BitDepth::SignedSixteen,
            (Kind::Signed, ..=32) => BitDepth::SignedThirtyTwo,
            (Kind::Float, ..=32) => BitDepth::Float,
            _ => BitDepth::Double,
        }
    }

    pub(super) fn precision(self) -> Precision {
        match (self.kind, self.bits) {
            (Kind::Float, 16) => Precision::Half,
            (Kind::Float, 32) => Precision::Single,
            _ => Precision::Double,
        }
    }

    /// Replaces `words` with the bits of each number in a row of pixels of `bands` numbers.
    pub(super) fn read_row(
        self,
        row: &mut [u8],
        bands: usize,
        big_endian: bool,
        words: &mut Vec<u64>,
    ) {
        let bits = self.bits as usize;
        let (size, count) = (bits / 8, row.len() * 8 / bits);
        let append = |word: u64, byte: &u8| word << 8 | u64::from(*byte);
        words.clear();
        if self.predictor == Predictor::FloatingPoint {
            (bands..row.len()).for_each(|i| row[i] = row[i].wrapping_add(row[i - bands]));
            words.extend((0..count).map(|i| row[i..].iter().step_by(count).fold(0, append)));
        } else if !bits.is_multiple_of(8) {
            let append =
                |word: u64, at: usize| word << 1 | u64::from(row[at / 8] >> (7 - at % 8) & 1);
            words.extend((0..count).map(|i| (i * bits..(i + 1) * bits).fold(0, append)));
        } else if big_endian {
            words.extend(row.chunks_exact(size).map(|bytes| bytes.iter().fold(0, append)));
        } else {
            words.extend(row.chunks_exact(size).map(|bytes| bytes.iter().rev().fold(0, append)));
        }
        if self.predictor == Predictor::Horizontal {
            let within_width = u64::MAX >> (64 - bits);
            (bands..count)
                .for_each(|i| words[i] = words[i].wrapping_add(words[i - bands]) & within_width);
        }
    }

    pub(super) fn value(self, word: u64) -> f64 {
        match (self.kind, self.bits) {
            (Kind::Unsigned, _) => word as f64,
            (Kind::Signed, bits) => ((word << (64 - bits)) as i64 >> (64 - bits)) as f64,
            (Kind::Float, 16) => f16::from_bits(word as u16).into(),
            (Kind::Float, 32) => f32::from_bits(word as u32).into(),
            (Kind::Float, _) => f64::from_bits(word),
        }
    }
}
