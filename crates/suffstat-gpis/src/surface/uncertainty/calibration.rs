//! Scaling a process's std to the errors that it really makes.
//!
//! The kernel is the same everywhere, so the process's own std depends only on where the contacts lie:
//! it is too small on a ridge and too large on a plain. Contacts that are held out show by how much.

use suffstat_geometry::{
    Neighbours,
    tuning::{NOISE_BAND, RING},
};
use suffstat_numeric::{parallel, quantile};

use crate::surface::{
    process::{Prior, Site, are_contacts, samples_of},
    record::{StoredCalibration, open_points},
    tuning::{BAND, COVERAGE, LOCAL_SHARE, ROUGHNESS, UNREACHED},
};
use crate::{
    Error,
    error::{self, MAX_MAGNITUDE},
};

/// How well a sample was predicted without it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct HeldOut<const D: usize> {
    pub(crate) point: [f64; D],
    /// The squared error over its predicted variance, averaged over what was observed there.
    pub(crate) misfit: f64,
    /// Of the field's value.
    pub(crate) residual: f64,
    pub(crate) field_variance: f64,
    pub(crate) noise_variance: f64,
}

/// Whether so many held-out samples reach the edge of the band.
pub(crate) fn can_calibrate(count: usize) -> bool {
    count as f64 * (1.0 - COVERAGE) >= 1.0
}

pub(crate) struct Calibration<const D: usize> {
    /// Of the held-out samples.
    points: Vec<[f64; D]>,
    pub(crate) misfits: Vec<f64>,
    tree: Neighbours<D>,
    /// It multiplies the variance everywhere.
    scale: f64,
    /// The std of detail that is finer than the contacts' spacing, and so was taken for noise.
    roughness: f64,
}

/// It leaves a std as it is.
impl<const D: usize> Default for Calibration<D> {
    fn default() -> Self {
        Self::new(Vec::new(), Vec::new())
    }
}

impl<const D: usize> Calibration<D> {
    fn new(points: Vec<[f64; D]>, misfits: Vec<f64>) -> Self {
        Self { tree: Neighbours::new(&points), points, misfits, scale: 1.0, roughness: 0.0 }
    }

    /// For a process of these sites. It depends on the parameters' values, not on whether they were stated.
    pub(crate) fn of(held_out: &[HeldOut<D>], prior: &Prior, sites: &[Site<D>]) -> Self {
        let (points, misfits) = held_out.iter().map(|one| (one.point, one.misfit)).unzip();
        let mut calibration = Self::new(points, misfits);
        if can_calibrate(held_out.len()) {
            let needed = parallel::map(held_out, |one| {
                let local = calibration.local_factor(one.point, 1);
                ((one.residual / BAND).powi(2) - one.noise_variance) / (local * one.field_variance)
            });
            calibration.scale =
                quantile(needed.into_iter().filter(|x| x.is_finite()), COVERAGE).max(1.0);
        }
        if !held_out.is_empty() && sites.iter().any(Site::has_estimated_normal) {
            calibration.scale *= UNREACHED.powi(2);
        }
        if are_contacts(sites) && samples_of(sites).any(|site| site.noise_std.is_none()) {
            calibration.roughness = ROUGHNESS * prior.parameters.noise_std;
        }
        calibration
    }

    /// The held-out samples that lay well outside what the others predicted, and so found something new.
    pub(crate) fn surprises(&self) -> usize {
        self.misfits.iter().filter(|&&misfit| misfit > NOISE_BAND.powi(2)).count()
    }

    /// The std to report at a point where the process has this one.
    pub(crate) fn apply(&self, point: [f64; D], std: f64) -> f64 {
        (std * std * self.scale * self.local_factor(point, 0) + self.roughness.powi(2)).sqrt()
    }

    /// The misfit of the samples around a point, less the `skipped` nearest, with weights that fall to
    /// nothing at the edge of their ring, so that it is continuous.
    fn local_factor(&self, point: [f64; D], skipped: usize) -> f64 {
        let near = self.tree.k_nearest(point, skipped + RING + 1);
        let Some((edge, ring)) = near.get(skipped..).and_then(<[_]>::split_last) else {
            return 1.0;
        };
        // A misfit of 1 with a little weight decides among equally distant ones.
        let (mut sum, mut total_weight) = (1e-3, 1e-3);
        for near in ring.iter().filter(|near| near.squared_distance < edge.squared_distance) {
            let weight = 1.0 - (near.squared_distance / edge.squared_distance).sqrt();
            sum += weight * self.misfits[near.index];
            total_weight += weight;
        }
        1.0 - LOCAL_SHARE + LOCAL_SHARE * sum / total_weight
    }

    pub(crate) fn stored(&self) -> StoredCalibration {
        let Self { scale, roughness, .. } = *self;
        StoredCalibration {
            scale,
            roughness,
            points: self.points.concat(),
            misfits: self.misfits.clone(),
        }
    }

    pub(crate) fn open(stored: StoredCalibration) -> Result<Self, Error> {
        let (points, misfits) = (open_points(&stored.points)?.to_vec(), stored.misfits);
        error::length("misfits", points.len(), misfits.len())?;
        if let Some(index) =
            misfits.iter().position(|misfit| !(0.0..MAX_MAGNITUDE).contains(misfit))
        {
            return Err(Error::BadPoint { index, what: "misfit", value: misfits[index] });
        }
        Ok(Self {
            scale: error::positive("the scale", stored.scale)?,
            roughness: error::finite("the roughness", stored.roughness)?,
            ..Self::new(points, misfits)
        })
    }
}
