//! Refining the poses of groups.

use proptest::prelude::*;
use rand::SeedableRng;
use rand_pcg::Pcg64;
use suffstat_gpis::{
    Contact, Pose, Ray, Surface, SurfaceBuilder,
    geometry::vector::{add_scaled, sub},
};

use crate::rooms::{NOISE, Room, apart, moved, normal, random_pose};

/// Scans of a room, and the error of each one's pose.
struct Survey<const D: usize> {
    scans: Vec<Vec<Contact<D>>>,
    errors: Vec<Pose<D>>,
}

impl<const D: usize> Survey<D> {
    fn new(count: usize, noise: f64, seed: u64) -> Self {
        let (room, mut rng) = (Room::<D>::furnished(), Pcg64::seed_from_u64(seed));
        let beams = if D == 2 { 2500 / count } else { 1500 };
        let scans =
            (0..count).map(|_| room.scan(normal(&mut rng, 0.15), beams, &mut rng)).collect();
        Self {
            scans,
            errors: (0..count).map(|_| random_pose(&mut rng, noise, 0.5 * noise)).collect(),
        }
    }

    fn contacts(&self) -> Vec<Contact<D>> {
        self.scans.iter().zip(&self.errors).flat_map(|(scan, error)| moved(error, scan)).collect()
    }

    fn fit(&self, with: impl Fn(SurfaceBuilder<'_, D>) -> SurfaceBuilder<'_, D>) -> Surface<D> {
        with(Surface::builder().contacts(&self.contacts()).smooth()).fit().unwrap()
    }

    /// The greatest distance between the scans after a fit has moved them.
    fn disagreement(&self, surface: &Surface<D>) -> f64 {
        let groups = surface.refinement().groups.iter().zip(&self.errors);
        let left: Vec<_> = groups.map(|(group, error)| group.correction.after(error)).collect();
        assert_eq!(left.len(), self.scans.len());
        left.iter().map(|pose| apart(pose, &left[0], &self.scans[0])).fold(0.0, f64::max)
    }
}

proptest! {
    #![proptest_config(suffstat_testkit::config(8))]

    #[test]
    fn wrong_poses_are_brought_together_and_right_ones_stay(seed: u64, count in 2..9usize, noise in 0.02..0.05f64) {
        let wrong = Survey::<2>::new(count, noise, seed);
        prop_assert!(wrong.disagreement(&wrong.fit(|builder| builder)) < 2.0 * NOISE);
        let right = Survey::<2>::new(count, 0.0, seed).fit(|builder| builder);
        prop_assert!(!right.refinement().has_moved() && right.refinement().remaining_std == 0.0);
    }
}

#[test]
fn poses_are_refined_in_space_unless_they_are_believed() {
    let survey = Survey::<3>::new(4, 0.03, 1);
    assert!(survey.disagreement(&survey.fit(|builder| builder)) < NOISE);
    assert!(survey.disagreement(&survey.fit(|builder| builder.pose_noise(0.0, None))) > 0.03);
}

#[test]
fn the_band_holds_the_true_walls_though_all_poses_are_off_together() {
    let mut covered = Vec::new();
    for seed in 0..12 {
        let survey = Survey::<2>::new(5, 0.03, seed);
        let truth: Vec<_> = survey.scans[0].iter().map(|one| one.point).collect();
        let found = survey.fit(|builder| builder).distance_all(&truth).unwrap();
        for gap in found.into_iter().flatten() {
            covered.push(f64::from(gap.signed.abs() < 1.96 * gap.std.hypot(NOISE)));
            assert!(gap.std < 0.1);
        }
    }
    assert!(covered.iter().sum::<f64>() > 0.88 * covered.len() as f64);
}

#[test]
fn stating_the_estimated_noise_changes_nothing_and_a_file_keeps_what_is_left() {
    let survey = Survey::<2>::new(6, 0.03, 2);
    let estimated = survey.fit(|builder| builder);
    let noise = estimated.refinement().noise;
    assert!(
        (0.015..0.06).contains(&noise.shift) && (0.005..0.03).contains(&noise.turn),
        "{noise:?}"
    );
    let stated = survey.fit(|builder| builder.pose_noise(noise.shift, Some(noise.turn)));
    assert_eq!(stated.refinement(), estimated.refinement());
    let loaded: Surface<2> =
        serde_json::from_str(&serde_json::to_string(&estimated).unwrap()).unwrap();
    let [before, after] = [estimated, loaded].map(|surface| surface.query([2.0, 0.0]).unwrap().std);
    assert!((before / after - 1.0).abs() < 1e-6 && before > 0.005);
}

#[test]
fn a_miss_moves_with_its_scan() {
    let survey = Survey::<2>::new(4, 0.05, 3);
    let contacts = survey.contacts();
    let misses = [Ray::new(contacts[0].origin.unwrap(), [0.5, 0.5])];
    let surface = Surface::builder().contacts(&contacts).misses(&misses).fit().unwrap();
    let stored = serde_json::to_value(&surface).unwrap();
    let end = surface.refinement().groups[0].correction.apply([0.5, 0.5]);
    assert!(
        end != [0.5, 0.5] && stored["free_space"]["misses"][0]["ends"] == serde_json::json!(end)
    );
}

#[test]
fn a_sensor_that_bends_its_scans_keeps_its_poses_but_for_one_that_is_far_off() {
    let (mut survey, mut rng) = (Survey::<2>::new(8, 0.0, 4), Pcg64::seed_from_u64(4));
    for scan in &mut survey.scans {
        let [phase] = normal(&mut rng, 9.0);
        for contact in scan {
            let way = sub(contact.point, contact.origin.unwrap());
            let angle = way[1].atan2(way[0]) + phase;
            contact.point =
                add_scaled(contact.point, 0.004 * (angle.sin() + (5.0 * angle).sin()), way);
        }
    }
    let surface = survey.fit(|builder| builder);
    let refinement = surface.refinement();
    assert!(
        !refinement.has_moved()
            && refinement.unexplained_std.is_some()
            && refinement.remaining_std > 0.002,
        "{refinement:?}"
    );
    survey.errors[5] = Pose::planar([0.08, -0.06], 0.0);
    let surface = survey.fit(|builder| builder);
    let has_moved =
        surface.refinement().groups.iter().map(|group| group.correction != Pose::default());
    assert!(has_moved.eq((0..8).map(|scan| scan == 5)));
    assert!(survey.disagreement(&surface) < 0.02);
}

#[test]
fn a_frame_that_is_far_off_finds_its_place_or_is_named() {
    let (room, mut rng) = (Room::furnished(), Pcg64::seed_from_u64(5));
    let mut scan = |_| {
        let pose = random_pose(&mut rng, 0.05, 0.05);
        let frame = room.frame(&pose, &mut rng);
        let contact = |pixel| Contact::without_normal(frame.point(pixel)).with_origin([0.0; 3]);
        moved(&pose, &frame.pixels().step_by(3).map(contact).collect::<Vec<_>>())
    };
    let mut survey =
        Survey { scans: (0..5).map(&mut scan).collect(), errors: vec![Pose::default(); 5] };
    survey.errors[2] = Pose::shift([0.0, 0.0, 0.2]);
    let surface = survey.fit(|builder| builder);
    assert!(survey.disagreement(&surface) < 3.0 * NOISE && surface.refinement().misfits.is_empty());
    assert_eq!(survey.fit(|builder| builder.pose_noise(1e-6, None)).refinement().misfits, [2]);
}

#[test]
fn the_lines_of_one_scan_move_only_if_they_are_said_to_be_off() {
    let frame = Room::furnished().frame(&Pose::default(), &mut Pcg64::seed_from_u64(6));
    // A camera's depths come in steps, which whole rows share.
    let stepped =
        |pixel: usize| add_scaled(frame.point(pixel), (pixel / 320 % 2) as f64, [0.0, 0.0, 0.02]);
    let contacts: Vec<_> = frame
        .pixels()
        .step_by(2)
        .map(|pixel| Contact::new(stepped(pixel), [0.0, 0.0, -1.0]))
        .collect();
    let surface = Surface::builder().contacts(&contacts).smooth().fit().unwrap();
    assert!(surface.group_count() > 0 && surface.refinement().groups.is_empty());
    let stated =
        Surface::builder().contacts(&contacts).smooth().pose_noise(0.01, None).fit().unwrap();
    assert!(stated.refinement().has_moved());
}
