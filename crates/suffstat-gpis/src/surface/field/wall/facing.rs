//! Normals for a wall that was touched without them.
//!
//! A smooth fit must turn its normals round between the two faces, and so has them badly. The contacts of both faces
//! lie near one plane, and each ray tells its side.

use suffstat_geometry::{
    Bounds, Neighbours, Plane, Ray, are_scanned,
    tuning::{GRAZING, PARALLEL, RING},
    vector::{add_scaled, dot, norm, signed, sub, unit},
};
use suffstat_numeric::parallel;

use crate::surface::{
    evidence::scattered,
    process::{Normal, Site},
    uncertainty::FreeSpace,
};

/// The contacts with the normals of those planes. `None` unless each is the end of a probe's ray, or of a
/// camera's that went round them.
pub(crate) fn facing_their_rays<const D: usize>(
    contacts: &[Site<D>],
    free_space: &FreeSpace<D>,
) -> Option<Vec<Site<D>>> {
    let rays: Vec<_> = free_space.hits().collect();
    if rays.len() < contacts.len() || are_scanned(&rays) && !look_from_around(&rays) {
        return None;
    }
    // The readings of one stroke span no plane.
    let spread: Vec<_> =
        scattered(contacts).into_iter().map(|place| contacts[place].point).collect();
    let (ends, tree) = (Neighbours::of(&rays, |ray| ray.end), Neighbours::new(&spread));
    let faced = parallel::map(contacts, |contact| {
        let near = tree.k_nearest(contact.point, (D - 1) * RING);
        let normal = Plane::through(near.iter().map(|near| spread[near.index]))?.normal;
        let back = unit(sub(rays[ends.nearest(contact.point)?.index].origin, contact.point))?;
        // A ray that runs along the plane has met an edge.
        let normal = if dot(normal, back).abs() > GRAZING {
            signed(normal, dot(normal, back))
        } else {
            back
        };
        Some(Site { normal: Normal::Measured(normal), ..*contact })
    });
    faced.into_iter().collect()
}

/// Whether they all begin outside the box of their ends, and come from directions that could show both faces of a wall.
fn look_from_around<const D: usize>(rays: &[Ray<D>]) -> bool {
    let ways = rays.iter().filter_map(|ray| unit(sub(ray.end, ray.origin)));
    let sum = ways.fold([0.0; D], |sum, way| add_scaled(sum, 1.0, way));
    norm(sum) < PARALLEL * rays.len() as f64
        && Bounds::around(rays.iter().map(|ray| ray.end))
            .is_some_and(|ends| !rays.iter().any(|ray| ends.contains(ray.origin)))
}
