//! Dropping the points that lie on no surface.

use std::array::from_fn;

use rustc_hash::FxHashMap;
use suffstat_numeric::{parallel, quantile, upper_median};

use super::{
    sensor::Sensor,
    site::{DENSE, Site, points_of},
    support::{JURY, Patch, Support},
};
use crate::{
    neighbours::Neighbours,
    sample::sample,
    vector::{add_scaled, dot, norm, sub, unit},
};

/// The points that a cloud's size and spacing are taken from.
const SAMPLE: usize = 2000;
/// Fewer points than this show no spacing.
const MIN_POINTS: usize = 6;
/// Fewer points than this show no planes.
const MIN_FOR_PLANES: usize = 50;
/// The points of a cell beyond which it holds no lone one.
const CROWD: usize = 8;
/// A lone point is this many times farther from others than its neighbours are from their juries.
const LONE: f64 = 4.0;
/// In radii of the cloud: a touch may be this far from all others, on the object's unseen side.
const HIDDEN_SIDE: f64 = 2.5;
/// In radii of the cloud: no surface is sampled as sparsely as this.
const REMOTE: f64 = 15.0;
/// In median distances from the cloud's centre: where a shared coordinate is a fill value.
const FILL: f64 = 100.0;

/// Drops the points that are far from the rest, in a time that a million points do not notice.
///
/// A ray or a normal is evidence that something was there, and so is being one of a few touches. Such a
/// point must be far by the size of the cloud, as well as by the local spacing.
pub(super) fn drop_lone<const D: usize>(sites: &mut Vec<Site<D>>, sensor: Sensor<D>) {
    if sites.len() < MIN_POINTS {
        return;
    }
    drop_fill_values(sites);
    let few = points_of(&sample(sites, SAMPLE));
    let centre = centre_of(&few);
    let radius = quantile(few.iter().map(|&point| norm(sub(point, centre))), 0.7);
    let company = Company::of(sites, &few, centre);
    let is_dense = sites.len() >= DENSE;
    let is_stray = |&&Lone { site, gap }: &&Lone<D>| {
        let (range, is_bare) = (sensor.range(&site), site.normal.is_none() && !sensor.is_known());
        let least = if is_dense && is_bare { 0.0 } else { HIDDEN_SIDE * radius };
        gap > REMOTE * radius
            || gap > least.max(0.5 * range.unwrap_or(0.0))
                && gap > LONE * company.radius_beside(site.point)
    };
    let mut strays: Vec<_> = company.lone.iter().filter(is_stray).map(|lone| lone.site).collect();
    if is_dense && !sensor.has_rays() {
        strays.extend(company.scatter());
    }
    let mut indices: Vec<_> = strays.iter().map(|site| site.index).collect();
    indices.sort_unstable();
    if !indices.is_empty() && 2 * indices.len() < sites.len() {
        sites.retain(|site| indices.binary_search(&site.index).is_err());
    }
}

fn centre_of<const D: usize>(points: &[[f64; D]]) -> [f64; D] {
    from_fn(|axis| upper_median(points.iter().map(|point| point[axis])))
}

/// A fill value in one column puts its points on a far plane, where they keep each other company.
fn drop_fill_values<const D: usize>(sites: &mut Vec<Site<D>>) {
    let few = points_of(&sample(sites, SAMPLE));
    let centre = centre_of(&few);
    let limit = FILL * upper_median(few.iter().map(|&point| norm(sub(point, centre))));
    let far_value = |site: &Site<D>| {
        let axis = (0..D).find(|&axis| (site.point[axis] - centre[axis]).abs() > limit)?;
        Some(site.point[axis].to_bits())
    };
    let mut values: Vec<_> = sites.iter().filter_map(far_value).collect();
    values.sort_unstable();
    let shared = values.chunk_by(|a, b| a == b).filter(|same| same.len() > 2.max(values.len() / 4));
    let fills: Vec<_> = shared.map(|same| same[0]).collect();
    if !fills.is_empty() {
        sites.retain(|site| far_value(site).is_none_or(|value| !fills.contains(&value)));
    }
}

/// A point with at most one other near it.
#[derive(Clone, Copy)]
struct Lone<const D: usize> {
    site: Site<D>,
    /// The distance to the second nearest point.
    gap: f64,
}

/// A cloud with its crowded cells cut down to a few points.
struct Company<const D: usize> {
    sites: Vec<Site<D>>,
    tree: Neighbours<D>,
    lone: Vec<Lone<D>>,
}

impl<const D: usize> Company<D> {
    /// `few` is a sample of the cloud, and its spacing is the side of a cell.
    fn of(cloud: &[Site<D>], few: &[[f64; D]], centre: [f64; D]) -> Self {
        let gap = |tree: &Neighbours<D>, point| {
            tree.k_nearest(point, 3).last().map_or(0.0, |near| near.squared_distance.sqrt())
        };
        let tree = Neighbours::new(few);
        let side = upper_median(few.iter().map(|&point| gap(&tree, point)));
        let cell = |site: &Site<D>| sub(site.point, centre).map(|x| (x / side).floor() as i64);
        let mut counts = FxHashMap::<[i64; D], usize>::default();
        let has_room = |site: &&Site<D>| {
            let count = counts.entry(cell(site)).or_default();
            *count += 1;
            *count <= CROWD
        };
        let sites: Vec<_> = cloud.iter().filter(has_room).copied().collect();
        let tree = Neighbours::new(&points_of(&sites));
        let lone = parallel::map(&sites, |&site| {
            let gap = (counts[&cell(&site)] <= 2).then(|| gap(&tree, site.point))?;
            (gap > 2.0 * side).then_some(Lone { site, gap })
        });
        Self { lone: lone.into_iter().flatten().collect(), sites, tree }
    }

    /// The usual distance from a point's neighbours to their own.
    fn radius_beside(&self, point: [f64; D]) -> f64 {
        let jury = |point| self.tree.k_nearest(point, JURY.min(self.sites.len() / 2) + 1);
        let radius = |point| jury(point).last().map_or(0.0, |far| far.squared_distance.sqrt());
        upper_median(jury(point).iter().skip(1).map(|near| radius(self.sites[near.index].point)))
    }

    /// The lone points with normals, if they are many and fill a volume. On a sparse part of a surface
    /// the way to a neighbour is square to the normals; in a volume it is at any angle.
    fn scatter(&self) -> Vec<Site<D>> {
        let sloped = self.lone.iter().filter_map(|&Lone { site, .. }| {
            // The nearest may be the same place, measured again.
            let other = self.sites[self.tree.k_nearest(site.point, 3).last()?.index];
            let (own, theirs) = (site.normal?, other.normal?);
            let normal = unit(add_scaled(own, dot(own, theirs).signum(), theirs))?;
            Some((site, dot(unit(sub(other.point, site.point))?, normal).abs()))
        });
        let (sites, slopes): (Vec<_>, Vec<_>) = sloped.unzip();
        // Random directions have a median of 0.71 in the plane, and 0.5 in space.
        let is_random = upper_median(slopes) > if D == 2 { 0.6 } else { 0.35 };
        if sites.len() >= 2 * JURY && is_random { sites } else { Vec::new() }
    }
}

/// Drops the points that lie off their neighbours' planes, or whose sparse neighbours have no shape.
/// Sparseness alone makes no stray, since far walls are sparse.
///
/// Planes are too weak a witness against a ray, and those of thinned strands pass over thin parts.
pub(super) fn drop_off_planes<const D: usize>(
    cloud: &mut Vec<Site<D>>,
    support: &Support<D>,
    patches: &[Patch<D>],
) {
    if cloud.len() < MIN_FOR_PLANES || support.sensor.has_rays() || support.has_strands {
        return;
    }
    // Between touches a surface has room for a horn or a handle, and a map in the plane shows a post or a
    // far wall by a few points.
    let leeway = if cloud.len() < DENSE || D == 2 { 2.0 } else { 1.0 };
    let range = |site: &Site<D>| support.sensor.range(site).unwrap_or(1.0);
    let usual_angle =
        upper_median(patches.iter().zip(&support.sites).map(|(p, s)| p.radius / range(s)));
    let usual_radius = upper_median(patches.iter().map(|patch| patch.radius));
    let belongs = |site: &Site<D>| {
        let near = support.tree.k_nearest(site.point, JURY + 1);
        let radius = near[near.len() - 1].squared_distance.sqrt();
        let jury = || near[1..].iter().map(|found| &patches[found.index]);
        let planes = || jury().filter_map(|patch| patch.plane);
        let their_radius = leeway * upper_median(jury().map(|patch| patch.radius));
        let height = upper_median(planes().map(|plane| plane.distance(site.point)));
        // Where sparse points curve away, a sound one is off the planes but not alone.
        let gap = near[2].squared_distance.sqrt();
        let outlier = height.min(gap / 1.5) > 0.5 * their_radius
            && height > 4.0 * upper_median(planes().map(|plane| plane.variances[0])).sqrt();
        let scattered = radius > 2.5 * leeway * usual_radius.max(usual_angle * range(site))
            && 2 * jury().filter(|patch| patch.shapeless).count() >= JURY;
        !(outlier || scattered || radius > LONE * their_radius)
    };
    let kept: Vec<_> = parallel::filter(cloud, belongs);
    // Strays are a minority by definition.
    if 2 * kept.len() > cloud.len() {
        *cloud = kept;
    }
}
