//! What users stored with a release opens, whole, in every later one.

mod first;
mod second;

use std::{fs, path::Path};

use suffstat_io::Table;

use crate::folder::Folder;

/// The share of a quantity's scale by which rounding may move it.
const ROUNDING: f64 = 1e-6;
/// The share of its std by which a patched answer may move: loading builds the patches anew.
const PATCH_SLACK: f64 = 0.25;

/// A folder that holds a copy of each file that the release at `commit` wrote.
fn released(commit: &str) -> Folder {
    let folder = Folder::new();
    let stored = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cli/stored").join(commit);
    for entry in fs::read_dir(stored).unwrap().map(Result::unwrap) {
        folder.write(entry.file_name().to_str().unwrap(), fs::read(entry.path()).unwrap());
    }
    folder
}

/// A stored model's answers, as the release gave them and as they are in `now.csv`.
struct Answers {
    folder: Folder,
    released: String,
}

impl Answers {
    /// The places are the `released` columns that are marked `ask`, or else those before `mean`.
    #[track_caller]
    fn again(commit: &str, model: &str, released: String) -> Self {
        let folder = self::released(commit);
        let then = Table::read(folder.path(&released)).unwrap();
        let marked = then.names().iter().rposition(|name| name.starts_with("ask "));
        let asked = marked.map_or_else(|| then.column("mean").unwrap(), |last| last + 1);
        let places = |row: &str| row.split(',').take(asked).collect::<Vec<_>>().join(",") + "\n";
        folder.write(
            "at.csv",
            folder.text(&released).lines().map(places).collect::<String>().replace("ask ", ""),
        );
        folder.run(&format!("query {model} at.csv -o now.csv"));
        let now = Table::read(folder.path("now.csv")).unwrap();
        let lost = then.names()[asked..].iter().find(|name| now.column(name).is_err());
        assert_eq!(lost, None, "{model}");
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

    #[track_caller]
    fn assert_within_stds(&self, column: &str, share: f64, std: &str) {
        let (what, stds) = (format!("{}, {column}", self.released), self.then(std));
        assert_within(&what, &self.now(column), &self.then(column), |row| share * stds[row]);
    }
}

#[track_caller]
fn assert_within(what: &str, found: &[f64], expected: &[f64], tolerance: impl Fn(usize) -> f64) {
    assert!(!expected.is_empty() && found.len() == expected.len(), "{what}: {found:?}");
    for (row, (now, then)) in found.iter().zip(expected).enumerate() {
        let agrees = (now - then).abs() <= tolerance(row) || now.is_nan() && then.is_nan();
        assert!(agrees, "{what}, row {row}: {now}, but the release gave {then}");
    }
}

#[track_caller]
fn assert_rounds_to(what: &str, found: &[f64], expected: &[f64]) {
    let range = |pick: fn(f64, f64) -> f64| expected.iter().copied().fold(f64::NAN, pick);
    let spread = range(f64::max) - range(f64::min);
    assert_within(what, found, expected, |_| ROUNDING * spread);
}

/// Compares the released columns by name, so that columns may be added.
#[track_caller]
fn assert_same_table(folder: &Folder, found: &str, expected: &str) {
    let [now, then] = [found, expected].map(|name| Table::read(folder.path(name)).unwrap());
    assert_eq!(now.row_count(), then.row_count(), "{expected}");
    for (column, name) in then.names().iter().enumerate() {
        let (what, same) = (format!("{expected}, {name}"), now.column(name).unwrap());
        match then.numbers(column) {
            Ok(numbers) => assert_rounds_to(&what, &now.numbers(same).unwrap(), &numbers),
            Err(_) => (0..then.row_count())
                .for_each(|row| assert_eq!(now.text(row, same), then.text(row, column), "{what}")),
        }
    }
}

#[track_caller]
fn assert_same_image(folder: &Folder, found: &str, expected: &str) {
    let [now, then] = [found, expected].map(|name| folder.image(name));
    assert_eq!((now.width, now.height, now.depth), (then.width, then.height, then.depth));
    assert_rounds_to(expected, &now.values, &then.values);
}
