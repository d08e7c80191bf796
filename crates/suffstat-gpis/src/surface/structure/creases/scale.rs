//! The sizes that sheets are measured against, and the noise of the contacts on them.

use suffstat_numeric::{parallel, quantile};

use crate::{
    Error,
    neighbours::{Neighbour, Neighbours},
    surface::{SurfaceParameters, prior::Prior, site::Site, structure::Evidence},
    vector::{Bounds, squared_distance},
};

/// A sheet's length scale, as a share of the contacts' diagonal.
const LENGTH_SHARE: f64 = 0.6;
/// The least noises that are estimated, as for the smooth fit. The first is a share of the diagonal.
const LEAST_NOISE: f64 = 2e-5;
const LEAST_NORMAL_NOISE: f64 = 0.005;
/// The median of χ² with one degree of freedom, and with two.
const CHI_SQUARED_MEDIAN: [f64; 2] = [0.455, 1.386];
/// Their lower quartiles.
const CHI_SQUARED_QUARTILE: [f64; 2] = [0.102, 0.575];

/// The contacts, and which lie near each.
pub(super) struct Graph<'a, const D: usize> {
    pub(super) contacts: &'a [Site<D>],
    pub(super) bounds: Bounds<D>,
    /// Nearest first, starting with the contact itself or a repeat of it.
    pub(super) near: Vec<Vec<Neighbour>>,
}

impl<'a, const D: usize> Graph<'a, D> {
    /// So many contacts reach about three spacings from their middle.
    const NEIGHBOURHOOD: usize = if D == 2 { 10 } else { 30 };
    /// So many surround a contact.
    const RING: usize = if D == 2 { 7 } else { 9 };

    pub(super) fn new(contacts: &'a [Site<D>]) -> Option<Self> {
        let points: Vec<_> = contacts.iter().map(|contact| contact.point).collect();
        let bounds = Bounds::around(points.iter().copied()).filter(|all| all.diagonal() > 0.0)?;
        let tree = Neighbours::new(&points);
        let near = parallel::map(&points, |&point| tree.k_nearest(point, Self::NEIGHBOURHOOD));
        Some(Self { contacts, bounds, near })
    }

    pub(super) fn ring(&self, contact: usize) -> impl Iterator<Item = usize> + Clone {
        let others = self.near[contact].iter().map(|near| near.index);
        others.filter(move |&other| other != contact).take(Self::RING)
    }

    pub(super) fn normal(&self, contact: usize) -> [f64; D] {
        self.contacts[contact].normal.direction().unwrap_or([0.0; D])
    }

    /// The `count` contacts of `among` that are nearest to any of `to`.
    pub(super) fn nearest_of(&self, among: &[usize], to: &[usize], count: usize) -> Vec<usize> {
        let gap =
            |a: usize, b: usize| squared_distance(self.contacts[a].point, self.contacts[b].point);
        let gaps =
            among.iter().map(|&a| (to.iter().fold(f64::MAX, |least, &b| least.min(gap(a, b))), a));
        let mut gaps: Vec<_> = gaps.collect();
        if gaps.len() > count {
            gaps.select_nth_unstable_by(count, |a, b| a.0.total_cmp(&b.0));
        }
        gaps.into_iter().take(count).map(|entry| entry.1).collect()
    }
}

/// What all sheets' priors have in common.
#[derive(Clone, Copy)]
pub(super) struct Scale {
    /// Of a sheet whose slope departs from its plane's by a std of 1.
    pub(super) unit: SurfaceParameters,
}

impl Scale {
    /// Creases spoil the smooth fit's noise of the normals. So it is read from the differences between
    /// neighbours, of which the smallest are on one face.
    pub(super) fn first<const D: usize>(evidence: &Evidence<'_, D>, graph: &Graph<'_, D>) -> Self {
        let turns = (0..graph.contacts.len()).filter_map(|contact| {
            Some(squared_distance(graph.normal(contact), graph.normal(graph.ring(contact).next()?)))
        });
        let normal_noise_std = (0.5 * quantile(turns, 0.25) / CHI_SQUARED_QUARTILE[D - 2]).sqrt();
        let (smooth, length_scale) =
            (evidence.smooth.engine.prior(), LENGTH_SHARE * graph.bounds.diagonal());
        Self {
            unit: SurfaceParameters {
                length_scale,
                signal_std: length_scale / smooth.radial.terms(0.0).slope.sqrt(),
                normal_noise_std: (evidence.given.normal_noise_std)
                    .unwrap_or(normal_noise_std.max(LEAST_NORMAL_NOISE)),
                prior_mean: 0.0,
                ..smooth.parameters
            },
        }
    }

    /// Moves each noise that was not given towards the one at which held-out contacts would have the
    /// errors expected of them. The arguments are medians of squared errors over their variances.
    pub(super) fn rescaled<const D: usize>(
        mut self,
        evidence: &Evidence<'_, D>,
        value_misfit: f64,
        tilt_misfit: f64,
    ) -> Self {
        let step = |misfit: f64, expected: f64| (misfit / expected).sqrt().clamp(0.5, 2.0);
        let SurfaceParameters { noise_std, normal_noise_std, length_scale, .. } = self.unit;
        self.unit.noise_std = evidence.given.noise_std.unwrap_or(
            (noise_std * step(value_misfit, CHI_SQUARED_MEDIAN[0]))
                .max(LEAST_NOISE * length_scale / LENGTH_SHARE),
        );
        self.unit.normal_noise_std = evidence.given.normal_noise_std.unwrap_or(
            (normal_noise_std * step(tilt_misfit, CHI_SQUARED_MEDIAN[D - 2]))
                .max(LEAST_NORMAL_NOISE),
        );
        self
    }

    pub(super) fn prior(&self, slope_std: f64) -> Result<Prior, Error> {
        Prior::new(SurfaceParameters { signal_std: slope_std * self.unit.signal_std, ..self.unit })
    }
}
