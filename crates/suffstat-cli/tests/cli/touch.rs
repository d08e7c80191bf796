//! `surface` with groups and a floor.

use crate::{
    folder::{Folder, assert_close},
    scenes::{ball, contact_table},
};

#[test]
fn groups_are_named_by_text_or_numbers() {
    let table = |header: &str| {
        let rows = ball(60).into_iter().enumerate().map(|(row, [[x, y, z], _])| {
            format!("{x},{y},{z},{x},{y},{z},left {},{}\n", row % 5, row % 6)
        });
        format!("x,y,z,nx,ny,nz,{header}\n{}", rows.collect::<String>())
    };
    for (header, flags, groups) in [
        ("group,b", "", 5.0),
        ("a,b", "--group-column b", 6.0),
        ("group,b", "--group-column none", 0.0),
    ] {
        let report = Folder::with("in.csv", table(header))
            .run(&format!("surface in.csv --resolution 8 {flags}"));
        assert_eq!(report.number("groups"), groups, "{header} {flags}");
    }
}

#[test]
fn nothing_lies_below_the_floor() {
    let mut above = ball(80);
    above.retain(|[point, _]| point[0] > -0.4);
    let folder = Folder::with("in.csv", contact_table(&above));
    folder.run("surface in.csv --floor -0.5 --up 1,0,0 --resolution 12 --save model.json");
    assert_close(&folder.ask("-0.7,0,0\n-0.4,0,0\n", "distance"), &[0.2, -0.1], 0.005);
    folder.attempt("surface in.csv --floor 2").assert_refused(1, &["above the floor"]);
}
