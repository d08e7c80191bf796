//! `fit` and `query`.

use crate::{
    folder::{Folder, assert_close},
    scenes::{jitter, tabulate},
};

#[test]
fn given_parameters_give_the_textbook_posterior() {
    let folder = Folder::with("in.csv", "x,v\n0,2\n");
    let model = "--kernel se --length-scale 1 --signal-std 1 --noise 1 --prior-mean 0";
    folder.run(&format!("fit in.csv --value v {model} -o model.json"));
    folder.write("at.csv", "x\n0\n1\n");
    folder.run("query model.json at.csv -o out.csv");
    let near = (-0.5f64).exp();
    assert_close(&folder.column("out.csv", "mean"), &[1.0, near], 1e-12);
    let stds = [0.5, 1.0 - near * near / 2.0].map(f64::sqrt);
    assert_close(&folder.column("out.csv", "std"), &stds, 1e-12);
}

#[test]
fn an_estimated_model_predicts_by_column_name() {
    let folder = Folder::new();
    let [east, north] = [0.0, 500.0].map(|start| tabulate(80, |i| 2.0 * jitter(start + i)));
    let height = tabulate(80, |i| {
        east[i as usize].sin() + 2.0 * north[i as usize] + 0.02 * jitter(i + 900.0)
    });
    folder.write_table("in.csv", &[("east", &east), ("height", &height), ("north", &north)]);
    let fit = folder.run("fit in.csv --value height -o model.json");
    assert_eq!(fit.keys["coords"], serde_json::json!(["east", "north"]));

    folder.write("at.csv", "North,East\n0.3,-0.2\n9,9\n0,NA\n");
    folder.run("query model.json at.csv -o out.csv");
    let [mean, std] = ["mean", "std"].map(|name| folder.column("out.csv", name));
    assert_close(&[mean[0], mean[2]], &[0.6 - 0.2f64.sin(), f64::NAN], 0.02);
    assert!(std[0] < 0.02 && std[1] > 1.0);
}

#[test]
fn kept_rows_are_those_of_the_table_and_a_constant_column_is_noted() {
    let folder = Folder::new();
    let (x, mut v) = (tabulate(40, |i| i), tabulate(40, |i| (i / 5.0).sin() + 0.05 * jitter(i)));
    v[0] = f64::NAN;
    folder.write_table("in.csv", &[("x", &x), ("c", &[7.0; 40]), ("v", &v)]);
    let fit = folder.run("fit in.csv --value v --keep 8 --save-kept kept.csv");
    assert_eq!(folder.column("kept.csv", "index"), folder.column("kept.csv", "x"));
    assert!(fit.keys["kept"] == 8 && fit.keys["loss_exact"] == true);
    assert!(fit.notes.contains("constant"));
}

#[test]
fn placed_sensors_fill_in_the_rest_by_name() {
    let folder = Folder::new();
    let [a, b] = [0.0, 500.0].map(|start| tabulate(60, |i| jitter(start + i)));
    let (twice, days) = (tabulate(60, |i| 2.0 * a[i as usize] + 1.0), tabulate(60, |i| i));
    folder.write_table("in.csv", &[("day", &days), ("a", &a), ("b", &b), ("twice", &twice)]);
    assert_eq!(folder.run("place in.csv --keep 9").keys["kept"], 3);
    assert_eq!(folder.run("place in.csv --max-rmse 0.01 -o model.json").keys["kept"], 2);
    folder.write("now.csv", "twice,b,a\n2,0.25,0.5\n");
    folder.run("query model.json now.csv -o out.csv");
    let row = ["a", "b", "twice", "a_std"].map(|name| folder.column("out.csv", name)[0]);
    assert_close(&row, &[0.5, 0.25, 2.0, 0.0], 0.01);
}

#[test]
fn stating_the_reported_parameters_changes_nothing() {
    let folder = Folder::new();
    let (x, y) = (tabulate(40, |i| i), tabulate(40, |i| 100.0 * (7.0 * i % 10.0)));
    let v =
        tabulate(40, |i| 5.0 + (0.3 * i).sin() + (0.3 * (7.0 * i % 10.0)).cos() + 0.1 * jitter(i));
    folder.write_table("in.csv", &[("x", &x), ("y", &y), ("v", &v)]);
    let answers = || ["mean", "std"].map(|of| folder.ask("3.5,50\n45,0\n900,0\n", of)).concat();
    let (keys, estimated) = (folder.run("fit in.csv --value v -o model.json").keys, answers());
    assert_ne!(keys["length_scales"][0], keys["length_scales"][1]);
    let stated = "kernel misfit length_scales signal_std noise prior_mean prior_mean_std";
    let flag = |key: &str| format!(" --{} {}", key.replace('_', "-"), keys[key]);
    let flags = stated.split(' ').map(flag).collect::<String>().replace(['"', '[', ']'], "");
    folder.run(&format!("fit in.csv --value v -o model.json{flags}"));
    assert_close(&answers(), &estimated, 1e-9);
}

#[test]
fn labels_are_coordinates_and_a_new_one_gets_a_wide_interval() {
    let folder = Folder::new();
    let row = |i: u32| {
        let ((shop, effect), x) =
            ([("north", 5.0), ("east", -2.0), ("south", 1.0)][i as usize % 3], f64::from(i) / 10.0);
        format!("{x},{shop},{}\n", effect + x.sin() + 0.1 * jitter(f64::from(i)))
    };
    folder.write("in.csv", "x,shop,v\n".to_owned() + &(0..60).map(row).collect::<String>());
    let fit = folder.run("fit in.csv --value v -o model.json");
    assert_eq!(fit.keys["labels"], serde_json::json!(["shop"]));
    assert!(fit.keys["held_out"]["rmse"].as_f64().unwrap() < 0.2);

    folder.write("at.csv", "shop,x\nsouth,3\nwest,3\n");
    assert!(folder.run("query model.json at.csv -o out.csv").notes.contains("west"));
    folder.run("query model.json at.csv --interval 0.5 -o half.csv");
    let [lower, upper] = ["lower", "upper"].map(|name| folder.column("out.csv", name));
    assert_close(&[lower[0], upper[0]], &[1.0 + 3f64.sin(); 2], 0.3);
    assert!(lower[1] < -2.0 && upper[1] > 5.0 && folder.column("half.csv", "upper")[1] < upper[1]);
}

#[test]
fn dated_rows_get_their_week_and_a_fill_is_named() {
    let folder = Folder::new();
    let row = |day: u32| {
        let value =
            if day == 9 { -999.0 } else { f64::from(day % 7) + 0.1 * jitter(f64::from(day)) };
        format!("2024-01-{day:02},{value}\n")
    };
    folder.write("in.csv", "day,v\n".to_owned() + &(1..=31).map(row).collect::<String>());
    let fit = folder.run("fit in.csv --value v -o model.json");
    assert!(fit.keys["fills"] == serde_json::json!([8]) && fit.notes.contains("marks of holes"));
    folder.write("at.csv", "day\n2024-02-03\n2024-02-04\n");
    folder.run("query model.json at.csv -o out.csv");
    assert_close(&folder.column("out.csv", "mean"), &[6.0, 0.0], 0.2);
}

#[test]
fn installed_sensors_stay_and_no_column_is_overwritten() {
    let folder = Folder::new();
    let [u, w] = [0.0, 500.0].map(|start| tabulate(60, |i| jitter(start + i)));
    let scaled = tabulate(60, |i| 1e6 * u[i as usize]);
    folder.write_table("in.csv", &[("u", &u), ("u_std", &w), ("scaled", &scaled)]);
    let placed = folder.run("place in.csv --installed u --keep 2 -o model.json");
    assert_eq!(placed.keys["sensors"], serde_json::json!(["u", "u_std"]));
    folder.write("now.csv", "u,u_std\n0.5,0.25\n");
    folder.run("query model.json now.csv -o out.csv");
    let row = ["u_std", "u_std_2"].map(|name| folder.column("out.csv", name)[0]);
    assert_close(&row, &[0.25, 0.0], 0.01);
}

#[test]
fn a_placement_passes_over_fills_and_keeps_the_times() {
    let folder = Folder::new();
    let mut a = tabulate(120, |i| 20.0 + jitter(i));
    let b = tabulate(120, |i| 2.0 * a[i as usize] + 0.1 * jitter(i + 500.0));
    a[30] = -9999.0;
    folder.write_table("in.csv", &[("a", &a), ("b", &b)]);
    let placed = folder.run("place in.csv --installed a --keep 1 -o model.json");
    assert!(placed.notes.contains("marks of holes") && placed.keys["rmse"].as_f64().unwrap() < 0.2);
    folder.write("now.csv", "when,a\n2024-03-01,20.25\n2024-03-02,-9999\n");
    assert!(folder.run("query model.json now.csv -o out.csv").notes.contains("failed sensor"));
    assert_close(&folder.column("out.csv", "b"), &[40.5, 40.0], 0.2);
    assert!(
        std::fs::read_to_string(folder.path("out.csv"))
            .unwrap()
            .trim_end()
            .ends_with(",2024-03-02")
    );
}

#[test]
fn labels_that_differ_only_in_case_are_noted() {
    let folder =
        Folder::with("in.csv", "shop,v\nnorth,1\nnorth,2\nNorth,4\nnorth,3\neast,8\neast,9\n");
    assert!(folder.run("fit in.csv --value v").notes.contains("\"North\" and \"north\""));
}
