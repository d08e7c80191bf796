//! A lattice solved in tiles, from its samples to its restoration, against the same one solved whole.

use std::{
    ops::ControlFlow,
    sync::{Arc, Mutex},
};

use suffstat_info::{Accuracy, Loss, Model, ModelError, Observer};
use suffstat_select::{Budget, Effort, Prune};

use crate::{
    data::{Grid, Samples},
    error::Error,
    model::{
        gaussian::GaussianField,
        interpolation::{Interpolation, KeptSamples},
    },
};

/// Just wider and taller than the smallest tile, so that four tiles meet.
const SIDE: usize = 260;
const KEPT: usize = SIDE * SIDE / 4;

/// Simulated waves with a step and some roughness. The lattice is tiled above `exact_limit` pixels.
fn image(exact_limit: usize) -> Samples {
    let level = |i: usize| {
        let (x, y) = ((i % SIDE) as f64, (i / SIDE) as f64);
        (x / 9.0).sin() * (y / 13.0).cos() + f64::from(x + 0.5 * y > 190.0) + 0.05 * (x * y).sin()
    };
    let mut grid = Grid::lattice(SIDE, SIDE).unwrap();
    grid.exact_limit = exact_limit;
    Samples::planar(grid, (0..SIDE * SIDE).map(level).collect()).unwrap()
}

fn tiled() -> Samples {
    image(1000)
}

fn whole() -> Samples {
    image(Grid::MAX_EXACT_PIXELS)
}

fn evenly_spread() -> Vec<usize> {
    (0..SIDE * SIDE).filter(|i| i % 2 == 0 && (i / SIDE).is_multiple_of(2)).collect()
}

fn solver() -> Prune {
    Prune::new(Budget::Count(KEPT)).effort(Effort::Fast)
}

#[track_caller]
fn assert_within(ours: &[f64], twin: &[f64], bound: f64) {
    assert_eq!(ours.len(), twin.len());
    for (ours, twin) in ours.iter().zip(twin) {
        assert!((ours - twin).abs() <= bound, "{ours} against {twin}");
    }
}

#[test]
fn selecting_in_tiles_loses_what_the_whole_lattice_says() {
    let [field, twin] = [tiled(), whole()].map(|samples| GaussianField::new(&samples).unwrap());
    let selection = solver().run(&mut field.search().unwrap()).unwrap();
    let (loss, kept) = (Loss::new(&twin).unwrap(), selection.kept());
    let (cost, exact) = (selection.cost(), loss.of_subset(kept).unwrap());
    assert_eq!(kept.len(), KEPT);
    assert_eq!((cost.accuracy, exact.accuracy), (Accuracy::Approximate, Accuracy::Exact));
    assert_within(&[cost.value], &[exact.value], 0.01 * exact.value);
    assert!(exact.value < loss.of_subset(&evenly_spread()).unwrap().value);

    let weights = twin.subset_weights(kept).unwrap();
    let [ours, exact] = [&field, &twin].map(|field| field.condition(&weights).unwrap());
    let noise_std = twin.parameters().noise_std;
    assert_within(&ours.mean(), &exact.mean(), 0.1 * noise_std);
    assert_within(&ours.std(), &exact.std(), 0.01 * noise_std);
    assert!(matches!(ours.draws(1, 0), Err(ModelError::TooLarge { limit: 1000, .. })));
}

#[test]
fn thinning_in_tiles_restores_as_the_whole_lattice_does() {
    let interpolation = Interpolation::new(&tiled());
    let selection = solver().run(&mut interpolation.search().unwrap()).unwrap();
    let restoration = interpolation.keep(selection.kept()).unwrap();
    let (cost, rmse) = (selection.cost(), restoration.rmse());
    assert_eq!((selection.kept().len(), cost.accuracy), (KEPT, Accuracy::Approximate));
    assert_within(&[cost.value.sqrt()], &[rmse], 0.01 * rmse);
    assert!(rmse < interpolation.keep(&evenly_spread()).unwrap().rmse());

    // The limit is not stored, so the loaded record is solved whole.
    let stored = serde_json::to_string(restoration.kept()).unwrap();
    let loaded: KeptSamples = serde_json::from_str(&stored).unwrap();
    assert_within(restoration.values(), loaded.restore().unwrap().values(), 1e-7);
    assert_within(&restoration.kept().std().unwrap(), &loaded.std().unwrap(), 0.01 * rmse);
}

/// The call must report a rising share from inside its loop, and end at once if stopped there.
#[track_caller]
fn assert_watched(stage: &'static str, call: &dyn Fn(Observer) -> Option<Error>) {
    let run = |stop_above: f64| {
        let shares = Arc::new(Mutex::new(Vec::new()));
        let log = Arc::clone(&shares);
        let error = call(Observer::new(move |progress| {
            if progress.stage == stage {
                log.lock().unwrap().push(progress.fraction);
            }
            match progress.stage == stage && progress.fraction > stop_above {
                true => ControlFlow::Break(()),
                false => ControlFlow::Continue(()),
            }
        }));
        (error, shares.lock().unwrap().clone())
    };
    let (error, shares) = run(1.0);
    assert!(error.is_none() && shares.is_sorted(), "{shares:?}");
    assert!(shares.iter().filter(|&&share| share > 0.0 && share < 1.0).count() >= 3, "{shares:?}");
    assert!(matches!(run(0.0).0, Some(Error::Model(ModelError::Stopped))));
}

#[test]
fn an_observer_follows_and_stops_each_long_loop() {
    let (spread, plain) = (evenly_spread(), Interpolation::new(&tiled()));
    let restoration = plain.keep(&spread).unwrap();
    assert_watched("restoring", &|observer| {
        restoration.kept().clone().observer(observer).restore().err()
    });
    // Only a file without local errors needs a long loop for its std.
    let mut old = restoration.kept().clone();
    old.channels.iter_mut().for_each(|channel| channel.local = None);
    assert_watched("error bars", &|observer| old.clone().observer(observer).std().err());

    let small = Samples::image(SIDE, 6, 1, whole().values()[..6 * SIDE].to_vec()).unwrap();
    let builder = GaussianField::builder(&small).edge_sensitivity(0.0);
    assert_watched("estimating", &|observer| builder.clone().observer(observer).build().err());
    let few: Vec<usize> = (0..6 * SIDE).step_by(17).collect();
    for (interpolation, kept) in [(plain, &spread), (Interpolation::new(&small), &few)] {
        let refitting = interpolation.refit_values(true);
        assert_watched("refitting", &|observer| {
            refitting.clone().observer(observer).keep(kept).err()
        });
    }
}
