//! Fitting again to the samples that a selection kept.

use suffstat_geometry::{
    sample,
    tuning::{DENSE, SAMPLE},
};
use suffstat_numeric::parallel;

use super::anchors::Anchoring;
use crate::Error;
use crate::surface::{
    field::{Calibrated, Sheet, Subset, SurfaceField, predicted, refitted, smooth_field},
    process::{Site, samples_of},
    tuning::BAND,
    uncertainty::{Sided, can_calibrate},
};

pub(crate) struct Kept<'a, const D: usize> {
    whole: &'a dyn SurfaceField<D>,
    sites: Vec<Site<D>>,
    dropped: Vec<Site<D>>,
    /// Each sample's number among the kept ones.
    numbers: Vec<Option<usize>>,
    anchoring: Anchoring<'a, D>,
    /// Only a structure asks for them.
    free_points: Vec<[f64; D]>,
}

impl<'a, const D: usize> Kept<'a, D> {
    pub(crate) fn new(
        whole: &'a dyn SurfaceField<D>,
        weights: &[f64],
        anchoring: Anchoring<'a, D>,
    ) -> Self {
        let dropped = samples_of(whole.sites()).zip(weights).filter(|entry| *entry.1 == 0.0);
        let mut next = 0..;
        Self {
            whole,
            sites: weighted_sites(whole, weights),
            dropped: dropped.map(|entry| *entry.0).collect(),
            numbers: weights.iter().map(|&weight| (weight > 0.0).then(|| next.next())?).collect(),
            free_points: whole.structure().map_or(Vec::new(), |_| anchoring.free_points(whole)),
            anchoring,
        }
    }
}

impl<const D: usize> Subset<D> for Kept<'_, D> {
    fn free_points(&self) -> &[[f64; D]] {
        &self.free_points
    }

    fn sheet(&self, whole: &Sheet<D>, sides: Vec<Sided<D>>) -> Result<Sheet<D>, Error> {
        let sites = whole.members.iter().zip(whole.field().sites());
        let (members, sites) =
            sites.filter_map(|(&member, site)| Some((self.numbers[member]?, *site))).unzip();
        let field = self.anchoring.hold(refitted(whole.field(), sites)?, sides)?;
        Ok(Sheet::of(field, members))
    }

    /// The dropped samples calibrate it.
    fn smooth(&self, guides: Vec<Site<D>>) -> Result<Calibrated<D>, Error> {
        let prior = *self.whole.prior();
        let mut field = smooth_field(prior, self.sites.clone())?;
        let missed = parallel::filter(&guides, |guide| {
            field.value(guide.point).abs() > BAND * prior.parameters.noise_std
        });
        if !missed.is_empty() {
            field = smooth_field(prior, [field.sites(), &sample(&missed, DENSE / 4)].concat())?;
        }
        let field = self.anchoring.respect_free_space(field)?;
        let alone = can_calibrate(self.dropped.len())
            .then(|| predicted(&*field, &sample(&self.dropped, SAMPLE)));
        Ok(Calibrated::throughout(alone, field))
    }
}

/// The anchors, and the samples that have any weight.
pub(crate) fn weighted_sites<const D: usize>(
    field: &dyn SurfaceField<D>,
    weights: &[f64],
) -> Vec<Site<D>> {
    let mut weights = weights.iter();
    let weighted = field.sites().iter().map(|site| match site.is_anchor {
        true => *site,
        false => Site { weight: site.weight * weights.next().unwrap_or(&0.0), ..*site },
    });
    weighted.filter(|site| site.weight > 0.0).collect()
}
