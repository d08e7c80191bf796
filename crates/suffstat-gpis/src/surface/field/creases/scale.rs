//! The sizes that sheets are measured against, and the noise of the contacts on them.

use statrs::distribution::{ChiSquared, ContinuousCDF};
use suffstat_geometry::{
    Bounds, Neighbour, Neighbours,
    tuning::{FOOTPRINT, LEAST_NOISE, RING},
    vector::squared_distance,
};
use suffstat_numeric::{parallel, quantile};

use crate::Error;
use crate::surface::{
    field::interface::SmoothFit,
    process::{Prior, Site, SurfaceParameters},
    tuning::{JOIN_CONTACTS, LEAST_NORMAL_NOISE, SHEET_LENGTH},
};

/// The value that a χ² of so many degrees of freedom is below with this chance.
fn chi_squared(degrees: usize, chance: f64) -> f64 {
    ChiSquared::new(degrees as f64).expect("there is a degree of freedom").inverse_cdf(chance)
}

/// The contacts, and which lie near each.
pub(crate) struct Graph<'a, const D: usize> {
    pub(crate) contacts: &'a [Site<D>],
    pub(crate) bounds: Bounds<D>,
    /// Nearest first, starting with the contact itself or a repeat of it.
    pub(crate) near: Vec<Vec<Neighbour>>,
}

impl<'a, const D: usize> Graph<'a, D> {
    pub(crate) fn new(contacts: &'a [Site<D>]) -> Option<Self> {
        let points: Vec<_> = contacts.iter().map(|contact| contact.point).collect();
        let bounds = Bounds::around(points.iter().copied()).filter(|all| all.diagonal() > 0.0)?;
        let tree = Neighbours::new(&points);
        let near = parallel::map(&points, |&point| tree.k_nearest(point, JOIN_CONTACTS[D - 2]));
        Some(Self { contacts, bounds, near })
    }

    pub(crate) fn ring(&self, contact: usize) -> impl Iterator<Item = usize> + Clone {
        let others = self.near[contact].iter().map(|near| near.index);
        others.filter(move |&other| other != contact).take(if D == 2 {
            RING + 1
        } else {
            FOOTPRINT
        })
    }

    pub(crate) fn normal(&self, contact: usize) -> [f64; D] {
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
pub(crate) struct Scale {
    /// Of a sheet whose slope departs from its plane's by a std of 1.
    pub(crate) unit: SurfaceParameters,
}

impl Scale {
    /// Creases spoil the smooth fit's noise of the normals. So it is read from the differences between
    /// neighbours, of which the smallest are on one face.
    pub(crate) fn first<const D: usize>(evidence: &SmoothFit<'_, D>, graph: &Graph<'_, D>) -> Self {
        let turns = (0..graph.contacts.len()).filter_map(|contact| {
            Some(squared_distance(graph.normal(contact), graph.normal(graph.ring(contact).next()?)))
        });
        let normal_noise_std = (0.5 * quantile(turns, 0.25) / chi_squared(D - 1, 0.25)).sqrt();
        let (smooth, length_scale) =
            (evidence.smooth.field.prior(), SHEET_LENGTH * graph.bounds.diagonal());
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
        evidence: &SmoothFit<'_, D>,
        value_misfit: f64,
        tilt_misfit: f64,
    ) -> Self {
        let step = |misfit: f64, expected: f64| (misfit / expected).sqrt().clamp(0.5, 2.0);
        let SurfaceParameters { noise_std, normal_noise_std, length_scale, .. } = self.unit;
        self.unit.noise_std = evidence.given.noise_std.unwrap_or(
            (noise_std * step(value_misfit, chi_squared(1, 0.5)))
                .max(LEAST_NOISE * length_scale / SHEET_LENGTH),
        );
        self.unit.normal_noise_std = evidence.given.normal_noise_std.unwrap_or(
            (normal_noise_std * step(tilt_misfit, chi_squared(D - 1, 0.5))).max(LEAST_NORMAL_NOISE),
        );
        self
    }

    pub(crate) fn prior(&self, slope_std: f64) -> Result<Prior, Error> {
        Prior::new(SurfaceParameters { signal_std: slope_std * self.unit.signal_std, ..self.unit })
    }
}
