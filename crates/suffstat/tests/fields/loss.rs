//! Losses, posteriors and prices are the textbook ones.

use proptest::prelude::*;
use suffstat::info::{Model, Recondition, Scope, Search};

use crate::dense::{Case, assert_close, flipped};

/// Moves the search to random subsets, and holds its cost and prices to `twin`.
pub(crate) fn check_search(
    search: &mut dyn Search,
    case: &mut Case,
    twin: impl Fn(&Case, &[usize]) -> f64,
    tolerance: f64,
) {
    let close = |ours: f64, twin: f64| {
        assert!((ours - twin).abs() <= tolerance * (1.0 + twin.abs()), "{ours} against {twin}")
    };
    for _ in 0..2 {
        let (kept, before) = (case.subset(), search.kept());
        let changes: Vec<usize> = case
            .observed
            .iter()
            .copied()
            .filter(|i| kept.contains(i) != before.contains(i))
            .collect();
        search.flip(&changes).unwrap();
        assert_eq!(search.kept(), kept);
        let dropped = *case.observed.iter().find(|i| !kept.contains(i)).unwrap();
        let cost = twin(case, &kept);
        for scope in [Scope::AddsNear(dropped), Scope::Drops, Scope::Adds] {
            let mut flips = Vec::new();
            search.prices(scope, &mut flips).unwrap();
            assert!(
                !flips.is_empty()
                    && flips
                        .iter()
                        .all(|flip| kept.contains(&flip.sample) == (scope == Scope::Drops))
            );
            flips.iter().take(8).for_each(|flip| {
                close(flip.price, twin(case, &flipped(&kept, flip.sample)) - cost)
            });
        }
        close(search.cost().unwrap().value, cost);
    }
}

proptest! {
    #![proptest_config(suffstat_testkit::config(24))]

    #[test]
    fn scores_match_the_dense_formulas(width in 6..14usize, height in 1..4usize, channels in 1..3usize, seed: u64) {
        let mut case = Case::new(width, height, channels, seed);
        let kept = case.subset();
        let (summary, twin) = (suffstat::Summary::new(&case.field, &kept).unwrap(), case.posterior(&kept));
        assert_close(summary.loss().value, case.loss(&kept));
        let count = case.field.sample_count();
        for place in 0..count * channels {
            assert_close(summary.with_prior()[place], twin.mean[(place % count, place / count)]);
            assert_close(summary.std_with_prior()[place], twin.covariance[(place % count, place % count)].sqrt());
        }
    }

    #[test]
    fn prices_are_differences_of_losses(width in 8..14usize, height in 1..4usize, channels in 1..3usize, seed: u64) {
        let mut case = Case::new(width, height, channels, seed);
        let field = case.field.clone();
        check_search(&mut *field.search().unwrap(), &mut case, Case::loss, 1e-6);
        check_search(&mut Recondition::new(&field).unwrap(), &mut case, Case::loss, 1e-6);
    }
}
