//! Bounds, weights, streams, features and triangles, on simulated data.
#![cfg(feature = "mrf")]

use suffstat::{
    Budget, Effort, ErrorBound, Interpolate, SearchOptions, ThinOptions,
    info::{Loss, Scope, Search},
    mrf::{
        Aim, GaussianField, Grid, Interpolation, KeptSamples, Samples, StreamThinner, Triangulation,
    },
};

/// Repeatable noise of unit std.
fn noise(index: usize) -> f64 {
    let uniform = |part: usize| {
        ((((4 * index + part) as f64).mul_add(12.9898, 0.5).sin() * 43_758.545).rem_euclid(1.0))
            - 0.5
    };
    (0..4).map(uniform).sum::<f64>() * 3f64.sqrt()
}

fn uneven_walk(count: usize, channels: usize) -> Samples {
    let times = (0..count).map(|i| i as f64 + 40.0 * (i / 17) as f64 + 0.1 * noise(i)).collect();
    let value = |i: usize| {
        if i % 23 == 5 || i >= count && i % 7 < 3 {
            f64::NAN
        } else {
            9.0 * (i as f64 / 13.0).sin() + 0.3 * noise(i)
        }
    };
    Samples::planar(Grid::timed_chain(times).unwrap(), (0..count * channels).map(value).collect())
        .unwrap()
}

/// Each value that is not a hole is restored within its channel's bound, which NaN is not.
#[track_caller]
fn assert_within(samples: &Samples, restored: &[f64], bounds: &[f64]) {
    let (data, count) = (samples.values(), samples.grid().sample_count());
    let mut valid = (0..data.len()).filter(|&place| !data[place].is_nan());
    assert!(valid.all(|place| (restored[place] - data[place]).abs() <= bounds[place / count]));
}

/// The cost and every offered price are those of `twin`, through some flips.
fn assert_follows(search: &mut dyn Search, twin: &dyn Fn(&[usize]) -> f64) {
    for round in 0..6 {
        let (kept, mut flips) = (search.kept(), Vec::new());
        let cost = twin(&kept);
        assert!((search.cost().unwrap().value - cost).abs() < 1e-8 * (1.0 + cost));
        [Scope::Drops, Scope::Adds]
            .into_iter()
            .for_each(|scope| search.prices(scope, &mut flips).unwrap());
        flips.retain(|flip| flip.price.is_finite());
        for flip in &flips {
            let after: Vec<_> = (0..search.sample_count())
                .filter(|i| kept.contains(i) != (*i == flip.sample))
                .collect();
            assert!((cost + flip.price - twin(&after)).abs() < 1e-8 * (1.0 + cost), "{flip:?}");
        }
        search
            .flip(&flips.iter().skip(round).step_by(4).map(|flip| flip.sample).collect::<Vec<_>>())
            .unwrap();
    }
}

#[test]
fn weighing_time_prices_the_trapezoid_rule() {
    let samples = uneven_walk(40, 1);
    let (times, values) = (samples.grid().times().unwrap(), samples.values());
    let valid: Vec<usize> = (0..40).filter(|&i| !values[i].is_nan()).collect();
    for refits in [false, true] {
        let interpolation = Interpolation::new(&samples).weigh_time(true).refit_values(refits);
        assert_follows(&mut interpolation.search().unwrap(), &|kept| {
            let restored = interpolation.keep(kept).unwrap();
            let square = |i: usize| (restored.values()[i] - values[i]).powi(2);
            let area = |pair: &[usize]| {
                0.5 * (square(pair[0]) + square(pair[1])) * (times[pair[1]] - times[pair[0]])
            };
            valid.windows(2).map(area).sum::<f64>() / (times[39] - times[0])
        });
    }
}

#[test]
fn channels_with_their_own_holes_are_priced_as_restoring_afresh() {
    let samples = uneven_walk(40, 2);
    let interpolation = Interpolation::new(&samples);
    let twin = |kept: &[usize]| interpolation.keep(kept).unwrap().rmse().powi(2);
    assert_follows(&mut interpolation.search().unwrap(), &twin);

    let field = GaussianField::builder(&samples).build().unwrap();
    let loss = Loss::new(&field).unwrap();
    assert_follows(&mut field.search().unwrap(), &|kept| loss.of_subset(kept).unwrap().value);
}

#[test]
fn channels_with_their_own_holes_reach_the_least_count() {
    // Only every thirtieth row has all three, and the first and the last are such.
    let value = |i: usize| match (i % 61).is_multiple_of([2, 3, 5][i / 61]) {
        true => noise(i),
        false => f64::NAN,
    };
    let samples = Samples::planar(Grid::chain(61).unwrap(), (0..183).map(value).collect()).unwrap();
    let options = ThinOptions { refit_values: true, ..Budget::Count(2).into() };
    assert_eq!(suffstat::thin(&samples, options).unwrap().kept().indices(), [0, 60]);
    let selected = suffstat::select(&samples, Budget::Count(1)).unwrap();
    assert!(matches!(selected.kept().indices(), [0 | 30 | 60]));
}

#[test]
fn a_channels_holes_take_nothing_from_the_loss_of_another() {
    let samples = uneven_walk(60, 2);
    let loss = |values: Vec<f64>, kept: &[usize]| {
        let samples = Samples::planar(samples.grid().clone(), values).unwrap();
        let field = GaussianField::builder(&samples).noise_std(0.3).smoothness(0.2);
        let field = field.edge_sensitivity(0.0).build().unwrap();
        Loss::new(&field).unwrap().of_subset(kept).unwrap().value
    };
    // A constant channel with its one value kept loses nothing.
    let (first, kept) = (&samples.values()[..60], [0, 11, 30, 59]);
    let lone = (0..60).map(|i| if i == 11 { 3.7 } else { f64::NAN });
    let both = loss(first.iter().copied().chain(lone).collect(), &kept);
    suffstat_testkit::assert_close(both, loss(first.to_vec(), &kept), 1e-9);
}

#[test]
fn levels_and_the_stream_hold_each_channels_bound() {
    let (samples, bounds) = (uneven_walk(460, 2), [0.4, 1.5]);
    let interpolation = Interpolation::new(&samples);
    let mut found = vec![interpolation.on_levels(&bounds).unwrap()];
    let (mut thinner, mut kept) = (StreamThinner::new(&bounds).unwrap(), Vec::new());
    for (i, &time) in samples.grid().times().unwrap().iter().enumerate() {
        kept.extend(thinner.push(time, &[samples.values()[i], samples.values()[460 + i]]).unwrap());
    }
    let kept: Vec<usize> = kept.into_iter().chain(thinner.flush()).map(|one| one.index).collect();
    let batch = interpolation.within(&bounds).unwrap();
    assert!(kept.len() <= batch.kept().indices().len() * 11 / 10);
    found.extend([batch, interpolation.keep(&kept).unwrap()]);
    for restoration in found {
        assert_within(&samples, restoration.values(), &bounds);
    }
}

#[test]
fn refitting_under_a_bound_draws_lines_along_a_ramp_and_rounds_noise() {
    let kept_count = |slope: f64, std: f64| {
        let values = (0..4000).map(|i| slope * i as f64 + std * noise(i));
        let samples = Samples::signal(values.collect()).unwrap();
        let options = ThinOptions { refit_values: true, ..ErrorBound::Max(vec![0.5]).into() };
        let thinned = suffstat::thin(&samples, options).unwrap();
        assert_within(&samples, thinned.restored().values(), &[0.5]);
        thinned.kept().indices().len()
    };
    assert!(kept_count(0.37, 0.05) < 5);
    assert_eq!(kept_count(0.0, 3.0), 4000);
}

#[test]
fn extremes_stay_and_the_band_follows_the_noise() {
    let values: Vec<f64> = (0..4000).map(|i| noise(i) * if i < 2000 { 0.1 } else { 3.0 }).collect();
    let samples = Samples::signal(values.clone()).unwrap();
    let options = ThinOptions { keep_extremes: true, ..Budget::Count(60).into() };
    let thinned = suffstat::thin(&samples, options).unwrap();
    let kept: KeptSamples =
        serde_json::from_str(&serde_json::to_string(thinned.kept()).unwrap()).unwrap();
    assert!(
        [f64::min, f64::max]
            .iter()
            .all(|pick| kept.values().contains(&values.iter().copied().reduce(pick).unwrap()))
    );
    let std = kept.std().unwrap();
    let covered = (0..4000)
        .filter(|&i| (thinned.restored().values()[i] - values[i]).abs() <= 1.96 * std[i])
        .count();
    assert!(
        (3700..3940).contains(&covered)
            && std[500] < 0.5 * std[3000..3100].iter().sum::<f64>() / 100.0,
        "{covered}"
    );
}

fn hills(width: usize, height: usize) -> Samples {
    let value = |i: usize| match (i % width, i / width) {
        (0..3, 0..2) | (5..7, 6) => f64::NAN,
        (x, y) => (x as f64 / 4.0).sin() * (y as f64 / 3.0).cos() + 0.02 * noise(i),
    };
    Samples::image(width, height, 1, (0..width * height).map(value)).unwrap()
}

/// The twin triangulates afresh, so this also shows that ties do not depend on the order of flips.
#[test]
fn a_triangulations_prices_are_those_of_restoring_afresh() {
    let triangulation = Triangulation::new(Interpolation::new(&hills(13, 11))).unwrap();
    let mut search = triangulation.search(&Aim::Count(20)).unwrap();
    assert_follows(&mut search, &|kept| triangulation.keep(kept).unwrap().rmse().powi(2));
}

#[test]
fn triangles_meet_every_budget_and_are_stored_by_their_points() {
    let samples = hills(40, 30);
    let thin = |budget, refit_values| {
        let search = SearchOptions { effort: Effort::Fast, seed: 0 };
        let interpolate = Some(Interpolate::Triangles);
        let options =
            ThinOptions { budget, refit_values, interpolate, search, ..Default::default() };
        suffstat::thin(&samples, options).unwrap()
    };
    let [counted, refitted] = [false, true].map(|refits| thin(Budget::Count(50), refits));
    assert!(counted.kept().indices().len() == 50 && refitted.rmse() < counted.rmse());
    assert!(thin(Budget::MaxCost(ErrorBound::Rmse(0.1)), false).rmse() <= 0.1);
    let bounded = thin(Budget::MaxCost(ErrorBound::Max(vec![0.2])), false);
    let kept: KeptSamples =
        serde_json::from_str(&serde_json::to_string(bounded.kept()).unwrap()).unwrap();
    assert_within(&samples, kept.restore().unwrap().values(), &[0.2]);
    assert!(
        kept.indices().len() < 120
            && kept.triangles().unwrap().pixels.len() == kept.indices().len() + 1
    );
}
