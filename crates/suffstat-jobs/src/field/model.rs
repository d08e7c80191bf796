//! The paper's model, as the user sets it.

use suffstat::{Couplings, ModelOptions};

use super::input::SampleInput;
use crate::{
    checks::{Range, in_range},
    error::Result,
    message::{Message, Setting},
};

/// The paper's model of a signal or image. Numbers are estimated unless given.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct FieldOptions {
    /// The standard deviation of the noise, in the input's units.
    pub sigma: Option<f64>,
    /// How strongly equal neighbours are coupled, in 1/units².
    pub mu: Option<f64>,
    /// How quickly that coupling weakens across an edge, in 1/units²; 0 ignores edges.
    pub rho: Option<f64>,
    /// Take the edges from this image, such as the colour view of a depth map.
    pub guide: Option<SampleInput>,
    /// Without a guide, whose differences loosen an image's couplings.
    pub couplings: Couplings,
}

impl crate::Named for Couplings {
    const SETTING: Setting = Setting::Couplings;
    const NAMES: &[(&str, Self)] = &[("data", Self::Data), ("posterior", Self::Posterior)];
}

impl FieldOptions {
    /// As the facade takes them. What was noted in reading `input` and the guide is added to `notes`.
    pub(super) fn checked(
        &self,
        input: &SampleInput,
        notes: &mut Vec<Message>,
    ) -> Result<ModelOptions> {
        notes.extend(input.notes(self.guide.as_ref()));
        in_range(&[
            (Setting::Sigma, self.sigma, Range::Positive),
            (Setting::Mu, self.mu, Range::Positive),
            (Setting::Rho, self.rho, Range::NonNegative),
        ])?;
        Ok(ModelOptions {
            noise_std: self.sigma,
            smoothness: self.mu,
            edge_sensitivity: self.rho,
            guide: self.guide.as_ref().map(SampleInput::picture).transpose()?,
            couplings: self.couplings,
        })
    }
}
