//! The stored form of a [`Regression`]. Once released, every version here must go on loading.

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};
use suffstat_numeric::Version;

use super::{
    Regression, Transform, band::Band, coordinates::Embedding, model::Names, noise::NoiseLaw,
};
use crate::{
    Error, KernelFactor, KernelKind, KernelTerm, StandardKernel, error,
    kernel::{Detail, Span},
};

/// Of `suffstat-regression`.
const NEWEST_VERSION: u32 = 3;

#[derive(Serialize, Deserialize)]
struct Record {
    // These two come first, so that another kind of file is named as such before its fields confuse.
    format: Format,
    version: Version<NEWEST_VERSION>,
    names: Option<Names>,
    dimension: usize,
    /// Absent if all coordinates are plain numbers.
    embedding: Option<Embedding>,
    #[serde(default)]
    transform: Transform,
    #[serde(default)]
    terms: Vec<StoredTerm>,
    centre: Vec<f64>,
    prior_mean: f64,
    #[serde(default)]
    prior_mean_std: f64,
    noise: Noise,
    #[serde(default)]
    noise_profiles: NoiseLaw,
    #[serde(default)]
    band: Band,
    /// Absent if the model is exact.
    neighbours: Option<usize>,
    points: Vec<f64>,
    values: Vec<f64>,
    /// What each value's noise variance is multiplied by, for its weight and its place.
    #[serde(skip_serializing_if = "Option::is_none")]
    loudness: Option<Vec<f64>>,
    /// What it is multiplied by for being wild.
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
    /// Before version 3, the scales measure the axes in turn.
    spans: Option<Vec<Span>>,
    #[serde(default)]
    detail: Detail,
}

impl StoredTerm {
    fn of(term: &KernelTerm) -> Self {
        let stored = |one: &KernelFactor| StoredFactor {
            kernel: one.kind,
            scales: one.scales.clone(),
            shape: one.shape,
            spans: Some(one.spans.clone()),
            detail: one.detail.clone(),
        };
        Self { signal_std: term.signal_std, factors: term.factors.iter().map(stored).collect() }
    }

    fn open(self) -> KernelTerm {
        let factor = |StoredFactor { kernel, scales, shape, spans, detail }| {
            let plain = KernelFactor::new(kernel, scales);
            let shape =
                plain.shape.and(shape).or(plain.shape.filter(|_| kernel != KernelKind::Season));
            let spans = spans.unwrap_or_else(|| plain.spans.clone());
            KernelFactor { is_tied: plain.has_one_scale(), shape, spans, detail, ..plain }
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
        let width = self.embedding.as_ref().map_or(self.dimension, Embedding::width);
        error::length("coordinates of the centre", width, self.centre.len())?;
        self.noise_profiles.check(width)?;
        self.band.check(width)?;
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
            .prior_mean_std(self.prior_mean_std)
            .transform(self.transform)
            .neighbours(self.neighbours.unwrap_or(usize::MAX));
        if let Some(embedding) = &self.embedding {
            builder = builder.coordinates(embedding.coordinates.clone());
        }
        if let Some(names) = self.names {
            builder = builder.names(names.coordinates, names.value);
        }
        builder = match &self.noise {
            Noise::Common(std) => builder.noise_std(*std),
            Noise::PerPoint(stds) => builder.noise_stds(stds),
        };
        let mut rows = builder.screen(false, |flat| self.embedding.unwrap_or(flat))?;
        for (stored, factors) in
            [(self.loudness, &mut rows.data.loudness), (self.inflation, &mut rows.data.inflation)]
        {
            let Some(stored) = stored else { continue };
            error::length("factors of the noise", factors.len(), stored.len())?;
            stored
                .iter()
                .try_for_each(|&one| error::positive("a factor of the noise", one).map(drop))?;
            *factors = stored;
        }
        let model = builder.condition(&rows, builder.request().as_given(&rows.data, kernel))?;
        Ok(Regression { law: self.noise_profiles, band: self.band, ..model })
    }
}

impl Serialize for Regression {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let data = &self.process.data;
        let unless_ones =
            |factors: &[f64]| factors.iter().any(|&one| one != 1.0).then(|| factors.to_vec());
        let record = Record {
            format: Format::Regression,
            version: Version::NEWEST,
            names: self.names.clone(),
            dimension: self.dimension(),
            embedding: Some(self.embedding.clone()),
            transform: self.transform,
            terms: self.kernel().terms.iter().map(StoredTerm::of).collect(),
            centre: self.kernel().centre().to_vec(),
            prior_mean: self.prior_mean(),
            noise_profiles: self.law.clone(),
            band: self.band.clone(),
            neighbours: self.neighbours(),
            noise: self
                .noise_std()
                .map_or_else(|| Noise::PerPoint(data.own_noise.clone()), Noise::Common),
            points: self.points.clone(),
            values: self.values.clone(),
            prior_mean_std: self.prior_mean_std(),
            loudness: unless_ones(&data.loudness),
            inflation: unless_ones(&data.inflation),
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
