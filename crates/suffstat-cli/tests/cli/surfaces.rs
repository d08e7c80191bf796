//! `surface` and `query`.

use std::{collections::BTreeSet, f64::consts::TAU};

use suffstat_io::{PointOptions, read_points};

use crate::{
    folder::{Folder, Report, assert_close},
    scenes::{Contact, ball, contact_table, face, jitter, tabulate},
};

/// What `surface` made of some contacts, read back from its files.
struct Made {
    folder: Folder,
    report: Report,
    vertices: Vec<[f64; 3]>,
    stds: Vec<f64>,
    triangles: Vec<[usize; 3]>,
}

impl Made {
    fn of(contacts: &[Contact], flags: &str) -> Self {
        Self::of_file("in.csv", &contact_table(contacts), flags)
    }

    fn of_file(name: &str, content: &str, flags: &str) -> Self {
        let folder = Folder::new();
        folder.write(name, content);
        let outputs = "--resolution 12 -o mesh.ply -o mesh.obj --save model.json";
        let report = folder.run(&format!("surface {name} {outputs} {flags}"));
        let options = PointOptions { value: Some("std".into()), ..Default::default() };
        let points = read_points(folder.path("mesh.ply"), &options).unwrap();
        let corners = |line: &str| {
            let numbers = line.split(' ').map(|number| number.parse::<usize>().unwrap() - 1);
            numbers.collect::<Vec<_>>().try_into().unwrap()
        };
        let obj = folder.text("mesh.obj");
        let triangles =
            obj.lines().filter_map(|line| line.strip_prefix("f ")).map(corners).collect();
        let (vertices, stds) = (points.coordinates.as_chunks().0.to_vec(), points.values.unwrap());
        assert!(stds.iter().all(|&std| std >= 0.0));
        Self { folder, report, vertices, stds, triangles }
    }

    /// 2 for one closed sheet without handles, 1 for a disc, and more with each ghost surface.
    fn euler_characteristic(&self) -> isize {
        let sides = self.triangles.iter().flat_map(|&[a, b, c]| [(a, b), (b, c), (c, a)]);
        let edges: BTreeSet<_> = sides.map(|(a, b)| (a.min(b), a.max(b))).collect();
        (self.vertices.len() + self.triangles.len()) as isize - edges.len() as isize
    }

    /// Positive if the faces are wound outward.
    fn volume(&self) -> f64 {
        let cone = |triangle: &[usize; 3]| {
            let [a, b, c] = triangle.map(|corner| self.vertices[corner]);
            let cross =
                |i: usize| b[(i + 1) % 3] * c[(i + 2) % 3] - b[(i + 2) % 3] * c[(i + 1) % 3];
            (0..3).map(|i| a[i] * cross(i)).sum::<f64>() / 6.0
        };
        self.triangles.iter().map(cone).sum()
    }

    fn mean_std(&self, is_within: impl Fn([f64; 3]) -> bool) -> f64 {
        let within = self.vertices.iter().zip(&self.stds).filter(|(vertex, _)| is_within(**vertex));
        let stds: Vec<f64> = within.map(|(_, &std)| std).collect();
        stds.iter().sum::<f64>() / stds.len() as f64
    }

    #[track_caller]
    fn assert_is_the_ball(&self, tolerance: f64) {
        let radii: Vec<f64> = self.vertices.iter().map(|&[x, y, z]| x.hypot(y).hypot(z)).collect();
        assert_close(&radii, &vec![1.0; radii.len()], tolerance);
        assert_close(&[self.volume() / (2.0 * TAU / 3.0)], &[1.0], 3.0 * tolerance);
        assert_eq!(self.euler_characteristic(), 2);
    }
}

#[test]
fn contacts_give_a_closed_mesh_and_a_model_to_query() {
    let made = Made::of(&ball(40), "--suggest 2");
    made.assert_is_the_ball(0.02);
    assert_eq!(made.report.number("vertices"), made.vertices.len() as f64);
    assert_eq!(made.report.keys["suggestions"].as_array().unwrap().len(), 2);

    made.folder.write("at.csv", "x,y,z\n0.8,0,0\n0,0,-1.2\n");
    made.folder.run("query model.json at.csv -o out.csv");
    let column = |name| made.folder.column("out.csv", name);
    assert_close(&column("p_inside"), &[1.0, 0.0], 0.01);
    assert_close(&column("distance"), &[-0.2, 0.2], 0.02);
    assert_close(&column("nz"), &[0.0, -1.0], 0.05);
}

#[test]
fn suggestions_come_from_above_and_stay_in_the_box() {
    let made = Made::of(&ball(40), "--suggest 6 --up 0,0,1 --reachable -2,-2,-2,0,2,2");
    let touches = made.report.keys["suggestions"].as_array().unwrap();
    assert_eq!(touches.len(), 6);
    for touch in touches {
        let number = |key: &str, axis: usize| touch[key][axis].as_f64().unwrap();
        assert!(number("approach", 2) <= 1e-12 && number("point", 0) < 0.0, "{touch}");
        assert!(number("start", 0) <= 1e-12 && number("start", 2) >= number("point", 2) - 1e-12);
    }
}

#[test]
fn a_few_kept_contacts_give_the_shape_and_their_rows() {
    let contacts = ball(60);
    let made = Made::of(&contacts, "--keep 20 --save-kept k.csv");
    made.assert_is_the_ball(0.05);
    assert!(made.report.number("kept") == 20.0 && made.report.number("loss_nats") > 0.0);
    let rows = made.folder.column("k.csv", "index");
    let heights: Vec<f64> = rows.iter().map(|&row| contacts[row as usize][0][2]).collect();
    assert_eq!(made.folder.column("k.csv", "z"), heights);
}

#[test]
fn a_log_in_the_plane_gives_a_closed_contour() {
    let folder = Folder::new();
    let [x, y] = [f64::cos, f64::sin].map(|wave| tabulate(30, |i| 5.5 * wave(TAU * i / 30.0)));
    folder.write_table("in.csv", &[("t", &tabulate(30, |i| i)), ("x", &x), ("y", &y)]);
    folder.run("surface in.csv --probe-radius 0.5 -o out.csv --plot p.svg");
    assert!(folder.text("p.svg").contains("30 of 30 points"));
    let [x, y] = ["x", "y"].map(|name| folder.column("out.csv", name));
    let radii: Vec<f64> = x.iter().zip(&y).map(|(x, y)| x.hypot(*y)).collect();
    assert_close(&radii, &vec![5.0; x.len()], 0.05);
    assert_eq!((x.first(), y.first()), (x.last(), y.last()));
}

#[test]
fn map_coordinates_move_the_mesh_and_rule_out_stl() {
    let rough = |(index, [point, normal]): (usize, Contact)| {
        [point.map(|x| x * (1.0 + 0.05 * jitter(index as f64))), normal]
    };
    let contacts: Vec<Contact> = ball(40).into_iter().enumerate().map(rough).collect();
    let shift = |point: &[f64; 3]| point.map(|x| x + 3.6e6);
    let moved: Vec<Contact> =
        contacts.iter().map(|[point, normal]| [shift(point), *normal]).collect();
    let (plain, moved) = (Made::of(&contacts, ""), Made::of(&moved, ""));
    let expected: Vec<f64> = plain.vertices.iter().flat_map(shift).collect();
    assert_close(moved.vertices.as_flattened(), &expected, 1e-5);
    assert_eq!(moved.triangles, plain.triangles);
    let stl = moved.folder.attempt("surface in.csv --resolution 12 -o mesh.stl");
    stl.assert_refused(1, &["mesh.stl", "single precision"]);
}

#[test]
fn long_zero_and_flipped_normals_are_mended() {
    for (factor, every, flags, note) in [
        (40.0, 1, "", ""),
        (0.0, 1, "", "all zero"),
        (-1.0, 10, "", "flipped 6 normals"),
        (-1.0, 1, "--orient outward", "flipped 60 normals"),
    ] {
        let mut contacts = ball(60);
        for [_, normal] in contacts.iter_mut().step_by(every) {
            *normal = normal.map(|x| factor * x);
        }
        let made = Made::of(&contacts, flags);
        made.assert_is_the_ball(0.03);
        assert!(made.report.notes.contains(note), "{note}: {}", made.report.notes);
    }
}

#[test]
fn bare_points_in_an_xyz_file_get_normals() {
    let rows: String = ball(60).iter().map(|[[x, y, z], _]| format!("{x} {y} {z}\n")).collect();
    let made = Made::of_file("in.xyz", &rows, "");
    made.assert_is_the_ball(0.03);
    assert!(made.report.notes.contains("estimated 60 normals"));
}

#[test]
fn one_contact_and_repeated_contacts_give_a_model() {
    let lone = Made::of(&[[[1.0, 2.0, 3.0], [0.0, 0.0, 1.0]]], "");
    lone.folder.write("at.csv", "x,y,z\n1,2,2.99\n1,2,3.01\n");
    lone.folder.run("query model.json at.csv -o out.csv");
    let mean = lone.folder.column("out.csv", "mean");
    assert!(mean[0] < 0.0 && mean[1] > 0.0);

    let nudged = ball(30).into_iter().map(|[point, normal]| [point.map(|x| x + 1e-11), normal]);
    Made::of(&[ball(30), ball(30), nudged.collect()].concat(), "").assert_is_the_ball(0.03);
}

#[test]
fn a_plane_is_one_sheet() {
    let made = Made::of(&face(2, 1.0, 7), "");
    let is_seen = |[x, y, _]: [f64; 3]| x.abs().max(y.abs()) < 0.85;
    assert_eq!(made.euler_characteristic(), 1);
    assert!(made.vertices.iter().all(|&vertex| !is_seen(vertex) || (vertex[2] - 1.0).abs() < 0.01));
    assert!(made.mean_std(|vertex| !is_seen(vertex)) > made.mean_std(is_seen));
}

#[test]
fn a_one_sided_scan_is_one_sheet_and_unsure_of_its_back() {
    let made = Made::of(&ball(80)[..40], "");
    assert!((1..=2).contains(&made.euler_characteristic()));
    assert!(made.mean_std(|[.., z]| z < -0.1) > 3.0 * made.mean_std(|[.., z]| z > 0.1));
}

#[test]
fn a_box_is_unsure_of_its_missing_lid() {
    let sides = [(0, -1.0), (0, 1.0), (1, -1.0), (1, 1.0), (2, -1.0)];
    let made = Made::of(&sides.map(|(axis, side)| face(axis, side, 4)).concat(), "");
    assert!((1..=2).contains(&made.euler_characteristic()));
    assert!(made.mean_std(|[.., z]| z > 0.95) > 2.0 * made.mean_std(|[.., z]| z < 0.7));
}
