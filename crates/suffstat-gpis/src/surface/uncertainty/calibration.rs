//! Scaling a process's std to the errors that it really makes.
//!
//! The kernel is the same everywhere, so the process's own std depends only on where the contacts lie:
//! it is too small on a ridge and too large on a plain. Contacts that are held out show by how much.
//! One that is held out alone speaks for places as near to the others as it is. For the wider gaps between
//! strokes, presses or scan lines, whole groups are held out, or whole regions where there are none.

use suffstat_geometry::{
    Neighbours,
    tuning::{DENSE, FOOTPRINT, NOISE_BAND, RING, WIDEST_GAP},
};
use suffstat_numeric::{pair_covariance, parallel, quantile, upper_median};

use crate::surface::{
    process::{Group, Prior, Site, are_contacts, samples_of},
    record::{FarScale, StoredCalibration, open_points},
    tuning::{BAND, COVERAGE, LOCAL_SHARE, NEAR_SHARE},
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
    pub(crate) group: Option<Group>,
}

impl<const D: usize> HeldOut<D> {
    /// The least factor on its field's variance that puts it within the band.
    fn needed_scale(&self) -> f64 {
        ((self.residual / BAND).powi(2) - self.noise_variance) / self.field_variance
    }
}

/// The least of these samples' `needed` scales that serves as much of the surface as the band must, and at least 1.
///
/// A probe reaches some parts more often than others, so each sample counts for the surface around it (the weighted
/// conformal rule of Tibshirani, Barber, Candès and Ramdas 2019). The share that is served must be enough by its own
/// standard error, so that of few the greatest decides.
fn covering<const D: usize>(
    held_out: &[HeldOut<D>],
    needed: &(dyn Fn(&HeldOut<D>) -> f64 + Sync),
) -> f64 {
    let tree = Neighbours::of(held_out, |one| one.point);
    let mut samples = parallel::map(held_out, |one| {
        (needed(one), tree.radius(one.point, FOOTPRINT).powi(D as i32 - 1))
    });
    samples.retain(|(scale, _)| scale.is_finite());
    // A lone contact far off speaks for no more than a few others do.
    let most = WIDEST_GAP.powi(D as i32 - 1) * upper_median(samples.iter().map(|sample| sample.1));
    samples.iter_mut().for_each(|(_, area)| *area = if most > 0.0 { area.min(most) } else { 1.0 });
    samples.sort_by(|a, b| b.0.total_cmp(&a.0));
    let total: f64 = samples.iter().map(|sample| sample.1).sum();
    let standard_error = (COVERAGE * (1.0 - COVERAGE) / samples.len() as f64).sqrt();
    let mut may_fail = (1.0 - COVERAGE - standard_error) * total;
    let edge = samples.iter().find(|(_, area)| {
        may_fail -= area;
        may_fail < 0.0
    });
    edge.map_or(1.0, |edge| edge.0.max(1.0))
}

/// The variance that the readings of a group share, as they do an error of the probe's pose, and that no number of
/// them averages away. It shows where a held-out group lies over others: its residuals then agree with each other more
/// than the field's variance explains.
fn shared_variance<const D: usize>(together: &[HeldOut<D>]) -> f64 {
    let mut overlying: Vec<_> = together
        .iter()
        .filter(|one| one.group.is_some() && one.field_variance < one.noise_variance)
        .collect();
    overlying.sort_by_key(|one| one.group);
    let pairs: Vec<_> =
        overlying.windows(2).filter(|pair| pair[0].group == pair[1].group).collect();
    if !can_calibrate(pairs.len()) {
        return 0.0;
    }
    let explained = upper_median(overlying.iter().map(|one| one.field_variance));
    (pair_covariance(pairs.iter().map(|pair| [pair[0].residual, pair[1].residual])) - explained)
        .max(0.0)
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
    /// It multiplies the variance near the samples.
    scale: f64,
    far: Option<FarScale>,
    /// The std of an error that the held-out samples could not have told from noise, or that whole groups share.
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
        Self {
            tree: Neighbours::new(&points),
            points,
            misfits,
            scale: 1.0,
            far: None,
            roughness: 0.0,
        }
    }

    /// For a process of these sites. It depends on the parameters' values, not on whether they were stated.
    pub(crate) fn of(held_out: &[HeldOut<D>], prior: &Prior, sites: &[Site<D>]) -> Self {
        let (points, misfits) = held_out.iter().map(|one| (one.point, one.misfit)).unzip();
        let mut calibration = Self::new(points, misfits);
        if can_calibrate(held_out.len()) {
            calibration.scale = calibration.near_scale(held_out);
        }
        // A camera's noise at each pixel is an estimate too.
        let doubtful_noise = |site: &Site<D>| match site.noise_std {
            None => Some(prior.parameters.noise_std),
            own => own.filter(|_| matches!(site.group, Some(Group::Frame(_)))),
        };
        if are_contacts(sites) {
            // A variance from n samples has a standard error of √(2/n) of itself. The estimate uses no more than these.
            let count = samples_of(sites).take(DENSE).count().max(1) as f64;
            calibration.roughness = upper_median(samples_of(sites).filter_map(doubtful_noise))
                * (BAND * (2.0 / count).sqrt()).sqrt();
        }
        calibration
    }

    fn near_scale(&self, held_out: &[HeldOut<D>]) -> f64 {
        covering(held_out, &|one| one.needed_scale() / self.local_factor(one.point, 1))
    }

    /// With what was found by holding samples out `together`. Those that it was made of were held out `alone`.
    pub(crate) fn beyond(mut self, alone: &[HeldOut<D>], together: &[HeldOut<D>]) -> Self {
        // A residual holds its own group's error, and the field's. Where groups overlap, the field averages two or more.
        let shared = shared_variance(together) / 3.0;
        self.roughness = self.roughness.hypot(shared.sqrt());
        let allowed = together
            .iter()
            .map(|one| HeldOut { noise_variance: one.noise_variance + shared, ..*one });
        self.scaled_for_gaps(alone, &allowed.collect::<Vec<_>>())
    }

    /// For a wall or creases of the same groups. A sheet that is sure of a wrong place would pass for an error of
    /// pose, so that is taken as the smooth fit found it.
    pub(crate) fn for_structure(&self, together: &[HeldOut<D>]) -> Self {
        Self { roughness: self.roughness, ..Self::default() }.scaled_for_gaps(&[], together)
    }

    fn scaled_for_gaps(mut self, alone: &[HeldOut<D>], together: &[HeldOut<D>]) -> Self {
        let own_std = |one: &HeldOut<D>| one.field_variance.sqrt();
        let from = match alone {
            [] => quantile(together.iter().map(own_std), 1.0 - COVERAGE),
            _ => quantile(alone.iter().map(own_std), NEAR_SHARE),
        };
        let (far, near): (Vec<HeldOut<D>>, Vec<_>) =
            together.iter().partition(|one| own_std(one) > from);
        // Groups that lie over one another may disagree by more than each does with itself.
        if 2 * near.len() > together.len() && can_calibrate(near.len()) {
            self.scale = self.scale.max(self.near_scale(&near));
        }
        if can_calibrate(far.len()) && from > 0.0 {
            // A structure has no scale of its own for near places, so this one must take over sooner.
            let to = quantile(
                far.iter().map(own_std),
                if alone.is_empty() { 1.0 - NEAR_SHARE } else { 0.5 },
            );
            self.far = Some(FarScale { from, to, scale: covering(&far, &HeldOut::needed_scale) });
        }
        self
    }

    /// The held-out samples that lay well outside what the others predicted, and so found something new. Of
    /// neighbours, which found the same thing, only the worst counts.
    pub(crate) fn surprises(&self) -> usize {
        let is_surprise = |&(&point, &misfit): &(&[f64; D], &f64)| {
            misfit > NOISE_BAND.powi(2)
                && self
                    .tree
                    .k_nearest(point, RING + 1)
                    .iter()
                    .all(|near| self.misfits[near.index] <= misfit)
        };
        self.points.iter().zip(&self.misfits).filter(is_surprise).count()
    }

    /// The std to report at a point where the process has this one.
    pub(crate) fn apply(&self, point: [f64; D], std: f64) -> f64 {
        let near = self.scale * self.local_factor(point, 0);
        let scale =
            self.far.filter(|far| std > far.from).map_or(near, |FarScale { from, to, scale }| {
                near * (scale / near).powf(((std / from).ln() / (to / from).ln()).min(1.0))
            });
        (std * std * scale + self.roughness.powi(2)).sqrt()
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
        let Self { scale, roughness, far, .. } = *self;
        StoredCalibration {
            scale,
            far,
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
        if let Some(FarScale { from, to, scale }) = stored.far {
            for number in [from, to - from, scale] {
                error::positive("each number of the far scale, and their step", number)?;
            }
        }
        Ok(Self {
            far: stored.far,
            scale: error::positive("the scale", stored.scale)?,
            roughness: error::finite("the roughness", stored.roughness)?,
            ..Self::new(points, misfits)
        })
    }
}
