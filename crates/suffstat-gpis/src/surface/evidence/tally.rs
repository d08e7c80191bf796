//! Counting the votes of scans on a set of hits.

use rustc_hash::FxHashMap;
use suffstat_geometry::{
    Item, Key, Neighbours, Plane, Tree,
    tuning::{GRAZING, NOISE_BAND, RING, SLENDER, WIDEST_GAP},
    vector::{distance, resized},
};
use suffstat_numeric::{parallel, quantile};

use super::{
    frame::PosedFrame,
    log::Measurement,
    place::{PatchVote, Place},
    votes::{Vote, Votes},
};
use crate::surface::tuning::{CONFIRMATION, PASSES};

/// The rays that one task follows.
const RUN: usize = 64;

/// A hit as a map holds it. Its key is at one of its contacts, and its reach holds its patch.
pub(crate) trait Voted<const D: usize>: Item<D, Summary: Send + Sync> + Send + Sync {
    /// `noise_std` is that of a contact without its own.
    fn place(&self, noise_std: f64) -> Place<D>;

    /// Before the tally.
    fn votes(&self) -> Votes;
}

/// The hits include those of the scans to be counted, each of which is confirmed by its own.
pub(crate) struct Tally<'a, T: Voted<D>, const D: usize> {
    hits: &'a Tree<T, D>,
    /// Of a contact that has none of its own.
    noise_std: f64,
    /// The number of scans so far.
    pub(crate) clock: u64,
    /// By id.
    changed: FxHashMap<u64, (&'a T, Votes)>,
}

impl<'a, T: Voted<D>, const D: usize> Tally<'a, T, D> {
    pub(crate) fn new(hits: &'a Tree<T, D>, noise_std: f64, clock: u64) -> Self {
        Self { hits, noise_std, clock, changed: FxHashMap::default() }
    }

    pub(crate) fn votes(&self, hit: &T) -> Votes {
        self.changed.get(&hit.key().id).map_or_else(|| hit.votes(), |changed| changed.1)
    }

    fn votes_mut(&mut self, hit: &'a T) -> &mut Votes {
        &mut self.changed.entry(hit.key().id).or_insert_with(|| (hit, hit.votes())).1
    }

    /// The hits that got any vote, in order of id.
    pub(crate) fn changes(self) -> Vec<(Key<D>, Votes)> {
        let mut changes: Vec<_> =
            self.changed.into_values().map(|(hit, votes)| (hit.key(), votes)).collect();
        changes.sort_unstable_by_key(|(key, _)| key.id);
        changes
    }

    pub(crate) fn count(&mut self, scan: &[Measurement<D>]) {
        let ends = self.votes_of_ends(scan);
        let of_rays = |rays: std::ops::Range<usize>| {
            let mut ballots = Vec::new();
            rays.for_each(|ray| self.follow(&scan[ray], ends[ray], &mut ballots));
            ballots
        };
        let ballots = parallel::by_ranges(scan.len(), RUN, &of_rays).flatten().collect();
        self.cast(ballots);
        if let [probe] = scan {
            self.count_on_patches(probe);
        }
    }

    /// The same votes for a depth frame, in which the rays near a hit are found by looking toward it. `own` are the hits
    /// that its pixels became or joined.
    pub(crate) fn count_frame(&mut self, frame: &PosedFrame<'_>, own: &[Key<D>]) {
        let mut in_range = Vec::new();
        self.hits.covering(
            resized(frame.pose.translation()),
            |_| frame.range,
            |hit| in_range.push(hit),
        );
        let votes = parallel::map(&in_range, |hit| {
            frame.vote(resized(hit.key().point), hit.place(self.noise_std))
        });
        let seen = in_range
            .into_iter()
            .zip(votes)
            .filter_map(|(hit, vote)| Some((hit.key().id, vote?, hit)));
        self.cast(seen.chain(self.confirming(own)).collect());
    }

    pub(crate) fn confirm(&mut self, own: &[Key<D>]) {
        self.cast(self.confirming(own));
    }

    fn confirming(&self, keys: &[Key<D>]) -> Vec<(u64, Vote, &'a T)> {
        keys.iter().filter_map(|&key| Some((key.id, Vote::Confirm, self.hits.get(key)?))).collect()
    }

    /// Of one scan, which has one vote on each hit.
    fn cast(&mut self, mut ballots: Vec<(u64, Vote, &'a T)>) {
        self.clock = self.clock.saturating_add(1);
        let now = self.clock;
        ballots.sort_unstable_by_key(|&(id, vote, _)| (id, vote));
        ballots.dedup_by_key(|&mut (id, ..)| id);
        let mut gone = Vec::new();
        for (_, vote, hit) in ballots {
            let votes = self.votes_mut(hit);
            let stood = votes.stands();
            votes.cast(vote, now);
            gone.extend((stood && votes.is_gone()).then_some(hit));
        }
        self.tell_neighbours(gone);
    }

    /// Of hits that have gone, to those that were last confirmed with them or before. Some of those go in turn.
    fn tell_neighbours(&mut self, mut gone: Vec<&'a T>) {
        while let Some(hit) = gone.pop() {
            let (radius, mut near) =
                (2.0 * CONFIRMATION * hit.place(self.noise_std).noise_std, Vec::new());
            self.hits.covering(hit.key().point, |_| radius, |other| near.push(other));
            let time = self.votes(hit).confirmed_at.saturating_add(1);
            near.retain(|other| self.stood_before(other, time));
            for other in near {
                let votes = self.votes_mut(other);
                votes.has_lost_neighbour = true;
                gone.extend(votes.is_gone().then_some(other));
            }
        }
    }

    /// A ray's end confirms the hits within this distance.
    fn confirming_radius(&self, reading: &Measurement<D>) -> Option<f64> {
        Some(CONFIRMATION * reading.contact?.noise_std.unwrap_or(self.noise_std))
    }

    fn follow(&self, reading: &Measurement<D>, end: Vote, ballots: &mut Vec<(u64, Vote, &'a T)>) {
        let Measurement { ray, .. } = *reading;
        if let Some(radius) = self.confirming_radius(reading) {
            self.hits.covering(ray.end, |_| radius, |hit| ballots.push((hit.key().id, end, hit)));
        }
        let noise_std = reading.contact.and_then(|site| site.noise_std).unwrap_or(self.noise_std);
        self.hits.along(ray, NOISE_BAND * noise_std, |hit| {
            let Key { id, point } = hit.key();
            ballots.extend(hit.place(self.noise_std).is_passed(point, &ray).then_some((
                id,
                Vote::Pass,
                hit,
            )));
        });
    }

    /// What each ray says of the hits where it ends. One that ends well before the two beside it is on something
    /// thin. If no other such end is near, as it would be on a pole, it is a blip.
    fn votes_of_ends(&self, scan: &[Measurement<D>]) -> Vec<Vote> {
        let isolation = |ray: usize| {
            let [before, own, after] = [ray - 1, ray, ray + 1].map(|ray| scan[ray].ray);
            let aside = before.distance(own.end).min(after.distance(own.end));
            let radius = self.confirming_radius(&scan[ray])? + aside / GRAZING;
            (before.length().min(after.length()) > own.length() + radius).then_some((ray, radius))
        };
        let short: Vec<_> = (1..scan.len().saturating_sub(1)).filter_map(isolation).collect();
        let ends = Neighbours::of(&short, |&(ray, _)| scan[ray].ray.end);
        let mut votes = vec![Vote::Confirm; scan.len()];
        for (ray, radius) in short {
            let is_lone = ends.within(scan[ray].ray.end, radius).len() == 1;
            votes[ray] = if is_lone { Vote::Blip } else { Vote::Thin };
        }
        votes
    }

    fn count_on_patches(&mut self, probe: &Measurement<D>) {
        let (now, mut near) = (self.clock, Vec::new());
        self.hits.covering(probe.ray.end, |hull| WIDEST_GAP * hull.reach, |hit| near.push(hit));
        self.hits.along(probe.ray, f64::INFINITY, |hit| near.push(hit));
        near.sort_unstable_by_key(|hit| hit.key().id);
        near.dedup_by_key(|hit| hit.key().id);
        let own: Vec<_> =
            near.iter().copied().filter(|hit| self.votes(hit).confirmed_at == now).collect();
        near.retain(|hit| self.stood_before(hit, now));
        let (mut crossed, mut has_matched) = (Vec::new(), own.len() != 1);
        for hit in near {
            let Some(vote) = hit.place(self.noise_std).patch_vote(probe) else { continue };
            let patch = &mut self.votes_mut(hit).patch;
            if vote == PatchVote::Match {
                let has_moved = patch.loose_since.is_some();
                *patch = patch.matched(now);
                (patch.has_moved, has_matched) = (has_moved, true);
                continue;
            }
            if patch.crossings == 0 {
                patch.crossed_at = now;
            }
            patch.crossings = patch.crossings.saturating_add(1);
            crossed.push(hit);
        }
        if !has_matched && !crossed.is_empty() {
            self.votes_mut(own[0]).patch.is_newcomer = true;
        }
        for hit in crossed {
            let Votes { patch, .. } = self.votes(hit);
            if let Some(since) = patch.loose_since.or_else(|| self.moved_since(hit)) {
                self.take_away(hit, since);
            }
        }
    }

    fn stood_before(&self, hit: &T, time: u64) -> bool {
        let votes = self.votes(hit);
        votes.stands() && votes.confirmed_at < time
    }

    /// The two rings of hits nearest to one that stood before some time, and were not confirmed since.
    fn older_around(&self, hit: &T, time: u64) -> Vec<&'a T> {
        let is_older = |other: &T| other.key() != hit.key() && self.stood_before(other, time);
        let near = self.hits.nearest_that::<{ 2 * RING }>(hit.key().point, is_older);
        near.into_iter().flatten().map(|near| near.item).collect()
    }

    /// If its patch was crossed repeatedly, and so were most of those on a smooth stretch around it, all after
    /// any contact last lay on them: about when that began. Moves past an edge or into a hole cross only one
    /// side of such a stretch, and come mixed with those that land on it.
    fn moved_since(&self, hit: &T) -> Option<u64> {
        let (place, own) = (hit.place(self.noise_std), self.votes(hit).patch);
        if f64::from(own.crossings) < PASSES {
            return None;
        }
        let mut stretch = self.older_around(hit, own.crossed_at);
        stretch.truncate(4 * D);
        stretch.retain(|other| {
            let (Place { point, normal, .. }, patch) =
                (other.place(self.noise_std), self.votes(other).patch);
            f64::from(patch.crossings) >= PASSES - 1.0
                && !patch.is_often_crossed()
                && place.offset(point, normal).is_some_and(|offset| offset.is_on_sheet)
        });
        // The very earliest crossing may be older than the move.
        let crossed_at = |other: &&T| self.votes(other).patch.crossed_at;
        let early = quantile(stretch.iter().map(|other| crossed_at(other) as f64), 0.25) as u64;
        let last_met =
            |other: &&T| self.votes(other).confirmed_at.max(self.votes(other).patch.matched_at);
        stretch.retain(|other| last_met(other) <= early);
        let stood_until = stretch.iter().map(last_met).max()?;
        let since = stretch.iter().map(crossed_at).filter(|&time| time >= stood_until).min()?;
        // The hits of one stroke show nothing of the surface beside them.
        let is_broad = || {
            let plane = Plane::through(stretch.iter().map(|other| other.key().point));
            D == 2 || plane.is_some_and(|plane| plane.breadth() > SLENDER)
        };
        (stretch.len() >= 3 * D && is_broad()).then_some(since)
    }

    /// Things move as a whole. So each older hit whose patch overlaps that of one that moved, and is joined to it,
    /// is loose: it goes with the next move that meets its patch, or went with the last. One that was crossed
    /// loosens others in turn, unless it often was before. One that was matched only gives way to the newer
    /// contact, and one that a whole ring has left goes with that ring.
    fn take_away(&mut self, first: &'a T, since: u64) {
        let mut pending = vec![first];
        while let Some(hit) = pending.pop() {
            let patch = &mut self.votes_mut(hit).patch;
            if std::mem::replace(&mut patch.has_moved, true) || patch.is_often_crossed() {
                continue;
            }
            let (place, mut near) = (hit.place(self.noise_std), self.older_around(hit, since));
            near.retain(|other| {
                // The move is dated by the first crossing of one stretch. Other stretches were met a little sooner.
                let Votes { confirmed_at, patch, .. } = self.votes(other);
                let is_new =
                    patch.is_newcomer && since - confirmed_at < self.clock.saturating_sub(since);
                !is_new
                    && distance(other.key().point, place.point) <= 2.0 * place.patch_radius()
                    && place.is_joined_to(&other.place(self.noise_std))
            });
            for other in near {
                let patch = &mut self.votes_mut(other).patch;
                patch.loose_since = Some(since);
                patch.moved_neighbours = patch.moved_neighbours.saturating_add(1);
                match patch.crossings {
                    0 => {
                        patch.has_moved =
                            patch.matched_at >= since || usize::from(patch.moved_neighbours) >= RING
                    }
                    _ => pending.push(other),
                }
            }
        }
    }
}
