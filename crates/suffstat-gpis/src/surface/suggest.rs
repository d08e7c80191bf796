//! Where to touch next.

use std::any::Any;

use suffstat_info::Observer;

use super::{
    Surface, SurfaceParameters, calibration::Calibration, prior::radial, resolution::Resolution,
};
use crate::{
    Error,
    radial::{Radial, THIN_PLATE_REACH},
    vector::{squared_distance, unit},
};

/// No two touches are closer than this share of the earlier one's reach, however noisy contacts are.
const CLEARANCE: f64 = 0.5;

/// A place on the surface that is worth touching.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Touch<const D: usize> {
    /// Where the contact is expected.
    pub point: [f64; D],
    /// The unit direction in which to travel: against the outward normal.
    pub approach: [f64; D],
    /// The field's standard deviation there, in its own units, before any of the touches is made.
    pub std: f64,
    /// What the contact's position is expected to tell, in nats: ½ ln(1 + variance / noise²).
    ///
    /// The variance is an estimate: `std`², scaled by how hard the samples nearby were to predict, less
    /// what the earlier touches tell.
    pub information: f64,
}

/// A point of the traced surface.
struct Candidate<const D: usize> {
    point: [f64; D],
    std: f64,
    /// The error expected there: `std`, scaled by the local misfit.
    error: f64,
    /// The distance over which the field's error there is correlated.
    reach: f64,
    /// What the chosen touches leave of `error`².
    variance: f64,
    /// Its row of the Cholesky factor: an entry for each chosen touch.
    loadings: Vec<f64>,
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

    fn condition_on(&mut self, touched: &Self, noise_variance: f64) {
        let known: f64 = self.loadings.iter().zip(&touched.loadings).map(|(a, b)| a * b).sum();
        let loading =
            (self.covariance(touched) - known) / (touched.variance + noise_variance).sqrt();
        self.variance -= loading * loading;
        self.loadings.push(loading);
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
    /// The most touches that may be asked for at once.
    pub const MAX_SUGGESTIONS: usize = 256;

    /// The `count` points of the surface whose touch is expected to tell most, the best first.
    ///
    /// They are chosen among the vertices of a coarse contour or mesh. Each discounts those near it, by
    /// conditioning a local Gaussian model of the field's error on it, so they lie apart. There are
    /// fewer if the surface has no room for more.
    ///
    /// On an [exact](Self::is_exact) surface, a place counts for more where the samples near it are
    /// predicted badly by the others, so ridges and dents get more touches than plains. A patched surface
    /// goes by the field's std alone.
    ///
    /// State the [noise](super::SurfaceBuilder::noise_std) if it is known: contacts that all lie apart
    /// say little about it, and its estimate can then be far too small.
    ///
    /// # Errors
    /// A count above [`MAX_SUGGESTIONS`](Self::MAX_SUGGESTIONS).
    #[inline(never)]
    pub fn suggest(&self, count: usize) -> Result<Vec<Touch<D>>, Error> {
        if count > Self::MAX_SUGGESTIONS {
            return Err(Error::BadParameter {
                name: "the number of suggestions",
                range: "at most 256",
                value: count as f64,
            });
        }
        let noise_variance = self.parameters().noise_std.powi(2);
        let mut candidates = if count == 0 { Vec::new() } else { self.candidates()? };
        let mut touches = Vec::with_capacity(count);
        while touches.len() < count {
            let variance = |&index: &usize| candidates[index].variance;
            let best = (0..candidates.len()).max_by(|a, b| variance(a).total_cmp(&variance(b)));
            let Some(best) = best.filter(|best| variance(best) > 0.0) else { break };
            let chosen = candidates.swap_remove(best);
            let Some(normal) = unit(self.jet(chosen.point).gradient) else { continue };
            touches.push(Touch {
                point: chosen.point,
                approach: normal.map(|x| -x),
                std: chosen.std,
                information: 0.5 * (chosen.variance / noise_variance).ln_1p(),
            });
            let clearance = (CLEARANCE * chosen.reach).powi(2);
            candidates.retain(|other| squared_distance(other.point, chosen.point) > clearance);
            candidates.iter_mut().for_each(|other| other.condition_on(&chosen, noise_variance));
        }
        Ok(touches)
    }

    fn candidates(&self) -> Result<Vec<Candidate<D>>, Error> {
        let parameters = self.parameters();
        let radial = radial(parameters.kernel)?;
        let (points, stds): (Vec<_>, Vec<_>) = self.coarse_vertices()?.into_iter().unzip();
        // A calibrated std already follows the local misfit.
        let local = self.calibration.is_none().then(|| Calibration::of(&self.engine, &[]));
        let factor = |&point: &[f64; D]| {
            local.as_ref().map_or(1.0, |local| local.variance_factor(point) / local.scale)
        };
        let factors: Vec<_> = points.iter().map(factor).collect();
        let candidate = |((point, std), factor): (([f64; D], f64), f64)| Candidate {
            point,
            std,
            error: std * factor.sqrt(),
            reach: reach(radial, &parameters, std),
            variance: std * std * factor,
            loadings: Vec::new(),
        };
        Ok(points.into_iter().zip(stds).zip(factors).map(candidate).collect())
    }

    /// Points of the surface, each with the field's std.
    fn coarse_vertices(&self) -> Result<Vec<([f64; D], f64)>, Error> {
        let vertex = |(point, &std): (&[f64], &f64)| (std::array::from_fn(|axis| point[axis]), std);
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Contact, surface::tests::sphere, vector::dot};

    #[test]
    fn a_batch_is_nearly_as_good_as_refitting_after_each_touch() {
        let builder = Surface::builder().length_scale(2.0).signal_std(0.8).prior_mean(0.5);
        let contacts = sphere(30, 1);
        let start = builder.contacts(&contacts).noise_std(0.01).fit().unwrap();
        let gain = |surface: &mut Surface<3>, touch: Touch<3>| {
            let std = surface.query(touch.point).unwrap().std;
            surface.add(Contact::new(touch.point, touch.approach.map(|x| -x))).unwrap();
            0.5 * (std / 0.01).powi(2).ln_1p()
        };
        let (batch, mut at_once, mut in_turn) = (start.suggest(10).unwrap(), start.clone(), start);
        assert!(batch.is_sorted_by(|a, b| a.information >= b.information));
        let promised: f64 = batch.iter().map(|touch| touch.information).sum();
        let gained: f64 = batch.iter().map(|&touch| gain(&mut at_once, touch)).sum();
        let mut twin = 0.0;
        for _ in 0..10 {
            let touch = in_turn.suggest(1).unwrap()[0];
            twin += gain(&mut in_turn, touch);
        }
        assert!(gained > 0.95 * twin, "{gained} against {twin}");
        assert!((promised / gained - 1.0).abs() < 0.15, "{promised} against {gained}");
    }

    #[test]
    fn among_even_contacts_the_first_touch_goes_to_the_ripples() {
        for centre in [0.0_f64, 2.0, 4.0] {
            let touch = |step| {
                let angle = std::f64::consts::TAU * f64::from(step) / 24.0;
                let is_rippled = f64::cos(angle - centre) > 0.8;
                let tilt = if is_rippled { 0.3 * f64::sin(9.0 * angle) } else { 0.0 };
                Contact::new(
                    [angle.cos(), angle.sin()],
                    [(angle + tilt).cos(), (angle + tilt).sin()],
                )
            };
            let contacts: Vec<_> = (0..24).map(touch).collect();
            let builder = Surface::builder().contacts(&contacts).noise_std(0.002);
            let first = builder.fit().unwrap().suggest(1).unwrap()[0];
            assert!(dot(first.point, [centre.cos(), centre.sin()]) > 0.7, "{first:?}");
        }
    }

    #[test]
    fn the_first_touch_heads_into_the_gap_of_a_circle() {
        let on_circle = |step| [f64::cos(0.25 * step), f64::sin(0.25 * step)];
        let points = (-9..=9).map(f64::from).map(on_circle);
        let contacts: Vec<_> = points.map(|point| Contact::new(point, point)).collect();
        let curve = Surface::fit(&contacts).unwrap();
        let touch = curve.suggest(3).unwrap()[0];
        assert!(squared_distance(touch.point, [-1.0, 0.0]) < 0.05, "{touch:?}");
        assert!(dot(touch.approach, [1.0, 0.0]) > 0.99, "{touch:?}");
        assert!(curve.suggest(0).unwrap().is_empty());
        assert!(matches!(curve.suggest(257), Err(Error::BadParameter { .. })));
    }
}
