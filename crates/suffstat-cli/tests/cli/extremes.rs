//! Values and parameters far from the usual ones.

use crate::{
    folder::Folder,
    scenes::{jitter, tabulate},
};

fn noisy_wave() -> Vec<f64> {
    tabulate(200, |index| (index / 20.0).sin() + 0.2 * jitter(index))
}

#[test]
fn a_fill_value_costs_only_its_own_samples_and_gets_a_note() {
    let folder = Folder::new();
    folder.write_table("clean.csv", &[("v", &noisy_wave())]);
    let clean = folder.run("thin clean.csv --max-rmse 0.3").number("kept");
    for (place, fill) in [(0, 9.96921e36), (90, -9999.0)] {
        let mut values = noisy_wave();
        values[place] = fill;
        folder.write_table("in.csv", &[("v", &values)]);
        assert!(folder.run("thin in.csv --max-rmse 0.3").number("kept") <= clean + 4.0);
        assert!(folder.attempt("thin in.csv").stderr.contains("--missing"));
    }
}

#[test]
fn a_loss_that_rounding_has_spoilt_is_not_called_exact() {
    let folder = Folder::new();
    folder.write_array("in.npy", &[16, 16], &tabulate(256, |index| (index / 3.0).sin()));
    folder.write_table("kept.csv", &[("index", &tabulate(12, |index| 20.0 * index))]);
    let score =
        |mu: f64| folder.run(&format!("score in.npy --kept kept.csv --sigma 1 --rho 0 --mu {mu}"));
    let limit = score(1e7);
    assert_eq!(limit.keys["loss_exact"], true);
    for stiff in [1e8, 1e9, 1e10, 1e12, 1e14].map(score) {
        let error = (stiff.number("loss_nats") - limit.number("loss_nats")).abs();
        assert!(stiff.keys["loss_exact"] == false || error < 1e-4);
    }
}

#[test]
fn the_continuation_bounds_the_loss_at_any_noise() {
    let folder = Folder::new();
    folder.write_array("in.npy", &[8, 8], &noisy_wave()[..64]);
    for sigma in [1e-9, 1e4, 1e6] {
        let report = folder.run(&format!(
            "select in.npy --method continuation --effort fast --keep 6 --sigma {sigma}"
        ));
        assert!(report.number("loss_lower_bound") <= report.number("loss_nats"));
    }
}

#[test]
fn a_robust_misfit_takes_a_spike_of_any_size_and_a_constant() {
    let folder = Folder::new();
    let select = |values: &[f64]| {
        folder.write_table("in.csv", &[("v", values)]);
        folder.run("select in.csv --misfit student --keep 10 --effort fast").number("sigma")
    };
    let clean = select(&noisy_wave());
    for height in [100.0, -1e7] {
        let mut values = noisy_wave();
        values[100] += height;
        assert!((select(&values) / clean - 1.0).abs() < 0.1);
    }
    assert!(select(&[5.0; 40]) > 0.0);
}
