//! Few samples of a chain whose interpolation stays within a bound of every sample.
//!
//! A line from a kept sample may end on any later one that lies inside the cone of slopes which the
//! samples between them allow. The fewest lines across the chain are found breadth first.

use crate::model::interpolation::Target;

/// The farthest samples of each step that lines start from. More hardly ever save a sample.
const BEAM: usize = 64;
const UNREACHED: usize = usize::MAX;

/// `bounds` has one for each channel.
pub(crate) fn fewest_within(target: &Target, bounds: &[f64]) -> Vec<usize> {
    let (data, places) = (&target.data, target.couplings.places());
    let chain =
        BoundedSignal { channels: data.samples.channels().collect(), places: &places, bounds };
    let valid: Vec<usize> = (0..places.len()).filter(|&sample| data.observed[sample]).collect();
    fewest_lines(
        &chain,
        &valid,
        chain.level_ends(valid.iter()),
        &chain.level_ends(valid.iter().rev()),
    )
}

/// The knots, from the last, of the fewest lines from one of `reached` to one of `lasts`.
pub(super) fn fewest_lines(
    chain: &BoundedSignal<'_>,
    valid: &[usize],
    mut reached: Vec<usize>,
    lasts: &[usize],
) -> Vec<usize> {
    let mut is_last = vec![false; chain.places.len()];
    lasts.iter().for_each(|&sample| is_last[sample] = true);

    // Each reached sample holds the start of the line that reached it; a first sample holds itself.
    let mut origins = vec![UNREACHED; is_last.len()];
    reached.iter().for_each(|&sample| origins[sample] = sample);
    let last = loop {
        // The last valid sample ends the search, and a line always reaches the next one.
        if let Some(&last) = reached.iter().find(|&&sample| is_last[sample]) {
            break last;
        }
        reached.sort_unstable();
        let starts = reached.split_off(reached.len().saturating_sub(BEAM));
        reached.clear();
        for &start in starts.iter().rev() {
            chain.visit_ends(start, &valid[valid.partition_point(|&i| i <= start)..], |end| {
                if origins[end] == UNREACHED {
                    origins[end] = start;
                    reached.push(end);
                }
            });
        }
    };
    let before = |&sample: &usize| Some(origins[sample]).filter(|&origin| origin != sample);
    std::iter::successors(Some(last), before).collect()
}

pub(super) struct BoundedSignal<'a> {
    pub(super) channels: Vec<&'a [f64]>,
    pub(super) places: &'a [f64],
    pub(super) bounds: &'a [f64],
}

/// The levels or slopes that one channel still allows.
#[derive(Clone, Copy)]
struct Allowed {
    least: f64,
    most: f64,
}

impl BoundedSignal<'_> {
    /// The samples that can be the outermost kept one, beyond which the interpolation is level.
    fn level_ends<'s>(&self, inwards: impl Iterator<Item = &'s usize>) -> Vec<usize> {
        let mut ends = Vec::new();
        self.narrow(inwards, |y, sample| (y[sample], 1.0), |sample| ends.push(sample));
        ends
    }

    fn visit_ends(&self, start: usize, later: &[usize], visit: impl FnMut(usize)) {
        let slope = |y: &[f64], sample: usize| {
            let shrink = (self.places[sample] - self.places[start]).recip();
            ((y[sample] - y[start]) * shrink, shrink)
        };
        self.narrow(later.iter(), slope, visit);
    }

    /// Visits each sample whose own value all before it allow. `demand` gives a value and its slack
    /// for each unit of the bound.
    fn narrow<'s>(
        &self,
        samples: impl Iterator<Item = &'s usize>,
        demand: impl Fn(&[f64], usize) -> (f64, f64),
        mut visit: impl FnMut(usize),
    ) {
        let anything = Allowed { least: f64::NEG_INFINITY, most: f64::INFINITY };
        let mut allowed = vec![anything; self.channels.len()];
        for (place, &sample) in samples.enumerate() {
            let (mut fits, mut is_open) = (true, true);
            for ((Allowed { least, most }, y), bound) in
                allowed.iter_mut().zip(&self.channels).zip(self.bounds)
            {
                let (value, slack) = demand(y, sample);
                let slack = bound * slack;
                fits &= (*least..=*most).contains(&value);
                (*least, *most) = (least.max(value - slack), most.min(value + slack));
                is_open &= least <= most;
            }
            if fits || place == 0 {
                visit(sample);
            }
            if !is_open {
                return;
            }
        }
    }
}
