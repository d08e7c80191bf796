//! The files of release 0.1.0. `stored/325246a/README.md` says what is pinned.

use suffstat_io::Table;

use super::{
    PATCH_SLACK, assert_rounds_to, assert_same_image, assert_same_table, assert_within, released,
};
use crate::folder::Folder;

const COMMIT: &str = "325246a";

/// A stored model's answers, as the release gave them and as they are now.
struct Answers {
    folder: Folder,
    released: String,
}

impl Answers {
    #[track_caller]
    fn of(name: &str) -> Self {
        let (folder, released) = (released(COMMIT), format!("{name}.json.csv"));
        let text = folder.text(&released);
        let asked = text.split(',').take_while(|column| column.starts_with("ask ")).count();
        let places = text.lines().map(|row| row.split(',').take(asked).collect::<Vec<_>>());
        let places: Vec<String> = places.map(|cells| cells.join(",")).collect();
        folder.write("at.csv", places.join("\n").replace("ask ", ""));
        folder.run(&format!("query {name}.json at.csv -o now.csv"));

        let [now, then] =
            ["now.csv", &released].map(|file| Table::read(folder.path(file)).unwrap());
        let lost: Vec<_> =
            then.names()[asked..].iter().filter(|c| now.column(c).is_err()).collect();
        assert!(lost.is_empty(), "{name} no longer gives {lost:?}");
        Self { folder, released }
    }

    fn now(&self, column: &str) -> Vec<f64> {
        self.folder.column("now.csv", column)
    }

    fn then(&self, column: &str) -> Vec<f64> {
        self.folder.column(&self.released, column)
    }

    #[track_caller]
    fn assert_unchanged(&self, column: &str) {
        let what = format!("{}, {column}", self.released);
        assert_rounds_to(&what, &self.now(column), &self.then(column));
    }

    /// Nine in ten of the distances lie within the band that the release gave them.
    #[track_caller]
    fn assert_distances_within_their_bands(&self) {
        let (now, then, stds) =
            (self.now("distance"), self.then("distance"), self.then("distance_std"));
        let within = (0..then.len()).filter(|&i| (now[i] - then[i]).abs() <= 2.0 * stds[i]).count();
        assert!(!then.is_empty() && 10 * within >= 9 * then.len(), "{}: {within}", self.released);
    }
}

#[test]
fn logs_restore_as_they_did() {
    let folder = released(COMMIT);
    for name in ["kept-angle.json", "kept-angle.suff", "kept-gridded.suff", "kept-log.suff"] {
        folder.run(&format!("restore {name} -o now.csv"));
        assert_same_table(&folder, "now.csv", &format!("{name}.csv"));
    }
}

#[test]
fn rasters_restore_as_they_did() {
    let folder = released(COMMIT);
    for name in ["kept-geotiff.suff", "kept-laplace.suff", "kept-triangles.json"] {
        folder.run(&format!("restore {name} -o now.npy"));
        assert_same_image(&folder, "now.npy", &format!("{name}.npy"));
    }
}

#[test]
fn regressions_give_the_means_that_they_gave() {
    for name in ["fit-formula", "fit-scales", "fit-season", "fit-wild"] {
        Answers::of(name).assert_unchanged("mean");
    }
}

#[test]
fn a_placement_fills_as_it_did() {
    let answers = Answers::of("placement");
    ["a", "b", "c", "d", "e", "f"].into_iter().for_each(|column| answers.assert_unchanged(column));
}

#[test]
fn each_form_of_surface_gives_the_means_that_it_gave() {
    for name in ["surface-rays", "surface-wall", "surface-creased", "map"] {
        let answers = Answers::of(name);
        answers.assert_unchanged("mean");
        answers.assert_distances_within_their_bands();
    }
}

#[test]
fn a_patched_surface_stays_within_a_quarter_of_its_std() {
    let answers = Answers::of("surface-patched");
    let stds = answers.then("std");
    assert_within("mean", &answers.now("mean"), &answers.then("mean"), |i| PATCH_SLACK * stds[i]);
    answers.assert_distances_within_their_bands();
}
