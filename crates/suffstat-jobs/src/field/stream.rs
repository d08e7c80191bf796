//! Thinning a table as it arrives.

use std::{
    collections::VecDeque,
    fs::File,
    io::{self, Write},
    path::Path,
};

use suffstat::{
    info::Observer,
    mrf::{Settled, StreamThinner},
};
use suffstat_io::{Cause, Role, RowWriter, SampleOptions, Signal, SignalStream};

use super::{
    kept_table::KeptRows,
    log::{RestoredColumn, other_roles},
    selection::describe_columns,
    thin::ThinOptions,
};
use crate::{
    error::{Error, ErrorKind, Result, usage},
    files::Files,
    message::{Message, Setting, message},
    origin::Origin,
    report::{Report, count},
};

/// A stream may run for ever, so only so many notes are told.
const MOST_NOTES: usize = 100;

/// Reads a table's rows from `input`, and writes the kept ones to the only one of `outputs`, a `.csv`, as they
/// settle. For either, `-` is the standard stream. Of the options, `max_error` and `period` count. A row is also
/// kept wherever a column of text changes.
///
/// The output is not touched until the top of the table has been accepted. If the observer stops the job, the
/// table ends there, and all that is held is written. `tell` hears each note as it arises.
///
/// # Errors
/// Other outputs, an output that is the input, or a file that cannot be opened. A row that cannot be read, or
/// whose time is not later than the last; below the top of the table, the rows before it are written first.
pub fn thin_stream(
    input: &Path,
    outputs: &[&Path],
    reading: &SampleOptions,
    options: &ThinOptions,
    observer: &Observer,
    tell: &mut dyn FnMut(&Message),
) -> Result<Report, Error> {
    let output = match outputs {
        [output]
            if *output == "-"
                || output.extension().is_some_and(|own| own.eq_ignore_ascii_case("csv")) =>
        {
            *output
        }
        _ => return Err(usage![Setting::Stream, " writes one .csv, or -"]),
    };
    Files::check([output], [input])?;
    let is_stopped = || observer.report("streaming", 0.0).is_err();
    let mut stream = SignalStream::open(input, reading)?;
    let Some(top) = stream.next(&is_stopped)? else {
        return Origin::file(input).blame(Err(Error::new(ErrorKind::Data, Cause::Empty.message())));
    };
    let (mut notes, mut told) = (top.notes().to_vec(), 0);
    let mut job = Thinning::new(&top, options, &mut notes)?;
    let mut settled = Origin::file(input).blame(job.take(&top))?;
    let mut writer = RowWriter::new(open(output)?);
    let mut write = |rows: KeptRows| {
        rows.write(|columns| writer.write(columns)).map_err(|cause| unwritable(cause, output))
    };
    let ended = loop {
        notes[told..].iter().for_each(&mut *tell);
        told = notes.len();
        write(job.rows(&top, settled))?;
        let next = stream.next(&is_stopped).map_err(Error::from);
        let Ok(Some(signal)) = next else { break next };
        let fresh: Vec<_> = signal
            .notes()
            .iter()
            .filter(|note| told < MOST_NOTES && !notes.contains(note))
            .cloned()
            .collect();
        notes.extend(fresh);
        match Origin::file(input).blame(job.take(&signal)) {
            Ok(more) => settled = more,
            Err(error) => break Err(error),
        }
    };
    let rest = job.flush();
    write(job.rows(&top, rest))?;
    ended?;
    Ok(job.report(&top))
}

fn open(output: &Path) -> Result<Box<dyn Write>> {
    match output == "-" {
        true => Ok(Box::new(io::stdout().lock())),
        false => {
            Ok(Box::new(File::create(output).map_err(|error| unwritable(error.into(), output))?))
        }
    }
}

fn unwritable(cause: Cause, output: &Path) -> Error {
    let kind = if let Cause::Io(error) = &cause {
        ErrorKind::System(error.kind())
    } else {
        ErrorKind::Data
    };
    let name = if output == "-" { Path::new("standard output") } else { output };
    Error::new(kind, message!["cannot be written: ", cause.message()]).at(name.display())
}

/// A row that may yet be kept.
struct Held {
    /// Its place among the samples, and among the data rows.
    sample: usize,
    row: usize,
    time: Option<String>,
    texts: Vec<String>,
}

struct Thinning {
    thinner: StreamThinner,
    has_period: Vec<bool>,
    origins: Vec<i128>,
    held: VecDeque<Held>,
    /// What has settled since the rows were last asked for.
    settled: Vec<Settled>,
    last_texts: Vec<String>,
    /// The samples so far, those of them with a value, and those kept.
    read: usize,
    observed: usize,
    kept: usize,
    /// The first sample after a hole or a fold, and whether a kept row has been marked for it.
    first_gap: Option<usize>,
    is_marked: bool,
}

/// Whether a cell goes on as the last one did: it is the same, or counts the rows.
fn continues(last: &str, cell: &str) -> bool {
    last == cell
        || last
            .trim()
            .parse::<u64>()
            .is_ok_and(|last| cell.trim().parse().ok() == last.checked_add(1))
}

impl Thinning {
    fn new(top: &Signal, options: &ThinOptions, notes: &mut Vec<Message>) -> Result<Self> {
        let span = |_| {
            Err(usage![Setting::MaxError, " cannot be a share of the range with ", Setting::Stream])
        };
        let bounds = options.max_error.bounds(top.channel_names(), Some(top), span, notes)?;
        let periods = options.period.periods(top.channel_names(), Some(top))?;
        Ok(Self {
            thinner: StreamThinner::new(&bounds)?.periods(&periods)?,
            has_period: periods.iter().map(Option::is_some).collect(),
            origins: top.origins().to_vec(),
            held: VecDeque::new(),
            settled: Vec::new(),
            last_texts: Vec::new(),
            read: 0,
            observed: 0,
            kept: 0,
            first_gap: None,
            is_marked: false,
        })
    }

    /// Takes the next rows, and returns those that settle.
    fn take(&mut self, signal: &Signal) -> Result<Vec<Settled>> {
        let count = signal.sample_count();
        let roles = other_roles(signal.columns().iter().map(|column| column.0));
        let texts = signal.texts().iter().zip(roles).filter(|own| own.1 != Role::TimePart);
        let mut columns: Vec<_> = texts.map(|(own, _)| own.cells()).collect();
        let known = self.origins.iter_mut().zip(signal.origins());
        known.filter(|(known, _)| **known == 0).for_each(|(known, &origin)| *known = origin);
        for sample in 0..count {
            let values: Vec<f64> =
                signal.values()[sample..].iter().step_by(count).copied().collect();
            let texts: Vec<String> =
                columns.iter_mut().filter_map(|own| Some(own.next()?.into())).collect();
            let changes = texts.len() != self.last_texts.len()
                || self.last_texts.iter().zip(&texts).any(|(last, cell)| !continues(last, cell));
            let time = signal.time().map_or(self.read as f64, |time| time.offsets()[sample]);
            let push = if changes { StreamThinner::keep } else { StreamThinner::push };
            self.settled.extend(push(&mut self.thinner, time, &values)?);

            let has_value = values.iter().any(|value| !value.is_nan());
            self.observed += usize::from(has_value);
            let is_fold = signal.time().is_some_and(|time| time.first_fold() == Some(sample));
            if self.observed > 0 && (is_fold || values.iter().any(|value| value.is_nan())) {
                self.first_gap.get_or_insert(self.read);
            }
            self.last_texts.clone_from(&texts);
            if has_value || changes {
                let row = signal.row_of_sample(sample).unwrap_or_default();
                let time = signal.time().and_then(|time| time.text(sample)).map(String::from);
                self.held.push_back(Held { sample: self.read, row, time, texts });
            }
            self.read += 1;
        }
        Ok(std::mem::take(&mut self.settled))
    }

    fn flush(&mut self) -> Vec<Settled> {
        [std::mem::take(&mut self.settled), self.thinner.flush()].concat()
    }

    /// Settled samples as rows of the table that began with `top`.
    fn rows(&mut self, top: &Signal, settled: Vec<Settled>) -> KeptRows {
        let held = settled.iter().filter_map(|one| {
            self.held.drain(..self.held.partition_point(|own| own.sample < one.index));
            self.held.pop_front()
        });
        let held: Vec<Held> = held.collect();
        let gap = self.first_gap.filter(|_| !self.is_marked);
        let marked =
            held.iter().find(|own| gap.is_some_and(|gap| own.sample >= gap)).map(|own| own.row);
        self.is_marked |= marked.is_some();
        self.kept += held.len();

        let channel = |(place, name): (usize, &String)| {
            let values = settled.iter().map(|one| one.values[place]).collect();
            RestoredColumn::of_values(
                name,
                values,
                self.thinner.is_whole(place),
                self.origins[place],
            )
        };
        let periodic = (0..self.has_period.len()).filter(|&place| self.has_period[place]);
        let text = |(place, name): (usize, &str)| {
            RestoredColumn::of_cells(
                name,
                Role::Written,
                held.iter().map(|own| own.texts[place].clone()).collect(),
            )
        };
        let times = || held.iter().filter_map(|own| own.time.clone()).collect();
        KeptRows {
            rows: held.iter().map(|own| own.row).collect(),
            marked,
            channels: top.channel_names().iter().enumerate().map(channel).collect(),
            unwrapped: periodic
                .map(|place| (place, settled.iter().map(|one| one.unwrapped[place]).collect()))
                .collect(),
            time: top.time().map(|time| RestoredColumn::of_cells(time.name(), Role::Time, times())),
            texts: super::log::text_names(top).enumerate().map(text).collect(),
        }
    }

    fn report(&self, top: &Signal) -> Report {
        let mut report = Report::default();
        report
            .key("samples", self.observed)
            .key("missing", self.read - self.observed)
            .key("kept", self.kept)
            .line("Kept", format!("{} of {} samples", count(self.kept), count(self.observed)));
        describe_columns(&mut report, "Columns", top.channel_names(), &self.thinner.fits());
        report
    }
}
