//! Telling the holes that a mesh bridges from the surface that it only invents.

use crate::index::pieces;

/// Whether each vertex lies on an edge that has only one triangle.
pub(super) fn on_rim(vertex_count: usize, triangles: &[[u32; 3]]) -> Vec<bool> {
    // In a closed fan, each neighbour follows the vertex once and precedes it once.
    let mut balances = vec![0i64; vertex_count];
    for &[a, b, c] in triangles {
        for [vertex, next, previous] in [[a, b, c], [b, c, a], [c, a, b]] {
            balances[vertex as usize] += i64::from(next) - i64::from(previous);
        }
    }
    balances.into_iter().map(|balance| balance != 0).collect()
}

/// For each vertex, whether it is `seen` or in a hole: an unseen region that does not reach the rim.
pub(super) fn seen_or_in_hole(seen: &[bool], triangles: &[[u32; 3]]) -> Vec<bool> {
    let sides = triangles.iter().flat_map(|&[a, b, c]| [[a, b], [b, c], [c, a]]);
    let regions =
        pieces(seen.len(), sides.filter(|ends| ends.iter().all(|&end| !seen[end as usize])));
    let mut is_hole = vec![true; seen.len()];
    for (&region, on_rim) in regions.iter().zip(on_rim(seen.len(), triangles)) {
        is_hole[region as usize] &= !on_rim;
    }
    seen.iter().zip(regions).map(|(&seen, region)| seen || is_hole[region as usize]).collect()
}
