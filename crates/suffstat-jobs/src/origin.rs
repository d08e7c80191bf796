//! Where an input came from, for messages and titles.

use std::path::{Path, PathBuf};

use suffstat_io::Table;

use crate::error::{Error, Result};

/// A file, or by default the caller's arrays.
#[derive(Clone, Debug, Default)]
pub(crate) struct Origin(Option<PathBuf>);

const ARRAYS: &str = "the input";

impl Origin {
    pub(crate) fn file(path: &Path) -> Self {
        Self(Some(path.into()))
    }

    pub(crate) fn of(table: &Table) -> Self {
        Self(table.path().map(Into::into))
    }

    /// What to call this input once `count` more have been joined to it.
    pub(crate) fn and_others(&self, count: usize) -> Self {
        Self(self.0.as_ref().map(|path| format!("{} and {count} more", path.display()).into()))
    }

    pub(crate) fn name(&self) -> String {
        self.0.as_ref().map_or(ARRAYS.into(), |path| path.display().to_string())
    }

    /// The name without its folder, before a picture's title.
    pub(crate) fn title(&self, rest: &str) -> String {
        self.file_name().map_or(rest.into(), |name| format!("{name}: {rest}"))
    }

    pub(crate) fn file_name(&self) -> Option<String> {
        let path = self.0.as_ref()?;
        Some(path.file_name().unwrap_or(path.as_os_str()).to_string_lossy().into_owned())
    }

    /// Names the file, if there is one, in an error about its contents.
    pub(crate) fn blame<T>(&self, result: Result<T, impl Into<Error>>) -> Result<T> {
        result.map_err(|error| match &self.0 {
            Some(path) => error.into().at(path.display()),
            None => error.into(),
        })
    }
}
