//! The files of the first release. `stored/9d41647/README.md` says how each was made.

use suffstat_io::Table;

use super::{PATCH_SLACK, assert_same_image, assert_same_table, assert_within, released};
use crate::folder::{Folder, assert_close};

const COMMIT: &str = "9d41647";
const KERNELS: [&str; 4] = ["se", "matern32", "matern52", "thin-plate"];

/// Asks the model `name` again at the places of its released answers, into `now.csv`.
#[track_caller]
fn query_again(folder: &Folder, name: &str) {
    let answers = format!("{name}.csv");
    let table = Table::read(folder.path(&answers)).unwrap();
    let axes = table.names().iter().take_while(|column| *column != "mean");
    let places: Vec<_> = axes.map(|axis| (&**axis, folder.column(&answers, axis))).collect();
    let columns: Vec<_> = places.iter().map(|(axis, values)| (*axis, &values[..])).collect();
    folder.write_table("at.csv", &columns);
    folder.run(&format!("query {name}.json at.csv -o now.csv"));
}

#[track_caller]
fn assert_same_answers(names: impl IntoIterator<Item = impl AsRef<str>>) {
    let folder = released(COMMIT);
    for name in names {
        query_again(&folder, name.as_ref());
        assert_same_table(&folder, "now.csv", &format!("{}.csv", name.as_ref()));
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
    let kinds = KERNELS.into_iter().chain(["linear", "noise-column", "dates"]);
    assert_same_answers(kinds.map(|kind| format!("fit-{kind}")));
}

#[test]
fn curves_and_surfaces_of_each_kernel_answer_as_they_did() {
    assert_same_answers(KERNELS.map(|kernel| format!("curve-{kernel}")));
    assert_same_answers(KERNELS.map(|kernel| format!("surface-{kernel}")));
}

#[test]
fn surfaces_from_each_kind_of_observation_answer_as_they_did() {
    assert_same_answers(["free-space", "no-normals", "some-normals", "kept-contacts", "level-set"]);
}

#[test]
fn a_patched_surface_answers_within_a_quarter_of_its_std() {
    let folder = released(COMMIT);
    query_again(&folder, "patched");
    let now = |name: &str| folder.column("now.csv", name);
    let then = |name: &str| folder.column("patched.csv", name);
    for (value, std) in [("mean", "std"), ("distance", "distance_std")] {
        let stds = then(std);
        for name in [value, std] {
            assert_within(name, &now(name), &then(name), |row| PATCH_SLACK * stds[row]);
        }
    }
    // The most that such changes of the mean and the std can move Φ(−mean/std).
    assert_close(&now("p_inside"), &then("p_inside"), 0.17);
    // No std is given for a normal. This is the noise on the scan's own normals.
    for name in ["nx", "ny", "nz"] {
        assert_within(name, &now(name), &then(name), |_| 0.02);
    }
}
