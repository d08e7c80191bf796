//! The free space of a live map: cells for all rays, and the latest rays whole.

use std::sync::Arc;

use suffstat_geometry::{Bounds, Ray, between_beams, tuning::NOISE_BAND};
use suffstat_numeric::parallel;

use super::Atlas;
use crate::surface::{
    field::support::Support,
    record::RayLengths,
    tuning::{BLOCKS_PER_CLUSTER, LONGEST_RAY, RECENT_RAYS, TYPICAL_RAY},
    uncertainty::Beam,
};

impl<const D: usize> Atlas<D> {
    /// The part of a ray that is certain to lie in the air.
    fn free_part(&self, &Beam { ray, contact_noise }: &Beam<D>) -> Option<Ray<D>> {
        let Some(noise) = contact_noise else { return Some(ray) };
        let length = ray.length() - self.cell() - NOISE_BAND * noise;
        Some(Ray::new(ray.origin, ray.line().filter(|_| length > 0.0)?.at(length)))
    }

    pub(super) fn take_in(&mut self, beams: &[Beam<D>]) {
        let rays: Vec<_> = beams.iter().filter_map(|beam| self.free_part(beam)).collect();
        let (grid, RayLengths { count, sum_of_logs }) =
            (&mut self.free_space.grid, &mut self.ray_lengths);
        *count += rays.len() as f64;
        *sum_of_logs += rays.iter().map(|ray| ray.length().max(grid.side()).ln()).sum::<f64>();
        while (*sum_of_logs / *count).exp() > TYPICAL_RAY * grid.side() {
            *grid = grid.coarsened();
        }
        let longest = LONGEST_RAY * grid.side();
        let followed =
            |ray: &Ray<D>| Some(Ray::new(ray.origin, ray.line()?.at(ray.length().min(longest))));
        let followed: Vec<_> = rays.iter().filter_map(followed).collect();
        grid.sweep_all(&followed);
        grid.sweep_all(&between_beams(&followed, grid.side()));
        self.carve(&rays);
        for &beam in beams.iter().step_by(beams.len().div_ceil(RECENT_RAYS).max(1)) {
            let recent = Arc::make_mut(&mut self.free_space.beams);
            if recent.len() >= RECENT_RAYS {
                recent.pop_front();
            }
            recent.push_back(beam);
        }
        self.note_scanner();
    }

    pub(super) fn note_scanner(&mut self) {
        let rays = || self.free_space.beams.iter().map(|beam| &beam.ray);
        let shared = rays().zip(rays().skip(1)).filter(|(last, next)| last.shares_origin(next));
        self.is_scanned = 2 * shared.count() > self.free_space.beams.len();
    }

    /// Makes the place of an evicted cluster unseen, so widely that a body's test of the cells cannot miss it.
    pub(super) fn unsee(&mut self, place: [f64; D]) {
        self.has_evicted = true;
        let margin = self.cluster_radius() + 0.5 * self.cell();
        self.free_space.grid.forget(Bounds::point(place).grown(margin));
    }

    /// Beyond what a map of this `capacity` may hold, forgets the free space that is farthest from the sensor.
    pub(super) fn limit_free_space(&mut self, capacity: usize) {
        let Some(sensor) = self.free_space.beams.back().map(|beam| beam.ray.origin) else { return };
        self.free_space.grid.limit(BLOCKS_PER_CLUSTER * capacity, sensor);
        if self.void_count > capacity {
            self.void_count = self.voids.thin_around(sensor, capacity);
        }
    }

    /// Holds a field that was fitted anew against the latest rays, each as far as the first surface that
    /// has since come into its way.
    pub(super) fn carve_again(&mut self) {
        let rays: Vec<_> =
            self.free_space.beams.iter().filter_map(|beam| self.free_part(beam)).collect();
        let unobstructed = parallel::map(&rays, |ray| {
            let met = ray.line().and_then(|line| self.first_barrier(self, line));
            let met = met.map(|foot| Ray::new(ray.origin, foot.point));
            met.filter(|met| met.length() < ray.length()).unwrap_or(*ray)
        });
        self.carve(&unobstructed);
    }
}
