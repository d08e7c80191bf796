//! Shapes as the places where a function is zero.

use crate::vector::{add_scaled, dot, norm, rejection, sub, unit};
use crate::{Jet, Ray, tuning::GRAZING};

/// A function that is negative inside a shape. Zero counts as outside.
///
/// Only [`jet`](Self::jet) is required. The rest lets queries and meshes follow what is sharp or thin.
pub trait ImplicitField<const D: usize>: Sync {
    /// The value and the gradient.
    fn jet(&self, point: [f64; D]) -> Jet<D>;

    /// The value alone, which may cost less. A level set is not traced into a cell with a NaN corner.
    fn value(&self, point: [f64; D]) -> f64 {
        self.jet(point).value
    }

    /// Whether the gradient jumps along some edges, onto which a mesh's vertices should be moved.
    fn has_creases(&self) -> bool {
        false
    }

    /// The thickness of its thinnest part, if that is known. No ray steps over it.
    fn thickness(&self) -> Option<f64> {
        None
    }

    /// A stand-in to trace, if cells of this size could miss a thin part.
    fn thickened(&self, _cell: f64) -> Option<Box<dyn ImplicitField<D> + '_>> {
        None
    }

    /// Of such a stand-in: the point of the real shape that one of its own stands for.
    fn restored(&self, point: [f64; D]) -> [f64; D] {
        point
    }
}

/// A point at which a field is zero, as the foot of a perpendicular is.
#[derive(Clone, Copy, Debug)]
pub struct Foot<const D: usize> {
    /// Where it is.
    pub point: [f64; D],
    /// The outward unit normal.
    pub normal: [f64; D],
    /// The length of the field's gradient.
    pub slope: f64,
}

impl<const D: usize> Foot<D> {
    /// `None` where the field is flat.
    pub(crate) fn new(point: [f64; D], gradient: [f64; D]) -> Option<Self> {
        Some(Self { point, normal: unit(gradient)?, slope: norm(gradient) })
    }

    /// How far a point lies above the tangent plane.
    pub fn height(&self, point: [f64; D]) -> f64 {
        dot(sub(point, self.point), self.normal)
    }

    /// Whether a point lies behind it, and not only beside it, as one past the end of a wall does.
    pub fn faces_away_from(&self, point: [f64; D]) -> bool {
        self.height(point) <= -GRAZING * norm(sub(point, self.point))
    }

    /// The part of the way to a point that lies in the tangent plane.
    pub fn along(&self, point: [f64; D]) -> [f64; D] {
        rejection(sub(point, self.point), self.normal)
    }

    /// Where a ray passes through the tangent plane, in either direction.
    pub fn crossing(&self, ray: &Ray<D>) -> Option<[f64; D]> {
        let [from, to] = [ray.origin, ray.end].map(|end| self.height(end));
        (from * to < 0.0)
            .then(|| add_scaled(ray.origin, from / (from - to), sub(ray.end, ray.origin)))
    }
}
