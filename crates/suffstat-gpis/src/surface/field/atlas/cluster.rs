//! Contacts too close for their noise to tell apart, which the charts see as one site.

use std::mem::discriminant;

use suffstat_geometry::{
    Foot,
    tuning::SAME_FACE,
    vector::{add_scaled, dot, sub, unit},
};

use crate::surface::{
    evidence::Votes,
    process::{Normal, Site},
    tuning::{MAX_WEIGHT, REFIT_SHIFT},
};

#[derive(Clone, Copy, Debug)]
pub(crate) struct Cluster<const D: usize> {
    /// The mean as the charts have it. An estimated normal here only tells the outer side.
    pub(crate) site: Site<D>,
    /// The mean of all its contacts, while that differs too little to be worth fitting the charts again.
    pub(super) pending: Option<Site<D>>,
    /// No contact of it is further from the first.
    pub(super) spread: f64,
    /// No contact has told the outer side, so it is a guess.
    pub(super) is_bare: bool,
    /// The batch of its first contact, or 0 if the map was still sparse.
    pub(crate) born: u64,
    pub(crate) votes: Votes,
}

impl<const D: usize> Cluster<D> {
    /// `outward` is asked for a guess if the site has no normal.
    pub(crate) fn new(mut site: Site<D>, now: u64, outward: impl FnOnce() -> Normal<D>) -> Self {
        let is_bare = site.normal == Normal::Unknown;
        if is_bare {
            site.normal = outward();
        }
        Self { site, pending: None, spread: 0.0, is_bare, born: now, votes: Votes::default() }
    }

    /// Whether a nearby contact is on the same face. Rays meet one face from a whole half space.
    pub(super) fn faces_like(&self, site: &Site<D>) -> bool {
        match (self.site.normal, site.normal) {
            (Normal::Measured(own), Normal::Measured(new)) => dot(own, new) > SAME_FACE,
            (own, new) => {
                let cosine = own.direction().zip(new.direction()).map(|(own, new)| dot(own, new));
                self.is_bare || cosine.is_none_or(|cosine| cosine > -0.5)
            }
        }
    }

    /// Returns whether the charts' site has changed. Only where a chart has a `foot` can a change wait.
    pub(super) fn average_in(
        &mut self,
        new: &Site<D>,
        noise_std: f64,
        foot: Option<Foot<D>>,
    ) -> bool {
        let old = self.pending.unwrap_or(self.site);
        let precision = |site: &Site<D>| site.weight / site.noise_std.unwrap_or(noise_std).powi(2);
        let (total, count) = (precision(&old) + precision(new), old.weight + new.weight);
        let mean = |old, new| unit(add_scaled(old, count.recip(), sub(new, old))).unwrap_or(old);
        let mean = Site {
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
        let can_wait = foot.is_some_and(|foot| {
            foot.height(mean.point).abs() <= REFIT_SHIFT * mean.noise_std.unwrap_or(noise_std)
        }) && mean.weight < 2.0 * self.site.weight
            && discriminant(&mean.normal) == discriminant(&self.site.normal)
            && !self.is_bare;
        (self.site, self.pending) = if can_wait { (self.site, Some(mean)) } else { (mean, None) };
        self.is_bare &= new.normal == Normal::Unknown;
        !can_wait
    }
}
