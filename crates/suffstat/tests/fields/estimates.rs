//! Estimates find the parameters that made the data.

use rand::{RngExt, SeedableRng};
use rand_distr::{StandardNormal, StudentT};
use rand_pcg::Pcg64;
use suffstat::{
    Budget,
    info::Loss,
    mrf::{Error, GaussianField, Samples},
};

fn walk(mut step: impl FnMut() -> f64) -> Vec<f64> {
    std::iter::successors(Some(0.0), |level| Some(level + step())).take(20_000).collect()
}

#[track_caller]
fn assert_within_a_tenth(estimate: f64, truth: f64) {
    assert!((estimate / truth - 1.0).abs() < 0.1, "{estimate} against {truth}");
}

#[test]
fn the_likelihood_finds_noise_and_smoothness() {
    let mut rng = Pcg64::seed_from_u64(1);
    let mut normal = move || rng.sample::<f64, _>(StandardNormal);
    let noisy = walk(|| 0.5 * normal()).into_iter().map(|level| level + 2.0 * normal()).collect();
    let found = GaussianField::builder(&Samples::signal(noisy).unwrap())
        .edge_sensitivity(0.0)
        .build()
        .unwrap()
        .parameters();
    assert_within_a_tenth(found.noise_std, 2.0);
    assert_within_a_tenth(found.smoothness.unwrap(), 1.0 / (2.0 * 0.25));
}

#[test]
fn the_student_fit_finds_the_law_of_the_steps() {
    let (mut rng, freedom, scale) = (Pcg64::seed_from_u64(2), 3.0, 5.0);
    let steps = walk(|| scale * rng.sample(StudentT::new(freedom).unwrap()));
    let found = GaussianField::new(&Samples::signal(steps).unwrap()).unwrap().parameters();
    let (mu, rho) = (found.smoothness.unwrap(), found.edge_sensitivity.unwrap());
    assert_within_a_tenth(2.0 * mu / rho, freedom + 1.0);
    assert_within_a_tenth(1.0 / rho, freedom * scale * scale);
}

#[test]
fn given_couplings_stand_in_for_the_formula() {
    let samples = Samples::image(2, 2, 1, vec![0.0, 1.0, 3.0, 7.0]).unwrap();
    let builder = GaussianField::builder(&samples).noise_std(0.5);
    let couplings = [1.0, 16.0, 9.0, 36.0].map(|square| 2.0 / (1.0 + 0.3 * square));
    let loss = |field: Result<GaussianField, Error>| {
        Loss::new(&field.unwrap()).unwrap().of_subset(&[1]).unwrap().value
    };
    crate::dense::assert_close(
        loss(builder.clone().couplings(&couplings).build()),
        loss(builder.smoothness(2.0).edge_sensitivity(0.3).build()),
    );
}

#[test]
fn degenerate_samples_give_a_finite_loss() {
    let gap = (0..200)
        .map(|i| if (50..149).contains(&i) { f64::NAN } else { f64::from(i % 7) })
        .collect();
    let signals = [vec![3.0], vec![1.0, 2.0], vec![3.0; 50], vec![f64::NAN, 1.0, f64::NAN], gap]
        .map(Samples::signal);
    let images = [(1, 1), (40, 1), (1, 40), (9, 7)]
        .map(|(width, height)| Samples::image(width, height, 1, vec![3.0; width * height]));
    for samples in signals.into_iter().chain(images).map(Result::unwrap) {
        let summary = suffstat::select(&samples, Budget::Share(0.1)).unwrap();
        assert!(
            summary.loss().value.is_finite()
                && summary.std_with_prior().iter().all(|std| std.is_finite())
        );
        assert!(summary.kept().values().iter().all(|value| value.is_finite()));
    }
}

#[test]
fn bad_samples_and_parameters_are_errors() {
    assert!(matches!(Samples::signal(vec![f64::NAN]), Err(Error::NoSamples)));
    assert!(matches!(
        Samples::image(1, 1, 2, vec![1.0, f64::NAN]),
        Err(Error::EmptyChannel { channel: 1 })
    ));
    assert!(matches!(
        Samples::signal(vec![1.0, f64::INFINITY]),
        Err(Error::BadValue { sample: 1, .. })
    ));
    assert!(matches!(Samples::image(2, 2, 1, vec![1.0; 5]), Err(Error::WrongLength { .. })));
    let samples = Samples::signal(vec![1.0, 2.0, 4.0]).unwrap();
    let builder = || GaussianField::builder(&samples);
    for bad in [
        builder().noise_std(f64::NAN),
        builder().noise_std(1e-200),
        builder().smoothness(0.0),
        builder().edge_sensitivity(-1.0),
    ] {
        assert!(matches!(bad.build(), Err(Error::BadParameter { .. })));
    }
}

#[test]
fn the_noise_of_whole_numbers_does_not_move_in_steps() -> Result<(), Error> {
    let mut rng = Pcg64::seed_from_u64(2);
    for std in [0.9, 1.2, 1.5, 1.8, 2.5f64] {
        let levels = (0..96 * 96).map(|_| (std * rng.sample::<f64, _>(StandardNormal)).round());
        let field = GaussianField::new(&Samples::image(96, 96, 1, levels.collect::<Vec<_>>())?)?;
        assert_within_a_tenth(field.parameters().noise_std, (std * std + 1.0 / 12.0).sqrt());
    }
    Ok(())
}
