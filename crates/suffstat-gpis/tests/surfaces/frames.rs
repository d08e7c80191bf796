//! Depth frames in a live map.

use proptest::prelude::*;
use rand::SeedableRng;
use rand_pcg::Pcg64;
use suffstat_gpis::{Admission, Capsule, Contact, LiveMap, Pose};
use suffstat_numeric::quantile;

use crate::rooms::{NOISE, Room, cuboid, random_pose};

fn empty() -> LiveMap<3> {
    LiveMap::with_noise(NOISE).build().unwrap()
}

proptest! {
    #![proptest_config(suffstat_testkit::config(4))]

    /// The rod is one or two pixels wide.
    #[test]
    fn every_pixel_is_in_the_map_or_counted(seed: u64, x in -0.3..0.3f64, z in 1.0..1.7f64) {
        let (mut room, mut rng, mut map) = (Room::furnished(), Pcg64::seed_from_u64(seed), empty());
        room.things.push(cuboid([x, -1.5, z], [x + 0.012, 1.5, z + 0.012]));
        let pose = random_pose(&mut rng, 0.05, 0.1);
        let frame = room.frame(&pose, &mut rng);
        let admissions = map.insert_frame(&frame, pose).unwrap().admissions;
        let passed_over = admissions.iter().filter(|&&admission| admission == Admission::NoReturn);
        prop_assert_eq!(passed_over.count(), frame.mixed_count());
        let points: Vec<_> = frame.pixels().map(|pixel| pose.apply(frame.point(pixel))).collect();
        let gaps = map.surface().signed_distances(&points).unwrap();
        prop_assert!(gaps.iter().all(|gap| gap.abs() <= 10.0 * NOISE));
        prop_assert!(4 * map.len() < points.len());
    }
}

#[test]
fn a_frame_gives_the_map_that_its_pixels_would() {
    let (room, mut rng) = (Room::furnished(), Pcg64::seed_from_u64(1));
    let (frame, other) =
        (room.frame(&Pose::default(), &mut rng), room.frame(&Pose::default(), &mut rng));
    let (mut tiled, mut whole) = (empty(), empty());
    tiled.insert_frame(&frame, Pose::default()).unwrap();
    let contact = |pixel| Contact::without_normal(frame.point(pixel)).with_origin([0.0; 3]);
    whole.insert_all(&frame.pixels().map(contact).collect::<Vec<_>>(), &[]).unwrap();
    let at = |share: f64| {
        other
            .pixels()
            .step_by(7)
            .map(|pixel| other.point(pixel).map(|x| share * x))
            .collect::<Vec<_>>()
    };
    let [tiled_error, whole_error] = [&tiled, &whole].map(|map| {
        quantile(map.surface().signed_distances(&at(1.0)).unwrap().into_iter().map(f64::abs), 0.95)
    });
    assert!(tiled_error < 1.1 * whole_error, "{tiled_error} against {whole_error}");
    for (share, is_seen) in [(0.5, true), (0.9, true), (1.3, false)] {
        let seen = tiled.surface().seen(&at(share));
        assert!(
            seen.iter().filter(|&&seen| seen == is_seen).count() as f64 > 0.97 * seen.len() as f64,
            "{share}"
        );
    }
}

#[test]
fn a_moving_camera_forgets_what_has_gone_and_fills_no_wall_with_clusters() {
    let (mut room, mut rng, mut map) = (Room::furnished(), Pcg64::seed_from_u64(2), empty());
    room.things.push(cuboid([-0.1, -0.2, 1.0], [0.2, 0.2, 1.2]));
    let (body, mut sizes) =
        (Capsule::segment([0.05, 0.0, 1.0], [0.05, 0.0, 1.2], 0.05), Vec::new());
    for number in 0..12 {
        room.things.truncate(if number < 3 { 3 } else { 2 });
        let pose = random_pose(&mut rng, 0.01, 0.01);
        map.insert_frame(&room.frame(&pose, &mut rng), pose).unwrap();
        if number < 5 || number == 11 {
            assert_eq!(map.surface().is_clear(body, 0.01).unwrap(), number == 11, "{number}");
        }
        sizes.push(map.len());
    }
    assert!(sizes[11] < 3 * sizes[0], "{sizes:?}");
}
