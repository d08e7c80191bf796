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
    folder.write("back.csv", "time,v\n1,0\n2,5\n2,6\n");
    folder
        .attempt("thin back.csv --stream --max-error 1 -o out.csv")
        .assert_refused(1, &["line 4"]);
    assert_eq!(folder.column("out.csv", "value"), [0.0, 5.0]);
}
