//! The field around one cluster, fitted to its neighbours.

use super::sheet::{self, Sheet};
use crate::{
    plane::Plane,
    surface::{
        jet::Jet,
        prior::Prior,
        process::Process,
        site::{Normal, Site},
    },
    vector::{dot, squared_distance, sub, unit},
};

/// The clusters that a chart is fitted to, its own included.
pub(super) const NEIGHBOURS: usize = 18;
/// A new cluster refits only the charts that have it among so many nearest. The others take it in
/// when they next gain one of those.
pub(super) const INNER: usize = 8;
/// The rows, of the nearest clusters, that its std heeds.
const STD_ROWS: usize = 20;
/// A neighbour whose normal has a lesser cosine than this may be on the far face of a wall or a slot.
const OPPOSITE: f64 = -0.3;
/// Points rougher than this (see [`Plane::roughness`]) give no normal.
const ROUGH: f64 = 0.3;
/// A ray whose cosine with a normal is less than this does not tell its sign.
const GRAZING: f64 = 0.1;

#[derive(Debug)]
enum Shape<const D: usize> {
    Smooth(Sheet<D>),
    /// Solid between two faces.
    Wall(Box<[Sheet<D>; 2]>),
    /// Air between two faces.
    Slot(Box<[Sheet<D>; 2]>),
}

#[derive(Debug)]
pub(super) struct Chart<const D: usize> {
    shape: Shape<D>,
    /// The cluster's mean position, and the outward normal there, as fitted.
    pub(super) point: [f64; D],
    pub(super) normal: [f64; D],
    /// The spacing of the clusters around it.
    pub(super) gap: f64,
    /// The nats by which the cluster's position moves this chart.
    pub(super) worth: f64,
}

/// The divergence by which a value moves a posterior of this `variance`, which it misses by `miss`.
pub(in crate::surface) fn worth(miss: f64, variance: f64, noise_variance: f64) -> f64 {
    let total = variance + noise_variance;
    0.5 * ((variance / noise_variance).ln_1p() + variance / total * (miss * miss / total - 1.0))
}

/// The sites, each estimated normal being that of a plane through the nearest few, on the same side.
pub(super) fn with_plane_normals<const D: usize>(sites: &[Site<D>]) -> Vec<Site<D>> {
    let mut points: Vec<_> = sites.iter().map(|site| site.point).collect();
    let oriented = |site: &Site<D>| {
        let Normal::Estimated(side) = site.normal else { return *site };
        points.sort_by_key(|&point| squared_distance(point, site.point).to_bits());
        let plane = Plane::through(points.iter().copied().take(2 * D + 1))
            .filter(|plane| points.len() > D && plane.roughness() < ROUGH);
        let Some(Plane { normal, .. }) = plane else { return *site };
        let cosine = dot(normal, side);
        let normal = match cosine.abs() < GRAZING {
            true => Normal::Unknown,
            false => Normal::Estimated(normal.map(|x| x * cosine.signum())),
        };
        Site { normal, ..*site }
    };
    let oriented: Vec<_> = sites.iter().map(oriented).collect();
    let has_side = oriented.iter().any(|site| site.normal != Normal::Unknown);
    if has_side { oriented } else { sites.to_vec() }
}

pub(super) fn are_opposite<const D: usize>(one: &Site<D>, other: &Site<D>) -> bool {
    let normals = one.normal.direction().zip(other.normal.direction());
    normals.is_some_and(|(one, other)| dot(one, other) <= OPPOSITE)
}

/// The sites that face about as the first does, and the others.
pub(super) fn faces<const D: usize>(sites: &[Site<D>]) -> (Vec<Site<D>>, Vec<Site<D>>) {
    let own = sites.iter().find(|site| site.normal != Normal::Unknown);
    sites.iter().partition(|site| own.is_none_or(|own| !are_opposite(own, site)))
}

impl<const D: usize> Chart<D> {
    /// `sites` come nearest first, after the chart's own.
    pub(super) fn new(prior: Prior, sites: &[Site<D>], gap: f64) -> Option<Self> {
        let (own, sites) = (sites[0], with_plane_normals(sites));
        let (front, back) = faces(&sites);
        let joint = sheet::fit(prior, sites)?;
        let split = (!back.is_empty())
            .then(|| sheet::fit(prior, front).zip(sheet::fit(prior, back)))
            .flatten()
            .filter(|(front, back)| {
                front.log_evidence() + back.log_evidence() > joint.log_evidence()
            });
        let near = split.as_ref().map_or(&joint, |(front, _)| front);
        let normal = unit(near.jet(own.point).gradient).or(own.normal.direction());
        let (normal, worth) = (normal.unwrap_or(Normal::<D>::AXES[0]), worth_of_first(near));
        let shape = match split {
            None => Shape::Smooth(Sheet::new(joint, STD_ROWS)),
            Some((front, back)) => {
                let height: f64 = back.sites.iter().map(|site| front.mean(site.point)).sum();
                let sheets = Box::new([front, back].map(|face| Sheet::new(face, STD_ROWS)));
                if height < 0.0 { Shape::Wall(sheets) } else { Shape::Slot(sheets) }
            }
        };
        Some(Self { shape, point: own.point, normal, gap, worth })
    }

    /// The field at a point, and the sheet that gives it.
    pub(super) fn read(&self, prior: &Prior, point: [f64; D]) -> (Jet<D>, &Sheet<D>) {
        let (sheets, sign) = match &self.shape {
            Shape::Smooth(sheet) => return (sheet.jet(prior, point), sheet),
            Shape::Wall(sheets) => (sheets, 1.0),
            Shape::Slot(sheets) => (sheets, -1.0),
        };
        let [front, back] = sheets.each_ref().map(|sheet| (sheet.jet(prior, point), sheet));
        if sign * (back.0.value - front.0.value) > 0.0 { back } else { front }
    }

    pub(super) fn is_wall(&self) -> bool {
        matches!(self.shape, Shape::Wall(_))
    }

    /// How far a point is above the tangent plane.
    pub(super) fn height(&self, point: [f64; D]) -> f64 {
        dot(sub(point, self.point), self.normal)
    }
}

/// From the prediction of the first value by all other rows.
fn worth_of_first<const D: usize>(process: &Process<D>) -> f64 {
    let mut first = vec![0.0; process.basis.row_count()];
    first[0] = 1.0;
    let total = process.factor.solved(first)[0].recip();
    let noise = process.prior.noises(&process.sites[0]).next().unwrap_or(total);
    worth(process.weights[0] * total, (total - noise).max(0.0), noise).max(0.0)
}
