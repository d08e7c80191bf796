//! Regression against the textbook's dense formulas, and the properties that any process must have.

use std::{f64::consts::TAU, ops::ControlFlow};

use faer::{Mat, Side, linalg::solvers::DenseSolveCore};
use proptest::prelude::*;
use rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal;
use rand_pcg::Pcg64;
use suffstat_gpis::{
    Batch, Error, Kernel,
    KernelKind::{self, *},
    LinearRegression, Regression, RegressionBuilder, StandardKernel, least_squares,
};
use suffstat_info::{ModelError, Observer};

const KINDS: [KernelKind; 5] = [SquaredExponential, Matern32, Matern52, ThinPlate, Linear];

fn uniform(count: usize, seed: u64) -> Vec<f64> {
    let mut rng = Pcg64::seed_from_u64(seed);
    (0..count).map(|_| rng.random()).collect()
}

/// Waves with a noise std of 0.1.
fn waves(dimension: usize, points: &[f64]) -> Vec<f64> {
    let noise = Pcg64::seed_from_u64(1).sample_iter::<f64, _>(StandardNormal);
    let wave = |point: &[f64]| point.iter().map(|x| (5.0 * x).sin()).sum::<f64>();
    points.chunks(dimension).zip(noise).map(|(p, e)| 3.0 + wave(p) + 0.1 * e).collect()
}

fn fixed(builder: RegressionBuilder<'_>, kind: KernelKind) -> RegressionBuilder<'_> {
    // The thin plate's domain then holds the unit cube.
    let length = if kind == ThinPlate { 6.0 } else { 0.4 };
    builder.kernel(kind).length_scale(length).signal_std(2.0).noise_std(0.1).prior_mean(2.5)
}

#[track_caller]
fn assert_close(ours: &[f64], twin: impl IntoIterator<Item = f64>, tolerance: f64) {
    let twin: Vec<f64> = twin.into_iter().collect();
    assert_eq!(ours.len(), twin.len());
    for (index, (a, b)) in ours.iter().zip(twin).enumerate() {
        assert!((a - b).abs() <= tolerance * (1.0 + b.abs()), "{a} against {b} at {index}");
    }
}

fn textbook_gram(kernel: &StandardKernel, left: &[f64], right: &[f64]) -> Mat<f64> {
    let (centre, length) = (kernel.centre(), kernel.single().unwrap().length_scale());
    let d = centre.len();
    Mat::from_fn(left.len() / d, right.len() / d, |i, j| {
        let pair = |k| [left[i * d + k], right[j * d + k]].map(|x: f64| (x - centre[k]) / length);
        let r = (0..d).map(pair).map(|[a, b]| (a - b).powi(2)).sum::<f64>().sqrt();
        let [s3, s5] = [3f64, 5.0].map(|n| n.sqrt() * r);
        kernel.signal_std().powi(2)
            * match kernel.single().unwrap().kind() {
                SquaredExponential => (-r * r / 2.0).exp(),
                Matern32 => (1.0 + s3) * (-s3).exp(),
                Matern52 => (1.0 + s5 + s5 * s5 / 3.0) * (-s5).exp(),
                ThinPlate => 2.0 * r.powi(3) - 3.0 * r * r + 1.0,
                _ => 1.0 + (0..d).map(pair).map(|[a, b]| a * b).sum::<f64>(),
            }
    })
}

#[test]
fn the_posterior_is_the_textbooks() {
    // Enough of each to span several blocks.
    let (n, m) = (530, 400);
    let (points, at) = (uniform(3 * n, 2), uniform(3 * m, 3));
    let values = waves(3, &points);
    let stds: Vec<_> = uniform(n, 4).iter().map(|u| 0.1 + u).collect();
    for kind in KINDS {
        let builder = fixed(Regression::builder(3, &points, &values), kind);
        let model = builder.noise_stds(&stds).fit().unwrap();
        let between = |left, right| textbook_gram(model.kernel(), left, right);
        let mut gram = between(&points, &points);
        (0..n).for_each(|i| gram[(i, i)] += stds[i] * stds[i]);
        let (inverse, cross) = (gram.partial_piv_lu().inverse(), between(&at, &points));
        let excess = Mat::from_fn(n, 1, |i, _| values[i] - 2.5);
        let mean = &cross * (&inverse * &excess);
        let joint = between(&at, &at) - &cross * &inverse * cross.transpose();
        assert_close(&model.mean(&at).unwrap(), (0..m).map(|i| 2.5 + mean[(i, 0)]), 1e-7);
        assert_close(&model.variance(&at).unwrap(), (0..m).map(|i| joint[(i, i)]), 1e-7);
        let entries = (0..m * m).map(|i| joint[(i / m, i % m)]);
        assert_close(&model.covariance(&at).unwrap(), entries, 1e-7);
        let spectrum = gram.self_adjoint_eigenvalues(Side::Lower).unwrap();
        let log_det: f64 = spectrum.iter().map(|e| (TAU * e).ln()).sum();
        let misfit = (excess.transpose() * &inverse * &excess)[(0, 0)];
        assert_close(&[model.log_evidence()], [-0.5 * (misfit + log_det)], 1e-8);
    }
}

#[test]
fn leaving_one_out_is_fitting_without_it() {
    let points = uniform(25, 5);
    let values = waves(1, &points);
    let fit = |x: &[f64], y: &[f64]| fixed(Regression::builder(1, x, y), Matern52).fit().unwrap();
    for (index, residual) in fit(&points, &values).leave_one_out().into_iter().enumerate() {
        let (mut x, mut y) = (points.clone(), values.clone());
        let (at, value) = ([x.remove(index)], y.remove(index));
        let rest = fit(&x, &y);
        let twin = [value - rest.mean(&at).unwrap()[0], rest.std(&at).unwrap()[0].hypot(0.1)];
        assert_close(&[residual.value, residual.std], twin, 1e-9);
    }
}

#[test]
fn samples_have_the_posteriors_moments_and_follow_the_seed() {
    let model = fixed(Regression::builder(1, &[0.0, 1.0], &[1.0, 4.0]), Matern32).fit().unwrap();
    let at = [0.3, 0.3, 0.5, 2.0];
    let (samples, mean) = (model.draws(&at, 40_000, 7).unwrap(), model.mean(&at).unwrap());
    let moment = |i: usize, j: usize| {
        samples.iter().map(|s| (s[i] - mean[i]) * (s[j] - mean[j])).sum::<f64>() / 4e4
    };
    assert_close(&model.covariance(&at).unwrap(), (0..16).map(|k| moment(k / 4, k % 4)), 0.05);
    assert_eq!(model.draws(&at, 3, 7).unwrap(), samples[..3]);
    assert_ne!(model.draws(&at, 3, 8).unwrap(), samples[..3]);
    assert_eq!(model.draws(&[], 1, 0).unwrap(), [[0.0; 0]]);
    assert!(model.draws(&[0.5], 1, 0).unwrap()[0][0].is_finite());
}

#[test]
fn estimates_are_a_maximum_and_follow_a_rotation_a_shift_and_units() {
    let points = uniform(200, 6);
    let values = waves(2, &points);
    let turn = |p: &[f64]| [1e6 + 600.0 * p[0] - 800.0 * p[1], 800.0 * p[0] + 600.0 * p[1]];
    let turned: Vec<f64> = points.chunks(2).flat_map(turn).collect();
    let scaled: Vec<f64> = values.iter().map(|y| 1e-4 * y - 7.0).collect();
    for kind in KINDS {
        let builder = Regression::builder(2, &points, &values).kernel(kind);
        let model = builder.clone().fit().unwrap();
        let moved = Regression::builder(2, &turned, &scaled).kernel(kind).fit().unwrap();
        let (mean, std) = (moved.mean(&turned).unwrap(), moved.std(&turned).unwrap());
        assert_close(&model.mean(&points).unwrap(), mean.iter().map(|y| (y + 7.0) * 1e4), 1e-4);
        assert_close(&model.std(&points).unwrap(), std.iter().map(|s| s * 1e4), 1e-4);

        let (kernel, noise) = (model.kernel(), model.noise_std().unwrap());
        let changes = (0..4).flat_map(|index| [(index, 0.8), (index, 1.25)]);
        // The thin plate's length scale may rest on its lower bound.
        for (index, factor) in changes.skip(usize::from(kind == ThinPlate)) {
            let mut p = [
                kernel.single().unwrap().length_scale(),
                kernel.signal_std(),
                noise,
                model.prior_mean(),
            ];
            p[index] *= factor;
            let other = builder.clone().length_scale(p[0]).signal_std(p[1]).noise_std(p[2]);
            let gain = other.prior_mean(p[3]).fit().unwrap().log_evidence() - model.log_evidence();
            assert!(gain < 0.02, "{kind} gains {gain} by parameter {index}");
        }
    }
}

#[test]
fn blocks_find_the_noise_whatever_the_thread_count() {
    let points = uniform(2 * 1600, 8);
    let values = waves(2, &points);
    let [one, three] = [1, 3].map(|threads| {
        rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(|| {
            let model = Regression::builder(2, &points, &values).fit().unwrap();
            (model.noise_std().unwrap(), model.std(&points[..900]).unwrap())
        })
    });
    assert_eq!(one, three);
    assert!((one.0 - 0.1).abs() < 0.006, "{}", one.0);
}

/// exp(−r/ℓ) on a line, given log ℓ, with no derivative of its own.
#[derive(Clone)]
struct Exponential(f64);

impl Kernel for Exponential {
    fn row(&self, point: &[f64], others: Batch<'_>, row: &mut [f64]) {
        for (entry, x) in row.iter_mut().zip(others.axes().flatten()) {
            *entry = (-(x - point[0]).abs() / self.0.exp()).exp();
        }
    }

    fn log_parameters(&self) -> Vec<f64> {
        vec![self.0]
    }

    fn set_log_parameters(&mut self, values: &[f64]) {
        self.0 = values[0];
    }
}

#[test]
fn a_users_kernel_has_its_parameters_estimated() {
    let (mut level, keep) = (0.0, (-0.2f64).exp());
    let times: Vec<f64> = (0..400).map(f64::from).collect();
    let walk = Pcg64::seed_from_u64(9).sample_iter(StandardNormal).map(|step: f64| {
        level = keep * level + (1.0 - keep * keep).sqrt() * step;
        level
    });
    let values: Vec<f64> = walk.take(400).collect();
    let model = Regression::builder(1, &times, &values).fit_with(Exponential(4.0)).unwrap();
    let length = model.kernel().0.exp();
    assert!((3.5..7.0).contains(&length), "{length} for 5");
}

#[test]
fn the_weight_space_view_is_the_linear_kernel() {
    let (points, at) = (uniform(80, 10), uniform(20, 11));
    let values = waves(2, &points);
    let builder = fixed(Regression::builder(2, &points, &values), Linear);
    let process = builder.prior_mean(0.0).fit().unwrap();
    let centre = process.kernel().centre();
    let features = |p: &[f64]| [1.0, (p[0] - centre[0]) / 0.4, (p[1] - centre[1]) / 0.4];
    let [design, rows] = [&points, &at].map(|p| p.chunks(2).flat_map(features).collect::<Vec<_>>());
    let line = LinearRegression::fit(3, &design, &values, 2.0, 0.1).unwrap();
    assert_close(&line.mean(&rows).unwrap(), process.mean(&at).unwrap(), 1e-9);
    assert_close(&line.std(&rows).unwrap(), process.std(&at).unwrap(), 1e-9);
    assert_close(&[line.log_evidence()], [process.log_evidence()], 1e-9);
    let covariance = line.weight_covariance();
    let between = (0..9).map(|k| rows[k / 3] * covariance[k] * rows[3 + k % 3]).sum();
    assert_close(&[between], [process.covariance(&at).unwrap()[1]], 1e-10);

    let wide = LinearRegression::fit(3, &design, &values, 1e8, 0.1).unwrap();
    assert_close(wide.weights(), least_squares(3, &design, &values).unwrap(), 1e-10);
    assert_close(&least_squares(2, &[1.0, 0.0, 1.0, 2.0], &[1.0, 7.0]).unwrap(), [1.0, 3.0], 1e-12);
    let twice = least_squares(3, &[1.0, 2.0, 5.0, 2.0, 4.0, 1.0, 3.0, 6.0, 1.0], &[1.0, 2.0, 4.0]);
    assert!(matches!(twice, Err(Error::DependentFeature { index: 1 })), "{twice:?}");
}

#[test]
fn a_stored_model_answers_the_same() {
    let points = uniform(60, 12);
    let values = waves(2, &points);
    for kind in KINDS {
        let builder = Regression::builder(2, &points, &values).kernel(kind);
        let model = builder.names(["a", "b"], "v").fit().unwrap();
        let text = serde_json::to_string(&model).unwrap();
        assert!(text.starts_with(r#"{"format":"suffstat-regression","version":3,"#));
        let load = serde_json::from_str::<Regression>;
        let loaded = load(&text).unwrap();
        assert_eq!(loaded.mean(&points).unwrap(), model.mean(&points).unwrap());
        assert_eq!(loaded.std(&points).unwrap(), model.std(&points).unwrap());
        assert_eq!(loaded.coordinate_names().unwrap(), ["a", "b"]);
        let newer = text.replace(r#""version":3"#, r#""version":99"#);
        let longer = text.replace(r#""values":["#, r#""values":[1,"#);
        assert!(load(&newer).unwrap_err().to_string().contains("upgrade"));
        assert!(load(&longer).unwrap_err().to_string().contains("expected 30 values"));
    }
}

#[test]
fn degenerate_data_give_a_model() {
    let line: Vec<f64> = (0..200).map(f64::from).collect();
    let cases: [(&[f64], &[f64]); 6] = [
        (&[2.0], &[5.0]),
        (&[2.0], &[0.0]),
        (&[1.0; 4], &[1.0, 2.0, 3.0, 2.0]),
        (&[0.0, 1.0, 2.0], &[0.1; 3]),
        (&[0.0, 0.0, 1.0, 1.0], &[1.0, 1.0, 2.0, 2.0]),
        (&line, &line),
    ];
    for kind in KINDS {
        for (points, values) in cases {
            let model = Regression::builder(1, points, values).kernel(kind).fit().unwrap();
            let expected = if points == [1.0; 4] { &[2.0; 4] } else { values };
            assert_close(&model.mean(points).unwrap(), expected.iter().copied(), 1e-2);
            assert!(model.std(points).unwrap().iter().all(|std| std.is_finite()));
        }
    }
}

#[test]
fn bad_input_is_named() {
    let on = |points| Regression::builder(1, points, &[1.0, 2.0]);
    let (two, many) = (|| on(&[0.0, 1.0]), vec![0.0; Regression::MAX_POINTS + 1]);
    assert!(matches!(on(&many).fit(), Err(Error::TooManyPoints { .. })));
    let (rows, values) =
        (&many[..2 * Regression::MAX_EXACT_POINTS + 2], &many[..=Regression::MAX_EXACT_POINTS]);
    let with = |neighbours| Regression::builder(2, rows, values).neighbours(neighbours).fit();
    assert!(matches!(with(usize::MAX), Err(Error::TooManyPoints { .. })));
    assert!([0, 5000].map(with).iter().all(|fit| matches!(fit, Err(Error::BadParameter { .. }))));
    assert!(matches!(
        on(&[0.0, 1.0]).weights(&[1.0, -1.0]).fit(),
        Err(Error::BadPoint { index: 1, .. })
    ));
    assert!(matches!(two().fit().unwrap().predict(&[0.0], 1.0), Err(Error::BadParameter { .. })));
    assert!(matches!(Regression::builder(1, &[], &[]).fit(), Err(Error::NoPoints)));
    assert!(matches!(Regression::builder(0, &[], &[1.0]).fit(), Err(Error::BadParameter { .. })));
    assert!(matches!(on(&[0.0, f64::NAN]).fit(), Err(Error::BadPoint { index: 1, .. })));
    assert!(matches!(on(&[3.0, 3.0]).noise_std(0.0).fit(), Err(Error::Singular { index: 1 })));
    assert!(matches!(two().noise_stds(&[0.1, -0.1]).fit(), Err(Error::BadPoint { index: 1, .. })));
    assert!(matches!(two().length_scale(f64::NAN).fit(), Err(Error::BadParameter { .. })));
    let plate = two().kernel(ThinPlate).length_scale(3.0).fit().unwrap();
    assert!(matches!(plate.std(&[1.4, 1.6]), Err(Error::OutsideDomain { index: 1 })));
    let stopped = two().observer(Observer::new(|_| ControlFlow::Break(()))).fit();
    assert!(matches!(stopped, Err(Error::Model(ModelError::Stopped))));
}

proptest! {
    #![proptest_config(suffstat_testkit::config(32))]

    #[test]
    fn derivatives_match_differences(seed: u64, kind in 0..5usize, dimension in 1..5usize) {
        let kernel = StandardKernel::new(KINDS[kind], 0.7, 1.3, &vec![0.4; dimension]).unwrap();
        let (axes, point) = (uniform(19 * dimension, seed), uniform(dimension, !seed));
        let others = Batch::new(dimension, &axes).unwrap();
        for parameter in 0..2 {
            let [below, above] = [-1e-6, 1e-6].map(|step| {
                let (mut moved, mut logs, mut row) = (kernel.clone(), kernel.log_parameters(), [0.0; 19]);
                logs[parameter] += step;
                moved.set_log_parameters(&logs);
                moved.row(&point, others, &mut row);
                row
            });
            let mut ours = [0.0; 19];
            kernel.row_derivative(parameter, &point, others, &mut ours);
            assert_close(&ours, above.iter().zip(below).map(|(a, b)| (a - b) / 2e-6), 1e-7);
        }
    }

    #[test]
    fn gram_matrices_are_positive_in_the_domain(seed: u64, kind in 0..5usize, dimension in 1..5usize) {
        let kernel = StandardKernel::new(KINDS[kind], 1.5, 1.0, &vec![0.5; dimension]).unwrap();
        let cloud = uniform(120 * dimension, seed);
        let points: Vec<&[f64]> = cloud.chunks(dimension).filter(|p| kernel.contains(p)).collect();
        let axes: Vec<f64> = (0..dimension).flat_map(|k| points.iter().map(move |p| p[k])).collect();
        let mut gram = Mat::zeros(points.len(), points.len());
        for (index, point) in points.iter().enumerate() {
            kernel.row(point, Batch::new(dimension, &axes).unwrap(), gram.col_as_slice_mut(index));
        }
        prop_assert!(gram.self_adjoint_eigenvalues(Side::Lower).unwrap()[0] > -1e-11);
    }

    #[test]
    fn variance_never_rises_with_more_data(seed: u64, kind in 0..4usize, fewer in 1..30usize) {
        let (points, at) = (uniform(60, seed), uniform(20, !seed));
        let values = waves(2, &points);
        let [before, after] = [fewer, 30].map(|count| {
            let builder = Regression::builder(2, &points[..2 * count], &values[..count]);
            fixed(builder, KINDS[kind]).fit().unwrap().variance(&at).unwrap()
        });
        prop_assert!(before.iter().zip(after).all(|(before, after)| after <= before + 1e-12));
    }
}

#[test]
fn scatter_is_taken_for_noise_where_that_is_more_probable() {
    // The Nile's annual flows. A lesser maximum of the evidence passes through every one.
    let flows = [
        1120, 1160, 963, 1210, 1160, 1160, 813, 1230, 1370, 1140, 995, 935, 1110, 994, 1020, 960,
        1180, 799, 958, 1140, 1100, 1210, 1150, 1250, 1260, 1220, 1030, 1100, 774, 840, 874, 694,
        940, 833, 701, 916, 692, 1020, 1050, 969, 831, 726, 456, 824, 702, 1120, 1100, 832, 764,
        821, 768, 845, 864, 862, 698, 845, 744, 796, 1040, 759, 781, 865, 845, 944, 984, 897, 822,
        1010, 771, 676, 649, 846, 812, 742, 801, 1040, 860, 874, 848, 890, 744, 749, 838, 1050,
        918, 986, 797, 923, 975, 815, 1020, 906, 901, 1170, 912, 746, 919, 718, 714, 740,
    ]
    .map(f64::from);
    let years: Vec<f64> = (1871..1971).map(f64::from).collect();
    let builder = Regression::builder(1, &years, &flows);
    assert!(builder.clone().fit().unwrap().noise_std().unwrap() > 100.0);
    // What the search climbs: the evidence before any penalty, and the noise's prior.
    let [free, held] =
        [builder.clone().kernel(Matern32), builder.length_scale(4.0)].map(|builder| {
            let model = builder.fit().unwrap();
            let (only, noise) =
                (&model.candidates()[0], model.noise_std().unwrap() / model.widening());
            only.score + 1.5 * only.parameters as f64 + noise.ln()
        });
    assert!(free > held - 0.01, "{free} against {held}");
}

#[test]
fn a_field_without_a_grain_gets_one_scale() {
    for seed in 20..24 {
        let points = uniform(900, seed);
        let model = Regression::builder(3, &points, &waves(3, &points))
            .kernel(Matern52)
            .prior_mean(3.0)
            .fit()
            .unwrap();
        let scales = model.kernel().single().unwrap().scales();
        assert!(scales.iter().all(|&scale| scale == scales[0]), "{scales:?}");
    }
}
