//! Any field, cut off at a floor.

use std::ops::Deref;

use suffstat_geometry::{ImplicitField, Jet};

use crate::surface::process::Floor;

pub(crate) struct Floored<F, const D: usize> {
    pub(crate) field: F,
    pub(crate) floor: Floor<D>,
}

impl<F, const D: usize> ImplicitField<D> for Floored<F, D>
where
    F: Deref<Target: ImplicitField<D>> + Sync,
{
    fn jet(&self, point: [f64; D]) -> Jet<D> {
        self.field.jet(point).max(self.floor.depth(point))
    }

    fn value(&self, point: [f64; D]) -> f64 {
        self.field.value(point).max(self.floor.depth(point).value)
    }

    fn has_creases(&self) -> bool {
        true
    }

    fn thickness(&self) -> Option<f64> {
        self.field.thickness()
    }

    fn thickened(&self, cell: f64) -> Option<Box<dyn ImplicitField<D> + '_>> {
        Some(Box::new(Floored { field: self.field.thickened(cell)?, floor: self.floor }))
    }

    /// No vertex is left below the floor.
    fn restored(&self, point: [f64; D]) -> [f64; D] {
        let point = self.field.restored(point);
        suffstat_geometry::vector::add_scaled(
            point,
            self.floor.depth(point).value.max(0.0),
            self.floor.up,
        )
    }
}
