//! STL and LAS, and the headers of PLY and PCD that their libraries refuse.

use std::io::Cursor;

use las::point::{Classification, Format};
use proptest::prelude::*;
use proptest::sample::Index;
use suffstat_io::PointOptions;

use crate::scratch::{points as read, points_with as read_with};

#[test]
fn a_ply_property_may_have_any_name() {
    let text = "ply\nformat ascii 1.0\nelement vertex 1\nproperty float x\nproperty float y\n\
                property float z\nproperty float scalar_Roughness_(0.05)\n\
                property float Höhe über 0\nend_header\n1 2 3 4 5\n";
    let options =
        PointOptions { value: Some("scalar_Roughness_(0.05)".into()), ..Default::default() };
    let points = read_with("ply", text, options).unwrap();
    assert_eq!((points.coordinates, points.values), (vec![1.0, 2.0, 3.0], Some(vec![4.0])));
}

#[test]
fn a_pcd_needs_no_version_or_shape() {
    let header = "FIELDS x y z\nSIZE 1 1 1\nTYPE U U U\nPOINTS 1\nDATA";
    for body in ["ascii\n1 2 3\n", "binary\n\x01\x02\x03"] {
        assert_eq!(read("pcd", format!("{header} {body}")).unwrap().coordinates, [1.0, 2.0, 3.0]);
    }
}

#[test]
fn an_stl_gives_each_vertex_once() {
    let facets: [[[f32; 3]; 3]; 2] = [
        [[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]],
        [[-0.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 2.5]],
    ];
    let (mut text, mut binary) = (String::new(), format!("{:80}\x02\0\0\0", "solid").into_bytes());
    for corners in facets {
        let lines = corners.map(|[x, y, z]| format!("  vertex {x} {y} {z}\n")).concat();
        text +=
            &format!("solid\nfacet normal 0 0 0\nouter loop\n{lines}endloop\nendfacet\nendsolid\n");
        binary.extend([0; 12]);
        binary.extend(corners.as_flattened().iter().flat_map(|x| x.to_le_bytes()));
        binary.extend([0; 2]);
    }
    for bytes in [text.into_bytes(), binary] {
        let expected = [facets[0].as_flattened(), &facets[1][2]].concat();
        let expected: Vec<f64> = expected.into_iter().map(f64::from).collect();
        assert_eq!(read("STL", &bytes).unwrap().coordinates, expected);
        assert!(read("stl", &bytes[..bytes.len() - 10]).is_err());
    }
}

const EASTING: f64 = 3_600_000.0;

/// Five points a millimetre apart, of which the second is withheld and the third is noise.
fn survey(format: u8, is_compressed: bool) -> Vec<u8> {
    let mut builder = las::Builder::from((1, if format < 6 { 2 } else { 4 }));
    builder.point_format = Format { is_compressed, ..Format::new(format).unwrap() };
    builder.transforms.x.offset = EASTING;
    let header = builder.into_header().unwrap();
    let mut writer = las::Writer::new(Cursor::new(Vec::new()), header).unwrap();
    for index in 0..5 {
        let point = las::Point {
            x: EASTING + 0.001 * f64::from(index),
            gps_time: Some(0.0),
            is_withheld: index == 1,
            classification: if index == 2 {
                Classification::LowPoint
            } else {
                Classification::Ground
            },
            ..Default::default()
        };
        writer.write_point(point).unwrap();
    }
    writer.into_inner().unwrap().into_inner()
}

#[test]
fn a_survey_keeps_its_millimetres_and_loses_its_noise() {
    for (format, extension) in [(1, "las"), (1, "laz"), (6, "las"), (6, "laz")] {
        let points = read(extension, survey(format, extension == "laz")).unwrap();
        assert_eq!(points.rows, [0, 3, 4]);
        assert!((points.coordinates[3] - EASTING - 0.003).abs() < 1e-8);
        assert!(points.notes[0].to_string().contains("2 point(s)"));
    }
}

proptest! {
    #![proptest_config(suffstat_testkit::config(32))]

    #[test]
    fn a_cut_survey_is_refused_or_whole(is_compressed: bool, cut: Index) {
        let bytes = survey(1, is_compressed);
        if let Ok(points) = read("las", &bytes[..cut.index(bytes.len())]) {
            prop_assert_eq!(points, read("las", bytes).unwrap());
        }
    }
}
