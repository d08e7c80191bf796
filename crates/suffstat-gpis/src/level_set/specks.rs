//! Telling the specks that noise makes from the shape.

use super::lattice::Lattice;
use crate::vector::Bounds;

/// The longest side of a speck's bounding box, in cells.
const MAX_SPECK_CELLS: f64 = 3.0;
/// How many times longer than a speck some other piece must be.
const MIN_SIZE_RATIO: f64 = 8.0;

/// For each vertex, whether the piece that it is linked into is more than a closed speck.
pub(super) fn worth_keeping<const D: usize>(
    lattice: &Lattice<D>,
    places: &[[f64; D]],
    links: impl Iterator<Item = [u32; 2]>,
) -> Vec<bool> {
    let mut parents: Vec<_> = (0..places.len() as u32).collect();
    for link in links {
        let [a, b] = link.map(|vertex| root(&mut parents, vertex));
        parents[a.max(b) as usize] = a.min(b);
    }
    // A parent precedes its children, so one pass turns parents into the numbers of pieces.
    let (mut pieces, mut boxes) = (parents, Vec::<Bounds<D>>::new());
    for (vertex, &place) in places.iter().enumerate() {
        let parent = pieces[vertex] as usize;
        if parent == vertex {
            pieces[vertex] = boxes.len() as u32;
            boxes.push(Bounds { low: place, high: place });
        } else {
            pieces[vertex] = pieces[parent];
            let bounds = &mut boxes[pieces[vertex] as usize];
            *bounds = Bounds::around([bounds.low, bounds.high, place]).unwrap_or(*bounds);
        }
    }
    let length = |bounds: &Bounds<D>| bounds.sides()[bounds.longest_axis()];
    let longest = boxes.iter().map(length).fold(0.0, f64::max);
    let limit = MAX_SPECK_CELLS.min(longest / MIN_SIZE_RATIO);
    let kept: Vec<_> =
        boxes.iter().map(|piece| length(piece) > limit || !lattice.encloses(piece)).collect();
    pieces.into_iter().map(|piece| kept[piece as usize]).collect()
}

fn root(parents: &mut [u32], mut vertex: u32) -> u32 {
    while parents[vertex as usize] != vertex {
        let grandparent = parents[parents[vertex as usize] as usize];
        parents[vertex as usize] = grandparent;
        vertex = grandparent;
    }
    vertex
}
