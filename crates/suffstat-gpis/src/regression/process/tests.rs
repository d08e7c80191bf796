//! The other solvers against the dense one.

use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;

use super::{GivenMean, Process, Solver, Vecchia};
use crate::{
    KernelFactor,
    KernelKind::{self, *},
    KernelTerm, StandardKernel,
    kernel::Detail,
    regression::data::Data,
};

/// Rows out of order, at uneven times from 0 on, some of them shared, and with noises of their own.
pub(in crate::regression) fn log(count: usize) -> Data {
    let mut rng = Pcg64::seed_from_u64(1);
    let times: Vec<f64> =
        (0..count).map(|_| f64::from(rng.random_range(0..4 * count as u32)) / 8.0).collect();
    let values = times.iter().map(|time| 50.0 + time.sin() + rng.random::<f64>()).collect();
    let mut data = Data::new(1, times, values);
    data.loudness.iter_mut().for_each(|loudness| *loudness = rng.random_range(0.5..2.0));
    data
}

/// Every term that has a state-space form.
pub(in crate::regression) fn wandering() -> StandardKernel {
    let plain = |kind: KernelKind, scale| KernelFactor::along(0, kind, scale, Detail::None);
    let walk = |scale| KernelFactor::along(0, Walk, scale, Detail::Origin(0.0));
    let season = |period, count| KernelFactor::along(0, Season, period, Detail::Harmonics(count));
    let terms = [
        vec![walk(3.0)],
        vec![plain(Linear, 40.0)],
        vec![season(7.0, 3), walk(50.0)],
        vec![season(4.4, 1), plain(Matern12, 9.0)],
        vec![season(2.5, 2)],
        vec![plain(Matern12, 1.5)],
        vec![plain(Matern32, 2.0)],
        vec![plain(Matern52, 5.0)],
        vec![KernelFactor::along(0, Steps, 1.0, Detail::Breaks(vec![6.0, 11.3]))],
    ];
    let terms = terms.into_iter().map(|factors| KernelTerm { signal_std: 0.6, factors }).collect();
    StandardKernel { terms, centre: vec![10.0] }.checked().unwrap()
}

#[test]
fn the_filter_gives_what_the_factor_does() {
    let stated = GivenMean { mean: Some(49.0), std: None };
    // The longer log has two segments.
    for (count, given) in
        [(1, stated), (70, stated), (70, GivenMean::default()), (4200, GivenMean::default())]
    {
        let fast = Process::new(log(count), wandering(), 0.3, given, None).unwrap();
        assert!(fast.is_state_space());
        assert_is_exact(&fast, given);
    }
}

#[test]
fn with_all_rows_as_neighbours_it_is_the_exact_process() {
    let kernel = wandering() + StandardKernel::new(SquaredExponential, 2.0, 1.0, &[0.0]).unwrap();
    // The longer log has three levels.
    for (count, given) in [
        (1, GivenMean::default()),
        (70, GivenMean { mean: Some(49.0), std: None }),
        (600, GivenMean::default()),
    ] {
        let exact = Process::new(log(count), kernel.clone(), 0.3, given, None).unwrap();
        let solver = Solver::Vecchia(Vecchia::new(&exact.prior(), Some(count)).unwrap().into());
        assert_is_exact(&Process { level: solver.sums().level(given), solver, ..exact }, given);
    }
}

#[track_caller]
fn assert_is_exact(fast: &Process<StandardKernel>, given: GivenMean) {
    let count = fast.data.count();
    let dense = fast.dense().unwrap().into_owned();
    let twin =
        Process { level: dense.sums.level(given), solver: Solver::Dense(dense), ..fast.clone() };

    let close = |ours: f64, twin: f64| {
        assert!((ours - twin).abs() < 1e-7 * (1.0 + twin.abs()), "{ours} against {twin}")
    };
    close(fast.level.mean, twin.level.mean);
    close(fast.level.restricted_evidence, twin.level.restricted_evidence);

    let end = count as f64 / 2.0;
    let at = [end + 9.0, -20.0, 3.1, fast.data.points[0], 0.99 * end, -0.5, 15.31, end + 0.5];
    for (ours, twin) in fast.moments(&at).into_iter().zip(twin.moments(&at)) {
        close(ours.mean, twin.mean);
        close(ours.variance, twin.variance);
    }
    let rows = Vec::from_iter((0..count).step_by(count / 40 + 1));
    for (ours, twin) in fast.cavities(&rows).into_iter().zip(twin.cavities(&rows)) {
        close(ours.residual, twin.residual);
        close(ours.variance, twin.variance);
    }
}
