//! An atlas changes too often to be traced, and its charts are an index of its surface already.

use suffstat_geometry::{
    Bounds, Chord, Coverage, Foot, ImplicitField, Item, Line, Near, Ray, Stretch, Surfel, Surfels,
    ZeroSet,
    tuning::RING,
    vector::{add_scaled, distance},
};
use suffstat_numeric::parallel;

use super::{Atlas, Charted};
use crate::surface::{
    field::{
        obstacles::{Obstacle, first_fence},
        support::{Proposals, Support},
    },
    tuning::NOISE_TOLERANCE,
};

impl<const D: usize> Charted<D> {
    fn surfel(&self) -> Option<Surfel<D>> {
        Some(Surfel { foot: self.chart.as_ref()?.foot, reach: self.reach })
    }
}

/// The surface that clusters vouch for, without what is only guessed between them.
pub(super) struct Known<'a, const D: usize>(pub(super) &'a Atlas<D>);

impl<const D: usize> Surfels<D> for Known<'_, D> {
    fn nearest(&self, to: [f64; D]) -> [Option<Surfel<D>>; RING] {
        self.0.charts.nearest(to).map(|near| near?.item.surfel())
    }

    fn all(&self) -> Vec<Surfel<D>> {
        self.0.charts.items().into_iter().filter_map(Charted::surfel).collect()
    }

    fn next_chord(&self, line: Line<D>, passed: f64) -> Option<Chord> {
        self.0.charts.next_chord(line, passed)
    }

    /// It lies at a cluster, or between some and no ray has passed just behind it.
    fn is_supported(&self, foot: &Foot<D>) -> bool {
        let (atlas, mut is_at_cluster) = (self.0, false);
        atlas.charts.covering(foot.point, |_| atlas.cluster_radius(), |_| is_at_cluster = true);
        is_at_cluster || atlas.is_within_reach(foot.point, 0.0) && !atlas.is_passed_behind(foot)
    }

    /// A control loop cannot wait for digits that the noise makes meaningless.
    fn tolerance(&self) -> f64 {
        NOISE_TOLERANCE * self.0.noise_std()
    }
}

/// The known surface, and on an [object](Atlas::is_object) also that between the strokes.
impl<const D: usize> Surfels<D> for Atlas<D> {
    fn nearest(&self, to: [f64; D]) -> [Option<Surfel<D>>; RING] {
        Known(self).nearest(to)
    }

    fn all(&self) -> Vec<Surfel<D>> {
        Known(self).all()
    }

    fn next_chord(&self, line: Line<D>, passed: f64) -> Option<Chord> {
        let known = Known(self).next_chord(line, passed);
        let within = self.is_object().then(|| self.domain().bounds.stretch(line, passed)).flatten();
        let before = within.map(|Stretch { entry, exit }| Chord {
            stretch: Stretch {
                entry,
                exit: known.map_or(exit, |next| next.stretch.entry.min(exit)),
            },
            reach: self.inducing.spacing.max(self.cluster_radius()),
        });
        before.filter(|chord| chord.stretch.exit > chord.stretch.entry).or(known)
    }

    fn is_supported(&self, foot: &Foot<D>) -> bool {
        self.is_object()
            && self.domain().bounds.contains(foot.point)
            && !self.is_passed_behind(foot)
            || Known(self).is_supported(foot)
    }

    fn tolerance(&self) -> f64 {
        Known(self).tolerance()
    }
}

impl<const D: usize> Atlas<D> {
    /// A touched object goes on between its strokes. A scene ends with its hits: the level set beyond them is only
    /// the edge of what is unseen.
    fn is_object(&self) -> bool {
        !self.is_scanned && !self.inducing.coverage.is_room()
    }

    fn is_passed_behind(&self, foot: &Foot<D>) -> bool {
        self.free_space.grid.contains(add_scaled(foot.point, -self.cell(), foot.normal))
    }

    fn as_obstacle(&self, one: &Charted<D>) -> Obstacle<D> {
        let site = &one.cluster.site;
        Obstacle { point: site.point, noise_std: site.noise_std.unwrap_or(self.noise_std()) }
    }

    /// This is asked anew each time, as any insertion near by may change it.
    fn explains(&self, hit: Obstacle<D>) -> bool {
        hit.foot(self).is_some_and(|foot| Known(self).is_supported(&foot))
    }

    /// Whether a point is inside by more than the field's std. A smooth field runs on past the end of a wall
    /// and far behind it, but that is a guess.
    fn is_buried(&self, point: [f64; D]) -> bool {
        self.value(point) <= 0.0 && {
            let (jet, std) = self.mixture(point);
            jet.value <= -std
        }
    }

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

    /// A guess would close the mouth of a vessel before the probe had been inside.
    fn first_barrier(&self, field: &dyn ImplicitField<D>, line: Line<D>) -> Option<Foot<D>> {
        ZeroSet { field, surfels: &Known(self) }.first_crossing(line)
    }

    fn coverage(&self) -> &Coverage<D> {
        &self.inducing.coverage
    }

    fn beyond(&self, point: [f64; D]) -> Option<f64> {
        let [near] = self.charts.nearest(point);
        near.map(|near| {
            near.squared_distance.sqrt() - near.item.chart.as_ref().map_or(0.0, |chart| chart.gap)
        })
    }

    /// Old free space yields to contacts that have since put it inside.
    /// A ray is recorded only up to a
    /// little before its contact, but it saw the rest too.
    fn is_seen(&self, point: [f64; D]) -> bool {
        self.free_space.grid.contains(point) && !self.is_buried(point)
            || match self.has_evicted {
                false => self.is_within_reach(point, self.cell() + self.cluster_radius()),
                true => self.room(point) <= 0.0,
            }
    }

    fn cell(&self) -> f64 {
        self.free_space.grid.side()
    }

    /// By Laplace's rule. A chart widens its own std where its clusters surprise it.
    fn chance_of_surprise(&self) -> f64 {
        1.0 / (self.cluster_count + 1) as f64
    }

    fn spacing(&self, point: [f64; D]) -> f64 {
        let [near] = self.charts.nearest(point);
        near.and_then(|near| near.item.chart.as_ref()).map_or(self.cell(), |chart| chart.gap)
    }

    fn room(&self, point: [f64; D]) -> f64 {
        let [ring @ .., next] = self.charts.nearest::<{ RING + 1 }>(point);
        let others =
            next.map_or(f64::INFINITY, |next| next.squared_distance.sqrt() - self.cluster_radius());
        let ring = ring.into_iter().flatten();
        ring.map(|near| near.squared_distance.sqrt() - near.item.cluster.spread)
            .fold(others, f64::min)
    }

    fn obstacles(&self) -> Vec<Obstacle<D>> {
        let hits: Vec<_> =
            self.charts.items().into_iter().map(|one| self.as_obstacle(one)).collect();
        parallel::filter(&hits, |&hit| !self.explains(hit))
    }

    /// If the nearest cluster is explained, the surface is as near as any other, to within the noise.
    fn nearest_obstacle(&self, to: [f64; D], within: f64) -> Option<Obstacle<D>> {
        let [near] = self.charts.nearest(to);
        let hit = self.as_obstacle(near?.item);
        let is_nearer = distance(hit.point, to) < within;
        (hit.stands_out(to, within) || is_nearer && !self.explains(hit)).then_some(hit)
    }

    fn obstacles_along(&self, ray: Ray<D>, visit: &mut dyn FnMut(Obstacle<D>)) {
        self.charts.along(ray, f64::INFINITY, |one| {
            let hit = self.as_obstacle(one);
            if ray.distance(hit.point) <= hit.reach() && !self.explains(hit) {
                visit(hit);
            }
        });
    }

    fn first_fence(&self, ray: Ray<D>, counts: &dyn Fn([f64; D]) -> bool) -> Option<[f64; D]> {
        first_fence(&self.charts, ray, self.cluster_radius(), counts)
    }

    fn contacts_along(&self, ray: Ray<D>, visit: &mut dyn FnMut([f64; D])) {
        self.charts.along(ray, f64::INFINITY, |one| visit(one.cluster.site.point));
    }

    fn lowest(&self, up: [f64; D]) -> f64 {
        let height = |Bounds { low, high }: Bounds<D>| -> f64 {
            (0..D).map(|axis| (up[axis] * low[axis]).min(up[axis] * high[axis])).sum()
        };
        // A search takes scores that are not negative.
        let least = self.charts.bounds().map_or(0.0, height);
        let lowest = self.charts.least(1, |hull| (height(hull.bounds) - least).max(0.0));
        lowest.first().map_or(f64::INFINITY, |one| height(Bounds::point(one.key.point)))
    }

    fn proposals(&self, breadth: usize, within: Option<Bounds<D>>) -> Proposals<D> {
        Proposals {
            list: self.around_loneliest(breadth, within),
            is_complete: breadth >= self.cluster_count,
        }
    }
}
