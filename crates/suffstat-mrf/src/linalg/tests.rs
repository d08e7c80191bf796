//! The sweeps and the fronts against a dense inverse.

use faer::Mat;
use proptest::prelude::*;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;
use suffstat_info::ModelError;

use super::{
    factor::Factor,
    multigrid::Multigrid,
    pivot_block::{BadPivot, invert_block},
    smoother::smooth,
    tiles::Tiling,
};
use crate::{
    data::{Couplings, Grid},
    numeric::UNWATCHED,
};

struct Problem {
    couplings: Couplings,
    data: Vec<f64>,
    dense: Mat<f64>,
}

fn noise(count: usize, rng: &mut Pcg64) -> Vec<f64> {
    (0..count).map(|_| rng.random_range(-1.0..1.0)).collect()
}

fn sparse_problem(width: usize, height: usize, rng: &mut Pcg64) -> (Couplings, Vec<f64>) {
    let couplings = Couplings::new(&Grid::lattice(width, height).unwrap(), |_| {
        10f64.powf(rng.random_range(-2.0..2.0))
    });
    let mut data: Vec<f64> = (0..width * height)
        .map(|_| if rng.random_bool(0.2) { rng.random_range(0.1..50.0) } else { 0.0 })
        .collect();
    data[0] = 1.0;
    (couplings, data)
}

fn problem(width: usize, height: usize, rng: &mut Pcg64) -> Problem {
    let (couplings, data) = sparse_problem(width, height, rng);
    let mut dense = Mat::from_fn(data.len(), data.len(), |i, j| if i == j { data[i] } else { 0.0 });
    couplings.for_each(|i, j, strength| {
        for (a, b) in [(i, j), (j, i)] {
            dense[(a, a)] += strength;
            dense[(a, b)] -= strength;
        }
    });
    Problem { couplings, data, dense }
}

struct Inverse {
    covariance: Mat<f64>,
    log_det: f64,
}

/// Elimination down, then up, skipping the zeros outside the band.
fn gauss_jordan(matrix: &Mat<f64>) -> Inverse {
    let size = matrix.nrows();
    let entry = |i, j| if j < size { matrix[(i, j)] } else { f64::from(j - size == i) };
    let mut rows: Vec<Vec<f64>> =
        (0..size).map(|i| (0..2 * size).map(|j| entry(i, j)).collect()).collect();
    let mut clear = |pivot: usize, others: std::ops::Range<usize>| {
        let source = rows[pivot].clone();
        for row in rows[others].iter_mut().filter(|row| row[pivot] != 0.0) {
            let share = row[pivot] / source[pivot];
            row.iter_mut().zip(&source).for_each(|(entry, other)| *entry -= share * other);
            row[pivot] = 0.0;
        }
    };
    (0..size).for_each(|pivot| clear(pivot, pivot + 1..size));
    (0..size).rev().for_each(|pivot| clear(pivot, 0..pivot));
    Inverse {
        covariance: Mat::from_fn(size, size, |i, j| rows[i][size + j] / rows[i][i]),
        log_det: (0..size).map(|i| rows[i][i].ln()).sum(),
    }
}

#[test]
fn blocks_of_any_size_match_the_dense_inverse() {
    let rng = &mut Pcg64::seed_from_u64(3);
    for size in [3, 32, 33, 47, 64, 65, 100, 141] {
        let Problem { mut dense, .. } = problem(size, 1, rng);
        for (i, j) in (0..size).flat_map(|i| (0..i).map(move |j| (i, j))) {
            let strength = rng.random_range(0.0..1.0);
            for (a, b) in [(i, j), (j, i)] {
                dense[(a, a)] += strength;
                dense[(a, b)] -= strength;
            }
        }
        let twin = gauss_jordan(&dense);
        let mut lower =
            Mat::from_fn(size, size, |i, j| if i < j { f64::NAN } else { dense[(i, j)] });
        let mut ours = Mat::zeros(size, size);
        let log_det = invert_block(lower.as_ref(), ours.as_mut()).ok().unwrap();
        assert!((log_det - twin.log_det).abs() < 1e-9);
        for at in (0..size * size).map(|place| (place / size, place % size)) {
            assert!((ours[at] / twin.covariance[at] - 1.0).abs() < 1e-10);
        }
        lower[(size - 2, size - 2)] = -1.0;
        let refusal = invert_block(lower.as_ref(), ours.as_mut());
        assert!(matches!(refusal, Err(BadPivot(row)) if row == size - 2));
    }
}

fn assert_matches_dense(width: usize, height: usize, seed: u64) {
    let rng = &mut Pcg64::seed_from_u64(seed);
    let Problem { couplings, data, dense } = problem(width, height, rng);
    let count = data.len();
    let Inverse { covariance, log_det } = gauss_jordan(&dense);
    let close =
        |a: f64, b: f64| assert!((a - b).abs() <= 1e-8 * (1.0 + b.abs()), "{a} against {b}");

    let factor = Factor::new(&couplings, &data).unwrap();
    close(factor.log_det(), log_det);
    let right: Vec<f64> = (0..2 * count).map(|_| rng.random_range(-1.0..1.0)).collect();
    let mut solved = right.clone();
    factor.solve(&mut solved);
    let marginals = factor.marginals();
    let sandwich = factor.sandwich(&right[..count]);
    for i in 0..count {
        close(sandwich[i], (0..count).map(|j| covariance[(j, i)].powi(2) * right[j]).sum());
        close(marginals.variances[i], covariance[(i, i)]);
        close(marginals.prior_shares[i], 1.0 - data[i] * covariance[(i, i)]);
        for start in [0, count] {
            close(
                solved[start + i],
                (0..count).map(|j| covariance[(j, i)] * right[start + j]).sum(),
            );
        }
    }
}

proptest! {
    #![proptest_config(suffstat_testkit::config(48))]

    #[test]
    fn lattices_match_the_dense_inverse(width in 1..16usize, height in 1..16usize, seed: u64) {
        assert_matches_dense(width, height, seed);
    }

    #[test]
    fn chains_match_the_dense_inverse(length in 1..120usize, seed: u64) {
        assert_matches_dense(length, 1, seed);
    }
}

#[test]
fn large_fronts_match_the_dense_inverse() {
    assert_matches_dense(50, 44, 7);
}

#[test]
fn narrow_and_middling_lattices_match_the_dense_inverse() {
    for (width, height) in [(1, 90), (2, 120), (130, 3), (25, 19), (9, 31)] {
        assert_matches_dense(width, height, 8);
    }
}

#[test]
fn a_singular_lattice_or_chain_is_refused() {
    for (width, height) in [(9, 1), (40_000, 1), (3, 3), (40, 40)] {
        let couplings = Couplings::new(&Grid::lattice(width, height).unwrap(), |edge| {
            f64::from(edge.from != 4 && edge.to != 4)
        });
        let data: Vec<f64> = (0..width * height).map(|sample| f64::from(sample != 4)).collect();
        assert!(matches!(Factor::new(&couplings, &data), Err(ModelError::Singular { sample: 4 })));
        if height == 1 {
            assert!(matches!(
                smooth(&couplings.strengths, &data, &data),
                Err(ModelError::Singular { sample: 4 })
            ));
        }
    }
}

proptest! {
    #![proptest_config(suffstat_testkit::config(32))]

    /// Too large for a dense inverse, and cut by the diamonds in every way.
    #[test]
    fn any_lattice_meets_its_equations(width in 1..140usize, height in 2..140usize, seed: u64) {
        let rng = &mut Pcg64::seed_from_u64(seed);
        let (couplings, data) = sparse_problem(width, height, rng);
        let (factor, right) = (Factor::new(&couplings, &data).unwrap(), noise(data.len(), rng));
        let (mut solved, marginals) = (right.clone(), factor.marginals());
        factor.solve(&mut solved);
        let (pixel, mut column) = (rng.random_range(0..data.len()), vec![0.0; data.len()]);
        column[pixel] = 1.0;
        factor.solve(&mut column);
        let sandwich: f64 = column.iter().zip(&right).map(|(entry, own)| entry * entry * own).sum();
        prop_assert!((column[pixel] / marginals.variances[pixel] - 1.0).abs() < 1e-9);
        prop_assert!((factor.sandwich(&right)[pixel] - sandwich).abs() < 1e-8 * (1.0 + sandwich.abs()));
        let pulls = couplings.negative_laplacian(&solved);
        for i in 0..data.len() {
            prop_assert!((data[i] * solved[i] - pulls[i] - right[i]).abs() < 1e-8);
            prop_assert!((data[i] * marginals.variances[i] + marginals.prior_shares[i] - 1.0).abs() < 1e-8);
        }
    }

    #[test]
    fn the_smoother_gives_what_the_factor_does(length in prop_oneof![1..9usize, 1..200usize, 16_380..16_390usize], seed: u64) {
        let rng = &mut Pcg64::seed_from_u64(seed);
        let (couplings, data) = sparse_problem(length, 1, rng);
        let (factor, values) = (Factor::new(&couplings, &data).unwrap(), noise(2 * length, rng));
        let ours = smooth(&couplings.strengths, &data, &values).unwrap();
        let mut residuals = couplings.negative_laplacian(&values);
        factor.solve(&mut residuals);
        let mut twice_energy = 0.0;
        for (y, d) in values.chunks(length).zip(residuals.chunks(length)) {
            (0..length).for_each(|i| twice_energy += data[i] * d[i] * d[i]);
            couplings.for_each(|i, j, strength| twice_energy += strength * (y[i] + d[i] - y[j] - d[j]).powi(2));
        }
        let twin = [residuals, factor.marginals().variances, vec![0.5 * twice_energy, factor.log_det()]].concat();
        let ours = [ours.residuals, ours.variances, vec![ours.energy, ours.log_det]].concat();
        prop_assert!(ours.iter().zip(twin).all(|(a, b)| (a - b).abs() <= 1e-9 * (1.0 + b.abs())));
    }
}

proptest! {
    #![proptest_config(suffstat_testkit::config(12))]

    #[test]
    fn multigrid_solves_as_the_factor_does(width in 1..40usize, height in 2..40usize, seed: u64) {
        let rng = &mut Pcg64::seed_from_u64(seed);
        let Problem { couplings, data, .. } = problem(width, height, rng);
        let mut ours: Vec<f64> = (0..2 * data.len()).map(|_| rng.random_range(-1.0..1.0)).collect();
        let mut twin = ours.clone();
        Multigrid::new(&couplings, &data, 20).unwrap().solve(&mut ours, UNWATCHED).unwrap();
        Factor::new(&couplings, &data).unwrap().solve(&mut twin);
        ours.iter().zip(twin).for_each(|(a, b)| assert!((a - b).abs() < 1e-6 * (1.0 + b.abs()), "{a} against {b}"));
    }

    #[test]
    fn tiles_come_close_to_the_whole_lattice(width in 50..150usize, height in 2..120usize, seed: u64) {
        let rng = &mut Pcg64::seed_from_u64(seed);
        let couplings = Couplings::new(&Grid::lattice(width, height).unwrap(), |_| rng.random_range(0.1..1.0));
        let data: Vec<f64> = (0..width * height).map(|_| 5.0 * f64::from(rng.random_bool(0.4))).collect();
        let right_hand_side: Vec<f64> = (0..2 * data.len()).map(|_| rng.random_range(-1.0..1.0)).collect();
        let layers = |factor: &Factor, mut right_hand_side: Vec<f64>| {
            factor.solve(&mut right_hand_side);
            [right_hand_side, factor.marginals().variances]
        };
        let (tiling, whole) = (Tiling::new(&couplings, &data, 48, 12), Factor::new(&couplings, &data).unwrap());
        let tiled = tiling.solve(&|tile| Ok(layers(&tile.factor, tile.crop(&right_hand_side))), UNWATCHED).unwrap();
        assert!((tiling.log_det(&tiled).unwrap() - whole.log_det()).abs() < 1e-4);
        for (ours, twin) in tiled.layers.concat().iter().zip(layers(&whole, right_hand_side).concat()) {
            assert!((ours - twin).abs() < 0.02 * (1.0 + twin.abs()), "{ours} against {twin}");
        }
    }
}
