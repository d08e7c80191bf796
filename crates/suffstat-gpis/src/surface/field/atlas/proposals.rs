//! Places to touch, found around an atlas's loneliest contacts so that the cost does not grow with the map.

use suffstat_geometry::{
    Bounds, Foot, Jet, Surfels, project,
    tuning::{GRAZING, NEIGHBOURS, RING},
    vector::{add_scaled, distance, dot, sub, tangents},
};
use suffstat_numeric::parallel;

use super::{Atlas, chart::Chart};
use crate::surface::{
    field::{interface::SurfaceField, support::Proposal},
    tuning::{CLUSTER_REACH, INFORMING_COSINE, PROPOSAL_RING},
};

impl<const D: usize> Atlas<D> {
    /// The charts whose normals have more than this `cosine` to a foot's, the nearest first.
    fn charts_facing(&self, foot: Foot<D>, cosine: f64) -> impl Iterator<Item = &Chart<D>> {
        let near = self.charts.nearest::<NEIGHBOURS>(foot.point).into_iter().flatten();
        let charts = near.filter_map(|near| near.item.chart.as_deref());
        charts.filter(move |chart| dot(chart.foot.normal, foot.normal) > cosine)
    }

    /// Places in a ring around the clusters whose neighbours are farthest, and halfway to those neighbours.
    pub(super) fn around_loneliest(
        &self,
        count: usize,
        within: Option<Bounds<D>>,
    ) -> Vec<Proposal<D>> {
        let loneliest = self.charts.least(count, |hull| hull.reach.recip()).into_iter();
        let mut charts: Vec<_> = loneliest.filter_map(|one| one.chart.as_deref()).collect();
        charts.retain(|chart| {
            within.is_none_or(|within| within.grown(chart.gap).contains(chart.foot.point))
        });
        let around = |_, &Chart { foot, gap, .. }: &Chart<D>| {
            let (point, normal, near) =
                (foot.point, foot.normal, self.charts_facing(foot, GRAZING));
            let halfway = |other: &Chart<D>| add_scaled(point, 0.5, sub(other.foot.point, point));
            let ring = tangents(normal, RING)
                .into_iter()
                .map(|way| add_scaled(point, PROPOSAL_RING * gap, way));
            let places = near.skip(1).take(2 * D).map(halfway).chain(ring);
            places.filter_map(|place| self.proposal(place, gap)).collect::<Vec<_>>()
        };
        parallel::tasks(charts, around).into_iter().flatten().collect()
    }

    /// Its error goes by the distance to the nearest contact on its face. The std would keep the probe
    /// at creases and rims, where further touches do not lower it.
    fn proposal(&self, place: [f64; D], gap: f64) -> Option<Proposal<D>> {
        let toward = |tolerance| project(self, place, 0.5 * gap, tolerance);
        let is_near = |foot: &Foot<D>| distance(foot.point, place) <= CLUSTER_REACH * gap;
        // Where the mean only comes near zero, as over a vessel's mouth, there may still be surface.
        let is_likely = |(jet, std): (Jet<D>, f64)| jet.value.abs() <= std;
        let rough = || toward(f64::INFINITY).filter(|foot| is_likely(self.read(foot.point)));
        let foot = toward(self.tolerance()).filter(is_near).or_else(rough)?;
        let nearest = self.charts_facing(foot, INFORMING_COSINE).next()?;
        Some(Proposal { foot, clearance: Some(distance(nearest.foot.point, foot.point)) })
    }
}
