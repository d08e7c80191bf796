//! `fill`, and `fit` from neighbours.

use suffstat::{FillOptions, mrf::Samples};
use suffstat_io::{BitDepth, Image};

use crate::folder::{Folder, assert_close};

#[test]
fn a_log_keeps_its_text_and_its_whole_numbers() {
    let row = |hour: usize| {
        let (is_lost, level) =
            ((100..110).contains(&hour), (hour % 24).abs_diff(12) * 10 + hour * hour % 3);
        let level = if is_lost { String::new() } else { level.to_string() };
        format!(
            "2024-03-{:02} {:02}:00,site {},{level},{hour}.5\n",
            hour / 24 + 1,
            hour % 24,
            hour % 2
        )
    };
    let input: String = std::iter::once("time,site,level,other\n".into())
        .chain((0..240).filter(|&hour| hour != 200).map(row))
        .collect();
    let folder = Folder::with("in.csv", &input);
    let report = folder.run("fill in.csv -o out.csv --std std.csv --plot fill.svg");
    assert_eq!(
        (report.number("filled"), &report.keys["channels"][0]["name"]),
        (10.0, &"level".into())
    );
    assert!(report.notes.contains("skip about 1 row"), "{}", report.notes);
    let output = folder.text("out.csv");
    let changed = input.lines().zip(output.lines()).filter(|(before, after)| before != after);
    assert!(changed.map(|(before, _)| before.contains(",,")).eq([true; 10]));
    assert_close(&folder.column("out.csv", "level")[106..110], &[21.0, 11.0, 1.0, 11.0], 2.0);
    assert_eq!(folder.column("std.csv", "level").iter().filter(|&&std| std > 0.0).count(), 10);
    assert!(folder.text("fill.svg").contains("95% interval"));
}

#[test]
fn a_raster_keeps_its_type_its_place_and_its_measured_values() {
    use BitDepth::*;
    let folder = Folder::with("placed.tif", include_bytes!("rasters/nodata_9999.tif"));
    let georeference = folder.image("placed.tif").georeference;
    for (depth, base) in [
        (Eight, 200.0),
        (Sixteen, 6e4),
        (ThirtyTwo, 4e9),
        (SignedEight, -90.0),
        (SignedSixteen, -3e4),
        (SignedThirtyTwo, -2e9),
        (Float, 0.25),
        (Double, 0.1),
    ] {
        let truth = Vec::from_iter((0..144).map(|pixel| base + f64::from(pixel % 12 + pixel / 12)));
        let mut image = Image::new(12, 12, 1, depth, truth.clone());
        (image.georeference, image.nodata) = (georeference.clone(), Some(99.0));
        image.values[64..68].fill(f64::NAN);
        folder.write_image("in.tif", &image);
        folder.run("fill in.tif -o out.tif --std std.tif");
        let [filled, std] = ["out.tif", "std.tif"].map(|name| folder.image(name));
        assert_eq!(
            (filled.depth, filled.nodata, &filled.georeference, &std.georeference),
            (depth, Some(99.0), &georeference, &georeference)
        );
        assert_close(&filled.values, &truth, 0.1);
        assert!(
            image
                .values
                .iter()
                .zip(&filled.values)
                .all(|(before, after)| before.is_nan() || before == after)
        );
    }
}

#[test]
fn a_void_in_one_band_leaves_the_others_as_they_were() {
    let mut image = Image::new(
        10,
        10,
        3,
        BitDepth::Float,
        Vec::from_iter((0..300).map(|place| f64::from(place * place % 53))),
    );
    image.values[140..145].fill(f64::NAN);
    let folder = Folder::new();
    folder.write_image("in.tif", &image);
    assert_eq!(folder.run("fill in.tif -o out.tif").number("filled"), 5.0);
    let filled = folder.image("out.tif").values;
    assert!(
        (0..300).all(|place| (filled[place] == image.values[place]) != (140..145).contains(&place))
    );
    folder.attempt("fill in.tif -o out.png").assert_refused(2, &["out.png", ".tif"]);
}

#[test]
fn the_command_gives_what_the_crate_does() {
    let values = Vec::from_iter(
        (0..900)
            .map(|pixel| if pixel % 7 == 0 { f64::NAN } else { f64::from(pixel * pixel % 101) }),
    );
    let folder = Folder::new();
    folder.write_array("in.npy", &[30, 30], &values);
    let filled =
        suffstat::fill(&Samples::image(30, 30, 1, values).unwrap(), &FillOptions::default())
            .unwrap();
    for threads in [1, 3] {
        folder.run(&format!(
            "fill in.npy -o out.npy --std std.npy --plot fill.png --threads {threads}"
        ));
        assert_eq!(
            (&folder.image("out.npy").values[..], &folder.image("std.npy").values[..]),
            (filled.samples().values(), filled.std())
        );
    }
}

#[test]
fn no_holes_no_values_and_a_guide_of_another_size() {
    let folder = Folder::with("whole.csv", "level\n1.5\n2\n4\n");
    assert!(folder.run("fill whole.csv -o out.csv").notes.contains("there are no holes"));
    assert_eq!(folder.text("out.csv"), folder.text("whole.csv"));
    folder.write_array("empty.npy", &[2, 2], &[f64::NAN; 4]);
    folder.attempt("fill empty.npy -o out.npy").assert_refused(1, &["empty.npy", "missing"]);
    folder.write_array("in.npy", &[2, 2], &[1.0, f64::NAN, 2.0, 3.0]);
    folder.write_array("guide.npy", &[2, 3], &[1.0; 6]);
    folder.attempt("fill in.npy --guide guide.npy -o out.npy").assert_refused(1, &["guide", "3"]);
}

#[test]
fn a_fit_from_neighbours_says_so() {
    let rows = (0..300).map(|row| {
        format!("{},{},{}\n", row % 20, row / 20, f64::from(row % 20 + row * row % 3).sin())
    });
    let folder = Folder::with("in.csv", rows.collect::<String>());
    let report = folder.run("fit in.csv --value 2 --kernel matern32 --neighbours 40 -o model.json");
    assert_eq!((report.number("neighbours"), &report.keys["exact"]), (40.0, &false.into()));
    assert!(folder.text("model.json").contains("\"neighbours\":40"));
    assert!(
        folder
            .attempt("fit in.csv --value 2 --kernel matern32 --neighbours 40")
            .stdout
            .contains("approximately")
    );
    assert_eq!(
        folder.run("fit in.csv --value 2 --kernel matern32 --neighbours 40 --keep 30").keys["loss_exact"],
        false
    );
    assert_eq!(
        folder.run("fit in.csv --value 2 --kernel matern32 --neighbours 300").keys["exact"],
        true
    );
}

#[test]
fn hours_that_were_never_measured_are_named() {
    let notes = |is_lost: &dyn Fn(usize) -> bool| {
        let row = |hour: usize| {
            let level = if is_lost(hour) { String::new() } else { (hour * hour % 17).to_string() };
            format!("2024-03-{:02} {:02}:00,{level}\n", hour / 24 + 1, hour % 24)
        };
        let rows = std::iter::once("time,level\n".into()).chain((0..120).map(row));
        Folder::with("in.csv", rows.collect::<String>()).run("fill in.csv -o out.csv").notes
    };
    assert!(
        notes(&|hour| (11..14).contains(&(hour % 24)))
            .contains("15 value(s) of \"level\" lie at hours")
    );
    assert!(!notes(&|hour| (24..60).contains(&hour)).contains("never measured"));
}

#[test]
fn partial_transparency_comes_back() {
    let folder = Folder::with("in.png", {
        let pixel =
            |x: u32, y: u32| image::LumaA([(x + y) as u8, [0, 128, 255][x.min(2) as usize]]);
        let mut bytes = std::io::Cursor::new(Vec::new());
        let picture = image::GrayAlphaImage::from_fn(8, 8, pixel);
        picture.write_to(&mut bytes, image::ImageFormat::Png).unwrap();
        bytes.into_inner()
    });
    assert_eq!(folder.run("fill in.png -o filled.png").number("filled"), 16.0);
    folder.run("thin in.png --max-error 0 -o k.suff");
    folder.run("restore k.suff -o back.png");
    let [before, filled, back] =
        ["in.png", "filled.png", "back.png"].map(|name| folder.image(name));
    assert_eq!((before.channel_count, before.profile.alpha_channel()), (2, Some(1)));
    assert_eq!(format!("{back:?}"), format!("{before:?}"));
    assert!(
        before
            .values
            .iter()
            .zip(&filled.values)
            .all(|(was, now)| was == now || was.is_nan() && *now >= 0.0)
    );
}
