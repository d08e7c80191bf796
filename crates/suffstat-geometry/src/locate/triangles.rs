//! A triangle mesh as a map.

use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;

use super::target::{Disc, MapError, Match, Target};
use crate::tuning::{MAX_SAMPLE, NEGLIGIBLE, SAMPLE};
use crate::vector::{add_scaled, cross, distance, dot, norm, signed, squared_distance, sub, unit};
use crate::{Bounds, Foot, Item, Key, Neighbours, Summary, Surfel, Tree};

#[derive(Clone, Copy)]
struct Triangle {
    id: u64,
    corners: [[f64; 3]; 3],
    normal: [f64; 3],
    area: f64,
}

impl Summary for Bounds<3> {
    fn join(self, other: Self) -> Self {
        Bounds::join(self, other)
    }
}

impl Item<3> for Triangle {
    type Summary = Bounds<3>;

    fn key(&self) -> Key<3> {
        Key { id: self.id, point: self.at(1.0 / 3.0, 1.0 / 3.0) }
    }

    fn summary(&self) -> Bounds<3> {
        let [a, b, c] = self.corners.map(Bounds::point);
        a.join(b).join(c)
    }
}

impl Triangle {
    /// `None` if it has no area.
    fn new(id: u64, corners @ [a, b, c]: [[f64; 3]; 3]) -> Option<Self> {
        let across = cross(sub(b, a), sub(c, a));
        Some(Self { id, corners, normal: unit(across)?, area: 0.5 * norm(across) })
    }

    fn at(&self, u: f64, v: f64) -> [f64; 3] {
        let [a, b, c] = self.corners;
        add_scaled(add_scaled(a, u, sub(b, a)), v, sub(c, a))
    }

    /// It lies on an edge that the point is beyond, or else straight below the point.
    fn nearest(&self, to: [f64; 3]) -> [f64; 3] {
        let on_edges = (0..3).filter_map(|i| {
            let (start, edge) = (self.corners[i], sub(self.corners[(i + 1) % 3], self.corners[i]));
            (dot(cross(edge, sub(to, start)), self.normal) < 0.0).then(|| {
                add_scaled(
                    start,
                    (dot(sub(to, start), edge) / dot(edge, edge)).clamp(0.0, 1.0),
                    edge,
                )
            })
        });
        let below = || add_scaled(to, -dot(sub(to, self.corners[0]), self.normal), self.normal);
        on_edges.min_by_key(|&point| squared_distance(point, to).to_bits()).unwrap_or_else(below)
    }
}

/// The faces of a known part, indexed. They are taken to be exact.
pub struct Triangles {
    tree: Tree<Triangle, 3>,
    bounds: Bounds<3>,
    area: f64,
    /// For rough matches.
    discs: Vec<Disc<3>>,
    centres: Neighbours<3>,
}

impl Triangles {
    /// Each has its corners anticlockwise from outside. `None` if none has any area.
    pub fn new(faces: impl Iterator<Item = [[f64; 3]; 3]>) -> Option<Self> {
        let all: Vec<_> =
            (0..).zip(faces).filter_map(|(id, face)| Triangle::new(id, face)).collect();
        let bounds = all.iter().map(Item::summary).reduce(Bounds::join)?;
        let area = all.iter().map(|one| one.area).sum();
        let discs = scattered(all.iter(), area, 4 * SAMPLE);
        let centres = Neighbours::of(&discs, |disc| disc.surfel.foot.point);
        Some(Self { tree: Tree::of(all), bounds, area, discs, centres })
    }
}

/// So many discs, spread evenly over faces of this whole `area`.
fn scattered<'a>(
    faces: impl Iterator<Item = &'a Triangle>,
    area: f64,
    count: usize,
) -> Vec<Disc<3>> {
    let (mut rng, each) = (Pcg64Mcg::seed_from_u64(0), area / count as f64);
    let (mut discs, mut owed) = (Vec::with_capacity(count), 0.5 * each);
    for face in faces {
        owed += face.area;
        while owed >= each {
            let [u, v]: [f64; 2] = rng.random();
            let point = if u + v > 1.0 { face.at(1.0 - u, 1.0 - v) } else { face.at(u, v) };
            let foot = Foot { point, normal: face.normal, slope: 1.0 };
            discs.push(Disc { surfel: Surfel { foot, reach: 1.5 * each.sqrt() }, beyond: 0.0 });
            owed -= each;
        }
    }
    discs
}

impl Target<3> for Triangles {
    fn bounds(&self) -> Bounds<3> {
        self.bounds
    }

    fn discs(&self, spacing: f64) -> Vec<Disc<3>> {
        match (2.0 * self.area / spacing.powi(2)) as usize {
            count if count <= self.discs.len() => self.discs.clone(),
            count => scattered(self.tree.items().into_iter(), self.area, count.min(4 * MAX_SAMPLE)),
        }
    }

    fn rough(&self, point: [f64; 3], _: Option<[f64; 3]>) -> Option<Match<3>> {
        Some(self.discs[self.centres.nearest(point)?.index].matching(point))
    }

    /// Beside an edge or within a thin wall, a face that looks the right way may be a little further off.
    fn fine(&self, point: [f64; 3], facing: Option<[f64; 3]>) -> Option<Match<3>> {
        let mut best = None;
        self.tree.search(
            f64::INFINITY,
            |hull| squared_distance(hull.summary.nearest(point), point),
            |face, cutoff| {
                if dot(sub(point, face.corners[0]), face.normal).powi(2) < *cutoff {
                    let foot = face.nearest(point);
                    let score = squared_distance(foot, point)
                        * facing.map_or(1.0, |way| 2.0 - dot(way, face.normal));
                    if score < *cutoff {
                        (best, *cutoff) = (Some((foot, face.normal)), score);
                    }
                }
            },
        );
        let (foot, normal) = best?;
        let away = unit(sub(point, foot))
            .filter(|_| distance(point, foot) > NEGLIGIBLE * self.area.sqrt());
        let gradient = away.map_or(normal, |away| signed(away, dot(away, normal)));
        Some(Match { height: dot(sub(point, foot), gradient), gradient, normal, doubt: 0.0 })
    }

    fn errors(&self, points: &[[f64; 3]]) -> Vec<MapError> {
        vec![MapError::default(); points.len()]
    }

    fn noise_std(&self) -> f64 {
        0.0
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(suffstat_testkit::config(32))]

        #[test]
        fn the_match_is_the_nearest_of_a_fine_grid_on_every_face(
            faces in prop::collection::vec(prop::array::uniform3(prop::array::uniform3(-1.0..1.0f64)), 1..40),
            point in prop::array::uniform3(-2.0..2.0f64),
        ) {
            let found = Triangles::new(faces.iter().copied()).unwrap().fine(point, None).unwrap();
            let grid = (0..=100).flat_map(|u| (0..=100 - u).map(move |v| [u, v].map(|x| 0.01 * f64::from(x))));
            let on_faces = faces.iter().filter_map(|&face| Triangle::new(0, face));
            let gaps = on_faces.flat_map(|face| grid.clone().map(move |[u, v]| distance(face.at(u, v), point)));
            let excess = gaps.fold(f64::MAX, f64::min) - found.height.abs();
            prop_assert!((-1e-9..0.03).contains(&excess), "{excess}");
        }
    }
}
