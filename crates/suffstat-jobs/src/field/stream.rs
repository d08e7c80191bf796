//! Thinning a table as it arrives.

use std::{
    collections::VecDeque,
    fs::File,
    io::{self, BufRead, BufReader, Write},
    path::Path,
};

use suffstat::mrf::{Settled, StreamThinner};
use suffstat_io::{Missing, ReadOption, RowStream, SampleOptions};

use super::{
    source::{headings, value_names},
    thin::bounds_for,
};
use crate::{
    error::{Error, ErrorKind, Result, bad_data, usage},
    message::{Setting, message},
    report::{Report, count},
};

const TIME_NAMES: [&str; 6] = ["time", "timestamp", "date", "datetime", "t", "seconds"];

/// The time column, if there is one, and the value columns.
fn roles(names: &[String], options: &SampleOptions) -> Result<(Option<usize>, Vec<usize>)> {
    let column = |name: &String| {
        let by_name = names.iter().position(|other| other.eq_ignore_ascii_case(name));
        by_name
            .or(name.parse().ok().filter(|&column| column < names.len()))
            .ok_or_else(|| bad_data![format!("no column is called {name:?} among {names:?}")])
    };
    let mut values = options.columns.iter().map(column).collect::<Result<Vec<_>>>()?;
    let evident = (0..names.len()).find(|column| {
        names.len() > 1
            && !values.contains(column)
            && TIME_NAMES.contains(&&*names[*column].to_lowercase())
    });
    let time = match &options.time {
        Some(name) if name == "none" => None,
        Some(name) => Some(column(name)?),
        None => evident,
    };
    if values.is_empty() {
        values.extend(
            (0..names.len()).filter(|&column| Some(column) != time && !names[column].is_empty()),
        );
        if values.len() != 1 {
            return Err(bad_data![
                format!("choose among {names:?} with "),
                Setting::Reading(ReadOption::Column),
                " and ",
                Setting::Reading(ReadOption::Time)
            ]);
        }
    }
    Ok((time, values))
}

/// Reads a table's rows from `input`, and writes the kept ones to the only one of `outputs`, a `.csv`, as
/// they settle. For either, `-` is the standard stream. The lines between the kept rows stay within
/// `max_error`, one for all columns or one for each, of every row.
///
/// # Errors
/// Other outputs, or a file that cannot be opened. A row that cannot be read, or whose time is not later
/// than the last; the rows before it are written first.
pub fn thin_stream(
    input: &Path,
    outputs: &[&Path],
    options: &SampleOptions,
    max_error: &[f64],
) -> Result<Report, Error> {
    let is_plain = |path: &Path| {
        path == "-" || path.extension().is_some_and(|found| found.eq_ignore_ascii_case("csv"))
    };
    let output = match outputs {
        [output] if is_plain(output) => *output,
        _ => return Err(usage![Setting::Stream, " writes one .csv, or -"]),
    };
    let failed = |path: &Path, error: io::Error| {
        Error::new(ErrorKind::System(error.kind()), message![error.to_string()]).at(path.display())
    };
    let source: Box<dyn BufRead> = match input == "-" {
        true => Box::new(io::stdin().lock()),
        false => Box::new(BufReader::new(File::open(input).map_err(|error| failed(input, error))?)),
    };
    let mut sink: Box<dyn Write> = match output == "-" {
        true => Box::new(io::stdout().lock()),
        false => Box::new(io::LineWriter::new(
            File::create(output).map_err(|error| failed(output, error))?,
        )),
    };
    let mut rows = RowStream::open(source, input)?;
    let (time, columns) = roles(rows.names(), options)?;
    let mut thinner = StreamThinner::new(&bounds_for(max_error, columns.len())?)?;
    let mut write = |line: String| {
        writeln!(sink, "{line}").and_then(|()| sink.flush()).map_err(|error| {
            Error::new(ErrorKind::System(error.kind()), message![format!("cannot write: {error}")])
        })
    };
    let names: Vec<String> = columns.iter().map(|&column| rows.names()[column].clone()).collect();
    let names = if names.len() > 1 { headings(&names, &["index", "time"]) } else { value_names(1) };
    write(format!(
        "index,{}{}",
        names.iter().map(|name| cell(name)).collect::<Vec<_>>().join(","),
        time.map_or("", |_| ",time")
    ))?;

    // The times, as they were written, of the rows that may yet be kept.
    let (mut texts, mut read, mut kept) = (VecDeque::<(usize, String)>::new(), 0, 0);
    let mut emit = |settled: Vec<Settled>, texts: &mut VecDeque<(usize, String)>| {
        settled.into_iter().try_for_each(|Settled { index, values, .. }| {
            texts.drain(..texts.partition_point(|(row, _)| *row < index));
            let cells =
                values.iter().map(f64::to_string).chain(texts.front().map(|(_, text)| cell(text)));
            kept += 1;
            write(format!("{index},{}", cells.collect::<Vec<_>>().join(",")))
        })
    };
    let mut step =
        |thinner: &mut StreamThinner, texts: &mut VecDeque<_>| -> Result<Option<Vec<Settled>>> {
            if !rows.advance()? {
                return Ok(None);
            }
            let place = time.map_or(Ok(read as f64), |column| rows.time(column))?;
            let value = |&column: &usize| match &options.missing {
                Some(marker) if marker.is_cell(rows.text(column)) => Ok(f64::NAN),
                Some(Missing::Number(marker)) => {
                    rows.number(column).map(|value| if value == *marker { f64::NAN } else { value })
                }
                _ => rows.number(column),
            };
            let values = columns.iter().map(value).collect::<Result<Vec<_>, _>>()?;
            let settled = thinner.push(place, &values).map_err(|error| rows.error(error))?;
            texts.extend(
                time.filter(|_| !values.iter().any(|value| value.is_nan()))
                    .map(|column| (read, rows.text(column).to_owned())),
            );
            read += 1;
            Ok(Some(settled))
        };
    let ended = loop {
        match step(&mut thinner, &mut texts) {
            Ok(Some(settled)) => emit(settled, &mut texts)?,
            other => break other,
        }
    };
    emit(thinner.flush(), &mut texts)?;
    ended?;
    let mut report = Report::default();
    report
        .key("samples", read)
        .key("kept", kept)
        .line("Kept", format!("{} of {} samples", count(kept), count(read)));
    Ok(report)
}

/// A text as a cell that a spreadsheet will not run.
fn cell(text: &str) -> String {
    let guard = if text.starts_with(['=', '+', '-', '@']) && text.parse::<f64>().is_err() {
        "'"
    } else {
        ""
    };
    if text.contains([',', '"']) {
        format!("\"{guard}{}\"", text.replace('"', "\"\""))
    } else {
        format!("{guard}{text}")
    }
}
