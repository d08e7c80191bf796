//! Normals for a wall that was touched without them.
//!
//! A smooth fit must turn its normals round between the two faces, and so has them badly. The contacts of both faces
//! lie near one plane, and each ray tells its side.

use suffstat_geometry::{
    Neighbours, Plane, are_scanned,
    tuning::{GRAZING, RING},
    vector::{dot, signed, sub, unit},
};
use suffstat_numeric::parallel;

use crate::surface::{
    evidence::scattered,
    process::{Normal, Site},
    uncertainty::FreeSpace,
};

/// The contacts with the normals of those planes. `None` unless each is the end of a probe's ray.
pub(crate) fn facing_their_rays<const D: usize>(
    contacts: &[Site<D>],
    free_space: &FreeSpace<D>,
) -> Option<Vec<Site<D>>> {
    let rays: Vec<_> = free_space.hits().collect();
    if rays.len() < contacts.len() || are_scanned(&rays) {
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
