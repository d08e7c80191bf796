//! The stored form of a [`Regression`]. Once released, every version here must go on loading.

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};
use suffstat_numeric::Version;

use super::{Names, Regression, Tails};
use crate::{Error, KernelFactor, KernelKind, KernelTerm, StandardKernel, error};

/// Of `suffstat-regression`.
const NEWEST_VERSION: u32 = 3;

#[derive(Serialize, Deserialize)]
struct Record {
    // These two come first, so that another kind of file is named as such before its fields confuse.
    format: Format,
    version: Version<NEWEST_VERSION>,
    names: Option<Names>,
    dimension: usize,
    #[serde(default)]
    terms: Vec<StoredTerm>,
    centre: Vec<f64>,
    prior_mean: f64,
    #[serde(default)]
    prior_mean_std: f64,
    noise: Noise,
    points: Vec<f64>,
    values: Vec<f64>,
    /// What each value's noise variance is multiplied by.
    #[serde(skip_serializing_if = "Option::is_none")]
    inflation: Option<Vec<f64>>,
    // Versions 1 and 2 give a kernel of one factor and one scale by these, and then have no `terms`.
    #[serde(skip_serializing)]
    kernel: Option<KernelKind>,
    #[serde(skip_serializing)]
    length_scale: Option<f64>,
    #[serde(skip_serializing)]
    signal_std: Option<f64>,
}

#[derive(Serialize, Deserialize)]
struct StoredTerm {
    signal_std: f64,
    factors: Vec<StoredFactor>,
}

#[derive(Serialize, Deserialize)]
struct StoredFactor {
    kernel: KernelKind,
    scales: Vec<f64>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    shape: Option<f64>,
}

impl StoredTerm {
    fn of(term: &KernelTerm) -> Self {
        let stored = |one: &KernelFactor| StoredFactor {
            kernel: one.kind,
            scales: one.scales.clone(),
            shape: one.shape,
        };
        Self { signal_std: term.signal_std, factors: term.factors.iter().map(stored).collect() }
    }

    fn open(self) -> KernelTerm {
        let factor = |StoredFactor { kernel, scales, shape }| {
            let plain = KernelFactor::new(kernel, scales);
            let shape = plain.shape.map(|first| Option::unwrap_or(shape, first));
            KernelFactor { is_tied: plain.has_one_scale(), shape, ..plain }
        };
        KernelTerm {
            signal_std: self.signal_std,
            factors: self.factors.into_iter().map(factor).collect(),
        }
    }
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
        let kernel = match (self.kernel, self.length_scale, self.signal_std) {
            (Some(kind), Some(length_scale), Some(signal_std)) if self.terms.is_empty() => {
                StandardKernel::new(kind, length_scale, signal_std, &self.centre)?
            }
            _ => {
                let terms = self.terms.into_iter().map(StoredTerm::open).collect();
                StandardKernel { terms, centre: self.centre }.checked()?
            }
        };
        let mut builder = Regression::builder(self.dimension, &self.points, &self.values)
            .prior_mean(self.prior_mean)
            .prior_mean_std(self.prior_mean_std);
        if let Some(names) = self.names {
            builder = builder.names(names.coordinates, names.value);
        }
        builder = match &self.noise {
            Noise::Common(std) => builder.noise_std(*std),
            Noise::PerPoint(stds) => builder.noise_stds(stds),
        };
        builder.fit_inflated(kernel, self.inflation)
    }
}

impl Serialize for Regression {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let inflation = (self.tails() == Tails::Student).then(|| self.data.inflation.clone());
        let record = Record {
            format: Format::Regression,
            version: Version::NEWEST,
            names: self.names.clone(),
            dimension: self.dimension(),
            terms: self.kernel.terms.iter().map(StoredTerm::of).collect(),
            centre: self.kernel.centre().to_vec(),
            prior_mean: self.prior_mean,
            noise: self
                .noise_std
                .map_or_else(|| Noise::PerPoint(self.data.own_noise.clone()), Noise::Common),
            points: self.data.points.clone(),
            values: self.data.values.clone(),
            prior_mean_std: self.prior_mean_std,
            inflation,
            kernel: None,
            length_scale: None,
            signal_std: None,
        };
        record.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Regression {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Record::deserialize(deserializer)?.open().map_err(de::Error::custom)
    }
}
