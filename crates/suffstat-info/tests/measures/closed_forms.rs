//! Tables and Gaussians against their definitions and known values.

use std::f64::consts::{E, TAU};

use proptest::{collection::vec, prelude::*};
use suffstat_info::{Distribution, Error, FeatureMap, Gaussian, JointTable, ThreeWayTable};

#[track_caller]
fn assert_close(found: f64, expected: f64) {
    assert!((found - expected).abs() < 1e-10, "{found} is not {expected}");
}

/// Weights with many zeros, but not only zeros.
fn weights(count: usize) -> impl Strategy<Value = Vec<f64>> {
    vec(prop_oneof![1 => Just(0.0), 3 => 0.01..1.0], count)
        .prop_filter("no weight", |weights| weights.iter().any(|&weight| weight > 0.0))
}

/// A Aᵀ + I/10, of size 3.
fn covariance() -> impl Strategy<Value = Vec<f64>> {
    vec(-2.0..2.0, 9).prop_map(|a| {
        let product = |i: usize, j: usize| (0..3).map(|k| a[3 * i + k] * a[3 * j + k]).sum::<f64>();
        (0..9).map(|at| product(at / 3, at % 3) + 0.1 * f64::from(at % 4 == 0)).collect()
    })
}

fn cofactor(m: &[f64], i: usize, j: usize) -> f64 {
    let at = |di: usize, dj: usize| m[(i + di) % 3 * 3 + (j + dj) % 3];
    at(1, 1) * at(2, 2) - at(1, 2) * at(2, 1)
}

fn det(m: &[f64]) -> f64 {
    (0..3).map(|j| m[j] * cofactor(m, 0, j)).sum()
}

fn inverse(m: &[f64]) -> Vec<f64> {
    (0..9).map(|at| cofactor(m, at % 3, at / 3) / det(m)).collect()
}

proptest! {
    #![proptest_config(suffstat_testkit::config(64))]

    #[test]
    fn mutual_information_is_the_divergence_from_independence(cells in weights(12)) {
        let table = JointTable::from_weights([3, 4], &cells)?;
        let (x, y) = (table.row_marginal(), table.column_marginal());
        let product = (0..12).map(|at| x.probabilities()[at / 4] * y.probabilities()[at % 4]);
        let apart = Distribution::new(&Vec::from_iter(product))?;
        let together = Distribution::from_weights(&cells)?;
        let information = together.kl_divergence(&apart)?;
        assert_close(table.mutual_information(), information);
        assert_close(table.transposed().mutual_information(), information);
        assert_close(table.conditional_entropy(), x.entropy() - information);
        assert_close(together.cross_entropy(&apart)?, table.entropy() + information);
    }

    #[test]
    fn conditional_information_is_the_mean_over_slices(cells in weights(24)) {
        let mut mean = 0.0;
        for z in 0..4 {
            let slice: Vec<f64> = cells[z..].iter().step_by(4).copied().collect();
            let share = slice.iter().sum::<f64>() / cells.iter().sum::<f64>();
            if share > 0.0 {
                mean += share * JointTable::from_weights([2, 3], &slice)?.mutual_information();
            }
        }
        let table = ThreeWayTable::from_weights([2, 3, 4], &cells)?;
        assert_close(table.conditional_mutual_information(), mean);
    }

    #[test]
    fn processing_loses_the_score(
        cells in weights(15),
        rows in vec(weights(4), 5),
        labels in vec(0..3, 5),
    ) {
        let table = JointTable::from_weights([3, 5], &cells)?;
        let chances = rows.iter().flat_map(|row| row.iter().map(|w| w / row.iter().sum::<f64>()));
        let random = FeatureMap::random([5, 4], &Vec::from_iter(chances))?;
        for map in [random, FeatureMap::deterministic(&labels)] {
            let lost = table.mutual_information() - table.through(&map)?.mutual_information();
            prop_assert!(lost > -1e-12);
            assert_close(table.sufficiency_score(&map)?, lost);
            prop_assert!(table.is_sufficient(&map, lost + 1e-6)?);
            prop_assert!(lost < 1e-6 || !table.is_sufficient(&map, 0.9 * lost)?);
        }
    }

    #[test]
    fn the_minimal_statistic_merges_exactly_the_proportional_columns(
        kinds in vec(0..4_usize, 7),
        scales in vec(0.01..1.0, 7),
    ) {
        let posteriors = [[1.0, 0.0], [0.3, 0.7], [0.300_001, 0.7], [0.5, 0.5]];
        let cells = (0..14).map(|at| scales[at % 7] * posteriors[kinds[at % 7]][at / 7]);
        let table = JointTable::from_weights([2, 7], &Vec::from_iter(cells))?;
        let minimal = FeatureMap::deterministic(&table.minimal_sufficient_statistic());
        prop_assert!(table.is_sufficient(&minimal, 0.0)?);
        prop_assert_eq!(minimal, FeatureMap::deterministic(&kinds));
    }

    #[test]
    fn gaussians_match_determinants_and_inverses(
        a in covariance(),
        b in covariance(),
        mean in vec(-2.0..2.0, 3),
    ) {
        let (p, q) = (Gaussian::new(&mean, &a)?, Gaussian::centred(&b)?);
        assert_close(p.entropy(), 0.5 * ((TAU * E).powi(3) * det(&a)).ln());
        let moment = |at: usize| a[at] + mean[at / 3] * mean[at % 3];
        let trace: f64 = (0..9).map(|at| inverse(&b)[at] * moment(at)).sum();
        assert_close(p.kl_divergence(&q)?, 0.5 * (trace - 3.0 + (det(&b) / det(&a)).ln()));
        assert_close(p.mutual_information(&[2, 0], &[1])?, 0.5 * (a[4] * inverse(&a)[4]).ln());
    }

    #[test]
    fn graded_sufficiency_is_the_ratio_of_posterior_precisions(
        prior in covariance(),
        noise_stds in vec(0.1..2.0_f64, 3),
        kept in vec(0..3_usize, 0..4),
    ) {
        let log_det = |kept: &[usize]| {
            let mut precision = inverse(&prior);
            for i in (0..3).filter(|i| kept.contains(i)) {
                precision[4 * i] += noise_stds[i].powi(-2);
            }
            det(&precision).ln()
        };
        let graded = Gaussian::centred(&prior)?.graded_sufficiency(&noise_stds, &kept)?;
        assert_close(graded, 0.5 * (log_det(&[0, 1, 2]) - log_det(&kept)));
    }
}

#[test]
fn impossible_outcomes_and_shared_variables_give_infinity() -> Result<(), Error> {
    let (fair, certain) = (Distribution::new(&[0.5, 0.5])?, Distribution::new(&[1.0, 0.0])?);
    assert_eq!(fair.kl_divergence(&certain)?, f64::INFINITY);
    assert_eq!(fair.cross_entropy(&certain)?, f64::INFINITY);
    assert_close(certain.kl_divergence(&fair)?, 2.0_f64.ln());
    assert!(certain.entropy().is_sign_positive());
    assert_eq!(Gaussian::centred(&[2.0])?.mutual_information(&[0], &[0])?, f64::INFINITY);
    Ok(())
}

#[test]
fn bad_input_is_refused_with_its_cause() {
    assert_eq!(Distribution::new(&[0.5, 0.25]), Err(Error::NotNormalised { sum: 0.75 }));
    assert!(matches!(Distribution::new(&[1.5, -0.5]), Err(Error::BadEntry { index: 1, .. })));
    assert!(matches!(Distribution::new(&[f64::NAN]), Err(Error::BadEntry { index: 0, .. })));
    assert_eq!(JointTable::from_weights([3, 0], &[]), Err(Error::Empty));
    assert!(matches!(JointTable::new([usize::MAX, 2], &[1.0]), Err(Error::WrongLength { .. })));
    let short_row = FeatureMap::random([2, 1], &[1.0, 0.5]);
    assert_eq!(short_row, Err(Error::RowNotNormalised { input: 1, sum: 0.5 }));
    let lopsided = Gaussian::centred(&[1.0, 0.5, 0.4, 1.0]);
    assert_eq!(lopsided, Err(Error::NotSymmetric { row: 1, column: 0 }));
    assert_eq!(Gaussian::centred(&[0.3; 4]), Err(Error::NotPositiveDefinite { variable: 1 }));
}
