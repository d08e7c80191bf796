//! Compact files, other times, angles, streams and features.

use crate::folder::{Folder, assert_close};

fn with_log() -> Folder {
    let row = |hour: u32| {
        format!("{:02}.03.2024 {:02}:00,{}\n", 1 + hour / 24, hour % 24, (350 + 2 * hour) % 360)
    };
    let rows: String = (0..200).filter(|hour| hour % 7 != 3).map(row).collect();
    Folder::with("in.csv", format!("time,degrees\n{rows}"))
}

#[test]
fn a_compact_file_restores_as_the_json_does_and_at_other_times() {
    let folder = with_log();
    let thin = folder.run("thin in.csv --max-error 0.1 --period 360 -o kept.suff -o kept.json");
    assert!(thin.keys["kept"] == 2 && thin.keys["bytes"] == folder.bytes("kept.suff").len());
    folder.run("restore kept.suff -o packed.csv");
    folder.run("restore kept.json -o plain.csv");
    assert_eq!(folder.text("packed.csv"), folder.text("plain.csv"));
    folder.write("at.csv", "time\n01.03.2024 04:30\n01.03.2024 05:30\n01.04.2024 00:00\n");
    folder.run("restore kept.suff --at at.csv -o out.csv");
    assert_close(&folder.column("out.csv", "degrees"), &[359.0, 1.0, f64::NAN], 1e-9);
    folder.write("cut.suff", &folder.bytes("kept.suff")[..40]);
    folder.attempt("restore cut.suff -o out.csv").assert_refused(1, &["checksum"]);
}

#[test]
fn a_stream_keeps_the_times_and_features_find_the_jumps() {
    let folder = with_log();
    folder.run("thin in.csv --stream --max-error 0.1 -o kept.csv");
    assert!(
        folder
            .text("kept.csv")
            .starts_with("index,value,time\n0,350,01.03.2024 00:00\n3,358,01.03.2024 04:00\n")
    );
    let found = folder.run("features in.csv");
    assert!(
        found.keys["found"] == 2 && found.keys["features"][0]["kind"] == "step",
        "{}",
        found.keys
    );
}

#[test]
fn nanosecond_times_are_exact_between_samples() {
    let start = 1_700_000_000_000_000_001i64;
    let folder = Folder::with("in.csv", format!("time,v\n{start},0.5\n{},4.5\n", start + 4));
    folder.run("thin in.csv --max-error 0 -o kept.suff");
    folder.write("at.csv", format!("time\n{}\n{}\n{}\n", start - 1, start + 1, start + 4));
    folder.run("restore kept.suff --at at.csv -o out.csv");
    assert_close(&folder.column("out.csv", "v"), &[f64::NAN, 1.5, 4.5], 0.0);
}

#[test]
fn a_period_belongs_to_one_column() {
    let row =
        |time: i32| format!("{time},{},{}\n", (350 + 3 * time) % 360, 1000 + 400 * (time / 20));
    let table = "time,dir,hPa\n".to_owned() + &(0..40).map(row).collect::<String>();
    let folder = Folder::with("in.csv", &table);
    let thin = folder.run("thin in.csv --max-error 0.4 --period dir=360 -o kept.suff -o kept.csv");
    folder.run("restore kept.suff -o back.csv");
    assert!(thin.keys["kept"] == 4 && folder.text("back.csv") == table);
    folder.attempt("thin in.csv --max-error 0 --period 360").assert_refused(2, &["dir=360"]);
    folder.attempt("restore kept.csv --at in.csv -o out.csv").assert_refused(1, &["period"]);
}

#[test]
fn a_sparse_column_hides_nothing_from_the_others() {
    let temperature = |row: usize| if row == 103 { 95.0 } else { (row as f64 / 50.0).sin() };
    let battery = |row: usize| if row.is_multiple_of(10) { 3.7 } else { f64::NAN };
    let [temperature, battery] =
        [temperature, battery].map(|value| (0..300).map(value).collect::<Vec<_>>());
    let folder = Folder::new();
    folder.write_table("in.csv", &[("temperature", &temperature), ("battery", &battery)]);
    let found = folder.run("features in.csv").keys;
    assert!(found["features"].as_array().unwrap().iter().any(|own| own["index"] == 103), "{found}");
    for line in [
        "thin in.csv --keep 12 -o kept.csv",
        "select in.csv --keep 12 -o kept.csv",
        "score in.csv --kept kept.csv",
    ] {
        let columns = &folder.run(line).keys["columns"];
        assert!(columns[0]["valid"] == 300 && columns[1]["valid"] == 30, "{line}: {columns}");
        assert!(folder.column("kept.csv", "index").contains(&103.0), "{line}");
    }
}

fn rows(count: usize, row: impl Fn(usize) -> String) -> String {
    (0..count).map(|place| row(place) + "\n").collect()
}

#[test]
fn a_code_among_angles_is_refused_until_it_is_a_hole() {
    let row = |row: usize| match row % 9 {
        4 => format!("{row},990,99"),
        _ => format!("{row},{},{}", 99 * row % 360, row as f64 / 8.0),
    };
    let folder = Folder::with("in.csv", "time,dir,speed\n".to_owned() + &rows(60, row));
    let thin = "thin in.csv --max-error 1 --period dir=360 -o kept.csv";
    for flags in ["", "--stream"] {
        folder.attempt(&format!("{thin} {flags}")).assert_refused(1, &["990", "missing"]);
        let report = folder.run(&format!("{thin} {flags} --missing 990 --missing SPEED=99"));
        assert!(
            (0..2).all(|column| report.keys["columns"][column]["valid"] == 53),
            "{}",
            report.keys
        );
    }
    let notes = folder.run("thin in.csv").notes;
    assert!(
        notes.contains(r#"990 was read as a value in ["dir"]"#)
            && notes.contains(r#"99 was read as a value in ["speed"]"#),
        "{notes}"
    );
    folder.attempt("thin in.csv --missing sped=99").assert_refused(1, &["sped"]);
}

#[test]
fn clocks_and_counters_beside_the_measurements_are_exact() {
    let row = |row: usize| {
        let (quarter, level) = (row % 96, (row as f64 / 9.0).sin());
        format!(
            "{},{},{},{level}",
            8316 + row,
            290 + row / 96 * 40,
            quarter / 4 * 100 + quarter % 4 * 15
        )
    };
    let folder = Folder::with("in.csv", "packet,DOY,MST,level\n".to_owned() + &rows(300, row));
    for flags in ["", "--refit-values"] {
        let report = folder.run(&format!("thin in.csv --max-error 5% {flags} -o kept.suff"));
        folder.run("restore kept.suff -o back.csv");
        assert!(
            report.notes.contains("kept exactly") && report.keys["columns"][3]["max_error"] != 0.0
        );
        for name in ["packet", "DOY", "MST"] {
            assert_eq!(folder.column("back.csv", name), folder.column("in.csv", name));
        }
    }
    let named = folder.run("thin in.csv --max-error 5%,MST=300 --refit-values");
    assert!(named.keys["columns"][2]["max_error"] != 0.0);
    folder
        .attempt("restore kept.suff --at in.csv -o out.csv")
        .assert_refused(1, &["no times", "packet"]);
}

#[test]
fn other_times_are_found_as_a_signals_are() {
    let row = |row: usize| format!("{}.5,{}.25,", row % 5, row % 3);
    let folder = Folder::with(
        "in.csv",
        "CH1,CH2,Start,Increment,\nVolt,Volt,-6e-2,1e-1\n".to_owned() + &rows(30, row),
    );
    folder.run("thin in.csv --max-error 0 -o kept.suff");
    folder.run("restore kept.suff --at in.csv -o out.csv");
    assert_eq!(folder.column("out.csv", "CH2"), folder.column("in.csv", "CH2"));
}
