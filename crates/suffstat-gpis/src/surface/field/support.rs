//! Where a field is backed by evidence.

use suffstat_geometry::{Bounds, Coverage, Foot, ImplicitField, Line, Ray, Surfels, ZeroSet};

use super::obstacles::Obstacle;

/// A point of the surface that may be worth touching.
pub(crate) struct Proposal<const D: usize> {
    pub(crate) foot: Foot<D>,
    /// The distance to the nearest contact on its face, if the error to expect goes by that and not by
    /// the field's std.
    pub(crate) clearance: Option<f64>,
}

pub(crate) struct Proposals<const D: usize> {
    pub(crate) list: Vec<Proposal<D>>,
    /// Whether a greater breadth would give no more.
    pub(crate) is_complete: bool,
}

/// A spatial index of a field's surface and contacts. A field that never changes is
/// [`Traced`](super::traced::Traced) into one. A field that does change keeps its own up to date.
///
/// The first two methods may build what they return, on threads, so call them before a parallel loop.
pub(crate) trait Support<const D: usize>: Send + Sync {
    fn surfels(&self) -> &dyn Surfels<D>;

    /// Where a line first meets surface that would stop a probe.
    fn first_barrier(&self, field: &dyn ImplicitField<D>, line: Line<D>) -> Option<Foot<D>> {
        ZeroSet { field, surfels: self.surfels() }.first_crossing(line)
    }

    /// Of the contacts, or of a few that show what they enclose.
    fn coverage(&self) -> &Coverage<D>;

    /// How far a point lies beyond the contacts' reach, where the surface is a guess; negative within it. `None` if
    /// the field's own std allows for that.
    fn beyond(&self, point: [f64; D]) -> Option<f64>;

    /// Whether a ray passed the point, or a contact lies near.
    fn is_seen(&self, point: [f64; D]) -> bool;

    /// The side of the cells in which that is known.
    fn cell(&self) -> f64;

    /// The chance that one more contact would find a feature that all the others missed.
    fn chance_of_surprise(&self) -> f64;

    /// The distance between neighbouring contacts, at those nearest to a point.
    fn spacing(&self, point: [f64; D]) -> f64;

    /// No standing hit, explained or not, is nearer to a point than this. Call it once before a parallel loop.
    fn room(&self, point: [f64; D]) -> f64;

    /// The hits that the field does not explain.
    fn obstacles(&self) -> Vec<Obstacle<D>>;

    /// The nearest of them, if it is nearer than `within`.
    fn nearest_obstacle(&self, to: [f64; D], within: f64) -> Option<Obstacle<D>>;

    /// Visits those that reach a ray.
    fn obstacles_along(&self, ray: Ray<D>, visit: &mut dyn FnMut(Obstacle<D>));

    /// The [first place](super::obstacles::first_fence) at which a ray is fenced in by hits.
    fn first_fence(&self, ray: Ray<D>, counts: &dyn Fn([f64; D]) -> bool) -> Option<[f64; D]>;

    /// Visits the contacts near a ray, and perhaps others.
    fn contacts_along(&self, ray: Ray<D>, visit: &mut dyn FnMut([f64; D]));

    /// The height of the lowest contact, along a unit direction.
    fn lowest(&self, up: [f64; D]) -> f64;

    /// Places to touch, at least around the `breadth` loneliest contacts. Those outside a box may be left out.
    fn proposals(&self, breadth: usize, within: Option<Bounds<D>>) -> Proposals<D>;
}
