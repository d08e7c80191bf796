//! The std that a surface reports, and which places it has seen.
//!
//! A smooth process carries a flat face on for ever, and is sure of it. So beyond the contacts' reach
//! the std grows with the distance, except where the contacts enclose the place or a ray passed it.

use suffstat_numeric::parallel;

use super::{Surface, calibration::Calibration, sidedness::probability_inside};
use crate::neighbours::Neighbours;

impl<const D: usize> Surface<D> {
    /// Whether each point was seen: a ray passed it, or a contact lies near. Elsewhere the field is
    /// an inference, however small its std.
    ///
    /// "Near" follows the local spacing of the contacts, and rays are recorded in cells of about the
    /// typical spacing. A point that is not finite was not seen.
    #[inline(never)]
    pub fn seen(&self, points: &[[f64; D]]) -> Vec<bool> {
        let is_seen = self.sight();
        parallel::map(points, |&point| is_seen(point))
    }

    /// The test of [`seen`](Self::seen), for one point at a time.
    pub(super) fn sight(&self) -> impl Fn([f64; D]) -> bool + Sync {
        let atlas = self.engine.atlas();
        let fitted = atlas.is_none().then(|| self.fitted_sight());
        move |point| {
            point.iter().all(|x| x.abs() < 1e100)
                && (atlas.is_some_and(|atlas| atlas.is_seen(point))
                    || fitted.as_ref().is_some_and(|is_seen| is_seen(point)))
        }
    }

    fn fitted_sight(&self) -> impl Fn([f64; D]) -> bool + Sync {
        let coverage = self.coverage();
        let free = self.free_space.sided.iter().filter(|sided| sided.sign > 0.0);
        let free = Neighbours::new(&free.map(|sided| sided.point).collect::<Vec<_>>());
        let is_near_free = move |point| {
            free.nearest(point)
                .is_some_and(|near| near.squared_distance.sqrt() <= coverage.typical_reach())
        };
        move |point| {
            self.free_space.is_swept(&self.domain, point)
                || coverage.remoteness(point) <= 1.0
                || is_near_free(point)
        }
    }

    pub(super) fn std(&self, point: [f64; D]) -> f64 {
        if let Some(structure) = &self.structure {
            return structure.stds(self, &[point])[0];
        }
        let std = self.engine.std(point);
        self.calibration
            .as_ref()
            .map_or(std, |calibration| self.calibrated(calibration, point, std))
    }

    pub(super) fn stds(&self, points: &[[f64; D]]) -> Vec<f64> {
        self.structure
            .as_ref()
            .map_or_else(|| self.smooth_stds(points), |structure| structure.stds(self, points))
    }

    pub(super) fn smooth_stds(&self, points: &[[f64; D]]) -> Vec<f64> {
        let stds = self.engine.stds(points);
        let Some(calibration) = &self.calibration else { return stds };
        // Built here, not by whichever task comes first while the others wait.
        self.coverage();
        parallel::tabulate(points.len(), |index| {
            self.calibrated(calibration, points[index], stds[index])
        })
    }

    fn calibrated(&self, calibration: &Calibration<D>, point: [f64; D], process_std: f64) -> f64 {
        let (std, coverage) = (
            (process_std * calibration.variance_factor(point).sqrt()).hypot(calibration.roughness),
            self.coverage(),
        );
        let Some(gap) = coverage.gap(point).filter(|gap| gap.distance > gap.reach) else {
            return std;
        };
        let (mean, winding) = (self.engine.mean(point), coverage.winding_number(point));
        // The winding number confirms a solid at 1, a room at −1, and the air around a closed object at 0.
        let if_inside = winding.clamp(0.0, 1.0);
        let if_outside = (-winding).clamp(0.0, 1.0).max(coverage.closure() * (1.0 - if_inside));
        let inside = probability_inside(mean, std);
        let doubt = 1.0 - inside * if_inside - (1.0 - inside) * if_outside;
        let std = std.hypot(calibration.drift * doubt * (gap.distance - gap.reach));
        if mean > 0.0 && self.free_space.is_swept(&self.domain, point) {
            // No solid reaches further into a cell that a ray passed than the cell is long.
            return std.min(0.5 * (mean + self.free_space.cell * (D as f64).sqrt()));
        }
        std
    }
}
