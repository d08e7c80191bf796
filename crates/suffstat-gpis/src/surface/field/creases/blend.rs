//! One continuous field from the joins, by a partition of unity over the contacts nearest to a point.

use suffstat_geometry::{ImplicitField, Jet, Neighbours, tuning::NEGLIGIBLE, vector::sub};
use suffstat_numeric::parallel;

use super::{Creased, join::Join};
use crate::surface::tuning::{JOIN_FADE, JOIN_OVERLAP, JOIN_STD_FADE};

pub(crate) struct Joins<const D: usize> {
    pub(crate) all: Vec<Join<D>>,
    pub(super) tree: Neighbours<D>,
    greatest_radius: f64,
}

impl<const D: usize> Joins<D> {
    pub(crate) fn new(mut all: Vec<Join<D>>) -> Self {
        all.retain(|join| join.radius > 0.0);
        Self {
            tree: Neighbours::of(&all, |join| join.centre),
            greatest_radius: all.iter().fold(0.0, |greatest, join| join.radius.max(greatest)),
            all,
        }
    }
}

/// A sheet's part in the field at a point. The smooth field has what the sheets leave.
struct FaceShare<const D: usize> {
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
    fn shares(&self, point: [f64; D]) -> Vec<FaceShare<D>> {
        let Joins { all, tree, greatest_radius } = &*self.joins;
        let distance = |index: usize| Jet::length(sub(point, all[index].centre));
        let least = tree.nearest(point).map(|nearest| distance(nearest.index));
        let Some(least) = least.filter(|least| least.value < *greatest_radius) else {
            return Vec::new();
        };

        let (mut shares, mut total) = (Vec::<FaceShare<D>>::new(), Jet::constant(0.0));
        for near in tree.within(point, least.value + JOIN_OVERLAP * greatest_radius) {
            let (join, distance) = (&all[near.index], distance(near.index));
            let lag = (distance + least.scaled(-1.0)).scaled(join.radius.recip());
            let weight = fading(lag, [0.0, JOIN_OVERLAP]);
            total = total + weight;
            if weight.value == 0.0 || distance.value >= join.radius {
                continue;
            }
            let mut place_of = |sheet: usize| {
                shares.iter().position(|share| share.sheet == sheet).unwrap_or_else(|| {
                    let (field, weight) = (self.faces[sheet].jet(point), Jet::constant(0.0));
                    shares.push(FaceShare { sheet, field, weight, variance_weight: 0.0 });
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
                share.weight = share.weight + weight * fading(remoteness, JOIN_FADE);
                share.variance_weight += weight.value * fading(remoteness, JOIN_STD_FADE).value;
            }
        }
        shares.retain(|share| share.weight.value > 0.0);
        // The nearest join alone weighs 1, so the total is never small.
        let reciprocal = total.recip();
        for share in &mut shares {
            share.weight = share.weight * reciprocal;
            share.variance_weight *= reciprocal.value;
        }
        shares
    }

    /// The sheet that has the greatest share at a point, and its field there.
    pub(super) fn deciding(&self, point: [f64; D]) -> Option<(usize, Jet<D>)> {
        let most =
            self.shares(point).into_iter().max_by(|a, b| a.weight.value.total_cmp(&b.weight.value));
        most.map(|share| (share.sheet, share.field))
    }

    /// Those of the mixture of the fields that have a share.
    pub(super) fn mixture_stds(&self, points: &[[f64; D]]) -> Vec<f64> {
        let shares = parallel::map(points, |&point| self.shares(point));
        let mut variances = parallel::tabulate(points.len(), |index| {
            disagreement(&shares[index], self.smooth.field.value(points[index]), self.unexplained)
        });
        // The last list is the smooth field's.
        let mut weights = vec![Vec::new(); self.faces.len() + 1];
        for (index, shares) in shares.iter().enumerate() {
            shares
                .iter()
                .for_each(|share| weights[share.sheet].push((index, share.variance_weight)));
            let of_sheets: f64 = shares.iter().map(|share| share.variance_weight).sum();
            if 1.0 - of_sheets > NEGLIGIBLE {
                weights[self.faces.len()].push((index, 1.0 - of_sheets));
            }
        }
        for (sheet, weights) in weights.iter().enumerate().filter(|entry| !entry.1.is_empty()) {
            let places: Vec<_> = weights.iter().map(|&(index, _)| points[index]).collect();
            let stds =
                self.faces.get(sheet).map_or(&self.smooth, |face| &face.sheet.fit).stds(&places);
            for (&(index, weight), std) in weights.iter().zip(stds) {
                variances[index] += weight * std * std;
            }
        }
        variances.into_iter().map(f64::sqrt).collect()
    }
}

impl<const D: usize> ImplicitField<D> for Creased<D> {
    fn jet(&self, point: [f64; D]) -> Jet<D> {
        let shares = self.shares(point);
        let mut field = Jet::constant(0.0);
        let mut rest = Jet::constant(1.0);
        for share in shares {
            field = field + share.weight * share.field;
            rest = rest + share.weight.scaled(-1.0);
        }
        if rest.value > NEGLIGIBLE { field + rest * self.smooth.field.jet(point) } else { field }
    }

    fn has_creases(&self) -> bool {
        true
    }
}

/// The variance that comes of not knowing which field is right.
fn disagreement<const D: usize>(shares: &[FaceShare<D>], smooth: f64, unexplained: f64) -> f64 {
    let moment = |power| -> f64 {
        shares
            .iter()
            .map(|share| share.weight.value * (share.field.value - smooth).powi(power))
            .sum()
    };
    (moment(2) - (1.0 - unexplained) * moment(1).powi(2)).max(0.0)
}
