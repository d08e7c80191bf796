//! Simulated shapes for the tests of surfaces.

use rand::{RngExt, SeedableRng};
use rand_distr::{StandardNormal, UnitSphere};
use rand_pcg::Pcg64;
use suffstat_geometry::vector::{add_scaled, norm, unit};

use super::{posterior::Surface, process::Process};
use crate::{Contact, KernelKind};

/// A point of a bumpy ball about 2 across.
pub(super) fn on_ball(direction: [f64; 3]) -> [f64; 3] {
    let [x, y, z] = unit(direction).unwrap();
    [x, y, z].map(|c| c * (1.0 + 0.15 * (5.0 * x).sin() * (4.0 * y).cos() + 0.1 * (6.0 * z).sin()))
}

pub(super) fn touches(count: usize, noise: f64, seed: u64) -> Vec<Contact<3>> {
    let mut rng = Pcg64::seed_from_u64(seed);
    let touch = |_| {
        let point = on_ball(rng.sample(UnitSphere));
        let excess = |axis: usize| {
            let moved = add_scaled(point, 1e-6, std::array::from_fn(|a| f64::from(a == axis)));
            norm(moved) - norm(on_ball(moved))
        };
        Contact::new(
            point.map(|x| x + noise * rng.sample::<f64, _>(StandardNormal)),
            [0, 1, 2].map(excess),
        )
    };
    (0..count).map(touch).collect()
}

/// Over true points of the ball: the mean distance to the surface, and the share within the 95% band.
pub(super) fn error_and_coverage(surface: &Surface<3>) -> [f64; 2] {
    let truth: Vec<[f64; 3]> = touches(600, 0.0, 99).iter().map(|contact| contact.point).collect();
    let readings = surface.query_all(&truth).unwrap();
    let distance = readings.iter().map(|at| at.mean.abs() / norm(at.gradient)).sum();
    let covered = readings.iter().filter(|at| at.mean.abs() < 1.96 * at.std).count();
    [distance, covered as f64].map(|sum| sum / 600.0)
}

pub(crate) fn stated(contacts: &[Contact<3>], noise_std: f64) -> Surface<3> {
    let builder =
        Surface::builder().contacts(contacts).length_scale(2.0).signal_std(0.8).prior_mean(0.5);
    builder.noise_std(noise_std).normal_noise_std(0.1).fit().unwrap()
}

/// Noisy touches of the unit sphere; one in five has no normal.
pub(super) fn sphere(count: usize, seed: u64) -> Vec<Contact<3>> {
    let mut rng = Pcg64::seed_from_u64(seed);
    let touch = |index: usize| {
        let normal: [f64; 3] = rng.sample(UnitSphere);
        let point = add_scaled(normal, rng.random_range(-0.01..0.01), normal);
        if index % 5 == 4 { Contact::without_normal(point) } else { Contact::new(point, normal) }
    };
    (0..count).map(touch).collect()
}

pub(crate) fn fixed(contacts: &[Contact<3>], kernel: KernelKind) -> Surface<3> {
    let length_scale = if kernel == KernelKind::ThinPlate { 12.0 } else { 1.5 };
    let builder = Surface::builder().contacts(contacts).kernel(kernel).length_scale(length_scale);
    builder.signal_std(0.8).noise_std(0.02).normal_noise_std(0.1).prior_mean(0.5).fit().unwrap()
}

pub(super) fn process_of(contacts: &[Contact<3>], kernel: KernelKind) -> Process<3> {
    fixed(contacts, kernel).field().process().expect("few contacts are one process").clone()
}

pub(crate) const KERNELS: [KernelKind; 4] = [
    KernelKind::SquaredExponential,
    KernelKind::Matern32,
    KernelKind::Matern52,
    KernelKind::ThinPlate,
];

pub(crate) const PROBE: [f64; 3] = [0.3, -0.6, 0.5];
