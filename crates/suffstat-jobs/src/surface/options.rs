//! What can be set for a surface.

use suffstat::{
    Budget, Nats,
    gpis::{Orientation, Surface, geometry::CloudFrame},
};

use super::{access::AccessOptions, points::PointInput};
use crate::{
    checks::{Range, at_most_one, in_range},
    error::{Result, usage},
    kernel::KernelOptions,
    message::Setting,
    solver::{Keep, Method, SearchOptions},
};

/// The options of [`surface`](crate::surface()). Without a budget, all contacts are kept.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct SurfaceOptions {
    /// The points are the centres of a ball tip of this radius.
    pub probe_radius: Option<f64>,
    /// The origin of all rays. With poses, it is in each sensor's own frame.
    pub viewpoint: Option<Vec<f64>>,
    /// Start no rays at the viewpoint that a file records, nor at a pose's position.
    pub no_viewpoint: bool,
    /// The frame of the points of a `.pcd` file that states a `VIEWPOINT`. By default they must show it.
    pub pcd_frame: Option<CloudFrame>,
    /// How far each group's pose may be off: the std of its position, and perhaps that of its angles in radians. If it
    /// is empty both are estimated, and 0 believes the poses.
    pub pose_noise: Vec<f64>,
    /// Whether the signs of given normals are believed.
    pub orient: Orientation,
    /// Points known to be outside, such as the probe's path.
    pub free_space: Option<PointInput>,
    /// The surface is this level set of the points' values; inside is where they are lower.
    pub level: Option<f64>,
    /// A budget: how many contacts to keep.
    pub keep: Option<Keep>,
    /// A budget: as few contacts as can be found within this loss, in nats.
    pub max_loss: Option<f64>,
    /// The solver that chooses the contacts.
    pub method: Method,
    /// How it searches.
    pub search: SearchOptions,
    /// The prior and the noise.
    pub model: KernelOptions,
    /// The standard deviation of each component of a unit normal.
    pub normal_noise: Option<f64>,
    /// Fit one smooth sheet, even where a thin wall or creases would explain the contacts better.
    pub smooth: bool,
    /// Report this many of the most informative places to touch next.
    pub suggest: Option<usize>,
    /// What the probe can reach, for those places. Its floor also closes the surface, and its radius is
    /// `probe_radius` unless it is given.
    pub access: AccessOptions,
    /// How the mesh or the contours are traced.
    pub trace: TraceOptions,
}

/// How finely to trace a surface, and how much of it.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct TraceOptions {
    /// Cells along the data's longest side; unless given, it follows the spacing of the points.
    pub resolution: Option<usize>,
    /// Leave out surface whose standard deviation is above this.
    pub max_std: Option<f64>,
    /// Keep the surface that a one-sided scan only suggests, far from its points.
    pub whole: bool,
}

impl SurfaceOptions {
    /// The most places that can be suggested at once.
    pub const MAX_SUGGESTIONS: usize = Surface::<3>::MAX_SUGGESTIONS;

    pub(super) fn check(&self, points: &PointInput) -> Result<()> {
        self.model.check()?;
        self.trace.check(points.dimension())?;
        in_range(&[
            (Setting::ProbeRadius, self.probe_radius, Range::NonNegative),
            (Setting::Level, self.level, Range::Finite),
            (Setting::MaxLoss, self.max_loss, Range::NonNegative),
            (Setting::NormalNoise, self.normal_noise, Range::Positive),
        ])?;
        if self.pose_noise.len() > 2 {
            return Err(usage![
                Setting::PoseNoise,
                " takes a length, and perhaps an angle in radians"
            ]);
        }
        self.pose_noise.iter().try_for_each(|&std| {
            in_range(&[(Setting::PoseNoise, Some(std), Range::NonNegative)])
        })?;
        let viewpoint = (Setting::Viewpoint, self.viewpoint.is_some());
        let level = (Setting::Level, self.level.is_some());
        at_most_one(&[
            (Setting::Keep, self.keep.is_some()),
            (Setting::MaxLoss, self.max_loss.is_some()),
        ])?;
        at_most_one(&[viewpoint, (Setting::NoViewpoint, self.no_viewpoint)])?;
        at_most_one(&[level, viewpoint])?;
        at_most_one(&[level, (Setting::Floor, self.access.floor.is_some())])?;
        at_most_one(&[level, (Setting::ProbeRadius, self.probe_radius.is_some())])?;
        if self.level.is_some() != points.values.is_some() {
            return Err(usage!["a level set needs both ", Setting::Value, " and ", Setting::Level]);
        }
        if self.level.is_some() && (points.ray_origins.is_some() || points.hits.is_some()) {
            return Err(usage![Setting::Level, " takes values at points, not origins or hits"]);
        }
        if self.suggest.is_some_and(|count| count > Self::MAX_SUGGESTIONS) {
            return Err(usage![
                Setting::Suggest,
                format!(" must be at most {}", Self::MAX_SUGGESTIONS)
            ]);
        }
        if self.suggest.is_none() && self.access.reachable.is_some() {
            return Err(usage![Setting::Reachable, " needs ", Setting::Suggest]);
        }
        if self.suggest.is_none() && self.access.floor.is_none() && self.access.up.is_some() {
            return Err(usage![Setting::Up, " needs ", Setting::Suggest, " or ", Setting::Floor]);
        }
        let dimension = points.dimension();
        match dimension {
            2 => self.access.checked::<2>().map(drop),
            _ => self.access.checked::<3>().map(drop),
        }?;
        let is_point =
            |given: &Vec<f64>| given.len() == dimension && given.iter().all(|x| x.is_finite());
        if !self.viewpoint.iter().all(is_point) {
            return Err(usage![
                format!("the points are {dimension}-D, so "),
                Setting::Viewpoint,
                format!(" takes {dimension} numbers, all finite")
            ]);
        }
        if self.free_space.as_ref().is_some_and(|free| free.dimension() != dimension) {
            return Err(usage![
                format!("the points are {dimension}-D, so "),
                Setting::FreeSpace,
                " must be too"
            ]);
        }
        Ok(())
    }

    pub(super) fn budget(&self) -> Result<Option<Budget<Nats>>> {
        Ok(self
            .keep
            .map(Keep::budget)
            .transpose()?
            .or(self.max_loss.map(Nats).map(Budget::MaxCost)))
    }
}

impl TraceOptions {
    pub(super) fn check(&self, dimension: usize) -> Result<()> {
        let most = if dimension == 2 {
            Surface::<2>::MAX_RESOLUTION
        } else {
            Surface::<3>::MAX_RESOLUTION
        };
        if self.resolution.is_some_and(|cells| !(2..=most).contains(&cells)) {
            return Err(usage![
                Setting::Resolution,
                format!(" must be at least 2, and at most {most} in {dimension}-D")
            ]);
        }
        in_range(&[(Setting::MaxStd, self.max_std, Range::Positive)])
    }
}
