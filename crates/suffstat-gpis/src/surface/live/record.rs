//! The stored form of a [`LiveMap`]: its surface, settings and counters.

use serde::{Deserialize, Serialize};
use suffstat_numeric::Version;

use super::{LiveMap, LiveMapBuilder, Retention, Scaling};
use crate::{Error, Surface, error, surface::Record};

/// Of `suffstat-map`.
const NEWEST_VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
pub(crate) struct MapRecord {
    format: Format,
    version: Version<NEWEST_VERSION>,
    dimension: usize,
    scaling: Scaling,
    retention: Retention,
    lambda: Option<f64>,
    outlier_gate: Option<f64>,
    capacity: usize,
    next_id: u64,
    reviewed: usize,
    surface: Record,
}

#[derive(Serialize, Deserialize)]
enum Format {
    #[serde(rename = "suffstat-map")]
    Map,
}

impl<const D: usize> From<LiveMap<D>> for MapRecord {
    #[inline(never)]
    fn from(map: LiveMap<D>) -> Self {
        let LiveMapBuilder { scaling, retention, lambda, outlier_gate, capacity, .. } =
            map.settings;
        Self {
            format: Format::Map,
            version: Version::NEWEST,
            dimension: D,
            scaling,
            retention,
            lambda,
            outlier_gate,
            capacity,
            next_id: map.next_id,
            reviewed: map.reviewed,
            surface: map.surface.into(),
        }
    }
}

impl<const D: usize> TryFrom<MapRecord> for LiveMap<D> {
    type Error = Error;

    #[inline(never)]
    fn try_from(record: MapRecord) -> Result<Self, Error> {
        let MapRecord { scaling, retention, lambda, outlier_gate, next_id, reviewed, .. } = record;
        error::length("dimensions", D, record.dimension)?;
        let surface = Surface::try_from(record.surface)?;
        let settings = LiveMapBuilder {
            lambda,
            outlier_gate,
            ..LiveMapBuilder::new(surface.parameters(), scaling, retention)
                .capacity(record.capacity)
        };
        let no_atlas = Error::WrongLength { what: "atlases", expected: 1, found: 0 };
        let ids = surface.engine.atlas().ok_or(no_atlas)?.ids();
        if next_id > u64::MAX / 2 || ids.iter().any(|&(id, key)| id.max(key.id) >= next_id) {
            let (name, range) = ("the next id", "above all those in use");
            return Err(Error::BadParameter { name, range, value: next_id as f64 });
        }
        Ok(Self {
            surface,
            clusters: ids.into_iter().collect(),
            next_id,
            reviewed,
            ..settings.build()?
        })
    }
}
