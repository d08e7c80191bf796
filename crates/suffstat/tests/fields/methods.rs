//! The paper's two methods, and one mask for several inputs.

use proptest::prelude::*;
use suffstat::{
    Budget,
    info::{Curvature, Loss, Model, Posterior},
    mrf::{GaussianField, Samples},
    solvers::{Continuation, Direct, Error, MeanCost, Prune},
};

use crate::dense::{Case, assert_close, flipped};

proptest! {
    #![proptest_config(suffstat_testkit::config(12))]

    #[test]
    fn the_hessian_is_the_derivative_of_the_misfits(width in 6..14usize, height in 1..5usize, channels in 1..3usize, seed: u64) {
        let Case { field, .. } = Case::new(width, height, channels, seed);
        let direction: Vec<f64> = (0..field.sample_count()).map(|i| f64::from(i == 1)).collect();
        let at = |step: f64| field.condition(&field.full_weights().iter().zip(&direction).map(|(w, x)| 0.4 * w + step * x).collect::<Vec<_>>()).unwrap();
        let (product, [below, above]) = (field.hessian_product(&at(0.0), &direction).unwrap(), [-1e-5, 1e-5].map(|step| at(step).expected_misfits()));
        (0..product.len()).for_each(|i| assert!((product[i] - (below[i] - above[i]) / 2e-5).abs() < 1e-5 * (1.0 + product[i].abs())));
        assert_close(field.hessian_diagonal(&at(0.0))[1], product[1]);
    }

    #[test]
    fn continuation_ends_at_the_optimum_and_bounds_subsets(width in 8..14usize, height in 1..4usize, lambda in 0.01..10.0, seed: u64) {
        let mut case = Case::new(width, height, 1, seed);
        let suffstat::solvers::Rounded { path, selection: rounded, .. } = Continuation::new(Budget::Lambda(lambda)).run(&case.field, &mut *case.field.search().unwrap()).unwrap();
        let weights = path.last().weights();
        let slopes = Loss::new(&case.field).unwrap().gradient(&case.field.condition(weights).unwrap());
        for &i in &case.observed {
            let slope = slopes[i] + lambda;
            assert!(slope * weights[i] - slope.min(0.0) < 1e-4, "slope {slope} at weight {}", weights[i]);
        }
        assert!(path.points().is_sorted_by(|a, b| a.lambda() < b.lambda()));
        assert_close(rounded.cost().value, case.loss(rounded.kept()));
        for subset in [rounded.kept().to_vec(), case.subset()] {
            assert!(path.lower_bound(subset.len()) <= case.loss(&subset) + 1e-7);
        }
    }

    #[test]
    fn direct_ranks_by_the_variance_without_each_sample(width in 8..14usize, height in 1..4usize, seed: u64) {
        let case = Case::new(width, height, 1, seed);
        let variances = case.field.effective_variances().unwrap();
        case.observed.iter().for_each(|&i| assert_close(variances[i], case.posterior(&flipped(&case.observed, i)).covariance[(i, i)]));
        let top = Direct::new(Budget::Count(3)).run_ranked(&case.field, &variances).unwrap();
        let least = top.kept().iter().map(|&i| variances[i]).fold(f64::INFINITY, f64::min);
        assert_eq!(case.observed.iter().filter(|&&i| variances[i] >= least).count(), 3);
        let within = Direct::new(Budget::MaxCost(0.5 * top.cost().value)).run(&case.field).unwrap();
        assert!(case.loss(within.kept()) <= 0.5 * top.cost().value + 1e-7);
    }
}

#[test]
fn one_mask_serves_inputs_better_than_the_mask_of_one() {
    let field = |edge: usize, length: usize| {
        let steps = Samples::signal(
            (0..length).map(|i| f64::from(i >= edge) + 0.01 * (i as f64).sin()).collect(),
        )
        .unwrap();
        GaussianField::builder(&steps)
            .noise_std(0.05)
            .smoothness(300.0)
            .edge_sensitivity(1000.0)
            .build()
            .unwrap()
    };
    let fields = [10, 25, 40].map(|edge| field(edge, 60));
    let mean_loss = |kept: &[usize]| {
        fields
            .iter()
            .map(|field| Loss::new(field).unwrap().of_subset(kept).unwrap().value)
            .sum::<f64>()
            / 3.0
    };
    let solver = Prune::new(Budget::Count(4));
    let shared = solver
        .run(
            &mut MeanCost::new(fields.iter().map(|field| field.search().unwrap()).collect())
                .unwrap(),
        )
        .unwrap();
    assert_close(shared.cost().value, mean_loss(shared.kept()));
    assert!(
        shared.cost().value
            < mean_loss(solver.run(&mut *fields[0].search().unwrap()).unwrap().kept())
    );
    let unlike = MeanCost::new(vec![fields[0].search().unwrap(), field(5, 20).search().unwrap()]);
    assert!(matches!(unlike, Err(Error::DifferentInputs { index: 1 })));
}
