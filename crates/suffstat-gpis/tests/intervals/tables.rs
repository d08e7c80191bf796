//! Rows in no order.

use suffstat_gpis::{Coordinate, KernelKind, NoiseSource, Regression, Transform};

use crate::{ask, coverage, each, noisy, normal, rmse, uniform};

fn fit(dimension: usize, points: &[f64], values: &[f64]) -> Regression {
    Regression::builder(dimension, points, values).fit().unwrap()
}

fn of_pairs(points: &[f64], value: impl Fn(f64, f64) -> f64) -> Vec<f64> {
    points.chunks(2).map(|point| value(point[0], point[1])).collect()
}

#[test]
fn given_parameters_give_the_gaussian_interval() {
    let builder =
        Regression::builder(1, &[0.0], &[2.0]).kernel(KernelKind::Matern32).length_scale(1.0);
    let model = builder.signal_std(3.0).noise_std(4.0).prior_mean(1.0).fit().unwrap();
    for (probability, stds) in [(0.5, 0.674_489_75), (0.95, 1.959_963_98), (0.999, 3.290_526_73)] {
        let far = model.predict(&[1e3], probability).unwrap()[0];
        assert!(
            (far.upper - 1.0 - 5.0 * stds).abs() < 1e-6
                && (far.lower + far.upper - 2.0).abs() < 1e-9
        );
    }
}

#[test]
fn a_dozen_rows_cover_at_each_probability() {
    let (at, truth) = (uniform(200, 1.0, 1), |x: f64, y: f64| 3.0 * x + (3.0 * y).sin());
    let models = (0..40).map(|seed| {
        let points = uniform(24, 1.0, seed + 2);
        fit(2, &points, &noisy(&of_pairs(&points, truth), 0.3, !seed))
    });
    let (models, readings) = (Vec::from_iter(models), noisy(&of_pairs(&at, truth), 0.3, 99));
    for (probability, range) in [(0.5, 0.42..0.65), (0.95, 0.9..0.99)] {
        let each = models
            .iter()
            .map(|model| coverage(&model.predict(&at, probability).unwrap(), &readings));
        let covered = each.sum::<f64>() / 40.0;
        assert!(range.contains(&covered), "{covered} for {probability}");
    }
}

#[test]
fn the_noise_follows_the_place() {
    let (places, noise) = (uniform(400, 10.0, 1), |x: f64| 0.05 + 0.02 * x * x);
    let values: Vec<f64> =
        places.iter().zip(normal(2)).map(|(&x, error)| x.sqrt() + noise(x) * error).collect();
    let model = fit(1, &places, &values);
    assert_ne!(model.noise_sources(), []);
    for (answer, x) in ask(&model, &[1.5, 5.0, 9.0]).iter().zip([1.5, 5.0, 9.0]) {
        assert!((0.65..1.5).contains(&(answer.noise / noise(x))), "{} at {x}", answer.noise);
    }
}

#[test]
fn a_narrow_peak_is_neither_noise_nor_wild() {
    let places: Vec<f64> = (0..200).map(|step| f64::from(step) / 20.0).collect();
    let truth = each(&places, |x| 100.0 * (-((x - 5.0) / 0.1).powi(2)).exp());
    for seed in 0..3 {
        let answers = ask(&fit(1, &places, &noisy(&truth, 1.0, seed)), &places);
        assert!(rmse(&answers, &truth) < 1.2);
        assert!([40, 160].iter().all(|&row| (answers[row].noise - 1.0).abs() < 0.25));
    }
}

#[test]
fn rare_ones_keep_their_share_and_no_limit_is_negative() {
    let values: Vec<f64> = (0..240).map(|row| f64::from(row % 12 == 5)).collect();
    for seed in 0..3 {
        let model = fit(1, &uniform(240, 1.0, seed), &values);
        let answers = ask(&model, &uniform(200, 1.0, 9));
        let mean = answers.iter().map(|one| one.mean).sum::<f64>() / 200.0;
        assert!((12.0 * mean - 1.0).abs() < 0.3 && model.discounted().is_empty(), "{mean}");
        assert!(answers.iter().all(|one| one.lower >= 0.0));
    }
}

#[test]
fn skewed_noise_keeps_its_mean_and_gets_a_lopsided_interval() {
    let draw = |seed| each(&uniform(600, 1.0, seed), |share| -share.ln() - 1.0);
    let answers = ask(&fit(1, &uniform(600, 1.0, 1), &draw(2)), &uniform(600, 1.0, 3));
    assert!(rmse(&answers, &[0.0; 600]) < 0.12 && answers[0].upper > -1.5 * answers[0].lower);
    assert!((coverage(&answers, &draw(4)) - 0.95).abs() < 0.035);
}

#[test]
fn fills_are_left_out_and_listed() {
    let places = uniform(80, 6.0, 1);
    let truth = each(&places, |x| 100.0 * x.sin());
    for (rows, fill) in [(&[7][..], 9.97e36), (&[20, 21, 22], -999.0)] {
        let mut values = noisy(&truth, 10.0, 2);
        rows.iter().for_each(|&row| values[row] = fill);
        let model = fit(1, &places, &values);
        assert_eq!((model.fills(), model.rows().len()), (rows, 80 - rows.len()));
        assert!(rmse(&ask(&model, &places), &truth) < 5.0);
    }
}

#[test]
fn copies_count_once_but_ties_by_chance_all_count() {
    let points = uniform(120, 3.0, 1);
    let values = noisy(&of_pairs(&points, |x, y| x.sin() + y), 0.3, 2);
    let twice =
        fit(2, &[&points[..], &points[..40]].concat(), &[&values[..], &values[..20]].concat());
    assert_eq!(twice.copies(), Vec::from_iter(60..80));
    assert_eq!(ask(&twice, &points), ask(&fit(2, &points, &values), &points));

    let places = each(&uniform(200, 30.0, 3), f64::floor);
    let counts = each(&noisy(&each(&places, |x| x / 10.0), 0.7, 4), f64::round);
    assert_eq!(fit(1, &places, &counts).copies(), [0; 0]);
}

#[test]
fn a_power_law_is_found_on_logarithmic_scales() {
    let [sizes, at] =
        [1, 2].map(|seed| Vec::from_iter(normal(seed).take(150).map(|x| (1.5 * x).exp())));
    let price = |sizes: &[f64], seed| {
        each(&noisy(&each(sizes, |size| 0.7 * size.ln()), 0.2, seed), f64::exp)
    };
    let model = fit(1, &sizes, &price(&sizes, 3));
    assert_eq!((model.transform(), model.log_coordinates()), (Transform::Log, vec![0]));
    let answers = ask(&model, &at);
    assert!(coverage(&answers, &price(&at, 4)) > 0.9);
    assert!(answers.iter().all(|one| one.lower > 0.0 && one.upper < 4.0 * one.lower));
}

#[test]
fn labels_have_no_order_and_a_new_one_gets_a_wide_answer() {
    let effects = [2.0, -3.0, 4.0, -1.0, 0.0];
    let rows = uniform(100, 6.0, 1).into_iter().enumerate();
    let points: Vec<f64> = rows.flat_map(|(row, x)| [x, (row % 5) as f64]).collect();
    let values = noisy(&of_pairs(&points, |x, label| x.sin() + effects[label as usize]), 0.1, 2);
    let model = Regression::builder(2, &points, &values)
        .coordinates([Coordinate::Number, Coordinate::Label])
        .fit()
        .unwrap();
    let at = [3.0, 2.0, 3.0, 2.01, 3.0, 77.0];
    let [known, near, far] = ask(&model, &at)[..] else { unreachable!() };
    assert!((known.mean - 3f64.sin() - 4.0).abs() < 0.15 && known.std < 0.1);
    assert!(near == far && far.lower < -3.0 && far.upper > 4.0);
    assert!((model.covariance(&at).unwrap()[8].sqrt() / far.std - 1.0).abs() < 1e-6);
}

#[test]
fn one_label_may_be_louder() {
    let labels: Vec<f64> = (0..150).map(|row| f64::from(row % 3)).collect();
    let values: Vec<f64> = labels
        .iter()
        .zip(normal(1))
        .map(|(&label, error)| if label == 1.0 { 5.0 * error } else { error })
        .collect();
    let model =
        Regression::builder(1, &labels, &values).coordinates([Coordinate::Label]).fit().unwrap();
    assert_eq!(model.noise_sources(), [NoiseSource::Label(0)]);
    let [quiet, loud, new] = ask(&model, &[0.0, 1.0, 3.0])[..] else { unreachable!() };
    assert!(loud.noise > 3.0 * quiet.noise && new.noise == loud.noise);
}

#[test]
fn a_grain_is_turned_and_a_plane_goes_on() {
    let points = uniform(240, 10.0, 1);
    let (sin, cos) = 30f64.to_radians().sin_cos();
    let ridges = noisy(&of_pairs(&points, |x, y| (2.0 * (y * cos - x * sin)).sin()), 0.05, 2);
    let model = fit(2, &points, &ridges);
    let grain = model.kernel().terms()[0].factors()[0].grain().unwrap();
    assert!((grain.angle.to_degrees() - 30.0).abs() < 2.0 && grain.along > 5.0 * grain.across);
    assert!(rmse(&ask(&model, &points), &ridges) < 0.06);

    let slope = |x: f64, y: f64| 2.0 * x - 3.0 * y + 0.5 * (2.0 * x).sin() * (2.0 * y).cos();
    let model = fit(2, &points, &noisy(&of_pairs(&points, slope), 0.05, 3));
    assert!((ask(&model, &[40.0, -20.0])[0].mean - 140.0).abs() < 4.0);
}

#[test]
fn the_globe_has_no_seam_and_a_pole_is_one_place() {
    let shares = uniform(200, 1.0, 1);
    let points: Vec<f64> =
        shares.chunks(2).flat_map(|p| [360.0 * p[0] - 180.0, 180.0 * p[1] - 90.0]).collect();
    let truth = of_pairs(&points, |east, north| east.to_radians().sin() * north.to_radians().cos());
    let values = noisy(&truth, 0.02, 2);
    let builder = Regression::builder(2, &points, &values);
    let model = builder.coordinates([Coordinate::Longitude, Coordinate::Latitude]).fit().unwrap();
    for pair in ask(&model, &[-180.0, 10.0, 180.0, 10.0, 5.0, 90.0, 140.0, 90.0]).chunks(2) {
        assert!((pair[0].mean - pair[1].mean).abs() < 1e-9 && pair[0].mean.abs() < 0.05);
    }
    assert!(model.mean(&[0.0, 91.0]).is_err());
}

#[test]
fn a_weight_is_a_smaller_noise_and_none_leaves_a_row_out() {
    let places = uniform(4, 1.0, 1);
    let values = [1.0, 2.0, 9.0, 3.0];
    let stated =
        |places, values| Regression::builder(1, places, values).length_scale(0.5).signal_std(1.0);
    let weighted =
        stated(&places, &values).weights(&[1.0, 1.0, 0.0, 4.0]).noise_std(0.2).fit().unwrap();
    let (rest, stds) =
        ([places[0], places[1], places[3]], [2.0, 2.0, 0.5].map(|share: f64| 0.2 * share.sqrt()));
    let twin = stated(&rest, &[1.0, 2.0, 3.0]).noise_stds(&stds).fit().unwrap();
    assert!(rmse(&ask(&weighted, &places), &twin.mean(&places).unwrap()) < 1e-9);
}

#[test]
fn a_held_out_point_takes_its_repeats_with_it() {
    let places = each(&uniform(60, 12.0, 1), f64::floor);
    let values = noisy(&each(&places, f64::sin), 0.2, 2);
    let stated = |places: &[f64], values: &[f64]| {
        Regression::builder(1, places, values)
            .length_scale(2.0)
            .signal_std(1.0)
            .noise_std(0.2)
            .fit()
            .unwrap()
    };
    let model = stated(&places, &values);
    let held_out = model.held_out().unwrap();
    assert_eq!((held_out.values.len(), held_out.horizon), (60, None));
    for (value, prediction) in held_out.values.iter().zip(&held_out.predictions) {
        let place = places[values.iter().position(|own| own == value).unwrap()];
        let others = places.iter().zip(&values).filter(|(own, _)| **own != place);
        let (places, values): (Vec<f64>, Vec<f64>) = others.unzip();
        let twin = stated(&places, &values).predict(&[place], 0.95).unwrap()[0];
        assert!((twin.mean - prediction.mean).abs() + (twin.upper - prediction.upper).abs() < 1e-7);
    }
}

#[test]
fn rare_costs_are_not_drowned_by_a_quiet_label() {
    let labels: Vec<f64> =
        (0..400).map(|row| f64::from(row % 8 == 0) + f64::from(row % 8 < 3)).collect();
    let cost = |(row, draw): (usize, f64)| {
        if row % 16 == 0 { 1e4 * draw.exp() } else { 100.0 * f64::from(row % 50 == 1) }
    };
    let costs: Vec<f64> = normal(1).take(400).enumerate().map(cost).collect();
    let model =
        Regression::builder(1, &labels, &costs).coordinates([Coordinate::Label]).fit().unwrap();
    let average = costs.iter().step_by(8).sum::<f64>() / 50.0;
    assert!((ask(&model, &[2.0])[0].mean / average - 1.0).abs() < 0.3);
}

#[test]
fn two_rows_give_a_mean_between_them() {
    assert!(
        fit(1, &[1.0, 2.0], &[1.0, 2.0])
            .mean(&[1.0, 2.0])
            .unwrap()
            .iter()
            .all(|mean| (1.0..=2.0).contains(mean))
    );
}

#[test]
fn a_guess_at_logarithms_does_not_run_far_above_all_values() {
    let builder =
        Regression::builder(1, &[0.0, 1.0, 2.0], &[1.0, 3.0, 9.0]).transform(Transform::Log);
    let model =
        builder.length_scale(1.0).signal_std(3.0).noise_std(0.01).prior_mean(4.0).fit().unwrap();
    // The median there is e⁴ = 55, and the log-normal's mean 4,900.
    let far = ask(&model, &[50.0])[0];
    assert!((9.0..15.0).contains(&far.mean) && far.upper > 1e4, "{far:?}");
}

#[test]
fn labels_that_lie_far_apart_keep_their_levels_in_a_forecast() {
    let (mut seen, mut ahead) = ((Vec::new(), Vec::new()), (Vec::new(), Vec::new()));
    for (well, mut height) in [305.0, 410.0, 560.0, 1700.0].into_iter().enumerate() {
        let mut rise = 0.0;
        for (day, change) in normal(well as u64).take(200).enumerate() {
            rise = 0.7 * rise + 0.01 * change;
            height += rise;
            let (points, values) = if day < 140 { &mut seen } else { &mut ahead };
            points.extend([day as f64, well as f64]);
            values.push(height);
        }
    }
    let kinds = [Coordinate::Date { origin: 18_000 }, Coordinate::Label];
    let model = Regression::builder(2, &seen.0, &seen.1).coordinates(kinds).fit().unwrap();
    let answers = ask(&model, &ahead.0);
    // A well itself wanders by about 0.25 in that time.
    let widest = answers.iter().map(|one| one.std).fold(0.0, f64::max);
    assert!(
        rmse(&answers, &ahead.1) < 0.4 && widest < 1.0,
        "{}, {widest}",
        rmse(&answers, &ahead.1)
    );
}
