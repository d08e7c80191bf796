//! Kept samples as format versions 1 and 4 store them. These files must go on giving these results.

use crate::folder::{Folder, assert_close};

pub(crate) const SIGNAL: &str = include_str!("stored/signal.json");
pub(crate) const IMAGE: &str = include_str!("stored/image.json");
pub(crate) const LEVELS: &str = include_str!("stored/levels.json");
pub(crate) const PYRAMID: &str = include_str!("stored/pyramid.json");
pub(crate) const TRIANGLES: &str = include_str!("stored/triangles.json");
const HOLE: f64 = f64::NAN;

#[test]
fn a_stored_signal_gives_its_recorded_values() {
    let folder = Folder::with("k.json", SIGNAL);
    folder.run("restore k.json -o out.csv --std std.csv");
    assert_close(&folder.column("out.csv", "level"), &[1.5, 2.5, 4.5, HOLE, 3.5, 2.5], 1e-12);
    assert_close(
        &folder.column("std.csv", "level"),
        &[0.0, 0.223607, 0.0, HOLE, 0.273861, 0.0],
        1e-6,
    );
    assert!(folder.text("out.csv").starts_with("date,level\n2024-03-01,"));
}

#[test]
fn a_stored_image_gives_its_recorded_values() {
    let folder = Folder::with("k.json", IMAGE);
    folder.run("restore k.json -o out.npy --std std.npy");
    let values = [
        [1151.738672, 1253.477345, 1250.0, 1592.729189],
        [1050.0, 1358.693361, HOLE, 1935.458377],
        [1283.825079, 1517.650158, 1910.432034, 2600.0],
    ];
    let stds = [
        [149.601744, 129.2377, 0.0, 149.558995],
        [0.0, 115.604776, HOLE, 129.039634],
        [152.857554, 143.671093, 129.682241, 0.0],
    ];
    assert_close(&folder.image("out.npy").values, values.as_flattened(), 1e-6);
    assert_close(&folder.image("std.npy").values, stds.as_flattened(), 1e-6);
    folder.run("restore k.json -o out.png");
    let picture = folder.image("out.png");
    assert_eq!((picture.depth, picture.values[6]), (suffstat_io::BitDepth::Sixteen, 0.0));
}

#[test]
fn stored_rasters_give_their_recorded_values() {
    // The number of holes, and the sum of each value times its place.
    for (content, holes, sum) in
        [(LEVELS, 12, 3060.0), (TRIANGLES, 15, 1_606_284.0), (PYRAMID, 16, 5_203_471.474520826)]
    {
        let folder = Folder::with("k.json", content);
        folder.run("restore k.json -o out.tif");
        let image = folder.image("out.tif");
        let terms: Vec<f64> = (0..)
            .zip(&image.values)
            .map(|(place, value)| f64::from(place) * value)
            .filter(|own| !own.is_nan())
            .collect();
        assert_eq!((image.values.len() - terms.len(), terms.iter().sum::<f64>()), (holes, sum));
        assert_eq!(image.profile.scaling(0).scale, 0.5);
    }
}

#[test]
fn the_library_and_the_command_read_each_others_files() {
    let kept: suffstat::mrf::KeptSamples = serde_json::from_str(SIGNAL).unwrap();
    let folder = Folder::with("k.json", serde_json::to_string(&kept).unwrap());
    folder.run("restore k.json -o out.csv");
    assert_close(&folder.column("out.csv", "value"), kept.restore().unwrap().values(), 0.0);
}

#[test]
fn a_newer_version_or_another_kind_of_file_is_named() {
    let folder =
        Folder::with("k.json", SIGNAL.replace("\"version\":1", "\"version\":99,\"grid\":\"new\""));
    let words = ["k.json", "version 99", "upgrade"];
    folder.attempt("restore k.json -o out.csv").assert_refused(1, &words);

    folder.write("in.csv", "x,y\n0,1\n1,0\n0,-1\n-1,0\n");
    for line in ["fit in.csv --value y -o k.json", "surface in.csv --save k.json"] {
        folder.run(line);
        folder.attempt("restore k.json -o out.csv").assert_refused(1, &["k.json", "suffstat-kept"]);
        let mut model: serde_json::Value = serde_json::from_str(&folder.text("k.json")).unwrap();
        let newer = model["version"].as_u64().unwrap() + 90;
        model["version"] = newer.into();
        folder.write("k.json", model.to_string());
        let words = ["k.json", &format!("version {newer}"), "upgrade"];
        folder.attempt("query k.json in.csv -o out.csv").assert_refused(1, &words);
    }
    folder.write("k.json", SIGNAL);
    folder.attempt("query k.json in.csv -o out.csv").assert_refused(1, &["suffstat restore"]);
}
