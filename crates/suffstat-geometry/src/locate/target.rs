//! What locating asks of a map.

use crate::tuning::{DRIFT, GRAZING};
use crate::vector::{add_scaled, distance, dot, norm};
use crate::{Bounds, Foot, Surfel};

/// Where a point lies from the nearest part of a map.
#[derive(Clone, Copy, Debug)]
pub struct Match<const D: usize> {
    /// Its signed distance.
    pub height: f64,
    /// The unit direction in which that grows.
    pub gradient: [f64; D],
    /// The outward normal of that part. It is the gradient, except beside an edge.
    pub normal: [f64; D],
    /// A std that is added to the height's, where the map ends and its surface is a guess.
    pub doubt: f64,
}

impl<const D: usize> Match<D> {
    /// The point of the map that `point` was matched to.
    pub fn foot(&self, point: [f64; D]) -> [f64; D] {
        add_scaled(point, -self.height, self.gradient)
    }
}

/// A small flat piece of a map.
#[derive(Clone, Copy, Debug)]
pub struct Disc<const D: usize> {
    /// Where it lies, and how far it speaks for the surface.
    pub surfel: Surfel<D>,
    /// How far it lies beyond what was measured; 0 within that.
    pub beyond: f64,
}

impl<const D: usize> Disc<D> {
    /// Of some surfels, nearest first, the one that a point is matched to. `facing` is its normal, or the way to its
    /// sensor. So a point on a thin wall is not drawn to the far face.
    pub fn choose(
        near: impl Iterator<Item = Surfel<D>> + Clone,
        point: [f64; D],
        facing: Option<[f64; D]>,
    ) -> Option<Surfel<D>> {
        let faces = |one: &Surfel<D>| facing.is_none_or(|way| dot(way, one.foot.normal) > -GRAZING);
        let first = near.clone().next()?;
        let most = distance(first.foot.point, point) + first.reach;
        Some(
            near.take_while(|one| distance(one.foot.point, point) <= most)
                .find(faces)
                .unwrap_or(first),
        )
    }

    /// Its plane goes on past its edge, with a doubt that grows.
    #[inline]
    pub fn matching(&self, point: [f64; D]) -> Match<D> {
        let Surfel { foot: foot @ Foot { normal, .. }, reach } = self.surfel;
        let beside = (norm(foot.along(point)) - reach).max(0.0);
        let doubt = DRIFT * (beside + self.beyond);
        Match { height: foot.height(point), gradient: normal, normal, doubt }
    }
}

/// The error of a map's surface at one place.
#[derive(Clone, Copy, Debug, Default)]
pub struct MapError {
    /// Along the normal.
    pub std: f64,
    /// Places within about this distance share it.
    pub reach: f64,
}

/// A map in which points can be located.
pub trait Target<const D: usize>: Sync {
    /// Around its surface.
    fn bounds(&self) -> Bounds<D>;

    /// Its surface, in pieces of about this `spacing` or less if it is known so finely.
    fn discs(&self, spacing: f64) -> Vec<Disc<D>>;

    /// A match that is cheap to find, and good to about the size of a disc.
    fn rough(&self, point: [f64; D], facing: Option<[f64; D]>) -> Option<Match<D>>;

    /// The match to its real surface.
    fn fine(&self, point: [f64; D], facing: Option<[f64; D]>) -> Option<Match<D>>;

    /// At points of its surface.
    fn errors(&self, points: &[[f64; D]]) -> Vec<MapError>;

    /// That of the sensor that made it, which points are taken to have unless they state their own.
    fn noise_std(&self) -> f64;
}
