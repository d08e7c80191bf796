//! Depth images as the input of `surface`.

use suffstat_io::{BitDepth, Image};

use crate::{
    folder::{Folder, assert_close},
    scenes::tabulate,
};

const CAMERA: &str = "--intrinsics 20,25,6.5,4.5 --resolution 8";

/// The plane z = 2 + x / 2 − y / 4 in millimetres, 14 wide and 10 high. The first pixel is `corner`.
fn wall(corner: f64) -> Vec<f64> {
    let mut depths = tabulate(140, |i| {
        let (right, down) = ((i % 14.0 - 6.5) / 20.0, ((i / 14.0).floor() - 4.5) / 25.0);
        (2000.0 / (1.0 - right / 2.0 + down / 4.0)).round()
    });
    depths[0] = corner;
    depths
}

fn images() -> Folder {
    let folder = Folder::new();
    folder.write_image("in.png", &Image::new(14, 10, 1, BitDepth::Sixteen, wall(0.0)));
    folder.write_image("in.tif", &Image::new(14, 10, 1, BitDepth::Float, wall(f64::NAN)));
    folder.write_array("in.npy", &[10, 14], &wall(f64::NAN));
    folder
}

#[test]
fn each_pixel_but_the_holes_is_a_ray_from_the_camera() {
    let folder = images();
    for name in ["in.png", "in.tif", "in.npy"] {
        let saves = "--save model.json --save-kept kept.csv";
        let report = folder.run(&format!("surface {name} {CAMERA} --depth-scale 1000 {saves}"));
        assert_eq!(["points", "rays"].map(|key| report.number(key)), [139.0; 2]);
        assert_eq!(folder.column("kept.csv", "index")[0], 1.0);
        assert_close(&folder.ask("0.4,0,2.2\n0,0.2,1.95\n", "distance"), &[0.0; 2], 0.003);
        assert_close(&folder.ask("0,0,1.9\n0,0,2.05\n", "p_inside"), &[0.0, 1.0], 0.2);
    }
}

#[test]
fn a_missing_scale_and_intrinsics_of_another_size_are_noted() {
    let notes = images().run("surface in.png --intrinsics 40,50,13.5,9.5 --resolution 8").notes;
    assert!(notes.contains("--depth-scale") && notes.contains("14×10"), "{notes}");
}

#[test]
fn an_image_and_its_camera_must_come_together() {
    let folder = images();
    folder.write("in.csv", "x,y\n0,1\n");
    folder.write_array("list.npy", &[70, 2], &wall(1.0));
    for (arguments, status) in [
        ("in.png", 2),
        ("in.npy", 1),
        ("in.png --depth-scale 1000", 2),
        ("in.png --intrinsics 20,25,6.5", 2),
        ("in.png --intrinsics 0,25,6.5,4.5", 2),
        ("in.csv --intrinsics 20,25,6.5,4.5", 2),
        ("list.npy --intrinsics 20,25,6.5,4.5", 1),
    ] {
        folder.attempt(&format!("surface {arguments}")).assert_refused(status, &["--intrinsics"]);
    }
}

#[test]
fn what_is_no_depth_image_is_refused() {
    let folder = Folder::new();
    folder.write_image("colour.png", &Image::new(14, 10, 3, BitDepth::Eight, vec![9.0; 420]));
    folder.write_array("negative.npy", &[10, 14], &wall(-1.0));
    folder.write_array("blank.npy", &[10, 14], &[0.0; 140]);
    for (name, cause) in
        [("colour.png", "one channel"), ("negative.npy", "row 0, column 0"), ("blank.npy", "hole")]
    {
        folder.attempt(&format!("surface {name} {CAMERA}")).assert_refused(1, &[name, cause]);
    }
}

#[test]
fn the_pixels_between_the_sides_of_an_outline_are_left_out_and_counted() {
    let (folder, row) = (Folder::new(), [vec![1.0; 20], vec![1.6], vec![2.5; 19]].concat());
    folder.write_array("in.npy", &[10, 40], &row.repeat(10));
    let report = folder
        .run("surface in.npy --intrinsics 50,50,19.5,4.5 --resolution 8 --save-kept kept.csv");
    assert_eq!(["points", "points_used"].map(|key| report.number(key)), [400.0, 390.0]);
    assert_eq!(report.keys["discarded"], serde_json::json!({"mixed": 10}));
    assert!(!folder.column("kept.csv", "z").contains(&1.6));
}

#[test]
fn a_camera_may_be_a_matrix_or_a_file_and_may_mirror_y() {
    let folder = images();
    folder.write("camera.txt", "20 0 6.5\n0 25 4.5\n0 0 1\n");
    folder.write(
        "camera.json",
        r#"{"width": 14, "intrinsic_matrix": [20, 0, 0, 0, 25, 0, 6.5, 4.5, 1]}"#,
    );
    let heights = |camera: &str| {
        folder.run(&format!(
            "surface in.png --intrinsics {camera} --resolution 4 --save-kept kept.csv"
        ));
        folder.column("kept.csv", "y")
    };
    let expected = heights("20,25,6.5,4.5");
    for camera in ["camera.txt", "camera.json", "20,0,6.5,0,25,4.5,0,0,1"] {
        assert_eq!(heights(camera), expected);
    }
    assert_eq!(heights("20,-25,6.5,4.5").iter().map(|y| -y).collect::<Vec<_>>(), expected);
}
