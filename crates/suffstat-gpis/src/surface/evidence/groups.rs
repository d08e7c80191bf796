//! Groups: the readings that were taken together, and so are held out together.

use std::collections::BTreeMap;

use suffstat_geometry::{
    Neighbours, Ray, are_scanned, runs, sample, scans,
    tuning::{DENSE, LARGE_SAMPLE, PROBES, RING, SAME_FACE, SAMPLE},
    vector::{add_scaled, distance, dot, norm, sub},
};
use suffstat_numeric::{median_split, parallel, quantile};

use crate::surface::{
    process::{Group, Site, diagonal, points_of},
    tuning::{
        COVERAGE, FEWEST_GROUPS, GROUP_GAP_SHARE, LARGEST_REGION, REGIONS, SCATTERED_GAP,
        SCATTERED_PER_GROUP, WIDEST_GROUP_GAP,
    },
};

/// Gives each contact its group, or none if they were taken one by one. Those that were named stand if they
/// are enough to hold out. Otherwise each scan is a group, or else each run of contacts that lie together.
pub(crate) fn find_groups<const D: usize>(contacts: &mut [Site<D>], origins: &[Option<[f64; D]>]) {
    let beams = beams(contacts, origins);
    if are_enough(contacts) {
        for group in contacts.iter_mut().filter_map(|site| site.group.as_mut()) {
            if let (Group::Touch(number), Some(_)) = (*group, &beams) {
                *group = Group::Frame(number);
            }
        }
        return;
    }
    let points = points_of(contacts);
    let mut try_as = |ranges: Vec<std::ops::Range<usize>>, group: fn(u32) -> Group| {
        contacts.iter_mut().for_each(|site| site.group = None);
        for (number, range) in (0..).zip(ranges) {
            contacts[range].iter_mut().for_each(|site| site.group = Some(group(number)));
        }
        are_enough(contacts)
    };
    let is_grouped = match beams {
        Some(beams) => {
            try_as(scans(&beams), Group::Frame) || try_as(strokes(&points), Group::Frame)
        }
        None => try_as(strokes(&points), Group::Touch),
    };
    if !is_grouped {
        try_as(Vec::new(), Group::Touch);
    }
}

/// The contacts' rays, if they are a scanner's.
fn beams<const D: usize>(
    contacts: &[Site<D>],
    origins: &[Option<[f64; D]>],
) -> Option<Vec<Ray<D>>> {
    let ray = |(site, origin): (&Site<D>, &Option<_>)| Some(Ray::new((*origin)?, site.point));
    let rays: Option<Vec<_>> = contacts.iter().zip(origins).map(ray).collect();
    rays.filter(|rays| are_scanned(rays))
}

/// The places of the contacts that share a pose. Unlike those that are held out, two such groups are enough. Runs of rows
/// without rays may be the lines of one scan, so they count only if poses are `said_to_be_off`.
pub(super) fn posed_groups<const D: usize>(
    contacts: &[Site<D>],
    origins: &[Option<[f64; D]>],
    said_to_be_off: bool,
) -> Vec<Vec<usize>> {
    let named = groups_of(contacts);
    if !named.is_empty() {
        return named;
    }
    match beams(contacts, origins) {
        Some(beams) => scans(&beams).into_iter().map(Vec::from_iter).collect(),
        None if !said_to_be_off && origins.contains(&None) => Vec::new(),
        None => {
            let mut contacts = contacts.to_vec();
            find_groups(&mut contacts, origins);
            groups_of(&contacts)
        }
    }
}

/// A probe that was never lifted leaves gaps in a surface all the same, so its stroke is cut into parts.
/// In 2-D a stroke is the outline itself.
fn strokes<const D: usize>(points: &[[f64; D]]) -> Vec<std::ops::Range<usize>> {
    let parts = |run: std::ops::Range<usize>| {
        let is_long = D == 3 && run.len() * FEWEST_GROUPS > points.len();
        let length = if is_long { (points.len() / REGIONS).max(RING) } else { run.len() };
        run.clone().step_by(length).map(move |start| start..run.end.min(start + length))
    };
    runs(points).into_iter().flat_map(parts).collect()
}

/// The places of each group's sites.
pub(crate) fn groups_of<const D: usize>(sites: &[Site<D>]) -> Vec<Vec<usize>> {
    let mut members = BTreeMap::<_, Vec<_>>::new();
    for (place, site) in sites.iter().enumerate() {
        site.group.into_iter().for_each(|group| members.entry(group).or_default().push(place));
    }
    members.into_values().collect()
}

/// Whether most samples have company in their group, and the others can predict each group.
pub(crate) fn are_enough<const D: usize>(sites: &[Site<D>]) -> bool {
    let count = sites.iter().filter(|site| !site.is_anchor).count();
    let sizes: Vec<_> = groups_of(sites).iter().map(Vec::len).filter(|&size| size > 1).collect();
    sizes.len() >= FEWEST_GROUPS
        && 2 * sizes.iter().sum::<usize>() > count
        && sizes.iter().all(|size| 2 * size <= count)
}

/// The places of the samples that are held out together: the groups, or regions if there are none.
pub(crate) fn held_out_sets<const D: usize>(sites: &[Site<D>]) -> Vec<Vec<usize>> {
    if are_enough(sites) {
        return groups_of(sites);
    }
    let all: Vec<_> = (0..sites.len()).filter(|&place| !sites[place].is_anchor).collect();
    let most = (2 * all.len() / REGIONS).clamp(2 * RING, LARGEST_REGION);
    let mut regions = vec![all];
    while regions[0].len() > most {
        let halves = regions.into_iter().flat_map(|mut region| {
            median_split(&mut region, D, |&place, axis| sites[place].point[axis]);
            [region.split_off(region.len() / 2), region]
        });
        regions = halves.collect();
    }
    if regions.len() < FEWEST_GROUPS { Vec::new() } else { regions }
}

/// How far a contact typically lies from those of other strokes or presses, on a surface that goes on between
/// them. It is 0 if there is no such gap, as where they fill the surface: halfway across, contacts are then as near as anywhere.
pub(crate) fn gap_between_groups<const D: usize>(sites: &[Site<D>]) -> f64 {
    let is_touch = |site: &Site<D>| matches!(site.group, Some(Group::Touch(_)));
    if D == 2 || !sites.iter().any(is_touch) {
        return 0.0;
    }
    let mut few = sample(sites, LARGE_SAMPLE);
    few.retain(|site| !site.is_anchor);
    if !are_enough(&few) {
        return 0.0;
    }
    let (tree, probes) = (Neighbours::of(&few, |site| site.point), sample(&few, PROBES));
    let across = parallel::map(&probes, |site| {
        let others = few
            .iter()
            .filter(|other| other.group != site.group)
            .map(|other| sub(other.point, site.point));
        others.min_by(|&a, &b| dot(a, a).total_cmp(&dot(b, b))).unwrap_or([0.0; D])
    });
    let halfway = probes
        .iter()
        .zip(&across)
        .map(|(site, &chord)| tree.radius(add_scaled(site.point, 0.5, chord), 1));
    let steps = probes.iter().map(|site| tree.radius(site.point, 2));
    if quantile(halfway, COVERAGE) <= quantile(steps, COVERAGE) {
        return 0.0;
    }
    quantile(across.into_iter().map(norm), GROUP_GAP_SHARE).min(WIDEST_GROUP_GAP * diagonal(&few))
}

/// The places of at most [`DENSE`] of these contacts that lie as scattered touches would, in ascending order.
pub(crate) fn scattered<const D: usize>(contacts: &[Site<D>]) -> Vec<usize> {
    let gap = gap_between_groups(contacts);
    if gap == 0.0 {
        return sample(&(0..contacts.len()).collect::<Vec<_>>(), DENSE);
    }
    let few = sample(&(0..contacts.len()).collect::<Vec<_>>(), 2 * SAMPLE);
    let most = (SCATTERED_PER_GROUP * groups_of(contacts).len())
        .clamp(SCATTERED_PER_GROUP * REGIONS / 2, DENSE);
    let mut chosen = farthest_first(contacts, &few, gap, most);
    chosen.sort_unstable();
    chosen
}

/// So that the ends of strokes are among them. It stops once each is well within a `gap` of one that faces its way.
fn farthest_first<const D: usize>(
    contacts: &[Site<D>],
    among: &[usize],
    gap: f64,
    most: usize,
) -> Vec<usize> {
    let apart = |a: usize, b: usize| {
        let (a, b) = (&contacts[a], &contacts[b]);
        let cosine = a.normal.direction().zip(b.normal.direction()).map_or(1.0, |(a, b)| dot(a, b));
        distance(a.point, b.point) + if cosine < SAME_FACE { gap } else { 0.0 }
    };
    let (mut chosen, mut gaps) = (Vec::new(), vec![f64::MAX; among.len()]);
    let mut next = Some(0);
    while let Some(place) = next.filter(|_| chosen.len() < most) {
        chosen.push(among[place]);
        for (gap, &other) in gaps.iter_mut().zip(among) {
            *gap = gap.min(apart(other, among[place]));
        }
        next = (0..gaps.len())
            .max_by(|&a, &b| gaps[a].total_cmp(&gaps[b]))
            .filter(|&far| gaps[far] >= SCATTERED_GAP * gap);
    }
    chosen
}
