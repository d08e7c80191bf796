//! Scans: the fans of rays that a laser or a depth camera sends from one place at one time.

use std::ops::Range;

use rustc_hash::FxHashMap;
use suffstat_numeric::{parallel, upper_median};

use crate::tuning::{FEWEST_BEAMS, LARGE_SAMPLE, MOST_BETWEEN, PROBES, WIDEST_BEAM_GAP};
use crate::vector::{add_scaled, cross, distance, sub, tangent, unit};
use crate::{Neighbours, Ray, sample};

/// Divides rays, in the order in which they were measured, into scans.
///
/// A scan ends where the origin moves, or where a sensor that stands still begins its sweep again. Rays too
/// few for a fan, such as a probe's moves, are a scan each.
pub fn scans<const D: usize>(rays: &[Ray<D>]) -> Vec<Range<usize>> {
    let (mut scans, mut start) = (Vec::new(), 0);
    for run in rays.chunk_by(Ray::shares_origin) {
        match run.len() < FEWEST_BEAMS {
            true => scans.extend((start..start + run.len()).map(|ray| ray..ray + 1)),
            false => sweeps(&directions(run), start, &mut scans),
        }
        start += run.len();
    }
    scans
}

/// Whether most of the rays are a scanner's, each from the same place as others, and not a probe's moves.
pub fn are_scanned<const D: usize>(rays: &[Ray<D>]) -> bool {
    let places = sample(&(1..rays.len()).collect::<Vec<_>>(), LARGE_SAMPLE);
    // Rows that were shuffled still repeat their origins.
    let mut counts = FxHashMap::<_, usize>::default();
    let origin = |place: usize| rays[place].origin.map(f64::to_bits);
    places.iter().for_each(|&place| *counts.entry(origin(place)).or_default() += 1);
    let is_beam = |&&place: &&usize| {
        rays[place - 1].shares_origin(&rays[place]) || counts[&origin(place)] > 1
    };
    2 * places.iter().filter(is_beam).count() > places.len()
}

fn directions<const D: usize>(rays: &[Ray<D>]) -> Vec<[f64; D]> {
    rays.iter().map(|ray| unit(sub(ray.end, ray.origin)).unwrap_or([0.0; D])).collect()
}

/// A sweep points near one direction for a while, and then stays away until the next sweep. So the
/// directions are cut in the middle of the longest absences from one of them.
fn sweeps<const D: usize>(ways: &[[f64; D]], start: usize, scans: &mut Vec<Range<usize>>) {
    let (count, mark) = (ways.len(), ways[ways.len() / 2]);
    let probes = sample(&(1..count).collect::<Vec<_>>(), PROBES);
    let step = upper_median(probes.iter().map(|&ray| distance(ways[ray - 1], ways[ray])));
    // Shuffled rays, whose steps are as wide as their fan, show no sweeps.
    let is_ordered = 3.0 * step < upper_median(probes.iter().map(|&ray| distance(ways[ray], mark)));
    let visits: Vec<_> = (0..count).filter(|&ray| distance(ways[ray], mark) <= step).collect();
    let ends = [visits[0], count - visits[visits.len() - 1]];
    let longest = visits.windows(2).map(|pair| pair[1] - pair[0]).chain(ends).fold(0, usize::max);
    let cuts = visits.windows(2).filter(|pair| pair[1] - pair[0] > FEWEST_BEAMS.max(longest / 2));
    let cuts: Vec<_> = cuts.map(|pair| pair[0].midpoint(pair[1])).collect();
    if !is_ordered || cuts.is_empty() {
        return scans.push(start..start + count);
    }
    // A sweep that had no return from that direction is found by another.
    for part in [&[0], &cuts[..], &[count]].concat().windows(2) {
        sweeps(&ways[part[0]..part[1]], start + part[0], scans);
    }
}

/// Rays that fill the gaps between the neighbouring beams of each scan, where those are wider than a `cell`.
/// None goes further than the shortest of the beams around it.
pub fn between_beams<const D: usize>(rays: &[Ray<D>], cell: f64) -> Vec<Ray<D>> {
    let fans = scans(rays).into_iter().filter(|scan| scan.len() >= FEWEST_BEAMS);
    parallel::tasks(fans, |_, scan| within_scan(&rays[scan], cell)).concat()
}

fn within_scan<const D: usize>(beams: &[Ray<D>], cell: f64) -> Vec<Ray<D>> {
    let ways = directions(beams);
    let tree = Neighbours::new(&ways);
    // The last of the neighbours that a square grid has at one step.
    let step = upper_median(sample(&ways, PROBES).iter().map(|&way| tree.radius(way, 2 * D - 1)));
    // Rays this far apart miss no cell, however it is turned.
    let spacing = cell / ((D - 1) as f64).sqrt();
    let is_apart = |length: f64| step <= WIDEST_BEAM_GAP && step * length > spacing;
    let around = |(beam, &way): (&Ray<D>, &[f64; D])| {
        let neighbours = tree.within(way, 1.5 * step).into_iter();
        let length =
            neighbours.map(|near| beams[near.index].length()).fold(beam.length(), f64::min);
        let across = tangent(way).filter(|_| is_apart(length))?;
        // A square of this side holds the beam's share of the grid, however that is turned.
        let side = step * ((D - 1) as f64).sqrt();
        let count = ((side * length / spacing).ceil() as usize).min(MOST_BETWEEN);
        let offset =
            move |place: usize| side * (((place % count) as f64 + 0.5) / count as f64 - 0.5);
        let origin = beam.origin;
        Some((0..count.pow(D as u32 - 1)).map(move |place| {
            let aside = add_scaled(way, offset(place), across);
            let way = add_scaled(aside, offset(place / count), cross(way, across));
            Ray::new(add_scaled(origin, spacing / step, way), add_scaled(origin, length, way))
        }))
    };
    let long: Vec<_> =
        beams.iter().zip(&ways).filter(|(beam, _)| is_apart(beam.length())).collect();
    parallel::map(&long, |&beam| around(beam)).into_iter().flatten().flatten().collect()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use rand::{RngExt, SeedableRng, seq::SliceRandom};
    use rand_pcg::Pcg64;

    use super::*;
    use crate::RayGrid;

    fn beam(origin: [f64; 3], turn: f64, tilt: f64, length: f64) -> Ray<3> {
        let way = [tilt.cos() * turn.cos(), tilt.cos() * turn.sin(), tilt.sin()];
        Ray::new(origin, add_scaled(origin, length, way))
    }

    /// Column by column, as a spinning lidar fires. Its columns lie closer than its rings.
    fn sweep(origin: [f64; 3], rings: u32, columns: u32, phase: f64) -> Vec<Ray<3>> {
        let at = |ray: u32| {
            beam(
                origin,
                0.008 * (f64::from(ray / rings) + phase),
                0.03 * f64::from(ray % rings),
                3.0,
            )
        };
        (0..rings * columns).map(at).collect()
    }

    proptest! {
        #![proptest_config(suffstat_testkit::config(48))]

        #[test]
        fn each_sweep_is_a_scan_whether_the_sensor_moves_or_not(
            rings in prop::sample::select(vec![1, 4, 16]),
            columns in 120..780u32,
            phases in prop::collection::vec(0.0..1.0f64, 1..8),
            pace in prop::sample::select(vec![0.0, 0.05]),
        ) {
            let at = |(time, &phase)| sweep([pace * f64::from(time), 0.0, 0.0], rings, columns, phase);
            let mut rays: Vec<_> = (0..).zip(&phases).flat_map(at).collect();
            let mut rng = Pcg64::seed_from_u64(columns.into());
            rays.retain(|_| rng.random_bool(0.98));
            let found = scans(&rays);
            prop_assert!(found.iter().cloned().flatten().eq(0..rays.len()));
            // A cut may fall anywhere in the sweep, so long as it does so in each.
            prop_assert!((phases.len() - 1..=phases.len()).contains(&found.len()), "{found:?}");
        }
    }

    #[test]
    fn a_shuffled_scan_is_one_and_moves_are_one_each() {
        let mut rays = sweep([0.0; 3], 16, 100, 0.0);
        rays.shuffle(&mut Pcg64::seed_from_u64(1));
        assert_eq!(scans(&rays).len(), 1);
        (0..).zip(&mut rays).for_each(|(move_, ray)| ray.origin[0] = f64::from(move_ / 3));
        assert_eq!(scans(&rays).len(), rays.len());
    }

    #[test]
    fn the_gaps_between_beams_are_filled_but_not_a_shadow() {
        let angle = |steps: i32| 0.02 * f64::from(steps);
        let at = |ray: i32| {
            let length = if ray % 20 == 15 { 1.0 } else { 4.0 };
            beam([0.0; 3], angle(ray % 20), angle(ray / 20), length)
        };
        let (rays, mut grid): (Vec<_>, _) =
            ((0..400).map(at).collect(), RayGrid::new([0.0; 3], 0.02));
        grid.sweep(rays.iter().copied(), |_| ());
        grid.sweep_all(&between_beams(&rays, grid.side()));
        let mut rng = Pcg64::seed_from_u64(2);
        for _ in 0..2000 {
            let [turn, tilt, range] =
                [0.0..angle(13), 0.0..angle(19), 0.2..3.9].map(|within| rng.random_range(within));
            assert!(grid.contains(beam([0.0; 3], turn, tilt, range).end));
            assert!(!grid.contains(beam([0.0; 3], angle(15), tilt, 3.0).end));
            assert!(!grid.contains(beam([0.0; 3], turn, tilt, 4.05).end));
        }
    }
}
