//! The points that are to be located.

use std::array::from_fn;

use suffstat_numeric::{median_split, upper_median};

use crate::symmetric::Symmetric;
use crate::tuning::{LEAST_NOISE, REGIONS};
use crate::vector::{distance, sub};

/// A point of a surface, as a sensor gave it. Directions are of unit length.
#[derive(Clone, Copy, Debug)]
pub struct Measured<const D: usize> {
    /// Where it lies.
    pub point: [f64; D],
    /// The outward normal, if that was measured.
    pub normal: Option<[f64; D]>,
    /// The way to where its ray began.
    pub to_sensor: Option<[f64; D]>,
    /// Along the normal.
    pub noise_std: Option<f64>,
}

impl<const D: usize> Measured<D> {
    /// A direction that is on the outer side.
    pub(crate) fn facing(&self) -> Option<[f64; D]> {
        self.normal.or(self.to_sensor)
    }
}

#[derive(Clone, Copy)]
pub(super) struct Probe<const D: usize> {
    /// From the middle of them all.
    pub(super) measured: Measured<D>,
    /// Of its height, as far as that is known beforehand: its noise's, and then also the map's.
    pub(super) variance: f64,
    /// The points of one region share errors, the map's and the sensor's.
    pub(super) region: usize,
    /// The map's where it lies, or zero until that is known. With none, its normal only tells whether it is on the map.
    pub(super) curvature: Option<Symmetric<3>>,
}

/// Points about their middle, where shifts and turns are least entangled.
pub(super) struct Points<const D: usize> {
    pub(super) probes: Vec<Probe<D>>,
    pub(super) middle: [f64; D],
    /// Their median distance from it. A turn counts as the length that it moves a point so far out.
    pub(super) radius: f64,
}

impl<const D: usize> Points<D> {
    /// They are distinct. `noise_std` is that of those without their own.
    pub(super) fn new(all: &[Measured<D>], noise_std: f64) -> Self {
        let middle = from_fn(|axis| upper_median(all.iter().map(|one| one.point[axis])));
        let radius = upper_median(all.iter().map(|one| distance(one.point, middle)));
        let probe = |one: &Measured<D>| Probe {
            measured: Measured { point: sub(one.point, middle), ..*one },
            variance: one.noise_std.unwrap_or(noise_std).max(LEAST_NOISE * radius).powi(2),
            region: 0,
            curvature: Some(Symmetric::ZERO),
        };
        let mut probes: Vec<_> = all.iter().map(probe).collect();
        divide(&mut probes, 0..REGIONS);
        Self { probes, middle, radius }
    }
}

/// Sorts the probes into compact regions with these numbers.
fn divide<const D: usize>(probes: &mut [Probe<D>], numbers: std::ops::Range<usize>) {
    if numbers.len() == 1 || probes.len() < 2 {
        return probes.iter_mut().for_each(|probe| probe.region = numbers.start);
    }
    median_split(probes, D, |probe, axis| probe.measured.point[axis]);
    let ((low, high), half) =
        (probes.split_at_mut(probes.len() / 2), numbers.start.midpoint(numbers.end));
    divide(low, numbers.start..half);
    divide(high, half..numbers.end);
}
