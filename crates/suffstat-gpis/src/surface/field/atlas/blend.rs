//! The field of an atlas: its nearest charts, blended, and the inducing points' process far from them.

use suffstat_geometry::{ImplicitField, Jet, Near, tuning::NEGLIGIBLE, vector::sub};

use super::{Atlas, Charted, compact::CompactProcess};
use crate::surface::tuning::BLENDED;

/// The clusters nearest to a point: those that are blended, and the next, whose weight is zero.
pub(super) type Around<'a, const D: usize> = [Option<Near<'a, Charted<D>>>; BLENDED + 1];

/// One of the fields that are blended at a point.
#[derive(Clone, Copy)]
struct ChartShare<'a, const D: usize> {
    weight: Jet<D>,
    field: Jet<D>,
    process: &'a CompactProcess<D>,
}

type Shares<'a, const D: usize> = [Option<ChartShare<'a, D>>; BLENDED + 1];

impl<const D: usize> Atlas<D> {
    pub(super) fn around(&self, point: [f64; D]) -> Around<'_, D> {
        self.charts.nearest(point)
    }

    /// The weights sum to 1. A chart's falls to zero just as it stops being among the nearest, so the
    /// field has no seams.
    fn shares<'a>(&'a self, point: [f64; D], around: &Around<'a, D>) -> Shares<'a, D> {
        let (mut shares, mut far, spacing) =
            ([None; BLENDED + 1], Jet::constant(1.0), self.inducing.spacing);
        if let (Some(first), Some(last), true) = (around[0], around[BLENDED], spacing > 0.0) {
            let clearance = Jet::length(sub(point, first.item.key.point));
            far = (clearance.scaled(spacing.recip()) + Jet::constant(-0.5)).smooth_step();
            let (mut total, scale) = (Jet::constant(0.0), (last.squared_distance + 1e-300).recip());
            for (share, near) in shares.iter_mut().zip(around[..BLENDED].iter().flatten()) {
                let Some(chart) = near.item.chart.as_ref().filter(|_| far.value < 1.0) else {
                    continue;
                };
                let lead = Jet {
                    value: last.squared_distance - near.squared_distance,
                    gradient: sub(near.item.key.point, last.item.key.point).map(|x| 2.0 * x),
                };
                // Where all are equally far, they share equally.
                let weight =
                    lead.scaled(scale) * lead.scaled(scale) + Jet::constant(NEGLIGIBLE.powi(2));
                let (field, process) = chart.read(&self.prior, point);
                (*share, total) = (Some(ChartShare { weight, field, process }), total + weight);
            }
            let left = (Jet::constant(1.0) + far.scaled(-1.0)) * total.recip();
            shares.iter_mut().flatten().for_each(|share| share.weight = share.weight * left);
        }
        let of_far = |process: &'a CompactProcess<D>| ChartShare {
            weight: far,
            field: process.jet(&self.prior, point),
            process,
        };
        shares[BLENDED] = self.inducing.process.as_deref().filter(|_| far.value > 0.0).map(of_far);
        shares
    }

    fn blend(&self, point: [f64; D], shares: &Shares<'_, D>) -> Jet<D> {
        let terms = shares.iter().flatten().map(|share| share.weight * share.field);
        let field = terms.reduce(|sum, term| sum + term);
        self.carved(point, field.unwrap_or(Jet::constant(self.prior.parameters.prior_mean)))
    }

    pub(super) fn jet_among(&self, point: [f64; D], around: &Around<'_, D>) -> Jet<D> {
        self.blend(point, &self.shares(point, around))
    }

    /// The field, and the std of the mixture of the charts. Each chart is calibrated by its own misfit.
    pub(super) fn mixture(&self, point: [f64; D]) -> (Jet<D>, f64) {
        let shares = self.shares(point, &self.around(point));
        let jet = self.blend(point, &shares);
        let spread = |share: &ChartShare<'_, D>| {
            let variance = share.process.variance(&self.prior, point);
            share.weight.value * (variance + (share.field.value - jet.value).powi(2))
        };
        let variance = shares.iter().flatten().map(spread).reduce(|sum, term| sum + term);
        (jet, variance.map_or(self.prior.parameters.signal_std, f64::sqrt))
    }
}

impl<const D: usize> ImplicitField<D> for Atlas<D> {
    fn jet(&self, point: [f64; D]) -> Jet<D> {
        self.jet_among(point, &self.around(point))
    }
}
