//! Writing results: all of the files, or none.

use std::path::Path;

use serde::Serialize;
use suffstat_io::{Column, Outputs};
use suffstat_plot::Format;

use crate::{
    array::Columns,
    error::{Error, Result, noting, usage},
    message::Message,
};

/// A file's extension in lower case, which decides its format. It is `csv` for `.csv.gz`, and for
/// `-`, which is standard input or output.
pub fn extension(path: &Path) -> String {
    let last = |path: &Path| path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
    let is_table = path == "-" || last(path) == "gz" && last(&path.with_extension("")) == "csv";
    if is_table { "csv".into() } else { last(path) }
}

/// The extension of `path`, which must be one of `allowed`.
pub(crate) fn format_among(path: &Path, allowed: &[&str]) -> Result<String> {
    Some(extension(path)).filter(|found| allowed.contains(&&**found)).ok_or_else(|| {
        let allowed = allowed.join(" or .");
        usage![format!("the format follows the extension, which must be .{allowed}")]
            .at(path.display())
    })
}

/// Files that are put in place together, once every one has been made.
#[derive(Debug)]
pub struct Files {
    pub(crate) outputs: Outputs,
    pub(crate) notes: Vec<Message>,
}

impl Files {
    /// The extensions of a picture.
    pub const PICTURE_EXTENSIONS: &[&str] = &["png", "svg"];

    /// The extensions of a table.
    pub const TABLE_EXTENSIONS: &[&str] = &["csv", "parquet"];

    /// Checks, before any work is done, that the outputs can be written.
    ///
    /// # Errors
    /// One is an input or another output, or its folder cannot be written.
    pub fn check(
        outputs: impl IntoIterator<Item = impl AsRef<Path>>,
        inputs: impl IntoIterator<Item = impl AsRef<Path>>,
    ) -> Result<(), Error> {
        Ok(Outputs::check(outputs, inputs)?)
    }

    /// Writes what `save` saves, and returns any notes on it.
    ///
    /// # Errors
    /// That of `save`, in which case nothing is written, or the system's.
    pub fn write(save: impl FnOnce(&mut Self) -> Result<(), Error>) -> Result<Vec<Message>, Error> {
        noting(|notes| {
            let mut files = Self { outputs: Outputs::new(), notes: Vec::new() };
            let saved = save(&mut files);
            *notes = files.notes;
            saved?;
            files.outputs.commit()?;
            Ok(notes.clone())
        })
    }

    /// Saves what `plot` draws in the format of `path`.
    ///
    /// # Errors
    /// That of `plot`, another extension, or a file that cannot be made.
    pub fn picture(
        &mut self,
        path: &Path,
        plot: impl FnOnce(Format) -> Result<Vec<u8>, Error>,
    ) -> Result<(), Error> {
        let is_svg = format_among(path, Self::PICTURE_EXTENSIONS)? == "svg";
        Ok(self.outputs.bytes(path, &plot(if is_svg { Format::Svg } else { Format::Png })?)?)
    }

    pub(crate) fn json(&mut self, path: &Path, record: &impl Serialize) -> Result<()> {
        format_among(path, &["json"])?;
        Ok(self.outputs.json(path, record)?)
    }

    pub(crate) fn table(&mut self, path: &Path, columns: &Columns) -> Result<()> {
        self.written_table(path, columns, &[])
    }

    /// `written` has, for each of the first columns, its cells where doubles do not hold them, as for times.
    pub(crate) fn written_table(
        &mut self,
        path: &Path,
        columns: &Columns,
        written: &[Option<Vec<String>>],
    ) -> Result<()> {
        format_among(path, Self::TABLE_EXTENSIONS)?;
        // Results come last, and keep their names if a coordinate has one of them.
        let mut names = Vec::new();
        for (name, _) in columns.iter().collect::<Vec<_>>().into_iter().rev() {
            names.push(distinct_name(name, &names));
        }
        let named = names.iter().rev().zip(columns.iter()).enumerate();
        let cells = named.map(|(place, (name, (_, values)))| match written.get(place) {
            Some(Some(texts)) => Column::written(name, texts.iter().map(String::as_str)),
            _ => Column::numbers(name, values),
        });
        Ok(self.outputs.table(path, &cells.collect::<Vec<_>>())?)
    }
}

pub(crate) fn cells(columns: &Columns) -> impl Iterator<Item = Column<'_>> {
    columns.iter().map(|(name, values)| Column::numbers(name, values))
}

/// `name`, or else `name_2`, `name_3` and so on, so that a user's column hides none of `taken`.
pub(crate) fn distinct_name(name: &str, taken: &[impl AsRef<str>]) -> String {
    let mut distinct = name.to_owned();
    let mut count = 1;
    while taken.iter().any(|other| other.as_ref() == distinct) {
        count += 1;
        distinct = format!("{name}_{count}");
    }
    distinct
}
