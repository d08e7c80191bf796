//! A process against finite differences and a dense solve.

use proptest::prelude::*;
use suffstat_geometry::{ImplicitField, vector::add_scaled};
use suffstat_numeric::Cholesky;
use suffstat_testkit::assert_close;

use super::{
    conditioned::Process,
    evidence::{NegativeLogEvidence, negative_log_evidence},
    prior::{Prior, SurfaceParameters},
    rows::Spread,
    site::{Normal, Site},
};
use crate::surface::shapes::{KERNELS, PROBE, process_of, sphere};

proptest! {
    #![proptest_config(suffstat_testkit::config(16))]

    #[test]
    fn the_evidence_has_the_stated_slopes(kernel in 0..4usize, seed: u64) {
        let process = process_of(&sphere(11, seed), KERNELS[kernel]);
        for (which, slope) in negative_log_evidence(&process).slopes.into_iter().enumerate() {
            let at = |step: f64| {
                let mut p: SurfaceParameters = process.prior.parameters;
                *[&mut p.length_scale, &mut p.signal_std, &mut p.noise_std, &mut p.normal_noise_std][which] *= step.exp();
                -Process::new(Prior::new(p).unwrap(), process.sites.clone()).unwrap().log_evidence()
            };
            assert_close(slope, (at(1e-5) - at(-1e-5)) / 2e-5, 1e-5);
        }
    }

    #[test]
    fn an_estimated_normal_is_a_slope_between_two_values(kernel in 0..4usize, seed: u64) {
        let measured = process_of(&sphere(11, seed), KERNELS[kernel]);
        let mut sites = measured.sites.clone();
        sites.iter_mut().step_by(2).for_each(|site| site.normal = site.normal.direction().map_or(Normal::Unknown, Normal::Estimated));
        let process = Process::new(measured.prior, sites.clone()).unwrap();
        // The posterior mean misses each observation by its weight times its noise variance.
        let (direction, point) = (sites[0].normal.direction().unwrap(), sites[0].point);
        let at = |step| process.value(add_scaled(point, step, direction));
        let miss = process.weights[1] * process.noises()[1] * process.prior.gradient_unit();
        assert_close((at(1e-6) - at(-1e-6)) / 2e-6, 1.0 - miss, 1e-4);
        let NegativeLogEvidence { slopes, mean_slope, .. } = negative_log_evidence(&process);
        for (which, slope) in [slopes[0], mean_slope].into_iter().enumerate() {
            let at = |step: f64| {
                let mut p = process.prior.parameters;
                *[&mut p.length_scale, &mut p.prior_mean][which] *= step.exp();
                -Process::new(Prior::new(p).unwrap(), sites.clone()).unwrap().log_evidence()
            };
            assert_close(slope, (at(1e-5) - at(-1e-5)) / 2e-5, 1e-5);
        }
    }

        #[test]
    fn strips_hold_the_covariances_of_each_pair_of_sites(kernel in 0..4usize, kinds in prop::collection::vec(0..3u8, 1..40), seed: u64) {
        let measured = process_of(&sphere(kinds.len(), seed), KERNELS[kernel]);
        let mut sites = measured.sites.clone();
        for (site, kind) in sites.iter_mut().zip(kinds).filter(|(_, kind)| *kind > 0) {
            site.normal = site.normal.direction().filter(|_| kind == 1).map_or(Normal::Unknown, Normal::Estimated);
        }
        let process = Process::new(measured.prior, sites).unwrap();
        let (basis, gram) = (&process.basis, process.basis.gram());
        let mut twin = faer::Mat::zeros(basis.row_count(), basis.row_count());
        for (index, site) in process.sites.iter().enumerate() {
            basis.columns_of(site, twin.get_mut(.., basis.rows(index)));
        }
        (0..twin.nrows()).for_each(|i| (0..=i).for_each(|j| assert!((gram[(i, j)] - twin[(i, j)]).abs() < 1e-12)));
        let mut std = [0.0];
        Spread::default().stds_into(basis, &process.noises(), &[PROBE], &mut std).unwrap();
        assert_close(0.8 * std[0], process.stds(&[PROBE])[0], 1e-9);
    }

    #[test]
    fn the_process_is_that_of_a_dense_solve(kernel in 0..4usize, seed: u64) {

        let process = process_of(&sphere(16, seed), KERNELS[kernel]);
        let (lower, noises, rows) = (process.basis.gram(), process.noises(), process.basis.row_count());
        let matrix = faer::Mat::from_fn(rows, rows, |i, j| lower[(i.max(j), i.min(j))] + if i == j { noises[i] } else { 0.0 });
        let mut cross = faer::Mat::zeros(rows, 1);
        process.basis.columns_of(&Site::measured(PROBE, 0.0), cross.as_mut());
        let solved = Cholesky::new(matrix).unwrap().solved(cross.col_as_slice(0).to_vec());
        let along = |other: &[f64]| solved.iter().zip(other).map(|(a, b)| a * b).sum::<f64>();
        assert_close(process.value(PROBE), 0.5 + 0.8 * along(&process.targets()), 1e-9);
        assert_close(process.stds(&[PROBE])[0], 0.8 * (1.0 - along(cross.col_as_slice(0))).sqrt(), 1e-9);
    }
}
