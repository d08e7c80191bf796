//! The flags that set a Gaussian process's prior and noise.

use clap::{
    Args,
    builder::{PossibleValue, TypedValueParser},
};
use suffstat_jobs::{KernelKind, KernelOptions};

use crate::flags;

#[derive(Args)]
#[command(next_help_heading = "Model (numbers are estimated unless given)")]
pub(super) struct KernelFlags {
    /// The covariance function
    #[arg(long, value_parser = kernel(), default_value = "matern32")]
    kernel: KernelKind,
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

fn kernel() -> impl TypedValueParser<Value = KernelKind> {
    flags::among([
        PossibleValue::new("se").help("Squared exponential: infinitely smooth"),
        PossibleValue::new("matern32").help("Matérn 3/2: follows corners"),
        PossibleValue::new("matern52").help("Matérn 5/2: smoother"),
        PossibleValue::new("thin-plate").help("Cubic thin plate: valid only near the data"),
        PossibleValue::new("linear").help("A straight line or plane; for `fit` only"),
    ])
}

impl KernelFlags {
    pub(super) fn options(&self) -> KernelOptions {
        let mut options = self.numbers.options();
        options.kernel = Some(self.kernel);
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
