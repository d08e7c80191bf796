//! One channel of a chain, and the errors of the lines between its kept samples.

use std::ops::Range;

use suffstat_numeric::with_simd;

use super::chord::{Chord, Flanks, Hat, Message, Point};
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

    /// Those around the sample at this place among the `kept`.
    #[inline]
    pub(super) fn among(kept: &[usize], place: usize) -> Self {
        Self {
            before: kept.get(place.wrapping_sub(1)).copied(),
            after: kept.get(place + 1).copied(),
        }
    }

    /// Those of the gap that ends at this place among the `kept`, which may be one past the last.
    #[inline]
    pub(super) fn before(kept: &[usize], place: usize) -> Self {
        Self { after: kept.get(place).copied(), ..Self::among(kept, place) }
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

/// The chord across a gap.
#[derive(Clone, Copy)]
struct Baseline {
    /// The place of its first knot, the share for each unit of place, and the share there.
    start: f64,
    shrink: f64,
    lead: f64,
    level: f64,
    rise: f64,
}

impl Baseline {
    #[inline(always)]
    fn point(self, place: f64, value: f64, mass: f64) -> Point {
        let share = self.lead + (place - self.start) * self.shrink;
        Point { share, height: value - self.level - share * self.rise, mass }
    }
}

/// Room for the samples of a gap: their masses, and the flank on each side of each.
#[derive(Default)]
pub(super) struct Hats {
    masses: Vec<f64>,
    flanks: [Flanks; 2],
}

impl Trace<'_> {
    #[inline(always)]
    fn baseline(&self, ends: Ends) -> Baseline {
        let (y, x) = (self.values, self.places);
        let (first, second) = (
            ends.before.or(ends.after).unwrap_or_default(),
            ends.after.or(ends.before).unwrap_or_default(),
        );
        Baseline {
            start: x[first],
            shrink: if first == second { 0.0 } else { (x[second] - x[first]).recip() },
            lead: f64::from(ends.before.is_none()),
            level: y[first],
            rise: y[second] - y[first],
        }
    }

    /// Where a sample lies about the chord across a gap.
    #[inline(always)]
    fn locator(&self, ends: Ends) -> impl Fn(usize) -> Point {
        let line = self.baseline(ends);
        move |sample| {
            line.point(self.places[sample], self.values[sample], mass(self.masses, Some(sample)))
        }
    }

    pub(super) fn chord(&self, ends: Ends) -> Chord {
        let (mut chord, locate) = (Chord::default(), self.locator(ends));
        let valid = ends.gap(self.values.len()).filter(|&sample| self.observed[sample]);
        valid.for_each(|sample| chord.add(locate(sample)));
        chord
    }

    /// Adds the `gain` of the hat function at each sample of a gap; at a hole it means nothing. All but the running
    /// sums are found in vector lanes.
    #[inline(always)]
    fn add_over_hats(
        &self,
        ends: Ends,
        hats: &mut Hats,
        gains: &mut [f64],
        gain: impl Fn(Hat) -> f64,
    ) {
        let (gap, line, Hats { masses, flanks }) =
            (ends.gap(self.values.len()), self.baseline(ends), hats);
        masses.clear();
        masses.extend(self.observed[gap.clone()].iter().map(|&is_valid| f64::from(is_valid)));
        masses
            .iter_mut()
            .zip(self.masses.get(gap.clone()).unwrap_or_default())
            .for_each(|(own, mass)| *own *= mass);
        let (places, values) = (&self.places[gap.clone()], &self.values[gap]);
        let samples = || {
            places
                .iter()
                .zip(values)
                .zip(&*masses)
                .map(|((&x, &y), &mass)| (x, line.point(x, y, mass)))
        };
        // Beyond the first or last knot a hat is level.
        let distance_from = |end: Option<usize>| {
            let (slope, origin) = end.map_or((0.0, 0.0), |end| (1.0, self.places[end]));
            move |place: f64| slope * (place - origin).abs() + (1.0 - slope)
        };
        let (from_left, from_right, [left, right]) =
            (distance_from(ends.before), distance_from(ends.after), flanks);
        left.set(samples().map(|(place, point)| (from_left(place), point)));
        right.set(samples().map(|(place, point)| (from_right(place), point)));
        Flanks::accumulate(left, right);
        for ((sum, (place, apex)), (left, right)) in
            gains.iter_mut().zip(samples()).zip(left.iter().zip(right.iter()))
        {
            let sides =
                [left.scaled(from_left(place).recip()), right.scaled(from_right(place).recip())];
            *sum += gain(Hat { apex, sides });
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

    /// Forgets every chord, and makes room for so many. The messages are left to be refreshed.
    pub(super) fn clear_for(&mut self, chords: usize) {
        self.places.fill(0);
        self.vacant.clear();
        self.chords.truncate(1);
        self.chords.reserve(chords);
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
        hats: &mut Hats,
        gains: &mut [f64],
    ) {
        with_simd(
            #[inline(always)]
            || {
                if self.messages.is_empty() {
                    trace.add_over_hats(
                        ends,
                        hats,
                        gains,
                        #[inline(always)]
                        |hat| hat.measured_gain(),
                    );
                } else {
                    let (chord, messages) = (*self.chord(ends), self.messages(ends));
                    trace.add_over_hats(
                        ends,
                        hats,
                        gains,
                        #[inline(always)]
                        |hat| hat.refitted_gain(&chord, messages),
                    );
                }
            },
        );
    }
}
