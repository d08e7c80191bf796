//! Whether poses are to blame for the gaps between groups.
//!
//! A sensor that bends what it sees leaves gaps too. Moving its frames closes a part of them, and can put the frames
//! further from the truth than they were. So poses are moved only if that closes most of what noise does not explain.

use suffstat_numeric::{pair_covariance, upper_median};

use super::links::{Gap, Link};
use crate::tuning::{CLEAR_STDS, FEWEST_BEAMS, LEAST_GAIN, LEFT_OPEN, TAILS};

/// A held-out link's heights before and after the groups were moved.
#[derive(Clone, Copy)]
struct Change {
    link: Link,
    heights: [f64; 2],
    variance: f64,
}

pub(super) struct Comparison(Vec<Change>);

impl Comparison {
    pub(super) fn new(links: &[Link], before: &[Option<Gap>], after: &[Option<Gap>]) -> Self {
        let change = |(index, &link): (usize, &Link)| {
            let (before, after) = (before[index]?, after[index]?);
            Some(Change { link, heights: [before.height, after.height], variance: after.variance })
        };
        Self(links.iter().enumerate().filter_map(change).collect())
    }

    /// The few that stand out, if the others agree. Otherwise all, if that closes the gaps.
    pub(super) fn groups_to_move(&self, count: usize) -> Vec<bool> {
        let (outliers, [before, after]) = (self.outliers(count), self.shared_stds());
        let are_few = 2 * outliers.iter().filter(|&&is| is).count() < count;
        let are_enough =
            are_few && outliers.contains(&true) && self.disagreement(&outliers).is_none();
        if !are_enough && self.is_gain() && after <= LEFT_OPEN * before {
            vec![true; count]
        } else {
            outliers
        }
    }

    /// Whether each group lay much further off than noise and distortion put the rest.
    fn outliers(&self, count: usize) -> Vec<bool> {
        let mut own = vec![Vec::new(); count];
        for change in &self.0 {
            change.link.groups.iter().for_each(|&group| own[group].push(*change));
        }
        let stands_out = |own: Self| {
            let [before, after] =
                [0, 1].map(|when| upper_median(own.0.iter().map(|one| one.heights[when].abs())));
            own.0.len() >= FEWEST_BEAMS && after <= LEFT_OPEN * before && own.is_gain()
        };
        own.into_iter().map(Self).map(stands_out).collect()
    }

    /// The std, beyond their noise, of the gaps among the groups that stay; if moving those would make a clear difference.
    pub(super) fn disagreement(&self, is_moved: &[bool]) -> Option<f64> {
        let stays = |change: &&Change| !change.link.groups.iter().any(|&group| is_moved[group]);
        let rest = Self(self.0.iter().filter(stays).copied().collect());
        rest.is_gain().then(|| rest.shared_stds()[0])
    }

    /// Whether the gaps became likelier, by more than chance and by enough to matter.
    fn is_gain(&self) -> bool {
        let gain = |change: &Change| {
            let [before, after] =
                change.heights.map(|height| (height * height / (TAILS * change.variance)).ln_1p());
            0.5 * (TAILS + 1.0) * (before - after)
        };
        let total: f64 = self.0.iter().map(gain).sum();
        let chance = self.0.iter().map(|change| gain(change).powi(2)).sum::<f64>().sqrt();
        total > LEAST_GAIN * self.0.len() as f64 && total > CLEAR_STDS * chance
    }

    /// Before and after, of what the gaps of two groups in one cell have in common. Noise adds nothing to it.
    fn shared_stds(&self) -> [f64; 2] {
        let mut changes = self.0.clone();
        changes.sort_by_key(|change| (change.link.cell, change.link.groups));
        let cells =
            changes.chunk_by(|a, b| (a.link.cell, a.link.groups) == (b.link.cell, b.link.groups));
        // The nearest neighbours may share a facet, and so its noise.
        let pairs: Vec<_> =
            cells.flat_map(|cell| cell.iter().zip(&cell[cell.len().div_ceil(2)..])).collect();
        let shared = |when: usize| {
            pair_covariance(pairs.iter().map(|(a, b)| [a.heights[when], b.heights[when]]))
        };
        [0, 1].map(|when| shared(when).max(0.0).sqrt())
    }
}
