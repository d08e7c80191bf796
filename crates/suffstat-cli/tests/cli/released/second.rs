//! The files of release 0.1.0. `stored/325246a/README.md` says what is pinned.

use super::{Answers, PATCH_SLACK, assert_same_image, assert_same_table, released};

const COMMIT: &str = "325246a";

#[track_caller]
fn answers(name: &str) -> Answers {
    Answers::again(COMMIT, &format!("{name}.json"), format!("{name}.json.csv"))
}

/// Nine in ten of the distances lie within the band that the release gave them.
#[track_caller]
fn assert_distances_within_their_bands(answers: &Answers) {
    let [now, then, stds] =
        [answers.now("distance"), answers.then("distance"), answers.then("distance_std")];
    let within = (0..then.len()).filter(|&i| (now[i] - then[i]).abs() <= 2.0 * stds[i]).count();
    assert!(!then.is_empty() && 10 * within >= 9 * then.len(), "{}: {within}", answers.released);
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
        answers(name).assert_unchanged("mean");
    }
}

#[test]
fn a_placement_fills_as_it_did() {
    let answers = answers("placement");
    ["a", "b", "c", "d", "e", "f"].into_iter().for_each(|column| answers.assert_unchanged(column));
}

#[test]
fn each_form_of_surface_gives_the_means_that_it_gave() {
    for name in [
        "surface-rays",
        "surface-wall",
        "surface-creased",
        "surface-serrated",
        "map",
        "map-grazing",
    ] {
        let answers = answers(name);
        answers.assert_unchanged("mean");
        assert_distances_within_their_bands(&answers);
    }
}

#[test]
fn a_patched_surface_stays_within_a_quarter_of_its_std() {
    let answers = answers("surface-patched");
    answers.assert_within_stds("mean", PATCH_SLACK, "std");
    assert_distances_within_their_bands(&answers);
}
