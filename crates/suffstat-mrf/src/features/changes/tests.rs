//! The filter against a dense Gaussian, and the search against trying every history.

use proptest::{collection::vec, prelude::*};
use suffstat_info::Gaussian;

use super::{
    filter::{Filter, Setting, Shock},
    history::{self, Cut, History},
    noise::{Noise, Part},
    series::Series,
    viterbi::{self, Prices},
};

proptest! {
    #![proptest_config(suffstat_testkit::config(16))]

    #[test]
    fn the_filters_cost_is_that_of_a_dense_gaussian(
        samples in vec((-1.0..1.0, 0.2..3.0), 3..12),
        (white, fading, walk, bend, memory) in (0.5..2.0, 0.1..2.0, 0.0..1.0, 0.0..0.3, 0.5..9.0),
    ) {
        let (values, steps): (Vec<f64>, Vec<f64>) = samples.into_iter().unzip();
        let times: Vec<f64> = (0..steps.len()).map(|end| steps[..end].iter().sum()).collect();
        let series = &Series::new(&values, &times, 0.0);
        let noise = Noise { white, fading, walk, bend, memory, ..Noise::only(Part::White) };
        let setting = Setting { series, noise, spike_price: f64::INFINITY };
        // With its scale beyond doubt, the filter is Kalman's.
        let mut numbers = Filter::start(&setting, true).to_array();
        numbers[Filter::SIZE - 1] = 1e7;

        let start = Filter::from_array(numbers);
        let cost = history::replay(&setting, start, 0..series.count(), &[], drop).cost;

        let covariance = |at: usize| {
            let [s, t] = [at / times.len(), at % times.len()].map(|sample| series.times[sample]);
            let early = s.min(t);
            start.level_covariance()[0] + series.slope_variance * s * t
                + walk * early
                + bend * early * early * (3.0 * s.max(t) - early) / 6.0
                + noise.stationary() * (-(s - t).abs() / memory).exp()
                + f64::from(s == t) * white.max(series.rounding)
        };
        let covariances: Vec<f64> = (0..times.len().pow(2)).map(covariance).collect();
        let law = |mean: &[f64]| Gaussian::new(mean, &covariances).unwrap();
        let (expected, seen) = (law(&vec![start.level; times.len()]), law(&series.values));
        let constant = 0.5 * times.len() as f64 * (1.0 + std::f64::consts::TAU.ln());
        let dense = expected.entropy() - constant + seen.kl_divergence(&expected).unwrap();
        prop_assert!((cost - dense).abs() < 1e-3 * (1.0 + dense.abs()), "{} against {}", cost, dense);
    }

    #[test]
    fn the_search_does_about_as_well_as_any_two_cuts(
        noise in vec(-1.0..1.0, 40),
        (first, second, step, spread) in (3..20_usize, 22..37_usize, 0.0..6.0, 1.0..8.0),
    ) {
        let value = |i: usize| step * f64::from(i >= first) + noise[i] * if i >= second { spread } else { 1.0 };
        let (values, times): (Vec<f64>, Vec<f64>) = (0..40).map(|i| (value(i), i as f64)).unzip();
        let setting = Setting { series: &Series::new(&values, &times, 0.0), noise: Noise::only(Part::White), spike_price: 6.0 };
        let cost = |history: &History| history.replay(&setting, drop) + 7.0 * history.cuts.len() as f64;
        let found = viterbi::cheapest(&setting, &Prices { anywhere: 7.0, known: &[], at_known: 0.0 }, &Default::default()).unwrap();

        let cuts = || (2..40).flat_map(|sample| Shock::ALL.map(|shock| Cut { sample, shock }));
        let pairs = cuts().flat_map(|one| cuts().filter(move |other| other.sample > one.sample).map(move |other| vec![one, other]));
        let all = pairs.chain(cuts().map(|cut| vec![cut])).chain([Vec::new()]);
        let least = all.map(|cuts| cost(&History { is_sloped: false, cuts })).fold(f64::INFINITY, f64::min);
        // It is not exact, but must come within half the price of a cut.
        prop_assert!(cost(&found) < least + 3.5, "{} against {}", cost(&found), least);
    }
}
