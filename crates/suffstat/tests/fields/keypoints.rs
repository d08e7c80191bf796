//! Keypoints and edges of drawn scenes.

use proptest::prelude::*;
use rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal;
use rand_pcg::Pcg64;
use suffstat::mrf::{Keypoint, KeypointKind, Keypoints, Samples, Sketch};

/// `scene` takes a column and a row.
fn drawn(side: usize, noise: f64, scene: impl Fn(f64, f64) -> f64) -> Samples {
    let mut rng = Pcg64::seed_from_u64(0);
    let value = |i: usize| {
        scene((i % side) as f64, (i / side) as f64) + noise * rng.sample::<f64, _>(StandardNormal)
    };
    Samples::image(side, side, 1, (0..side * side).map(value)).unwrap()
}

/// From 0 to 1 as `distance` passes 0, over about so many pixels.
fn edge(distance: f64, blur: f64) -> f64 {
    0.5 + 0.5 * (distance / blur).tanh()
}

#[derive(Clone, Copy, Debug)]
struct Square {
    centre: [f64; 2],
    half: f64,
    turn: f64,
    blur: f64,
}

const PLAIN: Square = Square { centre: [35.0, 35.0], half: 16.0, turn: 0.45, blur: 0.5 };

impl Square {
    fn at(self, x: f64, y: f64) -> f64 {
        let ([x, y], (sin, cos)) = ([x - self.centre[0], y - self.centre[1]], self.turn.sin_cos());
        [cos * x + sin * y, cos * y - sin * x]
            .map(|along| edge(self.half - along.abs(), self.blur))
            .iter()
            .product()
    }

    /// The furthest that a corner lies from a keypoint of that kind.
    fn miss(self, found: &[Keypoint]) -> f64 {
        let of_corner = |corner: u8| {
            let (sin, cos) =
                (self.turn + (f64::from(corner) + 0.5) * std::f64::consts::FRAC_PI_2).sin_cos();
            let [x, y] = [cos, sin].map(|share| share * self.half * 2f64.sqrt());
            let corners = found.iter().filter(|one| one.kind == KeypointKind::Corner);
            corners
                .map(|one| (one.column - self.centre[0] - x).hypot(one.row - self.centre[1] - y))
                .fold(f64::INFINITY, f64::min)
        };
        (0..4).map(of_corner).fold(0.0, f64::max)
    }
}

fn keypoints(samples: &Samples, keep: Option<usize>) -> Keypoints {
    Keypoints::find(samples, keep, &Default::default()).unwrap()
}

proptest! {
    #![proptest_config(suffstat_testkit::config(24))]

    #[test]
    fn a_square_has_four_corners_to_half_a_pixel(x in 34.0..36.0, y in 34.0..36.0, turn in 0.0..1.6, exponent in -40..40) {
        let (square, unit) = (Square { centre: [x, y], turn, ..PLAIN }, 10f64.powi(exponent));
        let found = keypoints(&drawn(70, 0.02 * unit, |x, y| unit * (1e6 + square.at(x, y))), None);
        prop_assert!(found.found().len() == 4 && square.miss(found.found()) < 0.5, "{:?}", found);
    }
}

#[test]
fn a_blurred_square_is_seen_at_a_coarser_scale() {
    let square = Square { centre: [128.0; 2], half: 60.0, blur: 5.0, ..PLAIN };
    let found = keypoints(&drawn(256, 0.01, |x, y| square.at(x, y)), None);
    assert!(
        found.scale() >= 4 && found.found().len() == 4 && square.miss(found.found()) < 2.5,
        "{found:?}"
    );
}

#[test]
fn the_kind_counts_the_edges_that_meet() {
    let kinds = |scene: &dyn Fn(f64, f64) -> f64| -> Vec<_> {
        keypoints(&drawn(48, 0.01, |x, y| scene(x - 23.3, y - 24.4)), None)
            .found()
            .iter()
            .map(|one| one.kind)
            .collect()
    };
    assert_eq!(kinds(&|x, y| edge(y, 0.5) * (1.0 + edge(x, 0.5))), [KeypointKind::Junction]);
    assert_eq!(kinds(&|x, y| (x / 0.5).tanh() * (y / 0.5).tanh()), [KeypointKind::Junction]);
    assert_eq!(kinds(&|x, y| (-(x * x + y * y) / 4.0).exp()), [KeypointKind::Spot]);
    assert_eq!(kinds(&|x, y| f64::from(0.31 * x + y > 0.0)), []);
    assert_eq!(kinds(&|x, y| f64::from((0.31 * x + y).abs() < 1.5)), []);
}

#[test]
fn noise_has_no_keypoints_unless_some_are_asked_for() {
    let noise = drawn(200, 1.0, |_, _| 0.0);
    assert_eq!(keypoints(&noise, None).found(), []);
    let asked = keypoints(&noise, Some(150));
    assert!(asked.found().len() == 150 && asked.found().is_sorted_by(|a, b| a.nats >= b.nats));
    assert_eq!(keypoints(&drawn(2, 1.0, |_, _| 0.0), Some(usize::MAX)).found(), []);
}

#[test]
fn a_hole_and_a_hot_pixel_neither_make_nor_hide_features() {
    let scene = |x: f64, y: f64| match [x, y] {
        [0.0, 0.0] | [70.0, 70.0] => 65_535.0,
        _ if (x - 85.0).abs().max((y - 35.0).abs()) < 8.0 => f64::NAN,
        _ => PLAIN.at(x, y),
    };
    let samples = drawn(110, 0.05, scene);
    let found = keypoints(&samples, None);
    assert!(
        found.found().len() == 4 && PLAIN.miss(found.found()) < 0.6 && found.defect_count() == 2,
        "{found:?}"
    );
    let edges = Sketch::new(&samples, &Default::default()).unwrap().edges();
    let strong = edges.iter().filter(|&&slope| slope > 0.1).count();
    assert!((110..180).contains(&strong), "{strong} pixels for a rim of 128");
}

#[test]
fn a_crossing_whose_dark_squares_swell_is_one_junction_despite_pinholes() {
    let scene = |x: f64, y: f64| match [x - 23.3, y - 24.4] {
        _ if (x + 5.0 * y) % 23.0 == 0.0 => f64::NAN,
        [x, y] => {
            edge(x - 0.6, 0.7) * edge(y - 0.6, 0.7) + edge(-x - 0.6, 0.7) * edge(-y - 0.6, 0.7)
        }
    };
    let found = keypoints(&drawn(48, 0.01, scene), Some(2));
    let [first, second] = found.found() else { panic!("{found:?}") };
    assert!(
        first.kind == KeypointKind::Junction && (first.column - 23.3).hypot(first.row - 24.4) < 0.4,
        "{found:?}"
    );
    assert!(second.nats < first.nats - 2.0, "{found:?}");
}
