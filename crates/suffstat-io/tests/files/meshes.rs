//! Meshes, written and read back.

use ply_rs_bw::parser::Parser;
use ply_rs_bw::ply::{DefaultElement, Property};
use suffstat_io::{Cause, Error, MeshData, read_faces};

use crate::scratch;

const TRIANGLES: [[u32; 3]; 4] = [[0, 2, 1], [0, 1, 3], [0, 3, 2], [1, 2, 3]];
const MAP_OFFSET: f64 = 3.6e6;

fn tetrahedron(offset: f64) -> [[f64; 3]; 4] {
    [[0, 0, 0], [1, 0, 0], [0, 1, 0], [0, 0, 1]].map(|v| v.map(|x| offset + f64::from(x) / 3.0))
}

fn written(extension: &str, vertices: &[[f64; 3]]) -> Result<Vec<u8>, Error> {
    let (stds, colours) = (&[0.1, 0.2, 0.3, 0.4], &[[1, 2, 3]; 4]);
    let mesh =
        MeshData { vertices, triangles: &TRIANGLES, stds: Some(stds), colours: Some(colours) };
    scratch::written(extension, |outputs, path| outputs.mesh(path, mesh))
}

#[test]
fn ply_keeps_every_field() {
    let vertices = tetrahedron(MAP_OFFSET);
    let bytes = written("PLY", &vertices).unwrap();
    let ply = Parser::<DefaultElement>::new().read_ply(&mut &bytes[..]).unwrap().payload;
    assert_eq!(ply["vertex"][2]["y"], Property::Double(vertices[2][1]));
    assert_eq!(ply["vertex"][2]["std"], Property::Double(0.3));
    assert_eq!(ply["vertex"][2]["quality"], Property::Float(0.3));
    assert_eq!(ply["vertex"][2]["blue"], Property::UChar(3));
    assert_eq!(ply["face"][3]["vertex_indices"], Property::ListUInt(vec![1, 2, 3]));
}

#[test]
fn obj_reads_back_exactly() {
    let vertices = tetrahedron(MAP_OFFSET);
    let text = String::from_utf8(written("obj", &vertices).unwrap()).unwrap();
    let numbers: Vec<f64> = text.split_whitespace().filter_map(|word| word.parse().ok()).collect();
    assert_eq!(&numbers[..12], vertices.as_flattened());
    assert!(text.ends_with("f 2 3 4\n"));
}

#[test]
fn stl_is_closed_or_refused() {
    let bytes = written("stl", &tetrahedron(0.0)).unwrap();
    let stl = stl_io::read_stl(&mut std::io::Cursor::new(bytes)).unwrap();
    stl.validate().unwrap();
    assert_eq!((stl.vertices.len(), stl.faces[0].normal.0), (4, [0.0, 0.0, -1.0]));
    for offset in [MAP_OFFSET, 1e9] {
        let error = written("stl", &tetrahedron(offset)).unwrap_err();
        assert!(matches!(error.cause, Cause::SinglePrecision));
    }
}

#[test]
fn a_bad_mesh_or_extension_is_refused() {
    assert!(written("ply", &tetrahedron(0.0)[..3]).is_err());
    assert!(written("ply", &tetrahedron(f64::NAN)).is_err());
    assert!(written("vtk", &tetrahedron(0.0)).is_err());
}

#[test]
fn a_bare_ply_holds_only_positions() {
    let mesh = MeshData::new(&[[0.0; 3], [1.0, 0.0, 0.5], [0.0, 2.0, 0.25]], &[[0, 1, 2]]);
    let bytes = scratch::written("ply", |outputs, path| outputs.mesh(path, mesh)).unwrap();
    let body = bytes.windows(11).position(|window| window == b"end_header\n").unwrap() + 11;
    assert_eq!(bytes.len() - body, 3 * 24 + 13);
    assert_eq!(bytes[body + 24..body + 32], 1f64.to_le_bytes());
}

#[test]
fn faces_read_back_from_every_format() {
    let vertices = tetrahedron(0.0).map(|vertex| vertex.map(|x| (3.0 * x).round()));
    let corners = |vertices: &[[f64; 3]], triangles: &[[u32; 3]]| -> Vec<_> {
        triangles.iter().map(|triangle| triangle.map(|index| vertices[index as usize])).collect()
    };
    for extension in ["ply", "obj", "stl"] {
        let faces =
            read_faces(scratch::saved(extension, written(extension, &vertices).unwrap())).unwrap();
        assert_eq!(corners(&faces.vertices, &faces.triangles), corners(&vertices, &TRIANGLES));
    }
}

#[test]
fn a_polygon_keeps_its_notch_and_a_wrong_index_is_refused() {
    let ply = |face: &str| {
        let header = "ply\nformat ascii 1.0\nelement vertex 6\nproperty float x\nproperty float y\nproperty float z\n\
            element face 1\nproperty list uchar float texcoord\nproperty list uchar int vertex_index\nend_header\n";
        let body = "3 0 0\n3 1 0\n1 1 0\n1 3 0\n0 3 0\n0 0 0\n2 0.5 0.5 ";
        read_faces(scratch::saved("ply", format!("{header}{body}{face}\n")))
    };
    let faces = ply("6 0 1 2 3 4 5").unwrap();
    let area = |triangle: &[u32; 3]| {
        let [a, b, c] = triangle.map(|index| faces.vertices[index as usize]);
        0.5 * ((b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0])).abs()
    };
    assert_eq!(faces.triangles.iter().map(area).sum::<f64>(), 5.0);
    assert!(ply("3 0 1 6").is_err() && ply("3 0 1 -1").is_err());
}
