//! Sorting the contacts into sheets. One that no sheet predicts, as on a fillet, is left out.

use std::collections::{BTreeMap, BTreeSet};

use suffstat_geometry::{
    tuning::{ROUNDS, SAME_FACE},
    vector::dot,
};
use suffstat_numeric::{median_split, parallel, upper_median};

use super::{
    face::{Prediction, SheetPrior},
    quadrics::quadric_regions,
    scale::{Graph, Scale},
};
use crate::Error;
use crate::surface::{
    field::interface::SmoothFit,
    tuning::{CREASE_NATS, FACE_ROWS, MAX_EXACT_ROWS, PREDICTORS, STRAY_NATS},
};

pub(crate) struct Segmentation<const D: usize> {
    pub(crate) scale: Scale,
    /// The members of each sheet.
    pub(crate) groups: Vec<Vec<usize>>,
    /// Of each contact by the other members of its sheet, if it has one.
    pub(super) predictions: Vec<Option<Prediction>>,
}

/// The group that each contact is in.
pub(super) fn labels(groups: &[Vec<usize>], count: usize) -> Vec<Option<usize>> {
    let mut labels = vec![None; count];
    for (label, members) in groups.iter().enumerate() {
        members.iter().for_each(|&member| labels[member] = Some(label));
    }
    labels
}

impl<const D: usize> Segmentation<D> {
    /// The fewest contacts that earn a sheet. While contacts are still moving, `D` will do.
    const LEAST_MEMBERS: usize = 2 * D - 1;

    /// `smooth` holds the smooth field's prediction of each contact.
    pub(crate) fn of(
        evidence: &SmoothFit<'_, D>,
        graph: &Graph<'_, D>,
        smooth: &[Prediction],
    ) -> Result<Self, Error> {
        let scale = Scale::first(evidence, graph);
        let mut this =
            Self { groups: quadric_regions(graph, &scale), scale, predictions: Vec::new() };
        this.groups.retain(|members| members.len() >= D);
        for round in 0..ROUNDS {
            evidence.observer.report("finding creases", round as f64 / ROUNDS as f64)?;
            if round > 0 {
                while this.merge(graph) {}
            }
            this.reassign(graph, smooth, if round == 0 { D } else { Self::LEAST_MEMBERS });
            if this.groups.len() < 2 {
                return Ok(this);
            }
            let held_out = || this.predictions.iter().flatten();
            this.scale = this.scale.rescaled(
                evidence,
                upper_median(held_out().map(|one| one.value_misfit)),
                upper_median(held_out().map(|one| one.tilt_misfit)),
            );
        }
        if graph.contacts.len() * (D + 1) > MAX_EXACT_ROWS {
            this.halve_the_largest(graph);
        }
        Ok(this)
    }

    /// A sheet is one exact process, so where the smooth fit is patched, too large a one
    /// becomes several that continue each other.
    fn halve_the_largest(&mut self, graph: &Graph<'_, D>) {
        let is_large = |members: &&mut Vec<usize>| members.len() * (D + 1) > FACE_ROWS;
        while let Some(members) = self.groups.iter_mut().find(is_large) {
            median_split(members, D, |&member, axis| graph.contacts[member].point[axis]);
            let half = members.split_off(members.len() / 2);
            self.groups.push(half);
        }
    }

    fn reassign(&mut self, graph: &Graph<'_, D>, smooth: &[Prediction], least_members: usize) {
        let labels = labels(&self.groups, smooth.len());
        let priors = parallel::tasks(&self.groups, |_, members| {
            SheetPrior::best(graph, &self.scale, members)
        });
        let choices = parallel::tabulate(smooth.len(), |contact| {
            let around = graph.ring(contact).map(|other| labels[other]);
            let candidates: BTreeSet<_> =
                around.clone().chain([labels[contact]]).flatten().collect();
            let (mut best, mut choice) = (smooth[contact].log_density - STRAY_NATS, None);
            for label in candidates {
                let predict = |(prior, _): (SheetPrior<D>, _)| {
                    prior.predict(graph, &self.groups[label], PREDICTORS, contact)
                };
                let Some(prediction) = priors[label].and_then(predict) else { continue };
                // A contact is likely to be on the sheet that its neighbours are on.
                let votes = around.clone().filter(|&other| other == Some(label)).count();
                let share = (votes as f64 + 0.5) / (around.clone().count() as f64 + 0.5);
                if prediction.log_density + share.ln() > best {
                    (best, choice) =
                        (prediction.log_density + share.ln(), Some((label, prediction)));
                }
            }
            choice
        });
        self.groups.iter_mut().for_each(Vec::clear);
        for (contact, choice) in choices.iter().enumerate() {
            choice.iter().for_each(|&(label, _)| self.groups[label].push(contact));
        }
        let kept = |(label, prediction): (usize, _)| {
            (self.groups[label].len() >= least_members).then_some(prediction)
        };
        self.predictions = choices.into_iter().map(|choice| choice.and_then(kept)).collect();
        self.groups.retain(|members| members.len() >= least_members);
    }

    /// Merges pairs of groups that meet without a crease, and says whether there were any.
    fn merge(&mut self, graph: &Graph<'_, D>) -> bool {
        let labels = labels(&self.groups, graph.contacts.len());
        let mut borders: BTreeMap<[usize; 2], Vec<f64>> = BTreeMap::new();
        for (i, j) in (0..labels.len()).flat_map(|i| graph.ring(i).map(move |j| (i, j))) {
            if let Some((a, b)) = labels[i].zip(labels[j]).filter(|(a, b)| a != b) {
                let cosine = dot(graph.normal(i), graph.normal(j));
                borders.entry([a.min(b), a.max(b)]).or_default().push(cosine);
            }
        }
        borders.retain(|_, cosines| upper_median(cosines.iter().copied()) > SAME_FACE);
        let gains = parallel::tasks(borders.into_keys(), |_, [a, b]| {
            let side = |own: usize, other: usize| {
                graph.nearest_of(&self.groups[own], &self.groups[other], PREDICTORS)
            };
            let nats = |members: &[usize]| Some(SheetPrior::best(graph, &self.scale, members)?.1);
            let sides = [side(a, b), side(b, a)];
            let gain = nats(&sides.concat())? - nats(&sides[0])? - nats(&sides[1])? + CREASE_NATS;
            (gain > 0.0).then_some((gain, [a, b]))
        });
        let mut gains: Vec<_> = gains.into_iter().flatten().collect();
        gains.sort_by(|a, b| b.0.total_cmp(&a.0));
        // A merged group has new borders, which must be judged afresh.
        let mut is_merged = vec![false; self.groups.len()];
        for &(_, [a, b]) in &gains {
            if !is_merged[a] && !is_merged[b] {
                (is_merged[a], is_merged[b]) = (true, true);
                let moved = std::mem::take(&mut self.groups[b]);
                self.groups[a].extend(moved);
            }
        }
        self.groups.retain(|members| !members.is_empty());
        !gains.is_empty()
    }
}
