//! Testing a field on samples that it was not given.

use suffstat_geometry::{Neighbours, z_order};
use suffstat_numeric::parallel;

use super::interface::SurfaceField;
use crate::surface::{
    process::{Site, points_of},
    tuning::FOLDS,
    uncertainty::HeldOut,
};

/// How well a field predicts these sites.
pub(crate) fn predicted<const D: usize>(
    field: &dyn SurfaceField<D>,
    sites: &[Site<D>],
) -> Vec<HeldOut<D>> {
    let stds = field.stds(&points_of(sites));
    parallel::tabulate(sites.len(), |index| {
        let (site, field_variance) = (&sites[index], stds[index].powi(2));
        let (point, residual) = (site.point, site.value - field.value(site.point));
        let noise_variance = field.prior().value_noise_variance(site);
        let misfit = residual * residual / (field_variance + noise_variance);
        HeldOut { point, misfit, residual, field_variance, noise_variance, group: site.group }
    })
}

/// Samples that are held out at once, and the other sites.
pub(crate) struct Fold<const D: usize> {
    pub(crate) hidden: Vec<Site<D>>,
    pub(crate) shown: Vec<Site<D>>,
}

impl<const D: usize> Fold<D> {
    /// One of [`FOLDS`], or of as many as there are `sets`, each of which stays whole.
    pub(crate) fn of_sets(sites: &[Site<D>], sets: &[Vec<usize>], number: usize) -> Self {
        let mut is_hidden = vec![false; sites.len()];
        sets.iter()
            .skip(number)
            .step_by(FOLDS)
            .flatten()
            .for_each(|&place| is_hidden[place] = true);
        Self::hiding(sites, &is_hidden)
    }

    /// An anchor beside a hidden sample comes of its ray, and would give it away.
    fn hiding(sites: &[Site<D>], is_hidden: &[bool]) -> Self {
        let samples: Vec<_> = (0..sites.len()).filter(|&place| !sites[place].is_anchor).collect();
        let tree = (samples.len() < sites.len())
            .then(|| Neighbours::of(&samples, |&place| sites[place].point));
        let gives_away = |site: &Site<D>| {
            let near =
                tree.as_ref().filter(|_| site.is_anchor).and_then(|tree| tree.nearest(site.point));
            near.is_some_and(|near| is_hidden[samples[near.index]])
        };
        let (mut hidden, mut shown) = (Vec::new(), Vec::new());
        for (&site, &is_hidden) in sites.iter().zip(is_hidden).filter(|(site, _)| !gives_away(site))
        {
            if is_hidden { &mut hidden } else { &mut shown }.push(site);
        }
        Self { hidden, shown }
    }

    /// One of [`FOLDS`], spread evenly through space.
    pub(crate) fn new(sites: &[Site<D>], number: usize) -> Self {
        Self::hiding(sites, &Self::spread(sites, number))
    }

    /// Whether each site is hidden in that fold.
    pub(crate) fn spread(sites: &[Site<D>], number: usize) -> Vec<bool> {
        let (places, mut is_hidden) =
            ((0..sites.len()).collect::<Vec<_>>(), vec![false; sites.len()]);
        for &place in
            z_order(&places, |&place| sites[place].point).into_iter().skip(number).step_by(FOLDS)
        {
            is_hidden[place] = !sites[place].is_anchor;
        }
        is_hidden
    }
}
