//! The queries on shapes whose distances are known.

use proptest::prelude::*;

use super::zero_set::ZeroSet;
use crate::vector::{distance, dot, sub};
use crate::{Bounds, ImplicitField, Jet, Line, SurfelTree};

/// Discs that do not overlap, as a field that is steeper than a distance.
#[derive(Debug)]
struct Discs(Vec<([f64; 2], f64)>);

impl ImplicitField<2> for Discs {
    fn jet(&self, point: [f64; 2]) -> Jet<2> {
        let disc = |&(centre, radius): &([f64; 2], f64)| {
            Jet::length(sub(point, centre)) + Jet::constant(-radius)
        };
        self.0.iter().map(disc).fold(Jet::constant(f64::MAX), Jet::min).scaled(3.0)
    }
}

impl Discs {
    fn surfels(&self) -> SurfelTree<2> {
        let seeds: Vec<_> = self.0.iter().map(|&([x, y], radius)| [x + radius, y]).collect();
        SurfelTree::trace(self, Bounds::point([0.0; 2]).grown(12.0), 0.05, &seeds)
    }
}

fn discs() -> impl Strategy<Value = Discs> {
    let disc = (-2.0..2.0f64, 0.2..0.95f64);
    prop::collection::vec(disc, 1..5).prop_map(|discs| {
        Discs((0..).zip(discs).map(|(i, (y, radius))| ([f64::from(2 * i), y], radius)).collect())
    })
}

proptest! {
    #![proptest_config(suffstat_testkit::config(64))]

    #[test]
    fn the_nearest_point_is_on_the_nearest_disc(discs in discs(), to in prop::array::uniform2(-4.0..9.0f64)) {
        let surfels = discs.surfels();
        let found = ZeroSet { field: &discs, surfels: &surfels }.nearest(to).unwrap();
        prop_assert!((found.distance - discs.value(to).abs() / 3.0).abs() < 1e-3, "{found:?}");
        prop_assert!(discs.value(found.foot.point).abs() < 1e-4);
    }

    #[test]
    fn a_line_stops_at_the_first_disc_in_its_way(discs in discs(), y in -3.0..3.0f64, angle in -0.5..0.5f64) {
        let line = Line { origin: [-3.0, y], direction: [angle.cos(), angle.sin()] };
        prop_assume!(discs.0.iter().all(|&(centre, radius)| (line.aside(centre) - radius).abs() > 1e-3));
        let entry = |&(centre, radius): &([f64; 2], f64)| {
            dot(sub(centre, line.origin), line.direction) - (radius * radius - line.aside(centre).powi(2)).sqrt()
        };
        let (surfels, twin) = (discs.surfels(), discs.0.iter().map(entry).fold(f64::INFINITY, f64::min));
        let hit = ZeroSet { field: &discs, surfels: &surfels }.first_crossing(line);
        let range = hit.map_or(f64::INFINITY, |foot| distance(foot.point, line.origin));
        prop_assert!(range == twin || (range - twin).abs() < 1e-4, "{range} against {twin}");
    }
}
