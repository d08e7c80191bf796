//! Simulated rooms, the scans and depth frames taken in them, and poses.

use std::array::from_fn;

use rand::RngExt;
use rand_distr::StandardNormal;
use rand_pcg::Pcg64;
use suffstat_gpis::{
    Contact, DepthFrame, Pinhole, Pose,
    geometry::{
        Bounds, Line,
        vector::{distance, norm, unit},
    },
};

pub(crate) const NOISE: f64 = 0.005;
pub(crate) const CAMERA: Pinhole =
    Pinhole { focal_lengths: [150.0; 2], principal_point: [79.5, 59.5] };
pub(crate) const WIDTH: usize = 160;

pub(crate) fn normal<const N: usize>(rng: &mut Pcg64, std: f64) -> [f64; N] {
    from_fn(|_| std * rng.sample::<f64, _>(StandardNormal))
}

/// With about these stds. A large `turn` makes every rotation alike.
pub(crate) fn random_pose<const D: usize>(rng: &mut Pcg64, shift: f64, turn: f64) -> Pose<D> {
    let [x, y, z] = normal(rng, 0.5 * turn);
    let quaternion = unit(if D == 2 { [0.0, 0.0, z, 1.0] } else { [x, y, z, 1.0] }).unwrap();
    let rotation = Pose::of_quaternion([0.0; 3], quaternion).unwrap().rotation();
    Pose::new(from_fn(|i| from_fn(|j| rotation[i][j])), normal(rng, shift)).unwrap()
}

pub(crate) fn moved<const D: usize>(pose: &Pose<D>, contacts: &[Contact<D>]) -> Vec<Contact<D>> {
    let moved = |&(mut contact): &Contact<D>| {
        contact.point = pose.apply(contact.point);
        contact.normal = contact.normal.map(|normal| pose.rotate(normal));
        contact.origin = contact.origin.map(|origin| pose.apply(origin));
        contact
    };
    contacts.iter().map(moved).collect()
}

/// The mean distance between where two poses put some contacts.
pub(crate) fn apart<const D: usize>(a: &Pose<D>, b: &Pose<D>, contacts: &[Contact<D>]) -> f64 {
    let gaps = contacts.iter().map(|one| distance(a.apply(one.point), b.apply(one.point)));
    gaps.sum::<f64>() / contacts.len() as f64
}

/// A box of air around the origin, with solid boxes in it.
pub(crate) struct Room<const D: usize> {
    pub(crate) walls: Bounds<D>,
    pub(crate) things: Vec<Bounds<D>>,
}

pub(crate) fn cuboid<const D: usize>(low: [f64; 3], high: [f64; 3]) -> Bounds<D> {
    Bounds { low: from_fn(|axis| low[axis]), high: from_fn(|axis| high[axis]) }
}

impl<const D: usize> Room<D> {
    /// It has no symmetry.
    pub(crate) fn furnished() -> Self {
        let things = vec![
            cuboid([1.0, 0.6, 0.8], [2.0, 1.5, 2.0]),
            cuboid([-1.2, -1.5, 1.0], [-0.6, -0.8, 1.6]),
        ];
        Self { walls: cuboid([-2.0, -1.5, -1.0], [2.0, 1.5, 2.0]), things }
    }

    pub(crate) fn range(&self, line: Line<D>) -> f64 {
        let entries = self.things.iter().filter_map(|thing| Some(thing.stretch(line, 0.0)?.entry));
        entries.fold(self.walls.stretch(line, 0.0).unwrap().exit, f64::min)
    }

    /// Beams in all directions, of which those within a range of 6 return.
    pub(crate) fn scan(&self, origin: [f64; D], beams: usize, rng: &mut Pcg64) -> Vec<Contact<D>> {
        let beam = |_| {
            let line = Line { origin, direction: unit(normal(rng, 1.0)).unwrap() };
            let range = self.range(line) + normal::<1>(rng, NOISE)[0];
            (range < 6.0).then(|| Contact::without_normal(line.at(range)).with_origin(origin))
        };
        (0..beams).filter_map(beam).collect()
    }
}

impl Room<3> {
    pub(crate) fn frame(&self, pose: &Pose<3>, rng: &mut Pcg64) -> DepthFrame {
        let depth = |pixel: usize| {
            let way = CAMERA.back_project([pixel % WIDTH, pixel / WIDTH].map(|x| x as f64), 1.0);
            let line =
                Line { origin: pose.translation(), direction: pose.rotate(unit(way).unwrap()) };
            self.range(line) / norm(way) + normal::<1>(rng, NOISE)[0]
        };
        DepthFrame::new((0..WIDTH * 120).map(depth).collect(), WIDTH, CAMERA)
    }
}
