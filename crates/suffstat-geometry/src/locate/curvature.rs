//! How a map's normal turns along it. On a ball, a turn of the points moves each to a place whose normal fits again, so
//! normals say nothing of it. Steps that took the map for flat would be sure of that turn.

use super::fit::Matcher;
use crate::Pose;
use crate::symmetric::Symmetric;
use crate::tuning::GRAZING;
use crate::vector::{add_scaled, cross, distance, norm, resized, sub, tangent};

/// The change of the normal for each unit of a point's motion, in the points' own frame, by differences over a `step`.
pub(super) fn curvature<const D: usize>(
    matcher: Matcher<'_, D>,
    pose: &Pose<D>,
    point: [f64; D],
    facing: [f64; D],
    step: f64,
) -> Option<Symmetric<3>> {
    let normal_at = |point| {
        Some(pose.rotate_back(matcher(pose.apply(point), Some(pose.rotate(facing)))?.normal))
    };
    let (own, mut sum) = (normal_at(point)?, Symmetric::ZERO);
    let first = tangent(own)?;
    for along in [first, cross(own, first)].into_iter().take(D - 1) {
        let ahead = sub(normal_at(add_scaled(point, step, along))?, own);
        let behind = sub(own, normal_at(add_scaled(point, -step, along))?);
        // A side that turns much more has passed an edge.
        let change = match distance(ahead, behind) < GRAZING {
            true => add_scaled(ahead, 0.5, sub(behind, ahead)),
            false if norm(ahead) < norm(behind) => ahead,
            false => behind,
        };
        sum.add_product(0.5 / step, resized(change), resized(along));
        sum.add_product(0.5 / step, resized(along), resized(change));
    }
    Some(sum)
}
