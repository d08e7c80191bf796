//! Choosing the sign of each normal where no ray shows it.
//!
//! Each connected part faces its convex side, unless the winding number of the parts around it says
//! that it lies within a solid: then it bounds a cavity.

use suffstat_numeric::upper_median;

use super::{
    facet::{Facet, step_std},
    forest::{Forest, is_closed},
    point::CloudPoint,
};
use crate::Bounds;
use crate::index::Winding;
use crate::sample::sample;
use crate::tuning::{POLL, WITHIN};
use crate::vector::{add_scaled, dot, norm, signed, sub, unit};

/// How far the signs of hints are believed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Trust {
    /// Any one may be wrong, but a part follows a clear majority.
    Majority,
    /// All are right.
    Each,
    /// They agree with one another, but a whole part may be inside out.
    Relative,
}

/// Makes the normals consistent, and turns each part to the side of its `hints`, which are listed by
/// site, or else outward. When the largest part is a one-sided scan, smaller sheets are taken to have
/// been seen from the same side.
pub(super) fn like<const D: usize>(
    sites: &mut [CloudPoint<D>],
    hints: &[Option<[f64; D]>],
    trust: Trust,
) {
    let hint = |facet: &Facet<D>| *hints.get(facet.place)?;
    let hinted_side = |part: &Component<D>| {
        let cosines = part.0.iter().filter_map(|facet| Some(dot(hint(facet)?, facet.normal)));
        let majority: f64 = cosines.clone().sum();
        (majority.abs() > 0.5 * cosines.count() as f64).then_some(majority)
    };
    let own_side = |part: &Component<D>| match trust {
        Trust::Relative => None,
        Trust::Majority | Trust::Each => hinted_side(part),
    };
    let convex_side = |part: &Component<D>| match (part.convexity(), hinted_side(part)) {
        (convexity, Some(side)) if convexity.abs() < 0.02 && part.direction().is_some() => side,
        (convexity, _) if convexity.abs() > 1e-6 => convexity,
        _ => part.upward_side(),
    };

    let mut parts =
        Component::all(Facet::all(sites), trust, |facet| hint(facet) == Some(facet.normal));
    let sensor_direction = parts.iter().max_by_key(|part| part.0.len()).and_then(|part| {
        Some(signed(part.direction()?, own_side(part).unwrap_or_else(|| convex_side(part))))
    });
    // The bits of non-negative numbers sort as the numbers do. A part comes after those around it.
    parts.sort_by_cached_key(|part| std::cmp::Reverse(part.diagonal().to_bits()));
    let mut solids: Vec<Winding<D>> = Vec::new();
    for part in &parts {
        let side = own_side(part).unwrap_or_else(|| {
            let winding = |facet: &Facet<D>| solids.iter().map(|solid| solid.at(facet.point)).sum();
            let probes = sample(&part.0.iter().collect::<Vec<_>>(), POLL);
            match part.direction().zip(sensor_direction).map(|(own, sensor)| dot(own, sensor)) {
                Some(cosine) if cosine.abs() > 0.5 => cosine,
                _ if upper_median(probes.into_iter().map(winding)) > WITHIN => -convex_side(part),
                _ => convex_side(part),
            }
        });
        part.0
            .iter()
            .for_each(|facet| sites[facet.place].normal = Some(signed(facet.normal, side)));
        let dipoles: Vec<_> = part.0.iter().map(|facet| facet.dipole(side)).collect();
        if parts.len() > 1 && is_closed(&dipoles) {
            solids.push(Winding::new(dipoles));
        }
    }
}

/// Connected facets with consistent normals.
struct Component<const D: usize>(Vec<Facet<D>>);

impl<const D: usize> Component<D> {
    fn all(
        facets: Vec<Facet<D>>,
        trust: Trust,
        is_measured: impl Fn(&Facet<D>) -> bool + Sync,
    ) -> Vec<Self> {
        let blur = 3.0 * step_std(&facets);
        let mut forest = Forest::joining(&facets, |a, b| match trust {
            // A clean part must not hide the noise of another.
            _ if !(is_measured(a) && is_measured(b)) => {
                a.agreement(b, blur.max(0.2 * a.radius.min(b.radius)))
            }
            Trust::Majority => a.measured_agreement(b, blur),
            Trust::Each | Trust::Relative => 1.0,
        });
        let mut parts: Vec<_> = facets.iter().map(|_| Self(Vec::new())).collect();
        for (member, facet) in facets.into_iter().enumerate() {
            let (root, sign) = forest.root(member);
            parts[root].0.push(Facet { normal: signed(facet.normal, sign), ..facet });
        }
        parts.retain(|part| !part.0.is_empty());
        parts
    }

    fn diagonal(&self) -> f64 {
        Bounds::around(self.0.iter().map(|facet| facet.point)).map_or(0.0, |all| all.diagonal())
    }

    /// The direction that nearly all of it faces, if there is one.
    fn direction(&self) -> Option<[f64; D]> {
        let mean = unit(self.0.iter().fold([0.0; D], |sum, f| add_scaled(sum, 1.0, f.normal)))?;
        let averted = self.0.iter().filter(|facet| dot(facet.normal, mean) < 0.0).count();
        (20 * averted <= self.0.len()).then_some(mean)
    }

    /// From 1 if the normals point straight away from the centroid to -1 if they point at it. For a
    /// closed surface it has the sign of the volume.
    fn convexity(&self) -> f64 {
        let (facets, origin) = (self.0.iter(), self.0[0].point);
        let area = facets.clone().map(Facet::area).sum::<f64>().max(f64::MIN_POSITIVE);
        let add = |sum, f: &Facet<D>| add_scaled(sum, f.area() / area, sub(f.point, origin));
        let centre = add_scaled(origin, 1.0, facets.clone().fold([0.0; D], add));
        let flux: f64 =
            facets.clone().map(|f| f.area() * dot(sub(f.point, centre), f.normal)).sum();
        let most: f64 = facets.map(|f| f.area() * norm(sub(f.point, centre))).sum();
        flux / most.max(f64::MIN_POSITIVE)
    }

    /// A flat sheet has no convex side, and faces up its steepest axis.
    fn upward_side(&self) -> f64 {
        self.0[0].normal.into_iter().max_by(|a, b| a.abs().total_cmp(&b.abs())).unwrap_or(1.0)
    }
}
