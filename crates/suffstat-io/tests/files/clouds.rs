//! PLY, PCD and OBJ files: whole, damaged, and claiming too much.

use proptest::prelude::*;
use proptest::sample::{Index, select};
use suffstat_io::{Cause, Error, PointOptions, Points};

use crate::scratch::{are_whole_and_finite, points, points_with};

/// Coordinates and normals that single precision holds exactly.
const ROWS: [[f32; 6]; 3] = [
    [1.0, -2.5, 3.0, 0.0, 0.0, 1.0],
    [4.0, 5.0, 0.125, 0.0, -1.0, 0.0],
    [-7.0, 8.0, 9.0, 0.5, 0.25, 0.0],
];
const XYZ: &str = "property float x\nproperty float y\nproperty float z\n";

#[derive(Debug, Clone)]
struct File {
    extension: &'static str,
    bytes: Vec<u8>,
}

impl File {
    fn new(extension: &'static str, header: &str, body: impl AsRef<[u8]>) -> Self {
        Self { extension, bytes: [header.as_bytes(), body.as_ref()].concat() }
    }

    fn read(&self) -> Result<Points, Error> {
        points(self.extension, &self.bytes)
    }

    #[track_caller]
    fn assert_refused(&self, reason: &str) {
        let message = self.read().unwrap_err().to_string();
        assert!(message.contains(reason), "{message}");
    }
}

fn ply_header(format: &str) -> String {
    format!(
        "ply\nformat {format} 1.0\ncomment before end_header\nelement camera 1\nproperty uchar x\n\
         element vertex 3\n{XYZ}property list uchar uchar seen_by\nproperty uchar quality\n\
         property double nx\nproperty double ny\nproperty double nz\n\
         element face 1\nproperty list uchar uchar vertex_indices\nend_header\n"
    )
}

fn text_ply(line_end: &str) -> File {
    let rows = ROWS.map(|[x, y, z, a, b, c]| format!("{x} {y} {z} 2 7 7 9 {a} {b} {c} \n"));
    let text = format!("{}5\n{}3 0 1 2\n", ply_header("ascii"), rows.concat());
    File::new("PLY", &text.replace('\n', line_end), "")
}

fn binary_ply(format: &str, single: fn(f32) -> [u8; 4], double: fn(f64) -> [u8; 8]) -> File {
    let mut body = vec![5];
    for row in ROWS {
        body.extend(row[..3].iter().flat_map(|&value| single(value)));
        body.extend([2, 7, 7, 9]);
        body.extend(row[3..].iter().flat_map(|&value| double(value.into())));
    }
    body.extend([3, 0, 1, 2]);
    File::new("ply", &ply_header(format), body)
}

/// Organised as 2 by 2, with padding and a descriptor. The last point is missing.
fn pcd(data: &str) -> File {
    let header = format!(
        "# .PCD v0.7\nVERSION 0.7\nFIELDS x y z _ histogram normal_x normal_y normal_z\n\
         SIZE 4 4 4 1 1 4 4 4\nTYPE F F F U U F F F\nCOUNT 1 1 1 2 2 1 1 1\nWIDTH 2\nHEIGHT 2\n\
         VIEWPOINT 0 0 0 1 0 0 0\nPOINTS 4\nDATA {data}\n"
    );
    let rows = [ROWS[0], ROWS[1], ROWS[2], [f32::NAN; 6]];
    let cells = rows.map(|row| {
        let [x, y, z, a, b, c] = row.map(|value| value.to_le_bytes().to_vec());
        [x, y, z, vec![0, 0], vec![6, 6], a, b, c]
    });
    let body = match data {
        "ascii" => {
            let lines = rows.map(|[x, y, z, a, b, c]| format!("{x} {y} {z} 0 0 6 6 {a} {b} {c}\n"));
            lines.concat().to_lowercase().into_bytes()
        }
        "binary" => cells.concat().concat(),
        _ => {
            let by_field = (0..8).flat_map(|field| cells.iter().map(move |row| &row[field]));
            let plain: Vec<u8> = by_field.flatten().copied().collect();
            let literals = plain.chunks(32).map(|run| [&[run.len() as u8 - 1], run].concat());
            let packed: Vec<u8> = literals.flatten().collect();
            let sizes = [packed.len(), plain.len()].map(|size| (size as u32).to_le_bytes());
            [sizes.concat(), packed].concat()
        }
    };
    File::new("pcd", &header, body)
}

fn obj(faces: &str, normal_order: [usize; 3]) -> File {
    let vertices = ROWS.map(|[x, y, z, ..]| format!("v {x} {y} \\\n {z} 1 0 0 # red\n"));
    let normals = normal_order.map(|i| ROWS[i]).map(|[.., a, b, c]| format!("vn {a} {b} {c}\n"));
    File::new("obj", &format!("o part\n{}vt 0 0\n{}", vertices.concat(), normals.concat()), faces)
}

/// The forms whose header says how much follows.
fn counted_forms() -> Vec<File> {
    vec![
        text_ply("\n"),
        text_ply("\r\n"),
        binary_ply("binary_little_endian", f32::to_le_bytes, f64::to_le_bytes),
        binary_ply("binary_big_endian", f32::to_be_bytes, f64::to_be_bytes),
        pcd("ascii"),
        pcd("binary"),
        pcd("binary_compressed"),
    ]
}

fn all_forms() -> Vec<File> {
    [counted_forms(), vec![obj("", [0, 1, 2]), obj("f 1//3 2/1/1 -1//-2\n", [1, 2, 0])]].concat()
}

fn replaced(file: File, old: &str, new: &str) -> File {
    let start = file.bytes.windows(old.len()).position(|part| part == old.as_bytes()).unwrap();
    let bytes = [&file.bytes[..start], new.as_bytes(), &file.bytes[start + old.len()..]].concat();
    File { bytes, ..file }
}

#[test]
fn every_form_gives_the_same_points() {
    let part = |start: usize| -> Vec<f64> {
        ROWS.iter().flat_map(|row| &row[start..start + 3]).map(|&value| value.into()).collect()
    };
    for file in all_forms() {
        let points = file.read().unwrap();
        assert_eq!((points.coordinates, points.normals), (part(0), Some(part(3))), "{file:?}");
        assert_eq!(points.notes.len(), usize::from(file.extension == "pcd"));
    }
}

#[test]
fn ply_properties_may_have_any_width() {
    let header = "ply\nformat binary_little_endian 1.0\nelement vertex 1\nproperty uint64 stamp\n\
                  property int64 x\nproperty bool seen\nproperty half y\nproperty float z\nend_header\n";
    let (stamp, x, one_and_a_half) = (u64::MAX.to_le_bytes(), (-3i64).to_le_bytes(), [0x00, 0x3e]);
    let body = [&stamp[..], &x, &[1], &one_and_a_half, &7f32.to_le_bytes()].concat();
    assert_eq!(File::new("ply", header, body).read().unwrap().coordinates, [-3.0, 1.5, 7.0]);
}

#[test]
fn options_name_a_clouds_fields() {
    let options = PointOptions {
        coords: ["X", "2"].map(String::from).into(),
        value: Some("quality".into()),
        ..Default::default()
    };
    let points = points_with("ply", text_ply("\n").bytes, options).unwrap();
    assert_eq!(points.coordinates, [1.0, 3.0, 4.0, 0.125, -7.0, 9.0]);
    assert_eq!(points.values.unwrap(), [9.0; 3]);
}

#[test]
fn text_keeps_its_digits_and_its_gaps() {
    let header = format!("ply\nformat ascii 1.0\nelement vertex 2\n{XYZ}end_header\n");
    let points = File::new("ply", &header, "nan nan nan\n\n3600000.01 .5 1.\n").read().unwrap();
    assert_eq!((points.coordinates, points.rows), (vec![3_600_000.01, 0.5, 1.0], vec![1]));
}

#[test]
fn only_a_stated_viewpoint_is_passed_on() {
    let pose = |file: File| file.read().map(|p| (p.viewpoint, p.assumed_viewpoint)).unwrap();
    let at = |pose: &str| replaced(pcd("binary"), "0 0 0 1 0 0 0", pose);
    assert_eq!(pose(pcd("binary")), (None, true));
    let stated = |translation, quaternion| {
        (Some(suffstat_io::WrittenPose::Quaternion { translation, quaternion }), false)
    };
    assert_eq!(pose(at("1 2 3 1 0 0 0")), stated([1.0, 2.0, 3.0], [0.0, 0.0, 0.0, 1.0]));
    assert_eq!(pose(at("0 0 0 0 1 0 0")), stated([0.0; 3], [1.0, 0.0, 0.0, 0.0]));
    assert_eq!(pose(text_ply("\n")), (None, false));
    at("nan 0 0 1 0 0 0").assert_refused("VIEWPOINT");
}

#[test]
fn normals_that_belong_to_faces_are_left_out() {
    let creased = obj("f 1//1 2//1 3//1\nf 3//2 2//2 1//2\n", [0, 1, 2]);
    for file in [creased, obj("vn 1 0 0\n", [0, 1, 2])] {
        let points = file.read().unwrap();
        assert_eq!((points.rows.len(), points.normals, points.notes.len()), (3, None, 1));
    }
}

#[test]
fn false_claims_are_refused() {
    for file in counted_forms() {
        let (old, new) = match file.extension {
            "pcd" => ("POINTS 4", "POINTS 4000000000"),
            _ => ("vertex 3", "vertex 4000000000"),
        };
        replaced(file, old, new).assert_refused("claims 4000000000");
    }
    let header = format!(
        "ply\nformat binary_little_endian 1.0\nelement nothing 4000000000000\nelement vertex 1\n\
         {XYZ}property list uint double seen_by\nend_header\n"
    );
    File::new("ply", &header, [[0; 4], [0; 4], [0; 4], [255; 4]].concat())
        .assert_refused("past the end");
    replaced(text_ply("\n"), "3 0 1 2", "4000000000 0 1 2").assert_refused("4000000001");
    replaced(pcd("binary"), "COUNT 1", "COUNT 18446744073709551615").assert_refused("claims");
    replaced(pcd("binary"), "WIDTH 2", "WIDTH 3").assert_refused("WIDTH");
    for (offset, reason) in [(0, "compressed bytes"), (4, "unpack to")] {
        let mut file = pcd("binary_compressed");
        let sizes = file.bytes.windows(11).position(|part| part == b"compressed\n").unwrap() + 11;
        file.bytes[sizes + offset..][..4].fill(255);
        file.assert_refused(reason);
    }
}

#[test]
fn bad_content_is_located() {
    let ply = |old, new| replaced(text_ply("\n"), old, new);
    let word = ply("-2.5", "far").read().unwrap_err();
    assert!(matches!(word.cause, Cause::NotANumber { .. }) && word.line == Some(19), "{word}");
    ply("-2.5", "inf").assert_refused(r#"row 0: "inf" in column "y" is infinite"#);
    ply("3 0 1 2\n", "3 0 1 2\n3 0 1 2\n").assert_refused("more data");
    replaced(pcd("ascii"), "-2.5", "-2 5").assert_refused("line 12: 11 field(s)");
    obj("v 1 2", [0, 1, 2]).assert_refused("2 of its 3");
    obj("f 1 2 4\n", [0, 1, 2]).assert_refused("vertex 4");
    File::new("obj", "# nothing\n", "").assert_refused("no data");
}

proptest! {
    #![proptest_config(suffstat_testkit::config(512))]

    /// Only a cut within the last number of a text can leave a valid file.
    #[test]
    fn a_cut_is_refused_or_noted(mut file in select(counted_forms()), cut: Index) {
        let whole = file.bytes.len();
        file.bytes.truncate(cut.index(whole));
        if let Ok(points) = file.read() {
            prop_assert!(whole - file.bytes.len() <= 2 && points.rows.len() == 3);
            let is_noted = points.notes.iter().any(|note| note.to_string().contains("line end"));
            prop_assert!(is_noted || file.bytes.ends_with(b"\r"));
        }
    }

    #[test]
    fn damage_gives_an_error_or_finite_points(
        mut file in select(all_forms()),
        edits in prop::collection::vec((any::<Index>(), prop_oneof![any::<u8>(), b'0'..=b'9'], 0..20usize), 1..4),
        cut in prop::option::weighted(0.2, any::<Index>()),
    ) {
        for (place, byte, repeats) in edits {
            let place = place.index(file.bytes.len());
            let length = if repeats < 12 { 1 } else { 3 * (repeats - 12) };
            file.bytes.splice(place..=place, vec![byte; length]);
        }
        file.bytes.truncate(cut.map_or(usize::MAX, |cut| cut.index(file.bytes.len())));
        if let Ok(points) = file.read() {
            prop_assert!(are_whole_and_finite(&points));
        }
    }
}
