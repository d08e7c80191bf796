//! Choosing touches among the places that a surface's support proposes.

use suffstat_geometry::{
    Foot,
    tuning::SAME_FACE,
    vector::{distance, dot},
};

use super::{
    access::Access,
    approach::{Approach, Planner},
    candidate::Candidate,
};
use crate::surface::{
    field::Proposals,
    posterior::Surface,
    tuning::{BREADTH, SAME_PLACE},
};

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
    /// The variance is an estimate: `std`², less what the earlier touches, and the rays that passed it,
    /// tell. On a live map it starts from the distance to the nearest contact, and overstates what a
    /// smooth surface has to tell.
    pub information: f64,
}

/// The search widens only if the probe cannot reach enough around the loneliest contacts.
pub(crate) fn best_touches<const D: usize>(
    surface: &Surface<D>,
    count: usize,
    access: &Access<D>,
) -> Vec<Touch<D>> {
    if count == 0 {
        return Vec::new();
    }
    let mut breadth = BREADTH + 2 * count;
    loop {
        let Proposals { list, is_complete } = surface.support.proposals(breadth, access.reachable);
        let touches = choose(surface, Candidate::all(surface, &list), count, access);
        if touches.len() == count || is_complete {
            return touches;
        }
        breadth *= 4;
    }
}

/// Greedy and lazy: only the best candidate is held against the rays, and given an approach.
fn choose<const D: usize>(
    surface: &Surface<D>,
    mut candidates: Vec<Candidate<D>>,
    count: usize,
    access: &Access<D>,
) -> Vec<Touch<D>> {
    let noise_variance = surface.parameters().noise_std.powi(2);
    let planner = Planner::new(surface, access, &candidates);
    candidates.retain(|candidate| access.admits(candidate.foot.point, candidate.foot.normal));
    let mut touches = Vec::with_capacity(count);
    while touches.len() < count {
        let variance = |&index: &usize| candidates[index].variance;
        let best = (0..candidates.len()).max_by(|a, b| variance(a).total_cmp(&variance(b)));
        let Some(best) = best.filter(|best| variance(best) > 0.0) else { break };
        if !candidates[best].is_discounted {
            candidates[best].discount_rays(surface);
            continue;
        }
        let chosen = candidates.swap_remove(best);
        let Foot { point, normal, .. } = chosen.foot;
        let is_apart = |other: &Candidate<D>| {
            distance(other.foot.point, point) > SAME_PLACE * chosen.correlation_length
        };
        let Some(Approach { start, direction }) = planner.approach(&chosen) else {
            // Its neighbours are hidden too, but not the other face of a thin wall.
            candidates
                .retain(|other| is_apart(other) || dot(other.foot.normal, normal) < SAME_FACE);
            continue;
        };
        let information = 0.5 * (chosen.variance / noise_variance).ln_1p();
        touches.push(Touch { point, start, approach: direction, std: chosen.std, information });
        candidates.retain(is_apart);
        candidates.iter_mut().for_each(|other| other.condition_on(&chosen, noise_variance));
    }
    touches
}
