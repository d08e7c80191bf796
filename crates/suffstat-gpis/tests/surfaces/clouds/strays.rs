//! What is a stray, and what is only sparse or small.

use super::*;

#[test]
fn strays_are_dropped_but_a_far_floor_is_not() {
    let mut rng = Pcg64Mcg::seed_from_u64(6);
    let mut points = ball::<3>(4000, 6).points;
    points.extend((0..150).map(|_| from_fn(|_| rng.random_range(-2.0..2.0))));
    let found = Cloud::new(&points).contacts().unwrap();
    assert!(found.contacts().len() > 3980);
    assert!(found.contacts().iter().all(|c| (norm(c.point) - 1.0).abs() < 0.15));

    let floor = Shape::draw(4000, 0.004, 6, |_, rng| {
        let (range, angle) = (rng.random_range(0.0..3.0_f64).exp(), rng.random_range(0.0..TAU));
        ([range * angle.cos(), range * angle.sin(), -1.0], [0.0, 0.0, 1.0])
    });
    let found =
        Cloud::new(&floor.points).origins(&vec![[0.0; 3]; floor.points.len()]).contacts().unwrap();
    assert_eq!((found.contacts().len(), floor.accuracy(&found)), (4000, 1.0));
}

#[test]
fn far_points_and_fill_values_are_dropped_with_or_without_normals() {
    let column: Vec<_> = (0..8).map(|i| [0.1 * f64::from(i), 0.3, -9999.0]).collect();
    let apart = vec![[900.0, 0.0, 0.0], [0.0, -700.0, 50.0], [1e30; 3]];
    for count in [20, 300, 6000] {
        for far in [vec![[30.0; 3]], vec![[-9999.0; 3]; 50], column.clone(), apart.clone()] {
            let shape =
                ball::<3>(count, 7).and(Shape { normals: vec![[1.0; 3]; far.len()], points: far });
            for found in [shape.bare(), shape.with_normals(&shape.normals)] {
                assert!(
                    found.indices().iter().copied().eq(0..count),
                    "{count}: {:?}",
                    found.notes()
                );
                assert!(found.notes().iter().any(|n| matches!(n, CloudNote::StraysDropped { .. })));
            }
        }
    }
}

#[test]
fn scatter_with_normals_is_dropped_but_touches_behind_a_scan_are_not() {
    let scatter = Shape::draw(150, 0.0, 8, |_, rng| {
        (from_fn(|_| rng.random_range(-2.0..2.0)), from_fn(|_| rng.sample(StandardNormal)))
    });
    let shape = ball::<3>(6000, 8).and(scatter);
    let found = shape.with_normals(&shape.normals);
    assert!(found.indices()[5999] == 5999 && found.contacts().len() < 6040);
    for touches in [1, 5, 60] {
        let mut shape = ball::<3>(6000, 8);
        shape.points.iter_mut().chain(&mut shape.normals).for_each(|v| v[2] = v[2].abs());
        let shape = shape.and(ball(touches, 9));
        assert_eq!(shape.with_normals(&shape.normals).notes(), []);
    }
}

#[test]
fn a_pole_and_a_small_separate_object_are_no_strays() {
    let ground = Shape::draw(5000, 0.003, 9, |_, rng| {
        ([10.0, 10.0, 0.0].map(|half| half * rng.random_range(-1.0..1.0)), [0.0, 0.0, 1.0])
    });
    let pole = Shape::draw(1500, 0.003, 9, |_, rng| {
        let (sin, cos) = rng.random_range(0.0..TAU).sin_cos();
        ([0.04 * cos, 0.04 * sin, rng.random_range(0.0..5.0)], [cos, sin, 0.0])
    });
    for shape in [ground.and(pole), ball(3000, 9).and(ball(30, 10).placed(0.1, 8.0))] {
        assert_eq!(shape.with_normals(&shape.normals).notes(), []);
        let found = shape.bare();
        assert!(found.contacts().len() + 5 >= shape.points.len(), "{:?}", found.notes());
    }
}
