//! The flags that set a Gaussian process's prior and noise.

use clap::{Args, ValueEnum};
use suffstat_jobs::{KernelKind, KernelOptions};

use crate::flags;

#[derive(Args)]
#[command(next_help_heading = "Model (numbers are estimated unless given)")]
pub(super) struct KernelFlags {
    /// The covariance function
    #[arg(long, value_enum, default_value_t)]
    kernel: KernelName,
    #[command(flatten)]
    numbers: ParameterFlags,
}

#[derive(Args)]
#[command(next_help_heading = "Model (numbers are estimated unless given)")]
pub(super) struct ParameterFlags {
    /// The distance over which values are alike, in the coordinates' units
    #[arg(long, value_name = "L", value_parser = flags::positive, allow_negative_numbers = true)]
    length_scale: Option<f64>,
    /// The prior standard deviation of the field, in its own units
    #[arg(long, value_name = "S", value_parser = flags::positive, allow_negative_numbers = true)]
    signal_std: Option<f64>,
    /// The standard deviation of the noise on each measurement
    #[arg(long, value_name = "S", value_parser = flags::positive, allow_negative_numbers = true)]
    noise: Option<f64>,
    /// The field's value far from all data
    #[arg(long, value_name = "C", value_parser = flags::finite, allow_negative_numbers = true)]
    prior_mean: Option<f64>,
}

#[derive(Clone, Copy, Default, ValueEnum)]
enum KernelName {
    /// Squared exponential: infinitely smooth
    Se,
    /// Matérn 3/2: follows corners
    #[default]
    Matern32,
    /// Matérn 5/2: smoother
    Matern52,
    /// Cubic thin plate: valid only near the data
    ThinPlate,
    /// A straight line or plane; for `fit` only
    Linear,
}

impl KernelName {
    fn kind(self) -> KernelKind {
        match self {
            Self::Se => KernelKind::SquaredExponential,
            Self::Matern32 => KernelKind::Matern32,
            Self::Matern52 => KernelKind::Matern52,
            Self::ThinPlate => KernelKind::ThinPlate,
            Self::Linear => KernelKind::Linear,
        }
    }
}

impl KernelFlags {
    pub(super) fn options(&self) -> KernelOptions {
        let mut options = self.numbers.options();
        options.kernel = Some(self.kernel.kind());
        options
    }
}

impl ParameterFlags {
    pub(super) fn options<K: Default>(&self) -> KernelOptions<K> {
        let mut options = KernelOptions::default();
        options.length_scale = self.length_scale;
        options.signal_std = self.signal_std;
        options.noise = self.noise;
        options.prior_mean = self.prior_mean;
        options
    }
}
