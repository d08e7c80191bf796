//! Telling the specks that noise makes from the shape.

use super::{lattice::Lattice, pieces::pieces};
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
    let (pieces, mut boxes) = (pieces(places.len(), links), Vec::<Bounds<D>>::new());
    for (&piece, &place) in pieces.iter().zip(places) {
        match boxes.get_mut(piece as usize) {
            Some(bounds) => {
                *bounds = Bounds::around([bounds.low, bounds.high, place]).unwrap_or(*bounds)
            }
            None => boxes.push(Bounds { low: place, high: place }),
        }
    }
    let length = |bounds: &Bounds<D>| bounds.sides()[bounds.longest_axis()];
    let longest = boxes.iter().map(length).fold(0.0, f64::max);
    let limit = MAX_SPECK_CELLS.min(longest / MIN_SIZE_RATIO);
    let kept: Vec<_> =
        boxes.iter().map(|piece| length(piece) > limit || !lattice.encloses(piece)).collect();
    pieces.into_iter().map(|piece| kept[piece as usize]).collect()
}
