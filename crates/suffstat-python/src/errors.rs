//! Errors and notes, in Python's words.

use std::io;

use pyo3::{
    exceptions::{PyKeyboardInterrupt, PyValueError},
    prelude::*,
};
use suffstat_jobs::{Error, ErrorKind, Message};

fn spelled(message: &Message) -> String {
    message.spelled(&|name, value| {
        let name = match (name, &value) {
            ("lambda", _) => "lambda_", // It is reserved.
            ("hit_column", None) => "hit",
            _ => name,
        };
        value.map_or(format!("`{name}`"), |value| format!("{name}={value:?}"))
    })
}

/// Raises each as a `suffstat.Note`.
pub(crate) fn warn(py: Python<'_>, notes: &[Message]) -> PyResult<()> {
    notes.iter().try_for_each(|note| {
        py.import("suffstat._notes")?.call_method1("warn", (spelled(note),)).map(drop)
    })
}

pub(crate) trait OrRaise<T> {
    /// The error as Python's, after any notes that came before it.
    fn or_raise(self) -> PyResult<T>;
}

impl<T> OrRaise<T> for Result<T, Error> {
    fn or_raise(self) -> PyResult<T> {
        self.map_err(|error| {
            // The error matters more than a note that a filter turned into another.
            let _ = Python::attach(|py| warn(py, error.notes()));
            let words = spelled(error.message());
            match error.kind() {
                ErrorKind::System(kind) => io::Error::new(kind, words).into(),
                ErrorKind::Stopped => PyKeyboardInterrupt::new_err(words),
                _ => PyValueError::new_err(words),
            }
        })
    }
}
