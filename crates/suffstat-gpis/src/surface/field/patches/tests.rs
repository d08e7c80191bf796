//! The patched surface against the exact one.

use std::sync::Arc;

use proptest::prelude::*;
use suffstat_geometry::Bounds;

use super::{Patches, cell::Layout};
use crate::surface::{
    field::interface::Calibrated,
    posterior::Surface,
    process::points_of,
    shapes::{error_and_coverage, on_ball, stated, touches},
};

fn as_patches(exact: &Surface<3>) -> Surface<3> {
    let (sites, prior) = (exact.field().sites().to_vec(), *exact.field().prior());
    let layout = Layout::over(Bounds::around(points_of(&sites)).unwrap(), sites.len());
    let fit = Calibrated {
        field: Arc::new(Patches::new(prior, layout, sites).unwrap()),
        ..exact.fit.clone()
    };
    Surface::new(fit, exact.free_space.clone(), exact.domain, None, Default::default())
}

#[test]
fn patches_are_nearly_as_good_as_the_exact_surface() {
    let exact = Surface::fit(&touches(1000, 0.005, 1)).unwrap();
    let ([ours, coverage], [twin, twin_coverage]) =
        (error_and_coverage(&as_patches(&exact)), error_and_coverage(&exact));
    assert!(exact.is_exact() && ours < 1.1 * twin, "{ours} against {twin}");
    assert!(coverage > 0.91 && (coverage - twin_coverage).abs() < 0.02, "{coverage}");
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
}

proptest! {
    #![proptest_config(suffstat_testkit::config(3))]

    #[test]
    fn the_field_and_its_std_have_no_seams(seed: u64) {
        let surface = as_patches(&stated(&touches(400, 0.005, seed), 0.005));
        let step = 5e-4;
        let line: Vec<[f64; 3]> = (0..5000).map(|i| [step * f64::from(i) - 1.25, 0.3, 0.85]).collect();
        let (readings, stds) = (surface.query_all(&line).unwrap(), surface.field().stds(&line));
        for (index, three) in readings.windows(3).enumerate() {
            prop_assert!(((three[2].mean - three[0].mean) / (2.0 * step) - three[1].gradient[0]).abs() < 0.01, "at {index}");
            prop_assert!((stds[index + 1] - stds[index]).abs() < step, "at {index}");
        }
        for index in (0..5000).step_by(500) {
            prop_assert!((surface.query(line[index]).unwrap().std / readings[index].std - 1.0).abs() < 1e-6);
        }
    }
}
