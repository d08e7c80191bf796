//! Thinning prices the error of restoring, and meets its budgets.

use std::{
    ops::ControlFlow,
    sync::{Arc, Mutex},
};

use proptest::prelude::*;
use suffstat::{
    Budget, Effort, Error, ErrorBound, SearchOptions, ThinOptions, Unsuited,
    info::{ModelError, Observer},
    mrf::{GaussianField, Interpolation, Samples},
    solvers::Prune,
};

use crate::{
    dense::{Case, assert_close},
    loss::check_search,
    matrix::Matrix,
};

const FAST: SearchOptions = SearchOptions { effort: Effort::Fast, seed: 0 };

fn measured_error(case: &Case, kept: &[usize]) -> f64 {
    Interpolation::new(&case.samples).keep(kept).unwrap().rmse().powi(2)
}

/// Least squares over the restorations of one kept sample at a time.
fn refitted_error(case: &Case, kept: &[usize]) -> f64 {
    let (grid, valid) = (case.samples.grid(), &case.observed);
    let restore_one = |&one: &usize| {
        let unit = (0..grid.sample_count()).map(|i| f64::from(i == one)).collect();
        Interpolation::new(&Samples::planar(grid.clone(), unit).unwrap()).keep(kept).unwrap()
    };
    let shapes: Vec<_> = kept.iter().map(restore_one).collect();
    let basis = Matrix::from_fn(valid.len(), kept.len(), &|i, j| shapes[j].values()[valid[i]]);
    let data = Matrix::from_fn(valid.len(), case.samples.channel_count(), &|i, channel| {
        case.samples.values()[channel * grid.sample_count() + valid[i]]
    });
    let (inverse, _) = basis.transpose().times(&basis).inverse_and_log_det();
    let residuals = basis.times(&inverse.times(&basis.transpose().times(&data))).minus(&data);
    residuals.inner(&residuals) / (data.nrows() * data.ncols()) as f64
}

fn ripples(side: usize) -> Samples {
    let level = |i: usize| {
        let (x, y) = ((i % side) as f64, (i / side) as f64);
        (x / 5.0).sin() * (y / 7.0).cos() + f64::from(x + 0.5 * y > 30.0) + 0.02 * (x * y).sin()
    };
    Samples::image(side, side, 1, (0..side * side).map(level)).unwrap()
}

proptest! {
    #![proptest_config(suffstat_testkit::config(24))]

    #[test]
    fn prices_are_differences_of_errors(width in 8..24usize, height in 1..4usize, channels in 1..3usize, seed: u64) {
        let mut case = Case::new(width, height, channels, seed);
        check_search(&mut *Interpolation::new(&case.samples).search().unwrap(), &mut case, measured_error, 1e-8);
    }

    #[test]
    fn a_chain_prices_refitted_values_exactly(width in 8..30usize, channels in 1..3usize, seed: u64) {
        let mut case = Case::new(width, 1, channels, seed);
        let mut search = Interpolation::new(&case.samples).refit_values(true).search().unwrap();
        check_search(&mut *search, &mut case, refitted_error, 1e-8);
    }

    #[test]
    fn refitted_values_are_the_least_squares_ones(width in 8..14usize, height in 1..5usize, channels in 1..3usize, seed: u64) {
        let mut case = Case::new(width, height, channels, seed);
        let kept = case.subset();
        let restoration = Interpolation::new(&case.samples).refit_values(true).keep(&kept).unwrap();
        assert_close(restoration.rmse().powi(2), refitted_error(&case, &kept));
        let std = restoration.kept().std().unwrap();
        assert_close(case.samples.rmse(restoration.values()).unwrap(), restoration.rmse());
        assert!(std.iter().zip(case.samples.values()).all(|(std, value)| std.is_nan() == value.is_nan()));
    }

    #[test]
    fn the_std_has_the_size_of_the_error(width in 8..14usize, height in 1..5usize, seed: u64) {
        let mut case = Case::new(width, height, 1, seed);
        let kept = case.subset();
        let restoration = Interpolation::new(&case.samples).keep(&kept).unwrap();
        let std = restoration.kept().std().unwrap();
        assert!(kept.iter().all(|&sample| std[sample] == 0.0));
        let mean_square = case.observed.iter().map(|&i| std[i] * std[i]).sum::<f64>() / case.observed.len() as f64;
        assert_close(mean_square.sqrt(), restoration.rmse());
    }

    #[test]
    fn a_greatest_rmse_is_met(width in 8..24usize, height in 1..4usize, tenths in 0..8u8, refit: bool, seed: u64) {
        let (case, limit) = (Case::new(width, height, 2, seed), f64::from(tenths) / 10.0);
        let options = ThinOptions { refit_values: refit, search: FAST, ..ErrorBound::Rmse(limit).into() };
        let restoration = suffstat::thin(&case.samples, options).unwrap();
        assert!(case.samples.rmse(restoration.restored().values()).unwrap() <= limit + 1e-15);
        assert!(tenths < 4 || restoration.kept().indices().len() < case.observed.len());
    }

    #[test]
    fn a_greatest_error_is_met_with_the_fewest_samples(width in 4..11usize, bound in 0.0..2.0, seed: u64) {
        let case = Case::new(width, 1, 2, seed);
        let interpolation = Interpolation::new(&case.samples);
        let is_within = |kept: &[usize]| {
            let restoration = interpolation.keep(kept).unwrap();
            restoration.values().iter().zip(case.samples.values()).all(|(a, b)| b.is_nan() || (a - b).abs() <= bound)
        };
        let has_ends = |kept: &[usize]| [case.observed.first(), case.observed.last()].iter().all(|end| kept.contains(end.unwrap()));
        let fewest = case.all_subsets().filter(|kept| has_ends(kept) && is_within(kept)).map(|kept| kept.len()).min();
        let ours = interpolation.within(&[bound; 2]).unwrap();
        assert!(is_within(ours.kept().indices()));
        assert_eq!(Some(ours.kept().indices().len()), fewest);
    }
}

#[test]
fn swaps_in_windows_lower_both_costs_at_any_thread_count() {
    let image = ripples(48);
    let (field, interpolation) = (GaussianField::new(&image).unwrap(), Interpolation::new(&image));
    let run = |effort, threads| {
        let solver = Prune::new(Budget::Count(200)).effort(effort);
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| {
            [field.search().unwrap(), interpolation.search().unwrap()]
                .map(|mut search| solver.run(&mut search).unwrap())
        })
    };
    let ([quick_loss, quick_error], long) = (run(Effort::Fast, 2), run(Effort::Normal, 1));
    assert_eq!(long, run(Effort::Normal, 3));
    assert!(long.iter().all(|selection| selection.kept().len() == 200));
    assert!(long[0].cost().value < quick_loss.cost().value);
    assert!(long[1].cost().value < 0.9 * quick_error.cost().value);
}

#[test]
fn balanced_channels_share_a_mask_whatever_their_units() {
    let corner = |at: usize, scale: f64| (0..100usize).map(move |i| scale * i.abs_diff(at) as f64);
    let grid = suffstat::mrf::Grid::chain(100).unwrap();
    let log = Samples::planar(grid, corner(30, 1e6).chain(corner(70, 1e-6)).collect()).unwrap();
    let kept = |budget: Budget<_>| suffstat::thin(&log, budget).unwrap().kept().indices().to_vec();
    assert_eq!(kept(Budget::Count(4)), [0, 30, 70, 99]);
    // A bound on the error is in the samples' own units, where the second corner is too slight to count.
    assert_eq!(kept(Budget::MaxCost(ErrorBound::Rmse(1.0))), [0, 30, 99]);
}

#[test]
fn a_short_burst_in_a_long_log_survives_the_short_cut() {
    let (burst, spike) = (70_001..70_041, 100_003);
    let value = |i: usize| match burst.contains(&i) {
        true => [5.0, -5.0][i % 2],
        false => 9.0 * f64::from(i == spike),
    };
    let log = Samples::signal((0..140_000).map(value).collect()).unwrap();
    let restoration =
        suffstat::thin(&log, ThinOptions { search: FAST, ..Budget::Count(60).into() }).unwrap();
    assert!(restoration.rmse() < 1e-9, "{}", restoration.rmse());
}

#[test]
fn the_observer_can_stop_a_retry() {
    // Values this large are rounded to eighths. The line between the ends meets the bound before
    // that rounding and misses it after, which forces a retry.
    let ramp = Samples::signal((0..200).map(|i| 1e15 + 0.3 * f64::from(i)).collect()).unwrap();
    let restored = Arc::new(Mutex::new(0));
    let count = Arc::clone(&restored);
    let stop_second = Observer::new(move |progress| {
        let mut count = count.lock().unwrap();
        *count += usize::from(progress.stage == "restoring" && progress.fraction == 0.0);
        if *count > 1 { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    });
    let options = ThinOptions { observer: stop_second, ..ErrorBound::Rmse(0.003f64.sqrt()).into() };
    let outcome = suffstat::thin(&ramp, options);
    assert!(matches!(outcome, Err(Error::Model(ModelError::Stopped))));
    assert_eq!(*restored.lock().unwrap(), 2);
}

#[test]
fn a_budget_in_nats_or_a_bound_out_of_range_is_refused() {
    let refusal = |budget: Budget<_>| suffstat::thin(&ripples(4), budget).unwrap_err();
    for budget in [Budget::Auto, Budget::Lambda(1.0)] {
        assert!(matches!(refusal(budget), Error::Unsuited(Unsuited::BudgetInNats)));
    }
    let maxima = [vec![], vec![-1.0], vec![1.0; 2]].map(ErrorBound::Max);
    for bound in [-1.0, f64::NAN].map(ErrorBound::Rmse).into_iter().chain(maxima) {
        assert!(matches!(refusal(Budget::MaxCost(bound)), Error::Mrf(_)));
    }
}
