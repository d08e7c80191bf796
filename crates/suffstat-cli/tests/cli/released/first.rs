//! The files of the first release. `stored/9d41647/README.md` says how each was made.

use super::{Answers, PATCH_SLACK, assert_same_image, assert_same_table, assert_within, released};

const COMMIT: &str = "9d41647";
const KERNELS: [&str; 4] = ["se", "matern32", "matern52", "thin-plate"];

#[track_caller]
fn answers(name: &str) -> Answers {
    Answers::again(COMMIT, &format!("{name}.json"), format!("{name}.csv"))
}

/// A std is now calibrated, which narrows none below 0.7 of what it was.
#[track_caller]
fn assert_no_surer(answers: &Answers, std: &str) {
    let mut pairs = answers.now(std).into_iter().zip(answers.then(std));
    assert!(pairs.all(|(now, then)| now > 0.7 * then), "{}, {std}", answers.released);
}

#[track_caller]
fn assert_same_fields(names: impl IntoIterator<Item = impl AsRef<str>>) {
    for answers in names.into_iter().map(|name| answers(name.as_ref())) {
        ["mean", "nx", "ny"].into_iter().for_each(|column| answers.assert_unchanged(column));
        answers.assert_within_stds("distance", 0.1, "distance_std");
        assert_no_surer(&answers, "std");
    }
}

#[test]
fn signals_restore_as_they_did() {
    let folder = released(COMMIT);
    for name in ["dated", "channels", "selected", "refitted-signal"] {
        folder.run(&format!("restore {name}.json -o now.csv --std std.csv"));
        assert_same_table(&folder, "now.csv", &format!("{name}.csv"));
        assert_same_table(&folder, "std.csv", &format!("{name}-std.csv"));
    }
}

#[test]
fn images_restore_as_they_did() {
    let folder = released(COMMIT);
    for (name, flags) in [("colour", ""), ("guided", "--guide guide.png"), ("refitted-image", "")] {
        folder.run(&format!("restore {name}.json {flags} -o now.npy --std std.npy"));
        assert_same_image(&folder, "now.npy", &format!("{name}.npy"));
        assert_same_image(&folder, "std.npy", &format!("{name}-std.npy"));
        folder.run(&format!("restore {name}.json {flags} -o now.png"));
        assert_same_image(&folder, "now.png", &format!("{name}.png"));
    }
}

#[test]
fn holes_are_filled_as_they_were() {
    let folder = released(COMMIT);
    for name in ["dated", "channels"] {
        folder.run(&format!("restore {name}.json --fill-holes -o now.csv"));
        assert_same_table(&folder, "now.csv", &format!("{name}-filled.csv"));
    }
    folder.run("restore guided.json --guide guide.png --fill-holes -o now.npy");
    assert_same_image(&folder, "now.npy", "guided-filled.npy");
}

#[test]
fn regressions_answer_as_they_did() {
    for kind in KERNELS.into_iter().chain(["linear", "noise-column", "dates"]) {
        let Answers { folder, released } = answers(&format!("fit-{kind}"));
        assert_same_table(&folder, "now.csv", &released);
    }
}

#[test]
fn curves_and_surfaces_of_each_kernel_answer_as_they_did() {
    assert_same_fields(KERNELS.map(|kernel| format!("curve-{kernel}")));
    assert_same_fields(KERNELS.map(|kernel| format!("surface-{kernel}")));
}

#[test]
fn surfaces_from_each_kind_of_observation_answer_as_they_did() {
    assert_same_fields(["free-space", "no-normals", "some-normals", "kept-contacts", "level-set"]);
}

#[test]
fn a_patched_surface_answers_within_a_quarter_of_its_std() {
    let answers = answers("patched");
    for (value, std) in [("mean", "std"), ("distance", "distance_std")] {
        answers.assert_within_stds(value, PATCH_SLACK, std);
        assert_no_surer(&answers, std);
    }
    // No std is given for a normal. This is the noise on the scan's own normals.
    for name in ["nx", "ny", "nz"] {
        assert_within(name, &answers.now(name), &answers.then(name), |_| 0.02);
    }
}
