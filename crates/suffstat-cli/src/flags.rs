//! Values of flags that several commands take.

use std::path::PathBuf;

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use suffstat_jobs::{Named, extension};

fn number(text: &str, is_valid: impl Fn(f64) -> bool, wanted: &str) -> Result<f64, String> {
    text.parse()
        .ok()
        .filter(|value: &f64| value.is_finite() && is_valid(*value))
        .ok_or_else(|| format!("expected {wanted}"))
}

pub(crate) fn finite(text: &str) -> Result<f64, String> {
    number(text, |_| true, "a finite number")
}

pub(crate) fn positive(text: &str) -> Result<f64, String> {
    number(text, |value| value > 0.0, "a finite number above 0")
}

pub(crate) fn non_negative(text: &str) -> Result<f64, String> {
    number(text, |value| value >= 0.0, "a finite number that is not negative")
}

/// A path that ends in one of `extensions`.
pub(crate) fn file(extensions: &'static [&'static str]) -> impl TypedValueParser<Value = PathBuf> {
    clap::builder::PathBufValueParser::new().try_map(move |path| {
        match extensions.contains(&&*extension(&path)) {
            true => Ok(path),
            false => Err(format!(
                "the format follows the extension, which must be .{}",
                extensions.join(" or .")
            )),
        }
    })
}

/// Any of an option's words.
pub(crate) fn word<T: Named + Send + Sync>() -> impl TypedValueParser<Value = T> {
    among(T::NAMES.iter().map(|&(word, _)| word))
}

/// One of these words of an option.
pub(crate) fn among<T: Named + Send + Sync>(
    words: impl IntoIterator<Item = impl Into<PossibleValue>>,
) -> impl TypedValueParser<Value = T> {
    PossibleValuesParser::new(words).try_map(|word| T::named(&word))
}

/// Numbers with commas between them, or else the file that holds them.
#[derive(Clone)]
pub(crate) enum NumbersOrFile {
    Numbers(Vec<f64>),
    File(PathBuf),
}

impl NumbersOrFile {
    pub(crate) fn file(&self) -> Option<&PathBuf> {
        if let Self::File(path) = self { Some(path) } else { None }
    }
}

pub(crate) fn numbers_or_file(text: &str) -> Result<NumbersOrFile, String> {
    let words = text.split(',').map(str::trim);
    match words.clone().any(|word| word.parse::<f64>().is_ok()) {
        true => words.map(finite).collect::<Result<_, _>>().map(NumbersOrFile::Numbers),
        false => Ok(NumbersOrFile::File(text.into())),
    }
}
