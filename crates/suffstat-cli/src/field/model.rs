//! The flags that set the paper's model.

use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::Args;
use suffstat::mrf::{FieldBuilder, GaussianField};

use super::input::{Input, read_guide};
use crate::flags;

#[derive(Args)]
#[command(next_help_heading = "Model (estimated unless given)")]
pub(super) struct ModelFlags {
    /// The standard deviation of the noise, in the input's units
    #[arg(long, visible_alias = "noise", value_name = "S", value_parser = flags::positive, allow_negative_numbers = true)]
    sigma: Option<f64>,
    /// How strongly equal neighbours are tied, in 1/units²
    #[arg(long, value_name = "M", value_parser = flags::positive, allow_negative_numbers = true)]
    mu: Option<f64>,
    /// How quickly that tie weakens across an edge, in 1/units²; 0 ignores edges
    #[arg(long, value_name = "R", value_parser = flags::non_negative, allow_negative_numbers = true)]
    rho: Option<f64>,
    #[command(flatten)]
    pub(super) guide: GuideFlag,
}

#[derive(Args)]
pub(super) struct GuideFlag {
    /// Take the edges from this image, such as the colour view of a depth map; `restore` needs it too
    #[arg(long = "guide", value_name = "IMAGE")]
    pub(super) path: Option<PathBuf>,
}

impl GuideFlag {
    pub(super) fn field(&self, input: &Input, builder: FieldBuilder<'_>) -> Result<GaussianField> {
        let field = match read_guide(self.path.as_deref())? {
            Some(guide) => builder.guide(&guide).build(),
            None => builder.build(),
        };
        field.with_context(|| input.name())
    }
}

impl ModelFlags {
    /// `default_rho` stands in for an estimate.
    pub(super) fn field(&self, input: &Input, default_rho: Option<f64>) -> Result<GaussianField> {
        let mut builder = GaussianField::builder(&input.samples);
        if let Some(sigma) = self.sigma {
            builder = builder.noise_std(sigma);
        }
        if let Some(mu) = self.mu {
            builder = builder.smoothness(mu);
        }
        if let Some(rho) = self.rho.or(default_rho) {
            builder = builder.edge_sensitivity(rho);
        }
        self.guide.field(input, builder)
    }
}
