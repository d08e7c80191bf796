//! The candidates of a live map, found around its contacts and without a mesh.

use std::array::from_fn;

use super::{Access, candidate::Candidate};
use crate::{
    Surface, parallel,
    surface::atlas::{Atlas, Disc},
    vector::{add_scaled, dot, norm, sub, unit},
};

fn env(name: &str, default: f64) -> f64 { std::env::var(name).ok().and_then(|x| x.parse().ok()).unwrap_or(default) }

impl<const D: usize> Surface<D> {
    /// Places around the `breadth` loneliest contacts.
    pub(super) fn charted_candidates(&self, atlas: &Atlas<D>, breadth: usize, access: &Access<D>) -> Vec<Candidate<D>> {
        let mut discs = atlas.loneliest(breadth * env("BREADTH", 1.0) as usize);
        discs.retain(|disc| access.comes_within(disc.gap, disc.point));
        let (ring, alike, mids, weight, alpha, k, s, void) = (env("RING", 0.3), env("ALIKE", 0.3), env("MIDS", 6.0) as usize, env("WEIGHT", 0.5), env("ALPHA", 0.0), env("K", 0.0), env("S", 1.0), env("VOID", 1.0));
        let swept = env("SWEPT", 1.0);
        let around = |disc: &Disc<D>| {
            let near = atlas.discs_near(disc.point);
            let fellows = near.iter().skip(1).filter(|other| dot(other.normal, disc.normal) > alike).take(mids);
            let between = fellows.map(|other| (add_scaled(disc.point, 0.5, sub(other.point, disc.point)), 1.0));
            let beyond = tangents(disc.normal).into_iter().map(|way| (add_scaled(disc.point, ring * disc.gap, way), weight));
            let candidate = |(place, weight): ([f64; D], f64)| {
                let plain = self.candidate(place, 0.0, 0.5 * disc.gap)?;
                let (jet, std) = atlas.read(plain.point);
                if jet.value.abs() > std || void > 0.0 && atlas.is_near_void(plain.point) {
                    return None;
                }
                let near = atlas.discs_near(plain.point);
                let ways: Vec<_> = near.iter().filter(|other| dot(other.normal, plain.normal) > 0.0).map(|other| sub(other.point, plain.point)).take(6).collect();
                let clearance = norm(*ways.first()?);
                if clearance > 2.0 * atlas.cell() {
                    let behind = |cells: f64| atlas.is_swept(add_scaled(plain.point, -cells * atlas.cell(), plain.normal));
                    if swept == 1.0 && behind(0.0) || swept == 2.0 && (behind(0.0) || behind(1.0)) { return None; }
                }
                let pull = ways.iter().filter_map(|&way| unit(add_scaled(way, -dot(way, plain.normal), plain.normal))).fold([0.0; D], |sum, way| add_scaled(sum, 1.0, way));
                let surrounded = (1.0 - norm(pull) / ways.len() as f64).max(0.02);
                let error = (s * std).hypot(k * clearance) * weight * surrounded.powf(alpha);
                Some(Candidate { std, error, variance: error * error, reach: clearance.max(atlas.cell()), ..plain })
            };
            between.chain(beyond).filter_map(candidate).collect::<Vec<_>>()
        };
        parallel::map(&discs, around).into_iter().flatten().collect()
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

