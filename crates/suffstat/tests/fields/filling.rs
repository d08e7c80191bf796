//! Filling holes, and the std in them. All data are simulated.

use std::f64::consts::TAU;

use proptest::prelude::*;
use rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal;
use rand_pcg::Pcg64;
use suffstat::{
    FillOptions, fill,
    mrf::{Grid, Interpolation, Samples},
};

/// The errors in the holes.
struct Errors {
    rmse: f64,
    coverage: f64,
    /// The root mean square of the stds.
    width: f64,
}

fn errors(truth: &[f64], holed: &Samples, values: &[f64], stds: &[f64]) -> Errors {
    let holes = Vec::from_iter((0..truth.len()).filter(|&place| holed.values()[place].is_nan()));
    let mean = |term: &dyn Fn(f64, f64) -> f64| {
        holes.iter().map(|&place| term(values[place] - truth[place], stds[place])).sum::<f64>()
            / holes.len() as f64
    };
    Errors {
        rmse: mean(&|error, _| error * error).sqrt(),
        coverage: mean(&|error, std| f64::from(error.abs() < 1.96 * std)),
        width: mean(&|_, std| std * std).sqrt(),
    }
}

fn holed(grid: Grid, truth: &[f64], mut is_hole: impl FnMut(usize) -> bool) -> Samples {
    Samples::planar(
        grid,
        (0..truth.len())
            .map(|place| if is_hole(place) { f64::NAN } else { truth[place] })
            .collect(),
    )
    .unwrap()
}

/// Of `fill`, and of restoring across the holes. Both must cover, and not by being wide.
#[track_caller]
fn honest(truth: &[f64], holed: &Samples, options: &FillOptions) -> [Errors; 2] {
    let filled = fill(holed, options).unwrap();
    let measured = Vec::from_iter((0..truth.len()).filter(|&sample| holed.is_observed(sample)));
    let kept = Interpolation::new(holed).keep(&measured).unwrap().kept().clone().fill_holes();
    let both = [
        errors(truth, holed, filled.samples().values(), filled.std()),
        errors(truth, holed, kept.restore().unwrap().values(), &kept.std().unwrap()),
    ];
    for Errors { rmse, coverage, width } in &both {
        assert!(
            (0.9..0.99).contains(coverage) && *width < 1.6 * rmse,
            "{coverage}, {width} for {rmse}"
        );
    }
    both
}

/// Waves of all lengths and directions, the longer the taller.
fn terrain(side: usize, rng: &mut Pcg64) -> Vec<f64> {
    let mut heights = vec![0.0; side * side];
    for _ in 0..200 {
        let (length, (sin, cos), phase) = (
            3.0 * 40f64.powf(rng.random()),
            rng.random_range(0.0..TAU).sin_cos(),
            rng.random_range(0.0..TAU),
        );
        for (pixel, height) in heights.iter_mut().enumerate() {
            *height += length
                * (TAU * ((pixel % side) as f64 * cos + (pixel / side) as f64 * sin) / length
                    + phase)
                    .sin();
        }
    }
    heights
}

#[test]
fn a_gap_in_a_log_follows_the_day() {
    let (mut rng, mut weather) = (Pcg64::seed_from_u64(1), 0.0);
    let hourly = (0..2400).map(|hour| {
        weather = 0.9 * weather + 0.3 * rng.sample::<f64, _>(StandardNormal);
        4.0 * (TAU * f64::from(hour) / 24.0).sin() + weather
    });
    let truth: Vec<f64> = hourly.collect();
    let log = holed(Grid::chain(2400).unwrap(), &truth, |hour| hour % 79 >= 64);
    let [ours, lines] = honest(&truth, &log, &FillOptions::default());
    assert!(ours.rmse < 0.25 * lines.rmse);
}

#[test]
fn voids_and_scattered_samples_of_a_terrain() {
    let mut rng = Pcg64::seed_from_u64(2);
    let (truth, grid) = (terrain(110, &mut rng), Grid::lattice(110, 110).unwrap());
    let voids =
        holed(grid.clone(), &truth, |pixel| pixel % 110 % 22 >= 14 && pixel / 110 % 21 >= 13);
    for image in [voids, holed(grid, &truth, |_| rng.random::<f64>() > 0.08)] {
        let [ours, laplace] = honest(&truth, &image, &FillOptions::default());
        assert!(ours.rmse < 0.85 * laplace.rmse);
    }
}

#[test]
fn a_large_void_has_no_seams() {
    let (truth, grid) =
        (terrain(100, &mut Pcg64::seed_from_u64(3)), Grid::lattice(100, 100).unwrap());
    let is_within = |pixel: usize, margin: usize| {
        [pixel % 100, pixel / 100].iter().all(|at| (margin..100 - margin).contains(at))
    };
    let filled =
        fill(&holed(grid, &truth, |pixel| is_within(pixel, 20)), &FillOptions::default()).unwrap();
    let sharpest = |values: &[f64]| {
        let bends = (0..values.len())
            .filter(|&pixel| is_within(pixel, 32))
            .map(|pixel| values[pixel - 1] - 2.0 * values[pixel] + values[pixel + 1]);
        bends.map(f64::abs).fold(0.0, f64::max)
    };
    let ratio = sharpest(filled.samples().values()) / sharpest(&truth);
    assert!(ratio < 0.15, "{ratio}");
}

#[test]
fn sparse_depth_follows_the_guide() {
    let (mut rng, grid) = (Pcg64::seed_from_u64(4), Grid::lattice(120, 90).unwrap());
    let is_near = |pixel: usize| {
        ((pixel % 120) as f64 / 9.0).sin() * ((pixel / 120) as f64 / 7.0).sin() > 0.3
    };
    let mut noise = |std: f64| std * rng.sample::<f64, _>(StandardNormal);
    let truth = Vec::from_iter(
        (0..10_800)
            .map(|pixel| if is_near(pixel) { 2.0 } else { 3.0 + pixel as f64 / 1e4 } + noise(0.01)),
    );
    let shades: Vec<f64> =
        (0..10_800).map(|pixel| 100.0 * f64::from(is_near(pixel)) + noise(3.0)).collect();
    let mut options = FillOptions::default();
    options.guide = Some(Samples::planar(grid.clone(), shades).unwrap());
    let [ours, laplace] =
        honest(&truth, &holed(grid, &truth, |_| rng.random::<f64>() > 0.05), &options);
    assert!(ours.rmse < 0.1 * laplace.rmse);
}

#[test]
fn a_guide_is_not_trusted_in_its_own_holes() {
    let (truth, grid) = (terrain(80, &mut Pcg64::seed_from_u64(5)), Grid::lattice(80, 80).unwrap());
    let is_void = |pixel: usize| pixel % 80 % 16 >= 10 && pixel / 80 % 15 >= 9;
    let mut options = FillOptions::default();
    options.guide = Some(holed(grid.clone(), &truth, |pixel| pixel < 3200 && is_void(pixel)));
    let image = holed(grid, &truth, is_void);
    let filled = fill(&image, &options).unwrap();
    let [upper, lower] = [0..3200, 3200..6400].map(|half| {
        let part = Samples::signal(image.values()[half.clone()].to_vec()).unwrap();
        errors(
            &truth[half.clone()],
            &part,
            &filled.samples().values()[half.clone()],
            &filled.std()[half],
        )
    });
    assert!(upper.coverage > 0.88 && lower.rmse < 0.1 * upper.rmse, "{}", upper.coverage);
}

#[test]
fn a_switch_in_a_gap_is_not_taken_for_certain_and_a_scale_keeps_its_ends() {
    let truth = Vec::from_iter((0..1500).map(|minute| 100.0 * f64::from(minute % 140 < 60)));
    let log = holed(Grid::chain(1500).unwrap(), &truth, |minute| minute % 97 >= 85);
    let filled = fill(&log, &FillOptions::default()).unwrap();
    for ((value, std), truth) in filled.samples().values().iter().zip(filled.std()).zip(truth) {
        assert!(
            (0.0..=100.0).contains(value) && (value - truth).abs() <= 5.0 * std,
            "{value} ± {std}"
        );
    }
}

#[test]
fn an_angle_is_filled_the_short_way_round() {
    let truth = Vec::from_iter(
        (0..200).map(|step| (10.0 * (f64::from(step) / 20.0).sin()).rem_euclid(360.0)),
    );
    let mut options = FillOptions::default();
    options.periods = vec![Some(360.0)];
    let filled =
        fill(&holed(Grid::chain(200).unwrap(), &truth, |step| (58..68).contains(&step)), &options)
            .unwrap();
    assert!(
        filled
            .samples()
            .values()
            .iter()
            .zip(&truth)
            .all(|(ours, truth)| (ours - truth).abs() < 0.5)
    );
}

proptest! {
    #![proptest_config(suffstat_testkit::config(48))]

    #[test]
    fn what_was_measured_stays_and_every_hole_gets_a_value_and_a_std(
        mut cells in prop::collection::vec(prop::option::weighted(0.6, -3..4i8), 1..70),
        (width, unit) in (0..9usize, prop::sample::select(vec![0.0, 1.0, 0.37, 1e12])),
    ) {
        cells[0].get_or_insert(2);
        let height = cells.len().div_ceil(width.max(1));
        cells.resize(height * width.max(1), None);
        let grid = if width == 0 { Grid::chain(height) } else { Grid::lattice(width, height) };
        let values: Vec<f64> = cells.iter().map(|cell| cell.map_or(f64::NAN, |value| unit * f64::from(value))).collect();
        let filled = fill(&Samples::planar(grid.unwrap(), values.clone()).unwrap(), &FillOptions::default()).unwrap();
        for ((given, value), &std) in values.iter().zip(filled.samples().values()).zip(filled.std()) {
            let holds = if given.is_nan() { value.is_finite() && std > 0.0 && std.is_finite() } else { value == given && std == 0.0 };
            prop_assert!(holds, "{given} became {value} ± {std}");
        }
    }
}

#[test]
fn a_running_total_never_turns_back() {
    for way in [1.0, -1.0] {
        // It stands still for half of each day.
        let mut rng = Pcg64::seed_from_u64(40);
        let totals = (0..720).scan(0.0, |total, hour| {
            *total += way * (f64::from(hour) * TAU / 24.0).sin().max(0.0) * rng.random::<f64>();
            Some(*total)
        });
        let truth = Vec::from_iter(totals);
        let lost = |(hour, &total): (usize, &f64)| if hour % 100 > 69 { f64::NAN } else { total };
        let log = Samples::signal(truth.iter().enumerate().map(lost).collect()).unwrap();
        let filled = fill(&log, &FillOptions::default()).unwrap();
        let values = filled.samples().values();
        assert!(values.is_sorted_by(|a, b| way * a <= way * b));
        assert!(errors(&truth, &log, values, filled.std()).rmse < 0.6);
    }
}

/// Thirty days of a solar array's hours, and their filling.
fn solar(seed: u64, is_lost: impl Fn(usize) -> bool) -> (Vec<f64>, Samples, suffstat::Filled) {
    let mut rng = Pcg64::seed_from_u64(seed);
    let skies = Vec::from_iter((0..30).map(|_| rng.random_range(0.2..1.0)));
    let truth = Vec::from_iter((0..720).map(|hour| {
        let sun = (-(hour as f64 * TAU / 24.0).cos()).max(0.0).powi(2);
        1000.0 * sun * skies[hour / 24] * rng.random_range(0.6..1.0) - rng.random_range(2.0..4.0)
    }));
    let seen = (0..720).map(|hour| if is_lost(hour) { f64::NAN } else { truth[hour] });
    let (log, mut options) = (Samples::signal(seen.collect()).unwrap(), FillOptions::default());
    let days = (0..720).map(|hour| f64::from(hour) / 24.0).collect();
    options.dates = Some(suffstat::Dates { origin: 19_000, days });
    let filled = fill(&log, &options).unwrap();
    (truth, log, filled)
}

#[test]
fn a_solar_array_makes_no_power_at_night() {
    for seed in 0..3 {
        let (_, _, filled) = solar(seed, |hour| hour % 130 > 100);
        let mut nights = filled.samples().values().chunks(24).flat_map(|day| &day[..6]);
        assert!(nights.all(|power| (-4.0..-1.99).contains(power)));
        assert_eq!(filled.channels()[0].as_ref().unwrap().recurring, 0);
    }
}

#[test]
fn hours_that_are_nearly_always_lost_are_covered() {
    let covered = (0..4).map(|seed| {
        let (truth, log, filled) = solar(seed, |hour| hour > 24 && (11..14).contains(&(hour % 24)));
        assert_eq!(filled.channels()[0].as_ref().unwrap().recurring, 87);
        errors(&truth, &log, filled.samples().values(), filled.std()).coverage
    });
    let coverage = covered.sum::<f64>() / 4.0;
    assert!(coverage > 0.9, "{coverage}");
}
