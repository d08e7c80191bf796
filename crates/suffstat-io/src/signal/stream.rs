//! A table as a signal, stretch by stretch, as it arrives.

use std::{
    io::{BufRead, BufReader},
    path::{Path, PathBuf},
    sync::mpsc::{Receiver, RecvTimeoutError, SyncSender, sync_channel},
    time::{Duration, Instant},
};

use super::{
    order::Ordering,
    table::{Signal, SignalReader},
};
use crate::{
    Cause, Error, SampleOptions, Table,
    source::{Source, extension},
    table::{Reader, Stretch},
};

/// The lines that a table is judged from: as many as a file's, or these few if the source has gone quiet.
const JUDGED_LINES: usize = 2000;
const LEAST_ROWS: usize = 5;
/// How long a source must be quiet for that, and how often a stop is looked for.
const QUIET: Duration = Duration::from_millis(250);
const POLL: Duration = Duration::from_millis(25);
/// How long a source that is never quiet is given to send the lines that it is judged from.
const PATIENCE: Duration = Duration::from_secs(5);
/// The most text that is held while rows cannot be told from it.
const MAX_HELD_BYTES: usize = 1 << 24;
/// The bytes that are read at a time, and the number of such parts that may wait.
const PART_BYTES: usize = 1 << 16;
const WAITING_PARTS: usize = 4;

/// Reads a table as [`read_samples`](crate::read_samples) does, in bounded memory and without waiting for its
/// end. Its form is judged from its top, and its times must ascend.
pub struct SignalStream {
    path: PathBuf,
    options: SampleOptions,
    parts: Receiver<Result<Vec<u8>, Cause>>,
    /// What has come and is not yet rows, and the lines above that.
    held: Vec<u8>,
    lines_before: usize,
    /// Once the table has been accepted.
    readers: Option<Readers>,
    /// When it was opened, and when it was first seen to be stopped.
    started: Instant,
    stopped: Option<Instant>,
    has_ended: bool,
    /// What ends it, once the rows before that have been given.
    fault: Option<Error>,
}

struct Readers {
    rows: Reader,
    signal: SignalReader,
}

/// What came of waiting for more text.
#[derive(Clone, Copy, PartialEq)]
enum Arrival {
    More,
    Quiet,
    End,
}

impl SignalStream {
    /// Starts reading a file, or standard input for `-`.
    ///
    /// # Errors
    /// It is Parquet, which cannot be read from its top.
    pub fn open(path: &Path, options: &SampleOptions) -> Result<Self, Error> {
        if extension(path) == "parquet" {
            return Err(
                Cause::unsupported("a stream of Parquet", "read the file whole").in_file(path)
            );
        }
        let (sender, parts) = sync_channel(WAITING_PARTS);
        let (source, encoding) = (path.to_owned(), options.dialect.encoding.clone());
        // A read cannot be interrupted, so it is left to a thread that need not be waited for.
        let read = move || {
            send_parts(&source, encoding.as_deref(), &sender)
                .map_err(|cause| sender.send(Err(cause)).ok())
        };
        std::thread::Builder::new().spawn(read).map_err(|error| Cause::Io(error).in_file(path))?;
        Ok(Self {
            path: path.into(),
            options: options.clone(),
            parts,
            held: Vec::new(),
            lines_before: 0,
            readers: None,
            started: Instant::now(),
            stopped: None,
            has_ended: false,
            fault: None,
        })
    }

    /// Waits for the next rows; `None` at the end. Once `is_stopped`, the table ends with the whole lines that
    /// have come. Times count in seconds, or in their own unit, from the first of the table.
    ///
    /// # Errors
    /// Those of [`read_samples`](crate::read_samples), or a time that does not ascend. Once the table has been
    /// accepted, the rows above a fault are given first.
    pub fn next(&mut self, is_stopped: &dyn Fn() -> bool) -> Result<Option<Signal>, Error> {
        while !self.has_ended {
            let arrival = self.receive(is_stopped).unwrap_or_else(|cause| {
                self.fault = Some(cause.in_file(&self.path));
                Arrival::End
            });
            self.has_ended = arrival == Arrival::End;
            let is_cut = self.stopped.is_some() || self.fault.is_some();
            let whole_lines =
                self.held.iter().rposition(|&byte| byte == b'\n').map_or(0, |last| last + 1);
            let end = if self.has_ended && !is_cut { self.held.len() } else { whole_lines };
            let text = String::from_utf8_lossy(&self.held[..end]).into_owned();
            let found = match self.readers.is_some() {
                true => self.read_on(&text),
                false if self.fault.is_some() => None,
                false => self.accept(text, arrival)?,
            };
            if found.is_some() {
                return Ok(found);
            }
        }
        self.fault.take().map_or(Ok(None), Err)
    }

    fn receive(&mut self, is_stopped: &dyn Fn() -> bool) -> Result<Arrival, Cause> {
        if self.held.len() > MAX_HELD_BYTES {
            return Err(Cause::TooLarge { what: "bytes without a row", limit: MAX_HELD_BYTES });
        }
        let start = Instant::now();
        loop {
            self.stopped = self.stopped.or_else(|| is_stopped().then(Instant::now));
            // What is already in the pipe is still taken.
            if self.stopped.is_some_and(|since| since.elapsed() > QUIET) {
                return Ok(Arrival::End);
            }
            match self.parts.recv_timeout(POLL) {
                Ok(part) => {
                    self.held.extend(part?);
                    return Ok(Arrival::More);
                }
                Err(RecvTimeoutError::Disconnected) => return Ok(Arrival::End),
                Err(_) if self.readers.is_none() && start.elapsed() > QUIET => {
                    return Ok(Arrival::Quiet);
                }
                Err(_) => {}
            }
        }
    }

    /// The first rows, once they show how the table is written.
    fn accept(&mut self, mut text: String, arrival: Arrival) -> Result<Option<Signal>, Error> {
        let is_last = arrival == Arrival::End;
        let lines = text.bytes().filter(|&byte| byte == b'\n').count();

        let is_due = arrival == Arrival::Quiet || self.started.elapsed() > PATIENCE;
        let is_ample = lines >= JUDGED_LINES || text.len() > MAX_HELD_BYTES / 2;
        if !(is_last || is_ample || is_due && lines >= LEAST_ROWS) {
            return Ok(None);
        }
        if is_last && lines == 0 {
            text = text.replace('\r', "\n");
        }
        let mut rows = Reader::new(&self.path, &text, &self.options.dialect)?;
        let read = rows.rows(Stretch { text: &text, lines_before: 0, is_last });
        // What seems a short table may yet turn out to be the heading of a long one.
        let is_sure =
            |table: &Table| table.row_count() >= LEAST_ROWS && !table.numeric_columns().is_empty();
        if !is_last && !is_ample && !read.as_ref().is_ok_and(|(table, _)| is_sure(table)) {
            return Ok(None);
        }
        let (table, bytes) = read?;
        if table.row_count() == 0 {
            return Err(Cause::Empty.in_file(&self.path));
        }
        let found = SignalReader::new(&table, &self.options, Ordering::Stretch(None)).and_then(
            |(mut reader, channels)| {
                reader.times.expects_more = !is_last;
                Ok((reader.assemble(&table, channels)?, reader))
            },
        );
        let is_open =
            |cause: &Cause| matches!(cause, Cause::AmbiguousNumber { .. } | Cause::TimeForm { .. });
        match found {
            // More rows may settle it, so long as they keep coming.
            Err(error)
                if is_open(&error.cause)
                    && !is_last
                    && !is_due
                    && text.len() < MAX_HELD_BYTES / 2 =>
            {
                Ok(None)
            }
            Err(error) => Err(error),
            Ok((first, signal)) => {
                rows.pass(&table);
                self.readers = Some(Readers { rows, signal });
                self.let_go(&text[..bytes]);
                Ok(Some(first))
            }
        }
    }

    /// The rows in `text`, or those above its first fault.
    fn read_on(&mut self, mut text: &str) -> Option<Signal> {
        let Readers { rows, signal } = self.readers.as_mut()?;
        let (found, bytes) = loop {
            let stretch =
                Stretch { text, lines_before: self.lines_before, is_last: self.has_ended };
            let mut reader = signal.clone();
            let read = rows
                .rows(stretch)
                .and_then(|(table, bytes)| Ok((reader.read(&table)?, table, bytes)));
            match read {
                Ok((found, table, bytes)) => {
                    rows.pass(&table);
                    *signal = reader;
                    break (found, bytes);
                }
                Err(fault) => {
                    let good = fault.line.map_or(0, |line| line - self.lines_before - 1);
                    (self.has_ended, self.fault) = (true, Some(fault));
                    let length = text.split_inclusive('\n').take(good).map(str::len).sum();
                    text = Some(&text[..length]).filter(|shorter| shorter.len() < text.len())?;
                }
            }
        };
        self.let_go(&text[..bytes]);
        Some(found)
    }

    fn let_go(&mut self, text: &str) {
        self.lines_before += text.bytes().filter(|&byte| byte == b'\n').count();
        self.held.drain(..text.len().min(self.held.len()));
    }
}

/// Sends the source's text as it comes, until it ends or nobody listens.
fn send_parts(
    path: &Path,
    encoding: Option<&str>,
    sender: &SyncSender<Result<Vec<u8>, Cause>>,
) -> Result<(), Cause> {
    let mut source = Source::open(path)?.decoded(encoding)?;
    let mut reader = BufReader::with_capacity(PART_BYTES, &mut source.reader);
    loop {
        let part = match reader.fill_buf() {
            Ok(part) => part.to_vec(),
            Err(error) if error.kind() == std::io::ErrorKind::Interrupted => continue,
            Err(error) => return Err(source.failure(error)),
        };
        reader.consume(part.len());
        if part.is_empty() || sender.send(Ok(part)).is_err() {
            return Ok(());
        }
    }
}
