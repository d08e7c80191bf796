//! What a command says when it is done: lines for a person, or keys for a program.

use std::{
    fmt::Display,
    io::{ErrorKind, Write},
    path::Path,
};

use anyhow::Result;
use serde_json::{Map, Value};

#[derive(Default)]
pub(crate) struct Report {
    keys: Map<String, Value>,
    lines: Vec<String>,
}

impl Report {
    /// A report that is one text, printed as it is or under this key.
    pub(crate) fn of_text(name: &str, text: &str) -> Self {
        Self { keys: Map::from_iter([(name.into(), text.into())]), lines: vec![text.into()] }
    }

    pub(crate) fn key(&mut self, name: &str, value: impl Into<Value>) -> &mut Self {
        self.keys.insert(name.into(), value.into());
        self
    }

    pub(crate) fn line(&mut self, label: &str, text: impl Display) -> &mut Self {
        self.lines.push(format!("{label:<10}{text}"));
        self
    }

    pub(crate) fn wrote<'a>(&mut self, paths: impl IntoIterator<Item = &'a Path>) -> &mut Self {
        let names: Vec<String> = paths.into_iter().map(|path| path.display().to_string()).collect();
        if names.is_empty() { self } else { self.line("Wrote", names.join(", ")) }
    }

    pub(crate) fn print(self, as_json: bool) -> Result<()> {
        let text =
            if as_json { Value::Object(self.keys).to_string() } else { self.lines.join("\n") };
        match writeln!(std::io::stdout(), "{text}") {
            Err(error) if error.kind() != ErrorKind::BrokenPipe => Err(error.into()),
            _ => Ok(()),
        }
    }
}

pub(crate) fn note(text: impl Display) {
    eprintln!("note: {text}");
}

/// A count with its thousands marked.
pub(crate) fn count(count: usize) -> impl Display {
    indicatif::HumanCount(count as u64)
}

/// A figure to four significant digits, or to the unit if it has more before the point.
pub(crate) fn figure(value: f64) -> String {
    match value.abs() {
        0.0 => "0".into(),
        size if (999.95..1e9).contains(&size) => {
            format!("{}{}", if value < 0.0 { "-" } else { "" }, count(size.round() as usize))
        }
        size if (1e-3..1e3).contains(&size) => {
            format!("{value:.*}", (3.0 - size.log10().floor()) as usize)
        }
        _ => format!("{value:.3e}"),
    }
}

/// A file's name without its folder, for titles.
pub(crate) fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or(path.as_os_str()).to_string_lossy().into_owned()
}

#[cfg(test)]
mod tests {
    #[test]
    fn figures_keep_four_digits() {
        let written = [0.0, 0.012_345_6, -3.0, 123.456, 98_765.4, 2e-7].map(super::figure);
        assert_eq!(written, ["0", "0.01235", "-3.000", "123.5", "98,765", "2.000e-7"]);
    }
}
