//! Clouds that are dense along lines and sparse across them.

use super::*;

/// Sixteen rings in a box-shaped room, with noise along the beams.
fn rings(scale: f64) -> Shape<3> {
    Shape::draw(16 * 1800, 0.0, 1, |index, rng| {
        let (up, out) = (2.0 * (index % 16) as f64 - 15.0).to_radians().sin_cos();
        let (sin, cos) = (TAU * (index / 16) as f64 / 1800.0).sin_cos();
        let beam = [out * cos, out * sin, up];
        let walls = [8.0, 6.0, if up < 0.0 { 1.0 } else { 3.0 }];
        let ranges: [f64; 3] = from_fn(|axis| scale * walls[axis] / beam[axis].abs());
        let range = ranges.into_iter().fold(f64::MAX, f64::min);
        let measured = range + 0.01 * rng.sample::<f64, _>(StandardNormal);
        let normal = from_fn(|axis| -beam[axis].signum() * f64::from(ranges[axis] == range));
        (beam.map(|x| x * measured), normal)
    })
}

/// Fifteen level contours of a ball, or of a square column.
fn slices(is_round: bool, noise_std: f64) -> Shape<3> {
    Shape::draw(15 * 400, noise_std, 2, |index, _| {
        let z = (index / 400) as f64 / 8.0 - 0.875;
        let (sin, cos) = (TAU * (index % 400) as f64 / 400.0).sin_cos();
        if is_round {
            let point = [cos * (1.0 - z * z).sqrt(), sin * (1.0 - z * z).sqrt(), z];
            return (point, point);
        }
        let [x, y] = [cos, sin].map(|x| x / cos.abs().max(sin.abs()));
        ([x, y, z], [x.trunc(), y.trunc(), 0.0])
    })
}

#[test]
fn the_rings_of_a_lidar_give_walls_and_a_floor() {
    for scale in [1.0, 0.25] {
        let shape = rings(scale);
        let origins = vec![[0.0; 3]; shape.points.len()];
        let found = Cloud::new(&shape.points).origins(&origins).contacts().unwrap();
        assert_eq!(found.contacts().len(), shape.points.len());
        assert!(shape.accuracy(&found) > 0.8, "{scale}: {}", shape.accuracy(&found));
        assert_eq!(shape.with_normals(&shape.normals).notes(), []);
    }
}

#[test]
fn slices_give_the_surface_through_them() {
    for (is_round, least) in [(true, 0.98), (false, 0.85)] {
        for noise_std in [0.0, 0.003, 0.01] {
            let shape = slices(is_round, noise_std);
            let found = shape.bare();
            assert_eq!(found.notes(), [CloudNote::NormalsEstimated { count: 6000 }]);
            assert!(shape.accuracy(&found) > least, "{noise_std}: {}", shape.accuracy(&found));
            assert_eq!(shape.with_normals(&shape.normals).notes(), []);
        }
    }
}
