//! An atlas changes too often to be traced, and its charts are an index of its surface already.

use suffstat_geometry::{
    Bounds, Chord, Coverage, Foot, ImplicitField, Line, Near, Ray, Surfel, Surfels, tuning::RING,
    vector::add_scaled,
};

use super::{Atlas, Charted};
use crate::surface::{
    field::support::{Proposals, Support},
    tuning::LIVE_TOLERANCE,
};

impl<const D: usize> Surfels<D> for Atlas<D> {
    fn nearest(&self, to: [f64; D]) -> [Option<Surfel<D>>; RING] {
        self.charts.nearest(to).map(|near| {
            let Charted { cluster, chart, reach, .. } = near?.item;
            // The field may pass over a small thing, which several contacts have nevertheless found.
            let slack =
                if cluster.site.weight >= 2.0 { self.cluster_radius() } else { f64::INFINITY };
            Some(Surfel { foot: chart.as_ref()?.foot, reach: *reach, slack })
        })
    }

    fn next_chord(&self, line: Line<D>, passed: f64) -> Option<Chord> {
        self.charts.next_chord(line, passed)
    }

    /// It lies at a cluster, or between some and no ray has passed just behind it.
    fn is_supported(&self, foot: &Foot<D>) -> bool {
        let mut is_at_cluster = false;
        self.charts.covering(foot.point, |_| self.cluster_radius(), |_| is_at_cluster = true);
        is_at_cluster
            || self.is_within_reach(foot.point, 0.0)
                && !self.free_space.grid.contains(add_scaled(foot.point, -self.cell(), foot.normal))
    }

    /// A control loop cannot wait for digits that the noise makes meaningless.
    fn tolerance(&self) -> f64 {
        LIVE_TOLERANCE * self.noise_std()
    }
}

impl<const D: usize> Atlas<D> {
    /// Whether a near cluster reaches the point, or a place that lies `above` it.
    fn is_within_reach(&self, point: [f64; D], above: f64) -> bool {
        let reaches = |near: Near<'_, Charted<D>>| {
            near.squared_distance <= near.item.reach.powi(2) + above * above
        };
        self.around(point).into_iter().flatten().any(reaches)
    }
}

impl<const D: usize> Support<D> for Atlas<D> {
    fn surfels(&self) -> &dyn Surfels<D> {
        self
    }

    fn coverage(&self) -> &Coverage<D> {
        &self.inducing.coverage
    }

    fn beyond(&self, point: [f64; D]) -> f64 {
        let [Some(near)] = self.charts.nearest(point) else { return 0.0 };
        near.squared_distance.sqrt() - near.item.chart.as_ref().map_or(0.0, |chart| chart.gap)
    }

    /// Old free space yields to contacts that have since put it inside. A ray is recorded only up to a
    /// little before its contact, but it saw the rest too.
    fn is_seen(&self, point: [f64; D]) -> bool {
        self.free_space.grid.contains(point) && self.value(point) > 0.0
            || self.is_within_reach(point, self.cell() + self.cluster_radius())
    }

    fn cell(&self) -> f64 {
        self.free_space.grid.side()
    }

    fn contacts_along(&self, ray: Ray<D>, visit: &mut dyn FnMut([f64; D])) {
        self.charts.along(ray, |one| visit(one.cluster.site.point));
    }

    fn proposals(&self, breadth: usize, within: Option<Bounds<D>>) -> Proposals<D> {
        Proposals {
            list: self.around_loneliest(breadth, within),
            is_complete: breadth >= self.cluster_count,
        }
    }
}
