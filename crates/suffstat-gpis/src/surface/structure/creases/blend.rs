//! One continuous field from the joins, by a partition of unity over the contacts nearest to a point.

use suffstat_numeric::parallel;

use super::{Creased, join::Join};
use crate::{
    neighbours::Neighbours,
    surface::{Surface, jet::Jet},
    vector::sub,
};

/// A join has a say where its centre is at most this share of its radius further off than the nearest.
const OVERLAP: f64 = 0.18;
/// Between these shares of its radius a join gives way to the smooth field. Contacts are seldom so far
/// from a point of the surface that they cover.
const FADE: [f64; 2] = [0.55, 1.0];
/// The std gives way sooner, as a face that was never touched may begin there.
const STD_FADE: [f64; 2] = [0.35, 0.8];
/// A weight below this is rounding.
const NEGLIGIBLE: f64 = 1e-12;

pub(super) struct Joins<const D: usize> {
    pub(super) all: Vec<Join<D>>,
    tree: Neighbours<D>,
    greatest_radius: f64,
}

impl<const D: usize> Joins<D> {
    pub(super) fn new(mut all: Vec<Join<D>>) -> Self {
        all.retain(|join| join.radius > 0.0);
        Self {
            tree: Neighbours::new(&all.iter().map(|join| join.centre).collect::<Vec<_>>()),
            greatest_radius: all.iter().fold(0.0, |greatest, join| join.radius.max(greatest)),
            all,
        }
    }
}

/// A sheet's part in the field at a point. The smooth field has what the sheets leave.
struct Share<const D: usize> {
    sheet: usize,
    field: Jet<D>,
    weight: Jet<D>,
    /// Its weight in the variance.
    variance_weight: f64,
}

/// 1 up to the first bound, and 0 from the second.
fn fading<const D: usize>(x: Jet<D>, [from, to]: [f64; 2]) -> Jet<D> {
    (x + Jet::constant(-to)).scaled((from - to).recip()).smooth_step()
}

impl<const D: usize> Creased<D> {
    fn shares(&self, point: [f64; D]) -> Vec<Share<D>> {
        let Joins { all, tree, greatest_radius } = &*self.joins;
        let distance = |index: usize| Jet::length(sub(point, all[index].centre));
        let least = tree.nearest(point).map(|nearest| distance(nearest.index));
        let Some(least) = least.filter(|least| least.value < *greatest_radius) else {
            return Vec::new();
        };

        let (mut shares, mut total) = (Vec::<Share<D>>::new(), Jet::constant(0.0));
        for near in tree.within(point, least.value + OVERLAP * greatest_radius) {
            let (join, distance) = (&all[near.index], distance(near.index));
            let lag = (distance + least.scaled(-1.0)).scaled(join.radius.recip());
            let weight = fading(lag, [0.0, OVERLAP]);
            total = total + weight;
            if weight.value == 0.0 || distance.value >= join.radius {
                continue;
            }
            let mut place_of = |sheet: usize| {
                shares.iter().position(|share| share.sheet == sheet).unwrap_or_else(|| {
                    let (field, weight) = (self.sheets[sheet].jet(point), Jet::constant(0.0));
                    shares.push(Share { sheet, field, weight, variance_weight: 0.0 });
                    shares.len() - 1
                })
            };
            join.terms.iter().flatten().for_each(|&sheet| _ = place_of(sheet));
            let value = |sheet: usize| {
                shares
                    .iter()
                    .find(|share| share.sheet == sheet)
                    .map_or(0.0, |share| share.field.value)
            };
            let deciding = join.deciding_sheet(value);
            if let Some(share) = shares.iter_mut().find(|share| Some(share.sheet) == deciding) {
                let remoteness = distance.scaled(join.radius.recip());
                share.weight = share.weight + weight * fading(remoteness, FADE);
                share.variance_weight += weight.value * fading(remoteness, STD_FADE).value;
            }
        }
        shares.retain(|share| share.weight.value > 0.0);
        // The nearest join alone weighs 1, so the total is never small.
        let reciprocal = Jet { value: total.value.recip(), ..total.scaled(-total.value.powi(-2)) };
        for share in &mut shares {
            share.weight = share.weight * reciprocal;
            share.variance_weight *= reciprocal.value;
        }
        shares
    }

    pub(in crate::surface::structure) fn jet(
        &self,
        smooth: &Surface<D>,
        point: [f64; D],
    ) -> Jet<D> {
        let shares = self.shares(point);
        let mut field = Jet::constant(0.0);
        let mut rest = Jet::constant(1.0);
        for share in shares {
            field = field + share.weight * share.field;
            rest = rest + share.weight.scaled(-1.0);
        }
        if rest.value > NEGLIGIBLE { field + rest * smooth.engine.jet(point) } else { field }
    }

    /// Those of the mixture of the fields that have a share.
    pub(in crate::surface::structure) fn stds(
        &self,
        smooth: &Surface<D>,
        points: &[[f64; D]],
    ) -> Vec<f64> {
        let shares = parallel::map(points, |&point| self.shares(point));
        let mut variances = parallel::tabulate(points.len(), |index| {
            disagreement(&shares[index], smooth.engine.mean(points[index]), self.unexplained)
        });
        // The last list is the smooth field's.
        let mut weights = vec![Vec::new(); self.sheets.len() + 1];
        for (index, shares) in shares.iter().enumerate() {
            shares
                .iter()
                .for_each(|share| weights[share.sheet].push((index, share.variance_weight)));
            let of_sheets: f64 = shares.iter().map(|share| share.variance_weight).sum();
            if 1.0 - of_sheets > NEGLIGIBLE {
                weights[self.sheets.len()].push((index, 1.0 - of_sheets));
            }
        }
        for (sheet, weights) in weights.iter().enumerate().filter(|entry| !entry.1.is_empty()) {
            let places: Vec<_> = weights.iter().map(|&(index, _)| points[index]).collect();
            let own = match self.sheets.get(sheet) {
                Some(sheet) => sheet.variances(&places),
                None => smooth.smooth_stds(&places).into_iter().map(|std| std * std).collect(),
            };
            weights
                .iter()
                .zip(own)
                .for_each(|(&(index, weight), own)| variances[index] += weight * own);
        }
        variances.into_iter().map(f64::sqrt).collect()
    }
}

/// The variance that comes of not knowing which field is right.
fn disagreement<const D: usize>(shares: &[Share<D>], smooth: f64, unexplained: f64) -> f64 {
    let moment = |power| -> f64 {
        shares
            .iter()
            .map(|share| share.weight.value * (share.field.value - smooth).powi(power))
            .sum()
    };
    (moment(2) - (1.0 - unexplained) * moment(1).powi(2)).max(0.0)
}
