//! Contacts too close for their noise to tell apart, which the charts see as one site.

use crate::{
    surface::site::{Normal, Site},
    vector::{add_scaled, dot, sub, unit},
};

/// A cluster counts as no more contacts than this. So it follows a slow drift, and a sensor's bias,
/// which repetition does not average away, stays within the std.
const MAX_WEIGHT: f64 = 25.0;
/// The strikes that a new cluster takes to be forgotten, and the most that repeated contacts earn.
pub(super) const CREDITS: [u8; 2] = [2, 4];

/// A contact that can be taken out on its own.
#[derive(Clone, Copy, Debug)]
pub(super) struct Member<const D: usize> {
    pub(super) id: u64,
    pub(super) site: Site<D>,
}

/// How far a cluster is still believed. Times count batches.
#[derive(Clone, Copy, Debug, serde::Serialize, serde::Deserialize)]
pub(super) struct Standing {
    pub(super) last_touched: u64,
    pub(super) credit: u8,
    /// When it, or surface beside it, was first contradicted.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) doubted_since: Option<u64>,
    /// Surface beside it has gone, so less evidence tells that it has too.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(super) is_suspect: bool,
    /// The clusters next to it that have been forgotten since it was touched.
    pub(super) lost: u8,
}

impl Standing {
    fn touched(now: u64, credit: u8) -> Self {
        Self { last_touched: now, credit, doubted_since: None, is_suspect: false, lost: 0 }
    }
}

#[derive(Clone, Debug)]
pub(super) struct Cluster<const D: usize> {
    /// The running mean. An estimated normal here only tells the outer side.
    pub(super) site: Site<D>,
    /// No contact has told the outer side, so it is a guess.
    pub(super) is_bare: bool,
    /// Empty in a map that does not keep each contact.
    pub(super) members: Vec<Member<D>>,
    /// The batch of its first contact, or 0 if the map was still sparse.
    pub(super) born: u64,
    pub(super) standing: Standing,
}

impl<const D: usize> Cluster<D> {
    /// `outward` is asked for a guess if the site has no normal.
    pub(super) fn new(mut site: Site<D>, now: u64, outward: impl FnOnce() -> Normal<D>) -> Self {
        let is_bare = site.normal == Normal::Unknown;
        if is_bare {
            site.normal = outward();
        }
        Self {
            site,
            is_bare,
            members: Vec::new(),
            born: now,
            standing: Standing::touched(now, CREDITS[0]),
        }
    }

    /// Whether a nearby contact is on the same face. Rays meet one face from a whole half space.
    pub(super) fn faces_like(&self, site: &Site<D>) -> bool {
        match (self.site.normal, site.normal) {
            (Normal::Measured(own), Normal::Measured(new)) => dot(own, new) > 0.5,
            (own, new) => {
                let cosine = own.direction().zip(new.direction()).map(|(own, new)| dot(own, new));
                self.is_bare || cosine.is_none_or(|cosine| cosine > -0.5)
            }
        }
    }

    pub(super) fn touch(&mut self, site: &Site<D>, now: u64, noise_std: f64) {
        self.average_in(site, noise_std);
        let gain = u8::from(self.standing.last_touched < now);
        self.standing =
            Standing::touched(now, self.standing.credit.saturating_add(gain).min(CREDITS[1]));
    }

    fn average_in(&mut self, new: &Site<D>, noise_std: f64) {
        let old = self.site;
        let precision = |site: &Site<D>| site.weight / site.noise_std.unwrap_or(noise_std).powi(2);
        let (total, count) = (precision(&old) + precision(new), old.weight + new.weight);
        let mean = |old, new| unit(add_scaled(old, count.recip(), sub(new, old))).unwrap_or(old);
        self.site = Site {
            point: add_scaled(old.point, precision(new) / total, sub(new.point, old.point)),
            normal: match (old.normal, new.normal) {
                (_, Normal::Unknown) | (Normal::Measured(_), Normal::Estimated(_)) => old.normal,
                (Normal::Measured(old), Normal::Measured(new)) => Normal::Measured(mean(old, new)),
                (Normal::Estimated(old), Normal::Estimated(new)) if !self.is_bare => {
                    Normal::Estimated(mean(old, new))
                }
                _ => new.normal,
            },
            noise_std: old.noise_std.or(new.noise_std).map(|_| (count / total).sqrt()),
            weight: count.min(MAX_WEIGHT),
            ..old
        };
        self.is_bare &= new.normal == Normal::Unknown;
    }

    /// The cluster of the other members, if there are any.
    pub(super) fn without(&self, id: u64, noise_std: f64) -> Option<Self> {
        let members: Vec<_> = self.members.iter().filter(|one| one.id != id).copied().collect();
        let side = self.site.normal.direction().map_or(Normal::Unknown, Normal::Estimated);
        let mut rest = Self::new(members.first()?.site, self.born, || side);
        members[1..].iter().for_each(|member| rest.average_in(&member.site, noise_std));
        Some(Self { members, standing: self.standing, ..rest })
    }
}
