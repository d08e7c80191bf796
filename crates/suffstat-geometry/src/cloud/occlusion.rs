//! Whether one sensor could have seen all of a cloud.

use crate::sample::sample;
use crate::tuning::{HIDDEN_SHARE, PROBES, RING};
use crate::vector::{distance, norm, squared_distance, unit};

/// Whether the points form one layer as seen from the origin, with none behind others.
pub fn is_visible_from_origin<const D: usize>(points: &[[f64; D]]) -> bool {
    hidden_share(points) <= HIDDEN_SHARE
}

/// The share of them that lie in line with another sheet.
pub(super) fn hidden_share<const D: usize>(points: &[[f64; D]]) -> f64 {
    // So few points lie much farther apart than a sensor's noise.
    let few = sample(points, 2 * PROBES);
    let seen: Vec<_> = few.into_iter().filter_map(|point| Some((point, unit(point)?))).collect();
    let is_in_line_with_another_sheet = |&&(point, direction): &&([f64; D], [f64; D])| {
        let others = || seen.iter().filter(|other| other.0 != point);
        let aligned = others().min_by_key(|other| squared_distance(other.1, direction).to_bits());
        let step = aligned.map_or(0.0, |aligned| (norm(aligned.0) - norm(point)).abs());
        others().filter(|other| distance(other.0, point) < step).count() >= RING
    };
    seen.iter().filter(is_in_line_with_another_sheet).count() as f64 / seen.len().max(1) as f64
}
