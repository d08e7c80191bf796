//! Mutual information and sufficiency from draws whose truth is known.

use rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal;
use rand_pcg::Pcg64;
use suffstat_info::{
    Bound, Draws, Error, Estimate, Observer, information_of_labels, mutual_information, sufficiency,
};

fn normals(count: usize, seed: u64) -> Vec<f64> {
    Pcg64::seed_from_u64(seed).sample_iter(StandardNormal).take(count).collect()
}

fn information(width: usize, x: &[f64], y: &[f64]) -> Estimate {
    let (x, y) = (Draws::vectors(width, x).unwrap(), Draws::scalars(y).unwrap());
    mutual_information(&x, &y, 3, &Observer::default()).unwrap()
}

/// So many readings of each state, with noise of std 2.
fn readings(states: &[f64], width: usize, seed: u64) -> Vec<f64> {
    normals(states.len() * width, seed)
        .iter()
        .enumerate()
        .map(|(at, noise)| states[at / width] + 2.0 * noise)
        .collect()
}

fn told_by_readings(count: usize) -> f64 {
    0.5 * (1.0 + count as f64 / 4.0).ln()
}

#[test]
fn a_wide_vector_tells_the_label_that_it_fixes_and_no_other() {
    let (labels, other) = (Vec::from_iter((0..600).map(|i| f64::from(i % 3))), normals(600, 1));
    let lifted = |(at, noise): (usize, &f64)| {
        noise + 1.6 * f64::from((at % 60 % 3) as f64 == labels[at / 60])
    };
    let wide: Vec<f64> = normals(600 * 60, 0).iter().enumerate().map(lifted).collect();
    assert!((1.05..=3f64.ln()).contains(&information(60, &wide, &labels).nats));
    let nothing = information(60, &wide, &other);
    assert!(nothing.nats < 0.02 && nothing.bound == Bound::Lower, "{nothing:?}");
}

#[test]
fn a_dependence_that_is_not_linear_is_found_among_idle_columns() {
    let wide = normals(800 * 12, 2);
    let of_rows = |value: fn(&[f64]) -> f64| {
        information(12, &wide, &wide.chunks(12).map(value).collect::<Vec<_>>()).nats
    };
    assert!(of_rows(|row| f64::from(row[0] * row[1] > 0.0)) > 0.2);
    assert!(of_rows(|row| row.iter().map(|x| x * x).sum()) > 1.5);
}

#[test]
fn a_dependence_too_close_for_the_draws_is_only_a_bound() {
    let x = normals(500, 3);
    let copy = |noise: f64| {
        information(
            1,
            &x,
            &x.iter().zip(normals(500, 4)).map(|(x, own)| x + noise * own).collect::<Vec<_>>(),
        )
    };
    let (loose, close) = (copy(1.0), copy(1e-4));
    assert!(loose.bound == Bound::Tight && (loose.nats - 0.347).abs() < 0.1, "{loose:?}");
    assert!(close.bound == Bound::Lower && (4.0..9.2).contains(&close.nats), "{close:?}");
}

#[test]
fn copies_of_rows_make_no_dependence() {
    let [x, y] = [5, 6].map(|seed| normals(500, seed).repeat(3));
    assert!(information(1, &x, &y).nats < 0.08);
    let few = [1.0, 2.0, 3.0].repeat(4);
    assert!(information(1, &few, &few).nats > 1.0);
}

#[test]
fn labels_that_seldom_repeat_prove_only_what_their_repeats_do() -> Result<(), Error> {
    let mut rng = Pcg64::seed_from_u64(7);
    let (coin, names): (Vec<bool>, Vec<usize>) =
        (0..2000).map(|_| (rng.random_bool(0.5), rng.random_range(0..700))).unzip();
    let identifier = information_of_labels(&Vec::from_iter(0..2000), &coin)?;
    assert!(identifier.nats == 0.0 && identifier.bound == Bound::Lower);
    assert!(information_of_labels(&names, &coin)?.nats < 0.02);
    let parity: Vec<usize> = names.iter().map(|name| name % 2).collect();
    let fixed = information_of_labels(&names, &parity)?;
    assert!(
        (0.63..=2f64.ln()).contains(&fixed.nats)
            && fixed == information_of_labels(&parity, &names)?
    );
    Ok(())
}

#[test]
fn the_std_of_a_loss_covers_its_error() -> Result<(), Error> {
    let (mut covered, mut widths, mut of_means) = (0, 0.0, 0.0);
    for seed in 0..80 {
        let states = normals(400, 100 + seed);
        let wide = readings(&states, 8, 200 + seed);
        let lost = |feature: fn(&[f64]) -> f64| {
            let feature = Draws::scalars(&wide.chunks(8).map(feature).collect::<Vec<_>>())?;
            Ok::<_, Error>(
                sufficiency(
                    &Draws::scalars(&states)?,
                    &Draws::vectors(8, &wide)?,
                    &feature,
                    &Observer::default(),
                )?
                .lost,
            )
        };
        let first = lost(|row| row[0])?;
        covered += usize::from(
            (first.nats - told_by_readings(8) + told_by_readings(1)).abs() < 2.0 * first.std,
        );
        widths += first.std / 80.0;
        if seed < 10 {
            of_means += lost(|row| row.iter().sum())?.nats / 10.0;
        }
    }
    assert!(
        covered >= 68 && widths < 0.065 && of_means < 0.03,
        "{covered} of 80, ±{widths}; {of_means}"
    );
    Ok(())
}

#[test]
fn orders_units_and_a_constant_column_change_nothing() -> Result<(), Error> {
    let states = normals(200, 8);
    let wide = readings(&states, 12, 9);
    let turned: Vec<f64> = wide
        .chunks(12)
        .rev()
        .flat_map(|row| row.iter().rev().chain(&[7.0]))
        .map(|x| x.exp())
        .collect();
    let [plain, other] = [
        information(12, &wide, &states),
        information(13, &turned, &Vec::from_iter(states.iter().rev().copied())),
    ];
    assert!((plain.nats - other.nats).abs() < 1e-6, "{plain:?} and {other:?}");
    assert_eq!(Draws::vectors(12, &wide)?.stride(&[&Draws::scalars(&states)?]), 1);
    Ok(())
}

#[test]
fn the_difference_of_two_nearly_equal_columns_is_seen() {
    let [starts, lengths, noise] = [10, 11, 12].map(|seed| normals(800, seed));
    let trips: Vec<f64> = starts
        .iter()
        .zip(&lengths)
        .flat_map(|(start, length)| [1e4 * start, 1e4 * start + length])
        .collect();
    let fares: Vec<f64> =
        lengths.iter().zip(noise).map(|(length, noise)| length + 0.3 * noise).collect();
    assert!((information(2, &trips, &fares).nats - 1.247).abs() < 0.12);
}

#[test]
fn a_confusion_of_many_labels_is_not_overstated() -> Result<(), Error> {
    // Half the guesses are right, and the rest fall anywhere: 1.637 nats.
    let mut rng = Pcg64::seed_from_u64(13);
    for (count, bound, least) in [(1000, Bound::Lower, 1.3), (40_000, Bound::Tight, 1.6)] {
        let truth: Vec<u8> = (0..count).map(|_| rng.random_range(0..100)).collect();
        let guess: Vec<u8> = truth
            .iter()
            .map(|&own| if rng.random_bool(0.5) { own } else { rng.random_range(0..100) })
            .collect();
        let found = information_of_labels(&truth, &guess)?;
        assert!(
            found.bound == bound && found.nats > least && found.nats < 1.637 + 2.0 * found.std,
            "{found:?}"
        );
    }
    Ok(())
}

#[test]
fn rows_that_repeat_by_their_dependence_are_no_copies() -> Result<(), Error> {
    let sizes: Vec<f64> = normals(1500, 14).iter().map(|x| (30.0 * x).round()).collect();
    let prices: Vec<f64> = sizes
        .iter()
        .zip(normals(1500, 15))
        .map(|(size, noise)| 7.0 * size + noise.round())
        .collect();
    let [prices, sizes] = [Draws::scalars(&prices)?, Draws::scalars(&sizes)?];
    assert_eq!(sufficiency(&prices, &sizes, &sizes, &Observer::default())?.copies, 0);
    Ok(())
}

/// Of unit variance.
fn wander(memory: f64, seed: u64) -> Vec<f64> {
    let mut values = normals(4000, seed);
    (1..4000).for_each(|at| {
        values[at] = memory * values[at - 1] + (1.0 - memory * memory).sqrt() * values[at]
    });
    values
}

#[test]
fn slow_series_tell_of_each_other_only_what_they_share() {
    for memory in [0.9, 0.99] {
        let mean = |estimate: &dyn Fn(&[f64], &[f64]) -> f64| {
            (0..12)
                .map(|seed| estimate(&wander(memory, seed), &wander(memory, 100 + seed)))
                .sum::<f64>()
                / 12.0
        };
        let signs = |values: &[f64]| Vec::from_iter(values.iter().map(|value| (2.0 * value) as i8));
        let sum = |x: &[f64], y: &[f64]| Vec::from_iter(x.iter().zip(y).map(|(x, y)| x + y));
        let apart = mean(&|x, y| information(1, x, y).nats / information(1, x, y).std);
        let labelled = mean(&|x, y| {
            information_of_labels(&signs(x), &signs(y))
                .map(|told| told.nats / told.std.max(0.01))
                .unwrap()
        });
        let shared = mean(&|x, y| information(1, x, &sum(x, y)).nats);
        assert!(apart < 1.0 && labelled < 1.5, "{memory}: {apart} and {labelled} stds");
        assert!((shared - 0.5 * 2f64.ln()).abs() < 0.1, "{memory}: {shared}");
    }
}

#[test]
fn a_sorted_table_is_no_series() -> Result<(), Error> {
    let mut hidden = normals(2000, 0);
    hidden.sort_by(f64::total_cmp);
    let noisy = |seed| {
        Draws::scalars(&Vec::from_iter(
            hidden.iter().zip(normals(2000, seed)).map(|(x, noise)| x + 0.1 * noise),
        ))
    };
    let blocks = Draws::labels(&Vec::from_iter((0..2000).map(|row| [3, 1, 2, 0][row / 500])))?;
    let second_key =
        Draws::scalars(&Vec::from_iter((0..2000).map(|row| hidden[row % 400 * 5 + row / 400])))?;
    for first in [noisy(1)?, Draws::scalars(&hidden)?, blocks, second_key] {
        assert_eq!(first.stride(&[&noisy(2)?]), 1);
    }
    Ok(())
}

#[test]
fn walks_that_drift_apart_are_within_their_std_of_telling_nothing() {
    let walk = |seed| {
        Vec::from_iter(normals(3000, seed).into_iter().scan(0.0, |sum, step| {
            *sum += step;
            Some(*sum)
        }))
    };
    let told = Vec::from_iter((0..30).map(|seed| information(1, &walk(seed), &walk(100 + seed))));
    assert!(told.iter().filter(|told| told.nats <= 1.96 * told.std).count() >= 25, "{told:?}");
}
