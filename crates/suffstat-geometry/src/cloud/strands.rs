//! Evening out a cloud that is dense along scan lines or slices and sparse across them.
//!
//! The nearest neighbours of a point on such a *strand* all lie on it, and their plane is that of its
//! noise or its bend. Strands are thinned until their points are as far apart as they are themselves.

use suffstat_numeric::parallel;

use super::{
    point::{CloudPoint, points_of},
    sensor::Sensor,
};
use crate::sample::sample;
use crate::tuning::{FEWEST, FOOTPRINT, MAX_STEPS, PROBES, STRAND_SHARE, STRAND_WINDOWS};
use crate::{Neighbour, Neighbours, Plane};

/// `None` if the sites, which `tree` holds, do not lie on strands.
pub(super) fn thinned<const D: usize>(
    sites: &[CloudPoint<D>],
    tree: &Neighbours<D>,
    sensor: Sensor<D>,
) -> Option<Vec<CloudPoint<D>>> {
    if D == 2 || sites.len() < FEWEST {
        return None;
    }
    let probes = sample(sites, PROBES);
    let slender = probes.iter().filter(|site| Window::around(site, sites, tree, sensor).slender);
    if (slender.count() as f64) < STRAND_SHARE * probes.len() as f64 {
        return None;
    }
    let mut kept = halved(sites, tree, sensor);
    for _ in 1..MAX_STEPS {
        let before = kept.len();
        if before < FEWEST {
            break;
        }
        kept = halved(&kept, &Neighbours::new(&points_of(&kept)), sensor);
        if before - kept.len() <= before / 100 {
            break;
        }
    }
    Some(kept)
}

struct Window {
    slender: bool,
    /// Nearest first, from the point itself.
    voters: Vec<Neighbour>,
}

impl Window {
    fn around<const D: usize>(
        site: &CloudPoint<D>,
        sites: &[CloudPoint<D>],
        tree: &Neighbours<D>,
        sensor: Sensor<D>,
    ) -> Self {
        let near = tree.k_nearest(site.point, STRAND_WINDOWS[STRAND_WINDOWS.len() - 1].0);
        let slender = STRAND_WINDOWS.iter().any(|&(size, breadth)| {
            Plane::through(near.iter().take(size).map(|found| sites[found.index].point)).is_none_or(
                |plane| plane.breadth() < breadth || sensor.sees_edge_on(site, plane.normal),
            )
        });
        Self { slender, voters: near[..FOOTPRINT].to_vec() }
    }
}

/// Keeps about every other point of the strands, and all of the rest.
fn halved<const D: usize>(
    sites: &[CloudPoint<D>],
    tree: &Neighbours<D>,
    sensor: Sensor<D>,
) -> Vec<CloudPoint<D>> {
    let windows = parallel::map(sites, |site| Window::around(site, sites, tree, sensor));
    let is_on_strand = |window: &Window| {
        2 * window.voters.iter().filter(|voter| windows[voter.index].slender).count() > FOOTPRINT
    };
    let on_strand: Vec<_> = windows.iter().map(is_on_strand).collect();
    let mut kept = vec![true; sites.len()];
    for (place, window) in windows.iter().enumerate() {
        if kept[place] && on_strand[place] {
            // The fourth neighbour is two steps along, so this is a step and a half.
            let limit = 0.55 * window.voters[4].squared_distance;
            for near in window.voters.iter().take_while(|near| near.squared_distance < limit) {
                kept[near.index] &= near.index <= place || !on_strand[near.index];
            }
        }
    }
    sites.iter().zip(kept).filter(|entry| entry.1).map(|entry| *entry.0).collect()
}
