//! Clouds without normals: their viewpoint, and what is kept of them.

use crate::folder::Folder;

/// A PCD with the default viewpoint, of a unit ball at z = 5 up to the height `top` above its centre.
fn ball_below(top: f64) -> String {
    let rows = (0..80).map(|index| {
        let (z, turn) =
            (-1.0 + (top + 1.0) * (f64::from(index) + 0.5) / 80.0, 2.4 * f64::from(index));
        let radius = (1.0 - z * z).sqrt();
        format!("{} {} {}\n", radius * turn.cos(), radius * turn.sin(), z + 5.0)
    });
    "FIELDS x y z\nSIZE 8 8 8\nTYPE F F F\nVIEWPOINT 0 0 0 1 0 0 0\nPOINTS 80\nDATA ascii\n"
        .to_owned()
        + &rows.collect::<String>()
}

#[test]
fn a_default_viewpoint_counts_only_if_it_sees_every_point() {
    let folder = Folder::new();
    folder.write("cap.pcd", ball_below(-0.3));
    assert!(folder.run("surface cap.pcd --resolution 6").notes.contains("took the sensor"));
    folder.write("ball.pcd", ball_below(1.0));
    let report = folder.run("surface ball.pcd --resolution 6 --save model.json");
    assert!(report.notes.contains("passed over"));
    let means = folder.ask("0,0,3.8\n0,0,5\n0,0,6.2\n", "mean");
    assert!(means[0] > 0.0 && means[1] < 0.0 && means[2] > 0.0, "{means:?}");
}

#[test]
fn estimated_normals_do_not_come_back_as_measured() {
    let folder = Folder::new();
    folder.write("ball.pcd", ball_below(1.0));
    folder.run("surface ball.pcd --resolution 6 --save-kept kept.csv --save model.json");
    assert!(folder.text("kept.csv").starts_with("index,x,y,z,nx,ny,nz,estimated_normal\n"));
    let stds = folder.ask("0,0,6.1\n", "std");
    folder.run("surface kept.csv --resolution 6 --save model.json");
    assert_eq!(folder.ask("0,0,6.1\n", "std"), stds);
    folder.run("surface kept.csv --normals nx,ny,nz --resolution 6 --save-kept again.csv");
    assert!(folder.text("again.csv").starts_with("index,x,y,z,nx,ny,nz\n"));
}
