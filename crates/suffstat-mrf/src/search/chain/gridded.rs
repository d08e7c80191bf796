//! One channel's values on a ladder of levels, within a bound of every reading.

use crate::model::interpolation::{Levels, Near};

/// The farthest readings on which each path tries to end a line.
const ENDS: usize = 8;

/// The readings of one channel, without its holes.
#[derive(Clone, Copy)]
pub(super) struct Readings<'a> {
    pub(super) places: &'a [f64],
    pub(super) values: &'a [f64],
    /// How far a line may pass from a reading.
    pub(super) slack: f64,
    /// Whether a reading of 0 must come back as 0.
    pub(super) keeps_zeros: bool,
    /// The sum of errors beyond which a choice between levels goes to the one that reduces it.
    pub(super) leash: f64,
}

/// A reading, by its rank among them, and the level that is stored for it.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Knot {
    pub(super) rank: usize,
    pub(super) level: i64,
}

#[derive(Clone, Copy)]
struct Path {
    knot: Knot,
    /// The path that it extends.
    origin: usize,
    /// About the bits that the rises so far take.
    bits: f32,
    /// The sum of the errors so far.
    drift: f64,
}

/// The best paths of one step: the farthest first, and of those the cheapest. No two end on the same knot.
struct Beam {
    width: usize,
    paths: Vec<Path>,
}

impl Beam {
    /// Whether it is full of paths that end beyond this reading.
    fn is_past(&self, rank: usize) -> bool {
        self.paths.get(self.width - 1).is_some_and(|worst| worst.knot.rank > rank)
    }

    fn offer(&mut self, path: Path) {
        let Knot { rank, .. } = path.knot;
        let is_better =
            |own: &Path| own.knot.rank > rank || own.knot.rank == rank && own.bits <= path.bits;
        let place = self.paths.partition_point(is_better);
        match self.paths.iter().position(|own| own.knot == path.knot) {
            Some(same) if same < place => return,
            Some(same) => _ = self.paths.remove(same),
            None => {}
        }
        self.paths.insert(place, path);
        self.paths.truncate(self.width);
    }
}

/// The lines that have passed all readings up to one, and the sums that give their errors.
#[derive(Clone, Copy)]
struct Fan {
    least: f64,
    most: f64,
    runs: f64,
    rises: f64,
}

impl Readings<'_> {
    /// Every reading at its nearest level, which suits noise.
    pub(super) fn rounded(&self, levels: &Levels) -> Vec<Knot> {
        let knot = |(rank, &value)| Knot { rank, level: levels.nearest(value) };
        self.values.iter().enumerate().map(knot).collect()
    }

    /// Every reading at the level above or below it. Where both are near enough, it stays at the last one or
    /// makes the errors cancel. They always are if levels lie no further apart than the slack.
    pub(super) fn dithered(&self, levels: &Levels) -> Vec<Knot> {
        let (mut drift, mut last, leash) = (0.0, 0, self.leash / self.values.len() as f64);
        let knot = |(rank, &value): (usize, &f64)| {
            let around @ [below, above] = levels.around(value);
            let nearest = Near::nearer(around);
            let usual = around.into_iter().find(|near| near.level == last).unwrap_or(nearest);
            let chosen = if below.error.abs().max(above.error.abs()) > self.slack {
                nearest
            } else if (drift + usual.error).abs() <= leash * rank as f64 {
                usual
            } else if (drift + below.error).abs() <= (drift + above.error).abs() {
                below
            } else {
                above
            };
            (drift, last) = (drift + chosen.error, chosen.level);
            Knot { rank, level: last }
        };
        self.values.iter().enumerate().map(knot).collect()
    }

    /// Few lines between levels, by a beam search that goes on from the `width` farthest knots of each step.
    pub(super) fn joined(&self, levels: &Levels, width: usize) -> Vec<Knot> {
        let knot = Knot { rank: 0, level: levels.nearest(self.values[0]) };
        let drift = levels.value(knot.level) - self.values[0];
        let (mut paths, mut first) = (vec![Path { knot, origin: 0, bits: 0.0, drift }], 0);
        let (mut fans, mut beam) = (Vec::new(), Beam { width, paths: Vec::new() });
        while paths[first].knot.rank + 1 < self.values.len() {
            for (origin, path) in paths.iter().enumerate().skip(first) {
                self.spread(levels, path, &mut fans);
                self.end_lines(levels, origin, path, &fans, &mut beam);
            }
            first = paths.len();
            paths.append(&mut beam.paths);
        }
        let before = |&place: &usize| (place > 0).then(|| paths[place].origin);
        let mut knots: Vec<Knot> =
            std::iter::successors(Some(first), before).map(|at| paths[at].knot).collect();
        knots.reverse();
        knots
    }

    /// A fan for each reading that a line from the end of this path can pass.
    fn spread(&self, levels: &Levels, path: &Path, fans: &mut Vec<Fan>) {
        let Knot { rank, level } = path.knot;
        let (start, base) = (self.places[rank], levels.value(level));
        // With levels this close, a path whose errors have drifted can keep to the other side.
        let leans = levels.step() <= self.slack && path.drift.abs() > self.leash;
        let below = if leans && path.drift < 0.0 { 0.0 } else { self.slack };
        let above = if leans && path.drift > 0.0 { 0.0 } else { self.slack };
        let mut fan = Fan { least: f64::NEG_INFINITY, most: f64::INFINITY, runs: 0.0, rises: 0.0 };
        fans.clear();
        for (&place, &value) in self.places[rank + 1..].iter().zip(&self.values[rank + 1..]) {
            let (run, rise) = (place - start, value - base);
            let is_pinned = self.keeps_zeros && value == 0.0;
            let [low, high] = if is_pinned { [rise; 2] } else { [rise - below, rise + above] };
            let shrink = run.recip();
            fan.least = fan.least.max(low * shrink);
            fan.most = fan.most.min(high * shrink);
            if fan.least > fan.most {
                return;
            }
            (fan.runs, fan.rises) = (fan.runs + run, fan.rises + rise);
            fans.push(fan);
            // Only a level line is sure to pass through 0 itself.
            if is_pinned && base != 0.0 {
                return;
            }
        }
    }

    /// Extends a path by the longest lines that end on a level: the lowest and the highest of each length.
    fn end_lines(
        &self,
        levels: &Levels,
        origin: usize,
        path: &Path,
        fans: &[Fan],
        beam: &mut Beam,
    ) {
        let Knot { rank: first, level: from } = path.knot;
        let (base, mut found) = (levels.value(from), 0);
        for (passed, fan) in fans.iter().enumerate().rev() {
            let rank = first + 1 + passed;
            if beam.is_past(rank) {
                return;
            }
            let (run, value) = (self.places[rank] - self.places[first], self.values[rank]);
            let allowed = match self.keeps_zeros && value == 0.0 {
                true => Some([levels.nearest(0.0); 2]),
                false => levels.between(base + fan.least * run, base + fan.most * run),
            };
            // The next reading can always be reached.
            let nearest = || (passed == 0).then(|| [levels.nearest(value); 2]);
            let Some([low, high]) = allowed.or_else(nearest) else { continue };
            for level in [low, high].into_iter().skip(usize::from(low == high)) {
                let slope = (levels.value(level) - base) / run;
                beam.offer(Path {
                    knot: Knot { rank, level },
                    origin,
                    bits: path.bits + (64 - level.abs_diff(from).leading_zeros()) as f32,
                    drift: path.drift + slope * fan.runs - fan.rises,
                });
            }
            found += 1;
            if found == ENDS {
                return;
            }
        }
    }
}
