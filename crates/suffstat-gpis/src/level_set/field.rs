//! What a level set is traced in.

use suffstat_info::{ModelError, Observer};

/// The points whose stds are found between two reports to an observer.
const STD_BATCH: usize = 1 << 16;

/// A function that is negative inside a shape. Zero counts as outside.
pub(crate) trait Field<const D: usize>: Sync {
    /// One value for each point. The level set is not followed into a cell that has a NaN corner.
    fn values(&self, points: &[[f64; D]]) -> Vec<f64>;
    /// The standard deviation of each value.
    fn stds(&self, points: &[[f64; D]]) -> Vec<f64>;
    /// Whether [`place`](Self::place) does anything.
    fn moves_vertices(&self) -> bool {
        false
    }
    /// Moves the vertices from where the cells put them, if the field knows better. `links` joins them.
    fn place(&self, _vertices: &mut [[f64; D]], _links: &[[u32; 2]]) {}
    /// Whether each point lies among the data, if a mesh should keep to them.
    fn seen(&self, _points: &[[f64; D]]) -> Option<Vec<bool>> {
        None
    }
}

pub(super) fn observed_stds<const D: usize>(
    field: &dyn Field<D>,
    points: &[[f64; D]],
    observer: &Observer,
) -> Result<Vec<f64>, ModelError> {
    let mut stds = Vec::with_capacity(points.len());
    for batch in points.chunks(STD_BATCH) {
        observer.report("uncertainty", stds.len() as f64 / points.len() as f64)?;
        stds.extend(field.stds(batch));
    }
    Ok(stds)
}
