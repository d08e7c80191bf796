//! The stored form of a [`Surface`]: its observations and parameters. Loading factors it again.

mod evidence;

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use suffstat_numeric::Version;

use self::evidence::{StoredCalibration, StoredFreeSpace};
use super::{
    Surface, SurfaceParameters,
    atlas::StoredAtlas,
    engine::Engine,
    patches::{CAPACITIES, Layout},
    prior::Prior,
    site::{Normal, Site, check_point},
    structure::{StoredStructure, Structure},
};
use crate::{Contact, Error, KernelKind, error, vector::Bounds};

pub(super) use self::evidence::points;

/// Of `suffstat-surface`. Version 2 adds estimated normals, free space, the calibration, walls, creases
/// and the atlas of a live map.
const NEWEST_VERSION: u32 = 2;

#[derive(Serialize, Deserialize)]
pub(crate) struct Record {
    format: Format,
    version: Version<NEWEST_VERSION>,
    dimension: usize,
    kernel: KernelKind,
    length_scale: f64,
    signal_std: f64,
    noise: f64,
    normal_noise: f64,
    prior_mean: f64,
    /// The low and the high corner of the region in which the surface is traced.
    domain: [Vec<f64>; 2],
    /// Absent for an exact surface.
    #[serde(skip_serializing_if = "Option::is_none")]
    patches: Option<StoredLayout>,
    sites: Vec<StoredSite>,
    #[serde(skip_serializing_if = "Option::is_none")]
    free_space: Option<StoredFreeSpace>,
    #[serde(skip_serializing_if = "Option::is_none")]
    calibration: Option<StoredCalibration>,
    #[serde(skip_serializing_if = "Option::is_none")]
    structure: Option<StoredStructure>,
    /// Of a live map. It holds the contacts, and `sites` is empty.
    #[serde(skip_serializing_if = "Option::is_none")]
    atlas: Option<StoredAtlas>,
}

/// A corner and the side of the largest cells, and the most sites in a patch.
#[derive(Serialize, Deserialize)]
struct StoredLayout {
    origin: Vec<f64>,
    side: f64,
    capacity: usize,
}

#[derive(Serialize, Deserialize)]
enum Format {
    #[serde(rename = "suffstat-surface")]
    Surface,
}

#[derive(Serialize, Deserialize)]
pub(super) struct StoredSite {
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
}

impl StoredSite {
    pub(super) fn of<const D: usize>(site: &Site<D>) -> Self {
        Self {
            point: site.point.to_vec(),
            value: Some(site.value).filter(|&value| value != 0.0),
            gradient: if let Normal::Measured(normal) = site.normal {
                Some(normal.into())
            } else {
                None
            },
            direction: if let Normal::Estimated(normal) = site.normal {
                Some(normal.into())
            } else {
                None
            },
            noise: site.noise_std,
            weight: Some(site.weight).filter(|&weight| weight != 1.0),
            anchor: site.is_anchor,
        }
    }

    /// `index` names the site in an error.
    pub(super) fn open<const D: usize>(&self, index: usize) -> Result<Site<D>, Error> {
        let point = vector("coordinate", &self.point, index)?;
        let contact = Contact { noise_std: self.noise, ..Contact::without_normal(point) };
        Ok(Site {
            value: error::finite("a value", self.value.unwrap_or(0.0))?,
            normal: match (&self.gradient, &self.direction) {
                (Some(gradient), _) => Normal::Measured(vector("gradient", gradient, index)?),
                (_, Some(direction)) => Normal::Estimated(vector("direction", direction, index)?),
                _ => Normal::Unknown,
            },
            weight: error::positive("a weight", self.weight.unwrap_or(1.0))?,
            is_anchor: self.anchor,
            ..Site::of_contact(&contact, index)?
        })
    }
}

impl<const D: usize> From<Surface<D>> for Record {
    #[inline(never)]
    fn from(surface: Surface<D>) -> Self {
        let SurfaceParameters {
            kernel,
            length_scale,
            signal_std,
            noise_std,
            normal_noise_std,
            prior_mean,
        } = surface.parameters();
        let atlas = surface.engine.atlas().map(StoredAtlas::of);
        let sites = if atlas.is_some() { &[] } else { surface.engine.sites() };
        let sites: Vec<_> = sites.iter().map(StoredSite::of).collect();
        let free_space =
            (!surface.free_space.is_empty()).then(|| StoredFreeSpace::of(&surface.free_space));
        let calibration = surface.calibration.as_deref().map(StoredCalibration::of);
        let is_plain = free_space.is_none()
            && calibration.is_none()
            && atlas.is_none()
            && surface.structure.is_none()
            && sites.iter().all(|site| site.direction.is_none());
        Self {
            format: Format::Surface,
            version: if is_plain { Version::FIRST } else { Version::NEWEST },
            dimension: D,
            kernel,
            length_scale,
            signal_std,
            noise: noise_std,
            normal_noise: normal_noise_std,
            prior_mean,
            domain: [surface.domain.low.to_vec(), surface.domain.high.to_vec()],
            patches: match &surface.engine {
                Engine::Exact(_) | Engine::Live(_) => None,
                Engine::Patched { patches, .. } => Some(StoredLayout {
                    origin: patches.layout.origin.to_vec(),
                    side: patches.layout.side,
                    capacity: patches.layout.capacity,
                }),
            },
            sites,
            atlas,
            free_space,
            calibration,
            structure: surface.structure.as_ref().map(|structure| structure.stored()),
        }
    }
}

pub(super) fn vector<const D: usize>(
    what: &'static str,
    numbers: &[f64],
    index: usize,
) -> Result<[f64; D], Error> {
    let vector = numbers.try_into().map_err(|_| Error::WrongLength {
        what: "dimensions",
        expected: D,
        found: numbers.len(),
    })?;
    check_point(what, vector, index).map(|()| vector)
}

impl<const D: usize> TryFrom<Record> for Surface<D> {
    type Error = Error;

    #[inline(never)]
    fn try_from(record: Record) -> Result<Self, Error> {
        let Record { kernel, length_scale, signal_std, noise, normal_noise, prior_mean, .. } =
            record;
        error::length("dimensions", D, record.dimension)?;
        let (count, limit) =
            (record.sites.iter().filter(|site| !site.anchor).count(), Self::MAX_POINTS);
        if count > limit {
            return Err(Error::TooManyPoints { count, limit });
        }
        let prior = Prior::new(SurfaceParameters {
            kernel,
            length_scale,
            signal_std,
            noise_std: noise,
            normal_noise_std: normal_noise,
            prior_mean,
        })?;
        let domain = Bounds {
            low: vector("domain", &record.domain[0], 0)?,
            high: vector("domain", &record.domain[1], 1)?,
        };
        error::positive("the domain's size", domain.sides()[domain.longest_axis()])?;
        if let Some(atlas) = record.atlas {
            return Ok(Self::plain(Engine::Live(atlas.open(prior)?), domain));
        }
        let site = |(index, stored): (usize, &StoredSite)| stored.open(index);
        let sites: Vec<Site<D>> =
            record.sites.iter().enumerate().map(site).collect::<Result<_, Error>>()?;
        let mut surface = match record.patches {
            Some(layout) => {
                Self::plain(Engine::patched(prior, layout.open(&sites)?, sites)?, domain)
            }
            None => Self::assemble(prior, sites, domain)?,
        };
        surface.free_space = Arc::new(
            record.free_space.map(|stored| stored.open(&domain)).transpose()?.unwrap_or_default(),
        );
        surface.calibration =
            record.calibration.map(StoredCalibration::open).transpose()?.map(Arc::new);
        surface.structure = record
            .structure
            .map(|stored| Structure::open(stored, &surface))
            .transpose()?
            .map(Arc::new);
        Ok(surface)
    }
}

impl StoredLayout {
    fn open<const D: usize>(self, sites: &[Site<D>]) -> Result<Layout<D>, Error> {
        let Self { origin, side, capacity } = self;
        let layout = Layout {
            origin: vector("origin", &origin, 0)?,
            side: error::positive("the side of a patch", side)?,
            capacity,
        };
        if !(CAPACITIES[0]..=CAPACITIES[1]).contains(&capacity) {
            return Err(Error::BadParameter {
                name: "the capacity of a patch",
                range: "from 80 to 256",
                value: capacity as f64,
            });
        }
        let reach = sites
            .iter()
            .map(|site| crate::vector::squared_distance(site.point, layout.origin))
            .fold(0.0, f64::max)
            .sqrt();
        if reach > 1e10 * side {
            return Err(Error::BadParameter {
                name: "the side of a patch",
                range: "in proportion to the data",
                value: side,
            });
        }
        Ok(layout)
    }
}
