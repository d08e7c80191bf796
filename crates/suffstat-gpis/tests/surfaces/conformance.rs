//! What every kind of field must do. A new kind gets a line in the table at the end.

use std::array::from_fn;

use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;
use suffstat_gpis::{
    Capsule, Contact, Form, LiveMap, Surface, TraceOptions,
    geometry::vector::{add_scaled, distance, dot, norm, sub, unit},
    info::Model,
};

use crate::solids::{NOISE, Solid};

/// A surface, and the solid that was touched.
struct Case<const D: usize> {
    solid: Solid,
    surface: Surface<D>,
}

fn exact<const D: usize>(count: usize) -> Case<D> {
    let surface = Surface::builder().contacts(&Solid::Balls.touches(count)).smooth().fit().unwrap();
    assert!(surface.is_exact());
    Case { solid: Solid::Balls, surface }
}

fn without_normals<const D: usize>(count: usize) -> Case<D> {
    let mut contacts: Vec<Contact<D>> = Solid::Balls.touches(count);
    contacts.iter_mut().for_each(|contact| contact.normal = None);
    Case { solid: Solid::Balls, surface: Surface::fit(&contacts).unwrap() }
}

fn patches<const D: usize>(count: usize) -> Case<D> {
    let surface = Surface::builder().contacts(&Solid::Balls.touches(count)).smooth().fit().unwrap();
    assert!(!surface.is_exact());
    Case { solid: Solid::Balls, surface }
}

fn wall<const D: usize>(count: usize) -> Case<D> {
    let surface = Surface::fit(&Solid::Bowl.touches(count)).unwrap();
    assert!(matches!(surface.form(), Form::Wall { .. }), "{surface:?}");
    Case { solid: Solid::Bowl, surface }
}

fn creases<const D: usize>(count: usize) -> Case<D> {
    let surface = Surface::fit(&Solid::Box.touches(count)).unwrap();
    assert!(matches!(surface.form(), Form::Creased { .. }), "{surface:?}");
    Case { solid: Solid::Box, surface }
}

fn atlas<const D: usize>(count: usize) -> Case<D> {
    let mut map = LiveMap::with_noise(NOISE).build().unwrap();
    Solid::Balls
        .touches(count)
        .chunks(10)
        .for_each(|batch| _ = map.insert_all(batch, &[]).unwrap());
    Case { solid: Solid::Balls, surface: map.surface().clone() }
}

/// Of the places at which a check was made, at least this share must pass.
#[track_caller]
fn assert_share(least: f64, what: &str, passes: impl IntoIterator<Item = bool>) {
    let passes: Vec<_> = passes.into_iter().collect();
    let share = passes.iter().filter(|&&passes| passes).count() as f64 / passes.len() as f64;
    assert!(share >= least, "{what}: {share} of {}", passes.len());
}

impl<const D: usize> Case<D> {
    /// Places up to 0.3 from the solid, on either side.
    fn places(&self, count: usize) -> Vec<[f64; D]> {
        let mut rng = Pcg64::seed_from_u64(3);
        let place =
            |on: Contact<D>| add_scaled(on.point, rng.random_range(-0.3..0.3), on.normal.unwrap());
        self.solid.truth(count, 4).into_iter().map(place).collect()
    }

    fn mean(&self, point: [f64; D]) -> f64 {
        self.surface.mean(point).unwrap()
    }

    /// `vertices` are those of a fine mesh, whose cells have the side `cell`.
    fn conforms(&self, vertices: &[[f64; D]], cell: f64) {
        self.gradients_are_derivatives_and_batches_are_single_queries();
        self.the_band_covers_and_is_narrow();
        self.distances_are_those_of_a_full_search(
            &[vertices, &self.surface.obstacles()].concat(),
            cell,
        );
        self.casts_end_where_fine_steps_change_sign();
        self.nothing_that_touches_is_clear();
        self.suggestions_can_be_followed();
        self.it_is_stored_whole(&self.surface);
        let halved: Vec<_> = (0..self.surface.sample_count()).step_by(2).collect();
        let kept = self.surface.keeping(&halved).unwrap();
        assert_eq!((kept.form(), kept.sample_count()), (self.surface.form(), halved.len()));
        self.it_is_stored_whole(&kept);
    }

    fn gradients_are_derivatives_and_batches_are_single_queries(&self) {
        let places = self.places(100);
        let readings = self.surface.query_all(&places).unwrap();
        let is_derivative = places.iter().zip(readings).map(|(&place, reading)| {
            let single = self.surface.query(place).unwrap();
            assert!(
                (single.std / reading.std - 1.0).abs() < 1e-6
                    && single.gradient == reading.gradient
            );
            assert!((self.mean(place) - reading.mean).abs() < 1e-9);
            let at =
                |axis, step| self.mean(add_scaled(place, step, from_fn(|i| f64::from(i == axis))));
            let slopes = from_fn(|axis| (at(axis, 1e-6) - at(axis, -1e-6)) / 2e-6);
            distance(slopes, reading.gradient) < 1e-3
        });
        // Beyond a wall's rim, which follows a hull of contacts, the gradient is only roughly the field's.
        let is_wall = matches!(self.surface.form(), Form::Wall { .. });
        assert_share(if is_wall { 0.95 } else { 1.0 }, "gradients", is_derivative);
    }

    fn the_band_covers_and_is_narrow(&self) {
        let truth: Vec<_> = self.solid.truth(500, 5).iter().map(|on| on.point).collect();
        let readings = self.surface.query_all(&truth).unwrap();
        assert_share(
            0.9,
            "the field's band",
            readings.iter().map(|at| at.mean.abs() < 1.96 * at.std),
        );
        assert_share(0.75, "its width", readings.iter().map(|at| at.std < 3.0 * NOISE));
        let places = self.places(300);
        let found = places.iter().zip(self.surface.distance_all(&places).unwrap());
        let is_covered = |(&place, found): (&[f64; D], Option<_>)| {
            let suffstat_gpis::Distance { signed, std, .. } = found.unwrap();
            (signed - self.solid.distance(place)).abs() < 1.96 * std
        };
        assert_share(0.88, "the distance's band", found.map(is_covered));
    }

    fn distances_are_those_of_a_full_search(&self, vertices: &[[f64; D]], cell: f64) {
        let places = self.places(200);
        let signed = self.surface.signed_distances(&places).unwrap();
        for (index, found) in self.surface.distance_all(&places).unwrap().into_iter().enumerate() {
            let (place, found) = (places[index], found.unwrap());
            let twin = vertices
                .iter()
                .map(|&vertex| distance(vertex, place))
                .fold(f64::INFINITY, f64::min);
            // Deep inside, where many parts are about as near, the search may end on another ripple than
            // the nearest. The mesh has a vertex within a cell of any point.
            assert!(
                found.signed.abs() < twin + NOISE + found.std,
                "{found:?} against {twin} at {place:?}"
            );
            assert!(
                twin < found.signed.hypot(cell) + NOISE,
                "{found:?} against {twin} at {place:?}"
            );
            assert!(found.signed == signed[index] && (norm(found.gradient) - 1.0).abs() < 1e-9);
            assert!(twin < NOISE || (found.signed < 0.0) == (self.mean(place) < 0.0));
        }
    }

    fn casts_end_where_fine_steps_change_sign(&self) {
        let (origins, targets) = (self.places(60), self.solid.truth::<D>(60, 6));
        let agrees = origins.iter().zip(targets).map(|(&origin, target)| {
            let way = unit(sub(target.point, origin)).unwrap();
            let is_inside = |range| self.mean(add_scaled(origin, range, way)) < 0.0;
            let (start, mut ranges) =
                (is_inside(0.0), (1..1300).map(|step| 0.002 * f64::from(step)));
            let twin = ranges.find(|&range| is_inside(range) != start);
            let hit = self.surface.cast(origin, way).unwrap();
            hit.is_some() == twin.is_some()
                && hit.zip(twin).is_none_or(|(hit, twin)| (hit.range - twin + 0.001).abs() < 0.0015)
        });
        assert_share(1.0, "casts", agrees);
    }

    fn nothing_that_touches_is_clear(&self) {
        let touches = self.solid.touches::<D>(40);
        let are_clear = |body: &dyn Fn([f64; D], [f64; D]) -> Capsule<D>| {
            let bodies: Vec<_> =
                touches.iter().map(|one| body(one.origin.unwrap(), one.point)).collect();
            self.surface.clear_all(&bodies, 0.01).unwrap()
        };
        let along = |origin, end, share| add_scaled(origin, share, sub(end, origin));
        assert!(
            !are_clear(&|origin, end| Capsule::segment(origin, along(origin, end, 1.5), 0.0))
                .contains(&true)
        );
        assert!(!are_clear(&|origin, _| Capsule::sphere(origin, 0.16)).contains(&true));
        let probed =
            are_clear(&|origin, end| Capsule::segment(origin, along(origin, end, 0.5), 0.0));
        assert_share(0.9, "ways that a probe took", probed);
    }

    fn suggestions_can_be_followed(&self) {
        let touches = self.surface.suggest(5).unwrap();
        assert!(touches.len() == 5 && touches.is_sorted_by(|a, b| a.information >= b.information));
        for touch in touches {
            assert!(self.mean(touch.point).abs() < 0.1 * NOISE, "{touch:?}");
            assert!(dot(unit(sub(touch.point, touch.start)).unwrap(), touch.approach) > 1.0 - 1e-9);
            let hit = self.surface.cast(touch.start, touch.approach).unwrap();
            assert!(
                hit.is_some_and(|hit| distance(hit.point, touch.point) < 5.0 * NOISE),
                "{touch:?} {hit:?}"
            );
        }
    }

    fn it_is_stored_whole(&self, surface: &Surface<D>) {
        let (text, places) = (serde_json::to_string(surface).unwrap(), self.places(30));
        let loaded: Surface<D> = serde_json::from_str(&text).unwrap();
        assert!(serde_json::to_string(&loaded).unwrap() == text);
        let answers = |one: &Surface<D>| {
            (one.query_all(&places).unwrap(), one.distance_all(&places).unwrap(), one.seen(&places))
        };
        assert_eq!(answers(&loaded), answers(surface));
    }
}

fn check_curve(case: Case<2>) {
    let contours = case.surface.contours(TraceOptions::from(Some(1000)).whole()).unwrap();
    assert!(!contours.is_empty() && contours.iter().all(|contour| contour.is_closed()));
    let vertices: Vec<_> = contours.iter().flat_map(|contour| contour.points()).copied().collect();
    case.conforms(&vertices, 0.003);
}

fn check_surface(case: Case<3>) {
    let mesh = case.surface.mesh(Some(100)).unwrap();
    assert!(mesh.is_closed());
    case.conforms(mesh.vertices(), 0.025);
}

macro_rules! conformance {
    ($($field:ident: $in_plane:expr, $in_space:expr;)*) => {$(
        mod $field {
            #[test]
            fn in_the_plane() {
                super::check_curve(super::$field($in_plane));
            }

            #[test]
            fn in_space() {
                super::check_surface(super::$field($in_space));
            }
        }
    )*};
}

// Each field, with its numbers of contacts in 2-D and in 3-D.
conformance! {
    exact: 60, 200;
    without_normals: 80, 300;
    patches: 1500, 1200;
    wall: 120, 250;
    creases: 90, 250;
    atlas: 150, 600;
}

#[test]
fn stating_the_estimated_parameters_changes_nothing() {
    let mut contacts: Vec<Contact<3>> = Solid::Balls.touches(150);
    contacts.retain(|contact| contact.point[2] > 0.0);
    let builder = Surface::builder().contacts(&contacts).smooth();
    let estimated = builder.fit().unwrap();
    let p = estimated.parameters();
    let with_noise = builder.noise_std(p.noise_std);
    let with_all = with_noise.clone().length_scale(p.length_scale).signal_std(p.signal_std);
    let with_all = with_all.normal_noise_std(p.normal_noise_std).prior_mean(p.prior_mean);
    let places = Case { solid: Solid::Balls, surface: estimated.clone() }.places(100);
    let twins = estimated.query_all(&places).unwrap();
    assert_eq!(with_all.fit().unwrap().query_all(&places).unwrap(), twins);
    // The others are estimated again, and come back to within the optimiser's tolerance.
    let readings = with_noise.fit().unwrap().query_all(&places).unwrap();
    assert!(
        readings.iter().zip(twins).all(|(ours, twin)| (ours.std / twin.std - 1.0).abs() < 0.02)
    );
}
