//! `surface --value --level`.

use std::f64::consts::TAU;

use crate::{
    folder::{Folder, assert_close},
    scenes::{jitter, tabulate},
};

/// `field` of the distance from the origin, measured on a grid from −2 to 2.
fn measured(field: fn(f64) -> f64) -> Folder {
    let x = tabulate(121, |i| 0.4 * (i % 11.0) - 2.0);
    let y = tabulate(121, |i| 0.4 * (i / 11.0).floor() - 2.0);
    let values = tabulate(121, |i| field(x[i as usize].hypot(y[i as usize])) + 0.005 * jitter(i));
    let folder = Folder::new();
    folder.write_table("in.csv", &[("x", &x), ("y", &y), ("v", &values)]);
    folder.write("at.csv", "x,y\n0.8,0\n0,-1.2\n");
    folder
}

#[test]
fn each_level_of_a_bowl_is_a_whole_circle() {
    let folder = measured(|radius| radius * radius - 2.0);
    for (level, radius) in [(-1.0, 1.0), (0.25, 1.5)] {
        folder.run(&format!("surface in.csv --value v --level {level} --resolution 40 -o out.csv"));
        let [x, y] = ["x", "y"].map(|name| folder.column("out.csv", name));
        let radii: Vec<f64> = x.iter().zip(&y).map(|(x, y)| x.hypot(*y)).collect();
        assert_close(&radii, &vec![radius; x.len()], 0.02);
        let length = (1..x.len()).map(|i| (x[i] - x[i - 1]).hypot(y[i] - y[i - 1])).sum();
        assert_close(&[length], &[TAU * radius], 0.1);
    }
}

#[test]
fn inside_is_where_the_field_is_lower() {
    let (bowl, dome) = (measured(|r| 5.0 + r * r), measured(|r| 7.0 - r * r));
    for (folder, outward) in [(bowl, 1.0), (dome, -1.0)] {
        folder.run("surface in.csv --value v --level 6 --save model.json");
        folder.run("query model.json at.csv -o out.csv");
        let column = |name| folder.column("out.csv", name);
        assert_close(&column("p_inside"), &[0.5 + 0.5 * outward, 0.5 - 0.5 * outward], 0.01);
        assert_close(&column("mean"), &[-0.36 * outward, 0.44 * outward], 0.02);
        assert_close(&column("distance"), &[-0.2 * outward, 0.2 * outward], 0.02);
        assert_close(&column("nx"), &[outward, 0.0], 0.05);
    }
}

#[test]
fn a_level_that_is_never_reached_has_no_surface() {
    let report = measured(|radius| radius * radius).run("surface in.csv --value v --level -3");
    assert_eq!(report.number("vertices"), 0.0);
    assert!(report.notes.contains("no surface"), "{}", report.notes);
}

#[test]
fn a_level_and_a_value_need_each_other() {
    let folder = measured(|radius| radius);
    folder.attempt("surface in.csv --level 1").assert_refused(2, &["--value"]);
    folder.attempt("surface in.csv --value v").assert_refused(2, &["--level"]);
}
