//! A temporary folder to run the command in.

use std::{
    fs,
    path::PathBuf,
    process::{Command, Output},
};

use serde_json::Value;
use suffstat_io::{Column, Image, Outputs, SampleFile, SampleOptions, Table, read_samples};
use tempfile::TempDir;

pub(crate) const PROGRAM: &str = env!("CARGO_BIN_EXE_suffstat");

pub(crate) struct Folder(TempDir);

/// How a run ended.
#[derive(Debug)]
pub(crate) struct Ended {
    /// `None` if a signal ended it.
    pub(crate) status: Option<i32>,
    pub(crate) stdout: String,
    pub(crate) stderr: String,
}

/// What a run with `--json` said.
pub(crate) struct Report {
    pub(crate) keys: Value,
    pub(crate) notes: String,
}

impl Folder {
    pub(crate) fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    /// A folder that holds one file.
    pub(crate) fn with(name: &str, content: impl AsRef<[u8]>) -> Self {
        let folder = Self::new();
        folder.write(name, content);
        folder
    }

    pub(crate) fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub(crate) fn finish(&self, command: &mut Command) -> Ended {
        let Output { status, stdout, stderr } = command.current_dir(&self.0).output().unwrap();
        let [stdout, stderr] = [stdout, stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Ended { status: status.code(), stdout, stderr }
    }

    pub(crate) fn attempt(&self, line: &str) -> Ended {
        self.finish(Command::new(PROGRAM).args(line.split_whitespace()))
    }

    #[track_caller]
    pub(crate) fn run(&self, line: &str) -> Report {
        let Ended { status, stdout, stderr } = self.attempt(&format!("{line} --json"));
        assert_eq!(status, Some(0), "{line}: {stderr}");
        Report { keys: serde_json::from_str(&stdout).unwrap(), notes: stderr }
    }

    pub(crate) fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::write(self.path(name), content).unwrap();
    }

    /// NaN is an empty cell.
    pub(crate) fn write_table(&self, name: &str, columns: &[(&str, &[f64])]) {
        let columns: Vec<_> =
            columns.iter().map(|(name, values)| Column::numbers(name, values)).collect();
        let mut outputs = Outputs::new();
        outputs.table(self.path(name), &columns).unwrap();
        outputs.commit().unwrap();
    }

    pub(crate) fn write_array(&self, name: &str, shape: &[usize], values: &[f64]) {
        let mut outputs = Outputs::new();
        outputs.npy(self.path(name), shape, values).unwrap();
        outputs.commit().unwrap();
    }

    pub(crate) fn write_image(&self, name: &str, image: &Image) {
        let mut outputs = Outputs::new();
        outputs.image(self.path(name), image, None).unwrap();
        outputs.commit().unwrap();
    }

    pub(crate) fn bytes(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    pub(crate) fn text(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    pub(crate) fn column(&self, name: &str, column: &str) -> Vec<f64> {
        let table = Table::read(self.path(name)).unwrap();
        table.numbers(table.column(column).unwrap()).unwrap()
    }

    /// One column of what `model.json` answers at the rows of the headerless table `places`.
    #[track_caller]
    pub(crate) fn ask(&self, places: &str, column: &str) -> Vec<f64> {
        self.write("places.csv", places);
        self.run("query model.json places.csv -o answers.csv");
        self.column("answers.csv", column)
    }

    pub(crate) fn image(&self, name: &str) -> Image {
        match read_samples(self.path(name), &SampleOptions::default()).unwrap() {
            SampleFile::Image(image) => image,
            SampleFile::Signal(_) => panic!("{name} holds a signal"),
        }
    }

    pub(crate) fn file_count(&self) -> usize {
        fs::read_dir(&self.0).unwrap().count()
    }
}

impl Ended {
    #[track_caller]
    pub(crate) fn assert_refused(&self, status: i32, words: &[&str]) {
        assert!(self.status == Some(status) && self.stdout.is_empty(), "{words:?}: {self:?}");
        for word in words {
            assert!(self.stderr.contains(word), "{word:?} is not in {:?}", self.stderr);
        }
    }
}

impl Report {
    #[track_caller]
    pub(crate) fn number(&self, key: &str) -> f64 {
        self.keys[key].as_f64().unwrap_or_else(|| panic!("no {key} in {}", self.keys))
    }
}

/// Each value is within `tolerance` of the expected one, or both are NaN.
#[track_caller]
pub(crate) fn assert_close(found: &[f64], expected: &[f64], tolerance: f64) {
    assert_eq!(found.len(), expected.len());
    for (index, (a, b)) in found.iter().zip(expected).enumerate() {
        assert!((a - b).abs() <= tolerance || a.is_nan() && b.is_nan(), "{a} for {b} at {index}");
    }
}

pub(crate) fn rmse(first: &[f64], second: &[f64]) -> f64 {
    assert_eq!(first.len(), second.len());
    let squares = first.iter().zip(second).map(|(a, b)| (a - b).powi(2));
    (squares.sum::<f64>() / first.len() as f64).sqrt()
}
