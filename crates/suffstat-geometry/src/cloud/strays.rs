//! Dropping the points that lie on no surface.

use std::array::from_fn;

use rustc_hash::FxHashMap;
use suffstat_numeric::{parallel, quantile, upper_median};

use super::{
    planes::{Neighbourhood, PlaneSample},
    point::{CloudPoint, points_of},
    sensor::Sensor,
};
use crate::Neighbours;
use crate::sample::sample;
use crate::tuning::{DENSE, FEWEST, FILL, FOOTPRINT, HIDDEN_SIDE, LONE, NEIGHBOURS, REMOTE, RING};
use crate::vector::{add_scaled, dot, norm, sub, unit, voxel_of};

/// Drops the points that are far from the rest, in a time that a million points do not notice.
///
/// A ray or a normal is evidence that something was there, and so is being one of a few touches. Such a
/// point must be far by the size of the cloud, as well as by the local spacing.
pub(super) fn drop_lone<const D: usize>(sites: &mut Vec<CloudPoint<D>>, sensor: Sensor<D>) {
    if sites.len() < RING {
        return;
    }
    drop_fill_values(sites);
    let few = points_of(&sample(sites, DENSE));
    let centre = centre_of(&few);
    let radius = quantile(few.iter().map(|&point| norm(sub(point, centre))), 0.7);
    let thinned = Thinned::of(sites, &few, centre);
    let is_dense = sites.len() >= DENSE;
    let is_stray = |&&Lone { site, gap }: &&Lone<D>| {
        let (range, is_bare) = (sensor.range(&site), site.normal.is_none() && !sensor.has_rays());
        let least = if is_dense && is_bare { 0.0 } else { HIDDEN_SIDE * radius };
        gap > REMOTE * radius
            || gap > least.max(0.5 * range.unwrap_or(0.0))
                && gap > LONE * thinned.radius_beside(site.point)
    };
    let mut strays: Vec<_> = thinned.lone.iter().filter(is_stray).map(|lone| lone.site).collect();
    if is_dense && !sensor.has_rays() {
        strays.extend(thinned.scatter());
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

/// A fill value in one column puts its points on a far plane, where none of them is alone.
fn drop_fill_values<const D: usize>(sites: &mut Vec<CloudPoint<D>>) {
    let few = points_of(&sample(sites, DENSE));
    let centre = centre_of(&few);
    let limit = FILL * upper_median(few.iter().map(|&point| norm(sub(point, centre))));
    let far_value = |site: &CloudPoint<D>| {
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
    site: CloudPoint<D>,
    /// The distance to the second nearest point.
    gap: f64,
}

/// A cloud with its crowded cells cut down to a few points.
struct Thinned<const D: usize> {
    sites: Vec<CloudPoint<D>>,
    tree: Neighbours<D>,
    lone: Vec<Lone<D>>,
}

impl<const D: usize> Thinned<D> {
    /// `few` is a sample of the cloud, and its spacing is the side of a cell.
    fn of(cloud: &[CloudPoint<D>], few: &[[f64; D]], centre: [f64; D]) -> Self {
        let gap = |tree: &Neighbours<D>, point| tree.radius(point, 3);
        let tree = Neighbours::new(few);
        let side = upper_median(few.iter().map(|&point| gap(&tree, point)));
        let cell = |site: &CloudPoint<D>| voxel_of(sub(site.point, centre), side);
        let mut counts = FxHashMap::<[i64; D], usize>::default();
        let has_room = |site: &&CloudPoint<D>| {
            let count = counts.entry(cell(site)).or_default();
            *count += 1;
            *count < FOOTPRINT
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
        let neighbours =
            |point| self.tree.k_nearest(point, NEIGHBOURS.min(self.sites.len() / 2) + 1);
        let radius =
            |point| neighbours(point).last().map_or(0.0, |far| far.squared_distance.sqrt());
        upper_median(
            neighbours(point).iter().skip(1).map(|near| radius(self.sites[near.index].point)),
        )
    }

    /// The lone points with normals, if they are many and fill a volume. On a sparse part of a surface
    /// the way to a neighbour is square to the normals; in a volume it is at any angle.
    fn scatter(&self) -> Vec<CloudPoint<D>> {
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
        if sites.len() >= 2 * NEIGHBOURS && is_random { sites } else { Vec::new() }
    }
}

/// Drops the points that lie off their neighbours' planes, or whose sparse neighbours have no shape.
/// Sparseness alone makes no stray, since far walls are sparse.
///
/// Planes are too weak as evidence against a ray, and those of thinned strands pass over thin parts.
pub(super) fn drop_off_planes<const D: usize>(
    cloud: &mut Vec<CloudPoint<D>>,
    planes: &PlaneSample<D>,
    neighbourhoods: &[Neighbourhood<D>],
) {
    if cloud.len() < FEWEST || planes.sensor.has_rays() || planes.has_strands {
        return;
    }
    // Between touches a surface has room for a horn or a handle, and a map in the plane shows a post or a
    // far wall by a few points.
    let leeway = if cloud.len() < DENSE || D == 2 { 2.0 } else { 1.0 };
    let usual_radius = upper_median(neighbourhoods.iter().map(|around| around.radius));
    let belongs = |site: &CloudPoint<D>| {
        let near = planes.tree.k_nearest(site.point, NEIGHBOURS + 1);
        let radius = near[near.len() - 1].squared_distance.sqrt();
        let neighbours = || near[1..].iter().map(|found| &neighbourhoods[found.index]);
        let their_planes = || neighbours().filter_map(|around| around.plane);
        let their_radius = leeway * upper_median(neighbours().map(|around| around.radius));
        let height = upper_median(their_planes().map(|plane| plane.distance(site.point)));
        // Where sparse points curve away, a sound one is off the planes but not alone.
        let gap = near[2].squared_distance.sqrt();
        let outlier = height.min(gap / 1.5) > 0.5 * their_radius
            && height > 4.0 * upper_median(their_planes().map(|plane| plane.variances[0])).sqrt();
        let scattered = radius > 2.5 * leeway * usual_radius
            && 2 * neighbours().filter(|around| around.shapeless).count() >= NEIGHBOURS;
        !(outlier || scattered || radius > LONE * their_radius)
    };
    let kept: Vec<_> = parallel::filter(cloud, belongs);
    // Strays are a minority by definition.
    if 2 * kept.len() > cloud.len() {
        *cloud = kept;
    }
}
