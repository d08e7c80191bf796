//! Which columns of a cloud in text are its coordinates and its normals.

use suffstat_io::{Cause, PointOptions, Points};

use crate::scratch::{points as read, points_with as read_with};

const COUNT: usize = 12;

fn point(row: usize) -> [f64; 3] {
    [1, 2, 3].map(|axis| ((row + 1) as f64 * f64::from(axis)).sin() + 4.0)
}

fn normal(row: usize) -> [f64; 3] {
    [0.6 * (row as f64).cos(), 0.6 * (row as f64).sin(), -0.8]
}

/// Rows after a pattern in which `P` is the point, `N` the normal and `R` the row's number.
fn rows(pattern: &str) -> String {
    let separator = if pattern.contains(',') { "," } else { " " };
    let text = |vector: [f64; 3]| vector.map(|x| format!("{x:?}")).join(separator);
    let line = |row| {
        let line = pattern.replace('P', &text(point(row))).replace('N', &text(normal(row)));
        line.replace('R', &row.to_string()) + "\n"
    };
    (0..COUNT).map(line).collect()
}

#[track_caller]
fn assert_reads(extension: &str, header: &str, pattern: &str) -> Points {
    let points = read(extension, header.to_owned() + &rows(pattern)).unwrap();
    let all = |vector: fn(usize) -> [f64; 3]| (0..COUNT).flat_map(vector).collect::<Vec<_>>();
    assert_eq!(points.coordinates, all(point), "{header}{pattern}");
    assert_eq!(points.normals, pattern.contains('N').then(|| all(normal)), "{header}{pattern}");
    assert_eq!(points.rows, Vec::from_iter(0..COUNT), "{header}{pattern}");
    points
}

#[test]
fn unnamed_columns_are_normals_only_at_unit_length() {
    for (extension, pattern, passed_over) in [
        ("xyz", "P 0.2 0.5 0.4", "[3, 4, 5]"),
        ("txt", "P 255 128 0", "[3, 4, 5]"),
        ("txt", "P 17", "[3]"),
        ("asc", "P 0.3", "[3]"),
        ("xyz", "P 1 0 0 N", "[3, 4, 5]"),
        ("csv", "P,N,255,128,0", "[6, 7, 8]"),
        ("pts", "P -1024 255 128 0 N", "[3, 4, 5, 6]"),
        ("xyzrgb", "P 1 0 0", "[3, 4, 5]"),
    ] {
        let notes = assert_reads(extension, "", pattern).notes;
        assert!(notes[0].to_string().contains(passed_over), "{pattern}: {notes:?}");
    }
    assert_eq!(read("xyzn", "1 2 3 0 0 5\n").unwrap().normals.unwrap(), [0.0, 0.0, 5.0]);
    assert_eq!(read("txt", "1 2 0.6 0.8\n").unwrap().normals.unwrap(), [0.6, 0.8]);
}

#[test]
fn columns_that_may_be_shifted_are_refused() {
    for pattern in ["R.5e1 P N", "7 P", "P 0.3"] {
        let cause = read("txt", rows(pattern)).unwrap_err().cause;
        assert!(matches!(cause, Cause::WhichCoordinates { .. }), "{pattern}");
    }
}

#[test]
fn pandas_numbering_is_no_data() {
    assert_reads("csv", ",0,1,2\n", "R,P");
    assert_reads("csv", ",0,1,2\n", "R0,P");
    assert_reads("csv", ",0,1,2,3,4,5\n", "R,P,N");
    assert_reads("csv", ",x,y,z\n", "R,P");
    assert_reads("csv", "0,1,2,3,4,5\n", "P,N");
    assert_reads("csv", "", "R,P,N");
    assert_eq!(
        read("csv", ",0,1\n0,1.5,2.5\n1,3.5,4.5\n").unwrap().coordinates,
        [1.5, 2.5, 3.5, 4.5]
    );
}

#[test]
fn ijk_are_normals_unless_they_index_a_grid() {
    assert_reads("csv", "X,Y,Z,I,J,K\n", "P,N");
    assert_reads("csv", "Point,Meas X,Meas Y,Meas Z,Vec I,Vec J,Vec K\n", "R,P,N");
    assert_reads("csv", "i,j,k,x,y,z\n", "R,2,0,P");
}

#[test]
fn a_count_and_cloudcompares_header_may_come_first() {
    assert_reads("xyz", "12\n", "P");
    assert_reads("pts", "12\r\n", "P 0 1 2 3");
    assert_reads("asc", "//X Y Z R G B Nx Ny Nz\n", "P 1 2 3 N");
    let points = assert_reads("txt", "//X,Y,Z,Roughness (0.05),Nx,Ny,Nz\n12\n", "P,nan,N");
    assert_eq!(points.coordinate_names, ["X", "Y", "Z"]);
    assert_eq!(read("pts", "1\n1 2 3\n2\n4 5 6\n7 8 9\n").unwrap().rows, [0, 1, 2]);
    for count in [11, 13] {
        let error = read("pts", format!("{count}\n{}", rows("P"))).unwrap_err();
        assert!(matches!(error.cause, Cause::Malformed { .. }) && error.line == Some(1));
    }
}

#[test]
fn estimated_normals_are_missing_unless_they_are_named() {
    let text = "x,y,nx,ny,estimated_normal\n1,2,0,1,0\n3,4,1,0,1\n";
    let points = read("csv", text).unwrap();
    assert_eq!((points.normals.unwrap(), points.notes.len()), (vec![0.0, 1.0, 0.0, 0.0], 1));
    let named = read_with(
        "csv",
        text,
        PointOptions { normals: ["nx", "ny"].map(String::from).into(), ..Default::default() },
    )
    .unwrap();
    assert_eq!(named.normals.unwrap(), [0.0, 1.0, 1.0, 0.0]);
}
