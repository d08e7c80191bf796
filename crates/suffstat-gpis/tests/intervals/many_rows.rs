//! Tables that are predicted from neighbours, against the exact process.

use suffstat_gpis::{
    Batch, Coordinate, Kernel, KernelFormula, KernelKind, Prediction, Regression,
    RegressionBuilder, StandardKernel,
};
use suffstat_select::{Budget, Prune};

use super::{ask, coverage, noisy, rmse, uniform};

fn waves(points: &[f64], dimension: usize) -> Vec<f64> {
    let wave = |point: &[f64]| {
        (9.0 * point[0]).sin() * (5.0 * point[dimension - 1]).cos() + point[dimension / 2]
    };
    points.chunks(dimension).map(wave).collect()
}

/// The greatest gap between two models' means, and between their stds, in the second's stds.
fn gaps(ours: &[Prediction], exact: &[Prediction]) -> [f64; 2] {
    let parts: [fn(&Prediction) -> f64; 2] = [|one| one.mean, |one| one.std];
    parts.map(|part| {
        ours.iter().zip(exact).map(|(a, b)| (part(a) - part(b)).abs() / b.std).fold(0.0, f64::max)
    })
}

/// With every parameter given.
fn stated<'a>(
    dimension: usize,
    points: &'a [f64],
    values: &'a [f64],
    kernel: &str,
    [scale, noise]: [f64; 2],
) -> RegressionBuilder<'a> {
    let builder = Regression::builder(dimension, points, values)
        .kernel(kernel.parse::<KernelFormula>().unwrap());
    builder.length_scale(scale).signal_std(1.0).noise_std(noise)
}

#[test]
fn on_three_thousand_rows_the_means_are_within_a_fifth_of_a_std() {
    // With many coordinates, near rows screen the far ones less.
    for (dimension, kernel, scale, noise, nearest) in [
        (2, "matern12", 0.3, 0.01, 300),
        (2, "matern32+linear", 0.1, 0.1, 300),
        (2, "se", 0.3, 1.0, 300),
        (3, "matern52", 0.4, 0.05, 300),
        (6, "matern32", 0.7, 0.2, 1000),
    ] {
        let (points, at) = (uniform(3000 * dimension, 1.0, 1), uniform(200 * dimension, 1.2, 2));
        let values = noisy(&waves(&points, dimension), noise, 3);
        let builder = stated(dimension, &points, &values, kernel, [scale, noise]);
        let (exact, ours) =
            (builder.clone().fit().unwrap(), builder.neighbours(nearest).fit().unwrap());
        assert_eq!([exact.neighbours(), ours.neighbours()], [None, Some(nearest)]);
        let [mean, std] = gaps(&ask(&ours, &at), &exact.predict(&at, 0.95).unwrap());
        assert!(mean < 0.2 && std < 0.05, "{kernel}: {mean}, {std}");
        assert!((ours.log_evidence() - exact.log_evidence()).abs() < 0.005 * 3000.0, "{kernel}");
    }
}

#[test]
fn one_more_row_than_the_exact_ones_changes_little() {
    let count = Regression::EXACT_POINTS;
    let (points, at) = (uniform(2 * count + 2, 1.0, 4), uniform(400, 1.0, 5));
    let values = noisy(&waves(&points, 2), 0.5, 6);
    let [before, after] = [count, count + 1]
        .map(|count| Regression::builder(2, &points[..2 * count], &values[..count]).fit().unwrap());
    assert!(before.neighbours().is_none() && after.neighbours().is_some());
    let [mean, std] = gaps(&ask(&after, &at), &before.predict(&at, 0.95).unwrap());
    assert!(mean < 0.5 && std < 0.05, "{mean}, {std}");
}

#[test]
fn a_gap_is_predicted_from_its_whole_rim() {
    let all = uniform(8000, 1.0, 7);
    let is_outside = |point: &&[f64]| (point[0] - 0.5).hypot(point[1] - 0.5) > 0.3;
    let points: Vec<f64> = all.chunks(2).filter(is_outside).flatten().copied().collect();
    let (values, at) =
        (waves(&points, 2), Vec::from_iter(uniform(200, 0.4, 8).iter().map(|x| x + 0.3)));
    let builder = stated(2, &points, &values, "matern12", [1.0, 0.01]);
    let (exact, ours) = (builder.clone().fit().unwrap(), builder.neighbours(64).fit().unwrap());
    let [mean, std] = gaps(&ask(&ours, &at), &exact.predict(&at, 0.95).unwrap());
    assert!(mean < 0.2 && std < 0.05, "{mean}, {std}");
}

#[test]
fn many_rows_are_covered_whatever_else_is_asked() {
    // More rows than the smooth part is fitted to, at three sites that differ, with one wild value.
    let (mut points, mut at) = (uniform(3 * 36_000, 1.0, 9), uniform(3 * 1500, 1.0, 10));
    points
        .iter_mut()
        .skip(1)
        .step_by(3)
        .chain(at.iter_mut().skip(1).step_by(3))
        .for_each(|site| *site = (3.0 * *site).floor());
    let (mut values, truth) = (noisy(&waves(&points, 3), 0.1, 11), waves(&at, 3));
    values[20_000] = 60.0;
    let kinds = [Coordinate::Number, Coordinate::Label, Coordinate::Number];
    let model = Regression::builder(3, &points, &values).coordinates(kinds).fit().unwrap();
    assert!(model.discounted().contains(&20_000));
    let answers = ask(&model, &at);
    assert!(rmse(&answers, &truth) < 0.015, "{}", rmse(&answers, &truth));
    assert!((coverage(&answers, &noisy(&truth, 0.1, 12)) - 0.95).abs() < 0.02);
    let [mean, std] = gaps(&model.predict(&at[..3], 0.95).unwrap(), &answers);
    assert!(mean < 1e-6 && std < 1e-6);

    let (variances, covariance) =
        (model.variance(&at[..6]).unwrap(), model.covariance(&at[..6]).unwrap());
    assert!(
        (covariance[3] / variances[1] - 1.0).abs() < 1e-9
            && covariance[1].powi(2) < variances[0] * variances[1]
    );
}

#[test]
fn the_tail_of_many_gaussian_values_is_believed() {
    let points = uniform(2 * 36_000, 1.0, 17);
    let truth = waves(&points, 2);
    let mut values = noisy(&truth, 0.1, 18);
    values[20_000] = truth[20_000] + 0.52;
    let model = Regression::builder(2, &points, &values).fit().unwrap();
    assert!(model.discounted().is_empty(), "{}", model.discounted().len());
}

#[test]
fn a_kernel_of_ones_own_finds_its_neighbours() {
    /// Only the second coordinate matters much, and the first is in far larger units.
    #[derive(Clone)]
    struct Lopsided(StandardKernel);

    impl Kernel for Lopsided {
        fn row(&self, point: &[f64], others: Batch<'_>, row: &mut [f64]) {
            self.0.row(point, others, row);
        }
    }

    let kernel = StandardKernel::new(KernelKind::Matern12, 1.0, 1.0, &[0.0; 2]).unwrap();
    let kernel = Lopsided(kernel.with_length_scales(&[1e6, 0.05]).unwrap());
    let (mut points, mut at) = (uniform(3000, 1.0, 13), uniform(200, 1.0, 14));
    points.iter_mut().step_by(2).chain(at.iter_mut().step_by(2)).for_each(|x| *x *= 1e4);
    let values = Vec::from_iter(points.chunks(2).map(|point| (60.0 * point[1]).sin()));
    let builder = Regression::builder(2, &points, &values).noise_std(0.02);
    let answers = [builder.clone().neighbours(32), builder]
        .map(|one| one.fit_fixed(kernel.clone()).unwrap().predict(&at, 0.95).unwrap());
    assert!(gaps(&answers[0], &answers[1])[0] < 0.05);
}

#[test]
fn the_loss_of_kept_rows_is_near_the_exact_one() {
    let points = uniform(3000, 1.0, 15);
    let values = noisy(&waves(&points, 2), 0.1, 16);
    let builder = stated(2, &points, &values, "matern52", [0.3, 0.1]).prior_mean(0.5);
    let (exact, ours) = (builder.clone().fit().unwrap(), builder.neighbours(256).fit().unwrap());
    let keep = |model: &Regression| {
        Prune::new(Budget::Count(60)).run(&mut *model.search().unwrap()).unwrap()
    };
    let (chosen, best) = (keep(&ours), keep(&exact));
    let mut twin = exact.search().unwrap();
    twin.flip(chosen.kept()).unwrap();
    let loss = twin.cost().unwrap().value;
    assert!(chosen.kept().len() == 60 && !chosen.cost().is_exact());
    assert!((chosen.cost().value / loss - 1.0).abs() < 0.03, "{} for {loss}", chosen.cost().value);
    assert!(loss < 1.15 * best.cost().value, "{loss} against {}", best.cost().value);
}
