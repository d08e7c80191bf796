//! One channel of a chain, and the errors of the lines between its kept samples.

use std::ops::Range;

use super::chord::{Chord, Flank, Hat, Message, Point};
use crate::search::subset::Subset;

/// The kept samples on either side of a gap.
#[derive(Clone, Copy)]
pub(super) struct Ends {
    pub(super) before: Option<usize>,
    pub(super) after: Option<usize>,
}

impl Ends {
    pub(super) fn around(kept: &Subset, sample: usize) -> Self {
        Self { before: kept.before(sample), after: kept.after(sample) }
    }

    /// The ends of the two gaps that keeping `sample` makes of this one.
    pub(super) fn split(self, sample: usize) -> [Self; 2] {
        [Self { after: Some(sample), ..self }, Self { before: Some(sample), ..self }]
    }

    /// The gap's first sample, by which its chord is stored.
    fn start(self) -> usize {
        self.before.map_or(0, |before| before + 1)
    }

    pub(super) fn gap(self, count: usize) -> Range<usize> {
        self.start()..self.after.unwrap_or(count)
    }
}

/// The samples of one channel.
#[derive(Clone, Copy)]
pub(super) struct Trace<'a> {
    pub(super) values: &'a [f64],
    pub(super) places: &'a [f64],
    pub(super) observed: &'a [bool],
    pub(super) masses: &'a [f64],
}

/// 1 if all samples count alike, or there is no such sample.
#[inline]
fn mass(masses: &[f64], sample: Option<usize>) -> f64 {
    sample.and_then(|sample| masses.get(sample)).copied().unwrap_or(1.0)
}

impl Trace<'_> {
    /// Where a sample lies about the chord across a gap.
    #[inline]
    fn locator(&self, ends: Ends) -> impl Fn(usize) -> Point {
        let (y, x) = (self.values, self.places);
        let [first, second] = [ends.before.or(ends.after), ends.after.or(ends.before)]
            .map(|end| end.unwrap_or_default());
        let shrink = if first == second { 0.0 } else { (x[second] - x[first]).recip() };
        let (lead, rise) = (f64::from(ends.before.is_none()), y[second] - y[first]);
        let (start, level) = (x[first], y[first]);
        move |sample| {
            let share = lead + (x[sample] - start) * shrink;
            Point {
                share,
                height: y[sample] - level - share * rise,
                mass: mass(self.masses, Some(sample)),
            }
        }
    }

    pub(super) fn chord(&self, ends: Ends) -> Chord {
        let (mut chord, locate) = (Chord::default(), self.locator(ends));
        let valid = ends.gap(self.values.len()).filter(|&sample| self.observed[sample]);
        valid.for_each(|sample| chord.add(locate(sample)));
        chord
    }

    /// Adds the `gain` of the hat function at each sample of a gap; at a hole it means nothing. `later` is scratch space.
    #[inline]
    fn add_over_hats(
        &self,
        ends: Ends,
        later: &mut Vec<(Point, Flank)>,
        gains: &mut [f64],
        gain: impl Fn(Hat) -> f64,
    ) {
        let (gap, locate) = (ends.gap(self.values.len()), self.locator(ends));
        let places = &self.places[gap.clone()];
        let step = |sums: &mut Flank, end: Option<f64>, place: f64, point: Point| {
            let distance = end.map_or(1.0, |end| (place - end).abs());
            let flank = sums.scaled(distance.recip());
            sums.add(distance, point);
            flank
        };
        let [before, after] = [ends.before, ends.after].map(|end| end.map(|end| self.places[end]));
        let [mut from_left, mut from_right] = [Flank::default(); 2];
        later.resize(later.len().max(places.len()), Default::default());
        let samples = gap.clone().zip(places).zip(&self.observed[gap]);
        for (own, ((sample, &place), &is_valid)) in
            later[..places.len()].iter_mut().zip(samples).rev()
        {
            let point = locate(sample);
            let point = Point { mass: if is_valid { point.mass } else { 0.0 }, ..point };
            *own = (point, step(&mut from_right, after, place, point));
        }
        for ((sum, &place), &(apex, right)) in gains.iter_mut().zip(places).zip(&later[..]) {
            *sum += gain(Hat { apex, sides: [step(&mut from_left, before, place, apex), right] });
        }
    }
}

pub(super) struct Polyline {
    /// Where in `chords` each gap's is, by the gap's first sample. Place 0 holds the empty chord.
    places: Vec<u32>,
    chords: Vec<Chord>,
    vacant: Vec<u32>,
    /// At each kept sample, from the left and from the right; empty unless values are refitted.
    messages: Vec<[Message; 2]>,
}

impl Polyline {
    /// With every valid sample kept.
    pub(super) fn new(count: usize, refits_values: bool) -> Self {
        Self {
            places: vec![0; count + 1],
            chords: vec![Chord::default()],
            vacant: Vec::new(),
            messages: vec![[Message::ALONE; 2]; if refits_values { count } else { 0 }],
        }
    }

    #[inline]
    pub(super) fn chord(&self, ends: Ends) -> &Chord {
        &self.chords[self.places[ends.start()] as usize]
    }

    #[inline]
    pub(super) fn set_chord(&mut self, ends: Ends, chord: Chord) {
        let place = &mut self.places[ends.start()];
        if *place == 0 {
            *place = self.vacant.pop().unwrap_or_else(|| {
                self.chords.push(chord);
                self.chords.len() as u32 - 1
            });
        }
        self.chords[*place as usize] = chord;
    }

    #[inline]
    pub(super) fn drop_knot(&mut self, trace: Trace<'_>, sample: usize, ends: Ends) {
        let parts = ends.split(sample).map(|part| self.chord(part));
        let merged = Chord::merge(parts, trace.locator(ends)(sample));
        self.vacant.extend(Some(std::mem::take(&mut self.places[sample + 1])).filter(|&at| at > 0));
        self.set_chord(ends, merged);
    }

    fn messages(&self, ends: Ends) -> [Message; 2] {
        let at = |end: Option<usize>, side: usize| {
            end.map_or(Message::ALONE, |end| self.messages[end][side])
        };
        [at(ends.before, 0), at(ends.after, 1)]
    }

    /// Carries the message from the left across a gap. Returns the error that refitting saves on the way.
    pub(super) fn pass_right(&mut self, ends: Ends, masses: &[f64]) -> f64 {
        let [near, far] = self.chord(ends).flanks();
        let (message, saved) = self.messages(ends)[0].across(near, far, mass(masses, ends.after));
        ends.after.into_iter().for_each(|after| self.messages[after][0] = message);
        saved
    }

    pub(super) fn pass_left(&mut self, ends: Ends, masses: &[f64]) {
        let [far, near] = self.chord(ends).flanks();
        let (message, _) = self.messages(ends)[1].across(near, far, mass(masses, ends.before));
        ends.before.into_iter().for_each(|before| self.messages[before][1] = message);
    }

    /// The squared error that a kept sample saves.
    #[inline]
    pub(super) fn gain(&self, trace: Trace<'_>, sample: usize, ends: Ends) -> f64 {
        let (parts, apex) =
            (ends.split(sample).map(|part| self.chord(part)), trace.locator(ends)(sample));
        let hat = Hat::between(parts, apex);
        match self.messages.is_empty() {
            true => hat.measured_gain(),
            false => hat.refitted_gain(&Chord::merge(parts, apex), self.messages(ends)),
        }
    }

    /// Adds to `gains` the squared error that each sample of a gap would save.
    pub(super) fn add_gains(
        &self,
        trace: Trace<'_>,
        ends: Ends,
        scratch: &mut Vec<(Point, Flank)>,
        gains: &mut [f64],
    ) {
        if self.messages.is_empty() {
            trace.add_over_hats(ends, scratch, gains, |hat| hat.measured_gain());
        } else {
            let (chord, messages) = (self.chord(ends), self.messages(ends));
            trace.add_over_hats(ends, scratch, gains, |hat| hat.refitted_gain(chord, messages));
        }
    }
}
