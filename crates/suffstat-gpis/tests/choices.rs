//! What a regression chooses, its composite kernels, and the choice of rows and sensors. All data are simulated.

use std::f64::consts::{PI, TAU};

use faer::{Mat, Side, linalg::solvers::DenseSolveCore};
use rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal;
use rand_pcg::Pcg64;
use suffstat_gpis::{
    Batch, Filler, History, Kernel, KernelFormula, KernelKind::*, Regression, Scale,
    StandardKernel, Tails,
};
use suffstat_info::{Loss, Observer, Scope, Search};
use suffstat_select::{Budget, Prune};

fn normal(count: usize, seed: u64) -> Vec<f64> {
    Pcg64::seed_from_u64(seed).sample_iter(StandardNormal).take(count).collect()
}

fn noisy(truth: impl IntoIterator<Item = f64>, std: f64) -> Vec<f64> {
    let mut rng = Pcg64::seed_from_u64(1);
    truth.into_iter().map(|value| value + std * rng.sample::<f64, _>(StandardNormal)).collect()
}

/// The RMSE, and the share of the truth within the 95% band.
fn error_and_coverage(model: &Regression, at: &[f64], truth: &[f64]) -> [f64; 2] {
    let (mean, std, count) = (model.mean(at).unwrap(), model.std(at).unwrap(), truth.len());
    let squares: f64 = (0..count).map(|i| (mean[i] - truth[i]).powi(2)).sum();
    let covered = (0..count).filter(|&i| (mean[i] - truth[i]).abs() < 1.96 * std[i]).count();
    [(squares / count as f64).sqrt(), covered as f64 / count as f64]
}

fn composite() -> StandardKernel {
    let one = |kind, scale, std| StandardKernel::new(kind, scale, std, &[0.1, 0.2]).unwrap();
    let free = |kind, scales: [f64; 2]| one(kind, 1.0, 1.0).with_length_scales(&scales).unwrap();
    (one(RationalQuadratic, 0.8, 2.0) + free(Periodic, [0.7, 1.9])).with_shape(1.4).unwrap()
        * free(Matern32, [2.0, 0.5])
        + free(Linear, [3.0, 1.0]) * one(Periodic, 1.3, 0.5)
}

#[test]
fn a_composite_kernel_is_its_formula_and_has_its_gradient() {
    let (kernel, axes, point) = (composite(), normal(2 * 300, 2), [0.3, -0.4]);
    let others = Batch::new(2, &axes).unwrap();
    let row_of = |kernel: &StandardKernel| {
        let mut row = vec![0.0; 300];
        kernel.row(&point, others, &mut row);
        row
    };
    for (j, ours) in row_of(&kernel).into_iter().enumerate() {
        let [x, y] = [axes[j] - point[0], axes[300 + j] - point[1]];
        let periodic = |[p, q]: [f64; 2], shape: f64| {
            (-2.0 * ((PI * x / p).sin().powi(2) + (PI * y / q).sin().powi(2)) / shape.powi(2)).exp()
        };
        let (rq, r) = (
            (1.0 + (x * x + y * y) / 0.64 / 2.8).powf(-1.4),
            3f64.sqrt() * (x / 2.0).hypot(y / 0.5),
        );
        let line = 1.0 + 0.2 * (axes[j] - 0.1) / 9.0 - 0.6 * (axes[300 + j] - 0.2);
        let twin = (4.0 * rq + periodic([0.7, 1.9], 1.4)) * (1.0 + r) * (-r).exp()
            + 0.25 * line * periodic([1.3; 2], 1.0);
        assert!((ours - twin).abs() < 1e-12, "{ours} against {twin}");
    }
    let (weights, mut gradient) = (normal(300, 3), kernel.log_parameters());
    kernel.row_gradient(&point, others, &weights, &mut gradient);
    for (parameter, slope) in gradient.into_iter().enumerate() {
        let [below, above] = [-1e-6, 1e-6].map(|step| {
            let (mut moved, mut logs) = (kernel.clone(), kernel.log_parameters());
            logs[parameter] += step;
            moved.set_log_parameters(&logs);
            row_of(&moved).iter().zip(&weights).map(|(entry, weight)| entry * weight).sum::<f64>()
        });
        assert!(
            (slope - (above - below) / 2e-6).abs() < 1e-6 * (1.0 + slope.abs()),
            "parameter {parameter}"
        );
    }
}

#[test]
fn a_bad_formula_names_its_fault() {
    let long = "(se+se)*".repeat(5) + "se";
    for (text, words) in [
        ("", "missing"),
        ("se+", "missing"),
        ("se rq", "before"),
        ("(se", "closed"),
        ("rbf", "rbf"),
        ("thin-plate+se", "domain"),
        (&long, "16"),
    ] {
        let message = text.parse::<KernelFormula>().unwrap_err().to_string();
        assert!(message.contains(words), "{text}: {message}");
    }
}

#[test]
fn each_coordinate_gets_its_own_scale() {
    let in_units = |points: Vec<f64>| -> Vec<f64> {
        points.chunks(3).flat_map(|p| [p[0], 1e4 * p[1], p[2]]).collect()
    };
    let truth = |points: &[f64]| -> Vec<f64> {
        points.chunks(3).map(|p| p[0].sin() + (p[1] / 1e4).cos()).collect()
    };
    let (points, at) = (in_units(normal(240, 4)), in_units(normal(600, 5)));
    let model = Regression::builder(3, &points, &noisy(truth(&points), 0.05)).fit().unwrap();
    let ([error, coverage], scales) =
        (error_and_coverage(&model, &at, &truth(&at)), model.kernel().single().unwrap().scales());
    assert!(
        error < 0.1 && coverage > 0.85 && scales[2] > 10.0 * scales[0],
        "{error}, {coverage}, {scales:?}"
    );
}

#[test]
fn a_season_is_found_forecast_and_stored() {
    let truth = |t: &f64| 0.05 * t + (TAU * t / 11.3).sin().exp();
    let times: Vec<f64> = (0..150).map(f64::from).collect();
    let model = Regression::builder(1, &times[..110], &noisy(times[..110].iter().map(truth), 0.1))
        .fit()
        .unwrap();
    let [error, coverage] = error_and_coverage(
        &model,
        &times[110..],
        &times[110..].iter().map(truth).collect::<Vec<_>>(),
    );
    assert!(
        model.kernel().formula().contains(Season) && error < 0.15 && coverage > 0.85,
        "{error}, {coverage}"
    );
    let loaded: Regression = serde_json::from_str(&serde_json::to_string(&model).unwrap()).unwrap();
    assert_eq!(
        (loaded.mean(&times).unwrap(), loaded.std(&times).unwrap()),
        (model.mean(&times).unwrap(), model.std(&times).unwrap())
    );
}

#[test]
fn wild_values_are_discounted_but_a_step_is_not() {
    let places: Vec<f64> = (0..120).map(|i| f64::from(i) / 20.0).collect();
    let truth: Vec<f64> = places.iter().map(|x| x.sin()).collect();
    let mut values = noisy(truth.clone(), 0.1);
    (values[7], values[50], values[90]) = (1e6, -3.0, 2.0);
    let model = Regression::builder(1, &places, &values).fit().unwrap();
    let [error, coverage] = error_and_coverage(&model, &places, &truth);
    assert_eq!(model.discounted(), [7, 50, 90]);
    assert!(
        error < 0.04 && coverage > 0.85 && (model.noise_std().unwrap() - 0.1).abs() < 0.015,
        "{error}, {coverage}"
    );
    let loaded: Regression = serde_json::from_str(&serde_json::to_string(&model).unwrap()).unwrap();
    assert_eq!(loaded.mean(&places).unwrap(), model.mean(&places).unwrap());

    let step = noisy(places.iter().map(|&x| f64::from(x > 3.0)), 0.02);
    assert_eq!(Regression::builder(1, &places, &step).fit().unwrap().tails(), Tails::Gaussian);
}

#[test]
fn stating_the_fitted_parameters_changes_nothing() {
    let places: Vec<f64> = (0..120).map(|i| f64::from(i) / 20.0).collect();
    let (tame, at) =
        (noisy(places.iter().map(|x| 3.0 + x.sin()), 0.1), [0.35, 2.5, 4.5, 7.0, 60.0]);
    let mut wild = tame.clone();
    (wild[7], wild[50], wild[90]) = (1e3, 0.0, 4.0);
    for (values, tails) in [(tame, Tails::Gaussian), (wild, Tails::Student)] {
        let builder = Regression::builder(1, &places, &values);
        let fitted = builder.clone().fit().unwrap();
        assert_eq!(fitted.tails(), tails);
        let stated = builder
            .kernel(fitted.kernel().formula())
            .length_scale(fitted.kernel().single().unwrap().length_scale())
            .signal_std(fitted.kernel().signal_std())
            .tails(tails)
            .noise_std(fitted.noise_std().unwrap())
            .prior_mean(fitted.prior_mean())
            .prior_mean_std(fitted.prior_mean_std())
            .fit()
            .unwrap();
        assert_eq!(stated.discounted(), fitted.discounted());
        let [(mean, std), (stated_mean, stated_std)] =
            [fitted, stated].map(|model| (model.mean(&at).unwrap(), model.std(&at).unwrap()));
        for i in 0..at.len() {
            let changes =
                [stated_mean[i] - mean[i], stated_std[i] - std[i]].map(|change| change / std[i]);
            assert!(
                changes.iter().all(|change| change.abs() < 1e-3),
                "{tails:?} at {}: {changes:?}",
                at[i]
            );
        }
    }
}

#[test]
fn an_estimated_mean_is_a_very_wide_constant_term() {
    let (points, at) = (normal(12, 6), [0.3, 0.4, 9.0]);
    let (values, kernel) =
        (normal(12, 7), StandardKernel::new(Matern32, 0.5, 1.0, &[0.0]).unwrap());
    let builder = Regression::builder(1, &points, &values).noise_std(0.3);
    let level = StandardKernel::new(SquaredExponential, 1e12, 1e4, &[0.0]).unwrap();
    let twin = builder
        .clone()
        .prior_mean(0.0)
        .fit_fixed(kernel.clone() + level)
        .unwrap()
        .covariance(&at)
        .unwrap();
    let model = builder.fit_fixed(kernel).unwrap();
    assert!(
        model
            .covariance(&at)
            .unwrap()
            .iter()
            .zip(&twin)
            .all(|(ours, twin)| (ours - twin).abs() < 1e-5)
    );
    assert!((model.variance(&at).unwrap()[2] - twin[8]).abs() < 1e-5);
}

/// After each of some flips, the cost and every price are those of `twin`.
fn assert_follows(search: &mut dyn Search, twin: &dyn Fn(&[usize]) -> f64) {
    for sample in [3, 9, 0, 9, 5, 11, 3] {
        search.flip(&[sample]).unwrap();
        let (kept, mut flips) = (search.kept(), Vec::new());
        let cost = twin(&kept);
        assert!((search.cost().unwrap().value - cost).abs() < 1e-7 * cost);
        [Scope::Adds, Scope::Drops]
            .into_iter()
            .for_each(|scope| search.prices(scope, &mut flips).unwrap());
        assert_eq!(flips.len(), search.sample_count());
        for flip in flips {
            let after: Vec<_> = (0..search.sample_count())
                .filter(|i| kept.contains(i) != (*i == flip.sample))
                .collect();
            assert!((cost + flip.price - twin(&after)).abs() < 1e-7 * cost);
        }
    }
}

/// The gain of `kept` under a prior and a noise variance, and the covariance that is left.
fn given(prior: &Mat<f64>, noise: f64, kept: &[usize]) -> [Mat<f64>; 2] {
    let own = Mat::from_fn(kept.len(), kept.len(), |i, j| {
        prior[(kept[i], kept[j])] + noise * f64::from(i == j)
    });
    let cross = Mat::from_fn(prior.nrows(), kept.len(), |i, j| prior[(i, kept[j])]);
    let gain = &cross * own.partial_piv_lu().inverse();
    let left = prior - &gain * cross.transpose();
    [gain, left]
}

#[test]
fn the_loss_of_rows_is_the_divergence() {
    let (points, values, count) = (normal(28, 8), normal(14, 9), 14);
    let model = Regression::builder(2, &points, &values)
        .noise_std(0.4)
        .prior_mean(0.0)
        .fit_fixed(composite())
        .unwrap();
    let prior = Mat::from_fn(count, count, |i, j| {
        let mut entry = [0.0];
        composite().row(
            &points[2 * i..][..2],
            Batch::new(2, &points[2 * j..][..2]).unwrap(),
            &mut entry,
        );
        entry[0]
    });
    let posterior = |kept: &[usize]| {
        let [gain, left] = given(&prior, 0.16, kept);
        (gain * Mat::from_fn(kept.len(), 1, |i, _| values[kept[i]]), left)
    };
    let log_det = |matrix: &Mat<f64>| {
        matrix.self_adjoint_eigenvalues(Side::Lower).unwrap().iter().map(|x| x.ln()).sum::<f64>()
    };
    let (mean, full) = posterior(&(0..count).collect::<Vec<_>>());
    let twin = |kept: &[usize]| {
        let (guess, part) = posterior(kept);
        let (miss, inverse) = (&mean - guess, part.partial_piv_lu().inverse());
        let trace = (&inverse * &full).diagonal().column_vector().sum();
        0.5 * (trace - count as f64 + log_det(&part) - log_det(&full)
            + (miss.transpose() * &inverse * &miss)[(0, 0)])
    };
    assert_follows(&mut model.search().unwrap(), &twin);
    assert!(
        (Loss::new(&model).unwrap().of_subset(&[1, 6]).unwrap().value / twin(&[1, 6]) - 1.0).abs()
            < 1e-7
    );
    assert!(
        (model.keeping(&[1, 6]).unwrap().mean(&points).unwrap()[0] - posterior(&[1, 6]).0[(0, 0)])
            .abs()
            < 1e-9
    );
}

/// Rows of four smooth modes and a noise of 0.2.
fn history(rows: usize, columns: usize, seed: u64) -> Vec<f64> {
    let scores = normal(4 * rows, seed);
    let reading = |i: usize| {
        (0..4)
            .map(|mode| {
                scores[i / columns * 4 + mode]
                    * ((mode + 1) as f64 * 2.0 * (i % columns) as f64 / columns as f64).cos()
            })
            .sum()
    };
    noisy((0..rows * columns).map(reading), 0.2)
}

#[test]
fn the_cost_of_sensors_is_the_variance_left() {
    for rows in [9, 300] {
        let past = history(rows, 13, 10);
        let centred = Mat::from_fn(rows, 13, |i, j| {
            past[13 * i + j] - past[j..].iter().step_by(13).sum::<f64>() / rows as f64
        });
        let sums = centred.transpose() * &centred;
        let prior = Mat::from_fn(13, 13, |i, j| {
            sums[(i, j)] / (rows - 1) as f64 * if i == j { 1.0 } else { 0.99 }
        });
        let model = History::new(13, &past, &Observer::default()).unwrap();
        assert_follows(&mut model.search(), &|kept| {
            given(&prior, 0.0, kept)[1].diagonal().column_vector().sum()
        });
        let losses = [1, 5, 13]
            .map(|count| model.graded_sufficiency(&(0..count).collect::<Vec<_>>()).unwrap());
        assert!(losses[0] > losses[1] && losses[1] > 0.0 && losses[2] == 0.0);
    }
}

#[test]
fn sensors_ignore_units_shun_a_dead_one_and_join_those_installed() {
    let (columns, mut past) = (9, history(400, 9, 13));
    let choose = |past: &[f64], installed: &[usize], count| {
        let mut model = History::new(columns, past, &Observer::default()).unwrap();
        model.set_scale(Scale::Each);
        let chosen =
            Prune::new(Budget::Count(count)).run(&mut model.search_beside(installed).unwrap());
        chosen.unwrap().kept().to_vec()
    };
    let first = choose(&past, &[], 3);
    past.iter_mut().skip(first[0] + 1).step_by(columns).for_each(|reading| *reading *= 1e5);
    assert_eq!(choose(&past, &[], 3), first);
    assert_eq!(choose(&past, &first[..2], 1), first[2..]);
    past.iter_mut()
        .skip(first[1])
        .step_by(columns)
        .skip(50)
        .for_each(|reading| *reading = f64::NAN);
    assert!(!choose(&past, &[], 3).contains(&first[1]));
}

#[test]
fn the_error_of_sensors_is_that_of_later_rows() {
    // The second column follows the first with a gain that drifts, which shuffled rows would hide.
    let reading = |(row, x): (usize, f64)| [x, x * row as f64 / 200.0];
    let all: Vec<f64> = normal(500, 14).into_iter().enumerate().flat_map(reading).collect();
    let filler = History::new(2, &all[..800], &Observer::default()).unwrap().filler(&[0]).unwrap();
    let misses =
        all[800..].chunks(2).map(|row| (filler.fill(&row[..1]).unwrap().mean[1] - row[1]).powi(2));
    let later = (misses.sum::<f64>() / 100.0).sqrt();
    assert!(filler.stds()[1] > 0.65 * later, "{} against {later}", filler.stds()[1]);
}

#[test]
fn filled_columns_cover_later_rows_despite_holes_and_a_failed_sensor() {
    let (columns, mut rng) = (300, Pcg64::seed_from_u64(11));
    let all = history(400, columns, 12);
    let (past, later) = all.split_at(300 * columns);
    let holed: Vec<f64> =
        past.iter().map(|&value| if rng.random_bool(0.2) { f64::NAN } else { value }).collect();
    let model = History::new(columns, &holed, &Observer::default()).unwrap();
    let filler = model
        .filler(Prune::new(Budget::Count(6)).run(&mut model.search()).unwrap().kept())
        .unwrap();
    let filler: Filler = serde_json::from_str(&serde_json::to_string(&filler).unwrap()).unwrap();
    assert!(filler.rmse() < 0.29, "{}", filler.rmse());
    for failures in [0, 3] {
        let covered = later.chunks(columns).map(|row| {
            let mut readings: Vec<f64> =
                filler.sensors().iter().map(|&sensor| row[sensor]).collect();
            readings[..failures].fill(f64::NAN);
            let filled = filler.fill(&readings).unwrap();
            (0..columns)
                .filter(|&i| (filled.mean[i] - row[i]).abs() <= 1.96 * filled.std[i])
                .count()
        });
        let coverage = covered.sum::<usize>() as f64 / later.len() as f64;
        assert!((0.91..0.98).contains(&coverage), "{coverage} with {failures} failed");
    }
}

#[test]
fn a_code_that_one_column_shows_marks_holes_in_the_others_too() {
    let mut past: Vec<f64> =
        normal(400, 15).chunks(2).flat_map(|x| [9.0 + x[0], 60.0 * x[1]]).collect();
    let holes = [10, 20, 31];
    holes.iter().for_each(|&place| past[place] = -300.0);
    assert_eq!(History::new(2, &past, &Observer::default()).unwrap().fills(), holes);
}
