//! How likely a point's height and normal are, at some pose.
//!
//! A point is on the map or it is not. If it is, its height follows Student's law, and so mostly does its normal's tilt.
//! If not, its height is anything up to the points' own radius.

use std::f64::consts::TAU;

use super::{points::Probe, target::Match};
use crate::Pose;
use crate::pose::{Twist, leverage, twist};
use crate::symmetric::Symmetric;
use crate::tuning::{GRAZING, NOISE_BAND, OFF_MAP, TAILS, WIDEST_SCATTER, WRONG_NORMAL};
use crate::vector::{add_scaled, cross, dot, resized, squared_distance};

/// That law's density at 0,
const PEAK: f64 = 0.375;
/// and the square of the scale that it finds in normal errors of variance 1.
const SQUARED_SCALE: f64 = 0.69;

/// What is estimated of the errors, beside the pose.
#[derive(Clone, Copy, Debug)]
pub(super) struct Scatter {
    /// The variance of the heights beyond what is known.
    pub(super) excess: f64,
    /// The squared scale of each component of a normal's error.
    pub(super) tilt: f64,
}

/// A point's residuals, and how a small motion changes them.
#[derive(Clone, Copy)]
pub(super) struct Residual {
    pub(super) height: f64,
    /// With turns as lengths.
    pub(super) row: Twist,
    /// The probe's.
    variance: f64,
    pub(super) doubt: f64,
    pub(super) normals: Option<Normals>,
    /// The surface faces away from the sensor.
    is_hidden: bool,
}

/// Both in the points' frame.
#[derive(Clone, Copy)]
pub(super) struct Normals {
    pub(super) measured: [f64; 3],
    pub(super) of_map: [f64; 3],
    /// How a small motion changes each component of the map's. All are zero if the normal has no say in the pose.
    pub(super) rows: [Twist; 3],
}

/// What a residual counts for.
#[derive(Clone, Copy, Default)]
pub(super) struct Weights {
    /// Of the residual, as a density.
    pub(super) likelihood: f64,
    /// The chance that its point is on the map.
    pub(super) on_map: f64,
    /// Of its height.
    pub(super) variance: f64,
    /// That of its height in a step of reweighted least squares.
    pub(super) height: f64,
    /// The chance that its normal is the map's too,
    pub(super) on_face: f64,
    /// and that normal's weight in a step.
    pub(super) normal: f64,
}

impl Residual {
    pub(super) fn new<const D: usize>(
        probe: &Probe<D>,
        pose: &Pose<D>,
        found: Match<D>,
        radius: f64,
    ) -> Self {
        let (measured, normal) = (probe.measured, pose.rotate_back(found.normal));
        let arm: [f64; 3] = resized(measured.point.map(|x| x / radius));
        let row = |k: usize, curvature: &Symmetric<3>| {
            let turn = cross(std::array::from_fn(|i| f64::from(i == k) / radius), resized(normal));
            add_scaled(leverage(arm, curvature.0[k]), 1.0, twist([0.0; 3], turn))
        };
        let rows = || {
            probe.curvature.map_or([[0.0; 6]; 3], |curvature| [0, 1, 2].map(|k| row(k, &curvature)))
        };
        Self {
            height: found.height,
            row: leverage(measured.point.map(|x| x / radius), pose.rotate_back(found.gradient)),
            variance: probe.variance,
            doubt: found.doubt,
            normals: (measured.normal).map(|own| Normals {
                measured: resized(own),
                of_map: resized(normal),
                rows: rows(),
            }),
            is_hidden: measured.to_sensor.is_some_and(|way| dot(way, normal) < -GRAZING),
        }
    }

    /// To first order.
    pub(super) fn advance(&mut self, step: Twist) {
        self.height += dot(self.row, step);
        if let Some(Normals { of_map, rows, .. }) = &mut self.normals {
            *of_map = add_scaled(*of_map, 1.0, rows.map(|row| dot(row, step)));
        }
    }

    /// Whether the map knows the surface there about as well as elsewhere.
    pub(super) fn is_charted(&self, scatter: Scatter) -> bool {
        self.doubt.powi(2) <= NOISE_BAND * (self.variance + scatter.excess)
    }

    #[inline]
    pub(super) fn weights<const D: usize>(&self, scatter: Scatter, radius: f64) -> Weights {
        let variance = self.variance + scatter.excess + self.doubt.powi(2);
        let scale = SQUARED_SCALE * variance;
        let tail = (1.0 + self.height.powi(2) / (TAILS * scale)).recip();
        let side = if self.is_hidden { WRONG_NORMAL } else { 1.0 };
        let (right, pull) =
            self.normals.map_or((0.0, 0.0), |Normals { measured, of_map, .. }| {
                let tail =
                    (1.0 + squared_distance(measured, of_map) / (TAILS * scatter.tilt)).recip();
                // Over the density of a direction that is drawn at random.
                let density = match D {
                    2 => TAU * PEAK * tail * tail * (tail / scatter.tilt).sqrt(),
                    _ => 2.0 * tail.powi(3) / scatter.tilt,
                };
                (
                    (1.0 - WRONG_NORMAL) * density,
                    tail * (1.0 + (D - 1) as f64 / TAILS) / scatter.tilt,
                )
            });
        let facing = if self.normals.is_some() { right + WRONG_NORMAL } else { side };
        let on = (1.0 - OFF_MAP) * PEAK * tail * tail * (tail / scale).sqrt() * facing;
        let likelihood = on + off_map(self.variance + scatter.excess, radius);
        let (on_map, on_face) = (on / likelihood, on / likelihood * right / facing);
        let height = on_map * tail * (1.0 + TAILS.recip()) / scale;
        Weights { likelihood, on_map, variance, height, on_face, normal: on_face * pull }
    }
}

/// The density of a point that is not on the map. It is always much wider than that of one that is.
#[inline]
pub(super) fn off_map(variance: f64, radius: f64) -> f64 {
    OFF_MAP / radius.max(variance.sqrt() / WIDEST_SCATTER)
}
