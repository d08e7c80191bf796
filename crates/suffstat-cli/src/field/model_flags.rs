//! The flags that set the paper's model.

use std::path::PathBuf;

use clap::Args;
use suffstat_jobs::{Couplings, Error, FieldOptions};

use super::input_flags::read_guide;
use crate::flags;

#[derive(Args)]
#[command(next_help_heading = "Model (estimated unless given)")]
pub(super) struct ModelFlags {
    /// The standard deviation of the noise, in the input's units
    #[arg(long, visible_alias = "noise", value_name = "S", value_parser = flags::positive, allow_negative_numbers = true)]
    sigma: Option<f64>,
    /// How strongly equal neighbours are coupled, in 1/units²
    #[arg(long, value_name = "M", value_parser = flags::positive, allow_negative_numbers = true)]
    mu: Option<f64>,
    /// How quickly that coupling weakens across an edge, in 1/units²; 0 ignores edges
    #[arg(long, value_name = "R", value_parser = flags::non_negative, allow_negative_numbers = true)]
    rho: Option<f64>,
    /// Whose differences loosen an image's couplings: the data's, as in the paper, or the posterior's, as in `features`
    #[arg(long, value_parser = flags::word::<Couplings>(), default_value = "data")]
    couplings: Couplings,
    #[command(flatten)]
    pub(super) guide: GuideFlag,
}

#[derive(Args)]
pub(super) struct GuideFlag {
    /// Take the edges from this image, such as the colour view of a depth map; `restore` needs it too
    #[arg(long = "guide", value_name = "IMAGE")]
    pub(super) path: Option<PathBuf>,
}

impl ModelFlags {
    pub(super) fn options(&self) -> Result<FieldOptions, Error> {
        let mut options = FieldOptions::default();
        options.sigma = self.sigma;
        options.mu = self.mu;
        options.rho = self.rho;
        options.guide = read_guide(self.guide.path.as_deref())?;
        options.couplings = self.couplings;
        Ok(options)
    }
}
