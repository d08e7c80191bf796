//! The stored form of a [`Surface`]: its observations and parameters. Loading factors it again.

use serde::{Deserialize, Serialize};

use super::{
    Surface, SurfaceParameters,
    engine::Engine,
    patches::{CAPACITIES, Layout},
    prior::Prior,
    site::{Site, check_point},
};
use crate::{Contact, Error, KernelKind, error, vector::Bounds, version::Version};

/// Of `suffstat-surface`.
const NEWEST_VERSION: u32 = 1;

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
struct StoredSite {
    point: Vec<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    value: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    gradient: Option<Vec<f64>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    noise: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    weight: Option<f64>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    anchor: bool,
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
        let stored = |site: &Site<D>| StoredSite {
            point: site.point.to_vec(),
            value: Some(site.value).filter(|&value| value != 0.0),
            gradient: site.gradient.map(Vec::from),
            noise: site.noise_std,
            weight: Some(site.weight).filter(|&weight| weight != 1.0),
            anchor: site.is_anchor,
        };
        Self {
            format: Format::Surface,
            version: Version::FIRST,
            dimension: D,
            kernel,
            length_scale,
            signal_std,
            noise: noise_std,
            normal_noise: normal_noise_std,
            prior_mean,
            domain: [surface.domain.low.to_vec(), surface.domain.high.to_vec()],
            patches: match &surface.engine {
                Engine::Exact(_) => None,
                Engine::Patched { patches, .. } => Some(StoredLayout {
                    origin: patches.layout.origin.to_vec(),
                    side: patches.layout.side,
                    capacity: patches.layout.capacity,
                }),
            },
            sites: surface.engine.sites().iter().map(stored).collect(),
        }
    }
}

fn vector<const D: usize>(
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
        let limit = Self::MAX_POINTS + super::MAX_ANCHORS;
        if record.sites.len() > limit {
            return Err(Error::TooManyPoints { count: record.sites.len(), limit });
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
        let site = |(index, stored): (usize, &StoredSite)| {
            let contact = Contact {
                point: vector("coordinate", &stored.point, index)?,
                normal: None,
                noise_std: stored.noise,
            };
            Ok(Site {
                value: error::finite("a value", stored.value.unwrap_or(0.0))?,
                gradient: stored
                    .gradient
                    .as_ref()
                    .map(|gradient| vector("gradient", gradient, index))
                    .transpose()?,
                weight: error::positive("a weight", stored.weight.unwrap_or(1.0))?,
                is_anchor: stored.anchor,
                ..Site::of_contact(&contact, index)?
            })
        };
        let sites: Vec<Site<D>> =
            record.sites.iter().enumerate().map(site).collect::<Result<_, Error>>()?;
        let Some(StoredLayout { origin, side, capacity }) = record.patches else {
            return Self::assemble(prior, sites, domain);
        };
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
        Ok(Self { engine: Engine::patched(prior, layout, sites)?, domain })
    }
}
