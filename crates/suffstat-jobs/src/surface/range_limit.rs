//! Beams that met nothing, and were written at the scanner's greatest range.

use std::collections::HashSet;

use suffstat::gpis::{Ray, geometry::are_scanned};

use super::points::{PointInput, vectors};
use crate::{
    message::{Message, Setting, message},
    report::{count, figure},
};

/// As a share of the range: the rounding of coordinates changes a length by less.
const ROUNDING: f64 = 2e-3;
/// Fewer beams of one length may be chance.
const FEWEST: usize = 8;
/// The limit holds this many times the beams of the equal span below it. A far wall that curves around the sensor
/// holds up to 2.4 times, and the end of any other has fewer.
const CROWDED: usize = 10;

/// For each point, whether its beam only reached the limit. It is empty if none did.
///
/// Hits and normals that were given are believed. So is a scan with hardly any shorter beam, as of a round room.
pub(super) fn reached<const D: usize>(
    points: &PointInput,
    origins: &[Option<[f64; D]>],
    notes: &mut Vec<Message>,
) -> Vec<bool> {
    if points.hits.is_some() || points.normals.is_some() {
        return Vec::new();
    }
    let rays = || {
        let ray = |(origin, &end): (&Option<_>, _)| {
            Some(Ray::new((*origin)?, end)).filter(|ray| ray.length().is_finite())
        };
        origins.iter().zip(vectors(&points.coordinates)).map(ray)
    };
    let limit = rays().flatten().map(|ray| ray.length()).fold(0.0, f64::max);
    let beyond = |spans: f64| {
        rays().flatten().filter(|ray| ray.length() > limit * (1.0 - spans * ROUNDING)).count()
    };
    let (at_limit, all) = (beyond(1.0), rays().flatten().count());
    // A sensor that stands still may read its farthest corner again and again.
    let is_arc = || {
        let longest = rays().flatten().filter(|ray| ray.length() > limit * (1.0 - ROUNDING));
        HashSet::<_>::from_iter(longest.map(|ray| ray.end.map(f64::to_bits))).len() >= FEWEST
    };
    let is_limit = is_arc()
        && at_limit >= CROWDED * (beyond(2.0) - at_limit)
        && all - beyond(10.0) >= all / 10
        && are_scanned(&Vec::from_iter(rays().flatten()));
    if !is_limit {
        return Vec::new();
    }
    notes.push(message![
        format!(
            "{} beam(s) end at the greatest range, {}, and were taken to have had no return; to count them as free space or as hits, give ",
            count(at_limit),
            figure(limit)
        ),
        Setting::Reading(suffstat_io::ReadOption::HitColumn)
    ]);
    rays().map(|ray| ray.is_some_and(|ray| ray.length() > limit * (1.0 - ROUNDING))).collect()
}
