//! Kept samples restore on their own, and survive storage.

use proptest::prelude::*;
use suffstat::mrf::KeptSamples;

use crate::dense::{Case, assert_close};

proptest! {
    #![proptest_config(suffstat_testkit::config(24))]

    #[test]
    fn restoring_solves_laplaces_equation(width in 6..12usize, height in 2..8usize, seed: u64) {
        let mut case = Case::new(width, height, 1, seed);
        let indices = case.subset();
        let kept = KeptSamples::new(&case.samples, &indices).unwrap();
        let holes = |values: &[f64]| values.iter().map(|value| value.is_nan()).collect::<Vec<_>>();
        assert_eq!(holes(kept.restore().unwrap().values()), holes(case.samples.values()));
        let filled = kept.without_holes().restore().unwrap();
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
        let kept = KeptSamples::new(&case.samples, &indices).unwrap();
        let text = serde_json::to_string(&kept).unwrap();
        assert_eq!(serde_json::from_str::<KeptSamples>(&text).unwrap(), kept);
        let newer = serde_json::from_str::<KeptSamples>(&text.replace("\"version\":1", "\"version\":99"));
        assert!(newer.unwrap_err().to_string().contains("version 99"));
    }
}
