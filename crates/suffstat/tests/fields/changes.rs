//! Changes in simulated signals: those that were put there, and no others.

use proptest::{collection::vec, prelude::*};
use rand::{RngExt, SeedableRng};
use rand_distr::{Poisson, StandardNormal, StudentT};
use rand_pcg::Pcg64;
use suffstat::mrf::{
    Change,
    ChangeKind::{self, Kink, Spike, Spread, Step},
    Grid, Samples, Segments,
};

fn normal(rng: &mut Pcg64) -> f64 {
    rng.sample(StandardNormal)
}

fn drawn(count: usize, seed: u64, mut value: impl FnMut(usize, &mut Pcg64) -> f64) -> Vec<f64> {
    let mut rng = Pcg64::seed_from_u64(seed);
    (0..count).map(|sample| value(sample, &mut rng)).collect()
}

fn wander(memory: f64, mut values: Vec<f64>) -> Vec<f64> {
    (1..values.len()).for_each(|sample| values[sample] += memory * values[sample - 1]);
    values
}

fn segments(samples: &Samples) -> Segments {
    Segments::find(samples, &Default::default()).unwrap()
}

/// In order of place.
fn changes(values: Vec<f64>) -> Vec<Change> {
    let mut changes = segments(&Samples::signal(values).unwrap()).changes().to_vec();
    changes.sort_by_key(|change| change.sample);
    changes
}

#[track_caller]
fn assert_changes(values: Vec<f64>, expected: &[(ChangeKind, usize)], slack: usize) {
    let found = changes(values);
    let is_met = |(own, &(kind, sample)): (&Change, &(ChangeKind, usize))| {
        own.kind == kind && own.sample.abs_diff(sample) <= slack
    };
    assert!(found.len() == expected.len() && found.iter().zip(expected).all(is_met), "{found:?}");
}

#[test]
fn noise_of_any_habit_has_next_to_no_features() {
    let white = |seed| drawn(1500, seed, |_, rng| normal(rng));
    let student = |seed| drawn(1500, seed, |_, rng| rng.sample(StudentT::new(3.0).unwrap()));
    type Noise<'a> = &'a dyn Fn(u64) -> Vec<f64>;
    let noises: [(&str, Noise<'_>); 9] = [
        ("white", &white),
        ("a wander", &|seed| wander(0.9, white(seed))),
        ("a walk", &|seed| wander(1.0, white(seed))),
        ("a smooth wander", &|seed| wander(0.9, wander(0.9, white(seed)))),
        ("log-normal", &|seed| white(seed).into_iter().map(f64::exp).collect()),
        ("a log-normal wander", &|seed| {
            wander(0.8, white(seed)).iter().map(|x| (0.6 * x).exp()).collect()
        }),
        ("Student's", &student),
        ("jolts", &|seed| wander(0.9, student(seed))),
        ("rain", &|seed| white(seed).iter().map(|x| (x - 0.8).max(0.0)).collect()),
    ];
    for (name, noise) in noises {
        let count: usize = (0..8).map(|seed| changes(noise(seed)).len()).sum();
        assert!(count <= 1, "{name}: {count} in 8 draws");
    }
}

#[test]
fn a_step_a_kink_a_spike_and_a_spread_are_told_apart() {
    let truth = |i: usize| {
        2.0 * f64::from(i >= 200) + 0.05 * i.saturating_sub(400) as f64 + 3.0 * f64::from(i == 100)
    };
    let value = |i, rng: &mut Pcg64| match i % 50 {
        7 => f64::NAN,
        _ => truth(i) + normal(rng) * if i >= 600 { 0.8 } else { 0.1 },
    };
    assert_changes(
        drawn(800, 0, value),
        &[(Spike, 100), (Step, 200), (Kink, 400), (Spread, 600)],
        4,
    );
}

#[test]
fn a_step_is_found_in_a_wander_in_counts_and_in_held_readings() {
    let lifted = |values: Vec<f64>, by: f64| {
        values.iter().enumerate().map(|(i, x)| x + by * f64::from(i >= 700)).collect()
    };
    let white = drawn(2000, 1, |_, rng| normal(rng));
    assert_changes(lifted(wander(0.9, white.clone()), 10.0), &[(Step, 700)], 0);
    assert_changes(lifted((0..2000).map(|i| white[i / 10]).collect(), 6.0), &[(Step, 700)], 0);
    let count =
        |i, rng: &mut Pcg64| rng.sample(Poisson::new(if i < 700 { 0.05 } else { 0.8 }).unwrap());
    assert_changes(drawn(1200, 2, count), &[(Step, 700)], 20);
}

#[test]
fn a_season_is_named_and_hides_no_step() {
    let week = |day: usize| if day % 7 > 4 { 40.0 } else { 100.0 };
    let wave = |hour: usize| 30.0 * (hour as f64 / 8.3).sin();
    for (shape, period) in [(&week as &dyn Fn(usize) -> f64, 7.0), (&wave, 52.15)] {
        let values =
            drawn(900, 3, |i, rng| shape(i) + 15.0 * f64::from(i >= 500) + 3.0 * normal(rng));
        let found = segments(&Samples::signal(values.clone()).unwrap());
        assert!(
            matches!(found.periods()[0][..], [only] if (only - period).abs() < 0.3),
            "{:?}",
            found.periods()
        );
        assert!(Samples::signal(values.clone()).unwrap().rmse(found.fitted()).unwrap() < 3.6);
        assert_changes(values, &[(Step, 500)], 1);
    }
}

#[test]
fn long_regular_levels_are_steps_and_not_a_season() {
    let steps: Vec<_> = (1..20).map(|level| (Step, 500 * level)).collect();
    assert_changes(drawn(10_000, 4, |i, rng| 4.0 * (i / 500 % 2) as f64 + normal(rng)), &steps, 3);
}

#[test]
fn a_drift_that_only_a_long_series_shows_is_no_staircase() {
    let drift = wander(1.0, drawn(60_000, 5, |_, rng| 0.01 * normal(rng)));
    assert_changes(drawn(60_000, 6, |i, rng| drift[i] + normal(rng)), &[], 0);
}

#[test]
fn exact_signals_have_just_their_own_changes() {
    assert_changes((0..20_000).map(|i| 0.001 * f64::from(i)).collect(), &[], 0);
    assert_changes((0..2000).map(|i| f64::from(i / 37)).collect(), &[], 0);
    assert_changes(
        (0..300).map(|i| f64::from(i >= 200) + f64::from(i == 0)).collect(),
        &[(Spike, 0), (Step, 200)],
        0,
    );
    assert_changes((0..300).map(|i| f64::from(i.max(100))).collect(), &[(Kink, 101)], 1);
    for count in 1..6 {
        assert_changes(vec![7.0; count], &[], 0);
    }
}

#[test]
fn a_step_that_is_caught_halfway_is_one_step() {
    let level = |i: usize| (0.5 * (i as f64 - 149.0)).clamp(0.0, 1.0);
    assert_changes(drawn(300, 7, |i, rng| 400.0 * level(i) + normal(rng)), &[(Step, 150)], 1);
}

#[test]
fn a_change_names_the_channels_that_share_it() {
    let channel =
        |seed, size: f64| drawn(600, seed, move |i, rng| size * f64::from(i >= 253) + normal(rng));
    let sparse = channel(3, 6.0)
        .iter()
        .enumerate()
        .map(|(i, &x)| if i % 10 == 0 { x } else { f64::NAN })
        .collect();
    let values = [channel(0, 0.0), channel(1, 8.0), channel(2, 0.8), sparse].concat();
    let found = segments(&Samples::planar(Grid::chain(600).unwrap(), values).unwrap());
    assert!(
        matches!(found.changes(), [only] if only.sample == 253 && only.channels == [1, 2, 3]),
        "{:?}",
        found.changes()
    );
}

#[test]
fn a_gap_in_time_is_no_step_in_a_line_or_a_walk() {
    let times: Vec<f64> = (0..600).map(|i| f64::from(i + 3000 * (i / 200))).collect();
    let step = |i: usize| (times[i] - times[i.saturating_sub(1)]).sqrt();
    let line = drawn(600, 8, |i, rng| 0.05 * times[i] + normal(rng));
    for values in [line, wander(1.0, drawn(600, 9, |i, rng| step(i) * normal(rng)))] {
        let found =
            segments(&Samples::planar(Grid::timed_chain(times.clone()).unwrap(), values).unwrap());
        assert_eq!(found.changes(), []);
    }
}

#[test]
fn a_value_far_beyond_a_heavy_tail_is_a_spike() {
    let mut jolts = wander(0.9, drawn(2000, 10, |_, rng| rng.sample(StudentT::new(2.0).unwrap())));
    let mut skewed = drawn(2000, 11, |_, rng| normal(rng).exp());
    (jolts[900], skewed[900]) = (5e3, -9999.0);
    assert!(changes(jolts).iter().any(|change| (change.kind, change.sample) == (Spike, 900)));
    assert_changes(skewed, &[(Spike, 900)], 0);
}

#[test]
fn both_ends_of_a_pulse_are_worth_less_than_a_lasting_step() {
    let found = changes(drawn(900, 12, |i, rng| {
        15.0 * f64::from((200..205).contains(&i) || i >= 500) + normal(rng)
    }));
    let [rise, fall, step] = &found[..] else { panic!("{found:?}") };
    assert!(
        [rise.sample, fall.sample, step.sample] == [200, 205, 500]
            && fall.nats < 2.0 * rise.nats
            && rise.nats < step.nats,
        "{found:?}"
    );
}

#[test]
fn short_levels_that_are_nearly_regular_are_no_season() {
    for seed in 0..12 {
        let lengths = drawn(80, seed, |_, rng| f64::from(rng.random_range(4..9)));
        let levels = lengths
            .iter()
            .enumerate()
            .flat_map(|(level, &length)| vec![10.0 * (level % 2) as f64; length as usize]);
        let levels: Vec<f64> = levels.collect();
        let steps: Vec<_> =
            (1..levels.len()).filter(|&i| levels[i] != levels[i - 1]).map(|i| (Step, i)).collect();
        assert_changes(
            drawn(levels.len(), seed, |i, rng| levels[i] + 0.1 * normal(rng)),
            &steps,
            0,
        );
    }
}

#[test]
fn vast_jumps_across_vast_gaps_leave_the_trend_finite() {
    for seed in 0..300 {
        let values = drawn(60, seed, |_, rng| [0.0, 1e6, normal(rng), 2.0][rng.random_range(0..4)]);
        let steps = drawn(60, 1000 + seed, |_, rng| {
            if rng.random_bool(0.1) { rng.random_range(1e3..1e5) } else { 1.0 }
        });
        let samples =
            Samples::planar(Grid::timed_chain(wander(1.0, steps)).unwrap(), values).unwrap();
        assert!(segments(&samples).fitted().iter().all(|value| value.is_finite()), "{seed}");
    }
}

#[test]
fn a_flag_that_is_seldom_raised_has_a_spike_each_time() {
    let raised = [100, 420, 433, 900];
    assert_changes(
        (0..1200).map(|i| f64::from(raised.contains(&i))).collect(),
        &raised.map(|sample| (Spike, sample)),
        0,
    );
}

#[test]
fn sunrise_is_no_change_and_a_slow_season_is_found() {
    let clouds = drawn(60, 13, |_, rng| rng.random_range(0.2..1.0));
    let sun = |i: usize| (i as f64 * std::f64::consts::TAU / 48.0).sin().max(0.0);
    let power = drawn(60 * 48, 14, |i, rng| sun(i) * clouds[i / 48] * (100.0 + 5.0 * normal(rng)));
    let weather = wander(0.6, drawn(3000, 15, |_, rng| normal(rng)));
    let years = (0..3000)
        .map(|day| 4.0 * (day as f64 * std::f64::consts::TAU / 365.25).sin() + weather[day])
        .collect();
    for (values, period, most) in [(power, 48.0, 20), (years, 365.25, 0)] {
        let found = segments(&Samples::signal(values).unwrap());
        assert!(found.changes().len() <= most, "{:?}", found.changes());
        assert!(
            found.periods()[0].first().is_some_and(|own| (own / period - 1.0).abs() < 0.02),
            "{:?}",
            found.periods()
        );
    }
}

proptest! {
    #![proptest_config(suffstat_testkit::config(24))]

    #[test]
    fn a_tall_burst_is_found_and_is_no_row_of_spikes(heights in vec(30.0..90.0_f64, 1..6), start in 50..500_usize) {
        let lift = |i: usize| heights.get(i.wrapping_sub(start)).copied().unwrap_or(0.0);
        let found = changes(drawn(600, 0, |i, rng| lift(i) + normal(rng)));
        let end = start + heights.len();
        prop_assert!(!found.is_empty() && found.iter().all(|change| (start..=end).contains(&change.sample)), "{:?}", found);
        let spikes = found.iter().filter(|change| change.kind == Spike).count();
        prop_assert!(spikes <= if heights.len() < 3 { 1 } else { 2 }, "{:?}", found);
    }

    #[test]
    fn each_clear_level_is_found_in_any_units(
        levels in vec((4..40_usize, 8.0..30.0_f64), 2..25),
        exponent in -30..30,
        offset in -1e6..1e6_f64,
    ) {
        let (mut truth, mut starts) = (Vec::new(), Vec::new());
        for (place, &(length, height)) in levels.iter().enumerate() {
            starts.push(truth.len());
            truth.resize(truth.len() + length, if place % 2 == 0 { height } else { -height });
        }
        let values = drawn(truth.len(), 0, |i, rng| 10f64.powi(exponent) * (offset + truth[i] + 0.1 * normal(rng)));
        let found: Vec<usize> = changes(values).iter().map(|change| change.sample).collect();
        prop_assert!(starts[1..].iter().all(|start| found.contains(start)) && found.len() <= starts.len(), "{:?}", found);
    }

    #[test]
    fn any_values_give_sound_changes_and_a_trend(
        values in vec(prop_oneof![Just(0.0), Just(f64::NAN), -3.0..3.0, Just(1e100), Just(1e-300), (0..4).prop_map(f64::from)], 1..200),
        steps in vec(prop_oneof![8 => Just(1.0), 1 => 1e-3..1e5], 200),
    ) {
        prop_assume!(values.iter().any(|value: &f64| !value.is_nan()));
        let grid = Grid::timed_chain(wander(1.0, steps[..values.len()].to_vec())).unwrap();
        let found = segments(&Samples::planar(grid, values.clone()).unwrap());
        prop_assert!(found.changes().iter().all(|change| change.nats.is_finite() && !values[change.sample].is_nan()));
        prop_assert!(found.fitted().iter().zip(&values).all(|(fitted, value)| fitted.is_finite() != value.is_nan()));
    }
}

#[test]
fn a_slow_curve_with_no_noise_has_only_its_own_changes() {
    let curve = |count: usize, radians: f64| {
        drawn(count, 0, |sample, _| (radians * sample as f64 / count as f64).sin())
    };
    for (count, radians) in [(10_000, 5.0), (100_000, 5.0), (1_000_000, 20.0)] {
        assert_changes(curve(count, radians), &[], 0);
    }
    let mut bent = curve(10_000, 5.0);
    (3000..10_000).for_each(|sample| {
        bent[sample] += 5e-4 * (sample - 3000) as f64 + 0.1 * f64::from(sample >= 7000)
    });
    assert_changes(bent, &[(Kink, 3000), (Step, 7000)], 3);
}
