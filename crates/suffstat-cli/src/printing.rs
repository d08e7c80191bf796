//! What the command says: answers on standard output, notes and errors on standard error.

use std::{
    fmt::Display,
    io::{self, Write},
    path::PathBuf,
};

use suffstat_jobs::{Error, ErrorKind, Files, Message, Report};

pub(crate) const BAD_DATA: u8 = 1;
pub(crate) const BAD_USAGE: u8 = 2;

fn flag(name: &str, value: Option<&str>) -> String {
    let flag = format!("--{}", name.replace('_', "-"));
    [&*flag].into_iter().chain(value).collect::<Vec<_>>().join(" ")
}

fn tell(kind: &str, text: impl Display) {
    // If standard error is closed or full there is nowhere to say so, and the job is no worse.
    let _ = writeln!(io::stderr(), "{kind}: {text}");
}

pub(crate) fn note(note: &Message) {
    tell("note", note.spelled(&flag));
}

fn notes(notes: &[Message]) {
    notes.iter().for_each(note);
}

/// Prints a job's notes, writes the files at `paths` through `save`, and lists them in the report.
pub(crate) fn finish<'a>(
    report: &Report,
    paths: impl IntoIterator<Item = &'a PathBuf>,
    save: impl FnOnce(&mut Files) -> Result<(), Error>,
) -> Result<Report, Error> {
    notes(report.notes());
    notes(&Files::write(save)?);
    let names: Vec<String> = paths.into_iter().map(|path| path.display().to_string()).collect();
    let mut report = report.clone();
    if !names.is_empty() {
        report.line("Wrote", names.join(", "));
    }
    Ok(report)
}

/// Prints `text`, and returns the exit status.
pub(crate) fn answer(text: &str) -> u8 {
    match writeln!(io::stdout(), "{text}") {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => failure(error, BAD_DATA),
        _ => 0,
    }
}

/// Prints `text` on standard error, when standard output holds a table, and returns the exit status.
pub(crate) fn aside(text: &str) -> u8 {
    // The table is written, and a closed pipe leaves nowhere to say more.
    let _ = writeln!(io::stderr(), "{text}");
    0
}

/// Prints a job's error after its notes, and returns the exit status.
pub(crate) fn error(error: &Error) -> u8 {
    notes(error.notes());
    let status = if error.kind() == ErrorKind::Usage { BAD_USAGE } else { BAD_DATA };
    failure(error.message().spelled(&flag), status)
}

pub(crate) fn failure(cause: impl Display, status: u8) -> u8 {
    tell("error", cause);
    status
}
