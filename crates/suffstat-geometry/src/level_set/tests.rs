use std::collections::{HashMap, HashSet};
use std::f64::consts::PI;
use std::sync::Mutex;

use proptest::prelude::*;
use suffstat_info::ModelError;

use super::{contour::Contour, lattice::Cells, mesh::Mesh};
use crate::vector::{cross, dot, norm, sub};
use crate::{Bounds, ImplicitField, Jet};

/// They stand in for standard deviations.
fn first_coordinates<const D: usize>(points: &[[f64; D]]) -> Result<Vec<f64>, ModelError> {
    Ok(points.iter().map(|point| point[0]).collect())
}

fn mesh(field: &dyn ImplicitField<3>, cells: &Cells<3>, seeds: &[[f64; 3]]) -> Mesh {
    super::mesh::mesh(field, cells, seeds, None, first_coordinates, &Default::default()).unwrap()
}

fn contours(field: &dyn ImplicitField<2>, cells: &Cells<2>, seeds: &[[f64; 2]]) -> Vec<Contour> {
    super::contour::contours(field, cells, seeds, first_coordinates, &Default::default()).unwrap()
}

/// A formula that records where it was evaluated. Cells need no gradient.
struct Formula<const D: usize, F>(F, Mutex<Vec<[u64; D]>>);

impl<const D: usize, F: Fn([f64; D]) -> f64 + Sync> ImplicitField<D> for Formula<D, F> {
    fn jet(&self, point: [f64; D]) -> Jet<D> {
        self.1.lock().unwrap().push(point.map(f64::to_bits));
        Jet::constant(self.0(point))
    }
}

fn formula<const D: usize, F: Fn([f64; D]) -> f64>(function: F) -> Formula<D, F> {
    Formula(function, Mutex::default())
}

fn cells<const D: usize>(low: f64, high: f64, size: f64) -> Cells<D> {
    Cells::even(Bounds { low: [low; D], high: [high; D] }, size)
}

/// The sides that have a triangle on one hand only. Checks that no side is used twice in one
/// direction, and that each vertex's triangles form a single fan.
fn rim(mesh: &Mesh) -> Vec<[u32; 2]> {
    let mut fans = vec![HashMap::new(); mesh.vertices().len()];
    for &[a, b, c] in mesh.triangles() {
        for [hub, from, to] in [[a, b, c], [b, c, a], [c, a, b]] {
            assert!(fans[hub as usize].insert(from, to).is_none(), "a side is used twice");
        }
    }
    let mut rim = Vec::new();
    for (hub, mut fan) in (0..).zip(fans) {
        let end = fan.keys().copied().find(|from| !fan.values().any(|to| to == from));
        rim.extend(end.map(|end| [hub, end]));
        let mut spoke = end.unwrap_or(*fan.keys().next().expect("every vertex is used"));
        while let Some(next) = fan.remove(&spoke) {
            spoke = next;
        }
        assert!(fan.is_empty(), "a vertex is pinched");
    }
    rim
}

fn volume(mesh: &Mesh) -> f64 {
    let cone = |triangle: &[u32; 3]| {
        let [a, b, c] = triangle.map(|i| sub(mesh.vertices()[i as usize], mesh.vertices()[0]));
        dot(a, cross(b, c)) / 6.0
    };
    mesh.triangles().iter().map(cone).sum()
}

fn euler_number(mesh: &Mesh) -> i64 {
    mesh.vertices().len() as i64 - (mesh.triangles().len() + rim(mesh).len()) as i64 / 2
}

fn area(contour: &Contour) -> f64 {
    contour.points().windows(2).map(|s| (s[0][0] * s[1][1] - s[0][1] * s[1][0]) / 2.0).sum()
}

/// Given values at the 4ᴰ inner corners of a lattice five cells wide, and outside at its bounds.
fn tabulated<const D: usize>(values: &[f64]) -> impl ImplicitField<D> {
    formula(|point: [f64; D]| match point.iter().all(|x| (1.0..5.0).contains(x)) {
        true => values[point.iter().fold(0, |index, &x| 4 * index + x as usize - 1)],
        false => 1.0,
    })
}

fn every_cell<const D: usize>() -> Vec<[f64; D]> {
    let centre =
        |i: u32| std::array::from_fn(|axis| f64::from(i / 5u32.pow(axis as u32) % 5) + 0.5);
    (0..5u32.pow(D as u32)).map(centre).collect()
}

fn awkward_values(count: usize) -> impl Strategy<Value = Vec<f64>> {
    let special = prop::sample::select(vec![0.0, -0.0, 1.0, -1.0, -1.0, -f64::INFINITY]);
    prop::collection::vec(prop_oneof![3 => -1.0..1.0, 1 => special], count)
}

proptest! {
    #![proptest_config(suffstat_testkit::config(128))]

    #[test]
    fn any_signs_give_a_closed_outward_manifold(values in awkward_values(64)) {
        let field = tabulated::<3>(&values);
        let whole = mesh(&field, &cells(0.0, 5.0, 1.0), &every_cell());
        prop_assert!(rim(&whole).is_empty() && volume(&whole) > 0.0);
        let distinct: HashSet<_> = whole.vertices().iter().map(|v| v.map(f64::to_bits)).collect();
        prop_assert_eq!(distinct.len(), whole.vertices().len());
        prop_assert!(rim(&mesh(&field, &cells(0.0, 5.0, 1.0), &[[2.5; 3]])).is_empty());

        let cut = mesh(&field, &cells(1.0, 4.0, 1.0), &every_cell());
        for vertex in rim(&cut).into_iter().flatten() {
            prop_assert!(cut.vertices()[vertex as usize].iter().any(|x| [1.0, 4.0].contains(x)));
        }
    }

    #[test]
    fn any_signs_give_closed_anticlockwise_contours(values in awkward_values(16)) {
        let found = contours(&tabulated::<2>(&values), &cells(0.0, 5.0, 1.0), &every_cell());
        prop_assert!(found.iter().all(Contour::is_closed));
        let has_inside = values.iter().any(|&value| value < 0.0);
        prop_assert_eq!(found.iter().map(area).sum::<f64>() > 0.0, has_inside);
    }
}

#[test]
fn a_mesh_ends_where_the_field_is_unknown() {
    let field = formula(|p: [f64; 3]| if p[2] > 0.45 { f64::NAN } else { norm(p) - 1.0 });
    let bowl = mesh(&field, &cells(-2.0, 2.0, 0.1), &[[0.0, 0.0, -1.0]]);
    let top = bowl.vertices().iter().map(|vertex| vertex[2]).fold(f64::MIN, f64::max);
    assert!(!bowl.is_closed() && (0.39..0.45).contains(&top), "{top}");
    assert!(bowl.vertices().iter().all(|&vertex| (norm(vertex) - 1.0).abs() < 0.01));
}

#[test]
fn a_sphere_at_map_coordinates_costs_only_its_surface() {
    for centre in [0.0, 3.6e6] {
        let field = formula(|point| norm(sub(point, [centre; 3])) - 1.0);
        let seed = [centre + 1.0, centre, centre];
        let sphere = mesh(&field, &cells(centre - 2.0, centre + 2.0, 0.05), &[seed]);
        assert!(rim(&sphere).is_empty() && euler_number(&sphere) == 2);
        assert!((volume(&sphere) / (4.0 / 3.0 * PI) - 1.0).abs() < 0.003);
        let calls = field.1.into_inner().unwrap();
        assert_eq!(calls.iter().collect::<HashSet<_>>().len(), calls.len());
        assert!(calls.len() < 21 * sphere.vertices().len() / 10);
    }
}

#[test]
fn a_torus_is_the_same_from_any_seeds() {
    let field = formula(|[x, y, z]| (x.hypot(y) - 1.0).hypot(z) - 0.4);
    let from = |seeds: &[[f64; 3]]| mesh(&field, &cells(-2.0, 2.0, 0.05), seeds);
    let torus = from(&[[1.4, 0.0, 0.0]]);
    assert_eq!(euler_number(&torus), 0);
    assert!((volume(&torus) / (2.0 * PI * PI * 0.16) - 1.0).abs() < 0.01);
    assert!(from(torus.vertices()) == torus);
    assert!(from(&[[0.01, 1.42, 0.01]]) == torus, "a seed one cell away");
    assert_eq!(from(&[[0.0; 3], [9.0; 3], [f64::NAN; 3]]), Mesh::default());
}

#[test]
fn a_sheet_through_the_corners_is_one_disc_and_can_be_trimmed() {
    let sheet = mesh(&formula(|[_, _, z]| z), &cells(-1.0, 1.0, 0.25), &[[0.0; 3]]);
    assert_eq!((sheet.triangles().len(), rim(&sheet).len(), euler_number(&sheet)), (128, 32, 1));
    let half = sheet.trimmed(0.0);
    assert_eq!((half.triangles().len(), half.vertices().len(), euler_number(&half)), (64, 45, 1));
    assert!(half.vertices().iter().zip(half.stds()).all(|(vertex, &std)| vertex[0] == std));
}

#[test]
fn a_speck_is_dropped_only_beside_something_larger() {
    let field = formula(|point| (norm(point) - 1.0).min(norm(sub(point, [1.5; 3])) - 0.05));
    let from = |seeds: &[[f64; 3]]| euler_number(&mesh(&field, &cells(-2.0, 2.0, 0.1), seeds));
    assert_eq!((from(&[[1.5; 3]]), from(&[[1.5; 3], [1.0, 0.0, 0.0]])), (2, 2));
}

#[test]
fn a_circle_is_walked_and_trimmed() {
    let found = contours(&formula(|p| norm(p) - 1.0), &cells(-2.0, 2.0, 0.01), &[[1.0, 0.0]]);
    let [circle] = &found[..] else { panic!("{} contours", found.len()) };
    assert!(circle.is_closed() && (area(circle) - PI).abs() < 1e-3);
    for length in [0.0, 1.0, -2.0, 9.0] {
        let end = circle.walk([3.0, 0.0], length).unwrap();
        assert!(norm(sub(end, [length.cos(), length.sin()])) < 0.02);
    }
    assert_eq!(
        (circle.walk([f64::NAN; 2], 1.0), circle.walk([0.0; 2], f64::INFINITY)),
        (None, None)
    );
    assert_eq!(circle.trimmed(2.0), found);
    let [left] = &circle.trimmed(0.5)[..] else { panic!("one arc remains") };
    assert!(!left.is_closed() && left.walk([-1.0, 0.0], 2.0).is_some());
    assert_eq!(left.walk([-1.0, 0.0], 2.2), None);
    let caps: Vec<_> = circle.points().iter().map(|point| point[1].abs() > 0.5).collect();
    assert_eq!(circle.masked(&caps).len(), 2);
}

#[test]
fn a_line_runs_from_bound_to_bound_with_the_inside_on_its_left() {
    let found = contours(&formula(|[_, y]| 0.25 - y), &cells(0.0, 1.0, 0.5), &[[0.9, 0.25]]);
    assert_eq!(found.len(), 1);
    assert_eq!(found[0].points(), [[0.0, 0.25], [0.5, 0.25], [1.0, 0.25]]);
}
