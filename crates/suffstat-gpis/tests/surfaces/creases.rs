//! Sharp edges and corners, from simulated touches.

use suffstat_gpis::{Form, Surface};

use crate::solids::{HALF_SIDES, NOISE, Solid};

fn assert_beats_smooth<const D: usize>(solid: Solid, count: usize) -> Surface<D> {
    let contacts = solid.touches(count);
    let surface = Surface::fit(&contacts).unwrap();
    assert!(matches!(surface.form(), Form::Creased { sheets: 6, .. }), "{:?}", surface.form());
    let smooth = Surface::builder().contacts(&contacts).smooth().fit().unwrap();
    let [[error, coverage], [twin, _]] =
        [&surface, &smooth].map(|one| solid.error_and_coverage(one));
    assert!(error < 0.6 * twin && coverage > 0.88, "{error} against {twin}; {coverage}");
    surface
}

#[test]
fn a_box_has_six_faces_and_its_corners() {
    let surface = assert_beats_smooth(Solid::Box, 200);
    assert!(surface.mean(HALF_SIDES).unwrap().abs() < 0.01);
    assert!(surface.mesh(Some(32)).unwrap().is_closed());
}

#[test]
fn an_outline_keeps_its_convex_and_concave_corners() {
    let surface = assert_beats_smooth(Solid::Ell, 90);
    for corner in [[0.0, 0.0], [1.0, 0.0], [1.0, 0.4], [0.4, 0.4], [0.4, 1.0], [0.0, 1.0]] {
        assert!(surface.mean(corner).unwrap().abs() < 0.006, "{corner:?}");
    }
    let contours = surface.contours(None).unwrap();
    assert!(contours.len() == 1 && contours[0].is_closed());
}

#[test]
fn balls_stay_smooth() {
    assert_eq!(Surface::fit(&Solid::Balls.touches::<3>(150)).unwrap().form(), Form::Smooth);
}

#[test]
fn the_field_is_continuous_and_the_gradient_is_its_own() {
    let surface = Surface::fit(&Solid::Ell.touches(90)).unwrap();
    let step = 1e-4;
    let line: Vec<_> = (0..20_000).map(|i| [-0.5 + step * f64::from(i), 0.43]).collect();
    for pair in surface.query_all(&line).unwrap().windows(2) {
        let slope = (pair[1].mean - pair[0].mean) / step;
        let [a, b] = [pair[0].gradient[0], pair[1].gradient[0]];
        assert!((a.min(b) - 0.02..a.max(b) + 0.02).contains(&slope), "{slope} against {a} and {b}");
    }
}

#[test]
fn creases_survive_dropping_contacts() {
    let contacts = Solid::Box.touches::<3>(200);
    let surface = Surface::fit(&contacts).unwrap();
    // No contact of the top is kept.
    let is_kept = |&index: &usize| index % 3 == 0 && contacts[index].normal.unwrap()[2] < 0.5;
    let kept = surface.keeping(&(0..200).filter(is_kept).collect::<Vec<_>>()).unwrap();
    assert_eq!(kept.form(), surface.form());
    let [error, _] = Solid::Box.error_and_coverage(&kept);
    assert!(error < 0.003, "{error}");
}

#[test]
fn faces_of_thousands_of_contacts_average_their_noise_and_are_saved_and_thinned() {
    let surface = Surface::fit(&Solid::Box.touches::<3>(9000)).unwrap();
    assert!(matches!(surface.form(), Form::Creased { .. }), "{:?}", surface.form());
    let [error, coverage] = Solid::Box.error_and_coverage(&surface);
    assert!(error < 0.1 * NOISE && coverage > 0.88, "{error}; {coverage}");

    let loaded: Surface<3> =
        serde_json::from_str(&serde_json::to_string(&surface).unwrap()).unwrap();
    let [before, after] = [&surface, &loaded].map(|one| one.query_all(&[HALF_SIDES]).unwrap()[0]);
    assert!((before.mean - after.mean).abs() < 1e-9 && (before.std - after.std).abs() < 1e-9);

    assert_eq!(surface.search().unwrap().sample_count(), 9000);
    let kept = surface.keeping(&(0..9000).step_by(2).collect::<Vec<_>>()).unwrap();
    assert_eq!(kept.form(), surface.form());
    assert!(Solid::Box.error_and_coverage(&kept)[0] < 2.0 * error);
}

#[test]
fn the_sides_of_a_thin_fin_stop_at_its_narrow_edge() {
    let surface = Surface::fit(&Solid::Flanged.touches::<3>(3000)).unwrap();
    assert!(matches!(surface.form(), Form::Creased { .. }), "{:?}", surface.form());
    let mesh = surface.mesh(Some(96)).unwrap();
    let farthest =
        mesh.vertices().iter().map(|&vertex| Solid::Flanged.distance(vertex)).fold(0.0, f64::max);
    assert!(farthest < 0.08, "{farthest}");
}
