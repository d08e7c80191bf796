//! The steps from raw points to oriented ones.

use suffstat_info::{ModelError, Observer};

use super::{
    copies, estimate,
    flips::{self, Orientation},
    misfit,
    note::CloudNote,
    orient::{self, Trust},
    point::{CloudPoint, without_normal},
    repeats,
    sensor::Sensor,
    strays, trace,
};
use crate::vector::unit;

/// A cloud without its repeats and strays, and with outward normals.
#[derive(Clone, Debug)]
pub struct OrientedCloud<const D: usize> {
    /// In the order of the input. Those whose neighbours span no tangent plane have no normal.
    pub points: Vec<CloudPoint<D>>,
    /// For each, whether its normal is that of a plane through a few neighbours, and so only a guess.
    pub is_guess: Vec<bool>,
    /// Every change that was made.
    pub notes: Vec<CloudNote>,
}

/// Where a cloud's normals come from.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Source {
    /// The input, but for those that it lacks.
    Input,
    /// Planes through a few neighbours.
    Planes,
    /// Lines through hundreds of a trace's points, which are as good as measured.
    Trace,
}

impl<const D: usize> OrientedCloud<D> {
    /// Given normals may have any length, and a zero one is missing. `origins` are the starts of the
    /// points' rays, and overrule the `orientation`. There are fewer than 2³² points.
    ///
    /// # Errors
    /// A stop by the observer.
    pub fn new(
        points: &[[f64; D]],
        normals: Option<&[[f64; D]]>,
        origins: Option<&[[f64; D]]>,
        orientation: Orientation,
        observer: &Observer,
    ) -> Result<Self, ModelError> {
        let given = |index: usize| unit(normals?[index]);
        let point =
            |(index, &point): (usize, &[f64; D])| CloudPoint { index, point, normal: given(index) };
        let points = points.iter().enumerate().map(point).collect();
        let mut cloud = Self { points, is_guess: Vec::new(), notes: Vec::new() };
        let merged = repeats::merge(&mut cloud.points) + copies::merge(&mut cloud.points);
        cloud.note(merged, |count| CloudNote::RepeatsMerged { count });

        observer.report("normals", 0.0)?;
        if normals.is_some() && without_normal(&cloud.points) == cloud.points.len() {
            cloud.notes.push(CloudNote::NormalsAllZero);
        }
        let source = cloud.find_normals(Sensor(origins), orientation, observer)?;
        let is_estimate = |one: &CloudPoint<D>| {
            one.normal.is_some() && (source != Source::Input || given(one.index).is_none())
        };
        let estimated = cloud.points.iter().filter(|one| is_estimate(one)).count();
        cloud.note(estimated, |count| CloudNote::NormalsEstimated { count });
        cloud.note(without_normal(&cloud.points), |count| CloudNote::NormalsUnknown { count });
        cloud.is_guess =
            cloud.points.iter().map(|one| is_estimate(one) && source != Source::Trace).collect();
        Ok(cloud)
    }

    fn note(&mut self, count: usize, note: fn(usize) -> CloudNote) {
        self.notes.extend((count > 0).then(|| note(count)));
    }

    /// Drops the strays, and gives the other points outward normals.
    fn find_normals(
        &mut self,
        sensor: Sensor<D>,
        orientation: Orientation,
        observer: &Observer,
    ) -> Result<Source, ModelError> {
        let before = self.points.len();
        let is_bare = !sensor.has_rays() && without_normal(&self.points) == before;
        if let Some(trace) = is_bare.then(|| trace::bin(&self.points)).flatten() {
            self.note(before - trace.points, |count| CloudNote::StraysDropped { count });
            self.notes.push(CloudNote::TraceBinned { points: trace.points, cells: trace.cells });
            self.note(trace.cells - trace.sites.len(), |count| CloudNote::SlipsDropped { count });
            self.points = trace.sites;
            orient::like(&mut self.points, &[], Trust::Majority);
            return Ok(Source::Trace);
        }

        strays::drop_lone(&mut self.points, sensor);
        let given = self.points.len() - without_normal(&self.points);
        let source = if given > 0 && !misfit::contradict_points(&self.points, sensor) {
            if sensor.has_rays() {
                let flipped = flips::face_rays(&mut self.points, sensor);
                self.note(flipped, |count| CloudNote::NormalsFlippedByRays { count });
            } else {
                let flipped = flips::mend(&mut self.points, orientation);
                self.note(flipped, |count| CloudNote::NormalsFlipped { count });
            }
            if given < self.points.len() {
                estimate::missing(&mut self.points, sensor);
            }
            Source::Input
        } else {
            self.note(given, |count| CloudNote::NormalsRejected { count });
            estimate::all(&mut self.points, sensor, observer)?;
            Source::Planes
        };
        self.note(before - self.points.len(), |count| CloudNote::StraysDropped { count });
        Ok(source)
    }
}
