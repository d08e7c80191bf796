//! Locating points on surfaces, live maps and meshes.

use proptest::prelude::*;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;
use suffstat_gpis::{
    Contact, Error, LiveMap, LocateOptions, Location, MeshMap, NotLocated, Pose, Surface,
    geometry::{
        Start,
        vector::{add_scaled, cross, sub, unit},
    },
};
use suffstat_numeric::{Cholesky, dense::dot, upper_median};

use crate::rooms::{NOISE, Room, apart, cuboid, moved, normal, random_pose};

/// The squared error of a location, in its own stds.
fn misfit<const D: usize>(found: &Location<D>, truth: &Pose<D>) -> f64 {
    let error = found.pose.inverse().after(truth);
    let [x, y, z, w] = error.spatial().quaternion();
    let turn = unit([x, y, z]).unwrap().map(|part| 2.0 * w.min(1.0).acos() * part);
    let error = [&error.translation()[..], &turn[if D == 2 { 2 } else { 0 }..]].concat();
    let covariance = faer::Mat::from_fn(error.len(), error.len(), |i, j| found.covariance[i][j]);
    dot(&error, &Cholesky::new(covariance).unwrap().solved(error.clone()))
}

struct Part {
    vertices: Vec<[f64; 3]>,
    triangles: Vec<[u32; 3]>,
}

impl Part {
    /// Between an outline at z = 0 and its copy at z = 0.5, which is shrunk toward the z axis.
    fn prism(outline: &[[f64; 2]], shrink: f64) -> Self {
        let level = |z, scale: f64| outline.iter().map(move |&[x, y]| [scale * x, scale * y, z]);
        let vertices = level(0.0, 1.0).chain(level(0.5, shrink)).chain([[0.0; 3], [0.0, 0.0, 0.5]]);
        let n = outline.len() as u32;
        let faces = |a: u32| {
            let b = (a + 1) % n;
            [[a, b, b + n], [a, b + n, a + n], [b, a, 2 * n], [a + n, b + n, 2 * n + 1]]
        };
        Self { vertices: vertices.collect(), triangles: (0..n).flat_map(faces).collect() }
    }

    fn irregular() -> Self {
        Self::prism(&[[1.0, 0.0], [0.3, 0.3], [0.1, 0.8], [-0.6, 0.3], [-0.4, -0.5]], 0.6)
    }

    fn map(&self) -> MeshMap {
        MeshMap::new(&self.vertices, &self.triangles).unwrap()
    }

    /// On each face in turn, with noisy normals, by a ball of this radius.
    fn touches(&self, count: usize, radius: f64, rng: &mut Pcg64) -> Vec<Contact<3>> {
        let touch = |number: usize| {
            let [a, b, c] = self.triangles[7 * number % self.triangles.len()]
                .map(|i| self.vertices[i as usize]);
            let [u, v] = [rng.random_range(0.05..0.5), rng.random_range(0.05..0.45)];
            let outward = unit(cross(sub(b, a), sub(c, a))).unwrap();
            let point = add_scaled(add_scaled(a, u, sub(b, a)), v, sub(c, a));
            Contact::new(
                add_scaled(add_scaled(point, radius, outward), 1.0, normal(rng, NOISE)),
                add_scaled(outward, 1.0, normal(rng, 0.05)),
            )
        };
        (0..count).map(touch).collect()
    }
}

fn bare<const D: usize>(contacts: &[Contact<D>]) -> Vec<Contact<D>> {
    contacts.iter().map(|one| Contact::without_normal(one.point)).collect()
}

proptest! {
    #![proptest_config(suffstat_testkit::config(6))]

    #[test]
    fn a_part_is_found_from_a_few_touches_among_strays_anywhere(
        seed: u64,
        has_normals: bool,
        strays in 0..8usize,
        radius in prop::sample::select(vec![0.0, 0.05]),
        far in prop::sample::select(vec![1.0, 1e5]),
    ) {
        let (part, mut rng) = (Part::irregular(), Pcg64::seed_from_u64(seed));
        let (truth, touches) = (random_pose(&mut rng, far, 9.0), part.touches(40, radius, &mut rng));
        let mut felt = if has_normals { touches } else { bare(&touches) };
        felt.extend((0..strays).map(|_| Contact::without_normal(normal(&mut rng, 0.7))));
        let felt = moved(&truth.inverse(), &felt);
        let found = part.map().locate(&felt, LocateOptions::default().probe_radius(radius)).unwrap();
        prop_assert!(apart(&found.pose, &truth, &felt) < 3.0 * NOISE, "{found:?}");
        prop_assert!((0.5 * NOISE..2.0 * NOISE).contains(&found.scatter));
    }
}

#[test]
fn the_covariance_holds_the_errors_and_no_more() {
    let (part, mut rng) = (Part::irregular(), Pcg64::seed_from_u64(1));
    let map = part.map();
    for count in [12, 40, 400] {
        let misfits = (0..80).map(|_| {
            let (truth, touches) =
                (random_pose(&mut rng, 2.0, 9.0), part.touches(count, 0.0, &mut rng));
            let guess = LocateOptions::from(Some(random_pose(&mut rng, 0.01, 0.01).after(&truth)));
            misfit(
                &map.locate(&moved(&truth.inverse(), &touches), guess.noise_std(NOISE)).unwrap(),
                &truth,
            )
        });
        let misfits: Vec<_> = misfits.collect();
        // Those of χ² with six degrees of freedom are 5.35, and 12.6 for 95%.
        assert!(
            (3.0..7.0).contains(&upper_median(misfits.iter().copied())),
            "{count}: {misfits:?}"
        );
        assert!(
            misfits.iter().filter(|&&misfit| misfit > 12.6).count() <= 9,
            "{count}: {misfits:?}"
        );
    }
}

#[test]
fn a_box_has_its_symmetries_and_a_can_no_spin() {
    let mut rng = Pcg64::seed_from_u64(2);
    let part = Part::prism(&[[0.7, 0.4], [-0.7, 0.4], [-0.7, -0.4], [0.7, -0.4]], 1.0);
    let found = part.map().locate(&part.touches(32, 0.0, &mut rng), None).unwrap();
    assert_eq!(
        found.alternatives.iter().map(|other| other.is_symmetry).collect::<Vec<_>>(),
        [true; 3]
    );
    assert!(found.covariance[5][5].sqrt() < 0.02);

    let circle: Vec<_> =
        (0..90).map(|i| f64::from(4 * i).to_radians()).map(|t| [t.cos(), t.sin()]).collect();
    let can = Part::prism(&circle, 1.0);
    for guess in [None, Some(Pose::default())] {
        let found = can.map().locate(&can.touches(60, 0.0, &mut rng), guess).unwrap();
        let [tilt, spin] = [3, 5].map(|i| found.covariance[i][i].sqrt());
        assert!(found.free_directions == 1 && spin > 1.0 && tilt < 0.05, "{found:?}");
    }
}

#[test]
fn too_few_or_foreign_points_get_no_confident_pose() {
    let (part, mut rng) = (Part::irregular(), Pcg64::seed_from_u64(3));
    let (map, touches) = (part.map(), bare(&part.touches(40, 0.0, &mut rng)));
    let refusal = |contacts: &[Contact<3>], guess| match map.locate(contacts, guess) {
        Err(Error::NotLocated(cause)) => cause,
        other => panic!("{other:?}"),
    };
    assert_eq!(refusal(&touches[..6], None), NotLocated::TooFew { count: 6 });
    assert_eq!(refusal(&[touches[0]; 50], None), NotLocated::TooFew { count: 1 });
    assert!(matches!(
        refusal(&touches, Some(Pose::shift([9.0; 3]))),
        NotLocated::FarFromGuess { .. }
    ));
    let cloud: Vec<_> = (0..300).map(|_| Contact::without_normal(normal(&mut rng, 0.5))).collect();
    assert_eq!(refusal(&cloud, Some(Pose::default())), NotLocated::NoFit);
    for few in touches.chunks(7).take(4) {
        assert!(misfit(&map.locate(few, None).unwrap(), &Pose::default()) < 30.0);
    }
    let empty = LiveMap::with_noise(NOISE).build().unwrap();
    assert!(matches!(
        empty.surface().locate(&touches, None),
        Err(Error::NotLocated(NotLocated::EmptyMap))
    ));
}

#[test]
fn a_wrong_guess_inward_normals_and_an_inward_mesh_are_overcome() {
    let (mut part, mut rng) = (Part::irregular(), Pcg64::seed_from_u64(4));
    let (mut touches, turned) =
        (part.touches(40, 0.0, &mut rng), Pose::planar([0.0; 2], 3.0).spatial());
    part.triangles.iter_mut().for_each(|triangle| triangle.reverse());
    let found = part.map().locate(&touches, Some(turned)).unwrap();
    assert!(found.start == Start::Search && !found.has_ignored_normals);
    assert!(apart(&found.pose, &Pose::default(), &touches) < 2.0 * NOISE);
    touches.iter_mut().for_each(|one| one.normal = one.normal.map(|normal| normal.map(|x| -x)));
    let found = part.map().locate(&touches, None).unwrap();
    assert!(
        found.has_ignored_normals && apart(&found.pose, &Pose::default(), &touches) < 2.0 * NOISE
    );
}

fn maps<const D: usize>(room: &Room<D>, beams: usize, rng: &mut Pcg64) -> [Surface<D>; 2] {
    let scans: Vec<_> = (0..3).map(|_| room.scan(normal(rng, 0.15), beams, rng)).collect();
    let mut live = LiveMap::with_noise(NOISE).build().unwrap();
    scans.iter().for_each(|scan| _ = live.insert_all(scan, &[]).unwrap());
    [Surface::fit(&scans.concat()).unwrap(), live.surface().clone()]
}

fn a_scan_is_located<const D: usize>(beams: usize) {
    let (room, mut rng) = (Room::<D>::furnished(), Pcg64::seed_from_u64(5));
    for map in maps(&room, beams, &mut rng) {
        let (truth, mut scan) =
            (random_pose(&mut rng, 1.0, 9.0), room.scan([0.2; D], 300, &mut rng));
        // Passers-by.
        scan.iter_mut()
            .step_by(4)
            .for_each(|one| one.point = one.point.map(|x| x * rng.random_range(0.3..0.8)));
        let scan = moved(&truth.inverse(), &scan);
        for guess in [Some(random_pose(&mut rng, 0.1, 0.05).after(&truth)), None] {
            let found = map.locate(&scan, guess).unwrap();
            assert!(
                apart(&found.pose, &truth, &scan) < NOISE && misfit(&found, &truth) < 25.0,
                "{found:?}"
            );
            assert!(
                (0.6..0.8).contains(&found.share_on_map) && found.free_directions == 0,
                "{found:?}"
            );
        }
    }
}

#[test]
fn a_scan_is_located_in_the_plane() {
    a_scan_is_located::<2>(800);
}

#[test]
fn a_scan_is_located_in_space() {
    a_scan_is_located::<3>(1500);
}

#[test]
fn a_corridor_leaves_its_length_free_unless_something_stands_in_it() {
    let mut rng = Pcg64::seed_from_u64(6);
    for things in [vec![], vec![cuboid([1.5, 0.7, 0.0], [2.0, 1.0, 0.0])]] {
        let room = Room::<2> { walls: cuboid([-50.0, -1.0, 0.0], [50.0, 1.0, 0.0]), things };
        for map in maps(&room, 900, &mut rng) {
            for _ in 0..5 {
                let scan = room.scan([0.1; 2], 400, &mut rng);
                let found = map.locate(&scan, Some(random_pose(&mut rng, 0.05, 0.02))).unwrap();
                let along = found.covariance[0][0].sqrt();
                assert!(
                    if room.things.is_empty() { along > 0.5 } else { along < 0.05 },
                    "{found:?}"
                );
                assert!(misfit(&found, &Pose::default()) < 20.0, "{found:?}");
            }
        }
    }
}

#[test]
fn one_small_key_is_no_symmetry() {
    let mut outline = vec![[0.7, 0.4], [-0.7, 0.4], [-0.7, -0.4], [0.7, -0.4]];
    let touches = Part::prism(&outline, 1.0).touches(32, 0.0, &mut Pcg64::seed_from_u64(7));
    outline.extend([[0.7, 0.37], [0.75, 0.385]]);
    let found = Part::prism(&outline, 1.0).map().locate(&touches, None).unwrap();
    let symmetries = found.alternatives.iter().filter(|other| other.is_symmetry);
    assert!(found.alternatives.len() == 3 && symmetries.count() == 0, "{found:?}");
    assert!(found.covariance[3][3] + found.covariance[5][5] > 1.0);
}

#[test]
fn a_good_guess_stands_among_much_clutter() {
    let (part, mut rng) = (Part::irregular(), Pcg64::seed_from_u64(8));
    let mut points = bare(&part.touches(1000, 0.0, &mut rng));
    points.extend(
        (0..2000)
            .map(|_| normal(&mut rng, 0.8))
            .map(|[x, y]| Contact::without_normal([x, y, -0.2])),
    );
    let options = LocateOptions::from(Some(Pose::default())).noise_std(NOISE);
    let found = part.map().locate(&points, options).unwrap();
    assert!(
        apart(&found.pose, &Pose::default(), &points) < NOISE
            && found.covariance[5][5].sqrt() < 0.01,
        "{found:?}"
    );
    assert_eq!(found.points_used, 3000);
}

#[test]
fn normals_help_on_a_round_thing_and_its_covariance_holds() {
    let mut rng = Pcg64::seed_from_u64(9);
    let mut touches = |count: usize, noise: f64| -> Vec<_> {
        let touch = |_| {
            let (way, axes) = (unit(normal::<3>(&mut rng, 1.0)).unwrap(), [1.0, 0.8, 0.65]);
            let outward = unit([0, 1, 2].map(|i| way[i] / axes[i])).unwrap();
            let point =
                add_scaled([0, 1, 2].map(|i| way[i] * axes[i]), 1.0, normal(&mut rng, noise));
            Contact::new(point, add_scaled(outward, 1.0, normal(&mut rng, 2.0 * noise)))
        };
        (0..count).map(touch).collect()
    };
    let (egg, truth) =
        (Surface::builder().contacts(&touches(300, 1e-4)).smooth().fit().unwrap(), Pose::default());
    let (mut errors, mut misfits) = ([0.0; 2], Vec::new());
    for _ in 0..30 {
        let felt = touches(20, NOISE);
        let found = [bare(&felt), felt.clone()].map(|felt| {
            egg.locate(&felt, LocateOptions::from(Some(truth)).noise_std(NOISE)).unwrap()
        });
        (0..2).for_each(|kind| errors[kind] += apart(&found[kind].pose, &truth, &felt));
        misfits.push(misfit(&found[1], &truth));
    }
    assert!(
        errors[1] < 0.7 * errors[0] && upper_median(misfits.iter().copied()) < 8.0,
        "{errors:?} {misfits:?}"
    );
}
