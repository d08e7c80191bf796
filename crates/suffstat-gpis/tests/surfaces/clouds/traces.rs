//! Dense 2-D traces, and the clouds that are none.

use super::*;

#[test]
fn a_trace_is_binned_and_loses_its_slips() {
    for (seed, laps) in (0..).zip([0.85, 1.0, 2.3]) {
        let shape = trace(laps, seed);
        let found = Cloud::new(&shape.points).contacts().unwrap();
        assert!((250..=400).contains(&found.contacts().len()), "{:?}", found.notes());
        assert!(shape.accuracy(&found) > 0.97, "{}", shape.accuracy(&found));
        for &Contact { point, .. } in found.contacts() {
            assert!((norm(point) - flower_radius(point[1].atan2(point[0]))).abs() < 0.06);
        }
    }
}

#[test]
fn only_one_stroke_in_the_order_of_time_is_binned() {
    let is_binned = |cloud: Cloud<2>| {
        let found = cloud.contacts().unwrap();
        found.notes().iter().any(|note| matches!(note, CloudNote::TraceBinned { .. }))
    };
    let stroke = trace(1.0, 3).points;
    assert!(is_binned(Cloud::new(&stroke)));
    assert!(!is_binned(Cloud::new(&stroke).origins(&vec![[9.0; 2]; 6000])));
    let shuffled: Vec<_> = (0..6000).map(|i| stroke[i * 2311 % 6000]).collect();
    assert!(!is_binned(Cloud::new(&shuffled)));
    // Twenty scans of a room, each all the way round or half of it.
    for sweep in [TAU, PI] {
        let map = Shape::draw(20 * 360, 0.01, 3, |index, _| {
            let (sin, cos) = (sweep * (index % 360) as f64 / 360.0).sin_cos();
            let from = 0.1 * (index / 360) as f64;
            let range = ((4.0 - from * cos.signum()) / cos.abs()).min(3.0 / sin.abs());
            ([from + range * cos, range * sin], [0.0; 2])
        });
        assert!(!is_binned(Cloud::new(&map.points)));
    }
}

#[test]
fn a_clean_outline_and_a_small_noisy_one_both_survive() {
    let square = Shape::draw(4000, 0.0, 9, |index, _| {
        let t = (index % 1000) as f64 / 500.0 - 1.0;
        let turned = |[x, y]: [f64; 2]| [[x, y], [-y, x], [-x, -y], [y, -x]][index / 1000];
        (turned([1.0, t]), turned([1.0, 0.0]))
    });
    let ring = Shape::draw(2000, 0.004, 9, |index, _| {
        let (sin, cos) = (TAU * index as f64 / 2000.0).sin_cos();
        ([cos, sin], [cos, sin])
    });
    let shape = square.and(ring.placed(0.5, 2.0));
    let found = shape.bare();
    assert!(matches!(found.notes()[0], CloudNote::TraceBinned { .. }), "{:?}", found.notes());
    assert!(found.contacts().len() > 330 && shape.accuracy(&found) > 0.97);
}
