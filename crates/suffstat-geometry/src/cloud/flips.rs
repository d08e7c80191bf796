//! Mending the signs of given normals.
//!
//! Normals that face inward or each other are no fault in themselves: a room and a thin wall have them.
//! So nothing is changed without evidence that no solid could give.

use super::{
    facet::{Facet, step_std},
    orient::{self, Trust},
    point::CloudPoint,
    sensor::Sensor,
};
use crate::sample::sample;
use crate::tuning::{GRAZING, LINKS, LONG_SEAM, PARALLEL, ROUNDED_STEP, SAMPLE};
use crate::vector::{dot, norm, signed, sub};

/// What becomes of the signs of given normals.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Orientation {
    /// They are believed.
    #[default]
    Given,
    /// Each connected part is turned to its convex side, and one within a solid towards its cavity.
    Outward,
}

/// Reverses the normals that their rays contradict, and returns their number.
pub(super) fn face_rays<const D: usize>(sites: &mut [CloudPoint<D>], sensor: Sensor<D>) -> usize {
    let cosine = |site: &CloudPoint<D>| Some(dot(site.normal?, sensor.sight(site)?));
    let below = |limit: f64| sites.iter().filter_map(cosine).filter(|&c| c < limit).count();
    // Where many signs are plainly wrong, those at grazing rays deserve no belief either.
    let limit = if 10 * below(-GRAZING) > below(f64::INFINITY) { 0.0 } else { -GRAZING };
    let mut count = 0;
    for site in sites.iter_mut().filter(|site| cosine(site).is_some_and(|cosine| cosine < limit)) {
        site.normal = site.normal.map(|normal| signed(normal, -1.0));
        count += 1;
    }
    count
}

/// Makes mixed signs consistent, turns them outward if that is asked for, and returns the number
/// reversed.
pub(super) fn mend<const D: usize>(sites: &mut [CloudPoint<D>], orientation: Orientation) -> usize {
    let facets = Facet::all(&sample(sites, SAMPLE));
    let signs = if facets.len() <= LINKS { Signs::Consistent } else { Signs::of(&facets) };
    if signs == Signs::Consistent && orientation == Orientation::Given {
        return 0;
    }
    let normals =
        |sites: &[CloudPoint<D>]| sites.iter().map(|site| site.normal).collect::<Vec<_>>();
    let given = normals(sites);
    if signs != Signs::Consistent {
        let facets = (signs == Signs::Seamed).then(|| Facet::all(sites));
        orient::like(sites, &given, Trust::Majority);
        if let Some(facets) = facets {
            restore_seamless(sites, &facets);
        }
    }
    if orientation == Orientation::Outward {
        let consistent = normals(sites);
        orient::like(sites, &consistent, Trust::Relative);
    }
    sites.iter().zip(given).filter(|(site, given)| site.normal != *given).count()
}

/// What the signs of neighbouring normals are like.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Signs {
    Consistent,
    /// Opposed normals meet here and there on a sheet of no thickness.
    Seamed,
    /// They do so all over.
    Arbitrary,
}

impl Signs {
    /// Across a wall, however thin, opposed points lie behind one another more often than not, and
    /// across a slot in front. Flipped normals show no such preference.
    fn of<const D: usize>(facets: &[Facet<D>]) -> Self {
        let noise = step_std(facets);
        let (mut on_sheet, mut opposed, mut dissenters, mut lean) = (0, 0, 0.0_f64, 0.0_f64);
        for facet in facets {
            let (mut against, mut along, mut height) = (0, 0, 0.0);
            for other in facet.neighbours.iter().map(|&other| &facets[other]) {
                let (cosine, step) = (dot(facet.normal, other.normal), facet.step_to(other));
                if shares_sheet(facet, other, noise) {
                    *(if cosine > 0.0 { &mut along } else { &mut against }) += 1;
                }
                if cosine < -PARALLEL && step.abs() > ROUNDED_STEP * facet.radius {
                    height += step;
                }
            }
            on_sheet += along + against;
            // One opposed neighbour may be chance; a point at odds with most of its sheet is not.
            if against >= D && against >= along {
                opposed += against;
                dissenters += 1.0;
                lean += if height == 0.0 { 0.0 } else { height.signum() };
            }
        }
        let by_chance = (0.5 * dissenters).min(3.0 * dissenters.sqrt());
        if opposed <= 2 * D + on_sheet / 2000 || lean.abs() > by_chance {
            Self::Consistent
        } else if 10 * opposed < on_sheet {
            Self::Seamed
        } else {
            Self::Arbitrary
        }
    }
}

/// Whether the two are parallel, signs aside, and level to within the `noise` of a step.
fn shares_sheet<const D: usize>(a: &Facet<D>, b: &Facet<D>, noise: f64) -> bool {
    let length = norm(sub(a.point, b.point));
    dot(a.normal, b.normal).abs() > PARALLEL
        && a.step_to(b).abs() <= (2.0 * noise).min(0.25 * length) + ROUNDED_STEP * length
}

/// Undoes the reversal of each region that no seam sets off from the rest, so that clutter in one
/// corner turns no wall in another. The facets hold the given normals.
fn restore_seamless<const D: usize>(sites: &mut [CloudPoint<D>], facets: &[Facet<D>]) {
    let noise = step_std(facets);
    let reversed: Vec<_> = facets.iter().map(|f| sites[f.place].normal != Some(f.normal)).collect();
    let mut waiting = reversed.clone();
    let (mut seamless, mut set_off) = (Vec::new(), 0);
    for first in 0..facets.len() {
        if !std::mem::take(&mut waiting[first]) {
            continue;
        }
        let (mut region, mut visited) = (vec![&facets[first]], 0);
        let (mut border, mut mended, mut torn) = (0, 0, 0);
        while let Some(&facet) = region.get(visited) {
            visited += 1;
            for &next in &facet.neighbours {
                let other = &facets[next];
                if std::mem::take(&mut waiting[next]) {
                    region.push(other);
                } else if !reversed[next] {
                    border += 1;
                    if shares_sheet(facet, other, noise) {
                        let was_opposed = dot(facet.normal, other.normal) < 0.0;
                        *(if was_opposed { &mut mended } else { &mut torn }) += 1;
                    }
                }
            }
        }
        // A point or two on an edge have no sheet to show a seam on.
        let has_seam = mended > LONG_SEAM.min(border / 4) || region.len() <= D;
        if has_seam && 2 * torn <= mended {
            set_off += region.len();
        } else {
            seamless.extend(region);
        }
    }
    // With so many signs shown to be wrong, a face that ends at sharp edges may be wrong too.
    if 10 * set_off < facets.len() {
        seamless.iter().for_each(|facet| sites[facet.place].normal = Some(facet.normal));
    }
}
