//! The first release's search for the nearest point, from the samples around the query.
//!
//! A slide stops within a tolerance, so its last digits depend on where it began. A plain exact process
//! repeats the released answers, and so tries these starts before those of the index.

use super::{Surface, distance::Foot};
use crate::vector::squared_distance;

/// The nearest samples that are considered as starts.
const STARTS: usize = 32;
/// A sample this many times as far as the best point yet is no start.
const TOO_FAR: f64 = 1.5;
/// Nor is one that lies, from a place already searched, within this share of its own distance.
const SAME_BASIN: f64 = 0.4;
/// From afar, a basin is no wider than this share of the domain's diagonal.
const WIDEST_BASIN: f64 = 0.06;

impl<const D: usize> Surface<D> {
    /// The nearest of `best` and the points to which `descend` leads from the samples.
    pub(super) fn nearest_from_samples(
        &self,
        to: [f64; D],
        mut best: Option<Foot<D>>,
        descend: &dyn Fn([f64; D]) -> Option<Foot<D>>,
    ) -> Option<Foot<D>> {
        let gap_between = |a, b| squared_distance(a, b).sqrt();
        let mut searched = [best.map(|foot| [foot.point; 2]); STARTS + 1];
        let mut last_gap = -1.0;
        for round in 1..=STARTS {
            let least = best.map_or(f64::INFINITY, |foot| foot.distance(to));
            let samples = self.samples().map(|site| (gap_between(site.point, to), site.point));
            let next = samples.filter(|next| next.0 > last_gap).min_by(|a, b| a.0.total_cmp(&b.0));
            let Some((gap, sample)) = next.filter(|next| next.0 <= TOO_FAR * least) else { break };
            last_gap = gap;
            let basin = (SAME_BASIN * gap).min(WIDEST_BASIN * self.domain.diagonal());
            let mut earlier = searched[..round].iter().flatten().flatten();
            if gap >= least && earlier.any(|&old| gap_between(old, sample) < basin) {
                continue;
            }
            let Some(foot) = descend(sample) else { continue };
            searched[round] = Some([sample, foot.point]);
            if foot.distance(to) < least {
                best = Some(foot);
            }
        }
        best
    }
}
