//! `surface` with origins, misses and viewpoints, and `seen` in `query`.

use crate::{
    folder::{Folder, assert_close},
    scenes::{ball, circle_table},
};

/// A round room of radius 1, scanned from (0.2, 0), with one more row at its end.
fn room(header: &str, last_row: &str) -> Folder {
    let folder = Folder::new();
    folder.write("in.csv", circle_table(header, 40, |x, y| format!("{x},{y},0.2,0,1")) + last_row);
    folder
}

#[track_caller]
fn assert_is_a_room(folder: &Folder) {
    assert_close(&folder.ask("0.8,0\n0,-1.1\n", "distance"), &[0.2, -0.1], 0.02);
}

#[test]
fn rays_tell_which_side_is_free() {
    for (header, flags) in [
        ("x,y,ox,oy,hit", ""),
        ("x,y,a,b,c", "--origins a,b --hit-column c"),
        ("", "--origins 2,3 --hit-column 4"),
        ("x,y,a,b,c", "--viewpoint 0.2,0"),
    ] {
        let folder = room(header, "");
        let report = folder.run(&format!("surface in.csv --save model.json {flags}"));
        assert_eq!(["rays", "misses"].map(|key| report.number(key)), [40.0, 0.0]);
        assert_is_a_room(&folder);
    }
}

#[test]
fn a_miss_is_free_along_its_way_and_is_no_contact() {
    let folder = Folder::new();
    let pillar =
        circle_table("x,y,ox,oy,hit", 40, |x, y| format!("{x},{y},{},{},True", 1.2 * x, 1.2 * y));
    folder.write("in.csv", pillar + "2,2,-2,2,False\n");
    let report = folder.run("surface in.csv --save model.json");
    let counts = ["points", "kept", "rays", "misses"].map(|key| report.number(key));
    assert_eq!(counts, [41.0, 40.0, 41.0, 1.0]);
    assert_eq!(folder.ask("0,2\n0,-2\n1,0\n", "seen"), [1.0, 0.0, 1.0]);
    assert!(
        folder.text("answers.csv").lines().next().unwrap().ends_with(",distance_std,gx,gy,seen")
    );
    assert_close(&folder.ask("2,2\n", "distance"), &[8f64.sqrt() - 1.0], 0.05);
    assert!(folder.attempt("surface in.csv").stdout.contains("41 through free space; 1 missed"));
}

#[test]
fn a_miss_without_an_origin_is_a_free_point() {
    let folder = Folder::new();
    let pillar = circle_table("x,y,nx,ny,hit", 40, |x, y| format!("{x},{y},{x},{y},1"));
    folder.write("in.csv", pillar + "0,2,,,0\n");
    let report = folder.run("surface in.csv --save model.json");
    assert!(report.notes.contains("1 miss(es) have no origin"), "{}", report.notes);
    assert_eq!(["kept", "rays", "misses"].map(|key| report.number(key)), [40.0, 0.0, 1.0]);
    assert_eq!(folder.ask("0,2\n0,-2\n", "seen"), [1.0, 0.0]);
}

#[test]
fn kept_contacts_read_back_with_their_rays_and_rows() {
    let folder = Folder::new();
    let rows = circle_table("x,y,ox,oy,hit\n0,0.5,0.2,0,0", 40, |x, y| format!("{x},{y},0.2,0,1"));
    folder.write("in.csv", rows);
    folder.run("surface in.csv --keep 20 --save-kept kept.csv");
    let x = folder.column("in.csv", "x");
    let by_row: Vec<_> =
        folder.column("kept.csv", "index").iter().map(|&row| x[row as usize]).collect();
    assert_eq!(folder.column("kept.csv", "x"), by_row);
    assert_eq!(folder.column("kept.csv", "ox"), [0.2; 20]);
    assert_eq!(folder.run("surface kept.csv --save model.json").number("rays"), 20.0);
    assert_is_a_room(&folder);
}

#[test]
fn a_ray_of_no_length_is_noted_and_its_point_used() {
    let folder = room("x,y,ox,oy,hit", "0.6,0.8,0.6,0.8,1\n");
    let report = folder.run("surface in.csv --save model.json");
    assert!(report.notes.contains("no length, first data row 40"), "{}", report.notes);
    assert_eq!(["kept", "rays"].map(|key| report.number(key)), [41.0, 40.0]);
    assert_is_a_room(&folder);
}

#[test]
fn bad_rays_are_refused_by_their_row() {
    for (row, words) in [
        ("0,1,NaN,0,1", ["line 42", "--origins none"]),
        ("0,1,,,1", ["line 42", "origin in data row 40"]),
        ("0,1,inf,0,1", ["line 42", "infinite"]),
        ("0,1,0,0,2", ["line 42", "--hit-column none"]),
        ("0,1,0,0,", ["line 42", "1 for a hit"]),
    ] {
        room("x,y,ox,oy,hit", row).attempt("surface in.csv").assert_refused(1, &words);
    }
    let folder = room("x,y,ox,oy,hit", "");
    folder.attempt("surface in.csv --origins ox").assert_refused(1, &["--origins"]);
    folder
        .attempt("surface in.csv --viewpoint 0,0,0")
        .assert_refused(2, &["--viewpoint", "2 numbers"]);
    folder.write("in.csv", circle_table("x,y,ox,oy,hit", 9, |x, y| format!("{x},{y},0,0,0")));
    folder.attempt("surface in.csv").assert_refused(1, &["in.csv", "every ray is a miss"]);
}

#[test]
fn columns_of_rays_can_be_declined_and_a_query_passes_over_them() {
    let folder = room("x,y,ox,oy,hit", "0.6,0.8,,,7\n");
    let report = folder.run("surface in.csv --origins none --hit-column none --save model.json");
    assert_eq!(["kept", "rays"].map(|key| report.number(key)), [41.0, 0.0]);
    assert_eq!(folder.run("query model.json in.csv -o out.csv").number("points"), 41.0);
}

#[test]
fn a_given_viewpoint_replaces_the_origins_with_a_note() {
    let folder = room("x,y,ox,oy,hit", "");
    let report = folder.run("surface in.csv --viewpoint 0,-0.1 --save-kept kept.csv");
    assert!(report.notes.contains("--viewpoint replaces"), "{}", report.notes);
    assert_eq!(folder.column("kept.csv", "oy"), [-0.1; 40]);
}

#[test]
fn only_a_stated_viewpoint_of_a_file_starts_rays() {
    let points: String = ball(60).iter().map(|[[x, y, z], _]| format!("{x} {y} {z}\n")).collect();
    for (x, flags, rays) in [(0.1, "", 60.0), (0.1, "--no-viewpoint", 0.0), (0.0, "", 0.0)] {
        let folder = Folder::new();
        let header = format!(
            "VERSION 0.7\nFIELDS x y z\nSIZE 8 8 8\nTYPE F F F\nCOUNT 1 1 1\nWIDTH 60\nHEIGHT 1\n\
             VIEWPOINT {x} 0 0 1 0 0 0\nPOINTS 60\nDATA ascii\n"
        );
        folder.write("in.pcd", header + &points);
        let report = folder.run(&format!(
            "surface in.pcd --resolution 6 --save model.json --pcd-frame world {flags}"
        ));
        assert_eq!(report.number("rays"), rays);
        assert_eq!(folder.ask("0.8,0,0\n", "mean")[0] > 0.0, flags.is_empty());
    }
}

#[test]
fn inward_normals_are_believed_unless_they_are_to_be_turned() {
    let folder = Folder::new();
    folder.write("in.csv", circle_table("x,y,nx,ny", 40, |x, y| format!("{x},{y},{},{}", -x, -y)));
    folder.run("surface in.csv --save model.json");
    assert_is_a_room(&folder);
    folder.run("surface in.csv --orient outward --save model.json");
    assert_close(&folder.ask("0.8,0\n", "distance"), &[-0.2], 0.02);
}
