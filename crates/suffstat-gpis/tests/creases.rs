//! Sharp edges and corners, from simulated touches.

use rand::{RngExt, SeedableRng};
use rand_distr::{StandardNormal, UnitSphere};
use rand_pcg::Pcg64;
use suffstat_gpis::{Contact, Form, Surface};

const HALF_SIDES: [f64; 3] = [0.5, 0.35, 0.25];
const ELL: [[f64; 2]; 6] = [[0.0, 0.0], [1.0, 0.0], [1.0, 0.4], [0.4, 0.4], [0.4, 1.0], [0.0, 1.0]];

/// An exact contact on a random face of the box.
fn on_box(rng: &mut Pcg64) -> Contact<3> {
    let (axis, side) = (rng.random_range(0..3), if rng.random() { 1.0 } else { -1.0 });
    let (mut point, mut normal) = (HALF_SIDES.map(|half| rng.random_range(-half..half)), [0.0; 3]);
    (point[axis], normal[axis]) = (side * HALF_SIDES[axis], side);
    Contact::new(point, normal)
}

fn on_ell(rng: &mut Pcg64) -> Contact<2> {
    let (side, along): (usize, f64) = (rng.random_range(0..6), rng.random());
    let ([x, y], [next_x, next_y]) = (ELL[side], ELL[(side + 1) % 6]);
    let (dx, dy) = (next_x - x, next_y - y);
    Contact::new([x + along * dx, y + along * dy], [dy, -dx].map(|x| x / dx.hypot(dy)))
}

fn on_ball(rng: &mut Pcg64) -> Contact<3> {
    let normal: [f64; 3] = rng.sample(UnitSphere);
    Contact::new(normal.map(|x| 0.5 * x), normal)
}

fn touches<const D: usize>(shape: fn(&mut Pcg64) -> Contact<D>, count: usize) -> Vec<Contact<D>> {
    let mut rng = Pcg64::seed_from_u64(1);
    let touch = |_| {
        let exact = shape(&mut rng);
        let mut noisy =
            |x: [f64; D], std: f64| x.map(|x| x + std * rng.sample::<f64, _>(StandardNormal));
        Contact::new(noisy(exact.point, 0.002), noisy(exact.normal.unwrap(), 0.05))
    };
    (0..count).map(touch).collect()
}

fn skin<const D: usize>(shape: fn(&mut Pcg64) -> Contact<D>) -> Vec<[f64; D]> {
    let mut rng = Pcg64::seed_from_u64(2);
    (0..600).map(|_| shape(&mut rng).point).collect()
}

fn mean_error<const D: usize>(surface: &Surface<D>, truth: &[[f64; D]]) -> f64 {
    truth.iter().map(|&point| surface.mean(point).unwrap().abs()).sum::<f64>() / truth.len() as f64
}

fn coverage<const D: usize>(surface: &Surface<D>, truth: &[[f64; D]]) -> f64 {
    let readings = surface.query_all(truth).unwrap();
    readings.iter().filter(|at| at.mean.abs() < 1.96 * at.std).count() as f64 / truth.len() as f64
}

fn assert_beats_smooth<const D: usize>(
    shape: fn(&mut Pcg64) -> Contact<D>,
    count: usize,
) -> Surface<D> {
    let (contacts, truth) = (touches(shape, count), skin(shape));
    let surface = Surface::fit(&contacts).unwrap();
    assert!(matches!(surface.form(), Form::Creased { sheets: 6, .. }), "{:?}", surface.form());
    let smooth = Surface::builder().contacts(&contacts).smooth().fit().unwrap();
    let ratio = mean_error(&surface, &truth) / mean_error(&smooth, &truth);
    assert!(ratio < 0.6, "{ratio}");
    assert!(coverage(&surface, &truth) > 0.88, "{}", coverage(&surface, &truth));
    surface
}

#[test]
fn a_box_has_six_faces_and_its_corners() {
    let surface = assert_beats_smooth(on_box, 200);
    assert!(surface.mean(HALF_SIDES).unwrap().abs() < 0.01);
    assert!(surface.mesh(Some(32)).unwrap().is_closed());
}

#[test]
fn an_outline_keeps_its_convex_and_concave_corners() {
    let surface = assert_beats_smooth(on_ell, 90);
    for corner in ELL {
        assert!(surface.mean(corner).unwrap().abs() < 0.006, "{corner:?}");
    }
    let contours = surface.contours(None).unwrap();
    assert!(contours.len() == 1 && contours[0].is_closed());
}

#[test]
fn a_ball_stays_smooth() {
    assert_eq!(Surface::fit(&touches(on_ball, 150)).unwrap().form(), Form::Smooth);
}

#[test]
fn the_field_is_continuous_and_the_gradient_is_its_own() {
    let surface = Surface::fit(&touches(on_ell, 90)).unwrap();
    let step = 1e-4;
    let line: Vec<_> = (0..20_000).map(|i| [-0.5 + step * f64::from(i), 0.43]).collect();
    for pair in surface.query_all(&line).unwrap().windows(2) {
        let slope = (pair[1].mean - pair[0].mean) / step;
        let [a, b] = [pair[0].gradient[0], pair[1].gradient[0]];
        assert!((a.min(b) - 0.02..a.max(b) + 0.02).contains(&slope), "{slope} against {a} and {b}");
    }
}

#[test]
fn creases_survive_storing_and_dropping_contacts() {
    let (contacts, truth) = (touches(on_box, 200), skin(on_box));
    let surface = Surface::fit(&contacts).unwrap();
    // No contact of the top is kept.
    let is_kept = |&index: &usize| index % 3 == 0 && contacts[index].normal.unwrap()[2] < 0.5;
    let kept = surface.keeping(&(0..200).filter(is_kept).collect::<Vec<_>>()).unwrap();
    assert_eq!(kept.form(), surface.form());
    assert!(mean_error(&kept, &truth) < 0.003, "{}", mean_error(&kept, &truth));
    for surface in [surface, kept] {
        let loaded: Surface<3> =
            serde_json::from_str(&serde_json::to_string(&surface).unwrap()).unwrap();
        let readings = [&surface, &loaded].map(|surface| surface.query_all(&truth).unwrap());
        for (before, after) in readings[0].iter().zip(&readings[1]) {
            assert!(
                (before.mean - after.mean).abs() < 1e-9 && (before.std - after.std).abs() < 1e-9
            );
        }
    }
}
