//! `surface --max-std`.

use std::f64::consts::TAU;

use suffstat_io::{PointOptions, read_points};

use crate::{
    folder::Folder,
    scenes::{ball, contact_table, tabulate},
};

/// A vertex of a mesh or a contour.
#[derive(Debug)]
struct Vertex {
    /// The last coordinate. The contacts all lie below 0.5.
    height: f64,
    std: f64,
}

fn trace(folder: &Folder, output: &str, flags: &str) -> Vec<Vertex> {
    folder.run(&format!("surface in.csv --noise 0.005 --resolution 16 -o {output} {flags}"));
    let (heights, stds) = if output.ends_with(".csv") {
        (folder.column(output, "y"), folder.column(output, "std"))
    } else {
        let options = PointOptions { value: Some("std".into()), ..Default::default() };
        let points = read_points(folder.path(output), &options).unwrap();
        (points.coordinates.into_iter().skip(2).step_by(3).collect(), points.values.unwrap())
    };
    heights.into_iter().zip(stds).map(|(height, std)| Vertex { height, std }).collect()
}

/// A limit just above the std of the touched part keeps all of that part, and drops the far side.
fn assert_trims_the_untouched_top(folder: &Folder, output: &str) {
    let whole = trace(folder, output, "--whole");
    let is_touched = |vertex: &&Vertex| vertex.height < 0.3;
    let is_top = |vertex: &Vertex| vertex.height > 0.85;
    assert!(whole.iter().any(is_top));
    let limit = 1.01 * whole.iter().filter(is_touched).map(|vertex| vertex.std).fold(0.0, f64::max);

    let trimmed = trace(folder, output, &format!("--whole --max-std {limit}"));
    // A mesh file holds the std in single precision.
    assert!(trimmed.iter().all(|vertex| vertex.std <= limit * (1.0 + 1e-6) && !is_top(vertex)));
    for vertex in whole.iter().filter(|vertex| vertex.height < 0.1) {
        let is_same = |other: &Vertex| (other.height, other.std) == (vertex.height, vertex.std);
        assert!(trimmed.iter().any(is_same), "{vertex:?} is lost");
    }
    assert_eq!(trace(folder, output, "--whole --max-std 100").len(), whole.len());
}

fn arc() -> Folder {
    let [x, y] = [f64::sin, f64::cos].map(|wave| tabulate(25, |i| wave(TAU * (i + 6.0) / 36.0)));
    let folder = Folder::new();
    folder.write_table("in.csv", &[("x", &x), ("y", &y), ("nx", &x), ("ny", &y)]);
    folder
}

#[test]
fn a_contour_loses_its_untouched_part() {
    assert_trims_the_untouched_top(&arc(), "out.csv");
}

#[test]
fn a_mesh_loses_its_untouched_part() {
    let folder = Folder::new();
    folder.write("in.csv", contact_table(&ball(80)[20..]));
    assert_trims_the_untouched_top(&folder, "out.ply");
}

#[test]
fn a_limit_that_leaves_nothing_is_noted() {
    let report = arc().run("surface in.csv --noise 0.005 --max-std 1e-9");
    assert_eq!(report.number("vertices"), 0.0);
    assert!(report.notes.contains("--max-std"), "{}", report.notes);
}
