//! Estimates from draws against brute force and known values.

use proptest::{collection::vec, prelude::*};
use rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal;
use rand_pcg::Pcg64;
use suffstat_info::{
    Draws, Error, entropy_of_counts, kraskov_mutual_information, mutual_information_of_labels,
};

fn kraskov(x: &[f64], y: &[f64]) -> f64 {
    kraskov_mutual_information(&Draws::scalars(x).unwrap(), &Draws::scalars(y).unwrap(), 3).unwrap()
}

fn map(values: &[f64], function: impl Fn(f64) -> f64) -> Vec<f64> {
    values.iter().copied().map(function).collect()
}

fn correlated(count: usize, correlation: f64) -> (Vec<f64>, Vec<f64>) {
    let mut rng = Pcg64::seed_from_u64(7);
    let pair = |_| {
        let (x, noise): (f64, f64) = (rng.sample(StandardNormal), rng.sample(StandardNormal));
        (x, correlation * x + (1.0 - correlation * correlation).sqrt() * noise)
    };
    (0..count).map(pair).unzip()
}

/// The distance in doubled ranks between every two draws.
fn distances(values: &[f64], dimension: usize) -> Vec<Vec<usize>> {
    let rank = |at: usize| {
        let others = values[at % dimension..].iter().step_by(dimension);
        others.map(|&v| usize::from(v < values[at]) + usize::from(v <= values[at])).sum()
    };
    let ranks: Vec<usize> = (0..values.len()).map(rank).collect();
    let apart = |a: &[usize], b: &[usize]| a.iter().zip(b).map(|(a, b)| a.abs_diff(*b)).max();
    let from = |a| ranks.chunks(dimension).map(|b| apart(a, b).unwrap()).collect();
    ranks.chunks(dimension).map(from).collect()
}

fn brute_force(x: &[Vec<usize>], y: &[Vec<usize>], neighbours: usize) -> f64 {
    let digamma = |n: f64| (1..n as usize).map(|i| 1.0 / i as f64).sum::<f64>();
    let count = |list: &[usize], radius| list.iter().filter(|&&d| d < radius).count() as f64;
    let draws = x.len() as f64;
    let mut sum = 0.0;
    for (x, y) in x.iter().zip(y) {
        let mut joint: Vec<usize> = x.iter().zip(y).map(|(x, y)| *x.max(y)).collect();
        joint.sort_unstable();
        let r = joint[neighbours].max(1);
        sum += digamma(count(&joint, r)) + digamma(draws);
        sum -= digamma(count(x, r)) + digamma(count(y, r));
        if count(&joint, r) == 1.0 {
            let q = 1.0 - count(x, r) * count(y, r) / (count(x, r + 1) * count(y, r + 1));
            let n = count(&joint, r + 1) - 1.0;
            let terms = (1..).map(|i| q.powi(i) / (n + f64::from(i)));
            sum -= terms.take_while(|&term| term > 1e-16).sum::<f64>();
        }
    }
    let entropy = |rows: &[Vec<usize>]| rows.iter().map(|d| (draws / count(d, 1)).ln()).sum();
    sum.max(0.0).min(entropy(x)).min(entropy(y)) / draws
}

proptest! {
    #![proptest_config(suffstat_testkit::config(64))]

    #[test]
    fn kraskov_matches_brute_force(
        rows in vec(vec(0.0..1.0_f64, 6), 8..150),
        (x_dimension, y_dimension) in (1..4_usize, 1..4_usize),
        levels in prop::sample::select(vec![2.0, 5.0, 20.0, 1e9]),
        neighbours in 1..6_usize,
    ) {
        let round = |value: f64| (value * levels).floor();
        let x = rows.iter().flat_map(|row| map(&row[..x_dimension], round));
        let y = rows.iter().flat_map(|row| map(&row[3..][..y_dimension], |v| round(row[0] + v / 3.0)));
        let (x, y) = (Vec::from_iter(x), Vec::from_iter(y));
        let slow = brute_force(&distances(&x, x_dimension), &distances(&y, y_dimension), neighbours);
        let (x, y) = (Draws::vectors(x_dimension, &x)?, Draws::vectors(y_dimension, &y)?);
        let fast = kraskov_mutual_information(&x, &y, neighbours)?;
        prop_assert!((fast - slow).abs() < 1e-9, "{fast} is not {slow}");
    }
}

#[test]
fn kraskov_finds_the_information_of_gaussian_pairs_and_vectors() -> Result<(), Error> {
    for correlation in [0.0_f64, 0.6, 0.99] {
        let (x, y) = correlated(20_000, correlation);
        let truth = -0.5 * (1.0 - correlation * correlation).ln();
        assert!((kraskov(&x, &y) - truth).abs() < 0.03, "{} is not {truth}", kraskov(&x, &y));
        let twice =
            kraskov_mutual_information(&Draws::vectors(2, &x)?, &Draws::vectors(2, &y)?, 3)?;
        assert!((twice - 2.0 * truth).abs() < 0.03 + 0.1 * truth, "{twice} is not 2 × {truth}");
    }
    Ok(())
}

#[test]
fn rounding_neither_makes_nor_hides_dependence() {
    for correlation in [0.0, 0.8] {
        let (x, y) = correlated(20_000, correlation);
        for step in [0.2, 0.1, 0.05, 0.03, 0.02, 0.01, 0.003] {
            let round = |value: f64| (value / step).round();
            let change = kraskov(&map(&x, round), &map(&y, round)) - kraskov(&x, &y);
            assert!(change.abs() < 0.025, "{change} at step {step}, correlation {correlation}");
        }
    }
}

#[test]
fn offsets_units_and_order_change_nothing() {
    let (mut x, mut y) = correlated(3000, 0.7);
    x = map(&x, |value| (value * 100.0).round() / 100.0);
    let plain = kraskov(&x, &y);
    assert_eq!(kraskov(&map(&x, |v| v + 1.7e12), &map(&y, |v| v * 1e-3)), plain);
    assert!((kraskov(&y, &map(&x, |v| -v)) - plain).abs() < 1e-12);
    x.reverse();
    y.reverse();
    assert_eq!(kraskov(&x, &y), plain);
}

#[test]
fn constant_and_binary_variables_stay_within_their_bounds() {
    let (x, _) = correlated(5000, 0.0);
    let (constant, sign) = (vec![1.7e12; 5000], map(&x, f64::signum));
    assert_eq!(kraskov(&constant, &x), 0.0);
    assert_eq!(kraskov(&constant, &constant), 0.0);
    for other in [&x, &sign] {
        assert!((0.68..=2.0_f64.ln()).contains(&kraskov(&sign, other)));
    }
}

#[test]
fn corrected_counts_are_nearly_unbiased() -> Result<(), Error> {
    // Uncorrected, the entropy would be about 0.035 too low and the information 0.03 too high.
    let mut rng = Pcg64::seed_from_u64(3);
    let (mut entropy, mut information) = (0.0, 0.0);
    for _ in 0..400 {
        let mut counts = [0; 8];
        (0..100).for_each(|_| counts[rng.random_range(0..8)] += 1);
        entropy += entropy_of_counts(&counts)? / 400.0;
        let x: Vec<u8> = (0..100).map(|_| rng.random_range(0..4)).collect();
        let y: Vec<_> = x.iter().map(|x| (x % 2, rng.random_range(0..4))).collect();
        information += mutual_information_of_labels(&x, &y)? / 400.0;
    }
    assert!((entropy - 8.0_f64.ln()).abs() < 0.005, "{entropy}");
    assert!((information - 2.0_f64.ln()).abs() < 0.015, "{information}");
    assert_eq!(mutual_information_of_labels(&[1, 1, 1], &[4, 5, 5])?, 0.0);
    Ok(())
}

#[test]
fn bad_draws_are_refused() -> Result<(), Error> {
    assert!(matches!(Draws::scalars(&[0.0, f64::NAN]), Err(Error::BadEntry { index: 1, .. })));
    assert_eq!(Draws::vectors(0, &[1.0]), Err(Error::Ragged { length: 1, width: 0 }));
    let (two, three) = (Draws::scalars(&[1.0, 2.0])?, Draws::scalars(&[1.0, 2.0, 3.0])?);
    assert!(matches!(kraskov_mutual_information(&two, &three, 1), Err(Error::WrongLength { .. })));
    assert!(matches!(kraskov_mutual_information(&two, &two, 2), Err(Error::TooFewDraws { .. })));
    assert!(matches!(kraskov_mutual_information(&two, &two, 0), Err(Error::BadParameter { .. })));
    assert_eq!(entropy_of_counts(&[0, 0]), Err(Error::Empty));
    Ok(())
}
