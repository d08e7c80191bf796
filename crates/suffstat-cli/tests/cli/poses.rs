//! `surface` with several inputs, and `--poses`.

use crate::{
    folder::{Folder, assert_close},
    scenes::{circle, circle_table},
};

/// The second sensor stands at (5, 1), a quarter turn to the left.
const POSES: &str = "0 0 0 0 0 0 1\n5 1 0 0 0 0.7071 0.7071\n";

/// In each sensor's frame: a round room of radius 1 about (0.3, 0).
fn scans() -> Folder {
    let folder = Folder::new();
    folder.write("a.csv", circle_table("x,y", 30, |x, y| format!("{},{y}", x + 0.3)));
    let line = |x: f64, y: f64| format!("{},{y},{},{},0.5,0", x + 0.3, -x, -y);
    folder.write("b.csv", circle_table("x,y,nx,ny,ox,oy", 30, line));
    folder.write("poses.txt", POSES);
    folder
}

fn kept(folder: &Folder, arguments: &str, column: &str) -> Vec<f64> {
    folder.run(&format!("surface {arguments} --save-kept kept.csv --save model.json"));
    folder.column("kept.csv", column)
}

#[test]
fn points_normals_and_origins_are_moved() {
    let folder = scans();
    let frames = kept(&folder, "a.csv b.csv --poses poses.txt", "frame");
    assert_eq!(frames, [[0.0; 30], [1.0; 30]].concat());
    let second = |name| folder.column("kept.csv", name).split_off(30);
    let of_circle = |value: fn([f64; 2]) -> f64| circle(30).map(value).collect::<Vec<_>>();
    assert_close(&second("x"), &of_circle(|[_, y]| 5.0 - y), 1e-9);
    assert_close(&second("y"), &of_circle(|[x, _]| 1.3 + x), 1e-9);
    assert_close(&second("nx"), &of_circle(|[_, y]| y), 1e-9);
    assert_close(&second("oy"), &[1.5; 30], 1e-9);
    assert_eq!(second("index")[0], 0.0);
    assert_close(&folder.ask("1.1,0\n5,2.1\n", "distance"), &[0.2; 2], 0.02);
}

#[test]
fn rays_begin_at_the_sensor_or_at_the_viewpoint_in_its_frame() {
    let folder = scans();
    for (flags, first, second) in [("", 0.0, 1.0), ("--viewpoint 0.2,0.1", 0.1, 1.2)] {
        let origins = kept(&folder, &format!("a.csv a.csv --poses poses.txt {flags}"), "oy");
        assert_close(&origins, &[[first; 30], [second; 30]].concat(), 1e-9);
    }
    assert_eq!(
        folder.run("surface a.csv a.csv --poses poses.txt --no-viewpoint").number("rays"),
        0.0
    );
}

#[test]
fn poses_may_have_a_time_or_name_another_order() {
    let folder = scans();
    let expected = kept(&folder, "a.csv b.csv --poses poses.txt", "y");
    for poses in [
        "# timestamp tx ty tz qx qy qz qw\n1305031098.6 0 0 0 0 0 0 1\n1305031098.7 5 1 0 0 0 0.7071 0.7071\n",
        "# format: time tx ty tz qw qx qy qz\n0.5 0 0 0 1 0 0 0\n1.5 5 1 0 0.7071 0 0 0.7071\n",
        "file,qw,qx,qy,qz,x,y,z\na.csv,1,0,0,0,0,0,0\nb.csv,0.7071,0,0,0.7071,5,1,0\n",
    ] {
        folder.write("poses.txt", poses);
        assert_eq!(kept(&folder, "a.csv b.csv --poses poses.txt", "y"), expected);
    }
}

#[test]
fn poses_may_be_matrices_as_data_sets_write_them() {
    let folder = scans();
    let expected = kept(&folder, "a.csv b.csv --poses poses.txt", "y");
    let [first, second] = ["1 0 0 0\n0 1 0 0\n0 0 1 0\n", "0 -1 0 5\n1 0 0 1\n0 0 1 0\n"];
    let [whole_first, whole_second] = [first, second]
        .map(|rows| format!("{rows}0 0 0 1\n").replace(' ', ".0e+000\t ").replace('\n', "\t\r\n"));
    folder.write("a.pose.txt", &whole_first);
    folder.write("b.pose.txt", &whole_second);
    folder.write("redwood.log", format!("0 0 1\n{whole_first}1 1 2\n{whole_second}"));
    folder.write("joined.txt", whole_first + &whole_second);
    folder.write("short.txt", [first, second].concat());
    folder.write(
        "kitti.txt",
        [first, second].map(|rows| rows.trim().replace('\n', " ") + "\n").concat(),
    );
    let planar =
        [1.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0, 0.0, -1.0, 5.0, 1.0, 0.0, 1.0, 0.0, 0.0, 1.0];
    folder.write_array("planar.npy", &[2, 3, 3], &planar);
    for poses in [
        "a.pose.txt --poses b.pose.txt",
        "joined.txt",
        "short.txt",
        "redwood.log",
        "kitti.txt",
        "planar.npy",
    ] {
        assert_close(&kept(&folder, &format!("a.csv b.csv --poses {poses}"), "y"), &expected, 1e-9);
    }
    folder.write("columns.txt", "0 1 0 0\n-1 0 0 0\n0 0 1 0\n5 1 0 1\n");
    folder
        .attempt("surface a.csv --poses columns.txt")
        .assert_refused(1, &["columns.txt", "transpose"]);
}

#[test]
fn refined_poses_are_written_and_read_back() {
    let folder = Folder::new();
    let outline = circle_table("x,y", 200, |x, y| format!("{},{}", 2.0 * x, y * (1.0 + 0.3 * x)));
    folder.write("a.csv", outline);
    folder.write("poses.txt", "0 0 0 0 0 0 1\n0.04 0.02 0 0 0 0 1\n");
    let report = folder.run("surface a.csv a.csv --poses poses.txt --save-poses refined.csv");
    assert!((report.number("pose_shift") - 0.022).abs() < 0.005);
    assert_close(&folder.column("refined.csv", "tx"), &[0.02; 2], 0.003);
    folder.run("surface a.csv a.csv --poses refined.csv --pose-noise 0 --save-poses again.csv");
    assert_close(&folder.column("again.csv", "ty"), &folder.column("refined.csv", "ty"), 1e-12);
}

#[test]
fn inputs_without_poses_are_joined_and_read_back() {
    let folder = scans();
    folder.write(
        "c.csv",
        circle_table("x,y,nx,ny", 20, |x, y| format!("{},{y},{},{}", x + 4.0, -x, -y)),
    );
    for inputs in ["b.csv c.csv --save-kept kept.csv", "kept.csv"] {
        let report = folder.run(&format!("surface {inputs}"));
        assert_eq!(["kept", "rays"].map(|key| report.number(key)), [50.0, 30.0]);
    }
}

#[test]
fn poses_and_inputs_that_do_not_fit_are_refused() {
    let folder = scans();
    for (second_row, cause) in [
        ("", "1 pose(s) for 2 input(s)"),
        ("5 1 0 0 0 1 1", "line 2: pose 1 is not valid: its quaternion has length 1.4142"),
        ("5 NaN 0 0 0 0 1", "not finite"),
        ("5 1 0 0.6 0 0 0.8", "tilts 2-D points"),
    ] {
        folder.write("poses.txt", format!("0 0 0 0 0 0 1\n{second_row}\n"));
        folder
            .attempt("surface a.csv b.csv --poses poses.txt")
            .assert_refused(1, &["poses.txt", cause]);
    }
    folder.write("solid.csv", "x,y,z\n0,0,1\n");
    folder.attempt("surface a.csv solid.csv").assert_refused(1, &["solid.csv", "3-D"]);
    folder.attempt("surface a.csv --poses solid.csv").assert_refused(1, &["tx ty tz qx qy qz qw"]);
    folder.attempt("surface a.csv b.csv -o b.csv").assert_refused(1, &["also an input"]);
}
