//! The kept samples, as a bit set that can be walked in order.

use std::ops::Range;

use suffstat_info::ModelError;

#[derive(Clone)]
pub(crate) struct Subset {
    words: Vec<u64>,
    sample_count: usize,
    len: usize,
}

impl Subset {
    pub(crate) fn new(members: &[bool]) -> Self {
        let word = |chunk: &[bool]| {
            chunk.iter().rev().fold(0, |word, &member| word << 1 | u64::from(member))
        };
        let words: Vec<u64> = members.chunks(64).map(word).collect();
        Self {
            len: words.iter().map(|word| word.count_ones() as usize).sum(),
            words,
            sample_count: members.len(),
        }
    }

    pub(crate) fn len(&self) -> usize {
        self.len
    }

    #[inline]
    pub(crate) fn contains(&self, sample: usize) -> bool {
        self.words.get(sample / 64).is_some_and(|word| word >> (sample % 64) & 1 == 1)
    }

    #[inline]
    pub(crate) fn flip(&mut self, sample: usize) {
        self.len = if self.contains(sample) { self.len - 1 } else { self.len + 1 };
        self.words[sample / 64] ^= 1 << (sample % 64);
    }

    /// The first member at or after `sample`.
    #[inline]
    pub(crate) fn at_or_after(&self, sample: usize) -> Option<usize> {
        let mut place = sample / 64;
        let mut word = self.words.get(place)? & (u64::MAX << (sample % 64));
        while word == 0 {
            place += 1;
            word = *self.words.get(place)?;
        }
        Some(place * 64 + word.trailing_zeros() as usize)
    }

    #[inline]
    pub(crate) fn after(&self, sample: usize) -> Option<usize> {
        self.at_or_after(sample + 1)
    }

    #[inline]
    pub(crate) fn before(&self, sample: usize) -> Option<usize> {
        let last = sample.min(self.sample_count).checked_sub(1)?;
        let mut place = last / 64;
        let mut word = self.words[place] & (u64::MAX >> (63 - last % 64));
        while word == 0 {
            place = place.checked_sub(1)?;
            word = self.words[place];
        }
        Some(place * 64 + 63 - word.leading_zeros() as usize)
    }

    /// In ascending order.
    pub(crate) fn members(&self) -> Vec<usize> {
        let mut members = Vec::with_capacity(self.len);
        for (place, &(mut word)) in self.words.iter().enumerate() {
            while word != 0 {
                members.push(place * 64 + word.trailing_zeros() as usize);
                word &= word - 1;
            }
        }
        members
    }

    /// The run of non-members around the non-member `sample`.
    pub(crate) fn gap_around(&self, sample: usize) -> Range<usize> {
        self.before(sample).map_or(0, |member| member + 1)
            ..self.after(sample).unwrap_or(self.sample_count)
    }

    /// Every run of non-members.
    pub(crate) fn gaps(&self) -> Vec<Range<usize>> {
        let mut start = 0;
        let gap_before = |end: usize| std::mem::replace(&mut start, end + 1)..end;
        self.members()
            .into_iter()
            .chain([self.sample_count])
            .map(gap_before)
            .filter(|gap| !gap.is_empty())
            .collect()
    }
}

/// Refuses samples that cannot be flipped.
pub(crate) fn check_observed(observed: &[bool], samples: &[usize]) -> Result<(), ModelError> {
    samples.iter().try_for_each(|&sample| match observed.get(sample) {
        Some(true) => Ok(()),
        Some(false) => Err(ModelError::MissingSample { sample }),
        None => Err(ModelError::NoSuchSample { sample, count: observed.len() }),
    })
}
