//! Where to touch next.

mod access;
mod approach;
mod candidate;
mod charted;
#[cfg(test)]
mod tests;

pub use self::access::Access;
use self::{approach::Planner, candidate::Candidate};
use super::Surface;
use crate::{
    Error,
    vector::{dot, squared_distance},
};

/// A ray within this share of a place's reach has tried it.
const TRIED: f64 = 0.25;
/// A ray that ended this many deviations of a contact behind the surface went through it.
const OVERSHOOT: f64 = 3.0;
/// A live map is first searched around so many contacts.
const BREADTH: usize = 64;
/// No two touches are closer than this share of the earlier one's reach, however noisy contacts are.
const CLEARANCE: f64 = 0.5;

/// A place on the surface that is worth touching.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Touch<const D: usize> {
    /// Where the contact is expected.
    pub point: [f64; D],
    /// Where to begin. The straight way from here to `point` is believed to be free, or is unseen.
    pub start: [f64; D],
    /// The unit direction in which to travel: against the outward normal, or as nearly so as is clear.
    pub approach: [f64; D],
    /// The field's standard deviation there, in its own units, before any of the touches is made.
    pub std: f64,
    /// What the contact's position is expected to tell, in nats: ½ ln(1 + variance / noise²).
    ///
    /// The variance is an estimate: `std`², scaled by how hard the samples nearby were to predict, less
    /// what the earlier touches, and the rays that passed it, tell. On a live map it starts from the
    /// distance to the nearest contact, and overstates what a smooth surface has to tell.
    pub information: f64,
}

impl<const D: usize> Surface<D> {
    /// The most touches that may be asked for at once.
    pub const MAX_SUGGESTIONS: usize = 256;

    /// [`suggest_for`](Self::suggest_for) a probe that can go anywhere.
    ///
    /// # Errors
    /// A count above [`MAX_SUGGESTIONS`](Self::MAX_SUGGESTIONS).
    pub fn suggest(&self, count: usize) -> Result<Vec<Touch<D>>, Error> {
        self.suggest_for(count, &Access::default())
    }

    /// The `count` points of the surface whose touch is expected to tell most, the best first.
    ///
    /// Each discounts those near it, by conditioning a local Gaussian model of the field's error on it,
    /// so they lie apart. A ray that missed, or went through the surface, discounts the places near its
    /// path. There are fewer if the probe can reach no more.
    ///
    /// An approach is a straight line that meets no believed solid, all the way from outside. Where most
    /// of the surface has no such line, as in a room, it starts halfway to the solid behind it.
    ///
    /// On an [exact](Self::is_exact) surface, a place counts for more where the samples near it are
    /// predicted badly by the others, so ridges and dents get more touches than plains. A patched one goes
    /// by the field's std alone, and a live map by the distance from its contacts.
    ///
    /// State the [noise](super::SurfaceBuilder::noise_std) if it is known: contacts that all lie apart
    /// say little about it, and its estimate can then be far too small.
    ///
    /// # Errors
    /// A count above [`MAX_SUGGESTIONS`](Self::MAX_SUGGESTIONS), an up direction of no length, or an
    /// empty box.
    #[inline(never)]
    pub fn suggest_for(&self, count: usize, access: &Access<D>) -> Result<Vec<Touch<D>>, Error> {
        if count > Self::MAX_SUGGESTIONS {
            return Err(Error::BadParameter {
                name: "the number of suggestions",
                range: "at most 256",
                value: count as f64,
            });
        }
        let access = access.checked()?;
        if count == 0 {
            return Ok(Vec::new());
        }
        let Some(atlas) = self.engine.atlas() else {
            return Ok(self.choose(self.traced_candidates()?, count, &access));
        };
        // The search widens only if the probe cannot reach enough around the loneliest contacts.
        let mut breadth = BREADTH + 2 * count;
        loop {
            let touches =
                self.choose(self.charted_candidates(atlas, breadth, &access), count, &access);
            if touches.len() == count || breadth >= atlas.cluster_count() {
                return Ok(touches);
            }
            breadth *= 4;
        }
    }

    /// Greedy and lazy: only the best candidate is held against the rays, and given an approach.
    fn choose(
        &self,
        mut candidates: Vec<Candidate<D>>,
        count: usize,
        access: &Access<D>,
    ) -> Vec<Touch<D>> {
        let noise_variance = self.parameters().noise_std.powi(2);
        let planner = Planner::new(self, access, &candidates);
        candidates.retain(|candidate| access.admits(candidate.point, candidate.normal));
        let mut touches = Vec::with_capacity(count);
        while touches.len() < count {
            let variance = |&index: &usize| candidates[index].variance;
            let best = (0..candidates.len()).max_by(|a, b| variance(a).total_cmp(&variance(b)));
            let Some(best) = best.filter(|best| variance(best) > 0.0) else { break };
            if !candidates[best].is_discounted {
                let factor = self.left_by_rays(&candidates[best]);
                candidates[best].discount(factor);
                continue;
            }
            let chosen = candidates.swap_remove(best);
            let clearance = (CLEARANCE * chosen.reach).powi(2);
            let is_apart =
                |other: &Candidate<D>| squared_distance(other.point, chosen.point) > clearance;
            let Some(approach) = planner.approach(&chosen) else {
                // Its neighbours are hidden too, but not the other face of a thin wall.
                candidates
                    .retain(|other| is_apart(other) || dot(other.normal, chosen.normal) < 0.5);
                continue;
            };
            touches.push(Touch {
                point: chosen.point,
                start: approach.start,
                approach: approach.direction,
                std: chosen.std,
                information: 0.5 * (chosen.variance / noise_variance).ln_1p(),
            });
            candidates.retain(is_apart);
            candidates.iter_mut().for_each(|other| other.condition_on(&chosen, noise_variance));
        }
        touches
    }

    /// The share of a candidate's error that is left by the nearest ray that found nothing there.
    fn left_by_rays(&self, candidate: &Candidate<D>) -> f64 {
        let depth = OVERSHOOT * candidate.std.hypot(self.parameters().noise_std) / candidate.slope;
        let recent = || self.engine.atlas().into_iter().flat_map(|atlas| atlas.recent_trials());
        let of_kind = |has_hit| {
            recent().filter(move |one| one.contact_noise.is_some() == has_hit).map(|one| &one.ray)
        };
        let hits = self.free_space.hits.iter().chain(of_kind(true));
        let hits = hits.filter_map(|ray| candidate.pierced_at(ray, depth));
        let misses = self.free_space.misses.iter().chain(of_kind(false));
        let misses = misses.map(|ray| ray.distance(candidate.point));
        let gap = hits.chain(misses).fold(f64::INFINITY, f64::min) / candidate.reach;
        if gap < TRIED { 0.0 } else { gap.min(1.0) }
    }
}
