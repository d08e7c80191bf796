//! What becomes of given normals.

use super::*;

/// A hemisphere with both faces of its wall touched.
fn bowl(count: usize, thickness: f64, seed: u64) -> Shape<3> {
    Shape::draw(count, 0.004, seed, |index, rng| {
        let [x, y, z] = unit(from_fn(|_| rng.sample::<f64, _>(StandardNormal))).unwrap();
        let (out, side) = ([x, y, -z.abs()], if index % 2 == 0 { 1.0 } else { -1.0 });
        (out.map(|x| x * (1.0 + side * thickness / 2.0)), out.map(|x| x * side))
    })
}

fn shaken(shape: &Shape<3>, std: f64) -> Vec<[f64; 3]> {
    Shape::draw(shape.normals.len(), std, 1, |index, _| (shape.normals[index], [0.0; 3])).points
}

#[test]
fn mixed_signs_on_one_sheet_are_mended() {
    for shape in [torus(600, 2), plate(1500, 2), ball(6000, 2)] {
        let patterns: [&dyn Fn(usize) -> bool; 3] =
            [&|i| i % 20 == 0, &|i| i % 2 == 0, &|i| shape.points[i][0] > 0.0];
        for flipped in patterns {
            let found = shape.with_normals(&reversed(&shape, flipped));
            let count = (0..shape.points.len()).filter(|&i| flipped(i)).count();
            assert_eq!(found.notes(), [CloudNote::NormalsFlipped { count }]);
            assert_eq!(shape.accuracy(&found), 1.0);
        }
    }
}

#[test]
fn a_room_and_thin_walls_are_believed() {
    let room = ball::<3>(500, 3).placed(-1.0, 0.0);
    assert_eq!(room.with_normals(&room.normals).notes(), []);
    for (seed, count) in (0..).zip([100, 500, 2000, 8000]) {
        for thickness in [0.01, 0.02, 0.05] {
            let shape = bowl(count, thickness, seed);
            assert_eq!(
                shape.with_normals(&shaken(&shape, 0.05)).notes(),
                [],
                "{count} {thickness}"
            );
        }
    }
}

#[test]
fn mending_one_sheet_leaves_a_thin_wall_elsewhere_alone() {
    let shape = ball::<3>(2000, 5).placed(1.0, 4.0).and(bowl(1000, 0.04, 5));
    let found = shape.with_normals(&reversed(&shape, |index| index < 100));
    assert_eq!(found.notes(), [CloudNote::NormalsFlipped { count: 100 }]);
    assert_eq!(shape.accuracy(&found), 1.0);
}

#[test]
fn outward_turns_each_part_to_its_convex_side() {
    let shape = torus(600, 3).and(ball(300, 3).placed(1.0, 4.0));
    for count in [0, 600, 900] {
        let normals = reversed(&shape, |index| index < count);
        let cloud = Cloud::new(&shape.points).normals(&normals).orient(Orientation::Outward);
        let found = cloud.contacts().unwrap();
        assert_eq!(
            found.notes().first(),
            (count > 0).then_some(&CloudNote::NormalsFlipped { count })
        );
        assert_eq!(shape.accuracy(&found), 1.0);
    }
}

#[test]
fn normals_at_odds_with_the_positions_are_replaced() {
    for shape in [ball(300, 4), torus(1500, 4), ball(9000, 4)] {
        let each =
            |change: fn([f64; 3]) -> [f64; 3]| shape.normals.iter().copied().map(change).collect();
        let faults: [Vec<_>; 4] = [
            shaken(&shape, 100.0),
            each(|[x, y, _]| [-y, x, 0.0]),
            each(|[x, y, z]| [y, x, z]),
            each(|[x, y, z]| [x, 0.8 * y - 0.6 * z, 0.6 * y + 0.8 * z]),
        ];
        for normals in faults {
            let found = shape.with_normals(&normals);
            assert_eq!(found.notes()[0], CloudNote::NormalsRejected { count: normals.len() });
            assert!(found.contacts().iter().all(|c| c.normal_source == NormalSource::Estimated));
            assert!(shape.accuracy(&found) > 0.97);
        }
    }
}

#[test]
fn noisy_normals_of_a_sharp_object_are_left_alone() {
    for (seed, count) in (0..).zip([30, 60, 100, 300, 1000, 5000]) {
        let shape = plate(count, seed);
        assert_eq!(shape.with_normals(&shaken(&shape, 0.25)).notes(), [], "{count}");
    }
}
