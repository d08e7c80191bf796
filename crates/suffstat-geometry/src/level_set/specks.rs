//! Telling the specks that noise makes from the shape.

use super::lattice::Lattice;
use crate::tuning::{CELLS_ACROSS, SPECK_RATIO};
use crate::{Bounds, pieces};

/// For each vertex, whether the piece that it is linked into is more than a closed speck.
pub(super) fn worth_keeping<const D: usize>(
    lattice: &Lattice<D>,
    places: &[[f64; D]],
    links: impl Iterator<Item = [u32; 2]>,
) -> Vec<bool> {
    let (pieces, mut boxes) = (pieces(places.len(), links), Vec::<Bounds<D>>::new());
    for (&piece, &place) in pieces.iter().zip(places) {
        match boxes.get_mut(piece as usize) {
            Some(bounds) => *bounds = bounds.join(Bounds::point(place)),
            None => boxes.push(Bounds::point(place)),
        }
    }
    let longest = boxes.iter().map(Bounds::longest_side).fold(0.0, f64::max);
    let limit = CELLS_ACROSS.min(longest / SPECK_RATIO);
    let kept: Vec<_> = boxes
        .iter()
        .map(|piece| piece.longest_side() > limit || !lattice.encloses(piece))
        .collect();
    pieces.into_iter().map(|piece| kept[piece as usize]).collect()
}
