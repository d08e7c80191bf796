//! Points as text below a line that counts them, as in Leica's PTS, or below CloudCompare's
//! `//X Y Z`, or both. Several scans may follow one another, each with its own count.

use std::path::Path;

use super::{note_open_end, number, overclaim};
use crate::{Cause, Error, MAX_COLUMNS, MAX_VALUES, Table, number::is_missing};

const FORMAT: &str = "a list of points";

/// `None` for any other text, which is a table's to read.
pub(crate) fn parse(path: &Path, text: &str) -> Result<Option<Table>, Error> {
    let lines = text.lines().map(str::trim).zip(1..);
    let mut lines = lines.filter(|(line, _)| !line.is_empty() && !line.starts_with('#')).peekable();
    let header = lines.next_if(|(line, _)| line.starts_with("//")).map(|(line, _)| &line[2..]);
    let mut ahead = lines.clone().map(|(line, _)| line).peekable();
    let is_counted = ahead.next_if(|line| line.parse::<u64>().is_ok()).is_some();
    let first = ahead.next().unwrap_or_default();
    let separator = [';', ',', '\t'].into_iter().find(|&mark| first.contains(mark));
    let width = cells(first, separator).count();
    let is_numbers = cells(first, separator).all(|cell| cell.parse::<f64>().is_ok());
    if !(is_counted || header.is_some()) || !is_numbers || !(2..=MAX_COLUMNS).contains(&width) {
        return Ok(None);
    }

    let (mut values, mut scans) = (Vec::new(), Vec::new());
    for (line, line_number) in lines {
        if let Some(claimed) = line.parse().ok().filter(|_| is_counted) {
            scans.push(Section { line: line_number, claimed, found: 0 });
            continue;
        }
        let row = cells(line, separator);
        push_row(row, width, &mut values).map_err(|cause| cause.at_line(path, line_number))?;
        scans.last_mut().into_iter().for_each(|scan| scan.found += 1);
    }
    scans
        .iter()
        .try_for_each(|scan| scan.check().map_err(|cause| cause.at_line(path, scan.line)))?;
    let names = header.map(|header| cells(header, separator).map(String::from).collect::<Vec<_>>());
    let note = note_open_end(text.as_bytes());
    Ok(Some(match names.filter(|names| names.len() == width && is_header(names)) {
        Some(names) => Table::named(path, names, values, note),
        None => Table::unnamed(path, width, values, note),
    }))
}

/// Any other `//` line is a comment.
fn is_header(names: &[String]) -> bool {
    names.iter().any(|name| name.to_lowercase().contains('x'))
}

fn cells(line: &str, separator: Option<char>) -> impl Iterator<Item = &str> {
    let is_separator = move |c: char| separator.map_or(c.is_whitespace(), |mark| c == mark);
    let cells = line.trim_end_matches(is_separator).split(is_separator).map(str::trim);
    cells.filter(move |cell| separator.is_some() || !cell.is_empty())
}

fn push_row<'a>(
    cells: impl Iterator<Item = &'a str>,
    expected: usize,
    values: &mut Vec<f64>,
) -> Result<(), Cause> {
    let start = values.len();
    for cell in cells {
        let column = values.len() - start;
        values.push(match cell.parse() {
            Ok(value) => value,
            Err(_) if is_missing(cell) => f64::NAN,
            Err(_) => number(cell, &column.to_string())?,
        });
    }
    match values.len() - start {
        found if found != expected => Err(Cause::Ragged { found, expected }),
        _ if values.len() > MAX_VALUES => {
            Err(Cause::TooLarge { what: "values", limit: MAX_VALUES })
        }
        _ => Ok(()),
    }
}

struct Section {
    /// Of its count, from 1.
    line: usize,
    claimed: u64,
    found: u64,
}

impl Section {
    fn check(&self) -> Result<(), Cause> {
        let Self { claimed, found, .. } = *self;
        if found < claimed {
            Err(overclaim(FORMAT, claimed, "points"))
        } else if found > claimed {
            Err(Cause::malformed(
                FORMAT,
                format_args!("{found} points follow a count of {claimed}"),
            ))
        } else {
            Ok(())
        }
    }
}
