//! Points as people save them.

use proptest::prelude::*;
use proptest::sample::{Index, select};
use suffstat_io::{Cause, Error, PointOptions, Points};

use crate::scratch::{are_whole_and_finite, points, points_with, written};

fn read(content: &str) -> Result<Points, Error> {
    points("csv", content)
}

#[test]
fn coordinates_and_normals_are_found_by_name_or_count() {
    for content in [
        "x,y,z,nx,ny,nz\n1,2,3,0,0.6,0.8\n",
        "NZ;NY;NX;Z;Y;X\n0,8;0,6;0;3;2;1\n",
        "//X,Y,Z,intensity,Nx,Ny,Nz\n1,2,3,9,0,0.6,0.8\n",
        "x (mm),y (mm),z (mm),normal_x,normal_y,normal_z\n1,2,3,0,0.6,0.8\n",
        "index,PosX,PosY,PosZ,fx,fy,fz,NormalX,NormalY,NormalZ\n0,1,2,3,7,7,7,0,0.6,0.8\n",
        "1 2 3 0 0.6 0.8\n",
    ] {
        let points = read(content).unwrap();
        assert_eq!(points.coordinates, [1.0, 2.0, 3.0], "{content}");
        assert_eq!(points.normals.unwrap(), [0.0, 0.6, 0.8], "{content}");
    }
}

#[test]
fn logs_in_the_plane_have_two_dimensions() {
    for content in [
        "t,x,y\n0,1,2\n",
        "# /Tip/linear/x, /Tip/linear/y\n1, 2\n",
        "time,east,north\n0,1,2\n",
        ",x,y,force_x_N,force_y_N,label\n0,1,2,5,5,rim\n",
        "1,2\n",
    ] {
        let points = read(content).unwrap();
        assert_eq!((points.coordinates, points.normals), (vec![1.0, 2.0], None), "{content}");
    }
}

#[test]
fn doubt_is_refused_or_noted() {
    for content in ["1,2,3,4\n", "ax,ay,bx,by\n1,2,3,4\n", "x,y,depth\n1,2,3\n", "x,y,x\n1,2,3\n"] {
        assert!(read(content).unwrap_err().to_string().contains("`coords`"), "{content}");
    }
    let short = read("x,y,z,nx,ny\n1,2,3,0,1\n").unwrap_err();
    assert!(matches!(short.cause, Cause::WhichNormals { .. }));
    let flat =
        points_with("csv", "x,y\n1,2\n", PointOptions { dimension: Some(3), ..Default::default() })
            .unwrap_err();
    assert!(matches!(flat.cause, Cause::Dimension { .. }));
    let coloured = read("1 2 3 255 128 0\n").unwrap();
    assert_eq!((coloured.normals, coloured.notes.len()), (None, 1));
}

#[test]
fn options_name_the_columns() {
    let options = || PointOptions {
        coords: ["x", "2"].map(String::from).into(),
        noise: Some("S".into()),
        value: Some("v".into()),
        ..Default::default()
    };
    let points = points_with("csv", "x,y,z,nx,ny,nz,s,v\n1,2,3,4,5,6,7,8\n", options()).unwrap();
    assert_eq!((points.coordinates, points.normals.unwrap()), (vec![1.0, 3.0], vec![4.0, 6.0]));
    assert_eq!((points.noise_stds.unwrap(), points.values.unwrap()), (vec![7.0], vec![8.0]));
    assert_eq!(points_with("csv", "x,y,z,s,v\n1,2,3,-1,0\n", options()).unwrap_err().line, Some(2));
    let coords = vec!["x".into(); 2];
    let twice = points_with("csv", "x,y\n1,2\n", PointOptions { coords, ..Default::default() })
        .unwrap_err();
    assert!(matches!(twice.cause, Cause::ColumnUsedTwice { .. }));
    let bare = points_with(
        "csv",
        "x,y,nx,ny\n1,2,0,1\n",
        PointOptions { normals: ["none"].map(String::from).into(), ..Default::default() },
    );
    assert_eq!(bare.unwrap().normals, None);
}

#[test]
fn a_missing_coordinate_skips_the_row_and_a_missing_normal_is_zero() {
    let points = read("x,y,nx,ny\n1,2,0,1\n3,NaN,0,1\n5,6,1,\n").unwrap();
    assert_eq!((points.rows, points.notes.len()), (vec![0, 2], 1));
    assert_eq!(points.normals.unwrap(), [0.0, 1.0, 0.0, 0.0]);
    assert!(matches!(read("x,y\n1,NA\nNA,2\n").unwrap_err().cause, Cause::NoCompleteRow { .. }));
}

#[test]
fn an_array_has_one_point_a_row() {
    let read = |shape: &[usize], last: f64| {
        let values = [1.0, 2.0, 3.0, 4.0, 5.0, last];
        points("npy", written("npy", |outputs, path| outputs.npy(path, shape, &values))?)
    };
    assert_eq!(read(&[3, 2], f64::NAN).unwrap().coordinates, [1.0, 2.0, 3.0, 4.0]);
    assert_eq!(read(&[2, 3], 6.0).unwrap().coordinate_names, ["x", "y", "z"]);
    assert!(matches!(read(&[2, 3], f64::INFINITY).unwrap_err().cause, Cause::Infinite { .. }));
    assert!(matches!(read(&[6], 6.0).unwrap_err().cause, Cause::Unsupported { .. }));
}

proptest! {
    #![proptest_config(suffstat_testkit::config(256))]

    #[test]
    fn a_damaged_table_gives_an_error_or_finite_points(
        table in select(&["x,y,z,nx,ny,nz\n1,2,3,0,0.6,0.8\n4,5,6,1,0,0\n", "1 2 3\n4 5e1 6\n", "t;X;Y\n0;1,5;2\n1;3;4\n"][..]),
        edits in prop::collection::vec((any::<Index>(), prop_oneof![any::<u8>(), select(&b"\n \"#,;.e9"[..])]), 0..4),
        cut in prop::option::of(any::<Index>()),
    ) {
        let mut bytes = Vec::from(table);
        for (place, byte) in edits {
            *place.get_mut(&mut bytes) = byte;
        }
        bytes.truncate(cut.map_or(usize::MAX, |cut| cut.index(bytes.len())));
        match points_with("csv", bytes, PointOptions::default()) {
            Ok(points) => prop_assert!(are_whole_and_finite(&points)),
            Err(error) => prop_assert!(error.to_string().contains(".csv")),
        }
    }
}

#[test]
fn rays_are_found_by_name() {
    for content in [
        "x,y,ox,oy,hit\n1,2,3,4,1\n5,6,7,8,0\n",
        "Hit;OY;OX;Y;X\nTRUE;4;3;2;1\nFALSE;8;7;6;5\n",
        "origin_x,origin_y,hit_x,hit_y,is_hit\n3,4,1,2,1.0\n7,8,5,6,0.0\n",
        "east,north,vp_x,vp_y,hit\n1,2,3,4,yes\n,,,,\n5,6,7,8,no\n",
    ] {
        let points = read(content).unwrap();
        assert_eq!(points.coordinates, [1.0, 2.0, 5.0, 6.0], "{content}");
        assert_eq!(points.origins.unwrap(), [3.0, 4.0, 7.0, 8.0], "{content}");
        assert_eq!(points.hits.unwrap(), [true, false], "{content}");
    }
}

#[test]
fn an_orientation_a_lone_vector_and_unnamed_columns_are_no_origins() {
    for content in ["px,py,pz,ox,oy,oz,ow\n1,2,3,0,0,0,1\n", "ox,oy,oz\n1,2,3\n", "1 2 3 0 0 1\n"] {
        let points = read(content).unwrap();
        assert_eq!((points.coordinates, points.origins), (vec![1.0, 2.0, 3.0], None), "{content}");
    }
    let error = read("x,y,z,ox,oy\n1,2,3,0,0\n").unwrap_err();
    assert!(matches!(error.cause, Cause::WhichOrigins { .. }), "{error}");
}

#[test]
fn a_cloud_has_rays_among_its_properties() {
    let properties =
        ["x", "y", "z", "ox", "oy", "oz"].map(|name| format!("property float {name}\n"));
    let header = format!("ply\nformat ascii 1.0\nelement vertex 1\n{}", properties.concat());
    let points = points("ply", header + "property uchar hit\nend_header\n1 2 3 4 5 6 0\n").unwrap();
    assert_eq!((points.origins.unwrap(), points.hits.unwrap()), (vec![4.0, 5.0, 6.0], vec![false]));
}
