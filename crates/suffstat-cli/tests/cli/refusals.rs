//! Bad data: exit status 1, a message that locates the fault, and earlier files left whole.

use suffstat_io::BitDepth;

use crate::{folder::Folder, scenes::disc};

#[track_caller]
fn assert_refused(line: &str, name: &str, content: &[u8], words: &[&str]) {
    let folder = Folder::with(name, content);
    let output = line.rsplit(' ').next().unwrap();
    folder.write(output, "earlier");
    let ended = folder.attempt(&format!("{line} {name} --json"));
    ended.assert_refused(1, words);
    assert_eq!(ended.stderr.matches(name).count(), 1, "{ended:?}");
    assert_eq!((&*folder.text(output), folder.file_count()), ("earlier", 2));
}

#[test]
fn a_bad_table_is_refused_by_every_command() {
    for (content, words) in [
        ("", &["no data"][..]),
        ("x,y\n0,1\n1,inf\n2,3\n", &["line 3", "infinite"]),
        ("x,y\n0,1\n1,two\n2,3\n", &["line 3", "\"two\"", "\"y\"", "not a number"]),
        ("x,y\n0,1\n1,2\n2", &["line 4", "1 field(s)"]),
        ("x,y\n0,\"1,234\"\n1,987\n", &["line 2", "ambiguous"]),
    ] {
        for line in
            ["select -o k.csv", "thin -o k.json", "fit --value y -o m.json", "surface -o c.csv"]
        {
            assert_refused(line, "in.csv", content.as_bytes(), words);
        }
    }
}

#[test]
fn bad_times_come_with_their_remedy() {
    for (content, words) in [
        ("t,y\n0,1\n1,2\n1,3\n", &["line 4", "--repeated-times mean"]),
        ("date,y\n01/02/2024,1\n01/03/2024,2\n", &["line 2", "ambiguous"]),
    ] {
        assert_refused("select -o k.csv", "in.csv", content.as_bytes(), words);
    }
}

#[test]
fn a_cut_picture_or_cloud_is_refused() {
    let folder = Folder::new();
    folder.write_image("in.png", &disc(1, BitDepth::Eight, 1.0));
    assert_refused("select -o k.csv", "in.png", &folder.bytes("in.png")[..200], &["PNG"]);
    let cloud = "ply\nformat ascii 1.0\nelement vertex 3\nproperty float x\nproperty float y\n\
                 property float z\nend_header\n0.5 0.25 0.125\n1.5 1.25 1.125\n";
    assert_refused("surface -o m.ply", "in.ply", cloud.as_bytes(), &["PLY"]);
}

#[test]
fn an_input_is_never_overwritten() {
    let (folder, table) = (Folder::new(), "x,y\n0,1\n1,3\n2,2\n");
    folder.write("in.csv", table);
    folder.run("fit in.csv --value y -o model.json");
    for command in ["select", "thin", "surface", "query model.json", "score --kept k.csv"] {
        let ended = folder.attempt(&format!("{command} in.csv -o ./in.csv"));
        ended.assert_refused(1, &["in.csv", "also an input"]);
    }
    assert_eq!(folder.text("in.csv"), table);
}

#[test]
fn an_absent_file_or_folder_is_named() {
    let folder = Folder::new();
    folder.attempt("select absent.csv").assert_refused(1, &["absent.csv"]);
    folder.write("in.csv", "1\n2\n");
    folder.attempt("select in.csv -o absent/k.csv").assert_refused(1, &["absent does not exist"]);
}

#[test]
fn a_position_that_cannot_be_kept_is_located() {
    let folder = Folder::with("in.csv", "y\n1\nNA\n3\n");
    for (position, cause) in [("3", "outside"), ("1", "a hole"), ("0.5", "whole numbers")] {
        folder.write("k.csv", format!("index\n0\n{position}\n"));
        folder.attempt("score in.csv --kept k.csv").assert_refused(1, &["k.csv, line 3", cause]);
    }
}
