//! Joining points into parts whose normals are consistent.
//!
//! Neighbours vote on whether their normals agree. Points are joined into ever larger parts along
//! a spanning tree, built in Borůvka's rounds; each join sums all the votes between two parts, so
//! no single bad normal can turn a region over. Two closed parts are never joined, however near: the
//! few votes across a gap say less than their winding numbers do.

use suffstat_numeric::{parallel, upper_median};

use super::facet::Facet;
use crate::index::{Dipole, exact_winding_number};
use crate::sample::sample;
use crate::tuning::{MIN_CLOSED, POLL};
use crate::vector::{add_scaled, dot, norm, sub};

/// Whether the dipoles cancel, and wind half a turn about their own points, as a closed surface's do.
pub(super) fn is_closed<const D: usize>(dipoles: &[Dipole<D>]) -> bool {
    let area: f64 = dipoles.iter().map(|dipole| norm(dipole.moment)).sum();
    let opening = dipoles.iter().fold([0.0; D], |sum, dipole| add_scaled(sum, 1.0, dipole.moment));
    let turns =
        || sample(dipoles, POLL).into_iter().map(|at| exact_winding_number(dipoles, at.point));
    dipoles.len() >= MIN_CLOSED
        && norm(opening) < 0.15 * area
        && turns().sum::<f64>().abs() > 0.35 * POLL as f64
}

/// The summed agreement between two parts, named by their roots.
#[derive(Clone, Copy)]
struct Vote {
    parts: [usize; 2],
    sum: f64,
}

/// Disjoint sets in which each member knows its sign relative to its parent.
pub(super) struct Forest {
    parents: Vec<usize>,
    signs: Vec<f64>,
}

impl Forest {
    pub(super) fn joining<const D: usize>(
        facets: &[Facet<D>],
        agreement: impl Fn(&Facet<D>, &Facet<D>) -> f64 + Sync,
    ) -> Self {
        let cast = |(a, facet): (usize, &Facet<D>)| -> Vec<Vote> {
            let vote = |&b: &usize| {
                // Distant pairs have less say and, by the cube, doubtful ones little.
                let near = facet.radius.min(facets[b].radius).powi(2);
                let gap = sub(facet.point, facets[b].point);
                let weight = near / (near + 2.0 * dot(gap, gap)).max(f64::MIN_POSITIVE);
                Vote { parts: [a, b], sum: weight * agreement(facet, &facets[b]).powi(3) }
            };
            facet.neighbours.iter().map(vote).collect()
        };
        let mut votes: Vec<_> =
            parallel::tabulate(facets.len(), |a| cast((a, &facets[a]))).concat();
        let count = facets.len();
        let mut forest = Self { parents: (0..count).collect(), signs: vec![1.0; count] };
        while forest.tally(&mut votes) {
            let closed = forest.closed(facets);
            if !forest.join_strongest(&votes, &closed) {
                break;
            }
        }
        forest
    }

    /// For each root, whether its part is closed.
    fn closed<const D: usize>(&mut self, facets: &[Facet<D>]) -> Vec<bool> {
        let roots: Vec<_> = (0..facets.len()).map(|member| self.root(member)).collect();
        let mut sizes = vec![0; facets.len()];
        roots.iter().for_each(|&(root, _)| sizes[root] += 1);
        let mut parts = vec![Vec::new(); facets.len()];
        for (facet, &(root, sign)) in facets.iter().zip(&roots) {
            if sizes[root] >= MIN_CLOSED {
                parts[root].push(facet.dipole(sign));
            }
        }
        parts.iter().map(|part| is_closed(part)).collect()
    }

    /// Sums the votes between each two parts, and says whether any are left.
    fn tally(&mut self, votes: &mut Vec<Vote>) -> bool {
        votes.retain_mut(|vote| {
            let [(a, sign_a), (b, sign_b)] = vote.parts.map(|part| self.root(part));
            *vote = Vote { parts: [a.min(b), a.max(b)], sum: vote.sum * sign_a * sign_b };
            a != b
        });
        let key = |vote: &Vote| (vote.parts[0] as u64) << 32 | vote.parts[1] as u64;
        let mut keyed: Vec<_> = votes.iter().map(key).zip(0..).collect();
        parallel::sort_keyed(&mut keyed);
        *votes = keyed.iter().map(|&(_, place)| votes[place]).collect();
        votes.dedup_by(|next, first| {
            let same = next.parts == first.parts;
            first.sum += if same { next.sum } else { 0.0 };
            same
        });
        !votes.is_empty()
    }

    /// Each open part's strongest vote is a candidate. Only the stronger half of these are acted on,
    /// so that doubtful parts wait until their surroundings have settled. Says whether any was.
    fn join_strongest(&mut self, votes: &[Vote], closed: &[bool]) -> bool {
        let mut strongest: Vec<Option<&Vote>> = vec![None; self.parents.len()];
        for vote in votes {
            for part in vote.parts.into_iter().filter(|&part| !closed[part]) {
                if strongest[part].is_none_or(|best| vote.sum.abs() > best.sum.abs()) {
                    strongest[part] = Some(vote);
                }
            }
        }
        let bar = upper_median(strongest.iter().flatten().map(|vote| vote.sum.abs()));
        let mut has_joined = false;
        for vote in strongest.into_iter().flatten().filter(|vote| vote.sum.abs() >= bar) {
            let [(a, sign_a), (b, sign_b)] = vote.parts.map(|part| self.root(part));
            if a != b {
                (self.parents[b], self.signs[b]) = (a, vote.sum.signum() * sign_a * sign_b);
                has_joined = true;
            }
        }
        has_joined
    }

    /// The member's root and its sign relative to that root. Halves the path on the way.
    pub(super) fn root(&mut self, mut member: usize) -> (usize, f64) {
        let mut sign = 1.0;
        while self.parents[member] != member {
            let parent = self.parents[member];
            self.signs[member] *= self.signs[parent];
            self.parents[member] = self.parents[parent];
            sign *= self.signs[member];
            member = self.parents[member];
        }
        (member, sign)
    }
}
