//! A surface's field as a tracer sees it, and where tracing starts.

use suffstat_numeric::parallel;

use super::{Surface, sharpen::sharpen};
use crate::{
    level_set::Field,
    vector::{add_scaled, norm},
};

impl<const D: usize> Field<D> for Surface<D> {
    fn values(&self, points: &[[f64; D]]) -> Vec<f64> {
        parallel::map(points, |&point| self.value(point))
    }

    fn stds(&self, points: &[[f64; D]]) -> Vec<f64> {
        Surface::stds(self, points)
    }

    fn moves_vertices(&self) -> bool {
        self.structure.is_some()
    }

    fn place(&self, vertices: &mut [[f64; D]], links: &[[u32; 2]]) {
        sharpen(vertices, links, &|point| self.jet(point));
    }
}

impl<const D: usize> Surface<D> {
    /// The points from which the level set is followed.
    pub(super) fn seeds(&self, cell: f64) -> Vec<[f64; D]> {
        // A noisy contact or a measured point lies off the level set, so Newton's method walks it there.
        let onto_level = |mut point: [f64; D]| {
            for _ in 0..30 {
                let jet = self.jet(point);
                let slope = norm(jet.gradient);
                if jet.value.abs() <= 0.5 * cell * slope {
                    return Some(point);
                }
                let reach = 0.1 * self.domain.diagonal();
                point = add_scaled(
                    point,
                    (-jet.value / slope).clamp(-reach, reach) / slope,
                    jet.gradient,
                );
            }
            None
        };
        parallel::map(&self.engine.landmarks(), |&point| onto_level(point))
            .into_iter()
            .flatten()
            .collect()
    }
}
