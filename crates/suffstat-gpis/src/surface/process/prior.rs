//! A surface's parameters, and the units in which its kernel is a unit one.

use suffstat_geometry::Jet;

use super::site::{Normal, Site};
use crate::{Error, KernelKind, error, radial::Radial, surface::tuning::PRIOR_MEAN_SHARE};

/// The parameters of an implicit surface, in the units of its coordinates.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct SurfaceParameters {
    /// The family of the kernel.
    pub kernel: KernelKind,
    /// The distance over which the field is correlated.
    pub length_scale: f64,
    /// The field's standard deviation far from all data.
    pub signal_std: f64,
    /// The standard deviation of a contact along its normal, or of a measured value.
    pub noise_std: f64,
    /// The standard deviation of each component of a unit normal; it has no unit.
    pub normal_noise_std: f64,
    /// The field's value far from all data. A positive one closes the surface.
    pub prior_mean: f64,
}

impl SurfaceParameters {
    /// A fair start for a smooth object about `size` across, touched with this noise. Set any field after.
    ///
    /// Both are in the units of the coordinates. They are checked when a map is built.
    pub fn for_object(size: f64, noise_std: f64) -> Self {
        Self {
            kernel: KernelKind::Matern32,
            length_scale: size,
            signal_std: 0.4 * size,
            noise_std,
            normal_noise_std: 0.1,
            prior_mean: PRIOR_MEAN_SHARE * size,
        }
    }
}

/// Checked parameters.
///
/// A process works in kernel units: positions over the length scale, and the field's departure from
/// its prior mean over the signal's standard deviation.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Prior {
    pub(crate) radial: Radial,
    pub(crate) parameters: SurfaceParameters,
}

pub(super) fn radial_of(kernel: KernelKind) -> Result<Radial, Error> {
    kernel.radial().ok_or(Error::RegressionKernel { kernel })
}

impl Prior {
    pub(crate) fn new(parameters: SurfaceParameters) -> Result<Self, Error> {
        error::positive("the length scale", parameters.length_scale)?;
        error::positive("the signal std", parameters.signal_std)?;
        error::positive("the noise", parameters.noise_std)?;
        error::positive("the normal noise", parameters.normal_noise_std)?;
        error::finite("the prior mean", parameters.prior_mean)?;
        Ok(Self { radial: radial_of(parameters.kernel)?, parameters })
    }

    /// What a gradient of 1 in kernel units is in the caller's.
    pub(crate) fn gradient_unit(&self) -> f64 {
        self.parameters.signal_std / self.parameters.length_scale
    }

    /// The field's value in the caller's units, from kernel units.
    pub(crate) fn value(&self, value: f64) -> f64 {
        self.parameters.prior_mean + self.parameters.signal_std * value
    }

    pub(crate) fn jet<const D: usize>(&self, jet: Jet<D>) -> Jet<D> {
        Jet {
            value: self.value(jet.value),
            gradient: jet.gradient.map(|slope| slope * self.gradient_unit()),
        }
    }

    /// The share of the prior variance that one exact contact with its normal explains, at a squared
    /// distance from it.
    pub(crate) fn explained(&self, squared_distance: f64) -> f64 {
        let square = squared_distance / self.parameters.length_scale.powi(2);
        let terms = self.radial.terms(square);
        terms.value.powi(2) + square * terms.slope.powi(2) / self.radial.terms(0.0).slope
    }

    /// What the site observes in each of its rows, in kernel units.
    pub(crate) fn targets<const D: usize>(
        &self,
        site: &Site<D>,
    ) -> impl Iterator<Item = f64> + use<D> {
        let (value, unit) = (
            (site.value - self.parameters.prior_mean) / self.parameters.signal_std,
            self.gradient_unit(),
        );
        let slopes = if let Normal::Measured(normal) = site.normal { normal } else { [1.0; D] };
        std::iter::once(value).chain(slopes.map(|slope| slope / unit)).take(site.row_count())
    }

    /// The noise variance of the site's value, in the caller's units.
    pub(crate) fn value_noise_variance<const D: usize>(&self, site: &Site<D>) -> f64 {
        site.noise_std.unwrap_or(self.parameters.noise_std).powi(2) / site.weight
    }

    /// The noise variance of each of the site's rows, in kernel units.
    pub(crate) fn noises<const D: usize>(
        &self,
        site: &Site<D>,
    ) -> impl Iterator<Item = f64> + use<D> {
        let value =
            site.noise_std.unwrap_or(self.parameters.noise_std) / self.parameters.signal_std;
        let (gradient, weight) =
            (self.parameters.normal_noise_std / self.gradient_unit(), site.weight);
        std::iter::once(value)
            .chain(std::iter::repeat_n(gradient, site.row_count() - 1))
            .map(move |std| std * std / weight)
    }
}
