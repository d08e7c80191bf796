//! The live map against fresh fits and simulated truth.

use rand::{RngExt, SeedableRng};
use rand_distr::{StandardNormal, UnitCircle};
use rand_pcg::Pcg64;
use suffstat_geometry::Ray;

use super::map::{Admission, LiveMap};
use crate::Contact;
use crate::surface::{
    posterior::Surface,
    process::SurfaceParameters,
    shapes::{error_and_coverage, on_ball, stated, touches},
};

fn live_map() -> crate::LiveMapBuilder<3> {
    LiveMap::builder(SurfaceParameters::for_object(2.0, 0.005))
}

#[test]
fn a_live_map_follows_insertions_and_removals() {
    let (mut map, contacts) = (live_map().build().unwrap(), touches(500, 0.005, 4));
    let mut admit = |contact| match map.insert(contact).unwrap() {
        Admission::Admitted(id) => Some(id),
        Admission::Merged(_) => None,
        refusal => panic!("{refusal:?}"),
    };
    let [first, later] = [&contacts[..300], &contacts[300..]]
        .map(|contacts| contacts.iter().filter_map(|&contact| admit(contact)).collect::<Vec<_>>());
    let stray = Contact::new(on_ball([1.0; 3]).map(|x| 1.2 * x), [1.0; 3]);
    let stray_id = admit(stray).unwrap();
    let (snapshot, pulled) = (map.surface().clone(), map.surface().mean(stray.point).unwrap());

    assert!(later.iter().chain([&stray_id]).all(|&id| map.remove(id)) && !map.remove(stray_id));
    assert_eq!([map.len(), map.surface().field().sites().len()], [first.len(); 2]);
    assert!(pulled < 0.05 && map.surface().mean(stray.point).unwrap() > 0.12);
    assert_eq!(
        std::thread::spawn(move || snapshot.mean(stray.point).unwrap()).join().unwrap(),
        pulled
    );
    let fresh = stated(&contacts[..300], 0.005);
    assert!(error_and_coverage(map.surface())[0] < 1.15 * error_and_coverage(&fresh)[0]);

    assert!((0.003..0.008).contains(&map.reestimate().unwrap().noise_std));
    assert!(first.iter().all(|&id| map.remove(id)));
    assert_eq!(map.surface().mean([0.0; 3]).unwrap(), map.surface().parameters().prior_mean);
}

#[test]
fn gates_keep_a_live_map_bounded() {
    let mut map = live_map().lambda(1.0).outlier_gate(4.0).build().unwrap();
    let circle = |step: u32| {
        let (sin, cos) = (2.4 * f64::from(step)).sin_cos();
        Contact::new([cos, sin, 0.0], [cos, sin, 0.0])
    };
    (0..300).for_each(|step| _ = map.insert(circle(step)).unwrap());
    let later = (300..2000).map(|step| map.insert(circle(step)).unwrap());
    assert!(later.filter(|&answer| answer != Admission::Redundant).count() <= 2 && map.len() < 50);
    assert_eq!(
        map.insert(Contact::new([0.9, 0.0, 0.0], [1.0, 0.0, 0.0])).unwrap(),
        Admission::Outlier
    );
    assert!(map.insert(Contact::new([1.0; 3], [f64::NAN; 3])).is_err());

    let mut small = live_map().capacity(3).build().unwrap();
    (0..5).for_each(|step| _ = small.insert(circle(step)).unwrap());
    assert_eq!(small.len(), 3);
}

fn self_scaled(contacts: &[Contact<3>], batch: usize) -> LiveMap<3> {
    let mut map = LiveMap::with_noise(0.005).build().unwrap();
    contacts.chunks(batch).for_each(|batch| _ = map.insert_all(batch, &[]).unwrap());
    map
}

/// The contacts, each reached by a straight move from outside.
fn probed(contacts: Vec<Contact<3>>) -> Vec<Contact<3>> {
    contacts.into_iter().map(|one| one.with_origin(one.point.map(|x| 1.5 * x))).collect()
}

#[test]
fn given_only_the_noise_it_matches_a_batch_fit_and_its_std_covers() {
    let measured = probed(touches(600, 0.005, 5));
    let rays: Vec<_> = measured.iter().map(|&one| Contact { normal: None, ..one }).collect();
    let bare: Vec<_> = measured.iter().map(|one| Contact::without_normal(one.point)).collect();
    let batch = |contacts: &[_]| error_and_coverage(&Surface::fit(contacts).unwrap())[0];
    let twins = [batch(&measured), batch(&rays)];
    for (contacts, twin) in [(measured, twins[0]), (rays, twins[1]), (bare, twins[1])] {
        let map = self_scaled(&contacts, 7);
        let [error, coverage] = error_and_coverage(map.surface());
        assert!(error < 1.25 * twin && coverage > 0.92, "{error} against {twin}; {coverage}");
        assert!(map.len() > 580 && map.surface().parameters().noise_std == 0.005, "{}", map.len());
        assert!(map.surface().mean([0.0; 3]).unwrap() < 0.0);
        assert!(map.surface().mean([1.0; 3]).unwrap() > 0.0);
    }
}

fn moved(contacts: &[Contact<3>], shift: f64) -> Vec<Contact<3>> {
    let shifted = |[x, y, z]: [f64; 3]| [x + shift, y, z];
    let moved = |one: &Contact<3>| Contact {
        point: shifted(one.point),
        origin: one.origin.map(shifted),
        ..*one
    };
    contacts.iter().map(moved).collect()
}

#[test]
fn a_moved_object_is_forgotten_where_it_was() {
    let contacts = probed(touches(1600, 0.005, 7));
    let mut map = self_scaled(&moved(&contacts[..800], 0.15), 800);
    let insert = |batch| map.insert_all(batch, &[]).unwrap().forgotten;
    let forgotten: Vec<_> = contacts[800..].chunks(10).flat_map(insert).collect();
    let fresh = error_and_coverage(self_scaled(&contacts[800..], 10).surface())[0];
    let [error, coverage] = error_and_coverage(map.surface());
    assert!(error < 1.5 * fresh && coverage > 0.9, "{error} against {fresh}; {coverage}");
    assert!(forgotten.iter().filter(|&&id| u64::from(id) >= 800).count() < 8);
}

#[test]
fn a_fit_follows_a_moved_object_too_and_keeps_all_of_a_still_one() {
    let mut contacts = probed(touches(1000, 0.005, 7));
    let fit = |contacts: &[_]| {
        Surface::builder().contacts(contacts).noise_std(0.005).smooth().fit().unwrap()
    };
    assert!(fit(&contacts).discarded().is_empty());
    contacts.splice(..400, moved(&contacts[..400], 0.3));
    let (surface, fresh) = (fit(&contacts), fit(&contacts[400..]));
    let [error, twin] = [&surface, &fresh].map(|surface| error_and_coverage(surface)[0]);
    assert!(error < 1.5 * twin && surface.discarded().moved.len() > 300, "{error} against {twin}");
}

#[test]
fn one_wild_reading_erases_nothing() {
    let mut map = self_scaled(&probed(touches(400, 0.005, 8)), 400);
    let through = Ray::new([0.1, 0.2, 3.0], [0.1, 0.2, -3.0]);
    assert_eq!(map.insert_all(&[], &[through]).unwrap().forgotten, []);
}

#[test]
fn a_lifted_lid_goes_and_the_unseen_floor_around_it_stays() {
    let mut rng = Pcg64::seed_from_u64(11);
    let mut from_above = |count: usize, half: f64, lid: f64| -> Vec<_> {
        let touch = |_| {
            let [x, y] = [(); 2].map(|()| rng.random_range(-half..half));
            let z = if x.abs().max(y.abs()) < 0.3 { lid } else { 0.0 };
            let point = [x, y, z + 0.005 * rng.sample::<f64, _>(StandardNormal)];
            Contact::new(point, [0.0, 0.0, 1.0]).with_origin([x, y, 1.0])
        };
        (0..count).map(touch).collect()
    };
    let mut map = self_scaled(&from_above(1000, 1.0, 0.15), 1000);
    let heights = |map: &LiveMap<3>| -> Vec<_> {
        map.surface().field().sites().iter().map(|site| site.point[2]).collect()
    };
    let floor = heights(&map).iter().filter(|&&z| z < 0.1).count();
    (0..20).for_each(|_| _ = map.insert_all(&from_above(10, 0.3, 0.0), &[]).unwrap());
    assert!(heights(&map).iter().all(|&z| z < 0.1) && map.len() > floor + 150);
}

/// Moves into its slots cross the planes of the contacts beside them, and those on its ribs cover the ones below.
#[test]
fn a_still_ribbed_plate_loses_no_contact() {
    let (mut map, mut rng) =
        (LiveMap::with_noise(0.001).build().unwrap(), Pcg64::seed_from_u64(13));
    for _ in 0..300 {
        let touch = |_| {
            let [x, y] = [(); 2].map(|()| rng.random_range(0.0..1.0_f64));
            // The slots narrow along the plate, and so are touched ever more seldom.
            let z = if (12.0 * x).fract() < 0.5 * y { 0.0 } else { 0.03 };
            let point = [x, y, z + 0.001 * rng.sample::<f64, _>(StandardNormal)];
            Contact::new(point, [0.0, 0.0, 1.0]).with_origin([x, y, 0.3])
        };
        assert_eq!(
            map.insert_all(&(0..10).map(touch).collect::<Vec<_>>(), &[]).unwrap().forgotten,
            []
        );
    }
}

#[test]
fn a_leg_too_small_for_the_field_still_counts_as_nearest() {
    let (mut map, mut rng) = (LiveMap::with_noise(0.01).build().unwrap(), Pcg64::seed_from_u64(12));
    for _ in 0..30 {
        let beam = |_| {
            let x: f64 = rng.random_range(-2.0..2.0);
            let y = if x.abs() < 0.015 { 1.92 } else { 2.0 };
            Contact::without_normal([x, y + 0.01 * rng.sample::<f64, _>(StandardNormal)])
                .with_origin([x, 0.0])
        };
        map.insert_all(&(0..400).map(beam).collect::<Vec<_>>(), &[]).unwrap();
    }
    let distances = map.surface().signed_distances(&[[0.0, 1.5], [1.0, 1.5]]).unwrap();
    assert!(
        (distances[0] - 0.42).abs() < 0.01 && (distances[1] - 0.5).abs() < 0.01,
        "{distances:?}"
    );
}

/// A sweep of a round room, from near its middle.
fn scan(radius: f64, turn: u32) -> Vec<Contact<2>> {
    let mut rng = Pcg64::seed_from_u64(turn.into());
    let beam = |_| {
        let range = radius + 0.01 * rng.sample::<f64, _>(StandardNormal);
        let end = rng.sample::<[f64; 2], _>(UnitCircle).map(|x| range * x);
        Contact::without_normal(end).with_origin([0.2, 0.1])
    };
    (0..200).map(beam).collect()
}

#[test]
fn repeated_scans_add_no_memory_and_free_space_yields_to_contacts() {
    let mut map = LiveMap::with_noise(0.01).build().unwrap();
    let mut sizes = Vec::new();
    for turn in 0..60 {
        map.insert_all(&scan(2.0, turn), &[]).unwrap();
        sizes.push(serde_json::to_string(&map).unwrap().len());
    }
    assert!(sizes[59] < sizes[19] * 5 / 4, "{sizes:?}");
    let is_free = |map: &LiveMap<2>, x| map.surface().seen(&[[x, 0.1]])[0];
    assert!(is_free(&map, 1.3) && !is_free(&map, 2.3));
    (60..63).for_each(|turn| _ = map.insert_all(&scan(1.0, turn), &[]).unwrap());
    assert!(is_free(&map, 0.7) && !is_free(&map, 1.3));
}

#[test]
fn eviction_keeps_what_informs() {
    let mut contacts = touches(1500, 0.005, 9);
    contacts.sort_by(|a, b| a.point[2].total_cmp(&b.point[2]));
    let mut map = LiveMap::with_noise(0.005).capacity(200).build().unwrap();
    contacts.chunks(25).for_each(|batch| _ = map.insert_all(batch, &[]).unwrap());
    let random = self_scaled(&touches(200, 0.005, 9), 25);
    let [kept, random] = [&map, &random].map(|map| error_and_coverage(map.surface())[0]);
    assert!(map.len() == 200 && kept < 0.8 * random, "{kept} against {random}");
}

#[test]
fn a_stored_map_goes_on_exactly() {
    let contacts = probed(touches(500, 0.005, 10));
    let misses = [Ray::new([0.0, 0.0, 2.0], [0.0, 0.0, 0.5])];
    for builder in [live_map().lambda(0.01), LiveMap::with_noise(0.005).capacity(300)] {
        let mut map = builder.build().unwrap();
        map.insert_all(&contacts[..200], &misses).unwrap();
        map.insert_all(&moved(&contacts[200..250], 0.2), &[]).unwrap();
        let text = serde_json::to_string(&map).unwrap();
        let mut resumed: LiveMap<3> = serde_json::from_str(&text).unwrap();
        for batch in moved(&contacts[250..], 0.2).chunks(50) {
            assert_eq!(
                resumed.insert_all(batch, &misses).unwrap(),
                map.insert_all(batch, &misses).unwrap()
            );
        }
        assert_eq!(resumed.remove(3.into()), map.remove(3.into()));
        let places: Vec<_> = contacts.iter().map(|one| one.point.map(|x| 0.9 * x)).collect();
        assert_eq!(
            resumed.surface().query_all(&places).unwrap(),
            map.surface().query_all(&places).unwrap()
        );
        assert!(serde_json::from_str::<LiveMap<2>>(&text).is_err());
    }
}
