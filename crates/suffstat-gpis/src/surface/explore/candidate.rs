//! The places among which a touch is chosen, and a local Gaussian model of the field's error there.

use suffstat_geometry::{
    Foot,
    tuning::{COINCIDENT, DRIFT, NOISE_BAND},
    vector::{distance, squared_distance},
};
use suffstat_numeric::parallel;

use crate::radial::THIN_PLATE_SCALE;
use crate::surface::{field::Proposal, posterior::Surface, process::Prior, tuning::TRIED};

pub(crate) struct Candidate<const D: usize> {
    pub(crate) foot: Foot<D>,
    /// The field's.
    pub(crate) std: f64,
    /// The error expected there.
    error: f64,
    /// The distance over which that error is correlated.
    pub(super) correlation_length: f64,
    /// That error goes by the std, which any contact near by has lowered, and not by a clearance.
    pub(super) follows_std: bool,
    /// What the chosen touches leave of `error`².
    pub(crate) variance: f64,
    /// Its row of the Cholesky factor: an entry for each chosen touch.
    loadings: Vec<f64>,
    /// The rays that passed it have been allowed for.
    pub(super) is_discounted: bool,
}

impl<const D: usize> Candidate<D> {
    pub(crate) fn all(surface: &Surface<D>, proposals: &[Proposal<D>]) -> Vec<Self> {
        let stds = surface.stds(&proposals.iter().map(|one| one.foot.point).collect::<Vec<_>>());
        parallel::tabulate(proposals.len(), |index| {
            let (Proposal { foot, clearance }, std) = (&proposals[index], stds[index]);
            let (error, correlation_length) = match *clearance {
                Some(clearance) => (DRIFT * clearance, clearance.max(surface.support.cell())),
                None => (std, distance_at_std(surface.field().prior(), std)),
            };
            Self {
                foot: *foot,
                std,
                error,
                correlation_length,
                follows_std: clearance.is_none(),
                variance: error * error,
                loadings: Vec::new(),
                is_discounted: false,
            }
        })
    }

    /// A Gaussian kernel whose width varies from place to place. It is the overlap of two Gaussian
    /// bumps, and so positive definite.
    fn covariance(&self, other: &Self) -> f64 {
        let (a, b) = (self.correlation_length, other.correlation_length);
        let overlap = (2.0 * a * b / (a * a + b * b)).sqrt().powi(D as i32);
        let decay = (-squared_distance(self.foot.point, other.foot.point) / (a * a + b * b)).exp();
        self.error * other.error * overlap * decay
    }

    pub(super) fn condition_on(&mut self, touched: &Self, noise_variance: f64) {
        let known: f64 = self.loadings.iter().zip(&touched.loadings).map(|(a, b)| a * b).sum();
        let loading =
            (self.covariance(touched) - known) / (touched.variance + noise_variance).sqrt();
        self.variance -= loading * loading;
        self.loadings.push(loading);
    }

    /// Scales the error that is expected there by the share that is left by the nearest ray that found
    /// nothing: a miss, or one that went well through the tangent plane.
    pub(super) fn discount_rays(&mut self, surface: &Surface<D>) {
        let (foot, free_space) = (self.foot, &surface.free_space);
        let depth = NOISE_BAND * self.std.hypot(surface.parameters().noise_std) / foot.slope;
        let through = free_space.hits().filter(|ray| foot.height(ray.end) < -depth);
        let hits = through.filter_map(|ray| Some(distance(foot.crossing(&ray)?, foot.point)));
        let misses = free_space.misses().map(|ray| ray.distance(foot.point));
        let gap = hits.chain(misses).fold(f64::INFINITY, f64::min) / self.correlation_length;
        let factor = if gap < TRIED { 0.0 } else { gap.min(1.0) };
        self.error *= factor;
        self.variance *= factor * factor;
        self.loadings.iter_mut().for_each(|loading| *loading *= factor);
        self.is_discounted = true;
    }
}

/// The distance from one exact contact, with its normal, at which the prior's std has grown to `std`.
fn distance_at_std(prior: &Prior, std: f64) -> f64 {
    let target = 1.0 - (std / prior.parameters.signal_std).powi(2);
    // Every kernel is a covariance this far.
    let (mut near, mut far) = (0.0, prior.parameters.length_scale / THIN_PLATE_SCALE);
    while far - near > COINCIDENT * prior.parameters.length_scale {
        let middle = 0.5 * (near + far);
        if prior.explained(middle * middle) > target { near = middle } else { far = middle }
    }
    far
}
