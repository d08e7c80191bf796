//! The Gaussian chain and lattice of the paper.

use std::sync::Arc;

use suffstat_numeric::parallel::join;

use crate::{
    data::{Couplings, Guide, Samples, Standard},
    error::Error,
};

/// Parameters may lie this many times above or below the scale that the data set.
const MAX_RATIO: f64 = 1e40;

/// A signal or image f observed with Gaussian noise, under a prior that couples neighbours:
///
/// ```text
/// energy = Σ wᵢ (fᵢ − yᵢ)² / 2σ² + Σ μᵢⱼ (fᵢ − fⱼ)²        μᵢⱼ = μ / (Δt + ρ (yᵢ − yⱼ)²)
/// ```
///
/// Neighbours are the nearest 2 or 4. Δt is 1 on a lattice, and on a chain the time step over the median
/// step. A missing sample counts as no difference. On an image without a guide, the couplings between
/// a hole and a valid pixel are a thousandth of that. The channels of a signal share their couplings, and
/// each is observed where it has a value. Clones are cheap.
///
/// Marginals are exact, but on a lattice of more than [`Grid::MAX_EXACT_PIXELS`](crate::Grid::MAX_EXACT_PIXELS),
/// which is solved in overlapping tiles and says that its costs are approximate. So does a lattice whose
/// couplings are so stiff against the noise that rounding shows.
#[derive(Clone, Debug)]
pub struct GaussianField(pub(crate) Arc<Field>);

/// The field in standard units.
#[derive(Debug)]
pub(crate) struct Field {
    pub(crate) data: Standard,
    pub(crate) couplings: Couplings,
    /// 1/σᵢ²; 0 for a missing sample.
    pub(crate) precisions: Arc<Vec<f64>>,
    parameters: FieldParameters,
    pub(crate) guide: Option<Guide>,
    /// If the channels differ in their holes, a field for each group of them.
    groups: Vec<GaussianField>,
}

/// A field's parameters, given or estimated, in the units of its first channel.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct FieldParameters {
    /// σ; the median, if each sample has its own.
    pub noise_std: f64,
    /// μ, unless the couplings were given.
    pub smoothness: Option<f64>,
    /// ρ, unless the couplings were given.
    pub edge_sensitivity: Option<f64>,
}

impl Field {
    /// The same prior and noise on some of its channels.
    fn of(&self, data: Standard) -> GaussianField {
        GaussianField(Arc::new(Self {
            precisions: data.where_observed(&self.precisions).into(),
            data,
            couplings: self.couplings.clone(),
            parameters: self.parameters,
            guide: None,
            groups: Vec::new(),
        }))
    }
}

impl GaussianField {
    pub(crate) fn assemble(
        data: Standard,
        couplings: Couplings,
        mut precisions: Vec<f64>,
        noise_std: f64,
        parameters: FieldParameters,
        guide: Option<Guide>,
    ) -> Result<Self, Error> {
        let is_workable = |value: f64| (MAX_RATIO.recip()..MAX_RATIO).contains(&value);
        let (is_noise_workable, unworkable) = join(
            || {
                precisions.iter_mut().zip(&data.observed).fold(
                    true,
                    |all, (precision, &observed)| {
                        *precision /= noise_std * noise_std;
                        all & (!observed | is_workable(*precision))
                    },
                )
            },
            || {
                let mut strengths = couplings.strengths.iter().enumerate();
                strengths.find(|&(slot, &strength)| {
                    !is_workable(strength) && data.grid.edge(slot).is_some()
                })
            },
        );
        let range = "within 20 orders of magnitude of the scale of the data";
        if !is_noise_workable {
            return Err(Error::BadParameter { name: "sigma", range, value: parameters.noise_std });
        }
        match unworkable {
            Some((_, strength)) => Err(Error::BadParameter {
                name: "each coupling that mu and rho give",
                range,
                value: strength / (2.0 * data.unit().powi(2)),
            }),
            None => {
                let (precisions, groups) = (precisions.into(), Vec::new());
                let mut field = Field { data, couplings, precisions, parameters, guide, groups };
                if field.data.samples.is_ragged() {
                    field.groups =
                        field.data.groups().into_iter().map(|own| field.of(own)).collect();
                }
                Ok(Self(Arc::new(field)))
            }
        }
    }

    /// Independent fields, one for each of the samples' [`groups`](Samples::groups). The channels of each
    /// have one precision matrix.
    pub(crate) fn groups(&self) -> &[Self] {
        if self.0.groups.is_empty() { std::slice::from_ref(self) } else { &self.0.groups }
    }

    /// Few samples that between them observe every channel: at each step, the one that observes most
    /// of the groups that are left.
    pub(crate) fn covering_samples(&self) -> Vec<usize> {
        let (mut left, mut chosen): (Vec<_>, _) = (self.groups().iter().collect(), Vec::new());
        while !left.is_empty() {
            let lacks =
                |sample: &usize| left.iter().filter(|one| !one.0.data.observed[*sample]).count();
            let samples = 0..self.0.data.sample_count();
            let whole = samples.clone().find(|sample| lacks(sample) == 0);
            let best = whole.or_else(|| samples.min_by_key(lacks)).unwrap_or(0);
            left.retain(|group| !group.0.data.observed[best]);
            chosen.push(best);
        }
        chosen
    }

    /// The samples that the field observes.
    pub fn samples(&self) -> &Samples {
        &self.0.data.samples
    }

    /// σ, μ and ρ.
    pub fn parameters(&self) -> FieldParameters {
        self.0.parameters
    }
}
