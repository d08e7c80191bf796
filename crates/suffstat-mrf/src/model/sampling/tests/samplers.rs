use std::ops::ControlFlow;

use suffstat_info::{Model, ModelError, Observer, Posterior};

use crate::{
    data::{Grid, Samples},
    error::Error,
    model::{
        gaussian::GaussianField, sampling::autocovariance::mean, sampling::batch_means::Estimate,
        sampling::gibbs::Gibbs,
    },
};

/// A rippled step on a large offset, with channels of different scales and sample 3 missing.
fn field(grid: Grid, channels: usize) -> GaussianField {
    let (count, width) = (grid.sample_count(), grid.width());
    let value = |at: usize| {
        let step = if at % width > width / 2 { 20.0 } else { 0.0 };
        let ripple = 4.0 * (1.7 * at as f64).sin();
        if at == 3 { f64::NAN } else { 1e9 + (1 + at / count) as f64 * (step + ripple) }
    };
    let samples = Samples::planar(grid, (0..count * channels).map(value).collect()).unwrap();
    let builder = GaussianField::builder(&samples).noise_std(2.0);
    builder.smoothness(0.3).edge_sensitivity(0.02).build().unwrap()
}

fn weights(field: &GaussianField) -> Vec<f64> {
    let weight = |i| if field.is_observed(i) { [1.0, 0.0, 0.3, 0.05, 0.0][i % 5] } else { 0.0 };
    (0..field.sample_count()).map(weight).collect()
}

fn small_fields() -> [GaussianField; 6] {
    let times = (0..30).map(|i| f64::from(i) + 0.4 * f64::from(i).sin()).collect();
    [
        field(Grid::chain(1).unwrap(), 1),
        field(Grid::timed_chain(times).unwrap(), 2),
        field(Grid::lattice(1, 9).unwrap(), 1),
        field(Grid::lattice(2, 2).unwrap(), 1),
        field(Grid::lattice(8, 5).unwrap(), 1),
        field(Grid::lattice(7, 6).unwrap(), 3),
    ]
}

/// Each error over its standard error; for means, variances and misfits.
fn gibbs_scores(field: &GaussianField, gibbs: &Gibbs) -> [Vec<f64>; 3] {
    let weights = weights(field);
    let (exact, moments) =
        (field.condition(&weights).unwrap(), gibbs.run(field, &weights).unwrap());
    let scores = |estimates: &[Estimate], exact: Vec<f64>| {
        assert_eq!(estimates.len(), exact.len());
        let score = |(estimate, exact): (&Estimate, f64)| match estimate.value - exact {
            0.0 => 0.0,
            error => error / estimate.standard_error,
        };
        estimates.iter().zip(exact).map(score).collect()
    };
    [
        scores(&moments.means, exact.mean()),
        scores(&moments.variances, exact.std().iter().map(|std| std * std).collect()),
        scores(&moments.expected_misfits, exact.expected_misfits()),
    ]
}

#[test]
fn gibbs_draws_are_the_states_behind_its_moments() {
    for field in small_fields() {
        let (gibbs, weights) = (Gibbs::new().warm_up(20).sweeps(48).seed(3), weights(&field));
        let (moments, draws) =
            (gibbs.run(&field, &weights).unwrap(), gibbs.draws(&field, &weights, 4 * 48).unwrap());
        for (at, expected) in moments.means.iter().enumerate() {
            let own = mean(&draws.iter().map(|draw| draw[at] - 1e9).collect::<Vec<_>>());
            assert!((1e9 + own - expected.value).abs() < 1e-5, "{own} at {at}");
        }
        // Few draws are spread over the same sweeps.
        assert_eq!(gibbs.draws(&field, &weights, 3).unwrap(), draws[4 * 47..][..3]);
        assert!(
            gibbs.draws(&field, &weights, 0).unwrap().is_empty()
                && gibbs.draws(&field, &weights, usize::MAX).is_err()
        );
    }
}

#[test]
fn a_fields_figures_agree_by_finite_differences() {
    small_fields().iter().for_each(|field| suffstat_info::check_curvature(field).unwrap());
}

#[test]
fn exact_draws_have_the_exact_moments() {
    const DRAWS: usize = 40_000;
    for field in small_fields() {
        let posterior = field.condition(&weights(&field)).unwrap();
        let draws: Vec<Vec<f64>> = posterior.draws(DRAWS, 1).unwrap().collect();
        let tolerance = 4.5 / (DRAWS as f64).sqrt();
        for (at, (centre, std)) in posterior.mean().into_iter().zip(posterior.std()).enumerate() {
            let moment = |power| {
                draws.iter().map(|draw| ((draw[at] - centre) / std).powi(power)).sum::<f64>()
                    / DRAWS as f64
            };
            assert!(moment(1).abs() < tolerance, "mean of {at}: {}", moment(1));
            assert!(
                (moment(2) - 1.0).abs() < tolerance * 2f64.sqrt(),
                "variance of {at}: {}",
                moment(2)
            );
        }
    }
}

#[test]
fn exact_draws_have_the_exact_covariances() {
    const DRAWS: usize = 40_000;
    let field = field(Grid::lattice(4, 3).unwrap(), 1);
    let posterior = field.condition(&weights(&field)).unwrap();
    let (centre, std) = (posterior.mean(), posterior.std());
    let draws: Vec<Vec<f64>> = posterior.draws(DRAWS, 2).unwrap().collect();
    for i in 0..12 {
        let mut column = vec![0.0; 12];
        column[i] = field.0.data.unit().powi(2);
        posterior.groups[0].factor().unwrap().solve(&mut column);
        for (j, exact) in column.into_iter().enumerate() {
            let products = draws.iter().map(|draw| (draw[i] - centre[i]) * (draw[j] - centre[j]));
            let standard_error = exact.hypot(std[i] * std[j]) / (DRAWS as f64).sqrt();
            assert!((products.sum::<f64>() / DRAWS as f64 - exact).abs() < 4.5 * standard_error);
        }
    }
}

#[test]
fn gibbs_moments_lie_within_their_standard_errors() {
    for field in small_fields() {
        let scores = gibbs_scores(&field, &Gibbs::new().chains(8).sweeps(10_003));
        for (kind, scores) in ["mean", "variance", "misfit"].iter().zip(scores) {
            assert!(scores.iter().all(|score| score.abs() < 4.5), "{kind}: {scores:?}");
        }
    }
}

/// Errors that ignored autocorrelation would be too small, and padded ones would hide a bias.
#[test]
fn gibbs_standard_errors_are_the_size_of_the_errors() {
    let field = field(Grid::lattice(100, 90).unwrap(), 1);
    for scores in gibbs_scores(&field, &Gibbs::new().warm_up(200)) {
        let spread = mean(&scores.iter().map(|score| score * score).collect::<Vec<_>>()).sqrt();
        println!("spread {spread}");
        assert!((0.9..1.2).contains(&spread), "{spread}");
    }
}

#[test]
fn chains_that_have_not_met_are_reported() {
    let samples = Samples::image(16, 16, 1, 0..256).unwrap();
    let run = |smoothness| {
        let builder = GaussianField::builder(&samples).noise_std(1.0).edge_sensitivity(0.0);
        Gibbs::new().run(&builder.smoothness(smoothness).build().unwrap(), &[1.0; 256]).unwrap()
    };
    assert!(run(0.2).has_converged());
    let stiff = run(1e4);
    assert!(!stiff.has_converged() && stiff.level.r_hat.unwrap() > 2.0);
}

#[test]
fn results_depend_on_the_seed_and_not_on_threads() {
    let field = field(Grid::lattice(130, 130).unwrap(), 1);
    let weights = weights(&field);
    let run = |threads, seed| {
        rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(|| {
            let moments = Gibbs::new().warm_up(3).sweeps(9).seed(seed).run(&field, &weights);
            let draws: Vec<_> =
                field.condition(&weights).unwrap().draws(2, seed).unwrap().collect();
            (moments.unwrap(), draws)
        })
    };
    let (alone, reseeded) = (run(1, 5), run(1, 6));
    assert!(alone == run(5, 5));
    assert!(alone.0 != reseeded.0 && alone.1 != reseeded.1);
}

#[test]
fn bad_settings_are_refused_and_the_observer_can_stop() {
    let field = field(Grid::chain(3).unwrap(), 1);
    let new = Gibbs::new;
    for gibbs in [new().chains(1), new().chains(257), new().sweeps(7), new().warm_up(usize::MAX)] {
        assert!(matches!(gibbs.run(&field, &[1.0; 3]), Err(Error::BadParameter { .. })));
    }
    assert!(matches!(new().run(&field, &[1e-300; 3]), Err(Error::BadParameter { .. })));
    assert!(matches!(new().run(&field, &[0.0; 3]), Err(Error::Model(ModelError::NothingKept))));
    let stopping = new().observer(Observer::new(|_| ControlFlow::Break(())));
    assert!(matches!(stopping.run(&field, &[1.0; 3]), Err(Error::Model(ModelError::Stopped))));
}
