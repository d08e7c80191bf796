//! Holes and georeferencing, from the input to the restored file.

use crate::folder::Folder;

#[test]
fn a_geotiff_keeps_its_holes_and_its_place() {
    let folder = Folder::with("in.tif", include_bytes!("rasters/nodata_9999.tif"));
    assert_eq!(folder.run("thin in.tif -o k.json").number("missing"), 60.0);
    folder.run("restore k.json -o back.tif --std std.tif");
    let [before, after, std] = ["in.tif", "back.tif", "std.tif"].map(|name| folder.image(name));
    assert!(before.georeference.is_some());
    assert_eq!([&after.georeference, &std.georeference], [&before.georeference; 2]);
    assert_eq!(after.nodata, Some(-9999.0));
    assert!(before.values.iter().zip(&after.values).all(|(a, b)| a.is_nan() == b.is_nan()));
}

#[test]
fn any_number_or_word_marks_a_hole() {
    let folder = Folder::new();
    for (marker, cell) in [
        ("-3.4e+38", "-3.4028235e+38"),
        ("-inf", "-Inf"),
        ("inf", "Infinity"),
        ("nan", "NaN"),
        ("unavailable", "\"Unavailable\""),
        ("--", "--"),
    ] {
        for table in [
            format!("v\n{cell}\n1\n2\n{cell}\n4\n"),
            format!("t;v\n0;{cell}\n1;15\n2;{cell}\n3;2\n"),
        ] {
            folder.write("in.csv", table);
            let report = folder.run(&format!("thin in.csv --missing={marker}"));
            assert_eq!(report.number("missing"), 2.0, "{marker}");
            assert!(!report.notes.contains("matched nothing"), "{marker}");
        }
    }
}

#[test]
fn a_marker_that_matches_nothing_is_noted() {
    let folder = Folder::with("in.csv", "v\n1\n2\n4\n");
    folder.write("in.pgm", "P2\n3 1\n255\n1 2 4\n");
    for name in ["in.csv", "in.pgm"] {
        for marker in ["-1e+9", "-inf", "nan", "gone"] {
            let notes = folder.run(&format!("thin {name} --missing {marker}")).notes;
            assert!(notes.contains("--missing matched nothing"), "{name} {marker}: {notes}");
        }
    }
}
