//! Several independent processes as one, so that the solvers choose among all their samples at once.
//!
//! Each is scaled to the units of its kernel, which changes no divergence, and set far from the others.

use std::array::from_fn;

use suffstat_geometry::Bounds;

use super::{interface::SurfaceField, smooth::fits_one_process};
use crate::Error;
use crate::surface::process::{Normal, Prior, Process, Site, SurfaceParameters, samples_of};

/// No kernel but the thin plate correlates places this many length scales apart.
const GAP: f64 = 25.0;

/// Samples that carry, under one prior, the information that those of a structure carry in its sheets.
pub(crate) struct Stack<const D: usize> {
    pub(crate) prior: Prior,
    pub(crate) sites: Vec<Site<D>>,
}

impl<const D: usize> Stack<D> {
    /// `None` if they are too many.
    pub(crate) fn process(&self) -> Result<Option<Process<D>>, Error> {
        fits_one_process(&self.sites)
            .then(|| Process::new(self.prior, self.sites.clone()))
            .transpose()
    }

    /// `None` for a smooth field. A sample that is in no sheet stays under the smooth prior.
    pub(crate) fn of(field: &dyn SurfaceField<D>) -> Result<Option<Self>, Error> {
        let Some(sheets) = field.structure().map(|structure| structure.sheets()) else {
            return Ok(None);
        };
        let mut sites: Vec<_> = samples_of(field.sites()).copied().collect();
        let is_other = |number: &usize| {
            sheets.iter().all(|sheet| sheet.members.binary_search(number).is_err())
        };
        let others: Vec<_> = (0..sites.len()).filter(is_other).collect();
        let other_sites: Vec<_> = others.iter().map(|&number| sites[number]).collect();
        let parts = sheets
            .iter()
            .map(|sheet| (sheet.field().prior(), &sheet.members, sheet.field().sites()));

        let mut start = 0.0;
        for (prior, members, own) in parts.chain([(field.prior(), &others, &other_sites[..])]) {
            let Some(bounds) = Bounds::around(own.iter().map(|site| site.point)) else {
                continue;
            };
            let SurfaceParameters {
                length_scale, signal_std, normal_noise_std, prior_mean, ..
            } = prior.parameters;
            let slope = prior.gradient_unit();
            for (&sample, site) in members.iter().zip(own) {
                // A weight divides both noises, and the stack's normal noise is 1.
                let weight = site.weight * (slope / normal_noise_std).powi(2);
                sites[sample] = Site {
                    point: from_fn(|axis| {
                        (site.point[axis] - bounds.low[axis]) / length_scale
                            + if axis == 0 { start } else { 0.0 }
                    }),
                    value: (site.value - prior_mean) / signal_std,
                    normal: site.normal.direction().map_or(Normal::Unknown, |gradient| {
                        Normal::Measured(gradient.map(|x| x / slope))
                    }),
                    noise_std: Some(
                        (prior.value_noise_variance(site) * weight).sqrt() / signal_std,
                    ),
                    weight,
                    is_anchor: false,
                    group: None,
                };
            }
            start += bounds.sides()[0] / length_scale + GAP;
        }
        let unit = SurfaceParameters {
            length_scale: 1.0,
            signal_std: 1.0,
            noise_std: 1.0,
            normal_noise_std: 1.0,
            prior_mean: 0.0,
            ..field.prior().parameters
        };
        Ok(Some(Self { prior: Prior::new(unit)?, sites }))
    }
}
