//! A Gaussian process's prior and noise.

use suffstat::gpis::KernelKind;

use crate::{
    checks::{Range, in_range},
    error::Result,
    message::Setting,
};

/// A Gaussian process's prior and noise. Numbers are estimated unless given.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct KernelOptions<K = KernelKind> {
    /// The covariance function. For a surface it is Matérn 3/2 unless given; a regression takes a
    /// formula such as `se+periodic*se`.
    pub kernel: Option<K>,
    /// The distance over which values are alike, in the coordinates' units.
    pub length_scale: Option<f64>,
    /// The prior standard deviation of the field, in its own units.
    pub signal_std: Option<f64>,
    /// The standard deviation of the noise on each measurement.
    pub noise: Option<f64>,
    /// The field's value far from all data.
    pub prior_mean: Option<f64>,
}

impl<K> KernelOptions<K> {
    pub(crate) fn check(&self) -> Result<()> {
        in_range(&[
            (Setting::LengthScale, self.length_scale, Range::Positive),
            (Setting::SignalStd, self.signal_std, Range::Positive),
            (Setting::Noise, self.noise, Range::Positive),
            (Setting::PriorMean, self.prior_mean, Range::Finite),
        ])
    }
}
