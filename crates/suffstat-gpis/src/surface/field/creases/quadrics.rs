//! A first cut of the contacts into regions, each of which one quadric explains.
//!
//! A quadric is linear in its coefficients, so the sufficient statistics of two regions add, and the
//! evidence for merging them costs the same however large they are.

use std::{
    array::from_fn,
    collections::{BTreeSet, BinaryHeap},
    f64::consts::FRAC_1_SQRT_2,
};

use faer::Mat;
use suffstat_geometry::vector::{dot, sub};
use suffstat_numeric::factor_in_place;

use super::scale::{Graph, Scale};
use crate::surface::tuning::{CURVATURES, PLANE_PRECISION, QUADRIC_NOISE};

struct Region {
    members: Vec<usize>,
    /// Σ z zᵀ over the observed rows, with z the features and then the target, all over the noise.
    moments: Mat<f64>,
    log_evidence: f64,
    adjacent: BTreeSet<usize>,
}

fn moments_of<const D: usize>(graph: &Graph<'_, D>, scale: &Scale, contact: usize) -> Mat<f64> {
    let (site, size) = (&graph.contacts[contact], graph.bounds.diagonal());
    let x = sub(site.point, graph.bounds.centre()).map(|x| x / size);
    // Each column as its value and its gradient.
    let mut columns = vec![(1.0, [0.0; D])];
    columns.extend((0..D).map(|i| (x[i], from_fn(|axis| f64::from(axis == i)))));
    for (i, j) in (0..D).flat_map(|i| (i..D).map(move |j| (i, j))) {
        // These weights make the prior the same in every orientation.
        let weight = if i == j { 0.5 } else { FRAC_1_SQRT_2 };
        let slope = |axis| weight * (f64::from(axis == i) * x[j] + f64::from(axis == j) * x[i]);
        columns.push((weight * x[i] * x[j], from_fn(slope)));
    }
    columns.push((0.0, graph.normal(contact)));
    let noise = (site.noise_std.unwrap_or(scale.unit.noise_std) / size).max(QUADRIC_NOISE);
    Mat::from_fn(columns.len(), columns.len(), |row, column| {
        let (a, b) = (columns[row], columns[column]);
        let slopes = dot(a.1, b.1) / scale.unit.normal_noise_std.powi(2);
        site.weight * (a.0 * b.0 / (noise * noise) + slopes)
    })
}

/// Under the best prior of curvature, and up to a constant for each contact.
fn log_evidence<const D: usize>(moments: &Mat<f64>) -> f64 {
    let target = moments.nrows() - 1;
    let under = |curvature: f64| {
        let precision = |row| if row <= D { PLANE_PRECISION } else { curvature.powi(-2) };
        let mut factor = moments.clone();
        (0..target).for_each(|row| factor[(row, row)] += precision(row));
        // The last pivot is then 1 more than the misfit, and so is never zero.
        factor[(target, target)] += 1.0;
        factor_in_place(factor.as_mut()).ok()?;
        let pivots: f64 = (0..target).map(|row| factor[(row, row)]).product();
        let occam = pivots.ln() + (target - D - 1) as f64 * curvature.ln();
        Some(-0.5 * (factor[(target, target)].powi(2) - 1.0) - occam)
    };
    CURVATURES.into_iter().filter_map(under).fold(f64::NEG_INFINITY, f64::max)
}

/// Merges adjacent regions, the best pair first, while the evidence rises.
pub(super) fn quadric_regions<const D: usize>(
    graph: &Graph<'_, D>,
    scale: &Scale,
) -> Vec<Vec<usize>> {
    let count = graph.contacts.len();
    let mut adjacent = vec![BTreeSet::new(); count];
    for (a, b) in (0..count).flat_map(|a| graph.ring(a).map(move |b| (a, b))) {
        adjacent[a].insert(b);
        adjacent[b].insert(a);
    }
    let region = |members, moments, adjacent| {
        Some(Region { members, log_evidence: log_evidence::<D>(&moments), moments, adjacent })
    };
    let mut regions: Vec<_> = (adjacent.into_iter().enumerate())
        .map(|(contact, adjacent)| {
            region(vec![contact], moments_of(graph, scale, contact), adjacent)
        })
        .collect();

    let mut merges = BinaryHeap::new();
    (0..count).for_each(|a| merges.extend(merges_with_older::<D>(&regions, a)));
    while let Some((_, a, b)) = merges.pop() {
        let [Some(first), Some(second)] = [&regions[a], &regions[b]] else { continue };
        let merged = region(
            [&first.members[..], &second.members].concat(),
            &first.moments + &second.moments,
            &first.adjacent | &second.adjacent,
        );
        (regions[a], regions[b]) = (None, None);
        let newest = regions.len();
        for &other in merged.iter().flat_map(|merged| &merged.adjacent) {
            regions[other].iter_mut().for_each(|other| _ = other.adjacent.insert(newest));
        }
        regions.push(merged);
        merges.extend(merges_with_older::<D>(&regions, newest));
    }
    regions.into_iter().flatten().map(|region| region.members).collect()
}

/// Each as the bits of its gain, which order as positive numbers do, and the two regions.
fn merges_with_older<const D: usize>(
    regions: &[Option<Region>],
    a: usize,
) -> Vec<(u64, usize, usize)> {
    let Some(first) = &regions[a] else { return Vec::new() };
    let merge = |&b: &usize| {
        let second = regions[b].as_ref()?;
        let gain = log_evidence::<D>(&(&first.moments + &second.moments))
            - first.log_evidence
            - second.log_evidence;
        (gain > 0.0).then_some((gain.to_bits(), a, b))
    };
    first.adjacent.range(..a).filter_map(merge).collect()
}
