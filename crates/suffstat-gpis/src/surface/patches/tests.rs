//! The patched surface against the exact one.

use proptest::prelude::*;
use rand::{RngExt, SeedableRng};
use rand_distr::{StandardNormal, UnitSphere};
use rand_pcg::Pcg64;

use super::Layout;
use crate::{
    Contact, Surface,
    surface::engine::Engine,
    vector::{Bounds, add_scaled, norm, unit},
};

/// A point of a bumpy ball about 2 across.
pub(in crate::surface) fn on_ball(direction: [f64; 3]) -> [f64; 3] {
    let [x, y, z] = unit(direction).unwrap();
    [x, y, z].map(|c| c * (1.0 + 0.15 * (5.0 * x).sin() * (4.0 * y).cos() + 0.1 * (6.0 * z).sin()))
}

pub(in crate::surface) fn touches(count: usize, noise: f64, seed: u64) -> Vec<Contact<3>> {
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

fn as_patches(exact: &Surface<3>) -> Surface<3> {
    let sites = exact.engine.sites().to_vec();
    let layout =
        Layout::over(Bounds::around(sites.iter().map(|site| site.point)).unwrap(), sites.len());
    Surface {
        engine: Engine::patched(*exact.engine.prior(), layout, sites).unwrap(),
        ..exact.clone()
    }
}

/// Over true points of the ball: the mean distance to the surface, and the share within the 95% band.
pub(in crate::surface) fn error_and_coverage(surface: &Surface<3>) -> [f64; 2] {
    let truth: Vec<[f64; 3]> = touches(600, 0.0, 99).iter().map(|contact| contact.point).collect();
    let readings = surface.query_all(&truth).unwrap();
    let distance: f64 =
        readings.iter().map(|reading| reading.mean.abs() / norm(reading.gradient)).sum();
    [
        distance,
        readings.iter().filter(|reading| reading.mean.abs() < 1.96 * reading.std).count() as f64,
    ]
    .map(|sum| sum / 600.0)
}

#[test]
fn patches_are_nearly_as_good_as_the_exact_surface() {
    let exact = Surface::fit(&touches(1000, 0.005, 1)).unwrap();
    let ([ours, coverage], [twin, twin_coverage]) =
        (error_and_coverage(&as_patches(&exact)), error_and_coverage(&exact));
    assert!(exact.is_exact() && ours < 1.1 * twin, "{ours} against {twin}");
    assert!(coverage > 0.91 && (coverage - twin_coverage).abs() < 0.02, "{coverage}");
}

pub(in crate::surface) fn stated(contacts: &[Contact<3>], noise_std: f64) -> Surface<3> {
    let builder =
        Surface::builder().contacts(contacts).length_scale(2.0).signal_std(0.8).prior_mean(0.5);
    builder.noise_std(noise_std).normal_noise_std(0.1).fit().unwrap()
}

#[test]
fn dense_points_are_summarised_and_still_reduce_noise() {
    // Voxels stop shrinking at a few noise deviations, so under heavy noise they blur the ball's bumps.
    for (noise, most) in [(0.01, 0.6), (0.03, 0.75)] {
        let error = |count| error_and_coverage(&stated(&touches(count, noise, 2), noise))[0];
        let [few, many] = [3_000, 60_000].map(error);
        assert!(many < most * few, "{many} against {few}");
    }
}

#[test]
fn holes_close_and_the_sign_is_right_far_away() {
    let contacts: Vec<_> =
        touches(3000, 0.003, 3).into_iter().filter(|contact| contact.point[2] < 0.8).collect();
    let surface = stated(&contacts, 0.003);
    let mesh = surface.mesh(Some(24)).unwrap();
    assert_eq!(mesh.triangles().len(), 2 * mesh.vertices().len() - 4);
    assert!(
        !surface.is_exact()
            && surface.mean([0.0; 3]).unwrap() < 0.0
            && surface.mean([3.0; 3]).unwrap() > 0.0
    );
    let [hole, seen] = [1.0, -1.0].map(|z| surface.query(on_ball([0.0, 0.0, z])).unwrap().std);
    assert!(hole > 5.0 * seen);

    let loaded: Surface<3> =
        serde_json::from_str(&serde_json::to_string(&surface).unwrap()).unwrap();
    assert_eq!(loaded.query([0.5, 0.7, 0.1]).unwrap(), surface.query([0.5, 0.7, 0.1]).unwrap());
}

proptest! {
    #![proptest_config(suffstat_testkit::config(3))]

    #[test]
    fn the_field_and_its_std_have_no_seams(seed: u64) {
        let surface = as_patches(&stated(&touches(400, 0.005, seed), 0.005));
        let step = 5e-4;
        let line: Vec<[f64; 3]> = (0..5000).map(|i| [step * f64::from(i) - 1.25, 0.3, 0.85]).collect();
        let readings = surface.query_all(&line).unwrap();
        for (index, three) in readings.windows(3).enumerate() {
            prop_assert!(((three[2].mean - three[0].mean) / (2.0 * step) - three[1].gradient[0]).abs() < 0.01, "at {index}");
            prop_assert!((three[1].std - three[0].std).abs() < step, "at {index}");
        }
        for index in (0..5000).step_by(500) {
            prop_assert!((surface.query(line[index]).unwrap().std / readings[index].std - 1.0).abs() < 1e-6);
        }
    }
}
