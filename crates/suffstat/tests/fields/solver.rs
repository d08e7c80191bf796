//! The solver against exhaustive search, and its budgets.

use std::ops::ControlFlow;

use proptest::prelude::*;
use suffstat::{
    Budget,
    info::{Cost, Flip, Loss, ModelError, Observer, Scope, Search},
    mrf::Samples,
    solvers::{Error, Prune, Selection},
};

use crate::dense::{Case, assert_close, flipped};

fn prune(case: &Case, budget: Budget) -> Selection {
    Prune::new(budget).run(&mut case.field.search().unwrap()).unwrap()
}

#[test]
fn subsets_are_the_best_or_nearly() {
    let mut ratios = Vec::new();
    for seed in 0..40 {
        let case = if seed % 2 == 0 { Case::new(12, 1, 1, seed) } else { Case::new(6, 2, 1, seed) };
        let (loss, count) = (Loss::new(&case.field).unwrap(), 2 + seed as usize % 3);
        let subsets = case.all_subsets().filter(|kept| kept.len() == count);
        let best =
            subsets.map(|kept| loss.of_subset(&kept).unwrap().value).fold(f64::INFINITY, f64::min);
        ratios.push(prune(&case, Budget::Count(count)).cost().value / best);
    }
    assert!(ratios.iter().all(|ratio| (1.0 - 1e-9..1.25).contains(ratio)), "{ratios:?}");
    assert!(ratios.iter().filter(|&&ratio| ratio < 1.0 + 1e-9).count() >= 34, "{ratios:?}");
}

proptest! {
    #![proptest_config(suffstat_testkit::config(16))]

    #[test]
    fn every_budget_is_met(width in 10..20usize, height in 1..4usize, lambda in 0.01..3.0, seed: u64) {
        let case = Case::new(width, height, 1, seed);
        let counted = prune(&case, Budget::Count(3));
        assert_eq!(counted.kept().len(), 3);
        assert_close(counted.cost().value, case.loss(counted.kept()));

        let limit = counted.cost().value * 0.7;
        assert!(case.loss(prune(&case, Budget::MaxCost(limit)).kept()) <= limit + 1e-7);

        let priced = prune(&case, Budget::Lambda(lambda));
        let objective = |kept: &[usize]| case.loss(kept) + lambda * kept.len() as f64;
        assert!(objective(priced.kept()) <= objective(&case.observed) + 1e-7);
        for &sample in case.observed.iter().filter(|i| !priced.kept().contains(i)) {
            assert!(objective(&flipped(priced.kept(), sample)) >= objective(priced.kept()) - 1e-6);
        }
    }
}

#[test]
fn asking_for_more_than_there_is_keeps_everything() {
    let case = Case::new(20, 1, 1, 3);
    let all = prune(&case, Budget::Count(1000));
    assert_eq!((all.kept(), all.cost().value), (&case.observed[..], 0.0));
}

#[test]
fn bad_budgets_and_stops_are_errors() {
    let case = Case::new(20, 1, 1, 3);
    let run = |solver: Prune| solver.run(&mut case.field.search().unwrap());
    assert!(matches!(
        run(Prune::new(Budget::Count(0))),
        Err(Error::TooFew { asked: 0, needed: 1 })
    ));
    for budget in [
        Budget::Share(0.0),
        Budget::Share(f64::NAN),
        Budget::MaxCost(-1.0),
        Budget::Lambda(f64::INFINITY),
    ] {
        assert!(matches!(run(Prune::new(budget)), Err(Error::BadBudget { .. })));
    }
    let stop = Observer::new(|_| ControlFlow::Break(()));
    assert!(matches!(
        run(Prune::new(Budget::Count(2)).observer(stop)),
        Err(Error::Model(ModelError::Stopped))
    ));
}

#[test]
fn neither_units_nor_threads_change_the_selection() {
    for height in [1, 48] {
        let case = Case::new(2400 / height, height, 1, 5);
        let select = |scale: f64, offset: f64, threads| {
            let values = case
                .samples
                .values()
                .iter()
                .map(|value| (value * 16.0).round() * scale + offset)
                .collect();
            let samples = Samples::planar(case.samples.grid().clone(), values).unwrap();
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            pool.install(|| suffstat::select(&samples, Budget::Share(0.05)))
                .unwrap()
                .kept()
                .indices()
                .to_vec()
        };
        let plain = select(1.0, 0.0, 1);
        assert_eq!(plain, select(1.0, 1.7e12, 3));
        assert_eq!(plain, select(0.001, 0.0, 2));
    }
}

#[test]
fn a_search_that_answers_nan_is_an_error() {
    struct Broken(f64);

    impl Search for Broken {
        fn sample_count(&self) -> usize {
            3
        }
        fn kept(&self) -> Vec<usize> {
            vec![0, 1, 2]
        }
        fn cost(&mut self) -> Result<Cost, ModelError> {
            Ok(Cost::exact(self.0))
        }
        fn prices(&mut self, _: Scope, flips: &mut Vec<Flip>) -> Result<(), ModelError> {
            flips.extend((0..3).map(|sample| Flip { sample, price: f64::NAN }));
            Ok(())
        }
        fn flip(&mut self, _: &[usize]) -> Result<(), ModelError> {
            Ok(())
        }
    }

    let run =
        |cost| Prune::new(Budget::Count(1)).run(&mut Broken(cost)).map_err(suffstat::Error::from);
    assert!(matches!(run(0.0), Err(suffstat::Error::Solver(Error::Stuck { asked: 1, kept: 3 }))));
    assert!(matches!(run(f64::NAN), Err(suffstat::Error::Model(ModelError::NotANumber))));
}
