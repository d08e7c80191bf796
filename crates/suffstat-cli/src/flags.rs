//! Values of flags that several commands take.

use std::path::{Path, PathBuf};

use clap::builder::TypedValueParser;
use suffstat::Budget;

use crate::plot::Format;

/// A mistake in the command line that shows only once the input is known. It exits with status 2.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub(crate) struct Usage(pub(crate) String);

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

/// `N` or `P%`.
pub(crate) fn size(text: &str) -> Result<Budget, String> {
    match (text.strip_suffix('%'), text.parse()) {
        (Some(percent), _) => {
            number(percent, |p| p > 0.0 && p <= 100.0, "a share above 0% and at most 100%")
                .map(|p| Budget::Share(p / 100.0))
        }
        (None, Ok(count)) if count > 0 => Ok(Budget::Count(count)),
        _ => Err("expected a count of at least 1, or a share such as 5%".into()),
    }
}

/// `N`, `P%` or `auto`.
pub(crate) fn keep(text: &str) -> Result<Budget, String> {
    if text == "auto" { Ok(Budget::Auto) } else { size(text) }
}

/// A file's extension, in lower case.
pub(crate) fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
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

pub(crate) const PLOT_EXTENSIONS: &[&str] = &["png", "svg"];

pub(crate) fn plot_format(path: &Path) -> Format {
    if extension(path) == "svg" { Format::Svg } else { Format::Png }
}
