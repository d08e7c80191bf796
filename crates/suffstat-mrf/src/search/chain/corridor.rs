//! Few samples of a chain whose interpolation stays within a bound of every value.
//!
//! A line from a kept value may end on any later one that lies inside the cone of slopes which the
//! values between them allow. The fewest samples across the chain are found breadth first. A channel's
//! line goes on past a kept sample that is a hole in it.

/// The farthest samples of each step that lines start from. More hardly ever save a sample.
const BEAM: usize = 64;
const UNREACHED: usize = usize::MAX;

/// The slopes that a channel's line may take from its last kept value.
#[derive(Clone, Copy, Debug)]
pub(super) struct Cone {
    place: f64,
    value: f64,
    least: f64,
    most: f64,
}

impl Cone {
    fn at(place: f64, value: f64) -> Self {
        Self { place, value, least: f64::NEG_INFINITY, most: f64::INFINITY }
    }

    /// Whether the line may end on this value.
    #[inline]
    fn reaches(&self, place: f64, value: f64) -> bool {
        (self.least..=self.most).contains(&((value - self.value) * (place - self.place).recip()))
    }

    /// Makes the line pass within `bound` of this value. Returns whether any slope is left.
    #[inline]
    fn narrow(&mut self, place: f64, value: f64, bound: f64) -> bool {
        let shrink = (place - self.place).recip();
        let (slope, slack) = ((value - self.value) * shrink, bound * shrink);
        (self.least, self.most) = (self.least.max(slope - slack), self.most.min(slope + slack));
        self.least <= self.most
    }
}

/// One for each channel; `None` before its first value.
pub(super) type Cones = Vec<Option<Cone>>;

struct Channel<'a> {
    values: &'a [f64],
    bound: f64,
    /// For each sample, the first from there on that is no hole. Empty if there are no holes.
    next_valid: Vec<u32>,
}

/// A signal, and the samples that must be kept: each channel's first and last value, and any others.
pub(crate) struct Corridor<'a> {
    places: &'a [f64],
    channels: Vec<Channel<'a>>,
    /// Whether each sample is required, or has a value in some channel.
    is_observed: Vec<bool>,
    is_required: Vec<bool>,
}

impl<'a> Corridor<'a> {
    /// `bounds` has one for each channel.
    pub(crate) fn new(
        places: &'a [f64],
        channels: impl IntoIterator<Item = &'a [f64]>,
        bounds: &[f64],
        required: impl IntoIterator<Item = usize>,
    ) -> Self {
        let mut is_required = vec![false; places.len()];
        required.into_iter().for_each(|sample| is_required[sample] = true);
        let mut is_observed = is_required.clone();
        let channel = |(values, &bound): (&'a [f64], &f64)| {
            is_observed.iter_mut().zip(values).for_each(|(any, value)| *any |= !value.is_nan());
            if let Some(last) = values.iter().rposition(|value| !value.is_nan()) {
                is_required[last] = true;
            }
            let mut next_valid = Vec::new();
            if values.iter().any(|value| value.is_nan()) {
                next_valid.resize(values.len() + 1, u32::MAX);
                for (sample, value) in values.iter().enumerate().rev() {
                    next_valid[sample] =
                        if value.is_nan() { next_valid[sample + 1] } else { sample as u32 };
                }
            }
            Channel { values, bound, next_valid }
        };
        let channels = channels.into_iter().zip(bounds).map(channel).collect();
        Self { places, channels, is_observed, is_required }
    }

    /// The fewest samples that were found, ascending.
    pub(crate) fn fewest(&self) -> Vec<usize> {
        let Some(first) = self.is_observed.iter().position(|&any| any) else { return Vec::new() };
        self.fewest_from(first, self.advanced(&vec![None; self.channels.len()], first, first))
    }

    /// The same, from a kept sample at which the channels have these cones.
    pub(super) fn fewest_from(&self, first: usize, cones: Cones) -> Vec<usize> {
        let last = self.is_observed.iter().rposition(|&any| any).unwrap_or(first).max(first);
        // Each reached sample holds the one that it was reached from.
        let mut origins = vec![UNREACHED; self.places.len()];
        origins[first] = first;
        let width = self.channels.len();
        let (mut starts, mut reached, mut narrowed) = (vec![first], Vec::new(), cones.clone());
        // The cones at each of `starts`, one after another.
        let (mut beam, mut next_beam) = (cones, Vec::new());
        while origins[last] == UNREACHED {
            for (&start, cones) in starts.iter().zip(beam.chunks(width)).rev() {
                narrowed.copy_from_slice(cones);
                self.visit_ends(start, &mut narrowed, |end| {
                    if origins[end] == UNREACHED {
                        origins[end] = start;
                        reached.push(end);
                    }
                });
            }
            reached.sort_unstable();
            reached.drain(..reached.len().saturating_sub(BEAM));
            for &end in &reached {
                let place = starts.partition_point(|&start| start < origins[end]);
                next_beam.extend(self.advance(&beam[place * width..][..width], origins[end], end));
            }
            std::mem::swap(&mut starts, &mut reached);
            std::mem::swap(&mut beam, &mut next_beam);
            reached.clear();
            next_beam.clear();
        }
        let before = |&sample: &usize| Some(origins[sample]).filter(|&origin| origin != sample);
        let mut kept: Vec<usize> = std::iter::successors(Some(last), before).collect();
        kept.reverse();
        kept
    }

    /// The cones once `end` is kept, from those at the kept sample before it.
    pub(super) fn advanced(&self, cones: &[Option<Cone>], start: usize, end: usize) -> Cones {
        self.advance(cones, start, end).collect()
    }

    fn advance(
        &self,
        cones: &[Option<Cone>],
        start: usize,
        end: usize,
    ) -> impl Iterator<Item = Option<Cone>> {
        self.channels.iter().zip(cones).map(move |(Channel { values, bound, .. }, &cone)| {
            if !values[end].is_nan() {
                return Some(Cone::at(self.places[end], values[end]));
            }
            let mut cone = cone?;
            for sample in (start + 1..end).filter(|&sample| !values[sample].is_nan()) {
                cone.narrow(self.places[sample], values[sample], *bound);
            }
            Some(cone)
        })
    }

    /// Visits each sample that can be the next kept one. A channel that has a hole there must still
    /// reach its next value, so that the following sample can always be kept.
    fn visit_ends(&self, start: usize, cones: &mut [Option<Cone>], mut visit: impl FnMut(usize)) {
        let later = (start + 1..self.places.len()).filter(|&sample| self.is_observed[sample]);
        for (passed, sample) in later.enumerate() {
            let (mut fits, mut goes_on) = (true, !self.is_required[sample]);
            for (Channel { values, bound, next_valid }, cone) in
                self.channels.iter().zip(&mut *cones)
            {
                let next = next_valid.get(sample).map_or(sample, |&next| next as usize);
                match (cone, values.get(next)) {
                    (Some(cone), Some(&value)) => {
                        fits &= cone.reaches(self.places[next], value);
                        goes_on &= next > sample || cone.narrow(self.places[next], value, *bound);
                    }
                    // A channel's first value is kept.
                    _ => goes_on &= next > sample,
                }
            }
            if fits || passed == 0 {
                visit(sample);
            }
            if !goes_on {
                return;
            }
        }
    }
}
