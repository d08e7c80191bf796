//! Distances, ray casts and clearance, against slow twins and simulated shapes.

use std::f64::consts::TAU;

use rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal;
use rand_pcg::Pcg64;
use suffstat_gpis::geometry::vector::{add_scaled, distance};
use suffstat_gpis::{Capsule, Contact, LiveMap, Ray, Surface, TraceOptions};

const NOISE: f64 = 0.005;

fn heading(angle: f64) -> [f64; 2] {
    [angle.cos(), angle.sin()]
}

fn anywhere(rng: &mut Pcg64, half_side: f64) -> [f64; 2] {
    [(); 2].map(|()| rng.random_range(-half_side..half_side))
}

/// Noisy touches around a circle.
fn ring(centre: [f64; 2], radius: f64, count: u32, rng: &mut Pcg64) -> Vec<Contact<2>> {
    let touch = |index| {
        let normal = heading(TAU * f64::from(index) / f64::from(count));
        let slip: f64 = rng.sample(StandardNormal);
        let turn: f64 = rng.sample(StandardNormal);
        let felt = add_scaled(normal, 0.05 * turn, [-normal[1], normal[0]]);
        Contact::new(add_scaled(centre, radius + NOISE * slip, normal), felt)
    };
    (0..count).map(touch).collect()
}

/// A densely touched disc beside two sparsely touched ones, so that the nearest contacts mislead.
fn three_discs(rng: &mut Pcg64) -> Surface<2> {
    let rings = [([-1.0, 0.0], 0.6, 150), ([1.0, 0.6], 0.5, 7), ([0.6, -1.0], 0.3, 6)];
    let contacts = rings.map(|(centre, radius, count)| ring(centre, radius, count, rng)).concat();
    Surface::builder().contacts(&contacts).noise_std(NOISE).smooth().fit().unwrap()
}

/// A round room of radius 2, scanned from its middle over the upper half: fitted, and as a live map.
fn half_seen_rooms(rng: &mut Pcg64) -> [Surface<2>; 2] {
    let beam = |index| {
        let way = heading(0.5 * TAU * f64::from(index) / 399.0);
        let slip: f64 = rng.sample(StandardNormal);
        let mut contact =
            Contact::new(add_scaled([0.0; 2], 2.0 + NOISE * slip, way), way.map(|x| -x));
        contact.origin = Some([0.0; 2]);
        contact
    };
    // The beams lie closer than a live map's cells, so none in the upper half is left unseen.
    let contacts: Vec<_> = (0..400).map(beam).collect();
    let through_a_door = [Ray::new([0.0; 2], [0.0, -1.5])];
    let mut map = LiveMap::with_noise(NOISE).build().unwrap();
    map.insert_all(&contacts, &through_a_door).unwrap();
    let fitted = Surface::builder().contacts(&contacts).misses(&through_a_door).noise_std(NOISE);
    [fitted.fit().unwrap(), map.surface().clone()]
}

#[test]
fn the_nearest_point_is_that_of_a_full_search_and_the_gradient_that_of_differences() {
    let rng = &mut Pcg64::seed_from_u64(1);
    let surface = three_discs(rng);
    let contours = surface.contours(TraceOptions::from(Some(2000)).whole()).unwrap();
    let points: Vec<_> = (0..500).map(|_| anywhere(rng, 1.8)).collect();
    let signed = surface.signed_distances(&points).unwrap();
    let mut agreeing = 0;
    for (index, found) in surface.distance_all(&points).unwrap().into_iter().enumerate() {
        let (point, found) = (points[index], found.unwrap());
        let curve = contours.iter().flat_map(|contour| contour.points());
        let twin = curve.map(|&on| distance(on, point)).fold(f64::INFINITY, f64::min);
        assert!((found.signed.abs() - twin).abs() < 1e-3, "{found:?} against {twin}");
        assert_eq!(found.signed, signed[index]);
        let moved = surface.distance(add_scaled(point, 1e-3, found.gradient)).unwrap().unwrap();
        agreeing += usize::from((moved.signed - found.signed - 1e-3).abs() < 2e-5);
    }
    // A step across the medial axis gains less.
    assert!(agreeing >= 490, "{agreeing}");
}

#[test]
fn a_cast_ends_at_the_first_change_of_sign_that_fine_steps_find() {
    let rng = &mut Pcg64::seed_from_u64(2);
    let (surface, mut hits) = (three_discs(rng), 0);
    for _ in 0..200 {
        let (origin, way) = (anywhere(rng, 1.6), heading(rng.random_range(0.0..TAU)));
        let is_inside = |range| surface.mean(add_scaled(origin, range, way)).unwrap() < 0.0;
        let (start, mut ranges) = (is_inside(0.0), (1..2500).map(|step| 0.002 * f64::from(step)));
        let twin = ranges.find(|&range| is_inside(range) != start);
        let hit = surface.cast(origin, way.map(|x| 7.0 * x)).unwrap();
        assert_eq!(hit.is_some(), twin.is_some(), "{origin:?} {way:?}");
        if let (Some(hit), Some(twin)) = (hit, twin) {
            assert!((hit.range - twin + 0.001).abs() < 0.0011, "{hit:?} against {twin}");
            assert_eq!(hit.normal[0] * way[0] + hit.normal[1] * way[1] > 0.0, start);
            hits += 1;
        }
    }
    assert!((50..170).contains(&hits), "{hits}");
    let from_afar = surface.cast([-1e6, 0.0], [1.0, 0.0]).unwrap().unwrap();
    assert!((from_afar.range - (1e6 - 1.6)).abs() < 0.01);
}

#[test]
fn no_post_that_a_patched_field_holds_is_overlooked() {
    let rng = &mut Pcg64::seed_from_u64(8);
    let (posts, mut contacts): (Vec<_>, _) =
        ((0..20).map(|_| anywhere(rng, 6.0)).collect(), ring([0.0; 2], -10.0, 4000, rng));
    contacts.iter_mut().for_each(|one| one.origin = Some(one.point.map(|x| 0.9 * x)));
    contacts.extend(posts.iter().flat_map(|&post| ring(post, 0.04, 8, rng)));
    let room = Surface::fit(&contacts).unwrap();
    let held: Vec<_> = posts.into_iter().filter(|&post| room.mean(post).unwrap() < 0.0).collect();
    assert!(!room.is_exact() && held.len() >= 15, "{}", held.len());
    let outline: Vec<_> =
        room.contours(None).unwrap().iter().flat_map(|one| one.points().to_vec()).collect();
    for post in held {
        let beside = add_scaled(post, 0.2, [1.0, 0.0]);
        let (gap, hit) = (room.distance(beside).unwrap(), room.cast(beside, [-1.0, 0.0]).unwrap());
        assert!(gap.unwrap().signed.abs() < 0.2 && hit.unwrap().range < 0.2, "{gap:?} {hit:?}");
        assert!(outline.iter().any(|&on| distance(on, post) < 0.1), "{post:?}");
    }
}

#[test]
fn the_bands_of_distances_and_ranges_cover_a_disc() {
    let (rng, mut covered) = (&mut Pcg64::seed_from_u64(3), [0; 2]);
    for _ in 0..10 {
        let contacts = ring([0.0; 2], 1.0, 40, rng);
        let surface = Surface::builder().contacts(&contacts).noise_std(NOISE).fit().unwrap();
        for _ in 0..50 {
            let (angle, aside) = (rng.random_range(0.0..TAU), rng.random_range(-0.4..0.4_f64));
            let origin = heading(angle).map(|x| 2.0 * x);
            let distance = surface.distance(origin).unwrap().unwrap();
            let hit = surface.cast(origin, heading(angle + aside).map(|x| -x)).unwrap().unwrap();
            let range = 2.0 * aside.cos() - (1.0 - 4.0 * aside.sin().powi(2)).sqrt();
            covered[0] += usize::from((distance.signed - 1.0).abs() < 1.96 * distance.std);
            covered[1] += usize::from((hit.range - range).abs() < 1.96 * hit.std);
            assert!(distance.std < 2.0 * NOISE && hit.std < 4.0 * NOISE);
        }
    }
    assert!(covered.iter().all(|&count| count >= 450), "{covered:?} of 500");
}

#[test]
fn only_seen_room_is_clear_and_a_lower_risk_keeps_further_off() {
    half_seen_rooms(&mut Pcg64::seed_from_u64(4)).iter().for_each(check_clearance);
}

fn check_clearance(room: &Surface<2>) {
    let is_clear = |body| room.is_clear(body, 0.01).unwrap();
    assert!(is_clear(Capsule::sphere([0.0, 1.0], 0.8)));
    assert!(is_clear(Capsule::segment([-1.2, 0.6], [1.2, 0.6], 0.3)));
    assert!(is_clear(Capsule::segment([0.0, 1.0], [0.0, -1.0], 0.0)));
    // Into the wall, through it, in the unseen half, and reaching into that.
    assert!(!is_clear(Capsule::sphere([0.0, 1.5], 0.55)));
    assert!(!is_clear(Capsule::segment([0.0, 1.0], [0.0, 2.5], 0.0)));
    assert!(!is_clear(Capsule::sphere([1.0, -1.0], 0.0)));
    assert!(!is_clear(Capsule::sphere([1.0, 0.2], 0.5)));
    assert!(!is_clear(Capsule::segment([0.0, 1.0], [0.0, -1.0], 0.4)));
    assert!(!is_clear(Capsule::segment([1.0, 1.0], [0.0, -1.0], 0.0)));
    assert!(!is_clear(Capsule::sphere([0.0, 1.0], 1e90)));

    let near = room.distance([0.0, 1.7]).unwrap().unwrap();
    // The nearest hits stand a few noise deviations proud of the wall, so only a tiny risk asks for more.
    let body = |stds: f64| Capsule::sphere([0.0, 1.7], near.signed - stds * near.std);
    assert!(!room.is_clear(body(0.5), 0.5).unwrap());
    let body = body(9.0 * NOISE / near.std);
    assert_eq!([0.01, 1e-300].map(|risk| room.is_clear(body, risk).unwrap()), [true, false]);
    // The unseen wall is 0.3 away.
    let unseen = room.distance([0.5, -1.63]).unwrap().unwrap();
    assert!((unseen.signed.abs() - 0.3).abs() < 2.5 * unseen.std, "{unseen:?}");
}

#[test]
fn bad_questions_are_refused() {
    let disc = Surface::fit(&ring([0.0; 2], 1.0, 12, &mut Pcg64::seed_from_u64(6))).unwrap();
    assert!(disc.cast([2.0, 0.0], [0.0; 2]).is_err());
    assert!(disc.cast([f64::NAN, 0.0], [1.0, 0.0]).is_err());
    assert!(disc.cast_all(&[[2.0, 0.0]], &[]).is_err());
    assert!(disc.signed_distances_into(&[[2.0, 0.0]], &mut []).is_err());
    for (radius, risk) in [(-1.0, 0.1), (f64::NAN, 0.1), (0.1, 0.0), (0.1, 0.6), (0.1, f64::NAN)] {
        assert!(disc.is_clear(Capsule::sphere([2.0, 0.0], radius), risk).is_err());
    }
}

#[test]
fn an_empty_map_has_nothing_to_meet_and_nothing_clear() {
    let map = LiveMap::<2>::with_noise(NOISE).build().unwrap();
    let empty = map.surface();
    assert_eq!(empty.distance([0.0; 2]).unwrap(), None);
    assert_eq!(empty.signed_distances(&[[0.0; 2]]).unwrap(), [f64::INFINITY]);
    assert_eq!(empty.cast([0.0; 2], [1.0, 0.0]).unwrap(), None);
    assert!(!empty.is_clear(Capsule::sphere([0.0; 2], 0.0), 0.5).unwrap());
}

#[test]
fn batches_into_given_lists_allocate_nothing() {
    let [fitted, live] = half_seen_rooms(&mut Pcg64::seed_from_u64(7));
    // So short a batch stays on this thread, where allocations are counted.
    let (points, ways) = ([[0.3, 1.2]; 4], [[0.0, 1.0]; 4]);
    let bodies = points.map(|point| Capsule::segment(point, [0.0, 1.0], 0.1));
    let ask = || {
        fitted.signed_distances_into(&points, &mut [0.0; 4]).unwrap();
        live.signed_distances_into(&points, &mut [0.0; 4]).unwrap();
        live.distance_into(&points, &mut [None; 4]).unwrap();
        live.cast_into(&points, &ways, &mut [None; 4]).unwrap();
        live.clear_into(&bodies, 0.01, &mut [false; 4]).unwrap();
    };
    ask();
    assert_eq!(allocation_counter::measure(ask).count_total, 0);
}
