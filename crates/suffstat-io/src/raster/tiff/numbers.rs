//! How a row of bytes holds numbers: their type, width and predictor.

use npyz::half::f16;
use tiff::tags::Tag;

use super::directories::Tags;
use super::unsupported;
use crate::npy::Precision;
use crate::raster::profile::Predictor;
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

impl Numbers {
    /// Those of a mask.
    pub(super) const BITS: Self =
        Self { kind: Kind::Unsigned, bits: 1, predictor: Predictor::None };

    pub(super) fn of_depth(depth: BitDepth, predictor: Predictor) -> Self {
        use BitDepth::*;
        let kind = match depth {
            Eight | Sixteen | ThirtyTwo | SixtyFour => Kind::Unsigned,
            Float | Double => Kind::Float,
            _ => Kind::Signed,
        };
        let bits = match depth {
            Eight | SignedEight => 8,
            Sixteen | SignedSixteen => 16,
            ThirtyTwo | SignedThirtyTwo | Float => 32,
            _ => 64,
        };
        let suits = predictor != Predictor::FloatingPoint || kind == Kind::Float;
        Self { kind, bits, predictor: if suits { predictor } else { Predictor::Horizontal } }
    }

    pub(super) fn of(tags: &mut Tags, takes_a_predictor: bool) -> Result<Self, Cause> {
        let mut of_all_bands = |tag| match &tags.numbers(tag)?[..] {
            [] => Ok(1),
            [first, rest @ ..] if rest.iter().all(|other| other == first) => Ok(*first),
            _ => Err(unsupported("a TIFF whose bands differ in type")),
        };
        let (format, bits) = (of_all_bands(Tag::SampleFormat)?, of_all_bands(Tag::BitsPerSample)?);
        let kind = match (format, bits) {
            (1 | 2 | 4, 24) => {
                let what = "a TIFF of 24-bit integers, whose byte order writers disagree on,";
                return Err(Cause::unsupported(
                    what,
                    "save it with 32 bits, as gdal_translate -co NBITS=32 does",
                ));
            }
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

    pub(super) fn predictor(self) -> Predictor {
        self.predictor
    }

    pub(super) fn unpredicted(self) -> Self {
        Self { predictor: Predictor::None, ..self }
    }

    pub(super) fn sample_format(self) -> u16 {
        match self.kind {
            Kind::Unsigned => 1,
            Kind::Signed => 2,
            Kind::Float => 3,
        }
    }

    /// Each row starts on a byte.
    pub(super) fn row_bytes(self, values: usize) -> usize {
        (values * self.bits as usize).div_ceil(8)
    }

    pub(super) fn depth(self) -> BitDepth {
        let letter = match self.kind {
            Kind::Unsigned => 'u',
            Kind::Signed => 'i',
            Kind::Float => 'f',
        };
        BitDepth::holding(letter, self.bits)
    }

    pub(super) fn precision(self) -> Precision {
        match (self.kind, self.bits) {
            (Kind::Float, 16) => Precision::Half,
            (Kind::Float, 32) => Precision::Single,
            (Kind::Unsigned | Kind::Signed, 64) => Precision::Long,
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

    /// Appends a row of pixels of `bands` values, in the machine's byte order, which is the encoder's.
    pub(super) fn write_row(self, values: &[f64], bands: usize, bytes: &mut Vec<u8>) {
        let mut words: Vec<u64> = values.iter().map(|&value| self.word(value)).collect();
        let (size, start) = (self.bits as usize / 8, bytes.len());
        if self.predictor == Predictor::Horizontal {
            (bands..words.len())
                .rev()
                .for_each(|i| words[i] = words[i].wrapping_sub(words[i - bands]));
        }
        if self.bits == 1 {
            let byte = |bits: &[u64]| {
                bits.iter().zip((0..8).rev()).map(|(bit, place)| bit << place).sum::<u64>()
            };
            bytes.extend(words.chunks(8).map(|bits| byte(bits) as u8));
        } else if self.predictor == Predictor::FloatingPoint {
            bytes.extend(
                (0..size)
                    .rev()
                    .flat_map(|place| words.iter().map(move |word| (word >> (8 * place)) as u8)),
            );
            (start + bands..bytes.len())
                .rev()
                .for_each(|i| bytes[i] = bytes[i].wrapping_sub(bytes[i - bands]));
        } else {
            let first = if cfg!(target_endian = "big") { 8 - size } else { 0 };
            words
                .iter()
                .for_each(|word| bytes.extend_from_slice(&word.to_ne_bytes()[first..first + size]));
        }
    }

    fn word(self, value: f64) -> u64 {
        match (self.kind, self.bits) {
            (Kind::Unsigned, _) => value as u64,
            (Kind::Signed, _) => value as i64 as u64,
            (Kind::Float, 32) => (value as f32).to_bits().into(),
            (Kind::Float, _) => value.to_bits(),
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
