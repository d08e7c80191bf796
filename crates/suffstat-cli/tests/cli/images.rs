//! `select`, `thin`, `score` and `restore` on images.

use suffstat_io::BitDepth;

use crate::{
    folder::{Folder, assert_close, rmse},
    scenes::{disc, wave},
};

#[test]
fn a_selection_is_scored_and_restored() {
    let (folder, image) = (Folder::new(), disc(1, BitDepth::Eight, 1.0));
    folder.write_image("in.png", &image);
    let chosen = folder.run("select in.png -o k.csv -o k.json --scores s.npy --effort fast");
    assert_eq!([chosen.number("samples"), chosen.number("kept")], [480.0, 24.0]);
    let scored = folder.run("score in.png --kept k.csv");
    assert_close(&[scored.number("loss_nats") / chosen.number("loss_nats")], &[1.0], 1e-9);

    folder.run("restore k.json -o out.npy --std std.npy");
    let [restored, std, scores] =
        ["out.npy", "std.npy", "s.npy"].map(|name| folder.image(name).values);
    let errors = [rmse(&restored, &image.values), rmse(&std, &[0.0; 480])];
    assert_close(&errors, &[chosen.number("rmse_kept_only"); 2], 1e-9);
    let [rows, columns, values] = ["row", "col", "value"].map(|name| folder.column("k.csv", name));
    for ((row, column), value) in rows.iter().zip(columns).zip(values) {
        let pixel = (24.0 * row + column) as usize;
        assert_close(
            &[image.values[pixel], restored[pixel], std[pixel]],
            &[value, value, 0.0],
            1e-9,
        );
        assert!(scores[pixel].is_finite());
    }
}

#[test]
fn a_colour_image_is_thinned_to_a_bound_with_one_mask() {
    let (folder, image) = (Folder::new(), disc(3, BitDepth::Eight, 1.0));
    folder.write_image("in.png", &image);
    let report = folder.run("thin in.png --max-rmse 5 --effort fast -o k.json");
    folder.run("restore k.json -o out.npy");
    assert!(rmse(&folder.image("out.npy").values, &image.values) <= 5.0);
    assert!(report.number("kept") < 120.0);
}

#[test]
fn sixteen_bit_depth_keeps_its_bits_and_its_holes() {
    let (folder, mut depth) = (Folder::new(), disc(1, BitDepth::Sixteen, 300.0));
    depth.values[50..60].fill(0.0);
    folder.write_image("in.png", &depth);
    assert_eq!(folder.run("thin in.png --missing 0 --keep 100% -o k.json").number("kept"), 470.0);
    folder.run("restore k.json -o out.png");
    assert_eq!(folder.image("out.png"), depth);
    // A TIFF also declares its hole value.
    folder.run("restore k.json -o out.tif");
    depth.values[50..60].fill(f64::NAN);
    depth.nodata = Some(0.0);
    let back = folder.image("out.tif");
    depth.profile = back.profile.clone();
    assert_eq!(format!("{back:?}"), format!("{depth:?}"));
    folder.run("restore k.json -o out.png --fill-holes");
    assert!(folder.image("out.png").values.iter().all(|&value| value > 255.0));
}

#[test]
fn a_guide_gives_the_edges_and_is_needed_again() {
    let (folder, depth) = (Folder::new(), disc(1, BitDepth::Sixteen, 300.0));
    folder.write_image("depth.png", &depth);
    folder.write_image("view.png", &disc(3, BitDepth::Eight, 1.0));
    let plain = folder.run("thin depth.png --keep 10 --effort fast").number("rmse_kept_only");
    folder.run("thin depth.png --keep 10 --effort fast --guide view.png -o k.json");
    folder.run("restore k.json --guide view.png -o out.png");
    assert!(rmse(&folder.image("out.png").values, &depth.values) < 0.5 * plain);
    folder.attempt("restore k.json -o out.png").assert_refused(1, &["k.json", "--guide"]);
    folder.attempt("restore k.json --guide depth.png -o out.png").assert_refused(1, &["guide"]);
}

#[test]
fn constant_and_narrow_images_give_a_selection() {
    let folder = Folder::new();
    for (shape, values) in
        [([6, 7], vec![3.0; 42]), ([1, 40], wave(40)), ([40, 1], wave(40)), ([1, 1], vec![2.0])]
    {
        folder.write_array("in.npy", &shape, &values);
        let count = values.len().min(4);
        for command in ["select", "thin"] {
            let report = folder.run(&format!("{command} in.npy --keep {count} -o k.json"));
            assert!(report.number("loss_nats") >= 0.0 && report.number("kept") == count as f64);
            folder.run("restore k.json -o out.npy");
            let restored = folder.image("out.npy");
            assert_eq!([restored.height, restored.width], shape);
        }
    }
}
