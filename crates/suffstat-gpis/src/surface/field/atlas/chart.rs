//! The field around one cluster, fitted to its neighbours.

use suffstat_geometry::{
    Foot, ImplicitField, Jet, Plane,
    tuning::{GRAZING, ROUGH},
    vector::{dot, signed, squared_distance, unit},
};

use super::compact::{CompactProcess, local_process};
use crate::surface::{
    process::{Normal, Prior, Process, Site},
    tuning::{SIDE_COSINE, STD_ROWS},
};

#[derive(Debug)]
enum Faces<const D: usize> {
    Smooth(CompactProcess<D>),
    /// Solid between two faces.
    Wall(Box<[CompactProcess<D>; 2]>),
    /// Air between two faces.
    Slot(Box<[CompactProcess<D>; 2]>),
}

#[derive(Debug)]
pub(crate) struct Chart<const D: usize> {
    faces: Faces<D>,
    /// The cluster's mean position, and the outward normal there, as fitted.
    pub(crate) foot: Foot<D>,
    /// The spacing of the clusters around it.
    pub(crate) gap: f64,
    /// The nats by which the cluster's position moves this chart.
    pub(super) worth: f64,
}

/// The divergence by which a value moves a posterior of this `variance`, which it misses by `miss`.
pub(crate) fn worth_of(miss: f64, variance: f64, noise_variance: f64) -> f64 {
    let total = variance + noise_variance;
    0.5 * ((variance / noise_variance).ln_1p() + variance / total * (miss * miss / total - 1.0))
}

/// The sites, each estimated normal being that of a plane through the nearest few, on the same side.
pub(super) fn with_plane_normals<const D: usize>(sites: &[Site<D>]) -> Vec<Site<D>> {
    let mut points = Vec::new();
    let oriented =
        |site: &Site<D>| {
            let Normal::Estimated(side) = site.normal else { return *site };
            points.clear();
            points.extend((0..).zip(sites).map(|(place, other)| {
                (squared_distance(other.point, site.point).to_bits(), place)
            }));
            let count = points.len().min(2 * D + 1);
            points.select_nth_unstable(count - 1);
            let plane = Plane::through(
                points.iter().take(count).map(|&(_, place): &(u64, usize)| sites[place].point),
            )
            .filter(|plane| points.len() > D && plane.roughness() < ROUGH);
            let Some(plane) = plane else { return *site };
            let cosine = dot(plane.normal, side);
            let normal = match cosine.abs() < SIDE_COSINE {
                true => Normal::Unknown,
                false => Normal::Estimated(signed(plane.normal, cosine)),
            };
            Site { normal, ..*site }
        };
    let oriented: Vec<_> = sites.iter().map(oriented).collect();
    let has_side = oriented.iter().any(|site| site.normal != Normal::Unknown);
    if has_side { oriented } else { sites.to_vec() }
}

/// Whether one may be on the far face of a wall or a slot from the other.
pub(super) fn are_opposite<const D: usize>(one: &Site<D>, other: &Site<D>) -> bool {
    let normals = one.normal.direction().zip(other.normal.direction());
    normals.is_some_and(|(one, other)| dot(one, other) <= -GRAZING)
}

/// The sites that face about as the first does, and the others.
pub(super) fn by_face<const D: usize>(sites: &[Site<D>]) -> (Vec<Site<D>>, Vec<Site<D>>) {
    let own = sites.iter().find(|site| site.normal != Normal::Unknown);
    sites.iter().partition(|site| own.is_none_or(|own| !are_opposite(own, site)))
}

impl<const D: usize> Chart<D> {
    /// `sites` come nearest first, after the chart's own.
    pub(crate) fn new(prior: Prior, sites: &[Site<D>], gap: f64) -> Option<Self> {
        let (own, sites) = (sites[0], with_plane_normals(sites));
        let first = sites.iter().find(|site| site.normal != Normal::Unknown);
        let has_back =
            first.is_some_and(|first| sites.iter().any(|site| are_opposite(first, site)));
        let faces = has_back.then(|| by_face(&sites));
        let joint = local_process(prior, sites)?;
        let split = faces
            .and_then(|(front, back)| local_process(prior, front).zip(local_process(prior, back)))
            .filter(|(front, back)| {
                front.log_evidence() + back.log_evidence() > joint.log_evidence()
            });
        let near = split.as_ref().map_or(&joint, |(front, _)| front);
        let normal = unit(near.jet(own.point).gradient).or(own.normal.direction());
        let (normal, worth) = (normal.unwrap_or(Normal::<D>::AXES[0]), worth_of_first(near));
        let faces = match split {
            None => Faces::Smooth(CompactProcess::new(joint, STD_ROWS)),
            Some((front, back)) => {
                let height: f64 = back.sites.iter().map(|site| front.value(site.point)).sum();
                let both = Box::new([front, back].map(|face| CompactProcess::new(face, STD_ROWS)));
                if height < 0.0 { Faces::Wall(both) } else { Faces::Slot(both) }
            }
        };
        Some(Self { faces, foot: Foot { point: own.point, normal, slope: 1.0 }, gap, worth })
    }

    /// The field at a point, and the face that gives it.
    pub(crate) fn read(&self, prior: &Prior, point: [f64; D]) -> (Jet<D>, &CompactProcess<D>) {
        let (both, sign) = match &self.faces {
            Faces::Smooth(face) => return (face.jet(prior, point), face),
            Faces::Wall(both) => (both, 1.0),
            Faces::Slot(both) => (both, -1.0),
        };
        let [front, back] = both.each_ref().map(|face| (face.jet(prior, point), face));
        if sign * (back.0.value - front.0.value) > 0.0 { back } else { front }
    }

    pub(super) fn is_wall(&self) -> bool {
        matches!(self.faces, Faces::Wall(_))
    }
}

/// From the prediction of the first value by all other rows.
fn worth_of_first<const D: usize>(process: &Process<D>) -> f64 {
    let mut first = vec![0.0; process.basis.row_count()];
    first[0] = 1.0;
    let total =
        process.factor.whitened(first).iter().map(|entry| entry * entry).sum::<f64>().recip();
    let noise = process.prior.noises(&process.sites[0]).next().unwrap_or(total);
    worth_of(process.weights[0] * total, (total - noise).max(0.0), noise).max(0.0)
}
