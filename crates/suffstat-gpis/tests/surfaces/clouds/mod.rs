//! Simulated shapes, whose true normals are known.

mod given;
mod rays;
mod sampling;
mod strays;
mod traces;

use std::array::from_fn;
use std::f64::consts::{PI, TAU};

use rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal;
use rand_pcg::Pcg64Mcg;

use suffstat_gpis::{
    Cloud, CloudContacts, CloudNote, Contact, Error, NormalSource, Orientation,
    geometry::vector::{add_scaled, dot, norm, sub, unit},
};

#[derive(Clone)]
struct Shape<const D: usize> {
    points: Vec<[f64; D]>,
    normals: Vec<[f64; D]>,
}

impl<const D: usize> Shape<D> {
    fn draw(
        count: usize,
        noise_std: f64,
        seed: u64,
        mut touch: impl FnMut(usize, &mut Pcg64Mcg) -> ([f64; D], [f64; D]),
    ) -> Self {
        let mut rng = Pcg64Mcg::seed_from_u64(seed);
        let noisy = |index| {
            let (point, normal) = touch(index, &mut rng);
            (add_scaled(point, noise_std, from_fn(|_| rng.sample(StandardNormal))), normal)
        };
        let (points, normals) = (0..count).map(noisy).unzip();
        Self { points, normals }
    }

    /// The share of contacts whose normal is within 25° of the truth.
    fn accuracy(&self, found: &CloudContacts<D>) -> f64 {
        let pairs = found.contacts().iter().zip(found.indices());
        let good = pairs.filter(|&(c, &index)| dot(c.normal.unwrap(), self.normals[index]) > 0.9);
        good.count() as f64 / found.contacts().len() as f64
    }

    /// Scaled, then moved along the first axis. A negative scale makes a ball a cavity.
    fn placed(mut self, scale: f64, shift: f64) -> Self {
        for point in &mut self.points {
            *point = point.map(|x| x * scale);
            point[0] += shift;
        }
        self
    }

    fn and(mut self, other: Self) -> Self {
        self.points.extend(other.points);
        self.normals.extend(other.normals);
        self
    }

    fn bare(&self) -> CloudContacts<D> {
        Cloud::new(&self.points).contacts().unwrap()
    }

    fn with_normals(&self, normals: &[[f64; D]]) -> CloudContacts<D> {
        Cloud::new(&self.points).normals(normals).contacts().unwrap()
    }
}

fn ball<const D: usize>(count: usize, seed: u64) -> Shape<D> {
    Shape::draw(count, 0.004, seed, |_, rng| {
        let normal = unit(from_fn(|_| rng.sample(StandardNormal))).unwrap();
        (normal, normal)
    })
}

fn torus(count: usize, seed: u64) -> Shape<3> {
    Shape::draw(count, 0.004, seed, |_, rng| {
        let [(sin, cos), (up, out)] = from_fn(|_| rng.random_range(0.0..TAU).sin_cos());
        let normal = [out * cos, out * sin, up];
        (add_scaled([cos, sin, 0.0], 0.35, normal), normal)
    })
}

/// A box of 2 × 2 × 0.1.
fn plate(count: usize, seed: u64) -> Shape<3> {
    Shape::draw(count, 0.004, seed, |index, rng| {
        let mut point = [1.0, 1.0, 0.05].map(|half| half * rng.random_range(-1.0..1.0));
        let (axis, side) = ((index % 22).min(2), if rng.random() { 1.0 } else { -1.0 });
        point[axis] = side * [1.0, 1.0, 0.05][axis];
        (point, from_fn(|i| if i == axis { side } else { 0.0 }))
    })
}

fn flower_radius(angle: f64) -> f64 {
    1.0 + 0.25 * (3.0 * angle).cos()
}

/// A concave outline, traced with correlated noise and an inward slip every 1,000 points.
fn trace(laps: f64, seed: u64) -> Shape<2> {
    let mut drift = 0.0;
    Shape::draw(6000, 0.001, seed, |index, rng| {
        let angle = laps * TAU * index as f64 / 6000.0;
        let (radial, along) = ([angle.cos(), angle.sin()], [-angle.sin(), angle.cos()]);
        let lean = 0.75 * (3.0 * angle).sin() / flower_radius(angle);
        let normal = unit(add_scaled(radial, lean, along)).unwrap();
        drift = 0.99 * drift + 0.0004 * rng.sample::<f64, _>(StandardNormal);
        let phase = ((index % 1000) as f64 - 500.0) * laps / 40.0;
        let slip = if (0.0..1.0).contains(&phase) { 0.25 * (PI * phase).sin() } else { 0.0 };
        (add_scaled(radial.map(|x| x * flower_radius(angle)), drift - slip, normal), normal)
    })
}

fn reversed<const D: usize>(shape: &Shape<D>, which: impl Fn(usize) -> bool) -> Vec<[f64; D]> {
    let flip = |(i, n): (usize, &[f64; D])| if which(i) { n.map(|x| -x) } else { *n };
    shape.normals.iter().enumerate().map(flip).collect()
}

#[test]
fn sound_contacts_are_only_normalised() {
    for (seed, count) in (0..).zip([5, 20, 50, 150, 150, 400, 6000]) {
        for shape in [plate(count, seed), torus(count, seed), ball(count, seed)] {
            let long: Vec<_> = shape.normals.iter().map(|n| n.map(|x| 40.0 * x)).collect();
            let found = shape.with_normals(&long);
            assert_eq!(found.notes(), [], "{count} points");
            assert!(found.contacts().iter().map(|c| &c.point).eq(&shape.points));
            for (contact, &truth) in found.contacts().iter().zip(&shape.normals) {
                assert!(norm(sub(contact.normal.unwrap(), truth)) < 1e-14);
            }
        }
    }
}

#[test]
fn repeats_merge_into_their_first_occurrence() {
    let shape = ball::<3>(100, 1);
    let (points, normals) = (shape.points.repeat(3), shape.normals.repeat(3));
    let found = Cloud::new(&points).normals(&normals).contacts().unwrap();
    assert_eq!(found.notes(), [CloudNote::RepeatsMerged { count: 200 }]);
    assert!(found.indices().iter().copied().eq(0..100));
}

#[test]
fn zero_normals_are_estimated() {
    let shape = torus(1500, 4);
    let found = shape.with_normals(&vec![[0.0; 3]; 1500]);
    assert_eq!(found.notes()[0], CloudNote::NormalsAllZero);
    assert!(shape.accuracy(&found) > 0.97);
    let mut normals = shape.normals.clone();
    normals.iter_mut().step_by(3).for_each(|normal| *normal = [0.0; 3]);
    let found = shape.with_normals(&normals);
    assert_eq!(found.notes(), [CloudNote::NormalsEstimated { count: 500 }]);
    assert!(shape.accuracy(&found) > 0.97);
    for (contact, normal) in found.contacts().iter().zip(normals) {
        assert!(unit(normal).is_none_or(|given| contact.normal == Some(given)));
    }
}

#[test]
fn estimated_normals_point_out_of_each_part() {
    let mut pair = torus(2000, 5);
    let apart = ball::<3>(1000, 5);
    pair.points.extend(apart.points.iter().map(|&point| sub(point, [4.0; 3])));
    pair.normals.extend(apart.normals);
    for (shape, least) in [(pair, 0.98), (plate(8000, 5), 0.85), (ball(200, 5), 0.98)] {
        let found = Cloud::new(&shape.points).contacts().unwrap();
        assert!(shape.accuracy(&found) > least, "{}", shape.accuracy(&found));
        assert!(100 * found.contacts().len() >= 99 * shape.points.len());
    }
    let circle = ball::<2>(80, 5);
    assert!(circle.accuracy(&Cloud::new(&circle.points).contacts().unwrap()) > 0.95);
}

#[test]
fn cavities_and_the_parts_within_them_alternate() {
    fn check<const D: usize>(count: usize) {
        let hollow = ball::<D>(3 * count, 1).and(ball(2 * count, 2).placed(-0.7, 0.0));
        let nested = hollow.clone().and(ball(count, 3).placed(0.4, 0.1));
        let beside = hollow.clone().and(ball(count, 4).placed(0.5, 1.7));
        for shape in [hollow, nested, beside] {
            let accuracy = shape.accuracy(&shape.bare());
            assert!(accuracy > 0.97, "{D}-D: {accuracy}");
        }
    }
    check::<2>(150);
    check::<3>(1000);
}

#[test]
fn parts_closer_than_their_spacing_both_face_out() {
    for (seed, gap) in (0..).zip([0.02, 0.05, 0.1, 0.15]) {
        let pair = ball::<3>(1500, seed).and(ball(1500, seed + 9).placed(1.0, 2.0 + gap));
        assert!(pair.accuracy(&pair.bare()) > 0.97, "{gap}");
    }
}

#[test]
fn results_follow_a_shift_and_a_change_of_units() {
    fn check<const D: usize>(points: &[[f64; D]]) {
        let moved: Vec<_> = points.iter().map(|p| p.map(|x| 1000.0 * x + 3.6e6)).collect();
        let [plain, moved] = [points, &moved].map(|p| Cloud::new(p).contacts().unwrap());
        assert_eq!(plain.indices(), moved.indices());
        for (a, b) in plain.contacts().iter().zip(moved.contacts()) {
            assert!(norm(sub(a.normal.unwrap(), b.normal.unwrap())) < 1e-6);
        }
    }
    check(&torus(1000, 7).points);
    check(&trace(1.0, 7).points);
}

#[test]
fn a_ball_tip_is_taken_off() {
    let shape = ball::<3>(300, 8);
    let stds: Vec<_> = (1..=300).map(f64::from).collect();
    let found = Cloud::new(&shape.points).noise_stds(&stds).probe_radius(0.25).contacts().unwrap();
    for (contact, &index) in found.contacts().iter().zip(found.indices()) {
        assert!((norm(contact.point) - 0.75).abs() < 0.03);
        assert_eq!(contact.noise_std, Some(stds[index]));
    }
}

#[test]
fn degenerate_clouds_give_contacts() {
    for count in [1, 2, 3, 700] {
        let line: Vec<_> = (0..count).map(|i| [1.0, 2.0, 3.0].map(|x| x * i as f64)).collect();
        let found = Cloud::new(&line).contacts().unwrap();
        assert_eq!(found.notes(), [CloudNote::NormalsUnknown { count }]);
        let refused = Cloud::new(&line).probe_radius(0.1).contacts();
        assert!(matches!(refused, Err(Error::ProbeWithoutNormal { index: 0 })));
    }
    let grid: Vec<_> = (0..900).map(|i| [f64::from(i % 30), f64::from(i / 30), 5.0]).collect();
    let found = Cloud::new(&grid).contacts().unwrap();
    assert_eq!(found.contacts().len(), 900);
    assert!(found.contacts().iter().all(|c| c.normal == Some([0.0, 0.0, 1.0])));
    for count in [2, 30, 3000] {
        let line: Vec<_> = (0..count).map(|i| [f64::from(i), 1.0]).collect();
        let found = Cloud::new(&line).contacts().unwrap();
        assert!(found.contacts().iter().all(|c| c.normal == Some([0.0, 1.0])));
    }
}

#[test]
fn bad_input_is_refused() {
    let cloud = Cloud::new(&[[0.0, 0.0], [1.0, 0.0]]);
    assert!(matches!(Cloud::<2>::new(&[]).contacts(), Err(Error::NoPoints)));
    assert!(matches!(Cloud::new(&[[0.0, f64::NAN]]).contacts(), Err(Error::BadPoint { .. })));
    assert!(matches!(
        cloud.clone().normals(&[[0.0, 1.0]]).contacts(),
        Err(Error::WrongLength { .. })
    ));
    let negative = cloud.clone().noise_stds(&[1.0, -1.0]).contacts();
    assert!(matches!(negative, Err(Error::BadPoint { index: 1, .. })));
    assert!(matches!(cloud.probe_radius(-1.0).contacts(), Err(Error::BadParameter { .. })));
}
