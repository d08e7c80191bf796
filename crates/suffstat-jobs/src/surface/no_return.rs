//! Beams that met nothing. A scanner writes them as NaN or infinity, as a range of 0, or at its greatest range.

use std::collections::HashSet;

use suffstat::gpis::{
    Ray,
    geometry::{Bounds, are_scanned},
};
use suffstat_io::ReadOption;

use super::points::{PointInput, vectors};
use crate::{
    message::{Message, Setting, message},
    report::{count, figure},
};

/// As a share of the range: the rounding of coordinates changes a length by less.
const ROUNDING: f64 = 2e-3;
/// Fewer beams of one length may be chance.
const FEWEST: usize = 8;
/// In radians: across a wider fan, the beams to a flat wall differ in length by far more than rounding.
const WIDE_FAN: f64 = 0.3;
/// The limit holds this many times the beams of the equal span below it. A far wall that curves around the sensor
/// holds up to 2.4 times, and the end of any other has fewer.
const CROWDED: usize = 10;
/// Among so many beams, one length that is so many times all the others is a code.
const MANY: usize = 100;
const APART: f64 = 3.0;

pub(super) fn has_returned<const D: usize>(end: [f64; D]) -> bool {
    end.iter().all(|x| x.is_finite())
}

/// For each point, whether its beam had no return. `limit` is the scanner's greatest range, once that has shown.
///
/// Only NaN and infinity count if hits or normals were given, or if the rays are a probe's.
pub(super) fn find<const D: usize>(
    points: &PointInput,
    origins: &[Option<[f64; D]>],
    limit: &mut Option<f64>,
    notes: &mut Vec<Message>,
) -> Vec<bool> {
    let ends = vectors::<D>(&points.coordinates);
    let mut is_lost: Vec<bool> = ends.iter().map(|&end| !has_returned(end)).collect();
    if points.hits.is_some() || points.normals.is_some() {
        return is_lost;
    }
    let ray = |index: usize| {
        Some(Ray::new(origins[index]?, ends[index])).filter(|ray| ray.length().is_finite())
    };
    let beams: Vec<_> = (0..ends.len()).filter_map(ray).filter(|ray| ray.length() > 0.0).collect();
    if !are_scanned(&beams) {
        return is_lost;
    }
    let mut mark = |is_code: &dyn Fn(usize, Ray<D>) -> bool| {
        let marked =
            (0..ends.len()).filter(|&index| ray(index).is_some_and(|ray| is_code(index, ray)));
        marked.map(|index| is_lost[index] = true).count()
    };
    // A point that is its own origin, and no other's, is a contact without a ray.
    let is_in_scan = |index: usize| {
        [index.wrapping_sub(1), index + 1]
            .iter()
            .any(|&next| origins.get(next) == Some(&origins[index]))
    };
    if let empty @ 1.. = mark(&|index, ray| ray.length() == 0.0 && is_in_scan(index)) {
        notes.push(message![format!(
            "{} beam(s) have a range of 0, and were taken to have had no return",
            count(empty)
        )]);
    }
    let is_new = limit.is_none();
    *limit = limit.or_else(|| shared_limit(&beams));
    let Some(range) = limit.or_else(|| lone_limit(&beams)) else { return is_lost };
    let reached = mark(&|_, ray| (ray.length() / range - 1.0).abs() < ROUNDING);
    notes.extend(is_new.then(|| message![
        format!("{} beam(s) end at the greatest range, {}, and were taken to have had no return; if they are real hits, say so with ", count(reached), figure(range)),
        Setting::Reading(ReadOption::HitColumn)
    ]));
    is_lost
}

fn longest<const D: usize>(beams: &[Ray<D>]) -> f64 {
    beams.iter().map(Ray::length).fold(0.0, f64::max)
}

/// The greatest length, if a wide fan of beams shares it. A scan with hardly any shorter beam is of a round room.
fn shared_limit<const D: usize>(beams: &[Ray<D>]) -> Option<f64> {
    let limit = longest(beams);
    let beyond = |spans: f64| {
        beams.iter().filter(move |ray| ray.length() > limit * (1.0 - spans * ROUNDING))
    };
    let at_limit = beyond(1.0).count();
    let fan = Bounds::around(beyond(1.0).filter_map(|ray| Some(ray.line()?.direction)))?.diagonal();
    // A sensor that stands still reads its farthest corners again and again.
    let distinct = HashSet::<_>::from_iter(beyond(1.0).map(|ray| ray.end.map(f64::to_bits))).len();
    let is_limit = distinct >= FEWEST
        && fan > WIDE_FAN
        && at_limit >= CROWDED * (beyond(2.0).count() - at_limit)
        && beams.len() - beyond(10.0).count() >= beams.len() / 10;
    is_limit.then_some(limit)
}

/// The greatest length, if most beams are far shorter and none lies between. It is too doubtful to be remembered.
fn lone_limit<const D: usize>(beams: &[Ray<D>]) -> Option<f64> {
    let limit = longest(beams);
    let shorter =
        || beams.iter().map(Ray::length).filter(|&length| length <= limit * (1.0 - ROUNDING));
    let is_apart = shorter().all(|length| APART * length < limit);
    (is_apart && shorter().count() >= MANY.max(beams.len() / 2)).then_some(limit)
}
