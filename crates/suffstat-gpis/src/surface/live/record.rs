//! A live map to its [record](MapRecord) and back.

use suffstat_numeric::Version;

use super::map::{LiveMap, LiveMapBuilder};
use crate::Error;
use crate::surface::{
    field::Atlas,
    record::{MapFormat, MapRecord, ParameterSource, damaged},
};

impl<const D: usize> From<LiveMap<D>> for MapRecord {
    #[inline(never)]
    fn from(map: LiveMap<D>) -> Self {
        let LiveMapBuilder { stated, lambda, outlier_gate, capacity, .. } = map.settings;
        Self {
            format: MapFormat::Map,
            version: Version::NEWEST,
            dimension: D,
            parameters: if stated.is_some() {
                ParameterSource::Stated
            } else {
                ParameterSource::Estimated
            },
            lambda,
            outlier_gate,
            capacity,
            next_id: map.next_id,
            reviewed: map.reviewed,
            surface: map.surface().clone().into(),
        }
    }
}

impl<const D: usize> TryFrom<MapRecord> for LiveMap<D> {
    type Error = Error;

    #[inline(never)]
    fn try_from(record: MapRecord) -> Result<Self, Error> {
        let MapRecord { lambda, outlier_gate, next_id, reviewed, surface, .. } = record;
        let prior = surface.prior::<D>()?;
        let no_atlas = Error::WrongLength { what: "atlases", expected: 1, found: 0 };
        let atlas = Atlas::open(surface.atlas.ok_or(no_atlas)?, prior)?;
        if next_id > u64::MAX / 2 || atlas.keys().any(|key| key.id >= next_id) {
            return Err(damaged("the next id", "above all those in use", next_id as f64));
        }
        let mut settings = Self::builder(prior.parameters)
            .capacity(record.capacity)
            .probe_radius(surface.probe_radius.unwrap_or(0.0));
        settings.stated.take_if(|_| record.parameters == ParameterSource::Estimated);
        (settings.lambda, settings.outlier_gate) = (lambda, outlier_gate);
        let mut map = settings.around(atlas)?;
        (map.next_id, map.reviewed) = (next_id, reviewed);
        Ok(map)
    }
}
