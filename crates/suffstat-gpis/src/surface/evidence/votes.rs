//! What has been said for and against one hit. Times count scans.

use serde::{Deserialize, Serialize};

use crate::surface::tuning::{OFTEN_CROSSED, PASSES, REMEMBERED_SCANS};

/// What one scan says of a hit's own place. If its rays differ, the first of these counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Vote {
    /// A ray ended there.
    Confirm,
    /// One did, and those beside it went on: it is on something thinner than their spacing.
    Thin,
    /// One did, far from all other ends of its scan, as a false return does.
    Blip,
    /// A ray went through it, and on.
    Pass,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Votes {
    confirmations: u16,
    /// The passes that a confirmation followed.
    survived: u16,
    /// Those since the last confirmation.
    passes: u16,
    pub(super) confirmed_at: u64,
    /// Since then, rays have been rid of a hit right beside it.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub(super) has_lost_neighbour: bool,
    pub(super) patch: PatchVotes,
}

/// What a probe's moves have said of a hit's patch.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct PatchVotes {
    /// The contacts that lay on it,
    matches: u8,
    /// and those of them that followed a crossing.
    survived: u8,
    /// The hit's own move crossed older patches, and matched none.
    pub(super) is_newcomer: bool,
    /// When a contact last lay on it.
    pub(super) matched_at: u64,
    /// The moves since then that went through it, or ended above or below it.
    pub(super) crossings: u8,
    /// When the first of those came.
    pub(super) crossed_at: u64,
    /// When the surface beside it moved, if it has.
    pub(super) loose_since: Option<u64>,
    pub(super) moved_neighbours: u8,
    /// No stored hit has, as it goes at once.
    #[serde(skip)]
    pub(super) has_moved: bool,
}

impl PatchVotes {
    /// After one more contact has lain on the patch.
    pub(super) fn matched(self, now: u64) -> Self {
        let halving = u8::from(u16::from(self.matches) >= REMEMBERED_SCANS);
        Self {
            matches: (self.matches >> halving) + 1,
            survived: (self.survived >> halving).saturating_add(u8::from(self.crossings > 0)),
            matched_at: now,
            is_newcomer: self.is_newcomer,
            ..Self::default()
        }
    }

    /// Whether moves often cross it though it stays, as they do beside a step or a hole.
    pub(super) fn is_often_crossed(&self) -> bool {
        f64::from(self.survived) > OFTEN_CROSSED * f64::from(self.matches)
    }
}

impl Votes {
    /// Of a hit that is known only to have been confirmed so often.
    pub(crate) fn confirmed(times: u16) -> Self {
        Self { confirmations: times, ..Self::default() }
    }

    pub(super) fn cast(&mut self, vote: Vote, now: u64) {
        let Self { confirmations, survived, passes, .. } = *self;
        // A thing that one beam found, others will miss.
        let misses = if vote == Vote::Confirm { passes } else { passes.max(PASSES as u16) };
        let (confirmations, survived, passes) = match vote {
            Vote::Pass => return self.passes = passes.saturating_add(1),
            // Until it is met again, a blip answers to the passes before it too.
            Vote::Blip if confirmations == 0 => (1, 0, passes),
            _ if !self.stands() => (1, 0, 0),
            _ if confirmations >= REMEMBERED_SCANS => {
                (confirmations / 2, survived.midpoint(misses), 0)
            }
            _ => (confirmations + 1, survived.saturating_add(misses), 0),
        };
        let patch = if self.stands() { self.patch.matched(now) } else { PatchVotes::default() };
        *self = Self {
            confirmations,
            survived,
            passes,
            confirmed_at: now,
            has_lost_neighbour: false,
            patch,
        };
    }

    /// Whether it has been hit, and has not gone since.
    pub(super) fn stands(&self) -> bool {
        self.confirmations > 0 && !self.is_gone()
    }

    pub(crate) fn is_gone(&self) -> bool {
        self.patch.has_moved
            || self.confirmations > 0 && f64::from(self.passes) >= self.passes_needed()
    }

    /// A run that chance would seldom give. Chance runs lengthen with the logarithm of the number of tries,
    /// and in proportion to the passes for each confirmation, of which a thin thing has many. Where a
    /// neighbour has gone, its passes make up most of the run.
    fn passes_needed(&self) -> f64 {
        let [confirmations, survived] = [self.confirmations, self.survived].map(f64::from);
        let alone = (PASSES + confirmations.log2()) * (1.0 + survived / confirmations);
        if self.has_lost_neighbour { alone / PASSES } else { alone }
    }
}
