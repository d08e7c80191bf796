//! Kept samples restore on their own, and survive storage.

use proptest::prelude::*;
use suffstat::mrf::{Error, Interpolation, KeptSamples, Samples};

use crate::dense::{Case, assert_close};

proptest! {
    #![proptest_config(suffstat_testkit::config(24))]

    #[test]
    fn restoring_solves_laplaces_equation(width in 6..12usize, height in 2..8usize, seed: u64) {
        let mut case = Case::new(width, height, 1, seed);
        let indices = case.subset();
        let kept = Interpolation::new(&case.samples).keep(&indices).unwrap().kept().clone();
        let holes = |values: &[f64]| values.iter().map(|value| value.is_nan()).collect::<Vec<_>>();
        assert_eq!(holes(kept.restore().unwrap().values()), holes(case.samples.values()));
        let filled = kept.fill_holes().restore().unwrap();
        for (i, &value) in filled.values().iter().enumerate() {
            let around = (0..width * height).filter(|j| (i / width).abs_diff(j / width) + (i % width).abs_diff(j % width) == 1);
            let around: Vec<f64> = around.map(|j| filled.values()[j]).collect();
            assert_close(value, if indices.contains(&i) { case.samples.values()[i] } else { around.iter().sum::<f64>() / around.len() as f64 });
        }
    }

    #[test]
    fn a_record_reads_back_as_it_was(width in 6..30usize, height in 1..3usize, channels in 1..3usize, seed: u64) {
        let mut case = Case::new(width, height, channels, seed);
        let indices = case.subset();
        let kept = Interpolation::new(&case.samples).keep(&indices).unwrap().kept().clone();
        let text = serde_json::to_string(&kept).unwrap();
        let loaded: KeptSamples = serde_json::from_str(&text).unwrap();
        let bits = |kept: &KeptSamples| [kept.restore().unwrap().values(), &kept.std().unwrap()].concat().into_iter().map(f64::to_bits).collect::<Vec<_>>();
        assert_eq!((loaded.grid(), loaded.indices(), bits(&loaded)), (kept.grid(), kept.indices(), bits(&kept)));
        let newer = serde_json::from_str::<KeptSamples>(&text.replace("\"version\":4", "\"version\":99"));
        assert!(newer.unwrap_err().to_string().contains("version 99"));
    }
}

#[test]
fn a_guided_record_needs_its_own_guide() {
    let step = |high: f64| {
        (0..96).map(move |i| if i % 12 < 5 { 0.0 } else { high } + 0.01 * (i % 7) as f64)
    };
    let image = |high| Samples::image(12, 8, 1, step(high)).unwrap();
    let (depth, colour, other) = (image(3.0), image(100.0), image(99.0));
    let plain = Interpolation::new(&depth).keep(&[37, 46]).unwrap();
    let guided = Interpolation::new(&depth).guide(&colour).unwrap().keep(&[37, 46]).unwrap();
    assert!(guided.rmse() < 0.1 * plain.rmse());

    let loaded: KeptSamples =
        serde_json::from_str(&serde_json::to_string(guided.kept()).unwrap()).unwrap();
    assert!(matches!(loaded.restore(), Err(Error::MissingGuide)));
    assert!(matches!(loaded.clone().guide(&other), Err(Error::WrongGuide)));
    assert!(matches!(plain.kept().clone().guide(&colour), Err(Error::NeedlessGuide)));
    assert_eq!(loaded.guide(&colour).unwrap().restore().unwrap().values(), guided.values());
}
