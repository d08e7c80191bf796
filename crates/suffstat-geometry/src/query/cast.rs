//! Where a line first meets a surface.

use super::zero_set::ZeroSet;
use crate::tuning::{MAX_STEPS, SHORTEST_STEP, SLIVER};
use crate::vector::norm;
use crate::{Chord, Foot, ImplicitField, Line};

impl<const D: usize> ZeroSet<'_, D> {
    /// Where a line first crosses the surface, from either side. Only the stretches that pass within a
    /// surfel's reach are [marched](march).
    pub fn first_crossing(&self, line: Line<D>) -> Option<Foot<D>> {
        // From very far away, a short step would be lost in rounding.
        let line = line.beyond(self.surfels.next_chord(line, 0.0)?.stretch.entry);
        let mut passed = 0.0;
        while let Some(chord) = self.surfels.next_chord(line, passed) {
            let tolerance = self.surfels.tolerance();
            let is_surface = |foot: &Foot<D>| self.surfels.is_supported(foot);
            if let Some(foot) = march(self.field, line, chord, tolerance, &is_surface) {
                return Some(foot);
            }
            passed = chord.stretch.exit;
        }
        None
    }
}

/// The first zero of the field along a chord that `counts`, to within `tolerance`, by sphere tracing.
///
/// The field is only roughly a distance, so no step is longer than half the chord's reach.
pub fn march<const D: usize>(
    field: &dyn ImplicitField<D>,
    line: Line<D>,
    Chord { stretch, reach }: Chord,
    tolerance: f64,
    counts: &dyn Fn(&Foot<D>) -> bool,
) -> Option<Foot<D>> {
    let thinnest = field.thickness().map_or(f64::INFINITY, |thickness| 0.5 * thickness);
    let shortest = thinnest.clamp(SLIVER * reach, SHORTEST_STEP * reach);
    let (mut range, mut jet) = (stretch.entry, field.jet(line.at(stretch.entry)));
    loop {
        let height = jet.value.abs() / norm(jet.gradient);
        let near = Bracket { range, value: jet.value };
        range = stretch.exit.min(range + height.min(0.5 * reach).max(shortest));
        if range <= near.range {
            return None;
        }
        jet = field.jet(line.at(range));
        if (jet.value < 0.0) != (near.value < 0.0) {
            let ends = [near, Bracket { range, value: jet.value }];
            let point = line.at(zero_between(ends, tolerance, |range| field.value(line.at(range))));
            if let Some(foot) = Foot::new(point, field.jet(point).gradient).filter(counts) {
                return Some(foot);
            }
        }
    }
}

/// One end of an interval that holds a zero.
#[derive(Clone, Copy)]
struct Bracket {
    range: f64,
    value: f64,
}

/// The Illinois form of false position.
fn zero_between(
    [mut old, mut new]: [Bracket; 2],
    tolerance: f64,
    value: impl Fn(f64) -> f64,
) -> f64 {
    for _ in 0..MAX_STEPS {
        let range = new.range + (old.range - new.range) * new.value / (new.value - old.value);
        if (range - new.range).abs() <= tolerance {
            return range;
        }
        let next = Bracket { range, value: value(range) };
        match (next.value < 0.0) == (new.value < 0.0) {
            true => old.value *= 0.5,
            false => old = new,
        }
        new = next;
    }
    new.range
}
