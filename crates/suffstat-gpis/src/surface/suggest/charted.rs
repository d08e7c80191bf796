//! The candidates of a live map, found around its contacts and without a mesh.

use std::array::from_fn;

use suffstat_numeric::parallel;

use super::{Access, candidate::Candidate};
use crate::{
    Surface,
    surface::{
        atlas::{Atlas, Disc},
        calibration::DRIFT,
    },
    vector::{add_scaled, dot, norm, sub, unit},
};

/// The candidates beyond a contact lie at this share of the spacing there.
const RING: f64 = 0.7;
/// Contacts whose normals have a greater cosine than this have surface between them.
const ALIKE: f64 = 0.3;
/// A contact tells about a place whose normal has a greater cosine to its own than this.
const SAME_FACE: f64 = 0.5;
/// The clusters among which those on a place's face are sought.
const COMPARED: usize = 12;

impl<const D: usize> Surface<D> {
    /// Places in a ring around the `breadth` loneliest contacts, and halfway to their neighbours.
    pub(super) fn charted_candidates(
        &self,
        atlas: &Atlas<D>,
        breadth: usize,
        access: &Access<D>,
    ) -> Vec<Candidate<D>> {
        let mut discs = atlas.loneliest(breadth);
        discs.retain(|disc| access.comes_within(disc.gap, disc.point));
        let around = |disc: &Disc<D>| {
            let near = atlas.discs_near::<COMPARED>(disc.point).skip(1);
            let fellows = near.filter(|other| dot(other.normal, disc.normal) > ALIKE).take(2 * D);
            let between =
                fellows.map(|other| add_scaled(disc.point, 0.5, sub(other.point, disc.point)));
            let ring = tangents(disc.normal).into_iter();
            let places =
                between.chain(ring.map(|way| add_scaled(disc.point, RING * disc.gap, way)));
            places
                .filter_map(|place| self.charted_candidate(atlas, place, disc.gap))
                .collect::<Vec<_>>()
        };
        parallel::map(&discs, around).into_iter().flatten().collect()
    }

    /// Its error goes by the distance to the nearest contact on its face. The std would keep the probe
    /// at creases and rims, where further touches do not lower it.
    fn charted_candidate(
        &self,
        atlas: &Atlas<D>,
        place: [f64; D],
        gap: f64,
    ) -> Option<Candidate<D>> {
        let plain = self.candidate(place, 0.0, 0.5 * gap)?;
        let (jet, std) = atlas.read(plain.point);
        let nearest = atlas
            .discs_near::<COMPARED>(plain.point)
            .find(|other| dot(other.normal, plain.normal) > SAME_FACE)?;
        let clearance = norm(sub(nearest.point, plain.point));
        let (error, reach) = (DRIFT * clearance, clearance.max(atlas.cell()));
        (jet.value.abs() <= std).then_some(Candidate {
            std,
            error,
            variance: error * error,
            reach,
            ..plain
        })
    }
}

/// Unit vectors square to a normal: both in 2-D, and six at even angles in 3-D.
fn tangents<const D: usize>(normal: [f64; D]) -> Vec<[f64; D]> {
    if D == 2 {
        return [1.0, -1.0]
            .map(|sign| from_fn(|axis| [-sign * normal[1], sign * normal[0]][axis]))
            .to_vec();
    }
    let cross = |a: [f64; D], b: [f64; D]| -> [f64; D] {
        from_fn(|i| a[(i + 1) % D] * b[(i + 2) % D] - a[(i + 2) % D] * b[(i + 1) % D])
    };
    let least = (0..D).min_by(|&a, &b| normal[a].abs().total_cmp(&normal[b].abs()));
    let Some(first) = unit(cross(normal, from_fn(|axis| f64::from(Some(axis) == least)))) else {
        return Vec::new();
    };
    let turned = |step| {
        let (sin, cos) = (std::f64::consts::FRAC_PI_3 * f64::from(step)).sin_cos();
        add_scaled(first.map(|x| cos * x), sin, cross(normal, first))
    };
    (0..6).map(turned).collect()
}
