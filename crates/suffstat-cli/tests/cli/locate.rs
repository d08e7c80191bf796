//! `locate`.

use std::path::Path;

use crate::folder::{Folder, assert_close};

/// The pebble's touches, and some more from a frame at (30, −20, 10) that is turned a quarter about z.
fn pebble() -> Folder {
    let (folder, data) =
        (Folder::new(), Path::new(env!("CARGO_MANIFEST_DIR")).join("../../docs/data"));
    folder.write("touches.csv", std::fs::read(data.join("simulated_touches.csv")).unwrap());
    folder.write("grasp.csv", std::fs::read(data.join("simulated_grasp.csv")).unwrap());
    folder.run(
        "surface touches.csv --resolution 24 -o mesh.ply -o mesh.obj -o mesh.stl --save model.json",
    );
    folder
}

#[test]
fn a_model_and_each_format_of_its_mesh_give_the_pose_which_reads_back() {
    let folder = pebble();
    for (map, guess) in [
        ("model.json", ""),
        ("mesh.ply", ""),
        ("mesh.obj", "--guess pose.csv"),
        ("mesh.stl", "--guess 0,-1,0,28,1,0,0,-20,0,0,1,12"),
        ("model.json", "--guess 28,-20,12,0,0,0.7,0.71"),
    ] {
        let report = folder.run(&format!("locate {map} grasp.csv {guess} -o found.csv"));
        folder.write("pose.csv", folder.bytes("found.csv"));
        assert_close(
            &["tx", "ty", "tz"].map(|name| folder.column("pose.csv", name)[0]),
            &[30.0, -20.0, 10.0],
            1.5,
        );
        assert_close(&[folder.column("pose.csv", "qz")[0]], &[0.707], 0.02);
        assert_eq!(report.keys["searched"], guess.is_empty());
        assert_eq!(report.keys["covariance"][5].as_array().unwrap().len(), 6);
    }
    let poses = ["1", "3"].map(|threads| {
        folder.run(&format!("locate model.json grasp.csv --threads {threads}")).keys
    });
    assert_eq!(poses[0], poses[1]);
}

#[test]
fn what_cannot_be_located_is_refused() {
    let folder = pebble();
    folder.write("flat.csv", "x,y\n0,1\n");
    folder.write("two.csv", "x,y,z\n0,0,1\n0,1,0\n");
    folder.write("cloud.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\n");
    for (arguments, words) in [
        ("model.json flat.csv", ["flat.csv", "2-D"]),
        ("model.json two.csv", ["two.csv", "too few"]),
        ("cloud.obj grasp.csv", ["cloud.obj", "no faces"]),
        ("mesh.ply grasp.csv --guess 900,0,0,0,0,0,1", ["guess", "from any surface"]),
        ("mesh.ply grasp.csv --guess 2,0,0,0,0,2,0,0,0,0,2,0", ["pose 0", "scales"]),
    ] {
        folder.attempt(&format!("locate {arguments}")).assert_refused(1, &words);
    }
}
