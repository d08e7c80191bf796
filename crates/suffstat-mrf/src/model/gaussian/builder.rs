//! Checking the parameters of a field, and estimating those that are not given.

use suffstat_info::Observer;
use suffstat_numeric::median;

use super::{
    estimate::{self, CouplingParameters, Differences},
    field::{FieldParameters, GaussianField},
};
use crate::{
    data::{Couplings, Guide, Samples, Standard, standard_guide, without_spikes},
    error::{self, Error},
};

/// The settings of a [`GaussianField`]. Whatever is not set is estimated from the samples.
///
/// | Setting | Paper | Units | Range | Estimate |
/// |---|---|---|---|---|
/// | [`noise_std`](Self::noise_std) | σ | value | > 0 | from the median difference of neighbours |
/// | [`smoothness`](Self::smoothness) | μ | 1/value² | > 0 | from a Student-t fit to the differences |
/// | [`edge_sensitivity`](Self::edge_sensitivity) | ρ | 1/value² | ≥ 0 | from the same fit |
///
/// With ρ = 0 or a guide the prior has not seen the data, so σ and μ maximise the marginal likelihood
/// instead. With several channels, parameters are in the units of the first, and the others are scaled
/// to have the same root-mean-square difference between neighbours.
#[derive(Clone, Debug)]
#[must_use]
pub struct FieldBuilder<'a> {
    samples: &'a Samples,
    noise: NoiseSetting<'a>,
    smoothness: Option<f64>,
    edge_sensitivity: Option<f64>,
    source: CouplingSource<'a>,
    ignores_spikes: bool,
    observer: Observer,
}

#[derive(Clone, Copy, Debug)]
enum NoiseSetting<'a> {
    Estimated,
    Same(f64),
    Each(&'a [f64]),
}

/// Where the couplings come from.
#[derive(Clone, Copy, Debug)]
enum CouplingSource<'a> {
    Data,
    Guide(&'a Samples),
    /// Like a guide, but of no use to restoring.
    Edges(&'a Samples),
    Given(&'a [f64]),
}

impl GaussianField {
    /// A field with every parameter estimated.
    ///
    /// # Errors
    /// Those of [`FieldBuilder::build`].
    pub fn new(samples: &Samples) -> Result<Self, Error> {
        Self::builder(samples).build()
    }

    /// A field with some parameters given.
    pub fn builder(samples: &Samples) -> FieldBuilder<'_> {
        FieldBuilder {
            samples,
            noise: NoiseSetting::Estimated,
            smoothness: None,
            edge_sensitivity: None,
            source: CouplingSource::Data,
            ignores_spikes: false,
            observer: Observer::default(),
        }
    }
}

impl<'a> FieldBuilder<'a> {
    /// σ: the standard deviation of every sample's noise.
    pub fn noise_std(self, noise_std: f64) -> Self {
        Self { noise: NoiseSetting::Same(noise_std), ..self }
    }

    /// A σ for each sample. Those of missing samples must be valid too, but are not used.
    pub fn noise_stds(self, noise_stds: &'a [f64]) -> Self {
        Self { noise: NoiseSetting::Each(noise_stds), ..self }
    }

    /// μ: how strongly equal neighbours are coupled.
    pub fn smoothness(self, smoothness: f64) -> Self {
        Self { smoothness: Some(smoothness), ..self }
    }

    /// ρ: how quickly a coupling weakens as neighbours differ; in the guide's units if there is one.
    pub fn edge_sensitivity(self, edge_sensitivity: f64) -> Self {
        Self { edge_sensitivity: Some(edge_sensitivity), ..self }
    }

    /// Takes the differences in the couplings from other samples of the same shape, such as the colour
    /// view of a depth map.
    pub fn guide(self, guide: &'a Samples) -> Self {
        Self { source: CouplingSource::Guide(guide), ..self }
    }

    /// Like [`guide`](Self::guide), for samples that restoring will not have, such as a
    /// [`Sketch`](crate::Sketch)'s mean.
    pub fn edges_from(self, edges: &'a Samples) -> Self {
        Self { source: CouplingSource::Edges(edges), ..self }
    }

    /// Your own μᵢⱼ, in 1/value², in place of μ, ρ and a guide: first each pair along the rows, row by
    /// row, then each pair down the columns, row by row. A chain of n samples has n − 1.
    pub fn couplings(self, couplings: &'a [f64]) -> Self {
        Self { source: CouplingSource::Given(couplings), ..self }
    }

    /// Estimates the parameters of a signal of one channel as if its spikes were holes, which suits a
    /// [`DiscreteChain`](crate::DiscreteChain) with a robust misfit. The field still observes them.
    pub fn ignoring_spikes(self) -> Self {
        Self { ignores_spikes: true, ..self }
    }

    /// Who watches the progress.
    pub fn observer(self, observer: Observer) -> Self {
        Self { observer, ..self }
    }

    /// Checks the settings and estimates the rest.
    ///
    /// # Errors
    /// A parameter out of its range, a list or guide of the wrong size, or a stop by the observer.
    pub fn build(&self) -> Result<GaussianField, Error> {
        let _span = tracing::info_span!("build field").entered();
        let report = |fraction| self.observer.report("estimating", fraction);
        report(0.0)?;
        if self.ignores_spikes
            && self.samples.grid().is_one_row()
            && self.samples.channel_count() == 1
        {
            return self.estimated_without_spikes()?.build();
        }
        let data = Standard::new(self.samples);
        let unit = data.unit();
        let (noise_std, relative_precisions) = self.noise_in(&data)?;
        let smoothness = self
            .smoothness
            .map(|value| error::positive("mu", value))
            .transpose()?
            .map(|value| value * unit * unit);
        let sensitivity =
            self.edge_sensitivity.map(|value| error::non_negative("rho", value)).transpose()?;
        let differences = std::cell::LazyCell::new(|| Differences::new(&data));
        let typical_noise = || noise_std.unwrap_or_else(|| differences.noise_std());

        let guide = match self.source {
            CouplingSource::Guide(guide) | CouplingSource::Edges(guide) => {
                Some(standard_guide(self.samples.grid(), guide)?)
            }
            CouplingSource::Data => None,
            CouplingSource::Given(given) => {
                let (couplings, noise_std) = (given_couplings(&data, given)?, typical_noise());
                let parameters = FieldParameters {
                    noise_std: noise_std * unit,
                    smoothness: None,
                    edge_sensitivity: None,
                };
                return GaussianField::assemble(
                    data,
                    couplings,
                    relative_precisions,
                    noise_std,
                    parameters,
                    None,
                );
            }
        };
        let edges = guide.as_ref().unwrap_or(&data);
        let sensitivity = sensitivity.map(|value| value * edges.unit().powi(2));
        let (noise_std, fitted) = match (smoothness, sensitivity) {
            (Some(smoothness), Some(edge_sensitivity)) if noise_std.is_some() => {
                (typical_noise(), CouplingParameters { smoothness, edge_sensitivity })
            }
            _ if guide.is_none() && sensitivity != Some(0.0) => {
                (typical_noise(), differences.coupling_parameters(smoothness, sensitivity))
            }
            _ => {
                let edge_sensitivity = sensitivity.unwrap_or_else(|| {
                    Differences::new(edges).coupling_parameters(None, None).edge_sensitivity
                });
                let shape = Couplings::edge_preserving(&data.grid, edges, 0.5, edge_sensitivity);
                let floor = differences.least_noise_std();
                let best = estimate::by_likelihood(
                    &data,
                    &shape,
                    &relative_precisions,
                    floor,
                    noise_std,
                    smoothness,
                    &report,
                )?;
                (
                    best.noise_std,
                    CouplingParameters {
                        smoothness: smoothness.unwrap_or(best.smoothness),
                        edge_sensitivity,
                    },
                )
            }
        };
        let parameters = FieldParameters {
            noise_std: if let NoiseSetting::Same(given) = self.noise {
                given
            } else {
                noise_std * unit
            },
            smoothness: self.smoothness.or(Some(fitted.smoothness / (unit * unit))),
            edge_sensitivity: self
                .edge_sensitivity
                .or(Some(fitted.edge_sensitivity / edges.unit().powi(2))),
        };
        let couplings = Couplings::edge_preserving(
            &data.grid,
            edges,
            fitted.smoothness,
            fitted.edge_sensitivity,
        );
        let is_guided = matches!(self.source, CouplingSource::Guide(_));
        let couplings =
            if is_guided { couplings } else { couplings.weakened_around_holes(&data.observed) };
        let guide = guide
            .filter(|_| is_guided)
            .map(|edges| Guide::new(&data.grid, &edges, fitted.edge_sensitivity));
        report(1.0)?;
        GaussianField::assemble(data, couplings, relative_precisions, noise_std, parameters, guide)
    }

    fn estimated_without_spikes(&self) -> Result<Self, Error> {
        let plain = Self { ignores_spikes: false, ..self.clone() };
        let samples =
            &Samples::planar(self.samples.grid().clone(), without_spikes(self.samples.values()))?;
        let found = FieldBuilder { samples, ..plain.clone() }.build()?.parameters();
        let noise = if let NoiseSetting::Estimated = self.noise {
            NoiseSetting::Same(found.noise_std)
        } else {
            self.noise
        };
        Ok(Self {
            noise,
            smoothness: found.smoothness,
            edge_sensitivity: found.edge_sensitivity,
            ..plain
        })
    }

    /// The typical σ in standard units, if given, and each sample's σ²/σᵢ² (0 where missing).
    fn noise_in(&self, data: &Standard) -> Result<(Option<f64>, Vec<f64>), Error> {
        let mut relative = data.full_weights();
        let typical = match self.noise {
            NoiseSetting::Estimated => None,
            NoiseSetting::Same(std) => Some(error::positive("sigma", std)?),
            NoiseSetting::Each(stds) => {
                error::all_positive("noise stds", relative.len(), stds)?;
                let typical = median(&mut stds.to_vec());
                relative
                    .iter_mut()
                    .zip(stds)
                    .for_each(|(entry, std)| *entry *= (typical.unwrap_or(1.0) / std).powi(2));
                typical
            }
        };
        Ok((typical.map(|std| std / data.unit()), relative))
    }
}

fn given_couplings(data: &Standard, given: &[f64]) -> Result<Couplings, Error> {
    error::all_positive("couplings", data.grid.slot_count() - data.grid.height(), given)?;
    let (mut given, scale) = (given.iter(), 2.0 * data.unit().powi(2));
    Ok(Couplings::new(&data.grid, |_| given.next().map_or(0.0, |coupling| scale * coupling)))
}
