//! The field of an atlas: its nearest charts, blended, and the net far from them.

use super::{Atlas, Page, sheet::Sheet, tree::Near};
use crate::{
    surface::{calibration::DRIFT, jet::Jet},
    vector::sub,
};

/// The charts that are blended at a point.
const BLENDED: usize = 4;

/// The clusters nearest to a point: those that are blended, and the next, whose weight is zero.
pub(super) type Around<'a, const D: usize> = [Option<Near<'a, Page<D>, D>>; BLENDED + 1];

/// One of the fields that are blended at a point.
#[derive(Clone, Copy)]
struct Part<'a, const D: usize> {
    weight: Jet<D>,
    field: Jet<D>,
    sheet: &'a Sheet<D>,
}

type Parts<'a, const D: usize> = [Option<Part<'a, D>>; BLENDED + 1];

impl<const D: usize> Atlas<D> {
    pub(super) fn around(&self, point: [f64; D]) -> Around<'_, D> {
        self.pages.nearest(point)
    }

    /// The weights sum to 1. A chart's falls to zero just as it stops being among the nearest, so the
    /// field has no seams.
    fn parts<'a>(&'a self, point: [f64; D], around: &Around<'a, D>) -> Parts<'a, D> {
        let mut parts = [None; BLENDED + 1];
        let mut far = Jet::constant(1.0);
        if let (Some(first), Some(last), true) =
            (around[0], around[BLENDED], self.net.spacing > 0.0)
        {
            let clearance = Jet::length(sub(point, first.entry.key.point));
            far = (clearance.scaled(self.net.spacing.recip()) + Jet::constant(-0.5)).smooth_step();
            let (mut total, scale) = (Jet::constant(0.0), (last.squared_distance + 1e-300).recip());
            for (part, near) in parts.iter_mut().zip(around[..BLENDED].iter().flatten()) {
                let Some(chart) = near.entry.item.chart.as_ref().filter(|_| far.value < 1.0) else {
                    continue;
                };
                let lead = Jet {
                    value: last.squared_distance - near.squared_distance,
                    gradient: sub(near.entry.key.point, last.entry.key.point).map(|x| 2.0 * x),
                };
                // Where all are equally far, they share equally.
                let weight = lead.scaled(scale) * lead.scaled(scale) + Jet::constant(1e-20);
                let (field, sheet) = chart.read(&self.prior, point);
                (*part, total) = (Some(Part { weight, field, sheet }), total + weight);
            }
            let share = (Jet::constant(1.0) + far.scaled(-1.0)) * total.recip();
            parts.iter_mut().flatten().for_each(|part| part.weight = part.weight * share);
        }
        parts[BLENDED] = self.net.sheet().filter(|_| far.value > 0.0).map(|sheet| Part {
            weight: far,
            field: sheet.jet(&self.prior, point),
            sheet,
        });
        parts
    }

    fn blend(&self, point: [f64; D], parts: &Parts<'_, D>) -> Jet<D> {
        let terms = parts.iter().flatten().map(|part| part.weight * part.field);
        let field = terms.reduce(|sum, term| sum + term);
        self.carved(point, field.unwrap_or(Jet::constant(self.prior.parameters.prior_mean)))
    }

    pub(super) fn jet_among(&self, point: [f64; D], around: &Around<'_, D>) -> Jet<D> {
        self.blend(point, &self.parts(point, around))
    }

    pub(in crate::surface) fn jet(&self, point: [f64; D]) -> Jet<D> {
        self.jet_among(point, &self.around(point))
    }

    /// The field and its std: that of the mixture of the charts, widened beyond the contacts.
    pub(in crate::surface) fn read(&self, point: [f64; D]) -> (Jet<D>, f64) {
        let (around, signal_std) = (self.around(point), self.prior.parameters.signal_std);
        let parts = self.parts(point, &around);
        let jet = self.blend(point, &parts);
        let Some(first) = around[0] else { return (jet, signal_std) };
        let spread = |part: &Part<'_, D>| {
            let variance = part.sheet.variance(&self.prior, point);
            part.weight.value * (variance + (part.field.value - jet.value).powi(2))
        };
        let mut std = parts.iter().flatten().map(spread).sum::<f64>().sqrt();
        let gap = first.entry.item.chart.as_ref().map_or(0.0, |chart| chart.gap);
        let beyond = first.squared_distance.sqrt() - gap;
        if beyond > 0.0 {
            // A process carries a flat face on for ever, and is sure of it.
            let drift = DRIFT * beyond * self.net.exposure(point);
            std = std.hypot(drift).min(std.max(signal_std));
            if self.swept.contains(point) {
                // No solid reaches further into a cell that a ray passed than the cell is long.
                let room = 0.5 * (jet.value + self.cell() * (D as f64).sqrt());
                std = if jet.value > 0.0 { std.min(room) } else { std.max(-jet.value) };
            }
        }
        (jet, std)
    }

    /// Whether a ray passed the point's cell, and no contacts have since put the point inside.
    pub(in crate::surface) fn is_free(&self, point: [f64; D]) -> bool {
        self.swept.contains(point) && self.jet(point).value > 0.0
    }

    /// Whether a ray passed the point's cell, or a contact lies near.
    pub(in crate::surface) fn is_seen(&self, point: [f64; D]) -> bool {
        // A ray is recorded only up to this far from its contact, but it saw the rest too.
        let short = self.cell() + 3.0 * self.noise_std();
        let reaches = |near: &Near<'_, Page<D>, D>| {
            near.squared_distance <= near.entry.marks.reach.powi(2) + short * short
        };
        self.is_free(point) || self.around(point).iter().flatten().any(reaches)
    }
}
