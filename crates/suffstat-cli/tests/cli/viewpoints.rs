//! The two readings of a PCD's `VIEWPOINT`.

use suffstat::gpis::{Pose, geometry::vector::unit};

use crate::folder::{Folder, assert_close};

/// What a camera at this pose sees of the corner where x, y and z reach 2, with a noise along its beams.
fn scan(pose: &Pose<3>) -> Vec<[f64; 3]> {
    let point = |pixel: u32| {
        let way = unit([f64::from(pixel % 20) - 9.5, f64::from(pixel / 20) - 9.5, 40.0]).unwrap();
        let (origin, turned) = (pose.translation(), pose.rotate(way));
        let ranges =
            (0..3).map(|axis| (2.0 - origin[axis]) / turned[axis]).filter(|&range| range > 0.0);
        way.map(|x| {
            x * (ranges.clone().fold(f64::MAX, f64::min) + 0.01 * f64::from(pixel * pixel).sin())
        })
    };
    (0..400).map(point).collect()
}

fn pcd(points: &[[f64; 3]], pose: &Pose<3>) -> String {
    let ([x, y, z], [qx, qy, qz, qw]) = (pose.translation(), pose.quaternion());
    let rows = points.iter().map(|[x, y, z]| format!("{x:.6} {y:.6} {z:.6}\n"));
    format!(
        "FIELDS x y z\nSIZE 4 4 4\nTYPE F F F\nVIEWPOINT {x} {y} {z} {qw} {qx} {qy} {qz}\nPOINTS {}\nDATA ascii\n",
        points.len()
    ) + &rows.collect::<String>()
}

fn poses() -> [Pose<3>; 2] {
    [([0.6, 0.2, -0.9], [-0.25, 0.2, 0.0, 1.0]), ([-0.7, 0.3, 0.2], [-0.2, 0.5, 0.3, 1.0])]
        .map(|(place, quaternion)| Pose::of_quaternion(place, unit(quaternion).unwrap()).unwrap())
}

#[test]
fn scans_in_either_frame_give_the_same_points_and_rays() {
    let (folder, poses) = (Folder::new(), poses());
    let world =
        poses.map(|pose| scan(&pose).iter().map(|&point| pose.apply(point)).collect::<Vec<_>>());
    for (number, pose) in poses.iter().enumerate() {
        folder.write(&format!("sensor{number}.pcd"), pcd(&scan(pose), pose));
        folder.write(&format!("world{number}.pcd"), pcd(&world[number], pose));
    }
    folder.write(
        "poses.txt",
        poses
            .map(|pose| format!("{:?}\n", pose.matrix().concat()).replace(['[', ']'], ""))
            .concat(),
    );
    for (inputs, finding, count) in [
        ("sensor0.pcd sensor1.pcd", "sensor's frame", 2),
        ("world0.pcd world1.pcd", "world's frame", 2),
        ("sensor0.pcd", "sensor's frame", 1),
        ("sensor0.pcd sensor1.pcd --poses poses.txt", "replace the VIEWPOINT", 2),
    ] {
        let report =
            folder.run(&format!("surface {inputs} --resolution 4 --smooth --save-kept kept.csv"));
        assert!(report.notes.contains(finding), "{}", report.notes);
        let expected: Vec<_> = world[..count].concat().iter().map(|point| point[0]).collect();
        assert_close(&folder.column("kept.csv", "x"), &expected, 1e-5);
        assert_close(&folder.column("kept.csv", "ox")[..1], &[0.6], 1e-9);
    }
}

#[test]
fn points_that_show_no_frame_need_the_flag() {
    let (pose, folder) = (Pose::shift([0.2, 0.0, 0.0]), Folder::new());
    let points = scan(&Pose::default());
    folder.write(
        "in.pcd",
        pcd(
            &(0..400)
                .map(|row| points[row * row * 40 % 400 / 40 * 40 + row * 17 % 40])
                .collect::<Vec<_>>(),
            &pose,
        ),
    );
    folder.attempt("surface in.pcd").assert_refused(1, &["in.pcd", "--pcd-frame"]);
    let first = |flag| {
        folder.run(&format!("surface in.pcd {flag} --resolution 4 --save-kept kept.csv"));
        folder.column("kept.csv", "x")[0] - points[0][0]
    };
    assert_close(
        &["--pcd-frame sensor", "--pcd-frame world", "--no-viewpoint"].map(first),
        &[0.2, 0.0, 0.0],
        1e-5,
    );
}
