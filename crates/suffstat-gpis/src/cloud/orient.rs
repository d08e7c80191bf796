//! Choosing the sign of each normal.
//!
//! Neighbours vote on whether their normals agree. Points are joined into ever larger parts along
//! a spanning tree, built in Borůvka's rounds; each join sums all the votes between two parts, so
//! no single bad normal can turn a region over.

use std::cmp::Reverse;

use super::site::Site;
use crate::neighbours::Neighbours;
use crate::vector::{add_scaled, dot, norm, sub, unit};
use crate::{
    median::{median, quantile},
    parallel,
};

/// The neighbours that each point is compared with.
const LINKS: usize = 12;

/// A point with a normal, and its neighbours among such points.
pub(super) struct Facet<const D: usize> {
    /// Its place among the sites.
    pub(super) place: usize,
    pub(super) point: [f64; D],
    pub(super) normal: [f64; D],
    pub(super) neighbours: Vec<usize>,
    /// The distance to the farthest neighbour.
    radius: f64,
}

impl<const D: usize> Facet<D> {
    pub(super) fn all(sites: &[Site<D>]) -> Vec<Self> {
        let facet = |(place, site): (usize, &Site<D>)| {
            let (point, normal) = (site.point, site.normal?);
            Some(Self { place, point, normal, neighbours: Vec::new(), radius: 0.0 })
        };
        let mut facets: Vec<_> = sites.iter().enumerate().filter_map(facet).collect();
        let tree = Neighbours::new(&facets.iter().map(|facet| facet.point).collect::<Vec<_>>());
        // In a small cloud, so many links would reach right round the object.
        let links = (facets.len() / 10).clamp(2 * D, LINKS);
        let nears = parallel::map(&facets, |facet| tree.k_nearest(facet.point, links + 1));
        facets.iter_mut().zip(nears).for_each(|(facet, near)| {
            facet.radius = near.last().map_or(0.0, |found| found.squared_distance.sqrt());
            facet.neighbours = near.iter().skip(1).map(|found| found.index).collect();
        });
        facets
    }

    /// Proportional to the share of the surface that this point stands for.
    pub(super) fn area(&self) -> f64 {
        self.radius.powi(D as i32 - 1)
    }

    /// How far the other lies above the sheet through this one. It is zero on any sphere, so it
    /// measures noise, not curvature.
    pub(super) fn step_to(&self, other: &Self) -> f64 {
        let sum = add_scaled(self.normal, dot(self.normal, other.normal).signum(), other.normal);
        dot(sub(other.point, self.point), sum) / norm(sum)
    }

    /// From 1 if the normals agree to -1 if one is reversed. Mirroring a normal in the plane
    /// halfway between the points gives the other on a sphere, over an edge and through a thin
    /// wall alike. Points within the `blur` of each other have no direction between them.
    fn agreement(&self, other: &Self, blur: f64) -> f64 {
        let chord = sub(other.point, self.point);
        let tilt = dot(self.normal, chord) * dot(other.normal, chord);
        let length = (dot(chord, chord) + blur * blur).max(f64::MIN_POSITIVE);
        dot(self.normal, other.normal) - 2.0 * tilt / length
    }

    /// Measured normals can show a wall thinner than the spacing of the points, where mirroring
    /// fails: parallel sheets so close are more often a wall's faces than a stair's treads.
    fn measured_agreement(&self, other: &Self, blur: f64) -> f64 {
        let (cosine, mirrored) = (dot(self.normal, other.normal), self.agreement(other, blur));
        let thinnest = blur.max(0.1 * norm(sub(other.point, self.point)));
        let apart = (thinnest..0.3 * self.radius).contains(&self.step_to(other).abs());
        if apart && cosine.abs() > 0.99 && mirrored * cosine > 0.0 {
            -0.8 * cosine
        } else {
            mirrored
        }
    }
}

/// The robust standard deviation of the steps between neighbours.
pub(super) fn step_std<const D: usize>(facets: &[Facet<D>]) -> f64 {
    let steps = facets.iter().flat_map(|facet| {
        facet.neighbours.iter().take(2 * D).map(|&other| facet.step_to(&facets[other]).abs())
    });
    // Half the steps may cross a thin wall. A quarter of a normal law lies within 0.319 std.
    quantile(steps, 0.25) / 0.319
}

/// The area-weighted mean of the points.
pub(super) fn centroid<'a, const D: usize>(
    facets: impl Iterator<Item = &'a Facet<D>> + Clone,
) -> [f64; D] {
    let origin = facets.clone().next().map_or([0.0; D], |facet| facet.point);
    let area = facets.clone().map(Facet::area).sum::<f64>().max(f64::MIN_POSITIVE);
    let add = |sum, f: &Facet<D>| add_scaled(sum, f.area() / area, sub(f.point, origin));
    add_scaled(origin, 1.0, facets.fold([0.0; D], add))
}

/// Turns the normals towards the viewpoint or, without one, out of each connected part.
pub(super) fn outward<const D: usize>(sites: &mut [Site<D>], viewpoint: Option<[f64; D]>) {
    let Some(viewpoint) = viewpoint else { return like(sites, &[]) };
    for site in sites {
        site.normal = site.normal.map(|n| signed(n, dot(n, sub(viewpoint, site.point))));
    }
}

/// Makes the normals consistent. Each connected part takes the side of a clear majority of its
/// `hints`, which are listed by site, and failing that its convex side. When the largest part is a
/// one-sided scan, smaller sheets are taken to have been seen from the same side.
pub(super) fn like<const D: usize>(sites: &mut [Site<D>], hints: &[Option<[f64; D]>]) {
    let mut facets = Facet::all(sites);
    let blur = 3.0 * step_std(&facets);
    let mut forest =
        Forest::joining(&facets, |a, b| match hints.get(a.place).zip(hints.get(b.place)) {
            Some((Some(_), Some(_))) => a.measured_agreement(b, blur),
            // A clean part must not hide the noise of another.
            _ => a.agreement(b, blur.max(0.2 * a.radius.min(b.radius))),
        });
    let mut members = Vec::with_capacity(facets.len());
    for (member, facet) in facets.iter_mut().enumerate() {
        let (root, sign) = forest.root(member);
        facet.normal = signed(facet.normal, sign);
        members.push((root, member));
    }
    members.sort_unstable();
    let mut parts: Vec<_> = members.chunk_by(|a, b| a.0 == b.0).collect();
    parts.sort_by_key(|part| Reverse(part.len()));
    let mut sensor_direction = None;
    for (rank, part) in parts.into_iter().enumerate() {
        let part = part.iter().map(|&(_, member)| &facets[member]);
        let hinted = part.clone().filter_map(|f| Some(dot((*hints.get(f.place)?)?, f.normal)));
        let majority: f64 = hinted.clone().sum();
        let clear = majority.abs() > 0.5 * hinted.count() as f64;
        let facing = sheet_direction(part.clone());
        let side = match facing.zip(sensor_direction) {
            _ if clear => majority,
            Some((own, sensor)) if dot(own, sensor).abs() > 0.5 => dot(own, sensor),
            _ => convex_side(part.clone()),
        };
        if rank == 0 {
            sensor_direction = facing.map(|direction| signed(direction, side));
        }
        part.for_each(|facet| sites[facet.place].normal = Some(signed(facet.normal, side)));
    }
}

/// The direction that nearly all of a part faces, if there is one.
fn sheet_direction<'a, const D: usize>(
    part: impl Iterator<Item = &'a Facet<D>> + Clone,
) -> Option<[f64; D]> {
    let mean = unit(part.clone().fold([0.0; D], |sum, f| add_scaled(sum, 1.0, f.normal)))?;
    let averted = part.clone().filter(|facet| dot(facet.normal, mean) < 0.0).count();
    (20 * averted <= part.count()).then_some(mean)
}

/// Positive if the normals point away from the centroid on balance: for a closed surface the sum
/// is its volume. A flat sheet has no convex side, and faces up its steepest axis.
fn convex_side<'a, const D: usize>(part: impl Iterator<Item = &'a Facet<D>> + Clone) -> f64 {
    let centre = centroid(part.clone());
    let flux: f64 = part.clone().map(|f| f.area() * dot(sub(f.point, centre), f.normal)).sum();
    let most: f64 = part.clone().map(|f| f.area() * norm(sub(f.point, centre))).sum();
    if flux.abs() > 1e-6 * most {
        return flux;
    }
    part.take(1).flat_map(|f| f.normal).max_by(|a, b| a.abs().total_cmp(&b.abs())).unwrap_or(1.0)
}

pub(super) fn signed<const D: usize>(normal: [f64; D], side: f64) -> [f64; D] {
    if side < 0.0 { normal.map(|x| -x) } else { normal }
}

/// The summed agreement between two parts, named by their roots.
#[derive(Clone, Copy)]
struct Vote {
    parts: [usize; 2],
    sum: f64,
}

/// Disjoint sets in which each member knows its sign relative to its parent.
struct Forest {
    parents: Vec<usize>,
    signs: Vec<f64>,
}

impl Forest {
    fn joining<const D: usize>(
        facets: &[Facet<D>],
        agreement: impl Fn(&Facet<D>, &Facet<D>) -> f64 + Sync,
    ) -> Self {
        let cast = |(a, facet): (usize, &Facet<D>)| -> Vec<Vote> {
            let vote = |&b: &usize| {
                // Distant pairs have less say and, by the cube, doubtful ones little.
                let near = facet.radius.min(facets[b].radius).powi(2);
                let gap = sub(facet.point, facets[b].point);
                let weight = near / (near + 2.0 * dot(gap, gap)).max(f64::MIN_POSITIVE);
                Vote { parts: [a, b], sum: weight * agreement(facet, &facets[b]).powi(3) }
            };
            facet.neighbours.iter().map(vote).collect()
        };
        let mut votes: Vec<_> =
            parallel::tabulate(facets.len(), |a| cast((a, &facets[a]))).concat();
        let count = facets.len();
        let mut forest = Self { parents: (0..count).collect(), signs: vec![1.0; count] };
        while forest.tally(&mut votes) {
            forest.join_strongest(&votes);
        }
        forest
    }

    /// Sums the votes between each two parts, and says whether any are left.
    fn tally(&mut self, votes: &mut Vec<Vote>) -> bool {
        votes.retain_mut(|vote| {
            let [(a, sign_a), (b, sign_b)] = vote.parts.map(|part| self.root(part));
            *vote = Vote { parts: [a.min(b), a.max(b)], sum: vote.sum * sign_a * sign_b };
            a != b
        });
        let key = |vote: &Vote| (vote.parts[0] as u64) << 32 | vote.parts[1] as u64;
        let mut keyed: Vec<_> = votes.iter().map(key).zip(0..).collect();
        parallel::sort_keyed(&mut keyed);
        *votes = keyed.iter().map(|&(_, place)| votes[place]).collect();
        votes.dedup_by(|next, first| {
            let same = next.parts == first.parts;
            first.sum += if same { next.sum } else { 0.0 };
            same
        });
        !votes.is_empty()
    }

    /// Each part's strongest vote is a candidate. Only the stronger half of these are acted on,
    /// so that doubtful parts wait until their surroundings have settled.
    fn join_strongest(&mut self, votes: &[Vote]) {
        let mut strongest: Vec<Option<&Vote>> = vec![None; self.parents.len()];
        for vote in votes {
            for part in vote.parts {
                if strongest[part].is_none_or(|best| vote.sum.abs() > best.sum.abs()) {
                    strongest[part] = Some(vote);
                }
            }
        }
        let bar = median(strongest.iter().flatten().map(|vote| vote.sum.abs()));
        for vote in strongest.into_iter().flatten().filter(|vote| vote.sum.abs() >= bar) {
            let [(a, sign_a), (b, sign_b)] = vote.parts.map(|part| self.root(part));
            if a != b {
                (self.parents[b], self.signs[b]) = (a, vote.sum.signum() * sign_a * sign_b);
            }
        }
    }

    /// The member's root and its sign relative to that root. Halves the path on the way.
    fn root(&mut self, mut member: usize) -> (usize, f64) {
        let mut sign = 1.0;
        while self.parents[member] != member {
            let parent = self.parents[member];
            self.signs[member] *= self.signs[parent];
            self.parents[member] = self.parents[parent];
            sign *= self.signs[member];
            member = self.parents[member];
        }
        (member, sign)
    }
}
