//! The paper's model, as the user sets it.

use suffstat::{
    info::Observer,
    mrf::{FieldBuilder, GaussianField},
};

use super::{fill_value, input::SampleInput};
use crate::{
    checks::{Range, in_range},
    error::Result,
    given::set_given,
    message::{Message, Setting},
};

/// The paper's model of a signal or image. Numbers are estimated unless given.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct FieldOptions {
    /// The standard deviation of the noise, in the input's units.
    pub sigma: Option<f64>,
    /// How strongly equal neighbours are tied, in 1/units².
    pub mu: Option<f64>,
    /// How quickly that tie weakens across an edge, in 1/units²; 0 ignores edges.
    pub rho: Option<f64>,
    /// Take the edges from this image, such as the colour view of a depth map.
    pub guide: Option<SampleInput>,
    /// Without a guide, whose differences loosen an image's couplings.
    pub couplings: Couplings,
}

/// Whose differences loosen an image's couplings.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Couplings {
    /// The pixels' own, as in the paper.
    #[default]
    Data,
    /// Those of the posterior mean, as in [`features`](super::features()), so that noise is no edge.
    Posterior,
}

impl crate::Named for Couplings {
    const SETTING: Setting = Setting::Couplings;
    const NAMES: &[(&str, Self)] = &[("data", Self::Data), ("posterior", Self::Posterior)];
}

impl FieldOptions {
    /// The field of `input`. What was noted in reading it and the guide is added to `notes`.
    pub(super) fn field(
        &self,
        input: &SampleInput,
        observer: &Observer,
        notes: &mut Vec<Message>,
    ) -> Result<GaussianField> {
        let builder = self.builder(input, notes)?;
        if self.couplings == Couplings::Data {
            return input.name.blame(builder.build_with(observer));
        }
        if self.guide.is_some() || !input.samples.grid().is_lattice() {
            return Err(crate::error::usage![
                Setting::Couplings,
                " from the posterior are for an image without a guide"
            ]);
        }
        let sketch = super::sketch::sketch(input, observer)?;
        input.name.blame(builder.edges_from(sketch.mean()).build_with(observer))
    }

    pub(super) fn builder<'a>(
        &'a self,
        input: &'a SampleInput,
        notes: &mut Vec<Message>,
    ) -> Result<FieldBuilder<'a>> {
        notes.extend([input].into_iter().chain(&self.guide).flat_map(|input| input.notes.clone()));
        notes.extend(fill_value::suspicion(&input.samples));
        in_range(&[
            (Setting::Sigma, self.sigma, Range::Positive),
            (Setting::Mu, self.mu, Range::Positive),
            (Setting::Rho, self.rho, Range::NonNegative),
        ])?;
        let mut builder = GaussianField::builder(&input.samples).cutting_rims();
        let guide = self.guide.as_ref().map(|guide| &guide.samples);
        set_given!(builder: noise_std(self.sigma), smoothness(self.mu), edge_sensitivity(self.rho), guide(guide));
        Ok(builder)
    }
}
