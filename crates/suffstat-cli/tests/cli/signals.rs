//! `select`, `thin`, `score` and `restore` on signals.

use std::{fs::File, process::Command};

use crate::{
    folder::{Folder, PROGRAM, assert_close, rmse},
    scenes::{jitter, tabulate, wave},
};

fn with_signal(values: &[f64]) -> Folder {
    let folder = Folder::new();
    folder.write_table("in.csv", &[("y", values)]);
    folder
}

#[test]
fn every_method_reports_the_loss_that_score_finds() {
    let (folder, mut losses) = (with_signal(&wave(120)), Vec::new());
    for method in ["prune", "continuation", "direct"] {
        let chosen =
            folder.run(&format!("select in.csv --keep 10% --method {method} -o k.csv -o k.json"));
        assert_eq!((chosen.number("kept"), &chosen.keys["loss_exact"]), (12.0, &true.into()));
        losses.push(chosen.number("loss_nats"));
        for kept in ["k.csv", "k.json"] {
            let scored = folder.run(&format!("score in.csv --kept {kept}")).number("loss_nats");
            assert_close(&[scored / chosen.number("loss_nats")], &[1.0], 1e-9);
        }
    }
    folder.write_table("even.csv", &[("index", &tabulate(12, |i| 10.0 * i + 5.0))]);
    assert!(losses[0] < folder.run("score in.csv --kept even.csv").number("loss_nats"));
}

#[test]
fn a_greatest_loss_is_met_and_a_higher_price_keeps_fewer() {
    let folder = with_signal(&wave(120));
    let bounded = folder.run("select in.csv --max-loss 20");
    assert!(bounded.number("loss_nats") <= 20.0 && bounded.number("kept") < 120.0);
    let kept = |price| folder.run(&format!("select in.csv --lambda {price}")).number("kept");
    assert!(kept(50) < kept(1));
}

#[test]
fn a_heavy_tailed_misfit_passes_over_a_spike() {
    let mut values = tabulate(60, |i| 0.2 * jitter(i));
    values[30] = 3.0;
    let folder = with_signal(&values);
    let keeps_spike = |misfit| {
        folder.run(&format!(
            "select in.csv --keep 4 --misfit {misfit} --sigma 0.1 --mu 50 --rho 0 -o k.csv"
        ));
        folder.column("k.csv", "index").contains(&30.0)
    };
    assert!(keeps_spike("quadratic") && !keeps_spike("student"));
}

#[test]
fn thinning_meets_its_bound_when_restored() {
    let values = wave(200);
    let folder = with_signal(&values);
    let restored = |budget| {
        let report = folder.run(&format!("thin in.csv {budget} -o k.json"));
        folder.run("restore k.json -o out.csv");
        let restored = folder.column("out.csv", "y");
        assert_close(&[rmse(&restored, &values)], &[report.number("rmse_kept_only")], 1e-12);
        assert!(report.number("kept") < 40.0);
        restored
    };
    assert!(rmse(&restored("--max-rmse 0.1"), &values) <= 0.1);
    assert_close(&restored("--max-error 0.2"), &values, 0.2);
    let [measured, refitted] = ["--keep 15", "--keep 15 --refit-values"].map(restored);
    assert!(rmse(&refitted, &values) < rmse(&measured, &values));
}

#[test]
fn several_columns_share_the_corners_of_each() {
    let folder = Folder::new();
    let [a, b] = [20.0, 70.0].map(|corner| tabulate(100, |i| corner * (i - corner).abs()));
    folder.write_table("in.csv", &[("a", &a), ("unused", &wave(100)), ("b", &b)]);
    folder.run("thin in.csv --column a --column b --keep 4 -o k.csv -o k.json");
    assert_eq!(folder.column("k.csv", "index"), [0.0, 20.0, 70.0, 99.0]);
    folder.run("restore k.json -o out.csv");
    assert_close(&folder.column("out.csv", "a"), &a, 1e-9);
    assert_close(&folder.column("out.csv", "b"), &b, 1e-9);
}

#[test]
fn standard_input_is_read_as_the_file_is() {
    let folder = with_signal(&wave(50));
    let input = File::open(folder.path("in.csv")).unwrap();
    let piped = folder.finish(Command::new(PROGRAM).args(["select", "-", "--json"]).stdin(input));
    assert_eq!(piped.stdout.trim(), folder.run("select in.csv").keys.to_string());
}

#[test]
fn rows_and_times_come_back_as_they_were_written() {
    let folder = Folder::with(
        "in.csv",
        "Day;Level\n2024-03-04;1,5\n2024-03-01;4,5\n2024-02-28;2,5\n2024-02-27;1,5\n",
    );
    folder.run("thin in.csv --keep 3 -o k.csv -o k.json");
    let kept = "index,value,time\n0,1.5,2024-03-04\n1,4.5,2024-03-01\n3,1.5,2024-02-27\n";
    assert_eq!(folder.text("k.csv"), kept);
    folder.run("restore k.json -o out.csv");
    assert_close(&folder.column("out.csv", "Level"), &[1.5, 4.5, 2.5, 1.5], 1e-12);
    assert!(folder.text("out.csv").starts_with("Day,Level\n2024-03-04,"));
}

#[test]
fn repeated_times_are_averaged_on_request() {
    let folder = Folder::with("in.csv", "t,y\n0,1\n1,2\n1,4\n2,1\n");
    folder.run("select in.csv --repeated-times mean --keep 100% -o k.csv");
    assert_eq!(folder.column("k.csv", "value"), [1.0, 3.0, 1.0]);
}

#[test]
fn constant_and_tiny_signals_give_a_selection() {
    for values in [&[3.0; 50][..], &[1.0], &[1.0, 2.0]] {
        let folder = with_signal(values);
        for command in ["select", "thin"] {
            let report = folder.run(&format!("{command} in.csv --keep 1 -o k.csv --plot p.svg"));
            assert!(report.number("loss_nats") >= 0.0);
            assert_eq!(folder.column("k.csv", "index").len(), 1);
        }
    }
}

#[test]
fn most_of_a_signal_can_be_kept() {
    let folder = with_signal(&wave(1200));
    for command in ["select", "thin"] {
        folder.run(&format!("{command} in.csv --keep 1000 -o k.csv"));
        let kept = folder.column("k.csv", "index");
        assert!(kept.len() == 1000 && kept.is_sorted_by(|a, b| a < b));
    }
}

#[test]
fn asking_for_more_than_there_is_keeps_all_with_a_note() {
    let folder = with_signal(&wave(30));
    for command in ["select", "thin"] {
        let report = folder.run(&format!("{command} in.csv --keep 31"));
        assert_eq!([report.number("kept"), report.number("loss_nats")], [30.0, 0.0]);
        assert!(report.notes.contains("only 30 samples"));
    }
}

#[test]
fn holes_are_never_kept_and_the_band_widens_over_them() {
    let mut values = wave(300);
    let holes = || (0..3).chain(100..199).chain(298..300);
    holes().for_each(|index| values[index] = 65535.0);
    let folder = with_signal(&values);
    for command in ["select", "thin"] {
        let report =
            folder.run(&format!("{command} in.csv --missing 65535 --keep 30 -o k.csv -o k.json"));
        assert_eq!([report.number("samples"), report.number("missing")], [196.0, 104.0]);
        assert!(folder.column("k.csv", "value").iter().all(|&value| value < 10.0));

        folder.run("restore k.json -o out.csv");
        let restored = folder.column("out.csv", "y");
        assert!((0..300).filter(|&index| restored[index].is_nan()).eq(holes()));
        folder.run("restore k.json -o out.csv --fill-holes --std std.csv");
        assert!(folder.column("out.csv", "y").iter().all(|value| value.abs() < 10.0));
        let std = folder.column("std.csv", "y");
        assert!(std[20..80].iter().all(|&outside| outside < std[150]));
    }
}

#[test]
fn an_idle_period_counts_as_time() {
    let folder = Folder::new();
    // One straight line in sequence, but in time two steep bursts joined by a flat.
    let times = tabulate(40, |i| if i < 20.0 { i } else { i + 1e4 });
    folder.write_table("in.csv", &[("time", &times), ("y", &tabulate(40, |i| i))]);
    folder.run("thin in.csv --max-error 0.01 -o k.csv");
    assert_eq!(folder.column("k.csv", "index"), [0.0, 19.0, 20.0, 39.0]);
    assert_eq!(
        folder.run("thin in.csv --max-error 0.01 --time none --column y").number("kept"),
        2.0
    );

    // Without the second burst, the first says far less of it across the pause.
    folder.write_table("first.csv", &[("index", &tabulate(20, |i| i))]);
    folder.write_table("in.csv", &[("time", &times), ("y", &[1.0; 40])]);
    let loss = |time| {
        let model = "--column y --sigma 1 --mu 1 --rho 0";
        folder
            .run(&format!("score in.csv --kept first.csv --time {time} {model}"))
            .number("loss_nats")
    };
    assert!(loss("time") > loss("none") + 3.0);
}

#[test]
fn an_offset_or_a_unit_does_not_change_the_selection() {
    let folder = Folder::new();
    // On a grid that doubles still hold exactly beside the offset.
    let values: Vec<f64> = wave(150).iter().map(|y| (y * 1024.0).round() / 1024.0).collect();
    for command in ["select", "thin"] {
        let kept = |scale: f64, offset: f64| {
            let times = tabulate(150, |i| offset + scale * (i + (i / 7.0).floor()));
            let values: Vec<f64> = values.iter().map(|y| offset + scale * y).collect();
            folder.write_table("in.csv", &[("time", &times), ("y", &values)]);
            folder.run(&format!("{command} in.csv --keep 12 -o k.csv"));
            folder.column("k.csv", "index")
        };
        let plain = kept(1.0, 0.0);
        assert_eq!([&kept(1.0, 1.7e12), &kept(1000.0, 0.0)], [&plain; 2], "{command}");
    }
}

#[test]
fn a_name_stays_text_in_tables_and_pictures() {
    let folder = Folder::with("in.csv", "=SUM(A1)<script>&\n1\n3\n2\n");
    folder.run("thin in.csv --keep 2 -o k.json --plot p.svg");
    let picture = folder.text("p.svg");
    assert!(picture.contains("&lt;script&gt;&amp;") && !picture.contains("<script"));
    folder.run("restore k.json -o out.csv");
    assert!(folder.text("out.csv").starts_with("'=SUM"));
}
