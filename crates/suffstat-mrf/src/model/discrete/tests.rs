use proptest::prelude::*;
use suffstat_info::{Cavity, Curvature, Loss, Model, Posterior, Scope};
use suffstat_numeric::dense::dot;
use suffstat_testkit::assert_close;

use super::{
    chain::DiscreteChain,
    misfit::{Misfit, StandardMisfit},
    transition::{MAX_STEP_ENERGY, Transition},
};
use crate::{
    data::{Grid, Samples},
    error::Error,
    model::gaussian::GaussianField,
};

fn field(values: &[f64], noise_std: f64, smoothness: f64) -> GaussianField {
    let samples = Samples::signal(values.to_vec()).unwrap();
    let builder = GaussianField::builder(&samples).noise_std(noise_std);
    builder.smoothness(smoothness).edge_sensitivity(0.0).build().unwrap()
}

/// One assignment of levels to samples, worked out from the documented energy.
struct Path {
    values: Vec<f64>,
    misfits: Vec<f64>,
    step_energy: f64,
}

struct Enumeration(Vec<Path>);

impl Enumeration {
    fn new(chain: &DiscreteChain, stds: &[f64], couplings: &[f64], misfit: &dyn Misfit) -> Self {
        let (ys, states) = (chain.samples().values(), chain.state_count());
        let path = |code: usize| {
            let level = |i: usize| chain.levels()[code / states.pow(i as u32) % states];
            let misfit = |i: usize| match ys[i].is_nan() {
                true => 0.0,
                false => misfit.of((ys[i] - level(i)) / stds[i]),
            };
            let step = |i: usize| couplings[i] * (level(i) - level(i + 1)).powi(2);
            Path {
                values: (0..ys.len()).map(level).collect(),
                misfits: (0..ys.len()).map(misfit).collect(),
                step_energy: (0..ys.len() - 1).map(|i| step(i).min(MAX_STEP_ENERGY)).sum(),
            }
        };
        Self((0..states.pow(ys.len() as u32)).map(path).collect())
    }

    fn energies(&self, weights: &[f64]) -> impl Iterator<Item = f64> {
        self.0.iter().map(|path| path.step_energy + dot(&path.misfits, weights))
    }

    fn log_evidence(&self, weights: &[f64]) -> f64 {
        let least = self.energies(weights).fold(f64::MAX, f64::min);
        self.energies(weights).map(|energy| (least - energy).exp()).sum::<f64>().ln() - least
    }

    fn mean(&self, weights: &[f64], of: impl Fn(&Path) -> f64) -> f64 {
        let log_evidence = self.log_evidence(weights);
        let terms = self.energies(weights).zip(&self.0);
        terms.map(|(energy, path)| (-energy - log_evidence).exp() * of(path)).sum()
    }

    fn covariance(
        &self,
        weights: &[f64],
        a: impl Fn(&Path) -> f64,
        b: impl Fn(&Path) -> f64,
    ) -> f64 {
        let means = [self.mean(weights, &a), self.mean(weights, &b)];
        self.mean(weights, |path| (a(path) - means[0]) * (b(path) - means[1]))
    }
}

proptest! {
    #![proptest_config(suffstat_testkit::config(48))]

    #[test]
    fn every_figure_matches_enumeration(
        mut values in prop::array::uniform4(-2.0..2.0),
        outlier in prop::sample::select(vec![0.0, 0.0, 60.0, f64::NAN]),
        stds in prop::array::uniform4(0.3..2.0),
        couplings in prop::array::uniform3(0.01..2.0),
        mut weights in prop::array::uniform4(prop::sample::select(vec![0.0, 0.3, 1.0])),
        direction in prop::array::uniform4(-1.0..1.0),
        kind in 0..5usize,
    ) {
        values[2] += outlier;
        weights[1] = 1.0;
        if outlier.is_nan() {
            weights[2] = 0.0;
        }
        let lopsided = |r: f64| 3.0 + r.abs() + 0.5 * r;
        let misfits: [&dyn Misfit; 5] = [
            &StandardMisfit::Quadratic,
            &StandardMisfit::Absolute,
            &StandardMisfit::huber(),
            &StandardMisfit::student(),
            &lopsided,
        ];
        let samples = Samples::signal(values.to_vec())?;
        let field = GaussianField::builder(&samples).noise_stds(&stds).couplings(&couplings).build()?;
        let chain = DiscreteChain::with_states(&field, |r| misfits[kind].of(r), 9)?;
        let paths = Enumeration::new(&chain, &stds, &couplings, misfits[kind]);
        let (posterior, w) = (chain.condition(&weights)?, &weights);
        let product = chain.hessian_product(&posterior, &direction)?;

        assert_close(posterior.log_evidence(), paths.log_evidence(w), 1e-10);
        for i in 0..4 {
            let (value, misfit) = (|path: &Path| path.values[i], |path: &Path| path.misfits[i]);
            let along = |path: &Path| dot(&path.misfits, &direction);
            assert_close(posterior.mean()[i], paths.mean(w, value), 1e-9);
            assert_close(posterior.std()[i].powi(2), paths.covariance(w, value, value), 1e-9);
            assert_close(posterior.expected_misfits()[i], paths.mean(w, misfit), 1e-9);
            assert_close(chain.hessian_diagonal(&posterior)[i], paths.covariance(w, misfit, misfit), 1e-7);
            assert_close(product[i], paths.covariance(w, misfit, along), 1e-7);
            if weights[i] != 0.3 {
                let mut flipped = weights;
                flipped[i] = 1.0 - weights[i];
                let ratio = paths.log_evidence(&flipped) - paths.log_evidence(w);
                assert_close(posterior.log_flip_ratios()[i], ratio, 1e-9);
            }
        }
    }

    #[test]
    fn the_banded_convolution_is_the_dense_product(
        input in prop::collection::vec(prop_oneof![Just(0.0), 0.0..1.0], 2..150),
        log_stiffnesses in prop::array::uniform3(-9.0..7.0f64),
    ) {
        let (mut transition, mut output) = (Transition::new(input.len()), input.clone());
        for stiffness in log_stiffnesses.map(f64::exp) {
            transition.set(stiffness);
            transition.apply(&input, &mut output);
            for (to, found) in output.iter().enumerate() {
                let energy = |from: usize| stiffness * from.abs_diff(to).pow(2) as f64;
                let term = |from: usize| input[from] * (-energy(from).min(MAX_STEP_ENERGY)).exp();
                let expected: f64 = (0..input.len()).map(term).sum();
                prop_assert!((found - expected).abs() <= 1e-10 * expected);
            }
        }
    }
}

#[test]
fn the_quadratic_misfit_converges_to_the_gaussian_field() {
    let values: Vec<f64> = (0..40).map(|i| 1e3 + (0.3 * f64::from(i)).sin()).collect();
    let field = field(&values, 0.2, 20.0);
    let kept: Vec<usize> = (0..40).step_by(3).collect();
    let exact = Loss::new(&field).unwrap().of_subset(&kept).unwrap().value;
    let error = |chain: &DiscreteChain| {
        (Loss::new(chain).unwrap().of_subset(&kept).unwrap().value - exact).abs()
    };
    let with =
        |states| DiscreteChain::with_states(&field, StandardMisfit::Quadratic, states).unwrap();
    let chain = DiscreteChain::new(&field, StandardMisfit::Quadratic).unwrap();
    assert!(error(&with(12)) > 1e-2 && error(&with(36)) < 1e-3 && error(&chain) < 1e-7);

    let weights = field.subset_weights(&kept).unwrap();
    let (discrete, gaussian) =
        (chain.condition(&weights).unwrap(), field.condition(&weights).unwrap());
    let entropies = [chain.effective_entropies().unwrap(), field.effective_entropies().unwrap()];
    for (i, (found, expected)) in entropies[0].iter().zip(&entropies[1]).enumerate() {
        assert_close(discrete.mean()[i] - gaussian.mean()[i], 0.0, 1e-7);
        assert_close(discrete.std()[i], gaussian.std()[i], 1e-7);
        assert_close(*found, *expected, 1e-6);
    }
}

#[test]
fn draws_have_the_posterior_means_and_covariances() {
    let (stds, couplings, weights) = ([0.5; 3], [2.0, 0.4], [1.0, 0.0, 0.6]);
    let samples = Samples::signal(vec![0.0, 1.0, 2.0]).unwrap();
    let field = GaussianField::builder(&samples).noise_stds(&stds).couplings(&couplings).build();
    let chain = DiscreteChain::with_states(&field.unwrap(), StandardMisfit::huber(), 24).unwrap();
    let paths = Enumeration::new(&chain, &stds, &couplings, &StandardMisfit::huber());
    let posterior = chain.condition(&weights).unwrap();
    let draws: Vec<Vec<f64>> = posterior.draws(20_000, 1).collect();
    let (mean, count) = (posterior.mean(), draws.len() as f64);
    let check = |statistic: &dyn Fn(&[f64]) -> f64| {
        let of_path = |path: &Path| statistic(&path.values);
        let standard_error = (paths.covariance(&weights, of_path, of_path) / count).sqrt();
        let average = draws.iter().map(|draw| statistic(draw)).sum::<f64>() / count;
        assert!((average - paths.mean(&weights, of_path)).abs() < 4.0 * standard_error);
    };
    for i in 0..3 {
        check(&|f| f[i]);
        (0..=i).for_each(|j| check(&|f| (f[i] - mean[i]) * (f[j] - mean[j])));
    }
    assert!(posterior.draws(5, 1).eq(draws[..5].iter().cloned()));
    assert!(posterior.draws(5, 2).ne(draws[..5].iter().cloned()));
}

#[test]
fn an_outlier_is_the_dearest_drop_if_quadratic_and_the_cheapest_if_student() {
    let mut values: Vec<f64> = (0..30).map(|i| (0.2 * f64::from(i)).sin()).collect();
    values[13] += 3.0;
    let ranking = |misfit: StandardMisfit| {
        let chain = DiscreteChain::new(&field(&values, 0.1, 50.0), misfit).unwrap();
        let mut flips = Vec::new();
        chain.search().unwrap().prices(Scope::Drops, &mut flips).unwrap();
        flips.sort_by(|a, b| a.price.total_cmp(&b.price));
        flips
    };
    assert_eq!(ranking(StandardMisfit::Quadratic)[29].sample, 13);
    assert_eq!(ranking(StandardMisfit::student())[0].sample, 13);
}

#[test]
fn steps_of_a_thousand_deviations_cost_the_cap_and_nothing_underflows() {
    let values: Vec<f64> = (0..12).map(|i| f64::from(i / 3 % 2) * 1e3).collect();
    let chain = DiscreteChain::new(&field(&values, 1.0, 0.5), StandardMisfit::Quadratic).unwrap();
    let posterior = chain.condition(&chain.full_weights()).unwrap();
    assert_close(posterior.log_evidence(), -3.0 * MAX_STEP_ENERGY, 0.1);
    posterior.mean().iter().zip(&values).for_each(|(mean, y)| assert_close(*mean, *y, 1e-6));
    let product = chain.hessian_product(&posterior, &values).unwrap();
    assert!(product.iter().chain(&posterior.log_flip_ratios()).all(|figure| figure.is_finite()));
}

#[test]
fn a_search_is_charged_once_for_each_subset_that_it_prices() {
    let chain = DiscreteChain::new(&field(&[0.0, 1.0, 3.0], 1.0, 1.0), f64::abs).unwrap();
    let mut search = chain.search().unwrap();
    let pass = search.work();
    search.flip(&[1]).unwrap();
    search.prices(Scope::Adds, &mut Vec::new()).unwrap();
    let loss = Loss::new(&chain).unwrap().of_subset(&[0, 2]).unwrap();
    assert_eq!(search.cost().unwrap().value, loss.value);
    assert!(pass > 0 && search.work() == 2 * pass);
}

#[test]
fn one_sample_has_the_law_of_its_noise() {
    let chain = DiscreteChain::new(&field(&[7.0], 2.0, 1.0), StandardMisfit::Quadratic).unwrap();
    let posterior = chain.condition(&[1.0]).unwrap();
    assert_close(posterior.std()[0], 2.0, 1e-4);
    assert_close(chain.hessian_product(&posterior, &[1.0]).unwrap()[0], 0.5, 1e-3);
}

#[test]
fn what_cannot_be_quantised_is_refused() {
    let signal = field(&[0.0, 1.0], 1.0, 1.0);
    for grid in [Grid::lattice(2, 2), Grid::chain(2)] {
        let samples = Samples::planar(grid.unwrap(), vec![0.0, 1.0, 3.0, 2.0]).unwrap();
        let refusal = DiscreteChain::new(&GaussianField::new(&samples).unwrap(), f64::abs);
        assert!(matches!(refusal, Err(Error::NotOneSignal { .. })));
    }
    let wide = DiscreteChain::new(&field(&[0.0, 1e9], 1.0, 1.0), f64::abs);
    assert!(matches!(wide, Err(Error::TooManyStates { limit: 4096, .. })));
    let long = DiscreteChain::with_states(&field(&[0.0; 1 << 14], 1.0, 1.0), f64::abs, 1025);
    assert!(matches!(long, Err(Error::TooManyStates { limit: 1024, .. })));
    assert!(matches!(
        DiscreteChain::new(&signal, f64::ln),
        Err(Error::BadMisfit { sample: 0, .. })
    ));
    let huber = DiscreteChain::new(&signal, StandardMisfit::Huber { threshold: -1.0 });
    for refusal in [huber, DiscreteChain::with_states(&signal, f64::abs, 1)] {
        assert!(matches!(refusal, Err(Error::BadParameter { .. })));
    }
}
