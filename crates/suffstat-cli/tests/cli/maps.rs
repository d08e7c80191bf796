//! The plot of a large 2-D scan.

use crate::{folder::Folder, scenes::circle_table};

/// A round room about (0, 0). A second, about (3, 3), puts it in the lower left of the plot.
fn rooms(misses: usize) -> Folder {
    let folder = Folder::new();
    let lines = |x: f64, y: f64| format!("{x},{y},0,0,1\n{},{},3,3,1", x + 3.0, y + 3.0);
    let short = circle_table("", misses, |x, y| format!("{},{},0,0,0", 0.9 * x, 0.9 * y));
    folder.write("in.csv", circle_table("x,y,ox,oy,hit", 40, lines) + &short);
    folder
}

#[test]
fn many_rays_are_drawn_as_a_map_and_few_as_outlines() {
    for (misses, is_map) in [(0, false), (1000, true)] {
        let folder = rooms(misses);
        folder.run("surface in.csv --plot plot.svg");
        let svg = folder.text("plot.svg");
        assert_eq!([svg.contains("unseen"), svg.contains("95% interval")], [is_map, !is_map]);
    }
}

#[test]
fn free_space_is_light_and_unseen_space_grey() {
    let folder = rooms(1000);
    folder.run("surface in.csv --plot plot.png");
    let image = folder.image("plot.png");
    let red = |across: f64, down: f64| {
        let row = (down * image.height as f64) as usize;
        image.values[row * image.width + (across * image.width as f64) as usize]
    };
    let (in_room, between_rooms) = (red(0.33, 0.73), red(0.33, 0.3));
    assert!(
        in_room > 245.0 && (150.0..220.0).contains(&between_rooms),
        "{in_room}, {between_rooms}"
    );
}

/// A sensor stands still in a round room, and repeats its readings to the last digit. A box is before it in
/// the second of six sweeps, and a wire in all.
#[test]
fn a_ghost_is_discarded_a_wire_is_kept_and_every_row_is_counted() {
    let mut table = String::from("x,y,ox,oy\n");
    for (sweep, beam) in (0..6).flat_map(|sweep| (0..360).map(move |beam| (sweep, beam))) {
        let range = match beam {
            10..30 if sweep == 1 => 1.0,
            180 => 1.0,
            _ => 3.0,
        };
        let (sin, cos) = f64::from(beam).to_radians().sin_cos();
        table += &format!("{:.3},{:.3},0,0\n", range * cos, range * sin);
    }
    let folder = Folder::with("in.csv", table);
    let report = folder.run("surface in.csv --noise 0.01 --save model.json --plot plot.svg");
    assert_eq!(report.keys["discarded"], serde_json::json!({"passed": 20, "merged": 1780}));
    assert_eq!(["points", "points_used"].map(|key| report.number(key)), [2160.0, 360.0]);
    let distances = folder.ask("0.94,0.34\n-1,0\n", "distance");
    assert!(distances[0] > 1.5 && distances[1].abs() < 0.02, "{distances:?}");
}

#[test]
fn a_hit_that_the_field_passes_over_is_counted_saved_and_drawn() {
    let ring = circle_table("x,y,nx,ny", 200, |x, y| format!("{x},{y},{x},{y}"));
    let folder = Folder::with("in.csv", ring + "\n1.3,0,0,1\n");
    let stiff = "--noise 0.02 --length-scale 5 --signal-std 2 --normal-noise 0.3";
    let report = folder.run(&format!("surface in.csv {stiff} --save model.json --plot plot.svg"));
    assert_eq!(report.number("unexplained"), 1.0);
    assert!((folder.ask("1.3,0.01\n", "distance")[0].abs() - 0.01).abs() < 1e-9);
    assert!(folder.text("plot.svg").contains("point obstacle"));
}
