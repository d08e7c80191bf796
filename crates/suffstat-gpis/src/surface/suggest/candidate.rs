//! The places among which a touch is chosen, and a local Gaussian model of the field's error there.

use std::{any::Any, array::from_fn};

use suffstat_info::Observer;
use suffstat_numeric::parallel;

use crate::{
    Error, Ray, Surface, SurfaceParameters,
    radial::{Radial, THIN_PLATE_REACH},
    surface::{calibration::Calibration, prior::radial, resolution::Resolution},
    vector::{add_scaled, dot, norm, squared_distance, sub, unit},
};

/// Newton's steps from a rough place to the surface.
const PROJECTIONS: usize = 3;

/// A point of the surface.
pub(super) struct Candidate<const D: usize> {
    pub(super) point: [f64; D],
    pub(super) normal: [f64; D],
    /// The length of the field's gradient.
    pub(super) slope: f64,
    pub(super) std: f64,
    /// The error expected there: `std`, scaled by the local misfit.
    pub(super) error: f64,
    /// The distance over which the field's error there is correlated.
    pub(super) reach: f64,
    /// What the chosen touches leave of `error`².
    pub(super) variance: f64,
    /// Its row of the Cholesky factor: an entry for each chosen touch.
    pub(super) loadings: Vec<f64>,
    /// The rays that passed it have been allowed for.
    pub(super) is_discounted: bool,
}

impl<const D: usize> Candidate<D> {
    /// A Gaussian kernel whose width varies from place to place. It is the overlap of two Gaussian
    /// bumps, and so positive definite.
    fn covariance(&self, other: &Self) -> f64 {
        let spread = self.reach.powi(2) + other.reach.powi(2);
        let overlap = (2.0 * self.reach * other.reach / spread).sqrt().powi(D as i32);
        let correlation = overlap * (-squared_distance(self.point, other.point) / spread).exp();
        self.error * other.error * correlation
    }

    pub(super) fn condition_on(&mut self, touched: &Self, noise_variance: f64) {
        let known: f64 = self.loadings.iter().zip(&touched.loadings).map(|(a, b)| a * b).sum();
        let loading =
            (self.covariance(touched) - known) / (touched.variance + noise_variance).sqrt();
        self.variance -= loading * loading;
        self.loadings.push(loading);
    }

    /// Scales the error that is expected there.
    pub(super) fn discount(&mut self, factor: f64) {
        self.error *= factor;
        self.variance *= factor * factor;
        self.loadings.iter_mut().for_each(|loading| *loading *= factor);
        self.is_discounted = true;
    }

    /// How far off a ray went through its tangent plane, if it went on by more than `depth`.
    pub(super) fn pierced_at(&self, ray: &Ray<D>, depth: f64) -> Option<f64> {
        let [from, to] = [ray.origin, ray.end].map(|end| dot(sub(end, self.point), self.normal));
        (from > 0.0 && to < -depth).then(|| {
            let crossing = add_scaled(ray.origin, from / (from - to), sub(ray.end, ray.origin));
            norm(sub(crossing, self.point))
        })
    }
}

/// The distance from one exact contact, with its normal, at which the prior's std has grown to `std`.
fn reach(radial: Radial, parameters: &SurfaceParameters, std: f64) -> f64 {
    let explained = |distance: f64| {
        let terms = radial.terms(distance * distance);
        terms.value.powi(2) + (terms.slope * distance).powi(2) / radial.terms(0.0).slope
    };
    let target = 1.0 - (std / parameters.signal_std).powi(2);
    // Every kernel is a covariance this far, in length scales.
    let (mut near, mut far) = (0.0, THIN_PLATE_REACH.recip());
    for _ in 0..24 {
        let middle = 0.5 * (near + far);
        if explained(middle) > target { near = middle } else { far = middle }
    }
    far * parameters.length_scale
}

impl<const D: usize> Surface<D> {
    /// The point of the surface near a rough place, unless the field is flat there. No step toward it
    /// is longer than `reach`.
    pub(super) fn candidate(
        &self,
        mut point: [f64; D],
        std: f64,
        reach: f64,
    ) -> Option<Candidate<D>> {
        let mut jet = self.jet(point);
        for _ in 0..PROJECTIONS {
            let height = (jet.value / norm(jet.gradient)).max(-reach).min(reach);
            let next = add_scaled(point, -height, unit(jet.gradient)?);
            if height.abs() < 1e-4 * reach || self.check(next, 0).is_err() {
                break;
            }
            let there = self.jet(next);
            if there.value.abs() >= jet.value.abs() {
                break;
            }
            (point, jet) = (next, there);
        }
        Some(Candidate {
            point,
            normal: unit(jet.gradient)?,
            slope: norm(jet.gradient),
            std,
            error: std,
            reach,
            variance: std * std,
            loadings: Vec::new(),
            is_discounted: false,
        })
    }

    /// One at each vertex of a coarse contour or mesh.
    pub(super) fn traced_candidates(&self) -> Result<Vec<Candidate<D>>, Error> {
        let parameters = self.parameters();
        let radial = radial(parameters.kernel)?;
        // A calibrated std already follows the local misfit.
        let local = self.calibration.is_none().then(|| Calibration::of(&self.engine, &[]));
        let candidate = |&(point, std): &([f64; D], f64)| {
            let factor =
                local.as_ref().map_or(1.0, |local| local.variance_factor(point) / local.scale);
            let plain = self.candidate(point, std, reach(radial, &parameters, std))?;
            Some(Candidate { error: std * factor.sqrt(), variance: std * std * factor, ..plain })
        };
        Ok(parallel::map(&self.coarse_vertices()?, candidate).into_iter().flatten().collect())
    }

    /// Points of the surface, each with the field's std.
    fn coarse_vertices(&self) -> Result<Vec<([f64; D], f64)>, Error> {
        let vertex = |(point, &std): (&[f64], &f64)| (from_fn(|axis| point[axis]), std);
        let (any, observer) = (self as &dyn Any, &Observer::default());
        let mut vertices = Vec::new();
        if let Some(curve) = any.downcast_ref::<Surface<2>>() {
            for contour in curve.seen_contours(Resolution::Coarse, observer)? {
                let points = contour.points().iter().map(|point| &point[..]);
                vertices.extend(points.zip(contour.stds()).map(vertex));
            }
        } else if let Some(surface) = any.downcast_ref::<Surface<3>>() {
            let mesh = surface.seen_mesh(|_| Resolution::Coarse, observer)?;
            let points = mesh.vertices().iter().map(|point| &point[..]);
            vertices.extend(points.zip(mesh.stds()).map(vertex));
        }
        Ok(vertices)
    }
}
