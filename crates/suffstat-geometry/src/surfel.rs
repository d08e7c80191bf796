//! Surfels: small tangent discs that stand in for a surface, so that a query overlooks no part of it.

use crate::tuning::RING;
use crate::vector::norm;
use crate::{Chord, Foot, Item, Key, Line};

/// A piece of surface. It only says where to look: answers come from the field.
#[derive(Clone, Copy, Debug)]
pub struct Surfel<const D: usize> {
    /// Its centre, on the surface or near it.
    pub foot: Foot<D>,
    /// All the surface is within the reach of some surfel. The disc's radius is half of it.
    pub reach: f64,
}

impl<const D: usize> Surfel<D> {
    /// From a point to the disc.
    pub(crate) fn distance(&self, to: [f64; D]) -> f64 {
        let beside = (norm(self.foot.along(to)) - 0.5 * self.reach).max(0.0);
        (self.foot.height(to).powi(2) + beside * beside).sqrt()
    }
}

impl<const D: usize> Item<D> for Surfel<D> {
    type Summary = ();

    fn key(&self) -> Key<D> {
        Key::at(self.foot.point)
    }

    fn reach(&self) -> f64 {
        self.reach
    }

    fn summary(&self) {}
}

/// The surfels of one surface, in a [`Tree`](crate::Tree): traced from its field, or kept up to date by a map.
pub trait Surfels<const D: usize>: Sync {
    /// Those with the nearest centres, nearest first. A ring of them spans more than a surfel's reach,
    /// so any sheet that is nearer than theirs has one among them.
    fn nearest(&self, to: [f64; D]) -> [Option<Surfel<D>>; RING];

    /// All of them.
    fn all(&self) -> Vec<Surfel<D>>;

    /// [`Tree::next_chord`](crate::Tree::next_chord).
    fn next_chord(&self, line: Line<D>, passed: f64) -> Option<Chord>;

    /// Whether a zero of the field is surface, and not only the edge of what is unseen.
    fn is_supported(&self, foot: &Foot<D>) -> bool;

    /// The length to within which points of the surface are found.
    fn tolerance(&self) -> f64;
}
