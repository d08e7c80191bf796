//! `surface --free-space`.

use crate::{
    folder::{Folder, assert_close},
    scenes::{ball, contact_table},
};

/// The unit ball, untouched above this height.
const RIM: f64 = 0.75;

fn open_ball() -> Folder {
    let folder = Folder::new();
    let touched: Vec<_> = ball(64).into_iter().filter(|[point, _]| point[2] < RIM).collect();
    folder.write("in.csv", contact_table(&touched));
    folder
}

/// One column of the answers at the points of the file `places`.
fn answers(folder: &Folder, flags: &str, places: &str, column: &str) -> Vec<f64> {
    folder.run(&format!("surface in.csv --noise 0.005 --resolution 8 --save model.json {flags}"));
    folder.run(&format!("query model.json {places} -o out.csv"));
    folder.column("out.csv", column)
}

#[test]
fn a_path_into_an_untouched_part_dents_it() {
    let folder = open_ball();
    folder.write("path.csv", "x,y,z\n0,0,0.8\n0,0,1\n0,0,1.3\n");
    assert!(answers(&folder, "", "path.csv", "p_inside")[0] > 0.5);
    let dented = answers(&folder, "--free-space path.csv", "path.csv", "p_inside");
    assert!(dented.iter().all(|&p_inside| p_inside < 0.5), "{dented:?}");

    folder.run("query model.json in.csv -o out.csv");
    let distances = folder.column("out.csv", "distance");
    assert_close(&distances, &vec![0.0; distances.len()], 0.03);
    folder.write("core.csv", "x,y,z\n0,0,-0.5\n");
    folder.run("query model.json core.csv -o out.csv");
    assert!(folder.column("out.csv", "p_inside")[0] > 0.9);
}

#[test]
fn a_path_that_keeps_clear_leaves_the_shape() {
    let folder = open_ball();
    folder.write("path.csv", "x,y,z\n1.5,0,0\n1.2,0,0\n0,0,1.5\n");
    folder.write("at.csv", "x,y,z\n0.9,0,0\n1.1,0,0\n0,0,-1\n");
    let distances = answers(&folder, "--free-space path.csv", "at.csv", "distance");
    assert_close(&distances, &[-0.1, 0.1, 0.0], 0.02);
}

#[test]
fn free_points_are_not_counted_as_contacts() {
    let folder = open_ball();
    folder.write("path.csv", "x,y,z\n0,0,0.8\n");
    let report = folder.run("surface in.csv --free-space path.csv --resolution 8");
    assert_eq!(report.number("kept"), folder.column("in.csv", "x").len() as f64);
}

#[test]
fn a_path_with_too_few_coordinates_is_refused() {
    let folder = open_ball();
    folder.write("path.csv", "x,y\n0,2\n");
    folder.attempt("surface in.csv --free-space path.csv").assert_refused(1, &["path.csv"]);
}
