//! The stored formats as plain data: `suffstat-surface` and `suffstat-map`.
//!
//! A record holds observations and parameters, and loading fits them again. Lists of points are flat.
//! Older versions have the same layout, less the keys that are optional here and with some that are
//! passed over: the `drift` of a calibration, and a map's `retention` and the `members` and
//! `standing` of its clusters.

use serde::{Deserialize, Serialize};
use suffstat_geometry::Bounds;
use suffstat_numeric::Version;

use super::{
    evidence::Votes,
    process::{Group, Normal, Prior, Site, SurfaceParameters},
};
use crate::{
    Contact, Error, KernelKind,
    error::{self, check_point},
};

#[derive(Serialize, Deserialize)]
pub(crate) struct SurfaceRecord {
    format: SurfaceFormat,
    version: Version<3>,
    pub(crate) dimension: usize,
    pub(crate) kernel: KernelKind,
    #[serde(flatten)]
    pub(crate) parameters: StoredParameters,
    /// The low and the high corner of the region in which the surface is traced.
    pub(crate) domain: [Vec<f64>; 2],
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) floor: Option<StoredFloor>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) probe_radius: Option<f64>,
    /// What the groups' poses still add to the std.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) pose_std: Option<f64>,
    /// Absent for an exact surface.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) patches: Option<StoredLayout>,
    pub(super) sites: Vec<StoredSite>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) free_space: Option<StoredFreeSpace>,
    /// Of the smooth fit. Versions 1 and 2 may lack it, and it is then found on loading.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) calibration: Option<StoredCalibration>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) structure: Option<StoredStructure>,
    /// Of the structure as a whole, if groups were held out from it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) structure_calibration: Option<StoredCalibration>,
    /// Versions 1 and 2 lack them, and they are then found on loading.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) obstacles: Option<StoredObstacles>,
    /// Of a live map. It holds the contacts and the free space, and `sites` is empty.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) atlas: Option<StoredAtlas>,
}

impl SurfaceRecord {
    /// With no observations yet.
    pub(crate) fn new<const D: usize>(prior: &Prior, domain: Bounds<D>) -> Self {
        Self {
            format: SurfaceFormat::Surface,
            version: Version::NEWEST,
            dimension: D,
            kernel: prior.parameters.kernel,
            parameters: StoredParameters::of(prior),
            domain: [domain.low.into(), domain.high.into()],
            floor: None,
            probe_radius: None,
            pose_std: None,
            patches: None,
            sites: Vec::new(),
            free_space: None,
            calibration: None,
            structure: None,
            structure_calibration: None,
            obstacles: None,
            atlas: None,
        }
    }

    pub(crate) fn prior<const D: usize>(&self) -> Result<Prior, Error> {
        error::length("dimensions", D, self.dimension)?;
        self.parameters.open(self.kernel)
    }
}

#[derive(Serialize, Deserialize)]
enum SurfaceFormat {
    #[serde(rename = "suffstat-surface")]
    Surface,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct MapRecord {
    pub(crate) format: MapFormat,
    pub(crate) version: Version<2>,
    pub(crate) dimension: usize,
    /// Version 1 calls it `scaling`.
    #[serde(alias = "scaling")]
    pub(crate) parameters: ParameterSource,
    pub(super) lambda: Option<f64>,
    pub(super) outlier_gate: Option<f64>,

    pub(super) capacity: usize,
    pub(super) next_id: u64,
    pub(super) reviewed: usize,
    pub(crate) surface: SurfaceRecord,
}

#[derive(Serialize, Deserialize)]
pub(crate) enum MapFormat {
    #[serde(rename = "suffstat-map")]
    Map,
}

#[derive(PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum ParameterSource {
    Stated,
    Estimated,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct StoredParameters {
    length_scale: f64,
    signal_std: f64,
    noise: f64,
    normal_noise: f64,
    /// Version 2 leaves it out of a creased surface's sheets.
    #[serde(default)]
    prior_mean: f64,
}

impl StoredParameters {
    pub(crate) fn of(prior: &Prior) -> Self {
        let SurfaceParameters { length_scale, signal_std, prior_mean, .. } = prior.parameters;
        let (noise, normal_noise) = (prior.parameters.noise_std, prior.parameters.normal_noise_std);
        Self { length_scale, signal_std, noise, normal_noise, prior_mean }
    }

    pub(crate) fn open(&self, kernel: KernelKind) -> Result<Prior, Error> {
        Prior::new(SurfaceParameters {
            kernel,
            length_scale: self.length_scale,
            signal_std: self.signal_std,
            noise_std: self.noise,
            normal_noise_std: self.normal_noise,
            prior_mean: self.prior_mean,
        })
    }
}

#[derive(Serialize, Deserialize)]
pub(crate) struct StoredSite {
    point: Vec<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    value: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    gradient: Option<Vec<f64>>,
    /// An estimated normal, along which the slope is 1.
    #[serde(skip_serializing_if = "Option::is_none")]
    direction: Option<Vec<f64>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    noise: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    weight: Option<f64>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    anchor: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    group: Option<Group>,
}

impl StoredSite {
    pub(crate) fn of<const D: usize>(site: &Site<D>) -> Self {
        let (normal, is_estimate) = (site.normal.direction(), site.has_estimated_normal());
        Self {
            point: site.point.to_vec(),
            value: Some(site.value).filter(|&value| value != 0.0),
            gradient: normal.filter(|_| !is_estimate).map(Vec::from),
            direction: normal.filter(|_| is_estimate).map(Vec::from),
            noise: site.noise_std,
            weight: Some(site.weight).filter(|&weight| weight != 1.0),
            anchor: site.is_anchor,
            group: site.group,
        }
    }

    /// `index` names the site in an error.
    pub(crate) fn open<const D: usize>(&self, index: usize) -> Result<Site<D>, Error> {
        let point = open_vector("coordinate", &self.point, index)?;
        let contact = Contact { noise_std: self.noise, ..Contact::without_normal(point) };
        Ok(Site {
            value: error::finite("a value", self.value.unwrap_or(0.0))?,
            normal: match (&self.gradient, &self.direction) {
                (Some(gradient), _) => Normal::Measured(open_vector("gradient", gradient, index)?),
                (_, Some(direction)) => {
                    Normal::Estimated(open_vector("direction", direction, index)?)
                }
                _ => Normal::Unknown,
            },
            weight: error::positive("a weight", self.weight.unwrap_or(1.0))?,
            is_anchor: self.anchor,
            group: self.group,
            ..Site::of_contact(&contact, index)?
        })
    }
}

#[derive(Serialize, Deserialize)]
pub(crate) struct StoredFloor {
    pub(super) up: Vec<f64>,
    pub(super) height: f64,
}

/// A corner and the side of the largest cells, and the most sites in a patch.
#[derive(Serialize, Deserialize)]
pub(crate) struct StoredLayout {
    pub(crate) origin: Vec<f64>,
    pub(crate) side: f64,
    pub(super) capacity: usize,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct StoredFreeSpace {
    pub(crate) cell: f64,
    pub(super) hits: Vec<Fan>,
    pub(super) misses: Vec<Fan>,
    pub(crate) inside: Vec<f64>,
    pub(crate) outside: Vec<f64>,
}

/// Consecutive rays from one origin.
#[derive(Serialize, Deserialize)]
pub(crate) struct Fan {
    pub(crate) origin: Vec<f64>,
    pub(super) ends: Vec<f64>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct StoredObstacles {
    pub(super) points: Vec<f64>,
    pub(super) noises: Vec<f64>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct StoredCalibration {
    pub(crate) scale: f64,
    pub(super) roughness: f64,
    pub(crate) points: Vec<f64>,
    pub(crate) misfits: Vec<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) far: Option<FarScale>,
}

/// The scale of the variance between groups, and the process's own stds over which it takes over.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct FarScale {
    pub(super) from: f64,
    pub(super) to: f64,
    pub(super) scale: f64,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum StoredStructure {
    Wall(Box<StoredWall>),
    Creased(StoredCreases),
}

#[derive(Serialize, Deserialize)]
pub(crate) struct StoredSheet {
    #[serde(flatten)]
    pub(crate) parameters: StoredParameters,
    /// Numbers of samples.
    pub(super) members: Vec<usize>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(super) anchors: Vec<StoredSite>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct StoredWall {
    pub(super) thickness: f64,
    pub(super) sheet: StoredSheet,
    /// For each member, whether the sheet's gradient is its normal, and not the opposite.
    pub(super) in_front: Vec<bool>,
    /// The gradient that each member observes, if the contacts have no measured normals.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(super) gradients: Vec<f64>,
    pub(super) rim: Vec<f64>,
    /// A point of a level rim and then its normal, or empty.
    pub(super) lid: Vec<f64>,
    /// Places that rays or contacts show to be open, and those of them that lie within the rim.
    #[serde(default)]
    pub(super) openings: Vec<f64>,
    #[serde(default)]
    pub(super) holes: Vec<f64>,
    /// Each centre and radius.
    #[serde(default)]
    pub(super) bridges: Vec<(Vec<f64>, f64)>,
    pub(super) attachment: Option<StoredAttachment>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct StoredAttachment {
    pub(super) solid: StoredSheet,
    pub(super) in_front: bool,
    pub(crate) points: Vec<f64>,
    /// The rim's, if absent.
    pub(super) spacing: Option<f64>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct StoredCreases {
    pub(super) sheets: Vec<StoredFace>,
    pub(super) joins: Vec<StoredJoin>,
    pub(super) unexplained: f64,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct StoredFace {
    pub(crate) centre: Vec<f64>,
    pub(crate) gradient: Vec<f64>,
    /// Whether near members are merged before they are observed.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(crate) is_merged: bool,
    #[serde(flatten)]
    pub(super) sheet: StoredSheet,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct StoredJoin {
    pub(crate) centre: Vec<f64>,
    pub(crate) radius: f64,
    pub(crate) terms: Vec<Vec<usize>>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct StoredAtlas {
    pub(super) clock: u64,
    /// The number of scans that have voted.
    #[serde(default)]
    pub(super) scans: u64,
    /// Whether any cluster has been.
    #[serde(default)]
    pub(super) evicted: bool,
    pub(super) clusters: Vec<StoredCluster>,
    /// Of the inducing points.
    pub(super) net_spacing: f64,
    /// The ids of the clusters that are inducing points.
    pub(super) net: Vec<u64>,
    pub(crate) cell: f64,
    pub(super) ray_lengths: RayLengths,
    /// The place of each block of cells, and its bits in hexadecimal, as JSON's numbers hold too few.
    pub(super) swept: Vec<(Vec<i64>, String)>,
    /// Each centre and radius.
    pub(super) voids: Vec<(Vec<f64>, f64)>,
    /// Each origin and end, and the contact's noise if it hit.
    pub(super) recent: Vec<(Vec<f64>, Vec<f64>, Option<f64>)>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct StoredCluster {
    pub(super) id: u64,
    /// The position of its first contact.
    pub(crate) first: Vec<f64>,
    pub(crate) mean: StoredSite,
    /// A newer mean, which the charts do not have yet.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) pending: Option<StoredSite>,
    /// The distance from its first contact to its farthest. Version 1 lacks it.
    pub(super) spread: Option<f64>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(super) bare: bool,
    pub(super) born: u64,
    /// Version 1 lacks them.
    pub(super) votes: Option<Votes>,
}

/// The lengths of a live map's rays so far.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(crate) struct RayLengths {
    pub(crate) count: f64,
    /// A geometric mean is not swayed by a few very long rays.
    pub(super) sum_of_logs: f64,
}

/// One stored point or direction. `index` names it in an error.
pub(super) fn open_vector<const D: usize>(
    what: &'static str,
    numbers: &[f64],
    index: usize,
) -> Result<[f64; D], Error> {
    error::length("dimensions", D, numbers.len())?;
    let vector = std::array::from_fn(|axis| numbers[axis]);
    check_point(what, vector, index).map(|()| vector)
}

pub(super) fn open_points<const D: usize>(flat: &[f64]) -> Result<&[[f64; D]], Error> {
    error::length("coordinates", flat.len().next_multiple_of(D), flat.len())?;
    error::all_finite("coordinate", flat, D).map(|()| flat.as_chunks().0)
}

/// The error for a stored number that no release would have written.
pub(super) fn damaged(name: &'static str, range: &'static str, value: f64) -> Error {
    Error::BadParameter { name, range, value }
}
