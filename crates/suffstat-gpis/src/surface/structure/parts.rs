//! Several independent processes as one, so that the solvers choose among all their samples at once.
//!
//! Each is scaled to the units of its kernel, which changes no divergence, and set far from the others.

use std::array::from_fn;

use crate::{
    Error,
    surface::{
        Surface, SurfaceParameters,
        engine::Engine,
        prior::Prior,
        site::{Normal, Site},
    },
    vector::Bounds,
};

use super::Structure;

/// No kernel but the thin plate correlates places this many length scales apart.
const GAP: f64 = 25.0;

pub(super) struct Part<'a, const D: usize> {
    pub(super) prior: &'a Prior,
    /// The sample that each site stands for.
    pub(super) members: &'a [usize],
    /// With measured gradients.
    pub(super) sites: &'a [Site<D>],
}

/// A plain surface whose samples carry the information that those of `surface` carry in its `structure`.
/// A sample that is in no part stays under the smooth prior.
pub(in crate::surface) fn stacked<const D: usize>(
    surface: &Surface<D>,
    structure: &Structure<D>,
) -> Result<Surface<D>, Error> {
    let (mut sites, mut parts): (Vec<_>, _) =
        (surface.samples().copied().collect(), structure.parts());
    let members: Vec<_> = (0..sites.len())
        .filter(|sample| parts.iter().all(|part| !part.members.contains(sample)))
        .collect();
    let others: Vec<_> = members.iter().map(|&sample| sites[sample]).collect();
    parts.push(Part { prior: surface.engine.prior(), members: &members, sites: &others });

    let mut start = 0.0;
    for part in parts {
        let Some(bounds) = Bounds::around(part.sites.iter().map(|site| site.point)) else {
            continue;
        };
        let SurfaceParameters { length_scale, signal_std, normal_noise_std, prior_mean, .. } =
            part.prior.parameters;
        let slope = part.prior.gradient_unit();
        for (&sample, site) in part.members.iter().zip(part.sites) {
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
                    (part.prior.value_noise_variance(site) * weight).sqrt() / signal_std,
                ),
                weight,
                is_anchor: false,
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
        ..surface.parameters()
    };
    Ok(Surface::plain(Engine::new(Prior::new(unit)?, sites)?, surface.domain))
}
