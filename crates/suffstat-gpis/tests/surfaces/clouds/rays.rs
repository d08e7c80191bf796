//! Points that know where they were seen from.

use super::*;

fn origins_of(shape: &Shape<3>) -> Vec<[f64; 3]> {
    shape.points.iter().zip(&shape.normals).map(|(&p, &n)| add_scaled(p, 0.5, n)).collect()
}

#[test]
fn estimated_normals_face_their_origins_before_the_tip_is_taken_off() {
    let room = ball::<3>(1000, 1).placed(-1.0, 0.0);
    let found = Cloud::new(&room.points).origins(&origins_of(&room)).probe_radius(0.1).contacts();
    let found = found.unwrap();
    assert_eq!((found.contacts().len(), room.accuracy(&found)), (1000, 1.0));
    assert!(found.contacts().iter().all(|contact| (norm(contact.point) - 1.1).abs() < 0.03));
}

#[test]
fn rays_overrule_only_the_normals_that_they_clearly_contradict() {
    let shape = torus(300, 2);
    let (mut origins, normals) = (origins_of(&shape), reversed(&shape, |index| index % 30 == 0));
    let [x, y, _] = shape.normals[1];
    let grazing = add_scaled(unit([-y, x, 0.0]).unwrap(), -0.1, shape.normals[1]);
    origins[1] = add_scaled(shape.points[1], 1.0, grazing);
    let found = Cloud::new(&shape.points).normals(&normals).origins(&origins).contacts().unwrap();
    assert_eq!(found.notes(), [CloudNote::NormalsFlippedByRays { count: 10 }]);
    assert_eq!(shape.accuracy(&found), 1.0);
}

#[test]
fn points_that_span_no_plane_face_their_rays() {
    let wire: Vec<_> = (0..300).map(|i| [0.0, 0.0, f64::from(i)]).collect();
    let origins: Vec<_> = wire.iter().map(|&[_, _, z]| [2.0, 0.0, z]).collect();
    let found = Cloud::new(&wire).origins(&origins).contacts().unwrap();
    assert_eq!(found.notes(), [CloudNote::NormalsEstimated { count: 300 }]);
    assert!(found.contacts().iter().all(|contact| contact.normal == Some([1.0, 0.0, 0.0])));
}

#[test]
fn a_silhouette_faces_out() {
    let mut shape = ball::<3>(6000, 3);
    shape.points.iter_mut().chain(&mut shape.normals).for_each(|v| v[2] = v[2].abs());
    let found = Cloud::new(&shape.points).origins(&vec![[0.0, 0.0, 1e3]; 6000]).contacts().unwrap();
    for (contact, &truth) in found.contacts().iter().zip(&shape.normals) {
        assert!(contact.normal.is_some_and(|n| n[2] > 0.0 && dot(n, truth) > -0.2));
    }
    assert!(shape.accuracy(&found) > 0.98);
}

#[test]
fn lone_returns_from_far_walls_stay_but_a_fill_value_goes() {
    let mut points = ball::<2>(3000, 4).points;
    points.extend([[6.0, 0.0], [6.0, 1.5], [6.0, 3.0], [0.0, 3.0], [-9999.0; 2]]);
    let found = Cloud::new(&points).origins(&vec![[0.0; 2]; 3005]).contacts().unwrap();
    assert!(found.indices().iter().copied().eq(0..3004));
}
