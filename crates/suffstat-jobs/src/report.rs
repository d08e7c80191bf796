//! What a job says when it is done: lines for a person, keys for a program, and notes.

use std::fmt::{self, Display};

use serde_json::{Map, Value};

use crate::message::Message;

/// What a job found. It displays as a short summary, and serialises as a map of its keys.
#[derive(Clone, Debug, Default)]
pub struct Report {
    keys: Map<String, Value>,
    lines: Vec<String>,
    notes: Vec<Message>,
}

impl Report {
    /// The keys, as one JSON object.
    pub fn to_json(&self) -> String {
        Value::Object(self.keys.clone()).to_string()
    }

    /// Choices made on the user's behalf, from reading the inputs onward.
    pub fn notes(&self) -> &[Message] {
        &self.notes
    }

    /// Adds a line to the summary.
    pub fn line(&mut self, label: &str, text: impl Display) -> &mut Self {
        self.lines.push(format!("{label:<10}{text}"));
        self
    }

    pub(crate) fn new(notes: &[Message]) -> Self {
        Self { notes: notes.to_vec(), ..Self::default() }
    }

    pub(crate) fn key(&mut self, name: &str, value: impl Into<Value>) -> &mut Self {
        self.keys.insert(name.into(), value.into());
        self
    }
}

impl Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.lines.join("\n"))
    }
}

impl serde::Serialize for Report {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.keys.serialize(serializer)
    }
}

/// A count with its thousands marked.
pub(crate) fn count(count: usize) -> String {
    match count / 1000 {
        0 => count.to_string(),
        thousands => format!("{},{:03}", self::count(thousands), count % 1000),
    }
}

pub(crate) fn accuracy(cost: suffstat::info::Cost) -> &'static str {
    if cost.is_exact() { "exact" } else { "approximate" }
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

#[cfg(test)]
mod tests {
    #[test]
    fn figures_keep_four_digits() {
        let written = [0.0, 0.012_345_6, -3.0, 123.456, 98_765.4, 2e-7].map(super::figure);
        assert_eq!(written, ["0", "0.01235", "-3.000", "123.5", "98,765", "2.000e-7"]);
    }
}
