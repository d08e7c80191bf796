//! How the sheets around one contact make a solid.
//!
//! A piecewise smooth solid is a union of intersections of its sheets' insides (Ovchinnikov 2002,
//! "Max-min representation of piecewise linear functions"). Each contact proposes one intersection:
//! that of the sheets which it is not outside.

use std::collections::BTreeSet;

use suffstat_geometry::{
    ImplicitField, Neighbour, Neighbours, sample,
    tuning::{LARGE_SAMPLE, PARALLEL, RING, SAME_FACE},
    vector::{add_scaled, dot, norm, rejection, sub, unit},
};
use suffstat_numeric::parallel;

use super::{face::Face, scale::Graph};
use crate::surface::{
    process::Site,
    tuning::{BAND, JOIN_FADE, JOIN_SHARES, OUTLIER},
};

#[derive(Clone)]
pub(crate) struct Join<const D: usize> {
    pub(crate) centre: [f64; D],
    /// It says nothing beyond this distance.
    pub(crate) radius: f64,
    /// The field is the least, over these, of the greatest of their sheets. None is empty. Without
    /// any, it is the smooth field.
    pub(crate) terms: Vec<Vec<usize>>,
}

impl<const D: usize> Join<D> {
    /// The sheet that gives the field, given the value of each.
    pub(super) fn deciding_sheet(&self, mut value: impl FnMut(usize) -> f64) -> Option<usize> {
        let by_value = |a: &(usize, f64), b: &(usize, f64)| a.1.total_cmp(&b.1);
        let greatest = self
            .terms
            .iter()
            .filter_map(|term| term.iter().map(|&sheet| (sheet, value(sheet))).max_by(by_value));
        greatest.min_by(by_value).map(|least| least.0)
    }
}

/// What a join must agree with.
pub(crate) struct Joiner<'a, const D: usize> {
    pub(super) graph: &'a Graph<'a, D>,
    pub(crate) sheets: &'a [Face<D>],
    pub(super) labels: Vec<Option<usize>>,
    /// Points that rays passed.
    pub(crate) free: &'a [[f64; D]],
    pub(super) free_tree: Neighbours<D>,
    /// The std of a contact about its sheet, unless it states a greater one.
    pub(crate) deviation: f64,
}

/// A place, and the values there of the sheets around it.
struct Probe {
    /// By sheet, in deviations.
    values: Vec<f64>,
}

impl Probe {
    fn of_term(&self, term: &[usize]) -> f64 {
        term.iter().fold(f64::MIN, |greatest, &sheet| greatest.max(self.values[sheet]))
    }

    fn distance(&self, terms: &[Vec<usize>]) -> f64 {
        terms.iter().fold(f64::MAX, |least, term| least.min(self.of_term(term))).abs()
    }
}

impl<const D: usize> Joiner<'_, D> {
    pub(crate) fn join(&self, contact: usize) -> Join<D> {
        let near = &self.graph.near[contact];
        let explained = JOIN_SHARES.into_iter().find_map(|share| {
            let near = &near[..(share * near.len() as f64).ceil() as usize];
            Some((self.terms(contact, near)?, radius(near)))
        });
        let (terms, radius) = explained
            .filter(|(terms, _)| !self.runs_on(contact, terms))
            .unwrap_or((Vec::new(), radius(near)));
        Join { centre: self.graph.contacts[contact].point, radius, terms }
    }

    /// Whether the contacts end here on a thin part, with no sheet across its edge.
    fn runs_on(&self, contact: usize, terms: &[Vec<usize>]) -> bool {
        let (centre, own) = (self.graph.contacts[contact].point, self.graph.normal(contact));
        let normals: Vec<_> = terms
            .iter()
            .flatten()
            .filter_map(|&sheet| unit(self.sheets[sheet].jet(centre).gradient))
            .collect();
        let offsets = self.graph.near[contact]
            .iter()
            .map(|near| rejection(sub(centre, self.graph.contacts[near.index].point), own));
        let sum = offsets.clone().fold([0.0; D], |sum, offset| add_scaled(sum, 1.0, offset));
        let Some(outward) = unit(sum) else { return false };
        let by_chance = offsets.map(|offset| dot(offset, outward).powi(2)).sum::<f64>().sqrt();
        norm(sum) > OUTLIER * by_chance
            && normals.iter().any(|&normal| dot(normal, own) < -PARALLEL)
            && normals.iter().all(|&normal| dot(normal, outward).abs() < SAME_FACE)
    }

    /// Terms whose surface passes through all these contacts, and across no ray among them.
    fn terms(&self, contact: usize, near: &[Neighbour]) -> Option<Vec<Vec<usize>>> {
        let present: BTreeSet<_> = near.iter().filter_map(|near| self.labels[near.index]).collect();
        let probe = |point, deviation: f64| {
            let mut values = vec![0.0; self.sheets.len()];
            present
                .iter()
                .for_each(|&sheet| values[sheet] = self.sheets[sheet].value(point) / deviation);
            Probe { values }
        };
        let at_contact = |index: usize| {
            let site = &self.graph.contacts[index];
            probe(site.point, site.noise_std.unwrap_or(0.0).max(self.deviation))
        };
        let touched: Vec<_> = near.iter().map(|near| at_contact(near.index)).collect();
        // Rays count where the join has its full say. Further out they may pass beyond a face that it lacks.
        let free =
            self.free_tree.within(self.graph.contacts[contact].point, JOIN_FADE[0] * radius(near));
        let free: Vec<_> =
            free.iter().map(|near| probe(self.free[near.index], self.deviation)).collect();

        let proposed = near.iter().zip(&touched).filter_map(|(near, probe)| {
            let own = self.labels[near.index]?;
            let is_in = |&sheet: &usize| sheet == own || probe.values[sheet] < OUTLIER;
            Some(present.iter().copied().filter(is_in).collect::<Vec<_>>())
        });
        let mut possible: BTreeSet<_> = proposed.collect();
        possible
            .retain(|term| touched.iter().chain(&free).all(|probe| probe.of_term(term) > -OUTLIER));
        // An intersection of more sheets lies within one of fewer, and adds nothing to the union.
        let is_needless = |term: &Vec<usize>| {
            possible
                .iter()
                .any(|other| other != term && other.iter().all(|sheet| term.contains(sheet)))
        };
        let terms: Vec<_> = possible.iter().filter(|term| !is_needless(term)).cloned().collect();

        let has_a_sheet = |near: &Neighbour| {
            self.labels[near.index].is_some()
                || terms
                    .iter()
                    .flatten()
                    .any(|&sheet| self.sheets[sheet].may_hold(&self.graph.contacts[near.index]))
        };
        let is_explained = touched.iter().all(|probe| probe.distance(&terms) < OUTLIER)
            && near.iter().all(has_a_sheet)
            && (self.labels[contact].is_some() || at_contact(contact).distance(&terms) < BAND);
        is_explained.then_some(terms)
    }
}

/// Gives up the joins that reach a contact whose normal is that of no sheet there. It lies on a face too narrow to have
/// been found, such as a cup's rim, and the sheets on either side would run on past it.
pub(super) fn stop_at_unfound_faces<const D: usize>(
    joins: &mut [Join<D>],
    faces: &[Face<D>],
    contacts: &[Site<D>],
) {
    let centres = Neighbours::of(joins, |join| join.centre);
    let unfound = parallel::filter(&sample(contacts, LARGE_SAMPLE), |contact| {
        let near = centres.k_nearest(contact.point, RING);
        let sheets: BTreeSet<_> =
            near.iter().flat_map(|near| joins[near.index].terms.concat()).collect();
        !sheets.is_empty() && !sheets.iter().any(|&sheet| faces[sheet].may_hold(contact))
    });
    let unfound = Neighbours::of(&unfound, |contact| contact.point);
    for join in joins {
        if unfound.nearest(join.centre).is_some_and(|near| near.distance() < join.radius) {
            join.terms.clear();
        }
    }
}

fn radius(near: &[Neighbour]) -> f64 {
    near.last().map_or(0.0, Neighbour::distance)
}
