//! Runs of readings that lie together: the strokes, presses and scan lines in a list of points.

use std::ops::Range;

use suffstat_numeric::{quantile, upper_median};

use crate::sample;
use crate::tuning::{LIFTED, MAX_FOOTPRINT, PROBES};
use crate::vector::distance;

/// Divides points, in the order in which they were measured, where the sensor jumped.
///
/// A point continues a run if it lies within a few usual steps of one of its latest, as the start of a gel's
/// next row does. There are no runs if steps are nearly as long as the distances between any two points.
pub fn runs<const D: usize>(points: &[[f64; D]]) -> Vec<Range<usize>> {
    let places = sample(&(1..points.len()).collect::<Vec<_>>(), PROBES);
    // A probe may rest for half of its readings.
    let step =
        quantile(places.iter().map(|&place| distance(points[place - 1], points[place])), 0.7);
    let across = upper_median(
        places.iter().map(|&place| distance(points[place], points[places[places.len() / 2]])),
    );
    if LIFTED * step >= across {
        return Vec::new();
    }
    let mut runs = Vec::<Range<usize>>::new();
    for (place, &point) in points.iter().enumerate() {
        let is_near = |earlier: usize| distance(points[earlier], point) <= LIFTED * step;
        match runs.last_mut() {
            Some(run) if run.clone().rev().take(MAX_FOOTPRINT).any(is_near) => run.end += 1,
            _ => runs.push(place..place + 1),
        }
    }
    runs
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_press_of_a_gel_is_one_run_and_scattered_points_make_none() {
        let taxel = |index: u32| {
            [100.0 * f64::from(index / 64) + f64::from(index % 8), f64::from(index / 8 % 8)]
        };
        let presses: Vec<_> = (0..256).map(taxel).collect();
        assert_eq!(runs(&presses), [0..64, 64..128, 128..192, 192..256]);
        let shuffled: Vec<_> = (0..256).map(|index| taxel(index * 77 % 256)).collect();
        assert!(runs(&shuffled).is_empty());
    }
}
