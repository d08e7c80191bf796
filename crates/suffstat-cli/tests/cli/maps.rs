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
        assert_eq!([svg.contains("unseen"), svg.contains("95% band")], [is_map, !is_map]);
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
