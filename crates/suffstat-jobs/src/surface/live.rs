//! A live map of either dimension.

use std::path::Path;

use serde::Serialize;
use suffstat::gpis::{Admission, ContactId, LiveMap, Ray, geometry::CloudFrame};

use super::{
    depth::DepthInput,
    model::{SurfaceModel, SurfaceRecord},
    no_return::{self, has_returned},
    options::SurfaceOptions,
    points::{PointInput, vectors},
    poses::Poses,
    rays::origins,
};
use crate::{
    checks::{Range, in_range},
    error::{Error, Result, bad_data, usage},
    files::Files,
    given::set_given,
    message::{Message, Setting},
};

/// The settings of a [`LiveModel`]. By default it takes every contact.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct LiveOptions {
    /// The most clusters of contacts. Beyond it, those that carry least information are evicted. It bounds the free space too.
    pub capacity: Option<usize>,
    /// Take only contacts that are worth more than this many nats.
    pub lambda: Option<f64>,
    /// Refuse contacts more than this many predicted standard deviations off the surface.
    pub outlier_gate: Option<f64>,
    /// The points are the centres of a ball tip of this radius.
    pub probe_radius: Option<f64>,
}

/// A surface that changes reading by reading.
#[derive(Clone, Debug, Serialize)]
pub struct LiveModel {
    #[serde(flatten)]
    pub(crate) map: AnyMap,
    /// The scanner's greatest range, once a scan has shown it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) range_limit: Option<f64>,
}

#[derive(Clone, Debug, Serialize)]
#[serde(untagged)]
pub(crate) enum AnyMap {
    Planar(Box<LiveMap<2>>),
    Spatial(Box<LiveMap<3>>),
}

/// Evaluates `$body` with the map of whichever dimension it has.
macro_rules! with_map {
    ($any:expr, |$map:ident| $body:expr) => {
        match $any {
            AnyMap::Planar($map) => $body,
            AnyMap::Spatial($map) => $body,
        }
    };
}

/// What a batch of readings did to a [`LiveModel`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Inserted {
    /// For each point, the id of the contact that it became or joined; `None` if it missed, had no return or
    /// was refused.
    pub ids: Vec<Option<u64>>,
    /// The contacts that were seen to have gone, or were evicted, which may include some of these.
    pub forgotten: Vec<u64>,
    /// The choices that were made in reading the points.
    pub notes: Vec<Message>,
}

impl LiveModel {
    /// An empty map for contacts with this standard deviation. It finds its other parameters itself.
    ///
    /// # Errors
    /// A dimension other than 2 or 3, or a number that is not positive.
    pub fn new(dimension: usize, noise: f64, options: &LiveOptions) -> Result<Self, Error> {
        in_range(&[
            (Setting::Noise, Some(noise), Range::Positive),
            (Setting::Capacity, options.capacity.map(|count| count as f64), Range::Positive),
            (Setting::Lambda, options.lambda, Range::Positive),
            (Setting::OutlierGate, options.outlier_gate, Range::Positive),
            (Setting::ProbeRadius, options.probe_radius, Range::NonNegative),
        ])?;
        let map = match dimension {
            2 => AnyMap::Planar(empty(noise, options)?),
            3 => AnyMap::Spatial(empty(noise, options)?),
            _ => {
                return Err(usage![
                    Setting::Dimension,
                    format!(" must be 2 or 3, not {dimension}")
                ]);
            }
        };
        Ok(Self { map, range_limit: None })
    }

    /// The number of contacts. Those that were merged count as one.
    pub fn len(&self) -> usize {
        with_map!(&self.map, |map| map.len())
    }

    /// Whether it has no contact.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The surface as it is now. It is cheap to take, but while it lasts, a change copies what it alters.
    pub fn surface(&self) -> SurfaceModel {
        fn record<const D: usize>(map: &LiveMap<D>) -> SurfaceRecord<D> {
            let coordinates = ["x", "y", "z"][..D].iter().map(|&name| name.into()).collect();
            SurfaceRecord { surface: map.surface().clone(), coordinates }
        }
        match &self.map {
            AnyMap::Planar(map) => SurfaceModel::planar(record(map)),
            AnyMap::Spatial(map) => SurfaceModel::spatial(record(map)),
        }
    }

    /// Takes the readings of one moment: contacts, with any normals, origins, groups and noises, and misses. A point that is
    /// not finite is a beam with no return, and is passed over. `pcd_frame` is as for a [fit](SurfaceOptions::pcd_frame).
    ///
    /// # Errors
    /// Points of another dimension, a normal that is not finite, or a miss without an origin. The map is
    /// then unchanged.
    pub fn insert(
        &mut self,
        points: &PointInput,
        pcd_frame: Option<CloudFrame>,
    ) -> Result<Inserted, Error> {
        let options = SurfaceOptions { pcd_frame, ..SurfaceOptions::default() };
        with_map!(&mut self.map, |map| insert(map, points, &options, &mut self.range_limit))
    }

    /// Takes a depth image, from a camera at one `pose` or else at the origin. There is an id for each pixel.
    ///
    /// # Errors
    /// A 2-D map, or several poses. The map is then unchanged.
    pub fn insert_frame(
        &mut self,
        depths: &DepthInput,
        pose: Option<&Poses>,
    ) -> Result<Inserted, Error> {
        let AnyMap::Spatial(map) = &mut self.map else {
            return Err(bad_data!["the map is 2-D, but a depth image is 3-D"]);
        };
        let pose = pose.map(|pose| pose.single(Setting::Pose)).transpose()?.unwrap_or_default();
        let insertion = depths.origin.blame(map.insert_frame(&depths.frame, pose))?;
        Ok(Inserted {
            ids: insertion.admissions.into_iter().map(id_of).collect(),
            forgotten: insertion.forgotten.into_iter().map(u64::from).collect(),
            notes: depths.notes.clone(),
        })
    }

    /// Takes contacts out, and returns how many of them were there.
    pub fn remove(&mut self, ids: &[u64]) -> usize {
        ids.iter()
            .filter(|&&id| with_map!(&mut self.map, |map| map.remove(ContactId::from(id))))
            .count()
    }

    /// Saves it whole, with its ids and settings, as `.json`.
    ///
    /// # Errors
    /// Another extension, or a file that cannot be made.
    pub fn save(&self, files: &mut Files, path: &Path) -> Result<(), Error> {
        files.json(path, self)
    }
}

fn id_of(admission: Admission) -> Option<u64> {
    match admission {
        Admission::Admitted(id) | Admission::Merged(id) => Some(id.into()),
        _ => None,
    }
}

fn empty<const D: usize>(noise: f64, options: &LiveOptions) -> Result<Box<LiveMap<D>>> {
    let mut builder = LiveMap::with_noise(noise);
    set_given!(builder:
        capacity(options.capacity),
        lambda(options.lambda),
        outlier_gate(options.outlier_gate),
        probe_radius(options.probe_radius),
    );
    Ok(Box::new(builder.build()?))
}

fn insert<const D: usize>(
    map: &mut LiveMap<D>,
    points: &PointInput,
    options: &SurfaceOptions,
    range_limit: &mut Option<f64>,
) -> Result<Inserted> {
    points.check_dimension::<D>()?;
    let mut notes = points.notes.clone();
    let points = &*points.in_world(options, &mut notes)?;
    let origins = origins::<D>(points, options, &mut notes);
    let is_lost = no_return::find(points, &origins, range_limit, &mut notes);
    let (mut contacts, mut misses) = (Vec::new(), Vec::new());
    for (index, &end) in vectors::<D>(&points.coordinates).iter().enumerate() {
        let row = points.rows[index];
        if points.is_hit(index) {
            let mut contact = points.contact(index, origins[index]);
            if is_lost[index] {
                contact.point = [f64::NAN; D];
            }
            if !is_lost[index] && !contact.normal.is_none_or(has_returned) {
                return points.origin.blame(Err(bad_data![format!(
                    "the normal in row {row} is not finite; write zeros for none"
                )]));
            }
            contacts.push(contact);
        } else if !is_lost[index] {
            let origins_setting = Setting::Reading(suffstat_io::ReadOption::Origins);
            let no_origin = || {
                bad_data![format!("the miss in row {row} has no origin; give "), origins_setting]
            };
            misses.push(Ray::new(points.origin.blame(origins[index].ok_or_else(no_origin))?, end));
        }
    }
    let insertion = points.origin.blame(map.insert_all(&contacts, &misses))?;
    let mut admissions = insertion.admissions.into_iter();
    let id = |index| id_of(points.is_hit(index).then(|| admissions.next())??);
    Ok(Inserted {
        ids: (0..points.rows.len()).map(id).collect(),
        forgotten: insertion.forgotten.into_iter().map(u64::from).collect(),
        notes,
    })
}
