//! What stays and what goes, in fitted and live maps of a simulated laser's scans of a room.

use std::f64::consts::TAU;

use rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal;
use rand_pcg::Pcg64;
use suffstat_gpis::{
    Admission, Capsule, Cloud, Contact, Error, LiveMap, Logged, Ray, Surface,
    geometry::vector::{add_scaled, distance, dot, sub},
};

const NOISE: f64 = 0.01;
/// The room lies around the origin.
const HALF_SIDES: [f64; 2] = [3.0, 2.0];

#[derive(Clone, Copy)]
struct Disc {
    centre: [f64; 2],
    radius: f64,
}

fn heading(angle: f64) -> [f64; 2] {
    [angle.cos(), angle.sin()]
}

/// Beams a degree apart.
fn scan(eye: [f64; 2], discs: &[Disc], rng: &mut Pcg64) -> Vec<Contact<2>> {
    let phase: f64 = rng.random();
    let beam = |degree| {
        let way = heading(TAU * (f64::from(degree) + phase) / 360.0);
        let walls =
            [0, 1].map(|axis| (HALF_SIDES[axis].copysign(way[axis]) - eye[axis]) / way[axis]);
        let discs = discs.iter().map(|disc| {
            let (to, along) = (sub(disc.centre, eye), dot(sub(disc.centre, eye), way));
            along - (along * along - dot(to, to) + disc.radius.powi(2)).sqrt()
        });
        let range = discs.chain(walls).filter(|&range| range > 0.0).fold(f64::INFINITY, f64::min);
        let noise: f64 = rng.sample(StandardNormal);
        Contact::without_normal(add_scaled(eye, range + NOISE * noise, way)).with_origin(eye)
    };
    (0..360).map(beam).collect()
}

fn on_loop(time: u32) -> [f64; 2] {
    let [x, y] = heading(TAU * f64::from(time) / 30.0);
    [2.2 * x, 1.3 * y]
}

/// Fitted, and live.
fn maps(scans: &[Vec<Contact<2>>]) -> [Surface<2>; 2] {
    let mut live = LiveMap::with_noise(NOISE).build().unwrap();
    scans.iter().for_each(|scan| _ = live.insert_all(scan, &[]).unwrap());
    let fitted = Surface::builder().contacts(&scans.concat()).noise_std(NOISE).fit().unwrap();
    [fitted, live.surface().clone()]
}

#[test]
fn thin_posts_stay_and_the_way_between_them_is_open() {
    let rng = &mut Pcg64::seed_from_u64(1);
    let posts = [[-0.2, 0.0], [0.2, 0.0], [1.0, 0.3]].map(|centre| Disc { centre, radius: 0.008 });
    for map in maps(&(0..30).map(|time| scan(on_loop(time), &posts, rng)).collect::<Vec<_>>()) {
        for Disc { centre, .. } in posts {
            let below = add_scaled(centre, -0.5, [0.0, 1.0]);
            assert!(map.distance(centre).unwrap().unwrap().signed.abs() < 0.02);
            assert!((map.cast(below, [0.0, 1.0]).unwrap().unwrap().range - 0.5).abs() < 0.05);
            assert!(!map.is_clear(Capsule::segment(below, [centre[0], 0.8], 0.05), 0.5).unwrap());
        }
        assert!(map.is_clear(Capsule::segment([0.0, -1.0], [0.0, 1.0], 0.05), 0.01).unwrap());
        assert!(map.cast([0.0, -1.0], [0.0, 1.0]).unwrap().unwrap().range > 2.9);
    }
}

#[test]
fn a_walker_leaves_no_trail_and_is_an_obstacle_where_last_seen() {
    let (rng, at) = (&mut Pcg64::seed_from_u64(2), |time: u32| [0.13 * f64::from(time) - 2.0, 0.5]);
    let sensors: [fn(u32) -> [f64; 2]; 2] =
        [|_| [0.0, -1.0], |time| [0.1 * f64::from(time) - 1.5, -1.0]];
    for eye in sensors {
        let scans =
            (0..30).map(|time| scan(eye(time), &[Disc { centre: at(time), radius: 0.08 }], rng));
        for map in maps(&scans.collect::<Vec<_>>()) {
            let distances = map.signed_distances(&(0..30).map(at).collect::<Vec<_>>()).unwrap();
            assert!(
                distances[..18].iter().all(|&gap| gap > 0.4) && distances[29] < 0.1,
                "{distances:?}"
            );
        }
    }
}

#[test]
fn a_fit_names_the_false_returns_that_it_discards_and_no_wall() {
    let rng = &mut Pcg64::seed_from_u64(3);
    let mut contacts: Vec<_> = (0..30).flat_map(|time| scan(on_loop(time), &[], rng)).collect();
    let false_returns: Vec<_> = (100..contacts.len()).step_by(331).collect();
    for &index in &false_returns {
        let Contact { point, origin, .. } = contacts[index];
        contacts[index].point = add_scaled(point, 0.5, sub(origin.unwrap(), point));
    }
    let surface = Surface::fit(&contacts).unwrap();
    assert_eq!((&surface.discarded().passed, surface.discarded().moved.len()), (&false_returns, 0));
    assert_eq!(surface.discarded().standing(contacts).len(), 30 * 360 - false_returns.len());
}

#[test]
fn misses_undo_a_hit_only_if_they_came_after_it() {
    let rng = &mut Pcg64::seed_from_u64(4);
    let contacts = scan([0.0; 2], &[Disc { centre: [1.0, 0.0], radius: 0.1 }], rng);
    let on_disc: Vec<_> =
        (0..360).filter(|&beam| distance(contacts[beam].point, [1.0, 0.0]) < 0.2).collect();
    let fan =
        |from: f64| (-99..99).map(move |ray| Ray::new([from, 0.0], [2.0, 0.004 * f64::from(ray)]));
    let misses: Vec<_> = [0.1, 0.2, 0.3].into_iter().flat_map(fan).collect();
    let (hits, missed) = ((0..360).map(Logged::Contact), (0..misses.len()).map(Logged::Miss));
    let [after, before]: [Vec<_>; 2] =
        [hits.clone().chain(missed.clone()).collect(), missed.chain(hits).collect()];
    let builder = Surface::builder().contacts(&contacts).misses(&misses).noise_std(NOISE);
    assert_eq!(builder.clone().order(&after).fit().unwrap().discarded().passed, on_disc);
    assert!(builder.clone().order(&before).fit().unwrap().discarded().is_empty());
    assert!(builder.fit().unwrap().discarded().is_empty());
    assert!(builder.clone().order(&[Logged::Contact(360)]).fit().is_err());

    let alone: Vec<_> = on_disc.iter().step_by(6).map(|&beam| contacts[beam]).collect();
    let order: Vec<_> =
        (0..alone.len()).map(Logged::Contact).chain(after[360..].iter().copied()).collect();
    assert!(matches!(builder.contacts(&alone).order(&order).fit(), Err(Error::NothingStands)));
}

#[test]
fn no_ray_leaves_a_room_whose_scans_disagree() {
    let rng = &mut Pcg64::seed_from_u64(5);
    let misplaced = |time| {
        let slip = [(); 2].map(|()| 3.0 * NOISE * rng.sample::<f64, _>(StandardNormal));
        let moved = |one: Contact<2>| {
            let [end, origin] =
                [one.point, one.origin.unwrap()].map(|point| add_scaled(point, 1.0, slip));
            Contact::without_normal(end).with_origin(origin)
        };
        scan(on_loop(time), &[], rng).into_iter().map(moved).collect()
    };
    let ways: Vec<_> = (0..1000).map(|ray| heading(f64::from(ray))).collect();
    let scans: Vec<_> = (0..30).map(misplaced).collect();
    for map in maps(&scans) {
        for hit in map.cast_all(&[[0.5, 0.3]; 1000], &ways).unwrap() {
            let point = hit.unwrap().point;
            assert!(
                (point[0].abs() - HALF_SIDES[0]).max(point[1].abs() - HALF_SIDES[1]).abs() < 0.15
            );
        }
    }
}

#[test]
fn one_scan_sees_between_its_beams_but_not_behind_a_disc() {
    let (rng, disc) = (&mut Pcg64::seed_from_u64(6), Disc { centre: [-1.5, -1.0], radius: 0.1 });
    let far: Vec<_> =
        (0..500).map(|_| [rng.random_range(1.0..2.7), rng.random_range(0.0..1.7)]).collect();
    for map in maps(&[scan([-2.5, -1.0], &[disc], rng)]) {
        assert!(!map.seen(&far).contains(&false));
        assert_eq!(map.seen(&[[1.0, -1.0], [3.5, 0.0]]), [false; 2]);
    }
}

#[test]
fn a_long_move_shares_the_risk_that_one_place_may_take() {
    for map in maps(&[scan([0.0; 2], &[], &mut Pcg64::seed_from_u64(7))]) {
        let is_clear = |body| map.is_clear(body, 1e-4).unwrap();
        let radii = (0..300).map(|step| 0.5 - 0.001 * f64::from(step));
        let places =
            |radius| (-100..=100).map(move |x| Capsule::sphere([0.01 * f64::from(x), 1.5], radius));
        let widest = radii.clone().find(|&radius| places(radius).all(is_clear)).unwrap();
        let moving = radii
            .clone()
            .find(|&radius| is_clear(Capsule::segment([-1.0, 1.5], [1.0, 1.5], radius)));
        assert!((0.002..0.1).contains(&(widest - moving.unwrap())), "{widest} against {moving:?}");
    }
}

#[test]
fn a_capacity_bounds_a_map_that_travels_and_forgets_the_free_space_behind() {
    let (mut map, mut sizes) =
        (LiveMap::with_noise(NOISE).capacity(30).build().unwrap(), Vec::new());
    let fan = |eye: [f64; 2]| {
        (0..200)
            .map(move |ray| Ray::new(eye, add_scaled(eye, 2.0, heading(0.0315 * f64::from(ray)))))
    };
    for step in 0..200 {
        let eye = [f64::from(step), 0.0];

        map.insert_all(&[], &fan(eye).collect::<Vec<_>>()).unwrap();
        sizes.push(serde_json::to_string(&map).unwrap().len());
    }
    let [early, late] = [&sizes[40..80], &sizes[160..]].map(|sizes| sizes.iter().max().unwrap());
    assert!(*late < early * 11 / 10, "{early} and then {late}");
    assert_eq!(map.surface().seen(&[[50.0, -1.0], [199.0, -1.0]]), [false, true]);
}

#[test]
fn a_beam_with_no_return_is_passed_over() {
    let contacts = scan([0.0; 2], &[], &mut Pcg64::seed_from_u64(8));
    let mut with_gaps = contacts.clone();
    with_gaps.insert(0, Contact::without_normal([f64::NAN; 2]).with_origin([0.0; 2]));
    with_gaps.insert(9, Contact::new([f64::INFINITY, 0.0], [f64::NAN; 2]));
    let [mut clean, mut map] = [(); 2].map(|()| LiveMap::with_noise(NOISE).build().unwrap());
    let mut admissions =
        map.insert_all(&with_gaps, &[Ray::new([0.0; 2], [f64::NAN; 2])]).unwrap().admissions;
    assert_eq!([admissions.remove(9), admissions.remove(0)], [Admission::NoReturn; 2]);
    assert_eq!(admissions, clean.insert_all(&contacts, &[]).unwrap().admissions);
    assert!(serde_json::to_string(&map).unwrap() == serde_json::to_string(&clean).unwrap());
    assert!(map.insert(contacts[0].with_origin([f64::NAN; 2])).is_err());
}

#[test]
fn the_place_of_an_evicted_hit_is_not_clear() {
    let rng = &mut Pcg64::seed_from_u64(9);
    let posts: Vec<_> = (0..40)
        .map(|post| Disc {
            centre: heading(f64::from(post)).map(|x| 0.04 * f64::from(post + 5) * x),
            radius: 0.03,
        })
        .collect();
    let (contacts, mut map) =
        (scan([0.0; 2], &posts, rng), LiveMap::with_noise(NOISE).capacity(25).build().unwrap());
    map.insert_all(&contacts, &[]).unwrap();
    let bodies: Vec<_> = contacts.iter().map(|one| Capsule::sphere(one.point, 0.01)).collect();
    assert!(!map.surface().clear_all(&bodies, 0.5).unwrap().contains(&true));
    assert!(map.surface().seen(&[[0.0; 2]])[0]);
}

#[test]
fn an_outlier_gate_lets_in_someone_who_steps_into_the_room() {
    let (mut map, rng) = (
        LiveMap::with_noise(NOISE).outlier_gate(4.0).build().unwrap(),
        &mut Pcg64::seed_from_u64(10),
    );
    let person = [Disc { centre: [1.0, 0.0], radius: 0.2 }];
    for present in [0, 0, 0, 0, 0, 1] {
        map.insert_all(&scan([0.0; 2], &person[..present], rng), &[]).unwrap();
    }
    assert!((map.surface().cast([0.0; 2], [1.0, 0.0]).unwrap().unwrap().range - 0.8).abs() < 0.03);
}

#[test]
fn scans_that_disagree_are_taken_for_noise_and_not_for_relief() {
    let rng = &mut Pcg64::seed_from_u64(11);
    let (mut ends, mut origins) = (Vec::new(), Vec::new());
    for time in 0..60 {
        let slip = [(); 2].map(|()| 0.03 * rng.sample::<f64, _>(StandardNormal));
        ends.extend(
            scan(on_loop(time), &[], rng).iter().map(|one| add_scaled(one.point, 1.0, slip)),
        );
        origins.resize(ends.len(), add_scaled(on_loop(time), 1.0, slip));
    }
    let cloud = Cloud::new(&ends).origins(&origins).contacts().unwrap();
    let found = Surface::builder()
        .contacts(cloud.contacts())
        .pose_noise(0.0, None)
        .fit()
        .unwrap()
        .parameters();
    assert!((0.015..0.045).contains(&found.noise_std) && found.length_scale > 0.1, "{found:?}");
}

#[test]
fn a_body_passes_through_a_doorway() {
    let rng = &mut Pcg64::seed_from_u64(12);
    let partition = (-99..100).map(|step| 0.02 * f64::from(step)).filter(|y| y.abs() > 0.21);
    let partition: Vec<_> = partition.map(|y| Disc { centre: [1.0, y], radius: 0.015 }).collect();
    let scans = (0..20).map(|time| scan([-1.0, 0.1 * f64::from(time) - 1.0], &partition, rng));
    for map in maps(&scans.collect::<Vec<_>>()) {
        let through =
            |radius| map.is_clear(Capsule::segment([0.0; 2], [2.0, 0.0], radius), 0.01).unwrap();
        assert_eq!([0.1, 0.22].map(through), [true, false]);
    }
}

#[test]
fn a_slow_lasers_many_scans_give_whole_walls() {
    let rng = &mut Pcg64::seed_from_u64(9);
    let hits: Vec<_> =
        (0..400).flat_map(|time| scan([0.0025 * f64::from(time), 0.0], &[], rng)).collect();
    let (ends, eyes): (Vec<_>, Vec<_>) =
        hits.iter().map(|hit| (hit.point, hit.origin.unwrap())).unzip();
    let map =
        Surface::fit(Cloud::new(&ends).origins(&eyes).contacts().unwrap().contacts()).unwrap();
    assert!((map.parameters().noise_std / NOISE - 1.0).abs() < 0.35, "{map:?}");
    assert_eq!(map.contours(None).unwrap().len(), 1);
    let wall: Vec<_> = (-20..20).map(|step| [0.1 * f64::from(step), HALF_SIDES[1]]).collect();
    let readings = map.query_all(&wall).unwrap();
    assert!(
        readings.iter().filter(|on| on.mean.abs() < (1.96 * on.std).min(0.5 * NOISE)).count() >= 36
    );
}

#[test]
fn a_map_that_refining_has_bent_says_so_in_its_std() {
    let rng = &mut Pcg64::seed_from_u64(5);
    let mut normal = || rng.sample::<f64, _>(StandardNormal);
    let wall = |x: f64, side: f64| [x, side + 0.3 * (2.0 * x + side).sin()];
    let mut hits = Vec::new();
    for time in 0..60 {
        // The sensor stretches what it sees by 2%, and each pose is a little off.
        let (eye, error) = ([0.5 * f64::from(time), 0.0], [0.03 * normal(), 0.03 * normal()]);
        let written = add_scaled(eye, 1.0, error);
        for beam in 0..200 {
            let end = wall(
                eye[0] + 0.03 * f64::from(beam % 100 - 50),
                if beam < 100 { 1.0 } else { -1.0 },
            );
            let seen = add_scaled(sub(end, eye), 0.005, [normal(), normal()]);
            hits.push(
                Contact::without_normal(add_scaled(written, 1.02, seen))
                    .with_origin(written)
                    .with_group(time),
            );
        }
    }
    let map = Surface::fit(&hits).unwrap();
    let truth: Vec<_> = (0..300).map(|step| wall(0.1 * f64::from(step), 1.0)).collect();
    let gaps = map.distance_all(&truth).unwrap().into_iter().flatten();
    let covered = gaps.filter(|gap| gap.signed.abs() < 1.96 * gap.std).count();
    assert!(
        map.refinement().has_moved() && covered >= 255,
        "{covered} with {}",
        map.refinement().remaining_std
    );
}
