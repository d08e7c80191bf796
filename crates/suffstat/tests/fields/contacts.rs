//! Choosing contacts meets its budget, and reports the divergence of two dense posteriors.

use std::{f64::consts::TAU, ops::ControlFlow};

use suffstat::{
    Budget, ContactOptions, Error, Nats,
    gpis::{Contact, KernelKind, Surface},
    info::{Loss, ModelError, Observer},
    score_contacts, select_contacts,
};

use crate::{
    dense::{Gaussian, assert_close},
    matrix::Matrix,
};

const COUNT: usize = 24;

/// Simulated touches, unevenly spread around an ellipse.
fn contacts() -> Vec<Contact<2>> {
    let touch = |i: usize| {
        let (sin, cos) = (TAU * (i as f64 / COUNT as f64).powf(1.3)).sin_cos();
        Contact::new([2.0 * cos, sin], [cos, 2.0 * sin])
    };
    (0..COUNT).map(touch).collect()
}

fn ellipse(normal_noise_std: f64) -> Surface<2> {
    let contacts = contacts();
    let builder = Surface::builder().contacts(&contacts).length_scale(2.0).signal_std(1.0);
    builder.noise_std(0.05).normal_noise_std(normal_noise_std).fit().unwrap()
}

#[test]
fn the_loss_is_the_divergence_of_the_dense_posteriors() {
    let (noise_std, level) = (0.2, 0.5);
    let points: Vec<[f64; 2]> = contacts().iter().map(|contact| contact.point).collect();
    let values: Vec<f64> = points.iter().map(|[x, y]| x * y + 0.3 * x).collect();
    let builder = Surface::builder().measured(&points, &values, level).kernel(KernelKind::Matern32);
    let surface = builder
        .length_scale(1.0)
        .signal_std(1.0)
        .noise_std(noise_std)
        .prior_mean(0.0)
        .fit()
        .unwrap();
    let summary = select_contacts(&surface, Budget::Count(7)).unwrap();

    let kernel = |i: usize, j: usize| {
        let r = 3f64.sqrt() * (points[i][0] - points[j][0]).hypot(points[i][1] - points[j][1]);
        (1.0 + r) * (-r).exp()
    };
    let (prior, _) = Matrix::from_fn(COUNT, COUNT, &kernel).inverse_and_log_det();
    let posterior = |kept: &[usize]| {
        let (mut precision, mut pull) = (prior.clone(), Matrix::zeros(COUNT, 1));
        for &i in kept {
            precision[(i, i)] += noise_std.powi(-2);
            pull[(i, 0)] = (values[i] - level) * noise_std.powi(-2);
        }
        Gaussian::new(precision, &pull)
    };
    let all: Vec<usize> = (0..COUNT).collect();
    assert_close(summary.loss().value, posterior(&all).divergence_from(&posterior(summary.kept())));
}

#[test]
fn a_count_or_a_share_is_met_and_graded_under_the_surfaces_own_noise() {
    // One noise of the normals lies below the one that contacts are chosen under, and one above.
    for surface in [ellipse(0.05), ellipse(0.5)] {
        let loss = Loss::new(&surface).unwrap();
        for (budget, count) in
            [(Budget::Count(5), 5), (Budget::Share(0.5), 12), (Budget::Count(99), COUNT)]
        {
            let summary = select_contacts(&surface, budget).unwrap();
            assert!(summary.kept().len() == count && summary.kept().is_sorted());
            assert_eq!(summary.surface().parameters(), surface.parameters());
            assert_close(summary.loss().value, loss.of_subset(summary.kept()).unwrap().value);
        }
        let chosen = select_contacts(&surface, Budget::Count(5)).unwrap();
        let clustered = score_contacts(&surface, &[4, 3, 2, 1, 0]).unwrap();
        assert!(chosen.loss().value < clustered.loss().value);
    }
}

#[test]
fn a_greatest_loss_is_met_with_fewer_contacts_the_looser_it_is() {
    let surface = ellipse(0.2);
    let loss = Loss::new(&surface).unwrap();
    let counts = [2.0, 10.0, 50.0].map(|limit| {
        let summary = select_contacts(&surface, Budget::MaxCost(Nats(limit))).unwrap();
        assert!(loss.of_subset(summary.kept()).unwrap().value <= limit);
        summary.kept().len()
    });
    assert!(counts.is_sorted_by(|a, b| a > b), "{counts:?}");
}

#[test]
fn a_bad_budget_is_refused_and_an_observer_stops_the_choice() {
    let surface = ellipse(0.05);
    assert!(matches!(select_contacts(&surface, Budget::Share(1.5)), Err(Error::Solver(_))));
    let observer = Observer::new(|_| ControlFlow::Break(()));
    let options = ContactOptions { observer, ..Budget::Count(5).into() };
    assert!(matches!(select_contacts(&surface, options), Err(Error::Model(ModelError::Stopped))));
}
