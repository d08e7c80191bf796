//! The stored form of a [`Regression`]. Once released, every version here must go on loading.

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use super::{Names, Regression};
use crate::{Error, KernelKind, StandardKernel, error, version::Version};

/// Of `suffstat-regression`.
const NEWEST_VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
struct Record {
    // These two come first, so that another kind of file is named as such before its fields confuse.
    format: Format,
    version: Version<NEWEST_VERSION>,
    names: Option<Names>,
    dimension: usize,
    kernel: KernelKind,
    length_scale: f64,
    signal_std: f64,
    centre: Vec<f64>,
    prior_mean: f64,
    noise: Noise,
    points: Vec<f64>,
    values: Vec<f64>,
}

#[derive(Serialize, Deserialize)]
enum Format {
    #[serde(rename = "suffstat-regression")]
    Regression,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Noise {
    Common(f64),
    PerPoint(Vec<f64>),
}

impl Record {
    fn open(self) -> Result<Regression, Error> {
        error::length("coordinates of the centre", self.dimension, self.centre.len())?;
        let kernel =
            StandardKernel::new(self.kernel, self.length_scale, self.signal_std, &self.centre)?;
        let mut builder = Regression::builder(self.dimension, &self.points, &self.values)
            .prior_mean(self.prior_mean);
        if let Some(names) = self.names {
            builder = builder.names(names.coordinates, names.value);
        }
        match &self.noise {
            Noise::Common(std) => builder.noise_std(*std).fit_fixed(kernel),
            Noise::PerPoint(stds) => builder.noise_stds(stds).fit_fixed(kernel),
        }
    }
}

impl Serialize for Regression {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let record = Record {
            format: Format::Regression,
            version: Version::FIRST,
            names: self.names.clone(),
            dimension: self.dimension(),
            kernel: self.kernel.kind(),
            length_scale: self.kernel.length_scale(),
            signal_std: self.kernel.signal_std(),
            centre: self.kernel.centre().to_vec(),
            prior_mean: self.prior_mean,
            noise: self
                .noise_std
                .map_or_else(|| Noise::PerPoint(self.data.own_noise.clone()), Noise::Common),
            points: self.data.points.clone(),
            values: self.data.values.clone(),
        };
        record.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Regression {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Record::deserialize(deserializer)?.open().map_err(de::Error::custom)
    }
}
